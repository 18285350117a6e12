//! What the runs come to. Each tree is run only when the answer needs it.

use anyhow::Result;

use super::{Experiment, TestResult, TestRun, Tree};
use crate::syntax::test_files::is_a_test_or_its_data;

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Outcome {
    Unclear(Doubt),
    Broken,
    FailingBefore,
    TestsChanged,
    Untested,
    Tested,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doubt {
    NoTestRan,
    TimedOut,
    /// The tests do not load the copy's code: they use an installed or a built one.
    OtherCode,
    /// A part of the change could not be put back.
    NotPutBack,
}

pub(super) fn decide(experiment: &mut Experiment) -> Result<Outcome> {
    let after = experiment.result(Tree::AFTER)?;
    let outcome = match after.result {
        TestResult::TimedOut => Outcome::Unclear(Doubt::TimedOut),
        TestResult::NothingRan => Outcome::Unclear(Doubt::NoTestRan),
        TestResult::Failed | TestResult::FailedToStart => when_they_fail(experiment, &after)?,
        TestResult::Passed | TestResult::PassedSilently => when_they_pass(experiment, &after)?,
    };
    let missing = &experiment.parts.not_put_back;
    Ok(match outcome {
        // These two rest on the change making no difference, and the rest of it might.
        Outcome::Untested | Outcome::FailingBefore if !missing.is_empty() => {
            Outcome::Unclear(Doubt::NotPutBack)
        }
        Outcome::Tested if missing.iter().any(|it| is_a_test_or_its_data(&it.text())) => {
            Outcome::Unclear(Doubt::NotPutBack)
        }
        Outcome::Untested | Outcome::FailingBefore
            if !experiment.runs_the_copys_code(&after)? =>
        {
            Outcome::Unclear(Doubt::OtherCode)
        }
        outcome => outcome,
    })
}

fn when_they_fail(experiment: &mut Experiment, after: &TestRun) -> Result<Outcome> {
    let before = experiment.result(Tree::BEFORE)?;
    let ran_before = before.has_passed() || before.result == TestResult::Failed;
    Ok(
        if after.result == TestResult::FailedToStart && !ran_before {
            Outcome::Unclear(Doubt::NoTestRan)
        } else if after.fails_only_as(&before) {
            Outcome::FailingBefore
        } else {
            Outcome::Broken
        },
    )
}

fn when_they_pass(experiment: &mut Experiment, after: &TestRun) -> Result<Outcome> {
    if experiment.parts.may_have_eased_a_test() {
        let old_tests = experiment.result(Tree::OLD_TESTS)?;
        if old_tests.result == TestResult::TimedOut {
            return Ok(Outcome::Unclear(Doubt::TimedOut));
        }
        if old_tests.has_failed() {
            let before = experiment.result(Tree::BEFORE)?;
            match before.result {
                TestResult::TimedOut => return Ok(Outcome::Unclear(Doubt::TimedOut)),
                TestResult::FailedToStart | TestResult::NothingRan => {}
                _ if old_tests.fails_only_as(&before) => {}
                _ => return Ok(Outcome::TestsChanged),
            }
        }
    }
    let old_code = experiment.result(Tree::OLD_CODE)?;
    Ok(match old_code.result {
        TestResult::Failed | TestResult::FailedToStart => Outcome::Tested,
        TestResult::TimedOut => Outcome::Unclear(Doubt::TimedOut),
        // Nothing printed shows a test, and nothing that was tried made the command fail.
        _ if after.result == TestResult::PassedSilently => Outcome::Unclear(Doubt::NoTestRan),
        TestResult::NothingRan => Outcome::Unclear(Doubt::NoTestRan),
        TestResult::Passed | TestResult::PassedSilently => Outcome::Untested,
    })
}
