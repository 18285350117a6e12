//! One shell command, and how it ended.

use super::{File, LogText};
use crate::privacy::Untrusted;
use crate::syntax::shell::Step;
use crate::syntax::text::{contains_any, head};

pub struct Command<'log> {
    pub line: String,
    pub steps: Vec<Step>,
    pub writes: Vec<File>,
    /// Files and folders removed, moved away or restored. A path may hold wildcards.
    pub discards: Vec<File>,
    pub end: CommandEnd,
    /// Absent when Cline could not capture it.
    pub output: Option<LogText<'log>>,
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

/// What shells and git say when a step could not do its work.
const REFUSALS: [&str; 9] = [
    "cannot remove",
    "No such file",
    "Permission denied",
    "Access is denied",
    "is not recognized",
    "not a valid statement",
    "cannot be found",
    "Cannot find path",
    "did not match any file",
];

impl Command<'_> {
    /// Whether the steps that write or discard files can have done so.
    pub fn took_effect(&self) -> bool {
        let was_refused = || {
            self.output
                .as_ref()
                .is_some_and(|output| contains_any(head(&output.read(), 2000), &REFUSALS))
        };
        let has_effect = |step: &Step| {
            step.is_housekeeping() && (!step.written().is_empty() || !step.discarded().is_empty())
        };
        match self.end {
            CommandEnd::Success | CommandEnd::Running | CommandEnd::Unanswered => true,
            CommandEnd::Stopped(_) => false,
            // A failure is the last step's.
            CommandEnd::Failure(_) => !self.steps.last().is_some_and(has_effect) && !was_refused(),
            CommandEnd::Unknown => !was_refused(),
        }
    }

    /// The files and folders that it wrote or discarded, as far as can be told.
    pub fn changed_files(&self) -> impl Iterator<Item = &File> {
        let took_effect = self.writes.len() + self.discards.len() > 0 && self.took_effect();
        self.writes
            .iter()
            .chain(&self.discards)
            .filter(move |_| took_effect)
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
