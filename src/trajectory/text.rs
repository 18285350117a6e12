//! Long text that stays in the file's bytes until a check asks for it.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::syntax::json::Json;

#[derive(Clone, Debug)]
pub struct LogText<'log> {
    source: Backing<'log>,
    /// The part of the source's text that is meant. It may reach past the end.
    range: Range<usize>,
}

#[derive(Clone, Debug)]
enum Backing<'log> {
    /// A JSON string, not yet decoded.
    Escaped(Json<'log>),
    /// Likewise, but kept once it has been decoded.
    DecodedOnce(Json<'log>, Arc<OnceLock<String>>),
    Borrowed(&'log str),
    Shared(Arc<str>),
}

impl<'log> LogText<'log> {
    /// `None` unless the value is a string.
    pub fn escaped(json: Json<'log>) -> Option<Self> {
        let raw = json.raw();
        raw.starts_with('"').then_some(Self {
            source: Backing::Escaped(json),
            range: 0..raw.len(),
        })
    }

    /// For a text that many checks read, such as a command's output.
    pub fn decoded_once(self) -> Self {
        match self.source {
            Backing::Escaped(json) => Self {
                source: Backing::DecodedOnce(json, Arc::default()),
                ..self
            },
            _ => self,
        }
    }

    pub fn read(&self) -> Cow<'_, str> {
        let whole = match &self.source {
            Backing::Escaped(json) => json.text().unwrap_or_default(),
            Backing::DecodedOnce(json, text) => {
                Cow::Borrowed(&**text.get_or_init(|| json.text().unwrap_or_default().into_owned()))
            }
            Backing::Borrowed(text) => Cow::Borrowed(*text),
            Backing::Shared(text) => Cow::Borrowed(&**text),
        };
        let end = self.range.end.min(whole.len());
        match whole {
            Cow::Borrowed(text) => Cow::Borrowed(&text[self.range.start..end]),
            Cow::Owned(mut text) => {
                text.truncate(end);
                text.drain(..self.range.start);
                Cow::Owned(text)
            }
        }
    }

    /// Enough of the start to tell what kind of text it is. `None` if reading all of it costs no more.
    pub fn opening(&self) -> Option<String> {
        const STORED_BYTES: usize = 256;
        match self.source {
            Backing::Escaped(json) if self.range == (0..json.raw().len()) => {
                json.opening(STORED_BYTES)
            }
            _ => None,
        }
    }

    /// The JSON string, if most of it is meant and it would have to be decoded.
    pub fn undecoded(&self) -> Option<&str> {
        match self.source {
            Backing::Escaped(json) if 2 * self.range.len() > json.raw().len() => Some(json.raw()),
            _ => None,
        }
    }

    /// For a quick search. A JSON string comes whole and with its escapes, even if only a part is meant.
    pub fn stored(&self) -> &str {
        match &self.source {
            Backing::Escaped(json) | Backing::DecodedOnce(json, _) => json.raw(),
            Backing::Borrowed(text) => &text[self.range.clone()],
            Backing::Shared(text) => &text[self.range.clone()],
        }
    }

    /// In bytes, and never less than the text's.
    pub fn stored_len(&self) -> usize {
        self.range.len()
    }

    /// A part of the text that `read` gives, without copying it.
    pub fn slice(&self, part: Range<usize>) -> Self {
        let start = self.range.start;
        Self {
            source: self.source.clone(),
            range: start + part.start..start + part.end,
        }
    }

    /// The texts, one after another with `joint` between.
    pub fn join(mut texts: Vec<Self>, joint: &str) -> Self {
        if texts.len() <= 1 {
            return texts.pop().unwrap_or("".into());
        }
        let texts: Vec<_> = texts.iter().map(Self::read).collect();
        texts.join(joint).into()
    }
}

impl<'log> From<&'log str> for LogText<'log> {
    fn from(text: &'log str) -> Self {
        Self {
            source: Backing::Borrowed(text),
            range: 0..text.len(),
        }
    }
}

impl From<String> for LogText<'_> {
    fn from(text: String) -> Self {
        Self {
            range: 0..text.len(),
            source: Backing::Shared(text.into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_count_in_the_decoded_text() {
        let text = LogText::escaped(Json::parse(r#""\u00e9\nab\"c""#).unwrap()).unwrap();
        assert_eq!(text.read(), "é\nab\"c");
        assert_eq!(text.slice(3..7).slice(1..3).read(), "b\"");
    }
}
