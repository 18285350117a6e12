//! Secrets that gave themselves away in one place, to be found again where nothing marks them.

use std::collections::BTreeSet;
use std::ops::{Bound, Range};

use aho_corasick::{AhoCorasick, MatchKind};
use anyhow::Result;

/// A shorter start of a secret may as well be a word.
const MIN_START: usize = 8;

pub struct Known {
    values: BTreeSet<String>,
    search: AhoCorasick,
}

impl Known {
    pub fn new<'a>(values: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        let values: BTreeSet<String> = values.into_iter().flat_map(spellings).collect();
        let mut builder = AhoCorasick::builder();
        Ok(Self {
            search: builder
                .match_kind(MatchKind::LeftmostLongest)
                .build(&values)?,
            values,
        })
    }

    /// A word or a number counts only where it stands whole.
    pub fn find<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = Range<usize>> + 'a {
        let is_inside = |at: usize| text.get(at).is_some_and(u8::is_ascii_alphanumeric);
        let stands_alone = move |at: &Range<usize>| {
            let follows_an_escape = at.start > 1 && text[at.start - 2] == b'\\';
            (at.start == 0 || !is_inside(at.start - 1) || follows_an_escape) && !is_inside(at.end)
        };
        let is_ordinary = |value: &[u8]| {
            value.len() < 16
                && (value.iter().all(u8::is_ascii_alphabetic)
                    || value.iter().all(u8::is_ascii_digit))
        };
        let found = self.search.find_iter(text).map(|found| found.range());
        found.filter(move |at| !is_ordinary(&text[at.clone()]) || stands_alone(at))
    }

    pub fn has_one_that_starts(&self, start: &str) -> bool {
        let mut later = self
            .values
            .range::<str, _>((Bound::Included(start), Bound::Unbounded));
        start.len() >= MIN_START && later.next().is_some_and(|value| value.starts_with(start))
    }
}

/// As it is, and as JSON, a URL or a page would have it. A wallet's key is the same key with or without `0x`.
fn spellings(value: &str) -> [String; 5] {
    let value = value
        .strip_prefix("0x")
        .filter(|it| it.len() >= 32)
        .unwrap_or(value);
    let json = serde_json::Value::from(value).to_string();
    let encoded = |c: char| match c.is_ascii_punctuation() && !"-_.~".contains(c) {
        true => format!("%{:02X}", u32::from(c)),
        false => c.into(),
    };
    [
        value.into(),
        json[1..json.len() - 1].into(),
        value.chars().map(encoded).collect(),
        value
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;"),
        value.replace('!', r"\!").replace('$', r"\$"),
    ]
}
