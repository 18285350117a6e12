//! Credentials in text, found by their shape, their place or the name beside them.
//!
//! [`find`] is generous, for text that is shown or sent. [`find_real`] is strict, for findings.

mod by_name;
mod by_place;
mod by_shape;
mod known;
mod literal;
mod name;
#[cfg(test)]
mod tests;
mod value;

use std::borrow::Cow;
use std::ops::Range;

pub use known::Known;
pub use value::{is_distinct, looks_real};

use super::Flat;
use crate::syntax::text::head;

pub const MASK: &str = "[redacted]";

#[derive(Debug, PartialEq)]
pub struct Secret {
    pub range: Range<usize>,
    pub kind: SecretKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SecretKind {
    /// A key with its issuer's prefix, such as "a GitHub token".
    Issued(&'static str),
    PrivateKey,
    UrlPassword,
    /// The value of something called a password, a token or a key.
    Named,
    /// Near such a name, but as likely to be something else. It is masked where it stands, and no more.
    Doubtful,
    /// Random-looking text, which may as well be an id.
    Opaque,
}

/// A strict search leaves out the rules that only guess.
#[derive(Clone, Copy, PartialEq)]
enum Search {
    Generous,
    Strict,
}

impl SecretKind {
    /// Whether something says that it is a credential.
    pub fn is_vouched_for(self) -> bool {
        !matches!(self, Self::Doubtful | Self::Opaque)
    }
}

impl Secret {
    /// `value` is a slice of `text`.
    fn of(text: &str, value: &str, kind: SecretKind) -> Self {
        let start = offset(text, value);
        let range = start..start + value.len();
        Self { range, kind }
    }
}

/// Where a slice of `text` starts in it.
fn offset(text: &str, slice: &str) -> usize {
    slice.as_ptr().addr() - text.as_ptr().addr()
}

/// A slice of `text`, less the letter of an escaped line break or tab that it starts with.
fn past_escape<'a>(text: &str, word: &'a str) -> &'a str {
    match word.strip_prefix(['n', 'r', 't']) {
        Some(rest) if text[..offset(text, word)].ends_with('\\') => rest,
        _ => word,
    }
}

/// All that may be a secret in `text`, in order and apart from each other.
pub fn find(text: &str) -> Vec<Secret> {
    search(text, Search::Generous)
}

/// Only what is said to be a credential, and can be a live one.
pub fn find_real(text: &str) -> Vec<Secret> {
    let mut all = search(text, Search::Strict);
    all.retain(|it| it.kind.is_vouched_for() && looks_real(&text[it.range.clone()]));
    all
}

/// Whether [`find_real`] may find anything. A long text is taken in pieces, since the search makes a copy.
pub fn holds_a_real_one(mut text: &str) -> bool {
    const PIECE_CHARS: usize = 256 << 10;
    /// More than a name, its value and all between them take.
    const OVERLAP_CHARS: usize = 4096;
    while text.len() > PIECE_CHARS {
        if !find_real(head(text, PIECE_CHARS)).is_empty() {
            return true;
        }
        text = &text[head(text, PIECE_CHARS - OVERLAP_CHARS).len()..];
    }
    !find_real(text).is_empty()
}

fn search(text: &str, search: Search) -> Vec<Secret> {
    // A colour code inside a secret, or between it and its name, must not hide it.
    let flat = Flat::without_colours(text);
    let lower = flat.text.to_ascii_lowercase();
    let mut all = by_shape::find(&flat.text, search);
    all.extend(by_place::find(&flat.text, &lower, search));
    all.extend(by_name::find(&flat.text, &lower, search));
    for secret in &mut all {
        secret.range = flat.original(secret.range.clone());
    }
    all.sort_by_key(|secret| secret.range.start);
    all.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
            if !kept.kind.is_vouched_for() {
                kept.kind = next.kind;
            }
        }
        overlaps
    });
    all
}

/// The secrets in the value of a variable or a JSON member, whose name may be all that gives them away.
pub fn find_under(name: &str, value: &str) -> Vec<Secret> {
    let all = find(value);
    let kind = all.iter().map(|it| it.kind).find(|it| it.is_vouched_for());
    match by_name::under(name, value) {
        Some(secret) if kind != Some(SecretKind::PrivateKey) => {
            vec![Secret::of(value, secret, kind.unwrap_or(SecretKind::Named))]
        }
        _ => all,
    }
}

pub fn mask(text: &str) -> Cow<'_, str> {
    let secrets = find(text);
    if secrets.is_empty() {
        return text.into();
    }
    let (mut masked, mut from) = (String::new(), 0);
    for Secret { range, .. } in secrets {
        masked.extend([&text[from..range.start], MASK]);
        // Line numbers and diffs stay right when a key of many lines goes.
        masked.extend(text[range.clone()].matches('\n'));
        from = range.end;
    }
    (masked + &text[from..]).into()
}

#[cfg(test)]
pub mod samples {
    //! Made-up keys, put together at run time so that no scanner takes the source for a leak.

    pub const RANDOM: &str = "q7VzR2mXk9TfB4wLp8NcY3hJd6GsK5uE";

    pub fn github() -> String {
        format!("ghp{}{RANDOM}Zt41", '_')
    }

    pub fn private_key() -> String {
        let line = |word| format!("-----{word} RSA PRIVATE {}-----", "KEY");
        format!("{}\n{RANDOM}{RANDOM}\nAb==\n{}", line("BEGIN"), line("END"))
    }
}
