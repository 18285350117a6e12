//! Telling the agent's drafts, which it may throw away, from all other work.
//!
//! A file is a draft only if all of its change is the run's, and git has what was there before. In doubt it is not.

use std::ops::Range;
use std::path::Path;

use foldhash::HashMap;
use jiff::Timestamp;

use crate::change::{FileChange, RunChange};
use crate::facts::Ledger;
use crate::sessions::Machine;
use crate::syntax::shell::Step;
use crate::trajectory::{Outcome, Trajectory};
use crate::workspace::at_stake::{Repositories, Unsaved, Work};
use crate::workspace::{ProjectPath, State, Workspace, clock};

/// What a command puts a tracked file back to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Base {
    Index,
    LastCommit,
}

/// Which of the agent's work counts.
#[derive(Clone, Copy)]
pub enum Since {
    /// What earlier turns left, the user has taken over.
    ThisTurn,
    TheFirstTurn,
}

pub struct Drafts<'r, 'a> {
    /// The run up to the call that is about to be made.
    run: Ledger<'a>,
    call: usize,
    workspace: Option<Workspace>,
    machine: &'r Machine,
}

/// Marks a call, and those after it in its reply, as not made.
pub fn stop_before(run: &mut Trajectory, call: usize) {
    for call in run.calls.iter_mut().skip(call) {
        call.outcome = Outcome::Skipped;
    }
}

impl<'r, 'a> Drafts<'r, 'a> {
    pub fn new(run: &'a Trajectory<'a>, call: usize, folder: &Path, machine: &'r Machine) -> Self {
        Self {
            run: Ledger::new(run, &[], None),
            call,
            workspace: Workspace::around(folder, machine),
            machine,
        }
    }

    fn period(&self, since: Since) -> (Range<usize>, Option<Timestamp>) {
        let turn = match since {
            Since::ThisTurn => &self.run.log.turns[self.run.log.calls[self.call].turn],
            Since::TheFirstTurn => &self.run.log.turns[0],
        };
        (turn.calls.start..self.call, turn.started_at)
    }

    pub fn is_new(&self, path: &Path, since: Since) -> bool {
        let (_, start) = self.period(since);
        let birth = clock::birth(path).or_else(|| clock::last_change(path));
        start.is_some() && birth >= start
    }

    /// Takes the drafts out of `work`.
    pub fn leave_out(
        &self,
        work: &mut Vec<Work>,
        since: Since,
        base: Base,
        repositories: &mut Repositories,
    ) {
        work.retain(|it| it.kind != Unsaved::History || !self.is_new(&it.path, since));
        let (calls, start) = self.period(since);
        let Some(workspace) = self.workspace.as_ref().filter(|_| !calls.is_empty()) else {
            return;
        };
        let recent = work
            .iter()
            .filter(|it| clock::last_change(&it.path) >= start);
        let watched: Vec<_> = recent
            .filter_map(|it| ProjectPath::below(&workspace.root, &it.path))
            .collect();
        if watched.is_empty() {
            return;
        }
        let change = RunChange::in_workspace(&self.run, workspace, self.machine, calls, &watched);
        let by_place: HashMap<_, _> = change
            .by_the_run()
            .map(|it| (it.path.on_disk(&workspace.root), it))
            .collect();
        work.retain(|piece| {
            let file = by_place.get(&piece.path);
            !file.is_some_and(|file| self.is_a_draft(file, piece, since, base, repositories))
        });
    }

    fn is_a_draft(
        &self,
        file: &FileChange,
        work: &Work,
        since: Since,
        base: Base,
        repositories: &mut Repositories,
    ) -> bool {
        if file.caveat.is_some() || file.keeps_others_work || file.moved_from.is_some() {
            return false;
        }
        match &file.before {
            State::Missing => true,
            // No checkpoint covers it. `sed -i` and its like replace an old file with a new one.
            State::Unknown(_) => {
                let commands = file
                    .calls
                    .iter()
                    .flat_map(|&call| self.run.log.calls[call].commands());
                self.is_new(&work.path, since)
                    && !commands.flat_map(|it| &it.steps).any(Step::edits_in_place)
            }
            State::File(before) => {
                let Some(repository) = repositories.around(&work.path) else {
                    return false;
                };
                // An empty name stands for the index.
                let places: &[&str] = if base == Base::Index {
                    &["HEAD", ""]
                } else {
                    &["HEAD"]
                };
                let mut saved = places
                    .iter()
                    .filter_map(|it| repository.bytes_in(it, &work.path));
                saved.any(|it| before.is_stored_as(it))
            }
        }
    }
}
