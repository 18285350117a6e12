//! Finding things in the ledger, by time and by file.

use super::{Actor, Effect, Execution, HandBack, Ledger, Moment, Revision, Save, Verification};
use crate::knowledge::tools::ToolKind;
use crate::syntax::text::head;
use crate::trajectory::{Change, Content, File, FileId, Outcome, with_lf};

/// How many entries are searched, where a search could otherwise go through the whole run for each of them.
const NEARBY: usize = 400;
const MARK_CHARS: usize = 200;

impl<'a> Ledger<'a> {
    /// The changes to a file that came after the moment.
    pub fn revisions_after(
        &self,
        moment: Moment,
        file: FileId,
    ) -> impl DoubleEndedIterator<Item = &Revision<'a>> {
        let (_, later) = self.revisions_around(moment, file);
        later.iter().map(|&at| &self.revisions[at])
    }

    /// Those up to the moment.
    pub fn revisions_until(
        &self,
        moment: Moment,
        file: FileId,
    ) -> impl DoubleEndedIterator<Item = &Revision<'a>> {
        let (earlier, _) = self.revisions_around(moment, file);
        earlier.iter().map(|&at| &self.revisions[at])
    }

    /// The commands that changed files, or may have, and do not say which.
    pub fn unnamed_changes(&self) -> impl DoubleEndedIterator<Item = &Revision<'a>> {
        self.revisions.iter().filter(|it| it.file.is_none())
    }

    pub fn revisions_of(&self, file: FileId) -> impl DoubleEndedIterator<Item = &Revision<'a>> {
        self.revisions_until(Moment::END, file)
    }

    fn revisions_around(&self, moment: Moment, file: FileId) -> (&[usize], &[usize]) {
        let all = self.by_file.get(&file).map_or(&[][..], Vec::as_slice);
        all.split_at(all.partition_point(|&at| self.revisions[at].moment <= moment))
    }

    pub fn is_changed_after(&self, moment: Moment, file: FileId) -> bool {
        self.revisions_after(moment, file).next().is_some()
    }

    pub fn is_changed_by(&self, moment: Moment, file: FileId) -> bool {
        self.revisions_until(moment, file).next().is_some()
    }

    /// Those that wrote the agent's own text, which the user did not change first.
    pub fn unamended_saves(&self) -> impl Iterator<Item = &Save<'a>> {
        self.saves.iter().filter(|it| !it.edit.amended)
    }

    pub fn saves_in(&self, after: Moment, until: Moment) -> &[Save<'a>] {
        between(&self.saves, |it| it.moment, after, until)
    }

    pub fn executions_in(&self, after: Moment, until: Moment) -> &[Execution<'a>] {
        between(&self.executions, |it| it.moment, after, until)
    }

    pub fn own_executions(&self) -> impl DoubleEndedIterator<Item = &Execution<'a>> {
        self.executions.iter().filter(|it| it.actor == Actor::Own)
    }

    pub fn revisions_in(&self, after: Moment, until: Moment) -> &[Revision<'a>] {
        between(&self.revisions, |it| it.moment, after, until)
    }

    pub fn verifications_in(&self, after: Moment, until: Moment) -> &[Verification<'a>] {
        between(&self.verifications, |it| it.moment, after, until)
    }

    pub fn verifications_until(&self, moment: Moment) -> &[Verification<'a>] {
        self.verifications_in(Moment::default(), moment)
    }

    /// The file as the run left it.
    pub fn at_the_end(&self, file: FileId) -> Content {
        let mut ends = self.ends.borrow_mut();
        ends.entry(file)
            .or_insert_with(|| self.versions.at(Moment::END, file))
            .clone()
    }

    /// The file as the call found it, if the log shows all of it and holds no sign of another change. With the call that showed it.
    pub fn known_version(&self, call: usize, file: FileId) -> Option<(Content, Option<usize>)> {
        let moment = Moment::opening(call);
        let next_change = self
            .revisions_after(moment, file)
            .next()
            .map_or(Moment::END, |it| it.moment.just_before());
        let by_then = self
            .versions
            .last_event(moment, file)
            .map(|seen| (seen, seen, moment));
        let afterwards = self
            .versions
            .events_between(moment, next_change, file)
            .map(|seen| (seen, moment, seen));
        by_then
            .into_iter()
            .chain(afterwards)
            .find_map(|(seen, from, until)| {
                let is_changed_unseen = self
                    .revisions_in(from, until)
                    .iter()
                    .any(|it| it.file.is_none())
                    || self.log.changed_outside.iter().any(|(before, it)| {
                        it.id == file && from.call < *before && *before <= until.call
                    });
                let content = self.versions.at(seen, file);
                // A byte that was not text to Cline is lost.
                let is_whole = content
                    .whole_text()
                    .is_some_and(|it| !it.contains(char::REPLACEMENT_CHARACTER));
                (is_whole && !is_changed_unseen).then(|| (content, seen.latest_call()))
            })
    }

    pub fn effects_in(&self, after: Moment, until: Moment) -> &[Effect<'a>] {
        between(&self.effects, |it| it.moment, after, until)
    }

    pub fn hand_backs_in(&self, after: Moment, until: Moment) -> &[HandBack<'a>] {
        between(&self.hand_backs, |it| it.moment, after, until)
    }

    /// The hand-back after which the agent did nothing more in the turn.
    pub fn hand_back_that_ends(&self, turn: usize) -> Option<&HandBack<'a>> {
        let last = self.hand_backs[..self.hand_backs.partition_point(|it| it.words.turn <= turn)]
            .last()
            .filter(|it| it.words.turn == turn)?;
        let mut later =
            self.log.calls[last.words.calls_before..self.log.turns[turn].calls.end].iter();
        later
            .all(|call| call.kind == Some(ToolKind::Finish) || call.outcome == Outcome::Skipped)
            .then_some(last)
    }

    /// The command that was running at the moment.
    pub fn execution_at(&self, moment: Moment) -> Option<&Execution<'a>> {
        self.executions_in(Moment::opening(moment.call), moment)
            .last()
    }

    pub fn save_of(&self, revision: &Revision) -> Option<&Save<'a>> {
        let change = revision.change()?;
        self.saves_in(revision.moment, revision.moment)
            .iter()
            .take(NEARBY)
            .find(|save| std::ptr::eq(save.change, change))
    }

    pub fn first_save(&self, file: FileId) -> Option<&Save<'a>> {
        self.save_of(self.revisions_of(file).next()?)
    }

    /// Whether text that a save wrote is still in the file when the run ends.
    pub fn still_holds(&self, save: &Save, text: &str) -> bool {
        let text = with_lf(text);
        let (mark, end) = (
            head(text.trim(), MARK_CHARS),
            self.at_the_end(save.file().id),
        );
        let later = self.revisions_after(save.moment, save.file().id);
        let changes = later.take(NEARBY).filter_map(Revision::change);
        let is_replaced = || {
            changes.flat_map(Change::splices).any(|it| {
                let covers = it.old.contains(mark)
                    || it.old.trim().len() > 3 && mark.contains(it.old.trim());
                covers && !it.new.contains(mark)
            })
        };
        end.contains(mark) && (end.whole_text().is_some() || !is_replaced())
    }

    /// Whether the agent can have seen any of the file before the call.
    pub fn may_have_seen(&self, call: usize, file: &File) -> bool {
        super::diagnosis::may_have_seen(self.log, &self.versions, call, file)
    }
}

fn between<T>(all: &[T], moment: fn(&T) -> Moment, after: Moment, until: Moment) -> &[T] {
    let all = &all[..all.partition_point(|it| moment(it) <= until)];
    &all[all.partition_point(|it| moment(it) < after)..]
}
