//! The one type that every check reads: what happened in a run, whichever format recorded it.

mod call;
mod edit;
mod files;
mod text;
pub mod tools;
mod usage;

use std::collections::HashMap;
use std::path::PathBuf;

use jiff::Timestamp;

pub use call::{Action, Arguments, Call, Command, Exit, Outcome, Read};
pub use edit::{Cause, Change, ChangeKind, Edit, EditTool, Mishap};
pub use files::{File, FileId, Files};
pub use text::LogText;
pub use usage::Usage;

#[derive(Default)]
pub struct Trajectory<'log> {
    pub session: Session,
    pub calls: Vec<Call<'log>>,
    pub turns: Vec<Turn>,
    pub ending: Ending,
    pub files: Files,
    /// When another agent of the same session last edited a file.
    edited_by_others: HashMap<FileId, i64>,
}

#[derive(Clone, Debug, Default)]
pub struct Session {
    pub id: String,
    pub path: PathBuf,
    pub format: Format,
    /// The program that ran it: `cli`, `vscode`, or an editor's name.
    pub source: Option<String>,
    /// For a sub-agent, the id of the session that started it.
    pub lead: Option<String>,
    /// Whether Cline may have dropped early messages, so that "never" cannot be told.
    pub abridged: bool,
    pub title: Option<String>,
    pub model: Option<String>,
    pub workspace: Option<String>,
    pub started_at: Option<Timestamp>,
    pub usage: Usage,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Format {
    /// `<id>.messages.json`, from the CLI and the extension's SDK engine.
    #[default]
    Messages,
    /// `api_conversation_history.json`, from the extension's classic engine.
    Task,
}

/// Words from the user or the agent, placed among the calls.
#[derive(Debug)]
pub struct Turn {
    pub voice: Voice,
    pub text: String,
    pub calls_before: usize,
    pub mode: Mode,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Voice {
    User,
    /// The agent's words beside a call, or a question that it put through one.
    Aside,
    /// A message with no call, which Cline did not take as the end of the work.
    Reply,
    /// A message with no call, which handed the work back to the user.
    LastReply,
    /// The summary in the finishing call that comes next.
    Summary {
        verified: bool,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mode {
    #[default]
    Act,
    Plan,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Ending {
    /// The agent finished, or waits for its user.
    #[default]
    Normal,
    ProviderError(String),
    /// The model's replies kept being cut off.
    OutputLimit,
    MistakeLimit,
    LoopStop,
    NoReply,
    /// The file stops in mid-write.
    CutOff,
    Cancelled,
    /// The log stops in mid-work; the run may be alive.
    Unfinished,
}

impl<'log> Trajectory<'log> {
    /// Every edit call, with its index.
    pub fn edits(&self) -> impl DoubleEndedIterator<Item = (usize, &Call<'log>, &Edit)> {
        self.calls
            .iter()
            .enumerate()
            .filter_map(|(index, call)| Some((index, call, call.edit()?)))
    }

    pub fn accepted_edits(&self) -> impl DoubleEndedIterator<Item = (usize, &Edit)> {
        self.edits()
            .filter(|(_, call, _)| call.outcome == Outcome::Ok)
            .map(|(index, _, edit)| (index, edit))
    }

    /// Every command that ran, with the index of its call.
    pub fn commands(&self) -> impl DoubleEndedIterator<Item = (usize, &Command<'log>)> {
        self.calls
            .iter()
            .enumerate()
            .flat_map(|(index, call)| call.commands().map(move |command| (index, command)))
    }

    /// Whether a lead or sub-agent beside this one edited `file` after the call at `index`.
    pub fn edited_by_another_after(&self, index: usize, file: &File) -> bool {
        self.edited_by_others
            .get(&file.id)
            .is_some_and(|&time| self.calls[index].time_ms.is_none_or(|at| at <= time))
    }

    /// Lets the agents of one session see that one mended what another left.
    pub fn link(agents: &mut [Self]) {
        let mut last_edits: HashMap<String, (i64, usize)> = HashMap::new();
        for (agent, run) in agents.iter().enumerate() {
            for (index, edit) in run.accepted_edits() {
                let edited = (run.calls[index].time_ms.unwrap_or(i64::MAX), agent);
                for file in edit.files() {
                    let last = last_edits
                        .entry(run.files.path(file.id).to_owned())
                        .or_insert(edited);
                    *last = edited.max(*last);
                }
            }
        }
        for (agent, run) in agents.iter_mut().enumerate() {
            let by_another = |(id, path)| {
                last_edits
                    .get(path)
                    .filter(|last| last.1 != agent)
                    .map(|last| (id, last.0))
            };
            run.edited_by_others = run.files.iter().filter_map(by_another).collect();
        }
    }
}
