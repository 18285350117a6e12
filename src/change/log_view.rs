//! What the log shows of one file between two marks. The log outranks a checkpoint that it contradicts.

use std::ops::Range;

use super::marks::Record;
use crate::facts::{ChangedBy, Ledger, Moment, Revision};
use crate::syntax::file_kind;
use crate::syntax::shell::Touch;
use crate::trajectory::{Content, FileId};
use crate::workspace::{State, Unknown, Version};

pub struct LogView<'r, 'a> {
    pub run: &'r Ledger<'a>,
    pub file: Option<FileId>,
    pub calls: Range<usize>,
}

/// Edits in a row, with nobody else's change between them.
pub struct EditRun {
    pub calls: Vec<usize>,
    pub before: Content,
    pub after: Content,
}

impl<'r, 'a> LogView<'r, 'a> {
    fn start(&self) -> Moment {
        after_the_first(self.calls.start)
    }

    /// The calls that the log shows to have changed it.
    pub fn revisions(&self) -> impl Iterator<Item = &'r Revision<'a>> {
        let (run, start, end) = (self.run, self.start(), after_the_first(self.calls.end));
        let all = self
            .file
            .into_iter()
            .flat_map(move |file| run.revisions_after(start, file));
        all.take_while(move |it| it.moment <= end).filter(|it| {
            !matches!(
                it.changed_by,
                ChangedBy::Touch(Touch::Restored) | ChangedBy::FolderOrGlob(Touch::Restored)
            )
        })
    }

    fn replayed(&self, start: Content, after: Moment, until: Moment) -> Content {
        match self.file {
            Some(file) => self.run.versions.replayed_on(start, after, until, file),
            None => start,
        }
    }

    /// The file as it was last shown before this call started.
    pub fn seen_before(&self, call: usize) -> Content {
        self.replayed(Content::Unknown, self.start(), Moment::opening(call))
    }

    /// The file as the last call left it, starting from this.
    pub fn left_from(&self, before: &State) -> Content {
        let last = self.revisions().last().map_or(self.start(), |it| it.moment);
        let left = self.replayed(content_of(before), self.start(), last);
        if left.whole_text().is_some() {
            return left;
        }
        self.replayed(left, last, after_the_first(self.calls.end))
    }

    /// `None` unless edits alone changed the file, and each can be followed.
    pub fn edit_runs(&self, before: &State) -> Option<Vec<EditRun>> {
        let (mut content, mut moment) = (content_of(before), self.start());
        let mut runs: Vec<EditRun> = Vec::new();
        for revision in self.revisions() {
            if !revision.is_an_edit() {
                return None;
            }
            let found = self.replayed(content.clone(), moment, revision.moment.just_before());
            let left = self.replayed(
                found.clone(),
                revision.moment.just_before(),
                revision.moment,
            );
            if !is_known(&found) || !is_known(&left) {
                return None;
            }
            match runs.last_mut() {
                Some(run) if is_alike(&content, &found) => {
                    run.calls.push(revision.moment.call);
                    run.after = left.clone();
                }
                _ => runs.push(EditRun {
                    calls: vec![revision.moment.call],
                    before: found,
                    after: left.clone(),
                }),
            }
            (content, moment) = (left, revision.moment);
        }
        Some(runs).filter(|runs| !runs.is_empty())
    }

    /// The file before the run's work on it. `seen` is what the log showed by then, and `later` a later version.
    pub fn corrected(&self, record: Record, seen: &Content, later: &State) -> State {
        let (stored, lack) = match record {
            Record::Sure(State::Unknown(why)) | Record::Silent(why) => (State::Unknown(why), why),
            Record::Sure(stored) if !self.contradicts(seen, &stored) => return stored,
            Record::Committed(stored) if shows(seen, &stored) || self.leads_to(&stored, later) => {
                return stored;
            }
            Record::Sure(stored) | Record::Committed(stored) => {
                (stored, Unknown::MayHaveBeenUncommitted)
            }
        };
        let model = if stored.version().is_some() {
            &stored
        } else {
            later
        };
        state_of(seen, model).unwrap_or(State::Unknown(lack))
    }

    fn contradicts(&self, seen: &Content, stored: &State) -> bool {
        // Cline shows a notebook, a PDF or another encoding as other text than the file holds.
        let is_a_notebook = self
            .file
            .is_some_and(|it| file_kind::extension(self.run.log.files.path(it)) == "ipynb");
        match (seen.text(), stored) {
            (None, _) => false,
            (Some(_), State::File(version)) => {
                let text = stored.text().and_then(|it| String::from_utf8(it).ok());
                let may_be_stale = seen.whole_text().is_some()
                    || version.source == crate::workspace::Provenance::LastCommit;
                may_be_stale && !is_a_notebook && text.is_some_and(|it| !seen.agrees_with(&it))
            }
            (Some(_), _) => true,
        }
    }

    /// Whether edits that keep the rest of a file turn the one into the other.
    fn leads_to(&self, before: &State, after: &State) -> bool {
        self.revisions()
            .all(|it| it.change().is_some_and(|it| it.kind.keeps_the_rest()))
            && matches!(self.edit_runs(before).as_deref(), Some([only]) if shows(&only.before, before) && shows(&only.after, after))
    }
}

fn after_the_first(calls: usize) -> Moment {
    calls
        .checked_sub(1)
        .map_or(Moment::default(), Moment::after)
}

fn is_known(content: &Content) -> bool {
    matches!(content, Content::Whole(_) | Content::Missing)
}

fn is_alike(one: &Content, other: &Content) -> bool {
    match one.whole_text().zip(other.whole_text()) {
        Some((_, text)) => one.agrees_with(text),
        None => one == other,
    }
}

fn content_of(state: &State) -> Content {
    match state.text() {
        Some(text) => Content::whole(String::from_utf8_lossy(&text)),
        None if state.is_missing() => Content::Missing,
        None => Content::Unknown,
    }
}

/// Whether the log has all of this very file, line endings aside.
pub fn shows(content: &Content, state: &State) -> bool {
    is_known(content) && is_alike(content, &content_of(state))
}

/// `None` unless the log has all of the file, or says that it was not there.
pub fn state_of(content: &Content, model: &State) -> Option<State> {
    match content {
        Content::Missing => Some(State::Missing),
        // A byte that was not text to Cline is lost.
        Content::Whole(text) if !text.contains(char::REPLACEMENT_CHARACTER) => {
            Some(State::File(Version::of_lines(text, model)))
        }
        _ => None,
    }
}
