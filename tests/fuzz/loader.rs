#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The text report has colours of its own.
    for report in clinescope::fuzzing::reports(bytes).iter().skip(1) {
        assert!(!report.contains(|c: char| c.is_control() && c != '\n'));
    }
});
