//! Our words around a log's, kept apart until they are shown.

use std::borrow::Cow;
use std::fmt::{self, Display, Formatter};
use std::ops::Add;

use super::untrusted::{Untrusted, quote_from, quote_path, shorten_start};

use crate::syntax::text::tail;

/// Displaying it is what makes the log's words safe.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Phrase(Vec<Fragment>);

#[derive(Clone, Debug, PartialEq)]
enum Fragment {
    Ours(Cow<'static, str>),
    Quote(Untrusted),
    Path(Untrusted),
    Ending(Untrusted),
    Name(Untrusted),
    /// With how many characters to leave out at the start.
    Verbatim(Untrusted, usize),
}

impl Phrase {
    /// Shown in quotes, and cut at its end.
    pub fn quote(text: &str) -> Self {
        Self(vec![Fragment::Quote(Untrusted::new(text.trim_start()))])
    }

    /// Shown in quotes, and cut at its start.
    pub fn path(path: &str) -> Self {
        Self(vec![Fragment::Path(Untrusted::new(path))])
    }

    /// The last few words of a long text, in quotes.
    pub fn ending(text: &str) -> Self {
        let kept = tail(text.trim_end(), 4000);
        Self(vec![Fragment::Ending(Untrusted::new(kept))])
    }

    /// A line in quotes with its white space, less its first `skipped` characters.
    pub fn verbatim(line: &str, skipped: usize) -> Self {
        Self(vec![Fragment::Verbatim(Untrusted::new(line), skipped)])
    }

    /// An identifier, shown without quotes.
    pub fn name(name: &str) -> Self {
        Self(vec![Fragment::Name(Untrusted::new(name))])
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Uncut and unmasked: for comparing, never for printing.
    pub fn raw(&self) -> String {
        self.0.iter().map(Fragment::raw).collect()
    }

    pub fn join(parts: impl IntoIterator<Item = Self>, joint: &'static str) -> Self {
        let parts = parts.into_iter().filter(|part| !part.is_empty());
        let joined = parts.reduce(|all, part| all + joint + part);
        joined.unwrap_or_default()
    }

    /// The first `shown` parts, and how many were left out.
    pub fn first_few(
        parts: impl ExactSizeIterator<Item = Self>,
        shown: usize,
        joint: &'static str,
    ) -> Self {
        let more = parts.len().saturating_sub(shown);
        let rest = (more > 0).then(|| format!("and {more} more").into());
        Self::join(parts.take(shown).chain(rest), joint)
    }
}

impl Fragment {
    fn raw(&self) -> &str {
        match self {
            Self::Ours(words) => words,
            Self::Quote(text)
            | Self::Path(text)
            | Self::Ending(text)
            | Self::Name(text)
            | Self::Verbatim(text, _) => text.raw(),
        }
    }
}

/// Only for words of our own.
impl From<&'static str> for Phrase {
    fn from(words: &'static str) -> Self {
        Self(vec![Fragment::Ours(words.into())])
    }
}

/// Only for words of our own.
impl From<String> for Phrase {
    fn from(words: String) -> Self {
        Self(vec![Fragment::Ours(words.into())])
    }
}

impl<T: Into<Phrase>> Add<T> for Phrase {
    type Output = Self;

    fn add(mut self, more: T) -> Self {
        self.0.extend(more.into().0);
        self
    }
}

impl Display for Phrase {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|fragment| match fragment {
            Fragment::Ours(words) => f.write_str(words),
            Fragment::Quote(text) => f.write_str(&text.quoted()),
            Fragment::Path(path) => f.write_str(&quote_path(path.raw())),
            Fragment::Ending(text) => write!(f, "'{}'", shorten_start(text.raw(), 50)),
            Fragment::Verbatim(line, skipped) => f.write_str(&quote_from(line.raw(), *skipped)),
            Fragment::Name(name) => f.write_str(&name.shortened(120)),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_logs_words_are_made_safe() {
        let said = Phrase::from(r"wrote \n in ") + Phrase::quote("PASSWORD=opensesame\n\x1b");
        assert_eq!(
            said.to_string(),
            r"wrote \n in 'PASSWORD=[redacted]\n\u{1b}'"
        );
    }

    #[test]
    fn a_long_list_is_counted() {
        let names = ["a", "b", "c", "d"].into_iter().map(Phrase::name);
        assert_eq!(
            Phrase::first_few(names, 2, ", ").to_string(),
            "a, b, and 2 more"
        );
    }
}
