//! Replaces what is private, the same value by the same mark.
//!
//! It first learns from every text, because a password gives itself away in one place and is bare in the next.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use anyhow::Result;

use crate::syntax::secrets::{self, Secret, SecretKind};
use crate::syntax::{pattern, personal};

/// A shorter secret is replaced only where it shows itself to be one, as it may be a word elsewhere.
const TELLING_LEN: usize = 8;
/// Only so short a text is a title, or the value of a setting.
const SHORT_LEN: usize = 400;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Private {
    Secret,
    UserName,
    HomeFolder,
    Email,
    Image,
}

#[derive(Default)]
pub struct Learner {
    secrets: BTreeSet<String>,
    user_names: BTreeSet<String>,
}

pub struct Redactor {
    secrets: BTreeSet<String>,
    known_secrets: AhoCorasick,
    user_names: AhoCorasick,
    /// One that is not below `home` or `Users`.
    home: Option<String>,
    /// The number of each value, among those of its kind.
    numbers: BTreeMap<Private, HashMap<String, usize>>,
}

impl Learner {
    pub fn learn(&mut self, key: &str, text: &str) {
        if !images(key, text).is_empty() {
            return;
        }
        let is_telling = |value: &&str| {
            value.len() >= TELLING_LEN && !value.chars().all(|c| c.is_alphabetic() || c == '_')
        };
        let values = secrets_in(key, text).into_iter().map(|at| &text[at]);
        self.secrets
            .extend(values.filter(is_telling).map(str::to_owned));
        self.user_names
            .extend(personal::home_names(text).into_iter().map(str::to_owned));
    }

    /// `home` is this user's.
    pub fn finish(self, home: Option<&str>) -> Result<Redactor> {
        let mut builder = AhoCorasick::builder();
        builder.match_kind(MatchKind::LeftmostLongest);
        Ok(Redactor {
            known_secrets: builder.build(&self.secrets)?,
            user_names: builder
                .ascii_case_insensitive(true)
                .build(&self.user_names)?,
            secrets: self.secrets,
            home: home
                .filter(|home| home.len() > 1 && personal::home_names(home).is_empty())
                .map(str::to_owned),
            numbers: BTreeMap::new(),
        })
    }
}

impl Redactor {
    pub fn redact(&mut self, key: &str, text: &str) -> String {
        let mut places = self.places(key, text);
        places.sort_by_key(|(at, _)| (at.start, std::cmp::Reverse(at.end)));
        places.dedup_by(|(next, _), (kept, _)| {
            let overlaps = next.start < kept.end;
            kept.end = if overlaps {
                kept.end.max(next.end)
            } else {
                kept.end
            };
            overlaps
        });
        let (mut copy, mut from) = (String::with_capacity(text.len()), 0);
        for (at, kind) in places {
            copy += &text[from..at.start];
            copy += &self.mark(kind, &text[at.clone()]);

            from = at.end;
        }
        copy + &text[from..]
    }

    /// How many different values of each kind were replaced.
    pub fn counts(&self) -> Vec<(Private, usize)> {
        self.numbers
            .iter()
            .map(|(&kind, values)| (kind, values.len()))
            .collect()
    }

    fn places(&self, key: &str, text: &str) -> Vec<(Range<usize>, Private)> {
        let mut places = Vec::new();
        let mut add = |kind, found: &mut dyn Iterator<Item = Range<usize>>| {
            places.extend(found.map(|at| (at, kind)))
        };
        add(Private::Image, &mut images(key, text).into_iter());
        add(
            Private::Secret,
            &mut secrets_in(key, text)
                .into_iter()
                .chain(self.cut_secret(text)),
        );
        add(
            Private::Secret,
            &mut self
                .known_secrets
                .find_iter(text)
                .map(|found| found.range()),
        );
        add(Private::Email, &mut personal::email_addresses(text));
        let names = self.user_names.find_iter(text).map(|found| found.range());
        add(
            Private::UserName,
            &mut names.filter(|at| is_a_folder(text, at)),
        );
        if let Some(home) = &self.home {
            let homes = text
                .match_indices(home.as_str())
                .map(|(at, _)| at..at + home.len());
            let is_whole = |at: &Range<usize>| {
                !text[..at.start].ends_with(is_in_a_name)
                    && !text[at.end..].starts_with(is_in_a_name)
            };
            add(Private::HomeFolder, &mut homes.filter(is_whole));
        }
        places
    }

    /// Cline cuts a title short, perhaps in the middle of a secret.
    fn cut_secret(&self, text: &str) -> Option<Range<usize>> {
        let kept = text
            .strip_suffix("...")
            .or(text.strip_suffix('…'))
            .unwrap_or(text);
        let starts_a_secret = |end: &str| {
            let next = self
                .secrets
                .range::<str, _>((std::ops::Bound::Included(end), std::ops::Bound::Unbounded))
                .next();
            end.len() >= TELLING_LEN && next.is_some_and(|secret| secret.starts_with(end))
        };
        let word = kept
            .rsplit([' ', '=', ':', '"'])
            .next()
            .filter(|_| kept.len() < SHORT_LEN && kept.contains(' '))?;
        starts_a_secret(word).then(|| kept.len() - word.len()..kept.len())
    }

    fn mark(&mut self, kind: Private, value: &str) -> String {
        let numbers = self.numbers.entry(kind).or_default();
        let next = numbers.len() + 1;
        let value = if kind == Private::UserName {
            value.to_lowercase()
        } else {
            value.to_owned()
        };
        let number = numbers.entry(value).or_insert(next);
        match kind {
            Private::Secret => format!("[redacted-{number}]"),
            Private::UserName => format!("user{number}"),
            Private::HomeFolder => "/home/user".into(),
            Private::Email => format!("person{number}@example.com"),
            Private::Image => format!("[image-{number}]"),
        }
    }
}

impl Private {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Secret => "secret or random-looking value",
            Self::UserName => "user name",
            Self::HomeFolder => "home folder",
            Self::Email => "e-mail",
            Self::Image => "image",
        }
    }
}

fn is_in_a_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether the name stands whole in a path. At the root, as in `/dev/null`, it is not the user's.
fn is_a_folder<'a>(text: &'a str, name: &Range<usize>) -> bool {
    let (before, after) = (&text[..name.start], &text[name.end..]);
    // A terminal may have broken the line there, and a program may have escaped the slash.
    let joints = [r"\r", r"\n", r"\x5c", "%5C", "%2F", "/", "\\", "\r", "\n"];
    let shorter = |text: &&'a str| joints.iter().find_map(|joint| text.strip_suffix(joint));
    let above = std::iter::successors(Some(before), shorter)
        .take(64)
        .last()
        .unwrap_or(before);
    let is_below = before[above.len()..].contains(['/', '\\', '%'])
        && above.ends_with(|c| is_in_a_name(c) || c == '.' || c == ':');
    (is_below || before.ends_with('~')) && !after.starts_with(is_in_a_name)
}

/// A member's name can be all that shows its value to be a secret.
fn secrets_in(key: &str, text: &str) -> Vec<Range<usize>> {
    let parts = |secret: Secret| match secret.kind {
        SecretKind::PrivateKey => key_lines(text, secret.range),
        _ => vec![secret.range],
    };
    let mut found: Vec<_> = secrets::find(text).into_iter().flat_map(parts).collect();
    if !key.is_empty() && key.len() + text.len() < SHORT_LEN {
        let lead = key.len() + r#""": ""#.len();
        let named = secrets::find(&format!(r#""{key}": "{text}""#)).into_iter();
        let named =
            named.filter(|secret| secret.kind == SecretKind::Named && secret.range.start >= lead);
        found
            .extend(named.map(|secret| {
                secret.range.start - lead..(secret.range.end - lead).min(text.len())
            }));
    }
    found.retain(|at| !at.is_empty());
    found
}

/// The encoded lines of a private key. Line numbers and an edit's markers may lie between them, and must stay.
fn key_lines(text: &str, key: Range<usize>) -> Vec<Range<usize>> {
    let lines = pattern!(r"[A-Za-z0-9+/]{16,}=*|[A-Za-z0-9+/]{2,}=+").find_iter(&text[key.clone()]);
    lines
        .map(|line| key.start + line.start()..key.start + line.end())
        .collect()
}

/// A block's `data`, or that of a `data:` address.
fn images(key: &str, text: &str) -> Vec<Range<usize>> {
    let encoded_len = |text: &str| {
        text.bytes()
            .take_while(|b| b.is_ascii_alphanumeric() || b"+/=".contains(b))
            .count()
    };
    if matches!(key, "data" | "image") && text.len() >= 32 && encoded_len(text) == text.len() {
        return Vec::from_iter(Some(0..text.len()));
    }
    let data = |(at, _)| {
        let start = at
            + pattern!(r"^data:image/[\w.+-]{1,20};base64,")
                .find(&text[at..])?
                .end();
        Some(start..start + encoded_len(&text[start..])).filter(|data| !data.is_empty())
    };
    text.match_indices("data:image/").filter_map(data).collect()
}
