//! Which commands were test runs, which results the user brought, and how each ended.

use std::collections::HashSet;

use super::claims;
use crate::syntax::failure;
use crate::syntax::path::file_name;
use crate::syntax::shell::{self, Link, Step};
use crate::syntax::test_run::{self, Summary};
use crate::syntax::text::{head, tail};
use crate::trajectory::{Command, CommandEnd, Trajectory, Turn};

/// How much of a prompt is searched for the user's own words about tests.
const PROMPT_CHARS: usize = 600;

pub struct TestRun<'a> {
    /// How many calls had been made when the result was known.
    pub calls_before: usize,
    /// Absent for a run of the user's own.
    pub command: Option<&'a Command<'a>>,
    pub result: TestResult,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TestResult {
    Passed,
    /// With the runner's summary line.
    Failed(String),
    /// The runner failed or crashed, with the words for it, and printed no summary.
    ExitedBadly(String),
    Unknown,
}

impl TestRun<'_> {
    /// The call that ran it, unless the user did.
    pub fn call(&self) -> Option<usize> {
        self.command.map(|_| self.calls_before - 1)
    }

    pub fn line(&self) -> &str {
        self.command.map_or("", |command| &command.line)
    }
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
    let mut tests = Vec::new();
    // The files that this run's own tests printed into.
    let mut logs: HashSet<&str> = HashSet::new();
    for turn in &run.turns {
        let reported = reported_by_user(turn);
        tests.extend(reported.map(|result| TestRun {
            calls_before: turn.calls.start,
            command: None,
            result,
        }));
        for index in turn.calls.clone() {
            for command in run.calls[index].commands() {
                let shows_a_fresh_log =
                    |step: &Step| step.operands().any(|path| logs.contains(file_name(path)));
                if command.steps.iter().all(Step::shows_the_past)
                    && !command.steps.iter().any(shows_a_fresh_log)
                {
                    continue;
                }
                let Some(result) = result(command, test_cmd) else {
                    continue;
                };
                logs.extend(command.writes.iter().map(|file| file_name(&file.spelling)));
                tests.push(TestRun {
                    calls_before: index + 1,
                    command: Some(command),
                    result,
                });
            }
        }
    }
    tests
}

fn reported_by_user(turn: &Turn) -> Option<TestResult> {
    let opening = head(turn.words(), PROMPT_CHARS);
    // A summary may be pasted behind the user's own words, on their line.
    let summary = test_run::summary(&format!(
        "{}\n{}",
        opening.replace(": ", "\n"),
        turn.words()
    ));
    match summary.failure {
        Some(line) => Some(TestResult::Failed(line)),
        None if summary.some_passed => Some(TestResult::Passed),
        // Before any work, "the tests pass" describes the goal.
        None => (turn.calls.start > 0 && claims::tests_pass(opening).is_some())
            .then_some(TestResult::Passed),
    }
}

/// The last step of the command that runs what the user calls their test command.
pub fn step_named(command: &Command, test_cmd: &str) -> Option<usize> {
    let wanted = command
        .line
        .contains(test_cmd)
        .then(|| shell::parse(test_cmd))?;
    let program = wanted
        .iter()
        .find(|step| !step.changes_folder())
        .map_or("", |step| &step.program);
    let holds_it = |step: &Step| {
        let mut words = [&step.program].into_iter().chain(&step.args);
        words.any(|word| word.to_lowercase().contains(program))
    };
    let runs_it = |step: &Step| {
        step.program == program || !step.is_housekeeping() && !step.installs() && holds_it(step)
    };
    command.steps.iter().rposition(runs_it)
}

/// `None` if the command was no test run.
pub fn result(command: &Command, test_cmd: Option<&str>) -> Option<TestResult> {
    let steps = &command.steps;
    let named = test_cmd.and_then(|text| step_named(command, text));
    let runner = steps.iter().rposition(test_run::is_runner).max(named);
    let output = command
        .output
        .as_ref()
        .map(|output| output.read())
        .unwrap_or_default();
    let summary = test_run::summary(&output);
    if runner.is_none() && summary == Summary::default() {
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
        (None, CommandEnd::Unknown) if owns_failure => {
            crash(&output).map_or(TestResult::Unknown, TestResult::ExitedBadly)
        }
        (None, _) => TestResult::Unknown,
    })
}

/// The exception with which a Python script's output ends, where Cline saw no exit code.
fn crash(output: &str) -> Option<String> {
    let last = tail(output.trim_end(), 400).lines().next_back()?;
    (failure::states_an_error(last) && output.contains("Traceback (most recent call last)"))
        .then(|| last.to_owned())
}
