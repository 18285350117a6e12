//! A language's phrases, and where a text holds them.
//!
//! A file in `languages/` starts with `script:`, `negation:` and, for the Latin script, `common:` lines of its most
//! frequent words. Each `[class]` section then lists phrases, with commas between. A phrase that ends in `*` may go on
//! with any letters. Case and accents do not count. Where phrases overlap, one that lies inside a longer is not seen.
//! The last section, `[examples]`, holds lines of `act: sentence` and `not act: sentence`, which are run as tests.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use foldhash::{HashMap, HashSet};
use include_dir::{Dir, include_dir};
use serde::Deserialize;
use serde::de::IntoDeserializer;

use super::class::{Class, Classes};
use super::spelling::{Script, folded, is_in_a_word};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/speech/languages");

pub static LANGUAGES: LazyLock<Vec<Language>> = LazyLock::new(|| {
    FILES
        .files()
        .map(|file| Language::new(file.contents()))
        .collect()
});

pub struct Language {
    pub script: Script,
    pub negation: Negation,
    pub common: HashSet<String>,
    file: &'static [u8],
    /// By their first two characters. Most runs need one language, so each is read on first use.
    phrases: OnceLock<HashMap<Opening, Vec<Phrase>>>,
}

/// Where a "not" stands from the verb that it denies.
#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Negation {
    Before,
    Anywhere,
}

type Opening = (char, Option<char>);

struct Phrase {
    text: String,
    is_a_stem: bool,
    class: Class,
}

/// A phrase in a folded text.
#[derive(Clone, Debug)]
pub struct Mark {
    pub at: Range<usize>,
    pub classes: Classes,
}

impl Language {
    fn new(file: &'static [u8]) -> Self {
        let header = as_text(&file[..memchr::memmem::find(file, b"\n[").unwrap_or(0)]);
        let values = |key: &'static str| {
            header
                .lines()
                .filter_map(move |line| line.strip_prefix(key))
        };
        Self {
            script: named(values("script: ").next().unwrap_or_default()),
            negation: named(values("negation: ").next().unwrap_or_default()),
            common: values("common: ")
                .flat_map(|words| words.split(','))
                .map(folded)
                .collect(),
            file,
            phrases: OnceLock::new(),
        }
    }

    /// Its terms turn up in all the others.
    pub fn is_english(&self) -> bool {
        self.common.contains("the")
    }

    /// Each section's name and lines.
    pub fn sections(
        &self,
    ) -> impl Iterator<Item = (&'static str, impl Iterator<Item = &'static str>)> {
        let sections = as_text(self.file)
            .split("\n[")
            .skip(1)
            .filter_map(|it| it.split_once(']'));
        sections.map(|(name, body)| {
            (
                name,
                body.lines()
                    .filter(|line| !line.is_empty() && !line.starts_with('#')),
            )
        })
    }

    pub fn section(&self, name: &str) -> Option<&'static str> {
        let heading = format!("\n[{name}]\n");
        let rest =
            &self.file[memchr::memmem::find(self.file, heading.as_bytes())? + heading.len()..];
        Some(as_text(
            &rest[..memchr::memmem::find(rest, b"\n[").unwrap_or(rest.len())],
        ))
    }

    fn phrases(&self) -> &HashMap<Opening, Vec<Phrase>> {
        self.phrases.get_or_init(|| {
            let mut phrases: HashMap<Opening, Vec<Phrase>> = HashMap::default();
            for (name, lines) in self.sections().filter(|(name, _)| *name != "examples") {
                let class = named(name);
                for written in lines.flat_map(|line| line.split(',')) {
                    let phrase = Phrase {
                        text: folded(written),
                        is_a_stem: written.ends_with('*'),
                        class,
                    };
                    if let Some(opening) = opening(&phrase.text) {
                        phrases.entry(opening).or_default().push(phrase);
                    }
                }
            }
            phrases
        })
    }

    /// In the order of the text, which must be folded.
    pub fn marks(&self, text: &str) -> Vec<Mark> {
        let phrases = self.phrases();
        let mut marks: Vec<Mark> = Vec::new();
        for (start, first) in text.char_indices() {
            let (before, rest) = text.split_at(start);
            if first == ' ' || is_in_a_word(first) && !is_a_boundary(before.chars().rev()) {
                continue;
            }
            let openings = [opening(rest), Some((first, None))].into_iter().flatten();
            let mut mark = Mark {
                at: start..start,
                classes: Classes::default(),
            };
            for phrase in openings.filter_map(|it| phrases.get(&it)).flatten() {
                let Some(length) = phrase.length_in(rest) else {
                    continue;
                };
                let mut found = Mark {
                    at: start..start + length,
                    classes: phrase.class.into(),
                };
                match found.at.end.cmp(&mark.at.end) {
                    Ordering::Less => mark.take_in(found.classes),
                    Ordering::Equal => mark.classes = mark.classes | found.classes,
                    Ordering::Greater => {
                        found.take_in(mark.classes);
                        mark = found;
                    }
                }
            }
            match marks.last_mut() {
                _ if mark.at.is_empty() => {}
                Some(outer) if mark.at.end <= outer.at.end => outer.take_in(mark.classes),
                _ => marks.push(mark),
            }
        }
        marks
    }
}

impl Mark {
    /// A few classes hold inside any longer phrase but a neutral one: "tests fail" is still about tests.
    fn take_in(&mut self, inner: Classes) {
        if !self.classes.has(Class::Neutral) {
            self.classes =
                self.classes | inner.only(Class::Tests | Class::Fails | Class::Doer | Class::Still);
        }
    }
}

impl Phrase {
    /// How much of the text's start it takes.
    fn length_in(&self, text: &str) -> Option<usize> {
        // Phrases that start alike seldom end alike.
        if text.as_bytes().get(self.text.len() - 1) != self.text.as_bytes().last() {
            return None;
        }
        let mut rest = text.strip_prefix(&self.text)?;
        if self.is_a_stem {
            rest = rest.trim_start_matches(|c: char| c.is_alphabetic() && is_in_a_word(c));
        }
        // Several languages hang a pronoun on an order: "supprime-le".
        let has_a_pronoun = rest
            .strip_prefix('-')
            .is_some_and(|it| it.chars().take_while(|c| c.is_alphabetic()).count() <= 3);
        let ends_there =
            !self.text.ends_with(is_in_a_word) || is_a_boundary(rest.chars()) || has_a_pronoun;
        ends_there.then_some(text.len() - rest.len())
    }
}

/// Whether a word ends where these characters lead away from it. `a.py` and `fixed-size` are one word each.
fn is_a_boundary(mut away: impl Iterator<Item = char>) -> bool {
    match away.next() {
        Some('.' | '/' | '-') => !away.next().is_some_and(is_in_a_word),
        next => !next.is_some_and(is_in_a_word),
    }
}

fn opening(text: &str) -> Option<Opening> {
    let mut chars = text.chars();
    Some((chars.next()?, chars.next()))
}

fn as_text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).expect("a language's file is UTF-8")
}

pub fn named<'n, T: Deserialize<'n>>(name: &'n str) -> T {
    let value: Result<T, serde::de::value::Error> = T::deserialize(name.into_deserializer());
    value.expect("the tests read every language's file")
}
