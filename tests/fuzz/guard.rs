#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let refusal = clinescope::fuzzing::refusal(bytes).unwrap_or_default();
    assert!(!refusal.contains(char::is_control));
});
