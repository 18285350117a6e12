#![no_main]

use clinescope::fuzzing::{personal, secrets};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let found = secrets::find(text);
    assert!(found.is_sorted_by(|a, b| a.range.end <= b.range.start));
    assert_eq!(
        secrets::mask(text).matches('\n').count(),
        text.matches('\n').count()
    );
    assert!(personal::email_addresses(text).all(|range| text[range].contains('@')));
    assert!(personal::homes(text).all(|home| !text[home.name].is_empty()));
});
