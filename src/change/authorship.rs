//! Whose change it was: one file, from one mark to the next.
//!
//! A file keeps only the time of its last change. So this goes by what was under way then, and by what the log names.

use std::ops::Range;

use jiff::{SignedDuration, Timestamp};

use super::activity::Writer;
use super::by_command::{self, CommandChange};
use super::evidence::Evidence;
use super::log_view::{LogView, shows, state_of};
use super::marks::{Mark, Record};
use super::reach::Tie;
use super::{Author, Caveat, Doubt};
use crate::facts::ChangedBy;
use crate::syntax::file_kind::{self, FileKind};
use crate::syntax::path::file_name;
use crate::syntax::shell::Step;
use crate::trajectory::{ChangeKind, Content, Engine};
use crate::workspace::{ProjectPath, State, Unknown, clock};

/// The log does not say when a command was approved. It was surely running this long before its result.
const SURELY_RUNNING: SignedDuration = SignedDuration::from_secs(1);

/// One change to a file.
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

/// When the file became what it is at the end of the stretch.
#[derive(Clone, Copy)]
enum LastChange {
    At(Timestamp),
    /// It was removed, at this time or earlier.
    GoneBy(Timestamp),
    /// It has changed again since, or came with its folder.
    Untold,
}

/// One file, from one mark to the next, or to the disk.
pub struct Stretch<'e, 'r, 'a> {
    evidence: &'e Evidence<'r, 'a>,
    path: &'e ProjectPath,
    from: &'e Mark,
    to: Option<&'e Mark>,
    log: LogView<'r, 'a>,
    writers: Vec<Writer>,
    before: State,
    after: State,
}

impl<'e, 'r, 'a> Stretch<'e, 'r, 'a> {
    /// `None` if the file did not change.
    pub fn new(
        evidence: &'e Evidence<'r, 'a>,
        path: &'e ProjectPath,
        (from, record): (&'e Mark, Record),
        (to, after): (Option<&'e Mark>, State),
    ) -> Option<Self> {
        let run = evidence.run;
        let calls = from.calls_before..to.map_or(run.log.calls.len(), |it| it.calls_before);
        let log = LogView {
            run,
            file: evidence.file_in_log(path),
            calls: calls.clone(),
        };
        let mut writers = evidence.activity.writers_of(path);
        writers.retain(|it| calls.contains(&it.call));
        // Git discards nothing in a file that is as it was committed.
        if writers.iter().any(|it| it.tie == Tie::Discards)
            && !writers.iter().any(|it| it.tie > Tie::Discards)
        {
            let has_work_to_discard = match &record {
                Record::Sure(_) => evidence.was_uncommitted(from, path),
                Record::Committed(_) => true,
                Record::Silent(why) => *why != Unknown::Ignored,
            };
            writers.retain(|it| it.tie != Tie::Discards || has_work_to_discard);
        }
        let first_script = writers.iter().find(|it| it.tie >= Tie::Script);
        let first_writer = match record {
            Record::Sure(State::Missing | State::File(_)) => first_script,
            _ => writers.iter().find(|it| it.tie.names_it()).or(first_script),
        };
        let seen = first_writer.map_or(Content::Unknown, |it| log.seen_before(it.call));
        // With no word from the log, a file that is as it was committed has not changed.
        if matches!(&record, Record::Committed(stored) if stored.is_same_as(&after) && seen.text().is_none())
        {
            return None;
        }
        let is_uncovered = matches!(record, Record::Silent(_));
        let before = log.corrected(record, &seen, &after);
        let mut stretch = Self {
            evidence,
            path,
            from,
            to,
            log,
            writers,
            before,
            after,
        };
        if is_uncovered && seen.text().is_none() && stretch.was_created_by_its_first_writer() {
            stretch.before = State::Missing;
        } else if stretch.before.is_missing() && stretch.was_found_by_its_first_writer() {
            stretch.before = State::Unknown(Unknown::NotShown);
        }
        (!stretch.before.is_same_as(&stretch.after)).then_some(stretch)
    }

    /// For a file that no checkpoint covers. `sed -i` and its like make a new file in place of an old one.
    fn was_created_by_its_first_writer(&self) -> bool {
        let Some(first) = self.log.revisions().next() else {
            return false;
        };
        let born = clock::birth(&self.place());
        let is_born_then = born.is_some_and(|born| {
            self.writers
                .iter()
                .any(|it| it.call == first.moment.call && it.was_under_way_at(born))
        });
        match first.changed_by {
            ChangedBy::Edit(_, change) if change.kind == ChangeKind::Create && born.is_none() => {
                true
            }
            ChangedBy::Edit(_, change) => {
                is_born_then && matches!(change.kind, ChangeKind::Create | ChangeKind::Write)
            }
            _ => {
                let name = self.path.text();
                let redirects_to_it = |step: &Step| {
                    step.redirects
                        .iter()
                        .any(|it| file_name(it) == file_name(&name))
                };
                is_born_then
                    && self.steps_of(first.moment.call).any(redirects_to_it)
                    && self.writers.iter().all(|it| it.tie != Tie::Removes)
                    && !self.steps_of(first.moment.call).any(Step::edits_in_place)
            }
        }
    }

    /// Whether the first thing done to the file can only be done to one that is there, whatever the checkpoint says.
    fn was_found_by_its_first_writer(&self) -> bool {
        let Some(first) = self.log.revisions().next() else {
            return false;
        };
        let call = first.moment.call;
        if self.writers.iter().filter(|it| it.call <= call).count() != 1 || self.after.is_missing()
        {
            return false;
        }
        if let ChangedBy::Edit(_, change) = first.changed_by {
            return change.moved_to.is_none()
                && matches!(change.kind, ChangeKind::Update | ChangeKind::Insert(_));
        }
        self.evidence.run.log.calls[call].commands().any(|command| {
            let mut touches = command.touches.iter();
            touches
                .any(|it| Some(it.file.id) == first.file && command.steps[it.step].edits_in_place())
        })
    }

    fn place(&self) -> std::path::PathBuf {
        self.path.on_disk(&self.evidence.workspace.root)
    }

    fn steps_of(&self, call: usize) -> impl Iterator<Item = &Step> {
        let commands = self.evidence.run.log.calls[call].commands();
        commands.flat_map(|command| &command.steps)
    }

    /// `None` if the file is older than the stretch, and so did not change in it.
    fn last_change(&self) -> Option<LastChange> {
        let is_on_disk = !self.evidence.workspace.on_disk(self.path).is_missing();
        if is_on_disk == self.after.is_missing() {
            return Some(LastChange::Untold);
        }
        if !is_on_disk {
            let time = clock::last_change(&self.place()).or(clock::gone_by(&self.place()))?;
            let is_sparse =
                self.evidence.is_unwatched(self.path) && self.log.revisions().next().is_none();
            return (time >= self.from.time && !is_sparse).then_some(LastChange::GoneBy(time));
        }
        let time = clock::last_change(&self.place())?;
        if self.to.is_some_and(|to| time > to.time) {
            return Some(LastChange::Untold);
        }
        if time >= self.from.time {
            return Some(LastChange::At(time));
        }
        if let Some(moved) = self.evidence.folder_moved_since(self.path, self.from) {
            return Some(LastChange::At(moved));
        }
        let has_full_checkpoint = self
            .from
            .checkpoint
            .as_ref()
            .is_some_and(|it| !it.is_only_head);
        let came_later = self.before.is_missing() && has_full_checkpoint
            || self.evidence.was_moved_in(self.path, self.from);
        came_later.then_some(LastChange::Untold)
    }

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
        self.writers
            .iter()
            .any(|it| it.tie == Tie::Script && it.had_started_by(until))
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
        let scripts = || self.writers.iter().filter(|it| it.tie == Tie::Script);
        let is_named_by_a_command = self
            .writers
            .iter()
            .any(|it| it.tie.names_it() && it.tie != Tie::Edits && it.had_started_by(until));
        match last_change {
            LastChange::Untold
                if is_named_by_a_command || scripts().any(|it| self.is_mentioned_by(it)) =>
            {
                let is_confirmed = shows(&self.log.left_from(&self.before), &self.after);
                let is_a_plain_move = self
                    .from
                    .checkpoint
                    .as_ref()
                    .is_some_and(|it| !it.files_like(&self.after).is_empty());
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
                return vec![self.whole(scripts().next_back(), false)];
            }
            // Its folder changed again, but before the run was over.
            LastChange::GoneBy(time)
                if self.has_a_script(time)
                    && !self.is_attended()
                    && self.evidence.was_going_at(time) =>
            {
                return vec![self.whole(
                    scripts().rfind(|it| it.had_started_by(time)),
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

    /// What the log's edits did, if they can be followed.
    fn edits(&self) -> Option<Vec<Delta>> {
        let mut deltas = Vec::new();
        for run in self.log.edit_runs(&self.before)? {
            let exact_or_from_the_log =
                |content: &Content, exact: &State| match shows(content, exact) {
                    true => Some(exact.clone()),
                    false => state_of(
                        content,
                        if self.after.is_missing() {
                            &self.before
                        } else {
                            &self.after
                        },
                    ),
                };
            deltas.push(Delta {
                within: *run.calls.first()?..run.calls.last()? + 1,
                before: exact_or_from_the_log(&run.before, &self.before)?,
                after: exact_or_from_the_log(&run.after, &self.after)?,
                calls: run.calls,
                ..self.delta(Author::Run)
            });
        }
        Some(deltas)
    }

    fn explain_all(&self, edits: &[Delta]) -> bool {
        matches!(edits, [only] if only.before.is_same_as(&self.before) && only.after.is_same_as(&self.after))
    }

    /// All of the change, as the run's.
    fn whole(&self, last_writer: Option<&Writer>, may_hold_others_work: bool) -> Delta {
        self.up_to(self.after.clone(), last_writer, may_hold_others_work)
    }

    /// The change up to `after`, as the run's.
    fn up_to(
        &self,
        after: State,
        last_writer: Option<&Writer>,
        may_hold_others_work: bool,
    ) -> Delta {
        let named = self.writers.iter().filter(|it| it.tie.names_it());
        let mut calls: Vec<usize> = named.chain(last_writer).map(|it| it.call).collect();
        if calls.is_empty() {
            calls.extend(
                self.writers
                    .iter()
                    .rfind(|it| it.tie == Tie::Script)
                    .map(|it| it.call),
            );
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
        let mut discarded_by: Vec<usize> = writers
            .iter()
            .filter(|it| it.tie == Tie::Discards)
            .map(|it| it.call)
            .collect();
        if !discarded_by.is_empty()
            && !self
                .evidence
                .has_lost_uncommitted_work(self.from, self.path, &self.before, &after)
        {
            discarded_by.clear();
        }
        Delta {
            discarded_by,
            by_command: by_command::of(&self.log, self.path, &writers, &self.before, &after),
            after,
            within: first
                .zip(calls.last())
                .map_or(self.log.calls.clone(), |(first, last)| {
                    first.call.min(*last)..last + 1
                }),
            calls,
            caveat,
            moved_from: arrival.moved_from,
            ..self.delta(Author::Run)
        }
    }

    fn delta(&self, author: Author) -> Delta {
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
