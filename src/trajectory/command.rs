//! One shell command, and how it ended.

use std::borrow::Cow;

use super::{Edit, File, FileId, LogText};
use crate::privacy::Untrusted;
use crate::syntax::shell::{self, Step, Touch};

pub struct Command<'log> {
    pub line: String,
    pub steps: Vec<Step>,
    pub touches: Vec<Touched>,
    /// The changes whose text is known, each with its step.
    pub edits: Vec<(usize, Edit<'log>)>,
    pub end: CommandEnd,
    /// Absent when Cline could not capture it.
    pub output: Option<LogText<'log>>,
}

/// A file or a folder that a step of the line plainly changes.
pub struct Touched {
    pub step: usize,
    pub file: File,
    pub how: Touch,
    /// For a folder or a pattern that is moved away, each file in it that the log has named, and its new name.
    pub carries: Vec<(FileId, FileId)>,
}

/// What a terminal printed after Cline had moved on from its command.
pub struct LateOutput<'log> {
    /// The call that started the command, if the log holds it.
    pub call: Option<usize>,
    pub calls_before: usize,
    pub text: LogText<'log>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum CommandEnd {
    /// The log holds no result: it may be running, or never have started.
    Unanswered,
    Success,
    /// With Cline's words for it.
    Failure(Untrusted),
    /// Timed out or aborted, with Cline's words for it.
    Stopped(Untrusted),
    /// Unfinished when Cline moved on, and perhaps still running in the user's terminal.
    Running,
    /// Ran, and Cline saw no status.
    Unknown,
}

impl Command<'_> {
    /// Empty if Cline could not capture it.
    pub fn printed(&self) -> Cow<'_, str> {
        self.output.as_ref().map(LogText::read).unwrap_or_default()
    }

    /// The last step that really runs what the user calls their test command.
    pub fn step_that_runs(&self, test_cmd: &str) -> Option<usize> {
        let wanted = self
            .line
            .contains(test_cmd)
            .then(|| shell::parse(test_cmd))?;
        let main = wanted
            .iter()
            .rev()
            .filter(|step| !step.changes_folder())
            .max_by_key(|step| step.verification_kind())?;
        let words = main.words().to_lowercase();
        let runs_it = |step: &Step| {
            !step.tries_nothing()
                && (step.program == main.program || !step.is_housekeeping() && !step.installs())
                && step.words().to_lowercase().contains(&words)
        };
        self.steps.iter().rposition(runs_it)
    }
}

impl CommandEnd {
    pub fn error(&self) -> Option<&Untrusted> {
        match self {
            Self::Failure(reason) | Self::Stopped(reason) => Some(reason),
            Self::Unanswered | Self::Success | Self::Running | Self::Unknown => None,
        }
    }
}
