//! The conversation: the user's turns, the requests to the model, and the agent's words.

use std::ops::Range;
use std::sync::Arc;

use jiff::Timestamp;

use super::session::seconds_between;
use super::{Diagnostic, LogText, Read, Usage};
use crate::privacy::Untrusted;

/// Stands for a picture in a prompt, as it does in an export.
pub const IMAGE: &str = "[Image]";

/// From one message of the user's to the next.
#[derive(Default)]
pub struct Turn<'log> {
    /// Empty if the user only resumed the task or switched modes. Absent if the log does not hold it.
    pub prompt: Option<String>,
    /// The files that the user attached.
    pub attachments: Vec<Read<'log>>,
    pub has_image: bool,
    /// The editor's errors, if the user attached them.
    pub diagnostics: Vec<Diagnostic>,
    /// The terminal's text, likewise.
    pub terminal: Option<LogText<'log>>,
    pub started_at: Option<Timestamp>,
    pub ended_at: Option<Timestamp>,
    pub calls: Range<usize>,
    pub remarks: Range<usize>,
    pub cost: Option<f64>,
}

/// One request to the model.
#[derive(Clone, Default)]
pub struct Request {
    /// The same in every log that its reply was copied into.
    pub id: Option<u64>,
    pub turn: usize,
    pub time: Option<Timestamp>,
    /// When the last of its calls got a result. Only the new engine records it.
    pub answered_at: Option<Timestamp>,
    pub model: Option<Arc<Untrusted>>,
    pub mode: Mode,
    pub usage: Usage,
    /// Whether the usage is that of many requests, which the log does not hold one by one.
    pub is_a_sum: bool,
    pub calls: Range<usize>,
    /// Whether Cline rejected every call of the reply, which it counts as a mistake.
    pub was_rejected: bool,
}

/// By default Cline stops a run after this many mistakes in a row.
pub const MISTAKE_LIMIT: usize = 3;

/// Words of the agent's, placed among the calls.
#[derive(Debug)]
pub struct Remark {
    pub voice: Voice,
    pub text: String,
    /// Among the run's remarks.
    pub position: usize,
    pub calls_before: usize,
    pub turn: usize,
    pub mode: Mode,
}

/// The model's reasoning before a reply. It is not addressed to the user.
pub struct Thought<'log> {
    pub text: LogText<'log>,
    pub turn: usize,
    pub calls_before: usize,
    pub remarks_before: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Voice {
    /// Before a call, or in a reply that was broken off.
    Aside,
    /// After a call, in the same reply: the model had not yet seen the result.
    Postscript,
    /// A question or a plan, put through the call that comes next.
    Question,
    /// A message with no call, which Cline did not take as the end of the work.
    Reply,
    /// A message with no call, which handed the work back to the user.
    LastReply,
    /// The summary in the finishing call that comes next.
    Summary { verified: bool },
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mode {
    #[default]
    Act,
    Plan,
}

impl Remark {
    /// Whether it is a question, a plan or a summary, and no word in passing.
    pub fn is_for_the_user(&self) -> bool {
        matches!(
            self.voice,
            Voice::Question | Voice::LastReply | Voice::Summary { .. }
        )
    }
}

impl Turn<'_> {
    /// What the user said, if anything is known of it.
    pub fn words(&self) -> &str {
        self.prompt.as_deref().unwrap_or_default()
    }

    pub fn is_only_an_image(&self) -> bool {
        self.has_image && ["", IMAGE].contains(&self.words())
    }

    /// Stretches the turn over a time at which something happened in it.
    pub fn take_in(&mut self, time: Option<Timestamp>) {
        self.started_at = self.started_at.into_iter().chain(time).min();
        self.ended_at = self.ended_at.max(time);
    }

    pub fn seconds(&self) -> Option<f64> {
        seconds_between(self.started_at, self.ended_at)
    }
}
