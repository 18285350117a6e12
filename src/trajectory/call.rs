//! One tool call: what it asked for, and what came of it.

use std::borrow::Cow;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde_json::value::RawValue;

use super::{Edit, File, LogText, tools};
use crate::syntax::json::{Json, Object};
use crate::syntax::shell::Step;

pub struct Call<'log> {
    pub tool: Cow<'log, str>,
    pub arguments: Arguments<'log>,
    pub action: Action<'log>,
    pub outcome: Outcome,
    /// Cline's reason, for a call that failed or was denied.
    pub error: Option<String>,
    /// The result's text, a piece an item. Empty when there was none, or it held an image.
    pub response: Vec<LogText<'log>>,
    pub time_ms: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Ok,
    Failed,
    /// Refused by the user, plan mode or a missing approval: no failure of the agent.
    Denied,
    Skipped,
    /// Broken off, so that its text may be incomplete through no fault of the model.
    Interrupted,
    Unknown,
}

pub enum Action<'log> {
    Read(Vec<Read<'log>>),
    Edit(Edit),
    Run(Vec<Command<'log>>),
    /// Handed work to another agent.
    Delegate,
    /// An MCP server or an unknown tool, which may have done anything.
    External,
    /// Searched, asked, answered or finished, and changed nothing.
    Inert,
}

pub struct Read<'log> {
    pub file: File,
    /// Present if the read succeeded.
    pub content: Option<LogText<'log>>,
}

pub struct Command<'log> {
    pub line: String,
    pub steps: Vec<Step>,
    pub writes: Vec<File>,
    /// Files and folders removed, moved away or restored.
    pub discards: Vec<File>,
    pub exit: Exit,
    /// Absent when Cline could not capture it.
    pub output: Option<LogText<'log>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Exit {
    /// The log holds no result: it may be running, or never have started.
    Unanswered,
    Success,
    /// With Cline's words for it.
    Failure(String),
    /// Timed out or aborted, with Cline's words for it.
    Stopped(String),
    /// Unfinished when Cline moved on, and perhaps still running in the user's terminal.
    Running,
    /// Ran, and Cline recorded no status.
    Unknown,
}

/// A call's input as the model wrote it.
pub struct Arguments<'log> {
    json: Cow<'log, RawValue>,
    /// Equal for calls that ask for the same thing, whatever their key order or to-do list.
    pub fingerprint: u64,
}

impl<'log> Call<'log> {
    pub fn edit(&self) -> Option<&Edit> {
        match &self.action {
            Action::Edit(edit) => Some(edit),
            _ => None,
        }
    }

    /// The commands of this call that ran, or may be running.
    pub fn commands(&self) -> impl DoubleEndedIterator<Item = &Command<'log>> {
        // A completion's command waits for the user's click.
        let may_be_running = || {
            self.outcome == Outcome::Unknown && tools::kind(&self.tool) == Some(tools::Kind::Run)
        };
        let ran = move |command: &&Command| command.exit != Exit::Unanswered || may_be_running();
        self.commands_asked_for().iter().filter(ran)
    }

    /// Refused ones too.
    pub fn commands_asked_for(&self) -> &[Command<'log>] {
        if let Action::Run(commands) = &self.action {
            commands
        } else {
            &[]
        }
    }

    /// The files that the call names.
    pub fn files(&self) -> Vec<&File> {
        match &self.action {
            Action::Read(reads) => reads.iter().map(|read| &read.file).collect(),
            Action::Edit(edit) => edit.files().collect(),
            Action::Run(commands) => commands
                .iter()
                .flat_map(|command| &command.writes)
                .collect(),
            Action::Delegate | Action::External | Action::Inert => Vec::new(),
        }
    }

    pub(super) fn for_each_file(&mut self, visit: impl FnMut(&mut File)) {
        match &mut self.action {
            Action::Read(reads) => reads.iter_mut().map(|read| &mut read.file).for_each(visit),
            Action::Edit(edit) => edit.files_mut().for_each(visit),
            Action::Run(commands) => {
                commands
                    .iter_mut()
                    .flat_map(|run| run.writes.iter_mut().chain(&mut run.discards))
                    .for_each(visit);
            }
            Action::Delegate | Action::External | Action::Inert => {}
        }
    }
}

impl Outcome {
    /// Whether the call can have taken effect.
    pub fn may_have_run(self) -> bool {
        matches!(self, Self::Ok | Self::Unknown | Self::Interrupted)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::Failed => "failed",
            Self::Denied => "denied",
            Self::Skipped => "skipped",
            Self::Interrupted | Self::Unknown => "unknown",
        }
    }
}

impl Exit {
    pub fn error(&self) -> Option<&str> {
        match self {
            Self::Failure(reason) | Self::Stopped(reason) => Some(reason),
            Self::Unanswered | Self::Success | Self::Running | Self::Unknown => None,
        }
    }
}

impl<'log> Arguments<'log> {
    pub fn new(json: Cow<'log, RawValue>, fingerprint: u64) -> Self {
        Self { json, fingerprint }
    }

    pub fn fingerprint(tool: &str, whole: Json, members: &Object) -> u64 {
        let hash = |key: &str, value: Json| {
            BuildHasherDefault::<DefaultHasher>::default().hash_one((tool, key, value.raw()))
        };
        if members.0.is_empty() {
            return hash("", whole);
        }
        let asked = members.0.iter().filter(|(key, _)| key != "task_progress");
        asked
            .map(|(key, value)| hash(key, *value))
            .fold(0, u64::wrapping_add)
    }

    /// What the input holds under `key`, at its top or in its lists: each string as its text, all else as JSON.
    pub fn values(&self, key: &str) -> Vec<String> {
        let items = |json: Json<'_>| -> Vec<String> {
            let all = json.list().into_iter().flatten().chain([json]);
            all.map(|item| item.string().unwrap_or_else(|| item.raw().to_owned()))
                .collect()
        };
        let input = Json(&self.json);
        let members = input.object().0.into_iter().map(|(_, value)| value);
        let entries = members
            .chain([input])
            .flat_map(|value| value.list().unwrap_or_else(|| vec![value]));
        entries
            .filter_map(|entry| entry.get(key))
            .flat_map(items)
            .collect()
    }
}
