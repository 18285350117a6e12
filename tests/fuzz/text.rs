#![no_main]

use clinescope::fuzzing::{
    definitions, failure, garbling, hunk, json, prose, source, tally, written_call,
};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let output = failure::readable(text);
    let (first, second) = text.split_once('\u{1}').unwrap_or((text, text));
    std::hint::black_box((
        tally::Tally::of(failure::lines(&output)),
        failure::last_error(&output),
        source::comment(text),
        source::numbered(text),
        source::code_lines(text).count()
            + source::bound_names(text).count()
            + source::literals(text).count(),
        definitions::test(text),
        ["a.py", "a.ts", "a.rs", "a.cs"].map(|path| definitions::names(text.lines(), path)),
        hunk::before_diff(first, second),
        garbling::is_garbled(first, second),
        written_call::call_in(text, |name| name == "editor").or(written_call::patch_in(text)),
    ));
    assert!(prose::statements(text).all(|statement| text.contains(statement)));
    let mut mended = text.to_owned();
    json::mend_half_emoji(&mut mended);
    assert_eq!(mended.len(), text.len());
});
