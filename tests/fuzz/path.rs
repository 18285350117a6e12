#![no_main]

use clinescope::fuzzing::path::{self, Style};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for style in [Style::Unix, Style::Windows] {
        assert!(!path::normalise(text, style).contains('\\'));
    }
    assert!(path::ends_with(text, text) && path::is_within(text, text));
});
