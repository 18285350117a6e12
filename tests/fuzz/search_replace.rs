#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let blocks = clinescope::fuzzing::search_replace::parse(text);
    assert!(
        blocks
            .hunks
            .iter()
            .all(|hunk| hunk.old.len() + hunk.new.len() <= text.len())
    );
});
