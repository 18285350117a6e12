#![no_main]

use clinescope::fuzzing::path::{self, Style};
use clinescope::fuzzing::path_pattern::PathPattern;

libfuzzer_sys::fuzz_target!(|text: &str| {
    for style in [Style::Unix, Style::Windows] {
        assert!(!path::normalise(text, style).contains('\\'));
    }
    if let Some((pattern, file)) = text.split_once('\n')
        && let Ok(pattern) = pattern.parse::<PathPattern>()
    {
        std::hint::black_box(pattern.covers(file, Some("/w"), Some("/w")));
    }
    assert!(path::ends_with(text, text) && path::is_within(text, text));
});
