//! Each time that the work was tried, by whatever means, and how that went.

mod command;
mod output;
mod report;
mod scope;
mod view;

pub use scope::Scope;

use std::sync::Arc;

use foldhash::HashMap;

use super::stashes::Stashes;
use super::timeline::{Event, Timeline};
use super::{Moment, Revision};
use crate::knowledge::runners::Says;
use crate::knowledge::tools::ToolKind;
use crate::privacy::{Phrase, Untrusted, secrets};
use crate::syntax::failure::{self, without_numbers};
use crate::syntax::runner_line;
use crate::syntax::shell::{Selection, Step, VerificationKind};
use crate::syntax::tally::Tally;
use crate::trajectory::{Command, Diagnostic, Outcome, Trajectory};

/// How many lines about a failure are kept.
const MAX_FAILURE_LINES: usize = 100;

pub struct Verification<'a> {
    pub moment: Moment,
    pub source: ReportedBy<'a>,
    pub kind: VerificationKind,
    pub verdict: VerificationResult,
    pub passed: Option<u32>,
    pub failed: Option<u32>,
    pub skipped: Option<u32>,
    /// By a filter, as the runner counts them, or since an earlier run of the suite.
    pub left_out: Option<u32>,
    /// Absent if it is no test run, or if the log does not show what was asked for.
    pub scope: Option<Scope>,
    /// The names of the tests that failed, as far as the output gives them.
    pub failing: Arc<[Untrusted]>,
    /// Whether its own status was zero. For a test run that is no pass, but it is no failure either.
    has_succeeded: bool,
    pub(super) selection: Selection,
    /// From the project's root.
    pub(super) folder: String,
    /// How many tests passed or failed, if the output was not cut.
    pub(super) ran: Option<u32>,
    /// The lines that tell of a failure, or of its place in the code.
    pub(super) failure_lines: Vec<Untrusted>,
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
    /// The runner found no test, or skipped them all.
    NothingRan,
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
    tally: Tally,
    is_whole_view: bool,
    has_succeeded: bool,
}

/// Those of the work, and those that ran while it was stashed.
pub(super) fn all<'a>(
    run: &'a Trajectory<'a>,
    timeline: &Timeline<'a>,
    stashes: &Stashes,
    revisions: &[Revision<'a>],
    test_cmd: Option<&str>,
) -> (Vec<Verification<'a>>, Vec<Verification<'a>>) {
    let mut all = Vec::new();
    let mut commands = command::Reader {
        test_cmd,
        workspace: run.session.workspace(),
        stashes,
        revisions,
        logs: HashMap::default(),
    };
    for entry in &timeline.entries {
        let mut add = |moment, source, reading: Option<Reading>| {
            all.extend(reading.map(|it| Verification::new(moment, source, it)));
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
            | Event::Restored(_)
            | Event::Observed(_) => {}
        }
    }
    let (mut stashed, mut all): (Vec<_>, Vec<_>) = all
        .into_iter()
        .partition(|it| it.is_a_commands() && stashes.hide_all_work(it.moment));
    scope::mark(run, revisions, test_cmd, &mut all);
    scope::mark(run, &[], test_cmd, &mut stashed);
    (all, stashed)
}

impl<'a> Verification<'a> {
    fn new(moment: Moment, source: ReportedBy<'a>, reading: Reading) -> Self {
        let Reading {
            kind,
            verdict,
            tally,
            is_whole_view,
            has_succeeded,
        } = reading;
        let failure_lines = match source {
            ReportedBy::Command(command, _) if tally.failure.is_some() => {
                failure_lines(&command.printed())
            }
            _ => Vec::new(),
        };
        Self {
            moment,
            source,
            kind,
            verdict,
            passed: tally.passed,
            failed: tally.failed,
            skipped: tally.skipped,
            left_out: tally.left_out,
            scope: None,
            has_succeeded,
            failing: tally.failing.into_iter().map(Untrusted::from).collect(),
            selection: Selection::default(),
            folder: String::new(),
            ran: if is_whole_view || tally.has_a_summary && tally.failure.is_some() {
                tally.ran
            } else {
                None
            },
            failure_lines,
        }
    }

    /// Whether it passed, or ended well and says nothing of its tests.
    pub fn found_no_fault(&self) -> bool {
        self.verdict == VerificationResult::Passed
            || self.verdict == VerificationResult::Unclear && self.has_succeeded
    }

    /// The step that did the checking.
    pub fn step(&self) -> Option<&'a Step> {
        match self.source {
            ReportedBy::Command(_, step) => step,
            _ => None,
        }
    }

    /// A script such as `test:unit` may be a part too, or all that the project has.
    pub fn picks_by_name(&self) -> bool {
        !self.selection.names.is_empty()
    }

    /// Whether the text holds one of the files, tests or patterns that the command names.
    pub fn names(&self, text: &str) -> bool {
        let text = text.to_lowercase();
        self.selection.names.iter().any(|name| text.contains(name))
    }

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
            _ => None,
        }
    }

    /// Equal for failures that are the same. Absent if nothing tells one from another.
    pub fn signature(&self) -> Option<(String, Option<u32>)> {
        let error = self.failure()?.error.as_deref();
        (error.is_some() || self.failed.is_some())
            .then(|| (without_numbers(error.unwrap_or_default()), self.failed))
    }

    /// What was run, without the `cd`, redirections and filters around it.
    pub fn subject(&self) -> Phrase {
        match (self.command(), self.source) {
            // A secret may be known only by the words around it.
            (_, ReportedBy::Command(command, Some(step)))
                if secrets::find(&command.line).is_empty() =>
            {
                Phrase::quote(&step.as_written(&command.line))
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

fn failure_lines(output: &str) -> Vec<Untrusted> {
    let output = failure::readable(output);
    let lines = failure::lines(&output).filter(|line| {
        failure::tells_of_a_failure(line)
            || matches!(
                runner_line::read(line).map(|it| it.row.says),
                Some(Says::Failed | Says::OneFailed | Says::JobFailed)
            )
            || line.contains(':')
                && crate::syntax::pattern!(r#"\.\w+(?::|", line )\d"#).is_match(line)
    });
    lines.take(MAX_FAILURE_LINES).map(Untrusted::new).collect()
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
            Self::NothingRan => "nothing_ran",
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
            tally: Tally::default(),
            is_whole_view: false,
            has_succeeded: false,
        }
    }

    fn with(verdict: VerificationResult, tally: Tally) -> Self {
        Self {
            tally,
            ..Self::new(VerificationKind::Test, verdict)
        }
    }

    /// For a text that comes with no status. `None` unless a test runner's words are in it.
    fn of_tests(text: &str) -> Option<Self> {
        let tally = Tally::of(failure::lines(text))?;
        let verdict = match &tally.failure {
            Some(summary) => VerificationResult::Failed(Failure {
                error: failure::last_error(text).map(str::to_owned),
                summary: Some(summary.clone()),
            }),
            None if tally.shows_a_pass && tally.has_a_summary && !tally.is_doubtful => {
                VerificationResult::Passed
            }
            None if tally.passed.is_some() => VerificationResult::Unclear,
            None => return None,
        };
        Some(Self::with(verdict, tally))
    }
}
