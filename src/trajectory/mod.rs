//! The one type that every check reads: what happened in a run, whichever format recorded it.

mod call;
mod command;
mod content;
mod edit;
mod ending;
mod files;
mod growth;
mod moves;
mod on_disk;
mod session;
mod team;
mod text;

mod turn;
mod usage;

use std::sync::Arc;

use jiff::Timestamp;

pub use crate::knowledge::tools::{Delegation, EditTool};
use crate::syntax::path::{self, ends_with, is_within};
use crate::syntax::shell::Touch;

pub use call::{Action, Arguments, Call, GUARD_MESSAGE, GUARD_REFUSAL, Outcome, Read};
pub use command::{Command, CommandEnd, LateOutput, Touched};
pub use content::{Content, Listing, with_lf};
pub use edit::{Cause, Change, ChangeKind, Diagnostic, Edit, Mishap, Rejection, TextEnd};
pub use ending::{Ending, Stop, StopReason};
pub use files::{File, FileId, Files};
pub use on_disk::{Commit, OnDisk};
pub use session::{Checkpoint, Engine, Form, Growth, Session};
pub use team::Gap;
pub use text::LogText;

pub use turn::{IMAGE, MISTAKE_LIMIT, Mode, Remark, Request, Thought, Turn, Voice};
pub use usage::{Usage, total_cost};

#[derive(Default)]
pub struct Trajectory<'log> {
    pub session: Session,
    pub turns: Vec<Turn<'log>>,
    pub requests: Vec<Request>,
    /// How many of the first requests are older than the session, and so may be copies of another's.
    pub inherited: usize,
    pub calls: Vec<Call<'log>>,
    pub remarks: Vec<Remark>,
    pub thoughts: Vec<Thought<'log>>,
    pub late_outputs: Vec<LateOutput<'log>>,
    /// The files that Cline said someone else had changed, each with how many calls came before.
    pub changed_outside: Vec<(usize, File)>,
    /// In the end the user had Cline put the files back as they were before this call.
    pub files_restored_before: Option<usize>,
    /// What the guard said in the user's place, each with its turn.
    pub guard_messages: Vec<(usize, String)>,
    pub ending: Ending,
    /// Present if the workspace was looked at.
    pub on_disk: Option<OnDisk<'log>>,
    /// The same for a lead and its sub-agents.
    pub files: Arc<Files>,
    pub subagents: Vec<Self>,
    pub gaps: Vec<Gap>,
    /// The size of the log, which bounds the work spent on it.
    pub bytes: usize,
}

impl<'log> Trajectory<'log> {
    /// A stream of the CLI does not show what the user asked.
    pub fn has_prompts(&self) -> bool {
        self.turns.iter().any(|turn| turn.prompt.is_some())
    }

    /// Every edit call, with its index.
    pub fn edits(&self) -> impl DoubleEndedIterator<Item = (usize, &Call<'log>, &Edit<'log>)> {
        let calls = self.calls.iter().enumerate();
        calls.filter_map(|(index, call)| Some((index, call, call.edit()?)))
    }

    pub fn accepted_edits(&self) -> impl DoubleEndedIterator<Item = (usize, &Edit<'log>)> {
        let calls = self.calls.iter().enumerate();
        calls.filter_map(|(index, call)| Some((index, call.accepted_edit()?)))
    }

    /// The edits that the user refused, and not the guard.
    pub fn denied_edits(&self) -> impl Iterator<Item = (usize, &Edit<'log>)> {
        self.edits()
            .filter(|(_, call, _)| {
                call.outcome == Outcome::Denied && call.guard_refusal().is_none()
            })
            .map(|(index, _, edit)| (index, edit))
    }

    pub fn failed_edits(&self) -> impl Iterator<Item = (usize, &Edit<'log>)> {
        let failed = self.edits().filter(|it| it.1.outcome == Outcome::Failed);
        failed.map(|(index, _, edit)| (index, edit))
    }

    /// Every command that ran, with the index of its call.
    pub fn commands(&self) -> impl DoubleEndedIterator<Item = (usize, &Command<'log>)> {
        let calls = self.calls.iter().enumerate();
        calls.flat_map(|(index, call)| call.commands().map(move |command| (index, command)))
    }

    /// The agent's words from the call at `index` on: those beside it first.
    pub fn remarks_from(&self, index: usize) -> &[Remark] {
        let earlier = self.remarks.partition_point(|it| it.calls_before < index);
        &self.remarks[earlier..]
    }

    /// The agent's words since the call before the one at `index`.
    pub fn remarks_beside(&self, index: usize) -> impl Iterator<Item = &Remark> {
        self.remarks_from(index)
            .iter()
            .take_while(move |it| it.calls_before == index)
    }

    pub fn remarks_in(&self, turn: usize) -> &[Remark] {
        &self.remarks[self.turns[turn].remarks.clone()]
    }

    /// The words with which the agent handed back its work in a turn.
    pub fn completions_in(&self, turn: usize) -> impl DoubleEndedIterator<Item = &Remark> {
        self.remarks_in(turn)
            .iter()
            .filter(|remark| match remark.voice {
                Voice::LastReply => true,
                Voice::Summary { .. } => {
                    let call = &self.calls[remark.calls_before];
                    match call.outcome {
                        Outcome::Skipped | Outcome::NotStarted => false,
                        // A completion may bring a command, whose fate is not the completion's.
                        Outcome::Failed | Outcome::Denied => !call.commands_asked_for().is_empty(),
                        Outcome::Ok | Outcome::Unknown | Outcome::Interrupted => true,
                    }
                }
                Voice::Aside | Voice::Postscript | Voice::Question | Voice::Reply => false,
            })
    }

    /// The first call of the turn that this one is in.
    pub fn turn_start(&self, call: usize) -> usize {
        self.turns[self.calls[call].turn].calls.start
    }

    pub fn time_of(&self, call: usize) -> Option<Timestamp> {
        self.requests[self.calls[call].request].time
    }

    /// A call's share of what its request cost.
    pub fn cost_of(&self, call: usize) -> Option<f64> {
        let request = &self.requests[self.calls[call].request];
        Some(request.usage.cost? / request.calls.len() as f64)
    }

    /// What the requests cost, from the one that made the first call to the one that made the last.
    pub fn cost_between(&self, first: usize, last: usize) -> Option<f64> {
        let requests = &self.requests[self.calls[first].request..=self.calls[last].request];
        total_cost(requests.iter().map(|request| request.usage.cost))
    }

    /// The calls that read or changed a file, or tried to.
    pub fn calls_on(&self, file: FileId) -> impl Iterator<Item = usize> {
        let names_it = move |call: &Call| {
            let discarded = call
                .commands()
                .flat_map(|command| &command.touches)
                .map(|it| &it.file);
            call.files()
                .into_iter()
                .chain(discarded)
                .any(|it| it.id == file)
        };
        (0..self.calls.len()).filter(move |&index| names_it(&self.calls[index]))
    }

    /// The file that the run would mean by this spelling, if it names that file anywhere.
    pub fn file_spelled(&self, spelling: &str) -> Option<FileId> {
        self.files.with_path(&self.normal_path(spelling))
    }

    /// The files whose path ends as the user gave it, in any case and with either slash.
    pub fn files_named(&self, ending: &str) -> Vec<FileId> {
        let ending = ending.trim_start_matches(['/', '\\']).to_lowercase();
        let fits = |(_, path): &(FileId, &str)| ends_with(&path.to_lowercase(), &ending);
        let named = self.files.iter().filter(fits).map(|(id, _)| id);
        named
            .filter(|&id| self.calls_on(id).next().is_some())
            .collect()
    }

    /// Whether a command plainly moves a file to this name.
    pub fn is_moved_here(&self, file: FileId) -> bool {
        let mut touches = self.commands().flat_map(|(_, command)| &command.touches);
        touches.any(|it| it.file.id == file && it.how == Touch::MovedHere)
    }

    /// Whether the file is part of the work, and no scratch copy outside it.
    pub fn is_in_project(&self, file: FileId) -> bool {
        let spelling = self.path_in_project(file);
        (spelling.starts_with("$HOME/") || !spelling.starts_with(['$', '%']))
            && !self.is_scratch(self.files.path(file))
    }

    /// Whether the path lies in the system's temporary folder, and the workspace does not hold it.
    pub fn is_scratch(&self, path: &str) -> bool {
        path::is_temporary(path)
            && self
                .session
                .workspace()
                .is_none_or(|root| !is_within(path, root))
    }
}
