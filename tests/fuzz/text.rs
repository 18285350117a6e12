#![no_main]

use clinescope::fuzzing::{json, prose, source, test_run};

libfuzzer_sys::fuzz_target!(|text: &str| {
    std::hint::black_box((
        test_run::summary(text),
        source::comment(text),
        source::numbered(text),
    ));
    assert!(prose::statements(text).all(|statement| text.contains(statement)));
    let mut mended = text.to_owned();
    json::mend_half_emoji(&mut mended);
    assert_eq!(mended.len(), text.len());
});
