#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let blocks = clinescope::fuzzing::search_replace::parse(text);
    assert!(
        blocks
            .splices
            .iter()
            .all(|splice| splice.old.len() + splice.new.len() <= text.len())
    );
});
