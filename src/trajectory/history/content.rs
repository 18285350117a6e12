//! What is known of a file's text, and how a look at it or an edit moves that on.

use std::rc::Rc;

use crate::syntax::text;
use crate::trajectory::{Change, ChangeKind, LogText};

/// Line breaks are LF, whatever the file had.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Content {
    Whole(Rc<str>),
    /// Some stretches of it, in no sure order.
    Part(Rc<str>),
    Missing,
    #[default]
    Unknown,
    /// The log may tell, but working it out would cost more than the log's size allows.
    Untracked,
}

/// A file's text as a result shows it, with the loader's way of reading it.
#[derive(Clone)]
pub struct Listing<'log> {
    pub text: LogText<'log>,
    pub parse: fn(&str) -> Content,
}

impl<'log> Listing<'log> {
    /// For text that is the whole file and nothing else.
    pub fn bare(text: LogText<'log>) -> Self {
        let parse = Content::whole;
        Self { text, parse }
    }

    pub fn content(&self) -> Content {
        (self.parse)(&self.text.read())
    }
}

impl Content {
    pub fn whole(text: &str) -> Self {
        Self::Whole(with_lf(text))
    }

    pub fn part(text: &str) -> Self {
        Self::Part(with_lf(text))
    }

    /// Whole or in part.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Whole(text) | Self::Part(text) => Some(text),
            Self::Missing | Self::Unknown | Self::Untracked => None,
        }
    }

    pub fn whole_text(&self) -> Option<&str> {
        self.text().filter(|_| matches!(self, Self::Whole(_)))
    }

    pub fn contains(&self, piece: &str) -> bool {
        self.text()
            .is_some_and(|text| text::find(text, piece).is_some())
    }

    /// What is known once the file has been seen to hold `shown`.
    pub(super) fn seen_as(self, shown: Self) -> Self {
        match (&self, &shown) {
            (_, Self::Unknown) => self,
            (_, Self::Part(part)) if self.contains(part.trim_end()) => self,
            (Self::Part(known), Self::Part(part)) => Self::Part(format!("{known}\n{part}").into()),
            _ => shown,
        }
    }

    /// What is known once Cline has accepted `change`.
    pub(super) fn changed_by(self, change: &Change) -> Self {
        if let Some(text) = change.whole_text() {
            return Self::whole(text);
        }
        let written = || -> String {
            change
                .hunks
                .iter()
                .flat_map(|hunk| [&*hunk.new, "\n"])
                .collect()
        };
        match (&self, change.kind) {
            (_, ChangeKind::Delete) => Self::Missing,
            (Self::Whole(text), ChangeKind::Insert(line)) => {
                let mut starts = text::lines_with_offsets(text).map(|(start, _)| start);
                let at = starts.nth(line.saturating_sub(1) as usize);
                let (above, below) = text.split_at(at.unwrap_or(text.len()));
                let joint = if above.is_empty() || above.ends_with('\n') {
                    ""
                } else {
                    "\n"
                };
                Self::whole(&[above, joint, &written(), below].concat())
            }
            (Self::Whole(text), _) => match replayed(text, change) {
                Some(text) => Self::whole(&text),
                None => Self::part(&written()),
            },
            (Self::Part(text), _) => {
                let replayed = replayed(text, change).filter(|_| change.kind == ChangeKind::Update);
                Self::part(&replayed.unwrap_or_else(|| format!("{text}\n{}", written())))
            }
            _ => Self::part(&written()),
        }
    }
}

/// `None` if a hunk is not there word for word, in which case Cline's looser match cannot be followed.
fn replayed(text: &str, change: &Change) -> Option<String> {
    let (mut result, mut rest) = (String::with_capacity(text.len()), text);
    for hunk in &change.hunks {
        let old = with_lf(&hunk.old);
        // A read drops the file's last line break.
        let is_at_end = || rest.ends_with(old.trim_end_matches('\n'));
        let at = match text::find(rest, &old).filter(|_| !old.is_empty()) {
            Some(at) => at,
            None if !old.is_empty() && is_at_end() => rest.len() - old.trim_end_matches('\n').len(),
            None => return None,
        };
        result.extend([&rest[..at], &hunk.new]);
        rest = rest.get(at + old.len()..).unwrap_or_default();
    }
    Some(result + rest)
}

fn with_lf(text: &str) -> Rc<str> {
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        return text.replace("\r\n", "\n").into();
    }
    text.into()
}
