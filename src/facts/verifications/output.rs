//! From a step's status and output to its result, in one order for every tool:
//!
//! 1. The runner's own word of failure, anywhere in the output.
//! 2. A stated zero.
//! 3. The tool's own failing status.
//! 4. Where a pipe or a later step hides the status, a job's word of failure.
//! 5. Evidence of a pass, if the view is wide enough to trust it.

use super::view::View;
use super::{Failure, Reading, VerificationResult};
use crate::knowledge::runners::Says;
use crate::syntax::failure;
use crate::syntax::prose::mentions_any;
use crate::syntax::shell::{Step, VerificationKind};
use crate::syntax::tally::{self, Tally};

/// An error this near the end of the output is the program's last word, whatever its exit code.
const LAST_LINES: usize = 3;
/// In the output of a runner that is not known, these may mean that a test failed or did not run.
#[rustfmt::skip]
const DOUBTS: &[&str] = &[
    "fail", "error", "not ok", "✗", "✘", "✖", "❌", "skip", "pending", "ignor", "disabled", "no test", "no spec", "nothing",
    " 0 ", " 0,", "summary", "suite",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Status<'a> {
    Succeeded,
    /// With Cline's words for it, if it has any.
    Failed(Option<&'a str>),
    /// It ended, and a pipe or a later step hides how.
    Hidden,
    /// It ended, and Cline saw no status, and perhaps not all of the output.
    Unknown,
    /// It may still be running, or was stopped on purpose.
    Unfinished,
}

/// One step that checks the code, and what is known of it.
pub struct Evidence<'e> {
    pub step: &'e Step,
    pub kind: VerificationKind,
    pub status: Status<'e>,
    pub view: View,
    /// The whole command line.
    pub line: &'e str,
    pub output: &'e str,
    /// Whether the user named it as their test command.
    pub is_the_users: bool,
}

impl Evidence<'_> {
    pub fn read(&self, tally: Option<Tally>) -> Reading {
        let tally = tally.filter(|it| self.is_about_the_tests(it));
        match tally {
            Some(tally) => Reading::with(self.result_of_tests(&tally), tally),
            None if self.kind == VerificationKind::Test => self.without_a_summary(),
            None => Reading::new(self.kind, self.result_of_a_job()),
        }
    }

    /// A build may run tests, or pass by a task that has none.
    fn is_about_the_tests(&self, tally: &Tally) -> bool {
        match self.kind {
            VerificationKind::Test => true,
            VerificationKind::Run if tally.shows_that_none_ran => self.mentions_tests(),
            _ if tally.failure.is_some() => true,
            _ => tally.shows_a_pass && !matches!(self.status, Status::Failed(_)),
        }
    }

    fn result_of_tests(&self, tally: &Tally) -> VerificationResult {
        if tally.failure.is_some() {
            return self.failed(tally.failure.as_deref());
        }
        let gave_up = failure::last_that_says(Says::JobFailed, self.output);
        // A task may print several summaries, and the one in view may be the only empty one.
        let is_empty =
            tally.shows_that_none_ran && (self.view == View::Whole || !self.step.runs_tasks());
        match self.status {
            // Several runners exit with an error when they find no test.
            Status::Failed(_) if is_empty && tally.skipped.unwrap_or(0) == 0 => {
                VerificationResult::NothingRan
            }
            Status::Failed(words) => self.failed(words),
            _ if is_empty => VerificationResult::NothingRan,
            Status::Succeeded if tally.shows_a_pass => VerificationResult::Passed,
            Status::Succeeded => VerificationResult::Unclear,
            _ if gave_up.is_some() => self.failed(gave_up),
            _ if tally.shows_a_pass
                && tally.has_a_summary
                && !tally.is_doubtful
                && self.speaks_for_the_job() =>
            {
                VerificationResult::Passed
            }
            _ => VerificationResult::Unclear,
        }
    }

    fn speaks_for_the_job(&self) -> bool {
        match self.view {
            View::Whole => true,
            View::End | View::Picked => !self.step.may_fail_before_its_last_lines(),
            View::Blind => false,
        }
    }

    /// A runner that says nothing of its tests may not have got to them. A plain script has only its status.
    fn without_a_summary(&self) -> Reading {
        let result = match self.status {
            Status::Failed(words) => self.failed(words),
            Status::Succeeded if self.is_the_users && !self.raises_a_doubt() => {
                VerificationResult::Passed
            }
            _ if self.step.runs_a_script()
                && self.own_lines().next().is_some()
                && self.result_of_a_run() == VerificationResult::Passed =>
            {
                return Reading::new(VerificationKind::Run, VerificationResult::Passed);
            }
            Status::Succeeded => VerificationResult::Unclear,
            _ => match failure::last_error(self.output) {
                // The summary that would show it to be only a logged error may have been filtered out.
                Some(error)
                    if self.view < View::Picked
                        || self.says(Says::JobFailed)
                        || self.says(Says::Diagnostic) =>
                {
                    VerificationResult::failed_on(error)
                }
                _ => VerificationResult::Unclear,
            },
        };
        Reading::new(VerificationKind::Test, result)
    }

    fn result_of_a_job(&self) -> VerificationResult {
        match self.status {
            Status::Failed(words) => self.failed(words),
            _ if self.kind == VerificationKind::Run => self.result_of_a_run(),
            Status::Succeeded => VerificationResult::Passed,
            _ => self.result_of_a_build(),
        }
    }

    /// Of a build or a linter whose status is not known.
    fn result_of_a_build(&self) -> VerificationResult {
        let stated = stated_in(self.output);
        let diagnostic = failure::last_that_says(Says::Diagnostic, self.output);
        // A package manager first repeats the script.
        let mut lines = self
            .own_lines()
            .filter(|line| !line.starts_with(['>', '$']));
        let is_complete = self.view == View::Whole && self.status == Status::Hidden;
        match (stated, diagnostic) {
            (Some(VerificationResult::Passed), _)
                if self.view == View::Blind
                    && self.step.redirects.is_empty()
                    && !self.ends_on_a_success() =>
            {
                VerificationResult::Unclear
            }
            (Some(stated), _) => stated,
            (None, Some(line)) => VerificationResult::failed_on(line),
            _ if !is_complete => VerificationResult::Unclear,
            // A linter is silent when all is well. A builder may list its work, and warn.
            _ if self.kind == VerificationKind::Lint && lines.next().is_some() => {
                VerificationResult::Unclear
            }
            _ if lines.any(may_tell_of_an_error) => VerificationResult::Unclear,
            _ => VerificationResult::Passed,
        }
    }

    fn says(&self, says: Says) -> bool {
        failure::last_that_says(says, self.output).is_some()
    }

    fn ends_on_a_success(&self) -> bool {
        let last = self.own_lines().next_back().unwrap_or_default();
        failure::last_that_says(Says::JobPassed, last).is_some()
    }

    fn result_of_a_run(&self) -> VerificationResult {
        // A client succeeds when the server answers with an error, and a script may catch its own.
        let mut last_lines = failure::lines(self.output).rev().take(LAST_LINES);
        let result = match (
            self.status,
            last_lines.find(|line| failure::states_an_error(line)),
        ) {
            (Status::Succeeded, Some(error)) => VerificationResult::failed_on(error),
            _ if self.step.opens_a_page() => VerificationResult::Unclear,
            (Status::Succeeded, None) => VerificationResult::Passed,
            _ => match stated_in(self.output) {
                Some(stated) => stated,
                None if self.status != Status::Unfinished
                    && self.view <= View::End
                    && self.own_lines().next().is_some() =>
                {
                    VerificationResult::Passed
                }
                None => VerificationResult::Unclear,
            },
        };
        // It may be a runner whose words are not in the table.
        if result == VerificationResult::Passed
            && self.mentions_tests()
            && (self.raises_a_doubt()
                || self.status != Status::Succeeded && self.view != View::Whole)
        {
            return VerificationResult::Unclear;
        }
        result
    }

    fn mentions_tests(&self) -> bool {
        let mut words = self
            .step
            .args
            .iter()
            .filter(|it| !it.contains('\n'))
            .chain([&self.step.program]);
        words.any(|it| mentions_any(it, &["test", "spec", "unit", "check", "cucumber"]))
    }

    fn raises_a_doubt(&self) -> bool {
        self.own_lines().any(|line| {
            mentions_any(&format!(" {line} "), DOUBTS) || tally::may_count_failures(line)
        })
    }

    /// Less the shell's echo of the command, and Cline's own marks.
    fn own_lines(&self) -> impl DoubleEndedIterator<Item = &str> {
        failure::lines(self.output).filter(|line| {
            line.contains(char::is_alphanumeric) && *line != "[stderr]" && !self.line.contains(line)
        })
    }

    fn failed(&self, summary: Option<&str>) -> VerificationResult {
        VerificationResult::Failed(Failure {
            error: failure::last_error(self.output).map(str::to_owned),
            summary: summary
                .or(failure::lines(self.output).next_back())
                .map(str::to_owned),
        })
    }
}

/// A warning, and the code that it quotes, may hold any word.
fn may_tell_of_an_error(line: &str) -> bool {
    mentions_any(
        line,
        &[
            "error",
            "fail",
            "fatal",
            "cannot",
            "not found",
            "no such",
            "denied",
        ],
    ) && !mentions_any(line, &["warning", " | ", "-werror"])
}

/// What the output says in so many words.
pub fn stated_in(output: &str) -> Option<VerificationResult> {
    if let Some(error) = failure::last_error(output) {
        return Some(VerificationResult::failed_on(error));
    }
    failure::last_that_says(Says::JobPassed, output).and(Some(VerificationResult::Passed))
}
