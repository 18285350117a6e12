//! Each time that the work was tried, by whatever means, and how that went.

mod command;
mod output;
mod partial;
mod report;

use foldhash::HashMap;

use super::Moment;
use super::stashes::Stashes;
use super::timeline::{Event, Timeline};
use crate::knowledge::tools::ToolKind;
use crate::privacy::{Phrase, secrets};
use crate::syntax::failure::{self, without_numbers};
use crate::syntax::shell::{Step, VerificationKind};
use crate::syntax::tally::Tally;
use crate::trajectory::{Command, Diagnostic, Outcome, Trajectory};

/// In bytes.
const LONG_LINE: usize = 60;

pub struct Verification<'a> {
    pub moment: Moment,
    pub source: ReportedBy<'a>,
    pub kind: VerificationKind,
    pub verdict: VerificationResult,
    pub passed: Option<u32>,
    pub failed: Option<u32>,
    /// Whether it passed without the tests that had just failed.
    pub is_partial: bool,
}

#[derive(Clone, Copy)]
pub enum ReportedBy<'a> {
    /// With the step that did the trying, unless only the output shows that tests ran.
    Command(&'a Command<'a>, Option<&'a Step>),
    /// A command that was left running printed this.
    Watcher(Option<&'a Command<'a>>),
    Editor(&'a [Diagnostic]),
    Browser,
    /// The user pasted or attached it.
    User,
}

#[derive(Clone, Debug, PartialEq)]
pub enum VerificationResult {
    Passed,
    Failed(Failure),
    Unclear,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Failure {
    /// The line that says why.
    pub error: Option<String>,
    /// The runner's summary, or Cline's words for the exit code.
    pub summary: Option<String>,
}

/// How a trial went, before it has its place in the run.
#[derive(Debug, PartialEq)]
struct Reading {
    kind: VerificationKind,
    verdict: VerificationResult,
    passed: Option<u32>,
    failed: Option<u32>,
}

pub(super) fn all<'a>(
    run: &'a Trajectory<'a>,
    timeline: &Timeline<'a>,
    stashes: &Stashes,
    test_cmd: Option<&str>,
) -> Vec<Verification<'a>> {
    let mut all = Vec::new();
    let mut commands = command::Reader {
        test_cmd,
        workspace: run.session.workspace(),
        stashes,
        logs: HashMap::default(),
    };
    for entry in &timeline.entries {
        let mut add = |moment, source, reading: Option<Reading>| {
            all.extend(reading.map(
                |Reading {
                     kind,
                     verdict,
                     passed,
                     failed,
                 }| Verification {
                    moment,
                    source,
                    kind,
                    verdict,
                    passed,
                    failed,
                    is_partial: false,
                },
            ));
        };
        match entry.event {
            Event::Command(at) => {
                let execution = &timeline.executions[at];
                if let Some((step, reading)) = commands.read(execution) {
                    let source = ReportedBy::Command(
                        execution.command,
                        step.map(|at| &execution.command.steps[at]),
                    );
                    add(
                        execution.moment_of(step.unwrap_or(execution.command.steps.len())),
                        source,
                        Some(reading),
                    );
                }
            }
            Event::Printed(output) => {
                let command = output
                    .call
                    .and_then(|call| run.calls[call].commands_asked_for().first());
                add(
                    entry.moment,
                    ReportedBy::Watcher(command),
                    report::of_a_watcher(command, &output.text.read()),
                );
            }
            Event::Prompt(turn) => {
                add(
                    entry.moment,
                    ReportedBy::Editor(&turn.diagnostics),
                    report::of_the_editor(&turn.diagnostics),
                );
                add(entry.moment, ReportedBy::User, report::of_the_user(turn));
            }
            Event::Call(call) if call.kind == Some(ToolKind::Browser) => add(
                entry.moment,
                ReportedBy::Browser,
                report::of_the_browser(call),
            ),
            Event::Call(call) if call.outcome == Outcome::Ok => {
                let errors = call.edit().map_or(&[][..], |edit| &edit.diagnostics);
                add(
                    entry.moment,
                    ReportedBy::Editor(errors),
                    report::of_the_editor(errors),
                );
            }
            Event::Call(_)
            | Event::HandBack(_)
            | Event::ChangedOutside(_)
            | Event::OnDisk(_)
            | Event::Observed(_) => {}
        }
    }
    partial::mark(run, &mut all);
    all
}

impl<'a> Verification<'a> {
    pub fn command(&self) -> Option<&'a Command<'a>> {
        match self.source {
            ReportedBy::Command(command, _) => Some(command),
            ReportedBy::Watcher(command) => command,
            ReportedBy::Editor(_) | ReportedBy::Browser | ReportedBy::User => None,
        }
    }

    /// The call whose result holds it. What the user brought has none.
    pub fn call(&self) -> Option<usize> {
        self.moment
            .latest_call()
            .filter(|_| !matches!(self.source, ReportedBy::User))
    }

    pub fn failure(&self) -> Option<&Failure> {
        match &self.verdict {
            VerificationResult::Failed(failure) => Some(failure),
            VerificationResult::Passed | VerificationResult::Unclear => None,
        }
    }

    /// Equal for failures that are the same. Absent if nothing tells one from another.
    pub fn signature(&self) -> Option<(String, Option<u32>)> {
        let error = self.failure()?.error.as_deref();
        (error.is_some() || self.failed.is_some())
            .then(|| (without_numbers(error.unwrap_or_default()), self.failed))
    }

    /// What was run. Of a long line, only the step that did the trying.
    pub fn subject(&self) -> Phrase {
        match (self.command(), self.source) {
            (_, ReportedBy::Command(command, Some(step)))
                if command.line.len() > LONG_LINE
                    && command.steps.len() > 1
                    && secrets::find(&command.line).is_empty() =>
            {
                Phrase::quote(&step.words())
            }
            (Some(command), _) => Phrase::quote(&command.line),
            (None, ReportedBy::User) => "the user's run".into(),
            (None, ReportedBy::Watcher(_)) => "a terminal".into(),
            (None, source) => format!("the {}", source.name()).into(),
        }
    }

    /// What was run and what it gave, for a failure.
    pub fn account(&self) -> Phrase {
        self.subject()
            + " gave "
            + Phrase::quote(self.failure().map_or("", |it| it.evidence(self.failed)))
    }

    /// Whether its errors speak of a file with this name.
    pub fn names_file(&self, name: &str) -> bool {
        match self.source {
            ReportedBy::Editor(errors) => errors.iter().any(|it| it.file.spelling.ends_with(name)),
            ReportedBy::Command(command, _) => command
                .output
                .as_ref()
                .is_some_and(|it| it.stored().contains(name)),
            _ => self
                .failure()
                .is_some_and(|it| it.evidence(None).contains(name)),
        }
    }

    pub fn is_a_commands(&self) -> bool {
        matches!(self.source, ReportedBy::Command(..))
    }

    pub fn is_the_editors(&self) -> bool {
        matches!(self.source, ReportedBy::Editor(_))
    }
}

impl Failure {
    /// The words that best show it.
    pub fn evidence(&self, failed: Option<u32>) -> &str {
        let [error, summary] = [&self.error, &self.summary].map(Option::as_deref);
        match failed {
            Some(1..) => summary.or(error),
            _ => error.or(summary),
        }
        .unwrap_or_default()
    }
}

impl ReportedBy<'_> {
    pub fn name(self) -> &'static str {
        match self {
            Self::Command(..) => "command",
            Self::Watcher(_) => "watcher",
            Self::Editor(_) => "editor",
            Self::Browser => "browser",
            Self::User => "user",
        }
    }
}

impl VerificationResult {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed(_) => "failed",
            Self::Unclear => "unclear",
        }
    }

    fn failed_on(error: &str) -> Self {
        Self::Failed(Failure {
            error: Some(error.to_owned()),
            summary: None,
        })
    }
}

impl Reading {
    fn new(kind: VerificationKind, verdict: VerificationResult) -> Self {
        Self {
            kind,
            verdict,
            passed: None,
            failed: None,
        }
    }

    /// `None` unless a test runner's summary is in the text.
    fn of_tests(text: &str) -> Option<Self> {
        let tally = Tally::of(failure::lines(text))?;
        let verdict = match &tally.failure {
            Some(summary) => VerificationResult::Failed(Failure {
                error: failure::last_error(text).map(str::to_owned),
                summary: Some(summary.clone()),
            }),
            None if tally.is_empty() => VerificationResult::Unclear,
            None => VerificationResult::Passed,
        };
        Some(Self {
            kind: VerificationKind::Test,
            verdict,
            passed: tally.passed,
            failed: tally.failed,
        })
    }
}
