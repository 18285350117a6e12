//! Whose change it was: one file, from one mark to the next.
//!
//! A file keeps only the time of its last change. So this goes by what was under way then, and by what the log names.

use jiff::{SignedDuration, Timestamp};

use super::activity::Writer;
use super::delta::Delta;
use super::log_view::{shows, state_of};
use super::reach::Tie;
use super::stretch::{LastChange, Stretch};
use super::{Author, Caveat, Doubt};
use crate::syntax::file_kind::{self, FileKind};
use crate::syntax::path::file_name;
use crate::trajectory::Engine;
use crate::workspace::State;

/// The log does not say when a command was approved. It was surely running this long before its result.
const SURELY_RUNNING: SignedDuration = SignedDuration::from_secs(1);

impl Stretch<'_, '_, '_> {
    pub fn deltas(&self) -> Vec<Delta> {
        let Some(last_change) = self.last_change() else {
            return Vec::new();
        };
        let (LastChange::At(time) | LastChange::GoneBy(time)) = last_change else {
            return self.with_no_call_under_way(last_change);
        };
        let under_way = self.writers.iter().filter(|it| it.was_under_way_at(time));
        let Some(writer) =
            under_way.max_by_key(|it| (it.tie.names_it(), it.tie == Tie::Script, it.start, it.tie))
        else {
            return self.with_no_call_under_way(last_change);
        };
        if writer.tie == Tie::Edits {
            return self.last_written_by_an_edit(writer, time);
        }
        if writer.tie.names_it() {
            let waited =
                self.is_attended() && time.duration_since(writer.start) > 2 * SURELY_RUNNING;
            let keeps_text = self.before.version().is_some() && self.after.version().is_some();
            return vec![self.whole(Some(writer), waited && keeps_text || self.is_shared(time))];
        }
        if self.was_removed_by_name() || self.is_the_programs_work(writer, time) {
            return vec![self.whole(Some(writer), false)];
        }
        self.named_part(Some(Doubt::DuringTheRun))
    }

    fn is_attended(&self) -> bool {
        !self.evidence.run.log.session.is_unattended
    }

    fn is_shared(&self, until: Timestamp) -> bool {
        self.evidence
            .other_sessions()
            .may_have_written(self.path, self.from.time, until)
    }

    fn has_a_script(&self, until: Timestamp) -> bool {
        self.scripts().any(|it| it.had_started_by(until))
    }

    fn was_removed_by_name(&self) -> bool {
        let last = self
            .writers
            .iter()
            .rfind(|it| it.tie.names_it())
            .map(|it| it.call);
        let mut of_last_call = self.writers.iter().filter(|it| Some(it.call) == last);
        self.after.is_missing()
            && of_last_call.any(|it| matches!(it.tie, Tie::Removes | Tie::Discards))
    }

    fn last_written_by_an_edit(&self, writer: &Writer, time: Timestamp) -> Vec<Delta> {
        let only_edits_name_it = self
            .writers
            .iter()
            .all(|it| it.tie == Tie::Edits || !it.tie.names_it());
        if !only_edits_name_it {
            return vec![self.whole(Some(writer), self.is_shared(time))];
        }
        let may_be_anothers = self.is_attended() || self.is_shared(time);
        match self.edits() {
            // What the edits do not explain is someone else's, unless a script may have done it.
            Some(edits) if self.explain_all(&edits) || !self.has_a_script(time) => edits,
            Some(_) if may_be_anothers => self.named_part(Some(Doubt::DuringTheRun)),
            _ => vec![self.whole(Some(writer), may_be_anothers)],
        }
    }

    /// For a file that changed while a program ran that does not name it.
    fn is_the_programs_work(&self, writer: &Writer, time: Timestamp) -> bool {
        let name = self.path.text();
        if self.is_shared(time) {
            return false;
        }
        if file_kind::is_made_again(&name) {
            return true;
        }
        if writer.tie == Tie::TestRunner
            && (file_kind::is_source(&name) || FileKind::of(&name) == FileKind::Prose)
        {
            return false;
        }
        !self.is_attended()
            || writer.end.duration_since(time) <= SURELY_RUNNING
            || self.is_mentioned_by(writer)
            || self.evidence.is_in_a_burst(time)
    }

    /// Whether the command has the name of the file, or is a package manager that keeps it.
    fn is_mentioned_by(&self, writer: &Writer) -> bool {
        let path = self.path.text();
        let name = file_name(&path);
        let mut commands = self.evidence.run.log.calls[writer.call].commands();
        commands.any(|it| {
            it.line.contains(name) || it.steps.iter().any(|step| step.keeps_manifest(name))
        })
    }

    fn with_no_call_under_way(&self, last_change: LastChange) -> Vec<Delta> {
        if self.was_removed_by_name() {
            return vec![self.whole(None, false)];
        }
        let until = match last_change {
            LastChange::At(time) | LastChange::GoneBy(time) => time,
            LastChange::Untold => Timestamp::MAX,
        };

        let is_named_by_a_command = self
            .writers
            .iter()
            .any(|it| it.tie.names_it() && it.tie != Tie::Edits && it.had_started_by(until));
        match last_change {
            LastChange::Untold
                if is_named_by_a_command || self.scripts().any(|it| self.is_mentioned_by(it)) =>
            {
                let is_confirmed = shows(&self.log.left_from(&self.before), &self.after);
                let is_a_plain_move = self.from.shows(|it| !it.files_like(&self.after).is_empty());
                return vec![self.whole(
                    None,
                    self.takes_in_a_pause() && !is_confirmed && !is_a_plain_move,
                )];
            }
            LastChange::Untold
                if self.has_a_script(until)
                    && !self.takes_in_a_pause()
                    && self.edits().is_none() =>
            {
                return vec![self.whole(self.scripts().next_back(), false)];
            }
            // Its folder changed again, but before the run was over.
            LastChange::GoneBy(time)
                if self.has_a_script(time)
                    && !self.is_attended()
                    && self.evidence.was_going_at(time) =>
            {
                return vec![self.whole(
                    self.scripts().rfind(|it| it.had_started_by(time)),
                    self.is_shared(time),
                )];
            }
            _ => {}
        }
        let is_unlogged = self.to.is_none()
            && self
                .evidence
                .activity
                .unlogged_after
                .is_some_and(|it| it <= until);
        let doubt = match last_change {
            _ if !(self.has_a_script(until) || is_named_by_a_command || is_unlogged) => None,
            LastChange::At(_) => Some(Doubt::WrittenLater),
            LastChange::GoneBy(_) | LastChange::Untold => Some(Doubt::DuringTheRun),
        };
        self.named_part(doubt)
    }

    /// Whether the user had time for edits of their own, between the run's work and the next mark.
    fn takes_in_a_pause(&self) -> bool {
        self.to.is_none() || self.evidence.run.log.session.engine == Engine::New
    }

    /// The part that the log or a commit shows to be the run's. `doubt` is that of the rest, which is else someone else's.
    fn named_part(&self, doubt: Option<Doubt>) -> Vec<Delta> {
        let rest = doubt.map_or(Author::Other, Author::InDoubt);
        if let Some(mut edits) = self.edits() {
            if doubt.is_some() && !self.explain_all(&edits) {
                edits.push(self.delta(rest));
            }
            return edits;
        }
        let is_named = self.log.revisions().next().is_some();
        let mut left = None;
        if doubt.is_some() {
            left = self.as_committed_by_the_run();
        }
        if left.is_none() && is_named {
            left = state_of(&self.log.left_from(&self.before), &self.before);
        }
        match left {
            Some(after) => vec![self.up_to(after, None, false)],
            None if is_named => vec![Delta {
                caveat: Some(Caveat::Entangled),
                by_command: None,
                ..self.whole(None, false)
            }],
            None => vec![self.delta(rest)],
        }
    }

    /// The file in the run's last commit, if no call after that can have written it.
    fn as_committed_by_the_run(&self) -> Option<State> {
        let last_writer = self.writers.iter().rfind(|it| it.tie >= Tie::Script)?;
        let commits = |writer: &&Writer| {
            self.steps_of(writer.call)
                .any(|step| step.git().is_some_and(|git| git.program == "commit"))
        };
        let committer = self
            .writers
            .iter()
            .filter(|it| it.call >= last_writer.call)
            .rfind(commits)?;
        let committed = self
            .evidence
            .as_committed_during(committer, self.path, &self.after)?;
        (!committed.is_same_as(&self.before)).then_some(committed)
    }
}
