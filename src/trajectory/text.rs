//! Long text that stays in the file's bytes until a check asks for it.

use std::borrow::Cow;

use crate::syntax::json::leading_string;

#[derive(Clone, Debug)]
pub enum LogText<'log> {
    /// The JSON string that `json` starts with, less the first `skip` bytes of its text.
    Escaped {
        json: &'log str,
        skip: usize,
    },
    Plain(Cow<'log, str>),
}

impl<'log> LogText<'log> {
    pub fn read(&self) -> Cow<'_, str> {
        match self {
            Self::Escaped { json, skip } => match leading_string(json).unwrap_or_default() {
                Cow::Borrowed(text) => Cow::Borrowed(&text[*skip..]),
                Cow::Owned(text) if *skip == 0 => Cow::Owned(text),
                Cow::Owned(mut text) => Cow::Owned(text.split_off(*skip)),
            },
            Self::Plain(text) => Cow::Borrowed(text),
        }
    }

    /// The same text, without copying it.
    pub fn borrowed(&self) -> LogText<'_> {
        match self {
            Self::Plain(text) => LogText::Plain(Cow::Borrowed(text)),
            escaped => escaped.clone(),
        }
    }

    /// What follows the first `bytes` of the text that `read` gives.
    pub fn after(&self, bytes: usize) -> Self {
        match self {
            Self::Escaped { json, skip } => Self::Escaped {
                json,
                skip: skip + bytes,
            },
            Self::Plain(text) => Self::Plain(text[bytes..].to_owned().into()),
        }
    }
}
