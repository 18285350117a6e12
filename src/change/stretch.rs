//! One file from one mark to the next: what it was at either end, when it changed, and which calls can have written it.

use jiff::Timestamp;

use super::activity::Writer;
use super::evidence::Evidence;
use super::log_view::LogView;
use super::marks::{Mark, Record};
use super::reach::Tie;
use crate::syntax::path::file_name;
use crate::syntax::shell::Step;
use crate::trajectory::{ChangeKind, Content};
use crate::workspace::{ProjectPath, State, Unknown, clock};

/// When the file became what it is at the end of the stretch.
#[derive(Clone, Copy)]
pub enum LastChange {
    At(Timestamp),
    /// It was removed, at this time or earlier.
    GoneBy(Timestamp),
    /// It has changed again since, or came with its folder.
    Untold,
}

pub struct Stretch<'e, 'r, 'a> {
    pub evidence: &'e Evidence<'r, 'a>,
    pub path: &'e ProjectPath,
    pub from: &'e Mark,
    /// Absent for the disk as it is now.
    pub to: Option<&'e Mark>,
    pub log: LogView<'r, 'a>,
    pub writers: Vec<Writer>,
    pub before: State,
    pub after: State,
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
        if let Some(change) = first.change() {
            return change.kind == ChangeKind::Create && born.is_none()
                || is_born_then && change.kind.may_be_a_new_file();
        }
        let (name, call) = (self.path.text(), first.moment.call);
        let mut redirects = self.steps_of(call).flat_map(|it| &it.redirects);
        is_born_then
            && redirects.any(|it| file_name(it) == file_name(&name))
            && self.writers.iter().all(|it| it.tie != Tie::Removes)
            && !self.steps_of(call).any(Step::edits_in_place)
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
        if let Some(change) = first.change() {
            return change.moved_to.is_none() && change.kind.keeps_the_rest();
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

    pub fn steps_of(&self, call: usize) -> impl Iterator<Item = &Step> {
        let commands = self.evidence.run.log.calls[call].commands();
        commands.flat_map(|command| &command.steps)
    }

    pub fn scripts(&self) -> impl DoubleEndedIterator<Item = &Writer> {
        self.writers.iter().filter(|it| it.tie == Tie::Script)
    }

    /// `None` if the file is older than the stretch, and so did not change in it.
    pub fn last_change(&self) -> Option<LastChange> {
        let is_on_disk = !self.evidence.workspace.on_disk(self.path).is_missing();
        if is_on_disk == self.after.is_missing() {
            return Some(LastChange::Untold);
        }
        if !is_on_disk {
            let time = clock::changed_or_gone_by(&self.place())?;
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
        let has_full_checkpoint = self.from.shows(|it| !it.is_only_head);
        let came_later = self.before.is_missing() && has_full_checkpoint
            || self.evidence.was_moved_in(self.path, self.from);
        came_later.then_some(LastChange::Untold)
    }
}
