#![no_main]

use clinescope::fuzzing::{shell, test_run};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for step in shell::parse(text) {
        std::hint::black_box((
            step.discarded(),
            step.is_housekeeping(),
            test_run::is_runner(&step),
        ));
        assert!(!step.only_reads() || step.written().is_empty());
    }
});
