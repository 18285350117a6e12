//! The facts about a run as a whole.

use std::path::PathBuf;

use jiff::Timestamp;

use super::Usage;
use crate::privacy::Untrusted;

#[derive(Clone, Debug, Default)]
pub struct Session {
    pub id: Untrusted,
    /// The log holds no id, and its file's name stands in.
    pub is_anonymous: bool,
    pub path: PathBuf,
    pub form: Form,
    pub engine: Engine,
    /// The program that ran it: `cli`, `vscode`, or an editor's name.
    pub source: Option<Untrusted>,
    /// For a sub-agent, the id of the session that started it.
    pub lead: Option<Untrusted>,
    /// Whether Cline dropped messages, so that "never" cannot be told.
    pub abridged: bool,
    /// How often Cline shortened what the model sees, at least. The log itself stays whole.
    pub compactions: usize,
    /// How many lines of a stream could not be read.
    pub damaged_lines: usize,
    /// Whether Cline's manifest has the session as running or idle.
    pub is_open: Option<bool>,
    /// Whether it ran with nobody there, so that no call waited for approval.
    pub is_unattended: bool,
    /// Whether Cline has asked the user to approve a call, and has no answer yet.
    pub awaits_approval: bool,
    /// The id of Cline's process.
    pub process: Option<u32>,
    pub title: Option<Untrusted>,
    pub model: Option<Untrusted>,
    pub workspace: Option<Untrusted>,
    pub started_at: Option<Timestamp>,
    /// When anything last happened.
    pub ended_at: Option<Timestamp>,
    pub usage: Usage,
    /// Oldest first.
    pub checkpoints: Vec<Checkpoint>,
}

/// A commit in which Cline kept the workspace as it stood.
#[derive(Clone, Debug)]
pub struct Checkpoint {
    /// Nothing but hexadecimal digits.
    pub hash: String,
    pub time: Timestamp,
    pub is_only_head: bool,
}

impl Checkpoint {
    pub fn new(hash: String, time: Timestamp, is_only_head: bool) -> Option<Self> {
        let is_a_hash =
            [40, 64].contains(&hash.len()) && hash.bytes().all(|it| it.is_ascii_hexdigit());
        is_a_hash.then_some(Self {
            hash,
            time,
            is_only_head,
        })
    }
}

/// The form in which a run was kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, strum::IntoStaticStr, serde::Serialize)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[serde(into = "&str")]
pub enum Form {
    /// `<id>.messages.json`, from the CLI and the extension's SDK engine.
    #[default]
    Messages,
    /// `api_conversation_history.json`, from the extension's classic engine.
    Task,
    /// The output of `cline --json`.
    Stream,
    /// The extension's Markdown export.
    Export,
    /// A `ui_messages.json` with no history beside it.
    Ui,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Engine {
    /// The extension's first, whose calls are mostly XML.
    Old,
    /// That of the CLI, and of the extension's version 4.
    #[default]
    New,
}

/// How more of a run gets into its log.
#[derive(Clone, Copy, PartialEq)]
pub enum Growth {
    /// The file is written anew, so it may be caught half written.
    Rewritten,
    Appended,
    Never,
}

impl Session {
    pub fn growth(&self) -> Growth {
        match self.form {
            Form::Messages | Form::Task | Form::Ui => Growth::Rewritten,
            Form::Stream => Growth::Appended,
            Form::Export => Growth::Never,
        }
    }

    /// Whether its sub-agents have no logs of their own.
    pub fn holds_its_subagents(&self) -> bool {
        self.form == Form::Stream
    }

    /// Whether it ran in the editor extension, on either engine.
    pub fn is_from_extension(&self) -> bool {
        // The new engine says so in any editor.
        self.is_an_editors_task() || self.source.as_ref().is_some_and(|it| it.raw() == "vscode")
    }

    /// Whether it is a task of the old engine in the editor. Nothing marks its end, and the user can always take it up again.
    pub fn is_an_editors_task(&self) -> bool {
        self.engine == Engine::Old && self.form != Form::Stream
    }

    pub fn workspace(&self) -> Option<&str> {
        self.workspace.as_ref().map(Untrusted::raw)
    }

    pub fn seconds(&self) -> Option<f64> {
        seconds_between(self.started_at, self.ended_at)
    }
}

pub(super) fn seconds_between(start: Option<Timestamp>, end: Option<Timestamp>) -> Option<f64> {
    let milliseconds = end?.as_millisecond() - start?.as_millisecond();
    (milliseconds >= 0).then_some(milliseconds as f64 / 1000.0)
}
