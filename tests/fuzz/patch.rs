#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let patch = clinescope::fuzzing::patch::parse(text);
    assert!(!patch.actions.is_empty() || !patch.faults.is_empty());
});
