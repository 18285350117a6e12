#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let error = clinescope::fuzzing::policy_error(bytes).unwrap_or_default();
    assert!(!error.contains(char::is_control));
});
