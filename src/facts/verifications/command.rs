//! Which step of a command checked the code, and what its status was.

use foldhash::HashMap;

use super::output::{Evidence, Status, stated_in};
use super::view::View;
use super::{Reading, VerificationResult};
use crate::facts::stashes::Stashes;
use crate::facts::{Execution, Fate, Revision};
use crate::syntax::failure::{self, WRAPPED_BY_POWERSHELL};
use crate::syntax::path::{self, file_name};
use crate::syntax::shell::{Link, Role, Step, Touch, VerificationKind};
use crate::syntax::tally::Tally;
use crate::trajectory::{Command, CommandEnd};

pub struct Reader<'a, 't> {
    /// What the user calls their test command.
    pub test_cmd: Option<&'t str>,
    pub workspace: Option<&'a str>,
    pub stashes: &'t Stashes,
    pub revisions: &'t [Revision<'a>],
    /// The names of the files that a verification printed into.
    pub logs: HashMap<&'a str, VerificationKind>,
}

impl<'a> Reader<'a, '_> {
    /// With the position of the step that did the checking, if one is known for that.
    pub fn read(&mut self, execution: &Execution<'a>) -> Option<(Option<usize>, Reading)> {
        let command = execution.command;
        let named = self.test_cmd.and_then(|text| command.step_that_runs(text));
        // The step that ran on the work counts, then the one that failed, then the strongest kind, then the last.
        let (mut chosen, mut test_runs) = (None, 0);
        for (at, (step, fate)) in execution.steps().enumerate() {
            let kind = if named == Some(at) {
                Some(VerificationKind::Test)
            } else {
                step.verification_kind()
            };
            if let Some(kind) = kind
                && fate != Fate::NotRun
                && !self.is_an_edit(execution, at)
            {
                let meets_the_work = !self.stashes.hide_all_work(execution.moment_of(at));
                chosen = chosen.max(Some((
                    meets_the_work,
                    fate == Fate::Failed,
                    kind,
                    named == Some(at),
                    at,
                )));
                test_runs += usize::from(kind == VerificationKind::Test);
            }
        }
        let Some((_, _, kind, is_the_users, at)) = chosen else {
            return Some((None, self.read_unknown_program(execution)?));
        };
        for (touched, _) in execution.touches() {
            if touched.how == Touch::Written && touched.step >= at {
                self.logs.insert(file_name(&touched.file.spelling), kind);
            }
        }
        let output = command.printed();
        let output = failure::readable(&output);
        let tally = Tally::of(failure::lines(&output));
        let evidence = Evidence {
            step: &command.steps[at],
            kind,
            status: status(execution, at, kind, &output, tally.as_ref()),
            view: View::of(command, at, &output),
            line: &command.line,
            output: &output,
            is_the_users,
        };
        let mut reading = evidence.read(tally);
        reading.is_whole_view = evidence.view == View::Whole && test_runs < 2;
        reading.has_succeeded = evidence.status == Status::Succeeded;
        if reading.verdict == VerificationResult::Passed
            && self.is_in_another_project(evidence.step)
        {
            (reading.verdict, reading.has_succeeded) = (VerificationResult::Unclear, false);
        }
        // Red, a fix, then green, all on one line, cannot be told from two suites.
        let was_stashed = command.steps[..at].iter().any(Step::stashes);
        if test_runs > 1
            && reading.tally.failure.is_some()
            && (evidence.status == Status::Succeeded || was_stashed)
        {
            reading = Reading::new(VerificationKind::Test, VerificationResult::Unclear);
        }
        Some((Some(at), reading))
    }

    /// A script on the command line that changes files is a way to edit, and checks nothing.
    fn is_an_edit(&self, execution: &Execution, at: usize) -> bool {
        let step = &execution.command.steps[at];
        let moment = execution.moment_of(at);
        step.is(Role::Interprets)
            && step.verification_kind() == Some(VerificationKind::Run)
            && !step.runs_a_script()
            && step.redirects.is_empty()
            && self
                .revisions
                .binary_search_by_key(&moment, |it| it.moment)
                .is_ok()
    }

    /// The output may still show tests, or be the log of an earlier verification or of a server.
    fn read_unknown_program(&self, execution: &Execution) -> Option<Reading> {
        let (mut kind, mut runner) = (None, None);
        for (at, (step, fate)) in execution.steps().enumerate() {
            if fate == Fate::NotRun {
                continue;
            }
            if let Some(logged) = step.operands().find_map(|it| self.logs.get(file_name(it))) {
                kind = Some(*logged);
            } else if step.shows_a_log() {
                kind = kind.or(Some(VerificationKind::Run));
            }
            if runner.is_none() && step.may_verify() {
                runner = Some(at);
            }
        }
        if kind.is_none() && runner.is_none() {
            return None;
        }
        let command = execution.command;
        let output = command.printed();
        let output = failure::readable(&output);
        let (Some(at), None) = (runner, kind) else {
            return Reading::of_tests(&output)
                .or_else(|| Some(Reading::new(kind?, stated_in(&output)?)));
        };
        let tally = Tally::of(failure::lines(&output))?;
        // Many programs count what they skipped.
        if tally.failure.is_none() && !tally.shows_a_pass && tally.passed.is_none() {
            return None;
        }
        let evidence = Evidence {
            step: &command.steps[at],
            kind: VerificationKind::Test,
            status: status(execution, at, VerificationKind::Test, &output, Some(&tally)),
            view: View::of(command, at, &output),
            line: &command.line,
            output: &output,
            is_the_users: false,
        };
        Some(evidence.read(Some(tally)))
    }

    /// A link or a mount may give the project another path, but hardly another name.
    fn is_in_another_project(&self, step: &Step) -> bool {
        let Some(root) = self.workspace else {
            return false;
        };
        let mut folders = path::components_backwards(&step.folder);
        step.verification_kind() > Some(VerificationKind::Run)
            && path::is_absolute(&step.folder)
            && !path::is_within(root, &step.folder)
            && !folders.any(|it| it.eq_ignore_ascii_case(file_name(root)))
    }
}

fn status<'a>(
    execution: &Execution<'a>,
    at: usize,
    kind: VerificationKind,
    output: &str,
    tally: Option<&Tally>,
) -> Status<'a> {
    let command = execution.command;
    let has_failed = matches!(command.end, CommandEnd::Failure(_));
    match execution.fate(at) {
        Fate::Succeeded => Status::Succeeded,
        fate if fate == Fate::Failed || fate == Fate::MayHaveRun && has_failed => {
            if kind == VerificationKind::Run && may_be_meant_to_fail(command) {
                Status::Unfinished
            } else if output.contains(WRAPPED_BY_POWERSHELL)
                && (tally.is_some_and(|it| it.shows_a_pass)
                    || stated_in(output) == Some(VerificationResult::Passed))
            {
                Status::Hidden
            } else {
                Status::Failed(command.end.error().map(|it| it.raw()))
            }
        }
        _ if command.steps[at].then == Link::Background => Status::Unfinished,
        _ if command.end == CommandEnd::Success => Status::Hidden,
        _ if command.end == CommandEnd::Unknown || has_failed => Status::Unknown,
        _ => Status::Unfinished,
    }
}

/// The line shows the status and goes on, or has `timeout` stop a server. Then only the output can tell.
fn may_be_meant_to_fail(command: &Command) -> bool {
    const TIMED_OUT: &str = " 124";
    command.end.error().is_none_or(|error| {
        command.line.contains("timeout ") && error.raw().trim_end_matches('.').ends_with(TIMED_OUT)
    })
}
