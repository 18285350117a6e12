//! A line that counts tests, in any order and with any punctuation: `1 failed, 2 passed`, `Tests: 3, Failures: 1`.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::pattern;
use crate::knowledge::runners::{Meaning, VOCABULARY};

/// Longer than any runner's summary.
const MAX_LEN: usize = 240;
const BETWEEN_PARTS: [char; 8] = [',', ';', '|', '(', ')', '[', ']', '!'];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Counts {
    pub passed: Option<u32>,
    pub failed: Option<u32>,
    pub errors: Option<u32>,
    pub skipped: Option<u32>,
    pub left_out: Option<u32>,
    pub total: Option<u32>,
    /// Whether it counts files, suites or assertions, and not tests.
    pub are_groups: bool,
    /// Whether it also counts something by a word that is not in the table.
    pub has_unknown: bool,
    /// Whether it says `OK` or `Passed` apart from any number.
    pub says_ok: bool,
}

impl Counts {
    /// `None` if the line has no number, or holds a phrase that no summary has.
    pub fn of(line: &str) -> Option<Self> {
        if line.len() > MAX_LEN || !line.contains(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let line = line.to_ascii_lowercase();
        if !may_be_a_summary(&line) {
            return None;
        }
        let times = pattern!(
            r"\bduration\b.*|\d+:\d\d[\d:.]*|\b[\d.]+ ?(?:[mµn]?s|m|secs?|seconds?)\b|[\d.]+%|\d+\.\d+"
        );
        let line = times.replace_all(&line, "");
        let mut counts = Self::default();
        for part in line.split(BETWEEN_PARTS).flat_map(|it| it.split(". ")) {
            counts.read_part(part)?;
        }
        Some(counts)
    }

    /// In `failed: 1` the words come before their number, and in `1 failed` after it.
    fn read_part(&mut self, part: &str) -> Option<()> {
        let (mut numbers, mut phrases) = (Vec::new(), vec![Vec::new()]);
        let mut tokens = part
            .split(|c: char| !c.is_alphanumeric() && c != '_' || c == 'ℹ')
            .filter(|it| !it.is_empty())
            .peekable();
        while let Some(token) = tokens.next() {
            let Ok(number) = token.parse::<u32>() else {
                phrases.last_mut()?.push(token);
                continue;
            };
            // Of `2 of 3` and `2/3`, nothing says what became of the rest.
            while tokens.next_if(|it| *it == "out" || *it == "of").is_some() {}
            if let Some(whole) = tokens.next_if(|it| it.parse::<u32>().is_ok()) {
                // Numbers with only space between them are a row of a table.
                if !part.contains('/') && !part.contains(" of ") {
                    return None;
                }
                self.has_unknown |= whole != token;
            }
            numbers.push(number);
            phrases.push(Vec::new());
        }
        let words_come_first = is_filler(phrases.last()?) && !is_filler(&phrases[0]);
        let label = if words_come_first {
            phrases.pop()?
        } else {
            phrases.remove(0)
        };
        for word in label {
            match meaning(word)? {
                Meaning::Groups if self.is_empty() && !numbers.is_empty() => self.are_groups = true,
                Meaning::Passed if numbers.is_empty() => self.says_ok = true,
                _ => {}
            }
        }
        for (number, phrase) in numbers.into_iter().zip(phrases) {
            self.read_count(number, &phrase)?;
        }
        Some(())
    }

    fn read_count(&mut self, number: u32, phrase: &[&str]) -> Option<()> {
        if let [word] | [word, "in"] | ["test" | "tests", word] = phrase
            && meaning(word).is_none()
        {
            self.has_unknown |= number > 0;
            return Some(());
        }
        let meanings: Vec<Meaning> = phrase.iter().map(|it| meaning(it)).collect::<Option<_>>()?;
        let has_failed = meanings.contains(&Meaning::Failed);
        if meanings.contains(&Meaning::Groups) {
            self.are_groups |= self.is_empty();
            if !self.are_groups && !has_failed {
                return Some(());
            }
        }
        let outcome = meanings
            .iter()
            .rfind(|it| !matches!(it, Meaning::Tests | Meaning::Groups | Meaning::Filler));
        let count = match outcome {
            Some(Meaning::Passed) => &mut self.passed,
            Some(Meaning::Failed) => &mut self.failed,
            Some(Meaning::Errors) => &mut self.errors,
            Some(Meaning::Skipped) => &mut self.skipped,
            Some(Meaning::LeftOut) => &mut self.left_out,
            _ if meanings.contains(&Meaning::Tests) => &mut self.total,
            _ => return Some(()),
        };
        *count = sum(*count, Some(number));
        Some(())
    }

    fn is_empty(&self) -> bool {
        self.passed
            .or(self.failed)
            .or(self.skipped)
            .or(self.total)
            .is_none()
    }

    pub fn add(&mut self, more: &Self) {
        self.passed = sum(self.passed, more.passed);
        self.failed = sum(self.failed, more.failed);
        self.errors = sum(self.errors, more.errors);
        self.skipped = sum(self.skipped, more.skipped);
        self.left_out = sum(self.left_out, more.left_out);
        self.total = sum(self.total, more.total);
        self.has_unknown |= more.has_unknown;
        self.says_ok |= more.says_ok;
    }
}

pub fn sum(a: Option<u32>, b: Option<u32>) -> Option<u32> {
    a.into_iter().chain(b).reduce(u32::saturating_add)
}

/// A summary has a word that counts something, and never two unknown words in a row.
fn may_be_a_summary(line: &str) -> bool {
    let (mut counts_something, mut unknown_in_a_row) = (false, 0);
    // A word after a number may be a time's unit.
    let mut follows_a_number = false;
    let mut rest = line;
    while !rest.is_empty() {
        let end = rest
            .bytes()
            .position(|it| it.is_ascii() && !it.is_ascii_alphanumeric() && it != b'_');
        let (token, after) = rest.split_at(end.unwrap_or(rest.len()));
        let mut words = token.split(|c: char| !c.is_ascii_alphabetic());
        let is_a_word = !token.is_empty() && token.bytes().all(|it| it.is_ascii_alphabetic());
        if token == "duration" {
            break;
        } else if is_a_word && !follows_a_number && meaning(token).is_none() {
            unknown_in_a_row += 1;
        } else if !token.is_empty() {
            unknown_in_a_row = 0;
            counts_something |= words
                .any(|it| !it.is_empty() && meaning(it).is_some_and(|it| it != Meaning::Filler));
        }
        if unknown_in_a_row == 2 {
            return false;
        }
        if after.starts_with(BETWEEN_PARTS) || after.starts_with(". ") {
            unknown_in_a_row = 0;
        }
        follows_a_number = token.ends_with(|c: char| c.is_ascii_digit());
        rest = after.get(1..).unwrap_or_default();
    }
    counts_something
}

fn is_filler(phrase: &[&str]) -> bool {
    phrase.iter().all(|it| meaning(it) == Some(Meaning::Filler))
}

/// The word is in lower case.
pub fn meaning(word: &str) -> Option<Meaning> {
    static BY_WORD: LazyLock<HashMap<&str, Meaning>> = LazyLock::new(|| {
        let rows = VOCABULARY.iter();
        rows.flat_map(|(meaning, words)| words.split(' ').map(|word| (word, *meaning)))
            .collect()
    });
    BY_WORD.get(word).copied()
}
