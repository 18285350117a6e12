#![no_main]

use clinescope::fuzzing::{definitions, failure, hunk, json, prose, source, test_run};

libfuzzer_sys::fuzz_target!(|text: &str| {
    std::hint::black_box((
        test_run::summary(text),
        source::comment(text),
        source::numbered(text),
        failure::error_line(text),
        definitions::test(text),
        ["a.py", "a.ts", "a.rs"].map(|path| definitions::names(text, path)),
        text.split_once('\u{1}')
            .map(|(after, diff)| hunk::before_diff(after, diff)),
    ));
    assert!(prose::statements(text).all(|statement| text.contains(statement)));
    let mut mended = text.to_owned();
    json::mend_half_emoji(&mut mended);
    assert_eq!(mended.len(), text.len());
});
