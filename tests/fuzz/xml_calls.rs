#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    let scan =
        clinescope::fuzzing::xml_calls::scan(text, |name| ["write_to_file", "a"].contains(&name));
    assert!(scan.calls.iter().rev().skip(1).all(|call| call.closed));
});
