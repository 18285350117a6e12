#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    std::hint::black_box(clinescope::fuzzing::speech(text));
});
