//! What an accepted edit did to one file.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::Moment;
use crate::syntax::lines::{self, Difference};
use crate::syntax::text;
use crate::trajectory::{Change, Content, Edit, EditTool, File, Mishap};

pub struct Save<'a> {
    pub moment: Moment,
    pub edit: &'a Edit<'a>,
    pub change: &'a Change<'a>,
    pub before: Outline,
    pub after: Outline,
    /// Whether Cline had said that someone else changed the file, and the agent had not looked again.
    pub follows_anothers_change: bool,
    /// Whether the log shows which lines went.
    pub shows_what_went: bool,
    removed: Lines<'a>,
    added: Lines<'a>,
}

enum Lines<'a> {
    /// The edit holds them, so there is no need to copy them.
    Borrowed(Box<[&'a str]>),
    Joined(String),
}

/// What is kept of a version, once the walk has moved on from it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outline {
    Whole { lines: u32, digest: u64 },
    Part,
    Missing,
    Unknown,
    Untracked,
}

impl<'a> Save<'a> {
    pub(super) fn new(
        moment: Moment,
        edit: &'a Edit<'a>,
        change: &'a Change<'a>,
        [before, after]: [&Content; 2],
    ) -> Self {
        let texts = before.whole_text().zip(after.whole_text());
        let (removed, added) = match (texts, change.whole_text()) {
            (Some((old, new)), Some(written)) if written == new => {
                let (removed, added) = lines::gone_and_new(old, written);
                (
                    Lines::Joined(removed.join("\n")),
                    Lines::Borrowed(added.into()),
                )
            }
            (Some((old, new)), _) if change.kind.is_whole() => {
                let (removed, added) = lines::gone_and_new(old, new);
                (
                    Lines::Joined(removed.join("\n")),
                    Lines::Joined(added.join("\n")),
                )
            }
            _ => {
                let Difference { removed, added } = Difference::of_lines(
                    change.splices().flat_map(|it| text::lines(it.old)),
                    change.splices().flat_map(|it| text::lines(it.new)),
                );
                (
                    Lines::Borrowed(removed.into()),
                    Lines::Borrowed(added.into()),
                )
            }
        };
        Self {
            moment,
            edit,
            change,
            before: Outline::of(before),
            after: Outline::of(after),
            follows_anothers_change: false,
            shows_what_went: !change.kind.is_whole() || texts.is_some(),
            removed,
            added,
        }
    }

    pub fn call(&self) -> usize {
        self.moment.call
    }

    pub fn file(&self) -> &'a File {
        self.change.target()
    }

    pub fn path(&self) -> &'a str {
        &self.file().spelling
    }

    /// Over an unknown text, a whole write removes nothing and adds all its lines.
    pub fn difference(&self) -> Difference<'_> {
        Difference {
            removed: self.removed.all(),
            added: self.added.all(),
        }
    }

    /// Whether this line is new, as far as the log shows.
    pub fn adds(&self, line: &str) -> bool {
        self.before != Outline::Untracked && self.difference().added.contains(&line.trim())
    }

    /// Whether the log shows that the file was there before.
    pub fn existed(&self) -> bool {
        match self.before {
            Outline::Missing => false,
            Outline::Whole { .. } | Outline::Part => true,
            Outline::Unknown | Outline::Untracked => !self.change.kind.may_be_a_new_file(),
        }
    }

    pub fn changed_nothing(&self) -> bool {
        let is_same = matches!(self.before, Outline::Whole { .. }) && self.before == self.after;
        // What was seen on the disk did change, if only in its name or mode.
        let was_seen = self.edit.tool == EditTool::Observed;
        matches!(self.edit.mishap, Some(Mishap::ChangedNothing))
            || is_same && !was_seen && self.change.moved_to.is_none()
    }
}

impl Lines<'_> {
    fn all(&self) -> Vec<&str> {
        match self {
            Self::Borrowed(lines) => lines.to_vec(),
            Self::Joined(text) => text.lines().collect(),
        }
    }
}

impl Outline {
    fn of(content: &Content) -> Self {
        match content {
            Content::Whole(text) => {
                // A read drops the last line break, and so does a write.
                let text = text.trim_end();
                Self::Whole {
                    lines: u32::try_from(lines::count(text)).unwrap_or(u32::MAX),
                    digest: FixedState::default().hash_one(text),
                }
            }
            Content::Part(_) => Self::Part,
            Content::Missing => Self::Missing,
            Content::Unknown => Self::Unknown,
            Content::Untracked => Self::Untracked,
        }
    }

    pub fn lines(self) -> Option<usize> {
        match self {
            Self::Whole { lines, .. } => Some(lines as usize),
            _ => None,
        }
    }
}
