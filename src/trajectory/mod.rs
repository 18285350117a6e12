//! The one type that every check reads: what happened in a run, whichever format recorded it.

mod call;
mod command;
mod edit;
mod ending;
mod files;
mod growth;
mod history;
mod session;
mod text;
pub mod tools;
mod turn;
mod usage;

use std::collections::HashMap;

use jiff::Timestamp;

use crate::syntax::path::{ends_with, is_within};
use crate::syntax::text::starts_with_any;

pub use call::{Action, Arguments, Call, GUARD_REFUSAL, Outcome, Read};
pub use command::{Command, CommandEnd, LateOutput};
pub use edit::{Cause, Change, ChangeKind, Diagnostic, Edit, EditTool, Mishap, Rejection, TextEnd};
pub use ending::{Ending, Stop, StopReason};
pub use files::{File, FileId, Files};
pub use history::{Content, FileHistory, Listing, Probe};
pub use session::{Engine, Form, Growth, Session};
pub use text::LogText;
pub use tools::Delegation;
pub use turn::{MISTAKE_LIMIT, Mode, Remark, Request, Turn, Voice};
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
    pub late_outputs: Vec<LateOutput<'log>>,
    /// The files that Cline said someone else had changed, each with how many calls came before.
    pub changed_outside: Vec<(usize, File)>,
    pub ending: Ending,
    pub files: Files,
    /// Those that the same log holds. A session keeps each in a log of its own.
    pub subagents: Vec<Self>,
    /// The size of the log, which bounds the work spent on it.
    pub bytes: usize,
    /// When another agent of the same session last edited a file.
    edited_by_others: HashMap<FileId, Timestamp>,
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
                        Outcome::Skipped => false,
                        // A completion may bring a command, whose fate is not the completion's.
                        Outcome::Failed | Outcome::Denied => !call.commands_asked_for().is_empty(),
                        Outcome::Ok | Outcome::Unknown | Outcome::Interrupted => true,
                    }
                }
                Voice::Aside | Voice::Postscript | Voice::Question | Voice::Reply => false,
            })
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
            let discarded = call.commands().flat_map(|command| &command.discards);
            call.files()
                .into_iter()
                .chain(discarded)
                .any(|it| it.id == file)
        };
        (0..self.calls.len()).filter(move |&index| names_it(&self.calls[index]))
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

    /// Whether the file is part of the work, and no scratch copy outside it.
    pub fn is_in_project(&self, file: &File) -> bool {
        let path = self.files.path(file.id);
        let is_scratch = starts_with_any(path, &["/tmp/", "/var/tmp/", "/var/folders/"])
            || path.contains("/appdata/local/temp/");
        let is_in_workspace = || {
            self.session
                .workspace()
                .is_some_and(|root| is_within(path, root))
        };
        !file.spelling.starts_with(['$', '%']) && (!is_scratch || is_in_workspace())
    }

    /// Whether a lead or sub-agent beside this one edited `file` after the call at `index`.
    pub fn edited_by_another_after(&self, index: usize, file: &File) -> bool {
        let edited = self.edited_by_others.get(&file.id);
        edited.is_some_and(|&edited| self.time_of(index) <= Some(edited))
    }

    /// Lets the agents of one session see that one mended what another left.
    pub fn link(agents: &mut [Self]) {
        let mut last_edits: HashMap<String, (Timestamp, usize)> = HashMap::new();
        for (agent, run) in agents.iter().enumerate() {
            for (index, edit) in run.accepted_edits() {
                let edited = (run.time_of(index).unwrap_or(Timestamp::MAX), agent);
                for file in edit.files() {
                    let path = run.files.path(file.id).to_owned();
                    let last = last_edits.entry(path).or_insert(edited);
                    *last = edited.max(*last);
                }
            }
        }
        for (agent, run) in agents.iter_mut().enumerate() {
            let by_another = |(id, path)| {
                let &(time, editor) = last_edits.get(path)?;
                (editor != agent).then_some((id, time))
            };
            run.edited_by_others = run.files.iter().filter_map(by_another).collect();
        }
    }
}
