#![no_main]

use clinescope::fuzzing::{shell, sql};

libfuzzer_sys::fuzz_target!(|text: &str| {
    for step in shell::parse(text) {
        std::hint::black_box((
            step.touches(),
            step.verification_kind(),
            step.is_housekeeping()
                || step.deploys()
                || step.installs()
                || step.changes_unnamed_files(),
            sql::drops_data(&step, text),
        ));
        assert!(!step.only_reads() || step.touches().is_empty());
    }
});
