//! What each file is known to hold at each call.
//!
//! Nothing is worked out until a check asks, and then only for that file, from the last call that showed all of it.

mod content;
mod probe;
mod replay;

use std::cell::{Cell, RefCell};

use foldhash::HashMap;
use memchr::memmem::Finder;

pub use content::{Content, Listing};
pub use probe::Probe;

use super::{Action, Call, Change, FileId, Outcome, Trajectory};

/// How many bytes of files may be gone through: this many...
const BASE_EFFORT: usize = 32 << 20;
/// ...and this many more for each byte of the log. Real logs need a fraction of it.
const EFFORT_PER_BYTE: usize = 8;
/// A plain search or copy is this much cheaper than going through a text line by line.
const SCAN_DISCOUNT: usize = 8;
/// With more, working out the file is quicker than searching them all.
const FEW_EVENTS: usize = 8;

pub struct FileHistory<'a> {
    events: HashMap<FileId, Vec<FileEvent<'a>>>,
    /// For each file, the answer that was last worked out, and after how many events.
    latest: RefCell<HashMap<FileId, (usize, Content)>>,
    /// A diagnosis steps back through a file's edits, and each step starts from the same listing.
    last_read: RefCell<Option<(&'a Listing<'a>, Content)>>,
    effort_left: Cell<usize>,
}

struct FileEvent<'a> {
    /// When it happened, among the events of the file.
    moment: Moment,
    news: News<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Moment(usize, Phase);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    /// The user attached the file to the prompt before the call.
    Prompt,
    /// Cline opened the file to edit it.
    Opening,
    Result,
}

enum News<'a> {
    Shown(&'a Listing<'a>),
    Changed(&'a Change<'a>),
    /// Changed in a way that the log does not show.
    Lost,
    Gone,
}

/// An event, once its listing has been read.
enum Update<'a> {
    Seen(Content),
    Changed(&'a Change<'a>),
}

impl<'a> FileHistory<'a> {
    pub fn new(run: &'a Trajectory<'a>) -> Self {
        let mut history = Self {
            events: HashMap::default(),
            latest: RefCell::default(),
            last_read: RefCell::default(),
            effort_left: Cell::new(BASE_EFFORT + EFFORT_PER_BYTE * run.bytes),
        };
        for turn in &run.turns {
            for read in &turn.attachments {
                let moment = Moment(turn.calls.start, Phase::Prompt);
                history.add(read.file.id, moment, read.content.as_ref().map(News::Shown));
            }
            for index in turn.calls.clone() {
                history.add_call(index, &run.calls[index]);
            }
        }
        history
    }

    /// The file as the agent knew it when it made the call.
    pub fn as_last_seen(&self, call: usize, file: FileId) -> Content {
        self.at(Moment(call, Phase::Prompt), file)
    }

    /// The file as the call found it.
    pub fn before(&self, call: usize, file: FileId) -> Content {
        self.at(Moment(call, Phase::Opening), file)
    }

    /// The file as the call left it. Past the last call, as the run left it.
    pub fn after(&self, call: usize, file: FileId) -> Content {
        self.at(Moment(call, Phase::Result), file)
    }

    /// The last call before this one at which the agent read, wrote or was given the file.
    pub fn last_seen(&self, call: usize, file: FileId) -> Option<usize> {
        Some(
            self.events_until(Moment(call, Phase::Prompt), file)
                .last()?
                .moment
                .0,
        )
    }

    /// The calls before this one whose edits of the file were accepted, latest first.
    pub fn edits_before(
        &self,
        call: usize,
        file: FileId,
    ) -> impl Iterator<Item = (usize, &'a Change<'a>)> {
        let events = self.events_until(Moment(call, Phase::Prompt), file).iter();
        events.rev().filter_map(|event| match event.news {
            News::Changed(change) => Some((event.moment.0, change)),
            _ => None,
        })
    }

    /// A quick test, with no decoding, of whether the file as last seen can hold a text.
    pub fn may_hold(&self, call: usize, file: FileId, probe: &Probe) -> bool {
        let events = self.events_until(Moment(call, Phase::Prompt), file);
        let may_be_in_file = |stretch: &Finder| {
            let is_in =
                |text: &str| !self.affords_scan(text) || stretch.find(text.as_bytes()).is_some();
            events.iter().any(|event| match event.news {
                News::Shown(listing) => is_in(listing.text.stored()),
                News::Changed(change) => change.hunks.iter().any(|hunk| is_in(&hunk.new)),
                News::Lost | News::Gone => false,
            })
        };
        events.len() > FEW_EVENTS || probe.allows(may_be_in_file)
    }

    /// Whether there is effort left to go through `text` line by line. It is then counted as spent.
    pub fn affords(&self, text: &str) -> bool {
        self.spend(text.len())
    }

    /// The same, for a plain search.
    pub fn affords_scan(&self, text: &str) -> bool {
        self.spend(text.len() / SCAN_DISCOUNT)
    }

    fn spend(&self, effort: usize) -> bool {
        let left = self.effort_left.get().checked_sub(effort + 16);
        self.effort_left.set(left.unwrap_or(0));
        left.is_some()
    }

    fn add(&mut self, file: FileId, moment: Moment, news: impl Into<Option<News<'a>>>) {
        if let Some(news) = news.into() {
            self.events
                .entry(file)
                .or_default()
                .push(FileEvent { moment, news });
        }
    }

    fn add_call(&mut self, index: usize, call: &'a Call<'a>) {
        let (opening, result) = (Moment(index, Phase::Opening), Moment(index, Phase::Result));
        match &call.action {
            Action::Read(reads) => {
                for read in reads {
                    self.add(read.file.id, result, read.content.as_ref().map(News::Shown));
                }
            }
            Action::Edit(edit) => {
                for change in &edit.changes {
                    self.add(
                        change.file.id,
                        opening,
                        change.before.as_deref().map(News::Shown),
                    );
                }
                for change in edit.changes.iter().filter(|_| call.outcome == Outcome::Ok) {
                    let target = change.target().id;
                    self.add(target, result, News::Changed(change));
                    let is_unknown = edit.amended || edit.text_end == super::TextEnd::Unrecorded;
                    self.add(target, result, is_unknown.then_some(News::Lost));
                    self.add(target, result, change.after.as_deref().map(News::Shown));
                    self.add(
                        change.file.id,
                        result,
                        change.moved_to.as_ref().map(|_| News::Gone),
                    );
                }
            }
            _ => {}
        }
        for command in call.commands() {
            for file in command.changed_files() {
                self.add(file.id, result, News::Lost);
            }
        }
    }

    fn events_until(&self, moment: Moment, file: FileId) -> &[FileEvent<'a>] {
        let events = self.events.get(&file).map_or(&[][..], Vec::as_slice);
        &events[..events.partition_point(|event| event.moment <= moment)]
    }

    fn at(&self, moment: Moment, file: FileId) -> Content {
        let events = self.events_until(moment, file);
        let mut latest = self.latest.borrow_mut();
        let known = latest
            .get(&file)
            .filter(|(count, _)| *count <= events.len());
        let (done, known) = known.cloned().unwrap_or_default();
        let content = self
            .replay(known, &events[done..])
            .unwrap_or(Content::Untracked);
        if content != Content::Untracked {
            latest.insert(file, (events.len(), content.clone()));
        }
        content
    }

    /// `None` if the effort runs out.
    fn replay(&self, mut content: Content, events: &[FileEvent<'a>]) -> Option<Content> {
        // Go back to an event that settles the content by itself, reading each listing once.
        let mut since = Vec::new();
        for event in events.iter().rev() {
            let shown = match event.news {
                News::Shown(listing) => self.read(listing),
                News::Changed(change) if change.kind.is_whole() => {
                    Content::Unknown.changed_by(change)
                }
                News::Changed(change) => {
                    self.spend(0).then(|| since.push(Update::Changed(change)))?;
                    continue;
                }
                News::Gone => Content::Missing,
                News::Lost => {
                    content = Content::Unknown;
                    break;
                }
            };
            self.pay_for(&shown)?;
            if matches!(shown, Content::Whole(_) | Content::Missing) {
                content = shown;
                break;
            }
            since.push(Update::Seen(shown));
        }
        for update in since.into_iter().rev() {
            self.pay_for(&content)?;
            content = match update {
                Update::Seen(shown) => content.seen_as(shown),
                Update::Changed(change) => content.changed_by(change),
            };
        }
        Some(content)
    }

    fn read(&self, listing: &'a Listing<'a>) -> Content {
        let mut last_read = self.last_read.borrow_mut();
        last_read.take_if(|(last, _)| !std::ptr::eq(*last, listing));
        let (_, content) = last_read.get_or_insert_with(|| (listing, listing.content()));
        content.clone()
    }

    fn pay_for(&self, content: &Content) -> Option<()> {
        self.affords_scan(content.text().unwrap_or_default())
            .then_some(())
    }
}
