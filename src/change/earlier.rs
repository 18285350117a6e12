//! One file as it was before a run or a call, from whatever knows all of it.

use super::evidence::Evidence;
use super::log_view::{LogView, state_of};
use super::marks::{self, Record};
use super::reach::Tie;
use super::{Author, RunChange};
use crate::facts::Ledger;
use crate::sessions::Machine;
use crate::trajectory::{ChangeKind, Content, FileId};
use crate::workspace::{ProjectPath, State, Unknown, Version, Workspace};

/// So many calls are tried for a version to offer instead.
const MAX_OFFERS: usize = 200;

/// A file, as the workspace and as the log know it.
pub struct Target<'w> {
    pub in_workspace: Option<(&'w Workspace, ProjectPath)>,
    pub in_log: Option<FileId>,
}

pub struct Earlier {
    pub version: Version,
    /// The call that showed it, if it is from the log.
    pub shown_at: Option<usize>,
}

pub enum Lack {
    DidNotExist,
    NotKnown(Unknown),
}

impl Target<'_> {
    pub fn before(&self, run: &Ledger, machine: &Machine, call: usize) -> Result<Earlier, Lack> {
        let present = self
            .in_workspace
            .as_ref()
            .map_or(State::Missing, |(workspace, path)| workspace.on_disk(path));
        let why = match self.in_checkpoint(run, machine, call, &present) {
            State::File(version) => {
                return Ok(Earlier {
                    version,
                    shown_at: None,
                });
            }
            State::Missing => return Err(Lack::DidNotExist),
            State::Unknown(why) => why,
        };
        if let Some((content, shown_at)) =
            self.in_log.and_then(|file| run.known_version(call, file))
            && let Some(State::File(version)) = state_of(&content, &present)
        {
            return Ok(Earlier { version, shown_at });
        }
        let first = self.in_log.and_then(|file| run.revisions_of(file).next());
        let is_made_later = first.is_some_and(|it| {
            it.moment.call >= call && it.change().is_some_and(|it| it.kind == ChangeKind::Create)
        });
        Err(if is_made_later {
            Lack::DidNotExist
        } else {
            Lack::NotKnown(why)
        })
    }

    /// The calls that changed the file, and before which the log knows all of it.
    pub fn offers(&self, run: &Ledger) -> Vec<usize> {
        let Some(file) = self.in_log else {
            return Vec::new();
        };
        let changes = run.revisions_of(file);
        let mut calls: Vec<usize> = changes.map(|it| it.moment.call).take(MAX_OFFERS).collect();
        calls.dedup();
        calls.retain(|&call| run.known_version(call, file).is_some());
        calls
    }

    /// From the checkpoint before the call, and the log's edits since.
    fn in_checkpoint(
        &self,
        run: &Ledger,
        machine: &Machine,
        call: usize,
        present: &State,
    ) -> State {
        const NOT_SHOWN: State = State::Unknown(Unknown::NotShown);
        let Some((workspace, path)) = &self.in_workspace else {
            return NOT_SHOWN;
        };
        let first_work = (call..run.log.calls.len())
            .find(|&it| run.log.calls[it].can_write())
            .unwrap_or(run.log.calls.len());
        let placed = marks::placed(run.log);
        let Some(chosen) = placed
            .iter()
            .rfind(|(calls_before, _)| *calls_before <= first_work)
        else {
            // After a takeover, the old engine's checkpoints have the start of the run.
            let change =
                RunChange::in_workspace(run, workspace, machine, call..run.log.calls.len(), &[]);
            let file = change
                .files
                .into_iter()
                .find(|it| it.path == *path && it.author == Author::Run && !it.keeps_others_work);
            return file.map_or(NOT_SHOWN, |it| it.before);
        };
        let mut evidence = Evidence::new(run, workspace, machine, &[*chosen]);
        let mut paths = evidence.candidates();
        paths.insert(path.clone());
        evidence.ask_about(paths);
        let Some(mark) = evidence.marks.last() else {
            return NOT_SHOWN;
        };
        let mut writers = evidence.activity.writers_of(path);
        writers.retain(|it| it.call >= mark.calls_before && it.tie >= Tie::Script);
        if writers
            .iter()
            .any(|it| it.call < call && it.tie != Tie::Edits)
        {
            return NOT_SHOWN;
        }
        let log = LogView {
            run,
            file: self.in_log,
            calls: mark.calls_before..run.log.calls.len(),
        };
        let seen = writers
            .first()
            .map_or(Content::Unknown, |it| log.seen_before(it.call));
        let record = evidence.record(mark, path, present);
        if let Record::Silent(why) = record {
            return State::Unknown(why);
        }
        let at_the_mark = log.corrected(record, &seen, present);
        if writers.iter().all(|it| it.call >= call) {
            return at_the_mark;
        }
        let edited = LogView {
            calls: mark.calls_before..call,
            ..log
        }
        .left_from(&at_the_mark);
        state_of(&edited, &at_the_mark).unwrap_or(NOT_SHOWN)
    }
}
