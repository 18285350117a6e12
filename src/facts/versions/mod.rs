//! What each file is known to hold at each moment.
//!
//! It stores each file's reads and edits. A version is replayed when it is asked for, from the last event that gave all of it.

mod replay;

use std::cell::RefCell;

use foldhash::HashMap;

use super::Moment;
use crate::trajectory::{Change, Content, Edit, FileId, Listing};

/// In bytes. A larger file's first version is replayed again, and not kept.
const MAX_KEPT: usize = 256 << 10;

#[derive(Default)]
pub struct Versions<'a> {
    events: HashMap<FileId, Vec<(Moment, FileEvent<'a>)>>,
    /// For each file, the version that was last replayed, and after how many events. Questions come in the order of the run.
    latest: RefCell<HashMap<FileId, (usize, Content)>>,
    /// Likewise the first. It is asked for again at the end, for the file's net change.
    first: RefCell<HashMap<FileId, (usize, Content)>>,
}

pub(super) enum FileEvent<'a> {
    Shown(&'a Listing<'a>),
    Changed(&'a Edit<'a>, &'a Change<'a>),
    Became(Content),
}

impl<'a> Versions<'a> {
    pub(super) fn add(&mut self, file: FileId, moment: Moment, event: FileEvent<'a>) {
        self.events.entry(file).or_default().push((moment, event));
    }

    /// The file as the agent knew it when it made the call.
    pub fn as_last_seen(&self, call: usize, file: FileId) -> Content {
        self.at(Moment::before(call), file)
    }

    /// The file as the call found it.
    pub fn before(&self, call: usize, file: FileId) -> Content {
        self.at(Moment::opening(call), file)
    }

    pub fn after(&self, call: usize, file: FileId) -> Content {
        self.at(Moment::after(call), file)
    }

    /// When the log last told anything of the file.
    pub fn last_event(&self, moment: Moment, file: FileId) -> Option<Moment> {
        Some(self.events_until(moment, file).last()?.0)
    }

    pub fn events_between(
        &self,
        after: Moment,
        until: Moment,
        file: FileId,
    ) -> impl Iterator<Item = Moment> {
        let moments = self
            .events_until(until, file)
            .iter()
            .map(|(moment, _)| *moment);
        moments.skip_while(move |moment| *moment <= after)
    }

    pub fn at(&self, moment: Moment, file: FileId) -> Content {
        let events = self.events_until(moment, file);
        if events.is_empty() {
            return Content::Unknown;
        }
        let (mut first, mut latest) = (self.first.borrow_mut(), self.latest.borrow_mut());
        if let Some((_, content)) = first.get(&file).filter(|it| it.0 == events.len()) {
            return content.clone();
        }
        let known = latest
            .remove(&file)
            .filter(|(count, _)| *count <= events.len());
        let (done, known) = known.unwrap_or_default();
        let content = replay(known, &events[done..]);
        latest.insert(file, (events.len(), content.clone()));
        if content.text().is_none_or(|it| it.len() <= MAX_KEPT) {
            first
                .entry(file)
                .or_insert_with(|| (events.len(), content.clone()));
        }
        content
    }

    /// What the reads and edits between two moments make of this content.
    pub fn replayed_on(
        &self,
        start: Content,
        after: Moment,
        until: Moment,
        file: FileId,
    ) -> Content {
        let events = self.events_until(until, file);
        replay(
            start,
            &events[events.partition_point(|(at, _)| *at <= after)..],
        )
    }

    fn events_until(&self, moment: Moment, file: FileId) -> &[(Moment, FileEvent<'a>)] {
        let events = self.events.get(&file).map_or(&[][..], Vec::as_slice);
        &events[..events.partition_point(|(at, _)| *at <= moment)]
    }
}

fn replay(mut content: Content, events: &[(Moment, FileEvent)]) -> Content {
    enum Update<'a> {
        Seen(Content),
        Changed(&'a Edit<'a>, &'a Change<'a>),
    }
    let mut since = Vec::new();
    for (_, event) in events.iter().rev() {
        content = match event {
            FileEvent::Became(content) => content.clone(),
            FileEvent::Changed(edit, change) if change.kind.is_whole() => {
                Content::Unknown.changed_by(edit, change)
            }
            FileEvent::Changed(edit, change) => {
                since.push(Update::Changed(edit, change));
                continue;
            }
            FileEvent::Shown(listing) => match listing.content() {
                whole @ Content::Whole(_) => whole,
                part => {
                    since.push(Update::Seen(part));
                    continue;
                }
            },
        };
        break;
    }
    since
        .into_iter()
        .rev()
        .fold(content, |content, update| match update {
            Update::Seen(shown) => content.seen_as(shown),
            Update::Changed(edit, change) => content.changed_by(edit, change),
        })
}
