//! How a command's trial went. A runner's summary outranks the exit code, and that outranks the rest of the output.

use foldhash::HashMap;

use super::output::{may_hide_a_failure, stated_in, without_a_failing_status};
use super::{Failure, Reading, VerificationResult};
use crate::facts::stashes::Stashes;
use crate::facts::{Execution, Fate};
use crate::syntax::failure;
use crate::syntax::path::{self, file_name};
use crate::syntax::shell::{Step, Touch, VerificationKind};
use crate::trajectory::{Command, CommandEnd};

pub struct Reader<'a, 't> {
    /// What the user calls their test command.
    pub test_cmd: Option<&'t str>,
    pub workspace: Option<&'a str>,
    /// What runs while the work is put away says nothing of the work.
    pub stashes: &'t Stashes,
    /// The names of the files that a trial printed into.
    pub logs: HashMap<&'a str, VerificationKind>,
}

impl<'a> Reader<'a, '_> {
    /// With the step that did the trying, if one is known for that.
    pub fn read(&mut self, execution: &Execution<'a>) -> Option<(Option<usize>, Reading)> {
        let command = execution.command;
        let named = self.test_cmd.and_then(|text| command.step_that_runs(text));
        let stashes = self.stashes;
        let ran = || {
            execution.steps().enumerate().filter(|(at, (_, fate))| {
                *fate != Fate::NotRun && !stashes.hide_all_work(execution.moment_of(*at))
            })
        };
        let trials = ran().filter_map(|(at, (step, fate))| {
            let kind = if named == Some(at) {
                Some(VerificationKind::Test)
            } else {
                step.verification_kind()
            };
            Some((fate == Fate::Failed, kind?, named == Some(at), at))
        });
        let trial = trials.max();
        let shown_log = || {
            ran().find_map(|(_, (step, _))| {
                step.operands()
                    .find_map(|path| self.logs.get(file_name(path)))
            })
        };
        let shown_log = shown_log().copied();
        if trial.is_none() && shown_log.is_none() && !ran().any(|(_, (step, _))| step.may_verify())
        {
            return None;
        }
        let output = command.printed();
        let output = failure::readable(&output);
        let tests = Reading::of_tests(&output);
        let Some((_, kind, _, at)) = trial else {
            let shows_a_log = ran().any(|(_, (step, _))| step.shows_a_log());
            let kind = shown_log.or(shows_a_log.then_some(VerificationKind::Run));
            return Some((
                None,
                tests.or_else(|| Some(Reading::new(kind?, stated_in(&output)?)))?,
            ));
        };
        let written = execution
            .touches()
            .filter(|(it, _)| it.how == Touch::Written && it.step >= at);
        self.logs
            .extend(written.map(|(it, _)| (file_name(&it.file.spelling), kind)));

        let fate = execution.fate(at);
        let has_failed = fate == Fate::Failed
            || matches!(command.end, CommandEnd::Failure(_)) && fate == Fate::MayHaveRun;
        let has_failed =
            has_failed && !(kind == VerificationKind::Run && may_be_meant_to_fail(command));
        let ran_twice = ran()
            .filter(|(_, (step, _))| step.verification_kind() == Some(VerificationKind::Test))
            .count()
            > 1;
        let mut reading = match tests {
            // Red, a fix, then green, all on one line, cannot be told from two suites.
            Some(tests) if ran_twice && fate == Fate::Succeeded && tests.failed > Some(0) => {
                Reading::new(VerificationKind::Test, VerificationResult::Unclear)
            }
            Some(tests) if tests.verdict != VerificationResult::Passed || !has_failed => tests,
            Some(tests) if kind == VerificationKind::Test => Reading {
                verdict: VerificationResult::Unclear,
                ..tests
            },
            _ if has_failed => {
                let error = failure::last_error(&output).map(str::to_owned);
                let summary = command
                    .end
                    .error()
                    .map(|it| it.raw())
                    .or(failure::lines(&output).next_back());
                Reading::new(
                    kind,
                    VerificationResult::Failed(Failure {
                        error,
                        summary: summary.map(str::to_owned),
                    }),
                )
            }
            _ => Reading::new(kind, without_a_failing_status(execution, at, kind, &output)),
        };
        let is_in_doubt = || {
            fate != Fate::Succeeded && may_hide_a_failure(command, at, &output)
                || self.is_in_another_project(&command.steps[at])
        };
        if reading.verdict == VerificationResult::Passed && is_in_doubt() {
            reading.verdict = VerificationResult::Unclear;
        }
        Some((Some(at), reading))
    }

    /// A link or a mount may give the project another path, but hardly another name.
    fn is_in_another_project(&self, step: &Step) -> bool {
        let is_apart = |root: &str| {
            !path::is_within(root, &step.folder)
                && !path::components_backwards(&step.folder)
                    .any(|it| it.eq_ignore_ascii_case(file_name(root)))
        };
        step.verification_kind() > Some(VerificationKind::Run)
            && path::is_absolute(&step.folder)
            && self.workspace.is_some_and(is_apart)
    }
}

/// The line shows the status and goes on, or has `timeout` stop a server. Then only the output can tell.
fn may_be_meant_to_fail(command: &Command) -> bool {
    const TIMED_OUT: &str = " 124";
    command.end.error().is_none_or(|error| {
        command.line.contains("timeout ") && error.raw().trim_end_matches('.').ends_with(TIMED_OUT)
    })
}
