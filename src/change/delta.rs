//! One change to a file, and how it is made from a stretch once its author is known.

use std::ops::Range;

use super::activity::Writer;
use super::by_command::{self, CommandChange};
use super::log_view::{shows, state_of};
use super::reach::Tie;
use super::stretch::Stretch;
use super::{Author, Caveat};
use crate::trajectory::Content;
use crate::workspace::{ProjectPath, State};

#[derive(Clone)]
pub struct Delta {
    /// It was made during these calls.
    pub within: Range<usize>,
    /// The calls that made it, if it is the run's.
    pub calls: Vec<usize>,
    pub author: Author,
    pub before: State,
    pub after: State,
    pub caveat: Option<Caveat>,
    pub moved_from: Option<ProjectPath>,
    pub by_command: Option<CommandChange>,
    /// The calls in which git threw away uncommitted work that the file held.
    pub discarded_by: Vec<usize>,
}

impl Stretch<'_, '_, '_> {
    /// What the log's edits did, if they can be followed.
    pub fn edits(&self) -> Option<Vec<Delta>> {
        let mut deltas = Vec::new();
        for run in self.log.edit_runs(&self.before)? {
            deltas.push(Delta {
                within: *run.calls.first()?..run.calls.last()? + 1,
                before: self.exact_or_from_the_log(&run.before, &self.before)?,
                after: self.exact_or_from_the_log(&run.after, &self.after)?,
                calls: run.calls,
                ..self.delta(Author::Run)
            });
        }
        Some(deltas)
    }

    fn exact_or_from_the_log(&self, content: &Content, exact: &State) -> Option<State> {
        if shows(content, exact) {
            Some(exact.clone())
        } else if self.after.is_missing() {
            state_of(content, &self.before)
        } else {
            state_of(content, &self.after)
        }
    }

    pub fn explain_all(&self, edits: &[Delta]) -> bool {
        matches!(edits, [only] if only.before.is_same_as(&self.before) && only.after.is_same_as(&self.after))
    }

    /// All of the change, as the run's.
    pub fn whole(&self, last_writer: Option<&Writer>, may_hold_others_work: bool) -> Delta {
        self.up_to(self.after.clone(), last_writer, may_hold_others_work)
    }

    /// The change up to `after`, as the run's.
    pub fn up_to(
        &self,
        after: State,
        last_writer: Option<&Writer>,
        may_hold_others_work: bool,
    ) -> Delta {
        let named = self.writers.iter().filter(|it| it.tie.names_it());
        let mut calls: Vec<usize> = named.chain(last_writer).map(|it| it.call).collect();
        if calls.is_empty() {
            calls.extend(self.scripts().next_back().map(|it| it.call));
        }
        calls.sort_unstable();
        calls.dedup();
        let arrival = self
            .evidence
            .arrival(self.path, self.from, &self.before, &self.after);
        let caveat = if arrival.may_be_the_only_copy {
            Some(Caveat::OnlyCopy)
        } else {
            may_hold_others_work.then_some(Caveat::MayHoldOthersWork)
        };
        let first = self
            .writers
            .iter()
            .find(|it| it.tie >= Tie::Script)
            .or(last_writer);
        let mut writers = self.writers.clone();
        writers.retain(|it| {
            Some(&it.call) <= calls.last() && (it.tie >= Tie::Script || calls.contains(&it.call))
        });
        let discards = writers.iter().filter(|it| it.tie == Tie::Discards);
        let mut discarded_by = Vec::new();
        if discards.clone().next().is_some()
            && let Some(checkpoints) = &self.evidence.checkpoints
            && checkpoints.has_lost_uncommitted_work(self.from, self.path, &self.before, &after)
        {
            discarded_by.extend(discards.map(|it| it.call));
        }
        Delta {
            discarded_by,
            by_command: by_command::of(&self.log, self.path, &writers, &self.before, &after),
            after,
            within: match first.zip(calls.last()) {
                Some((first, last)) => first.call.min(*last)..last + 1,
                None => self.log.calls.clone(),
            },
            calls,
            caveat,
            moved_from: arrival.moved_from,
            ..self.delta(Author::Run)
        }
    }

    pub fn delta(&self, author: Author) -> Delta {
        Delta {
            within: self.log.calls.clone(),
            calls: Vec::new(),
            author,
            before: self.before.clone(),
            after: self.after.clone(),
            caveat: None,
            moved_from: None,
            by_command: None,
            discarded_by: Vec::new(),
        }
    }
}
