//! Replaces what is private, the same value by the same mark.
//!
//! It first learns from every text, because a password gives itself away in one place and is bare in the next.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use anyhow::Result;

use super::names::{NameLearner, Names, plain_name};
use crate::privacy::secrets::{self, Known, Secret, SecretKind};
use crate::privacy::{Flat, personal};
use crate::syntax::pattern;

/// A longer text cannot be a title.
const SHORT_LEN: usize = 400;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase", const_into_str)]
pub enum Private {
    #[strum(serialize = "secret or random-looking value")]
    Secret,
    #[strum(serialize = "user name")]
    UserName,
    #[strum(serialize = "home folder")]
    HomeFolder,
    #[strum(serialize = "e-mail")]
    Email,
    Image,
}

#[derive(Default)]
pub struct Learner {
    secrets: BTreeSet<String>,
    pub names: NameLearner,
}

pub struct Redactor {
    secrets: Known,
    names: Names,
    /// This user's home folder, if it is not below `home` or `Users`.
    home: Option<String>,
    /// The number of each value, among those of its kind.
    numbers: BTreeMap<Private, HashMap<String, usize>>,
}

type Place = (Range<usize>, Private);

impl Learner {
    pub fn learn(&mut self, key: &str, text: &str) {
        for stretch in around_images(key, text) {
            let text = &text[stretch];
            let value = |at: Range<usize>| Flat::without_colours(&text[at]).text.into_owned();
            let found = secrets_in(key, text).into_iter();
            let values = found
                .filter(|it| it.kind != SecretKind::Doubtful)
                .map(|it| value(it.range));
            self.secrets
                .extend(values.filter(|it| secrets::is_distinct(it)));
            self.names.learn(text);
        }
    }

    /// `home` is this user's.
    pub fn finish(self, home: Option<&str>) -> Result<Redactor> {
        let is_unusual = |home: &&str| home.len() > 1 && personal::homes(home).next().is_none();
        Ok(Redactor {
            secrets: Known::new(self.secrets.iter().map(String::as_str))?,
            names: self.names.finish()?,
            home: home.filter(is_unusual).map(str::to_owned),
            numbers: BTreeMap::new(),
        })
    }
}

impl Redactor {
    pub fn redact(&mut self, key: &str, text: &str) -> String {
        let mut places: Vec<Place> = images(key, text)
            .into_iter()
            .map(|at| (at, Private::Image))
            .collect();
        for stretch in around_images(key, text) {
            for (at, kind) in self.places(key, &text[stretch.clone()]) {
                places.push((stretch.start + at.start..stretch.start + at.end, kind));
            }
        }
        places.sort_by_key(|(at, _)| (at.start, std::cmp::Reverse(at.end)));
        places.dedup_by(|(next, _), (kept, _)| {
            let overlaps = next.start < kept.end;
            if overlaps {
                kept.end = kept.end.max(next.end);
            }
            overlaps
        });
        let (mut copy, mut from) = (String::with_capacity(text.len()), 0);
        for (at, kind) in places {
            let value = &text[at.clone()];
            copy += &text[from..at.start];
            copy += &self.mark(
                kind,
                &Flat::without_colours(value).text.replace(['\r', '\n'], ""),
            );
            // Line numbers stay right where a terminal had wrapped the value.
            copy.extend(value.matches(['\r', '\n']));
            from = at.end;
        }
        copy + &text[from..]
    }

    /// How many different values of each kind were replaced.
    pub fn counts(&self) -> Vec<(Private, usize)> {
        let count = |(&kind, values): (&Private, &HashMap<_, _>)| (kind, values.len());
        self.numbers.iter().map(count).collect()
    }

    /// The kind of something that was replaced elsewhere, and is still in this text.
    pub fn left_in(&self, text: &str) -> Option<Private> {
        let flat = Flat::unwrapped(text);
        let mut homes = personal::homes(&flat.text).map(|home| plain_name(&flat.text[home.name]));
        let replaced = self.numbers.get(&Private::UserName);
        let is_a_mark = |name: &str| pattern!(r"^user\d+$").is_match(name);
        if self.secrets.find(flat.text.as_bytes()).next().is_some() {
            Some(Private::Secret)
        } else if homes
            .any(|name| replaced.is_some_and(|all| all.contains_key(&name)) && !is_a_mark(&name))
        {
            Some(Private::UserName)
        } else {
            self.own_homes(&flat.text)
                .next()
                .map(|_| Private::HomeFolder)
        }
    }

    fn places(&self, key: &str, text: &str) -> Vec<Place> {
        let secrets = secrets_in(key, text)
            .into_iter()
            .map(|it| it.range)
            .chain(self.cut_secret(text));
        let mut places: Vec<Place> = secrets.map(|at| (at, Private::Secret)).collect();
        places.extend(personal::email_addresses(text).map(|at| (at, Private::Email)));
        for flat in [Flat::without_colours(text), Flat::unwrapped(text)] {
            let secrets = self
                .secrets
                .find(flat.text.as_bytes())
                .map(|at| (at, Private::Secret));
            let names = self.names.find(&flat).map(|at| (at, Private::UserName));
            let homes = self
                .own_homes(&flat.text)
                .map(|at| (at, Private::HomeFolder));
            places.extend(
                secrets
                    .chain(names)
                    .chain(homes)
                    .map(|(at, kind)| (flat.original(at), kind)),
            );
        }
        places
    }

    fn own_homes(&self, text: &str) -> impl Iterator<Item = Range<usize>> {
        self.home
            .iter()
            .flat_map(|home| personal::places_of(home, text))
    }

    /// Cline cuts a title short, perhaps in the middle of a secret.
    fn cut_secret(&self, text: &str) -> Option<Range<usize>> {
        let kept = text
            .strip_suffix("...")
            .or(text.strip_suffix('…'))
            .unwrap_or(text);
        if kept.len() >= SHORT_LEN || !kept.contains(' ') {
            return None;
        }
        let word = kept.rsplit([' ', '=', ':', '"']).next()?;
        if !self.secrets.has_one_that_starts(word) {
            return None;
        }
        Some(kept.len() - word.len()..kept.len())
    }

    fn mark(&mut self, kind: Private, value: &str) -> String {
        let numbers = self.numbers.entry(kind).or_default();
        let next = numbers.len() + 1;
        let value = match kind {
            Private::UserName => plain_name(value),
            _ => value.trim_start_matches("0x").to_owned(),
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

fn secrets_in(key: &str, text: &str) -> Vec<Secret> {
    let parts = |Secret { range, kind }| {
        let ranges = match kind {
            SecretKind::PrivateKey => key_lines(text, range),
            _ => vec![range],
        };
        ranges.into_iter().map(move |range| Secret { range, kind })
    };
    secrets::find_under(key, text)
        .into_iter()
        .flat_map(parts)
        .collect()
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

fn around_images(key: &str, text: &str) -> Vec<Range<usize>> {
    let (mut stretches, mut from) = (Vec::new(), 0);
    for image in images(key, text) {
        stretches.push(from..image.start.max(from));
        from = image.end.max(from);
    }
    stretches.push(from..text.len());
    stretches
}
