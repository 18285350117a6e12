//! Which commands were test runs, and how each ended.

use crate::syntax::shell::{Link, Step};
use crate::syntax::test_run::{self, Summary};
use crate::trajectory::{Command, CommandEnd, Trajectory};

pub struct TestRun<'a> {
    pub call: usize,
    pub command: &'a Command<'a>,
    pub result: TestResult,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TestResult {
    Passed,
    /// With the runner's summary line.
    Failed(String),
    /// The runner's exit status was a failure, with Cline's words for it, and it printed no summary.
    ExitedBadly(String),
    Unknown,
}

impl TestResult {
    pub fn failure(&self) -> Option<&str> {
        match self {
            Self::Failed(evidence) | Self::ExitedBadly(evidence) => Some(evidence),
            Self::Passed | Self::Unknown => None,
        }
    }
}

pub fn all<'a>(run: &'a Trajectory<'a>, test_cmd: Option<&str>) -> Vec<TestRun<'a>> {
    run.commands()
        .filter_map(|(call, command)| {
            Some(TestRun {
                call,
                command,
                result: result(command, test_cmd)?,
            })
        })
        .collect()
}

/// `None` if the command was no test run.
pub fn result(command: &Command, test_cmd: Option<&str>) -> Option<TestResult> {
    let steps = &command.steps;
    let named = test_cmd.filter(|text| command.line.contains(text));
    let is_test =
        |step: &Step| test_run::is_runner(step) || named.is_some() && !step.is_housekeeping();
    let runner = steps.iter().rposition(is_test);
    let summary = command
        .output
        .as_ref()
        .map(|output| test_run::summary(&output.read()))
        .unwrap_or_default();
    if runner.is_none() && named.is_none() && summary == Summary::default() {
        return None;
    }
    // A success is the runner's only if nothing but `&&` follows it, and a failure only if no step does.
    let from_runner = runner.map(|at| &steps[at..]);
    let owns_success = from_runner.is_some_and(|steps| {
        steps
            .iter()
            .rev()
            .skip(1)
            .all(|step| step.then == Link::And)
    });
    let owns_failure = from_runner.is_some_and(|steps| steps.len() == 1);
    let ran_twice = steps
        .iter()
        .filter(|step| test_run::is_runner(step))
        .count()
        > 1;
    Some(match (summary.failure, &command.end) {
        // Red, a fix, then green, all on one line, cannot be told from two suites.
        (Some(_), CommandEnd::Success | CommandEnd::Unknown)
            if ran_twice && summary.some_passed =>
        {
            TestResult::Unknown
        }
        (Some(line), _) => TestResult::Failed(line),
        (None, CommandEnd::Failure(reason)) if owns_failure && !summary.some_passed => {
            TestResult::ExitedBadly(reason.raw().to_owned())
        }
        (None, CommandEnd::Failure(_) | CommandEnd::Stopped(_)) => TestResult::Unknown,
        (None, CommandEnd::Success) if owns_success => TestResult::Passed,
        (None, _) if summary.some_passed => TestResult::Passed,
        (None, _) => TestResult::Unknown,
    })
}
