//! One shell command, and how it ended.

use super::{File, LogText};
use crate::syntax::shell::Step;
use crate::words::Untrusted;

pub struct Command<'log> {
    pub line: String,
    pub steps: Vec<Step>,
    pub writes: Vec<File>,
    /// Files and folders removed, moved away or restored.
    pub discards: Vec<File>,
    pub end: CommandEnd,
    /// Absent when Cline could not capture it.
    pub output: Option<LogText<'log>>,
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

impl CommandEnd {
    pub fn error(&self) -> Option<&Untrusted> {
        match self {
            Self::Failure(reason) | Self::Stopped(reason) => Some(reason),
            Self::Unanswered | Self::Success | Self::Running | Self::Unknown => None,
        }
    }
}
