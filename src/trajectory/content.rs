//! What is known of a file's text, and how a look at it moves that on.

use std::borrow::Cow;
use std::sync::Arc;

use super::LogText;
use crate::syntax::text;

/// Line breaks are LF, whatever the file had. An `Arc<str>` would copy the file once more at each edit.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Content {
    Whole(Arc<String>),
    /// Some stretches of it, in no sure order.
    Part(Arc<String>),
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
        let parse = |text: &str| Content::whole(text);
        Self { text, parse }
    }

    pub fn content(&self) -> Content {
        (self.parse)(&self.text.read())
    }
}

impl Content {
    pub fn whole<'a>(text: impl Into<Cow<'a, str>>) -> Self {
        Self::Whole(with_lf(text).into_owned().into())
    }

    pub fn part<'a>(text: impl Into<Cow<'a, str>>) -> Self {
        Self::Part(with_lf(text).into_owned().into())
    }

    /// Whole or in part.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Whole(text) | Self::Part(text) => Some(text),
            Self::Missing | Self::Unknown | Self::Untracked => None,
        }
    }

    pub fn whole_text(&self) -> Option<&str> {
        match self {
            Self::Whole(text) => Some(text),
            _ => None,
        }
    }

    pub fn contains(&self, piece: &str) -> bool {
        self.text()
            .is_some_and(|text| text::find(text, piece).is_some())
    }

    /// Whether a file with this text would have looked so, line endings aside.
    pub fn agrees_with(&self, text: &str) -> bool {
        let text = with_lf(text.trim_start_matches('\u{feff}'));
        match self {
            Self::Whole(whole) => {
                whole.trim_start_matches('\u{feff}').trim_end() == text.trim_end()
            }
            Self::Part(part) => part
                .lines()
                .take(200)
                .all(|line| text.contains(line.trim_end_matches(" [line truncated]"))),
            Self::Missing | Self::Unknown | Self::Untracked => true,
        }
    }

    /// What is known once the file has been seen to hold `shown`.
    pub fn seen_as(self, shown: Self) -> Self {
        match (&self, &shown) {
            (_, Self::Unknown) | (Self::Untracked, Self::Part(_)) => self,
            (_, Self::Part(part)) if self.contains(part.trim_end()) => self,
            (Self::Part(known), Self::Part(part)) => Self::Part(format!("{known}\n{part}").into()),
            _ => shown,
        }
    }
}

pub fn with_lf<'a>(text: impl Into<Cow<'a, str>>) -> Cow<'a, str> {
    let text = text.into();
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        return text.replace("\r\n", "\n").into();
    }
    text
}
