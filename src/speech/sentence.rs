//! A sentence cut into clauses, each with the phrases that it holds.

use super::class::{Class, Classes};
use super::lexicon::{Language, Mark, Negation};
use super::spelling::{folded, is_unspaced};
use crate::syntax::file_kind;

/// In bytes of folded text: room for a short word between two phrases that belong together.
const NEAR: usize = 8;

pub struct Sentence<'a> {
    pub text: &'a str,
    pub clauses: Vec<Clause<'a>>,
    pub classes: Classes,
}

pub struct Clause<'a> {
    /// From one punctuation mark to the next, so perhaps more than the clause.
    pub text: &'a str,
    pub marks: Vec<Mark>,
    pub classes: Classes,
    /// Those of the clause that leads in to it, unless a "but" stands between.
    pub lead_in: Classes,
    pub names_a_file: bool,
    /// Where its letters start and end in the folded text.
    letters: (usize, usize),
    negation: Negation,
}

impl<'a> Sentence<'a> {
    pub fn new(text: &'a str, language: &Language) -> Self {
        let mut clauses: Vec<Clause> = Vec::new();
        for piece in pieces(text) {
            let plain = folded(piece);
            let marks = marks_in(&plain, language);
            let letters = (
                plain.find(char::is_alphabetic).unwrap_or(0),
                plain.trim_end_matches(|c: char| !c.is_alphanumeric()).len(),
            );
            let names_a_file = files_in(piece).next().is_some();
            for (position, marks) in marks
                .split(|it| it.classes == Class::But.into())
                .enumerate()
            {
                let classes = marks
                    .iter()
                    .fold(Classes::default(), |all, it| all | it.classes);
                let lead_in = match clauses.last() {
                    Some(last) if position == 0 => last.classes,
                    _ => Classes::default(),
                };
                clauses.push(Clause {
                    text: piece,
                    marks: marks.to_vec(),
                    classes,
                    lead_in,
                    names_a_file,
                    letters,
                    negation: language.negation,
                });
            }
        }
        let classes = clauses
            .iter()
            .fold(Classes::default(), |all, it| all | it.classes);
        Self {
            text,
            clauses,
            classes,
        }
    }

    pub fn has(&self, any: impl Into<Classes>) -> bool {
        self.classes.has(any)
    }

    pub fn is_a_question(&self) -> bool {
        self.text
            .trim_end_matches(['*', ')'])
            .ends_with(['?', '？'])
    }

    /// Two letters of an unspaced script count as a word.
    pub fn words(&self) -> usize {
        let spaced = self
            .text
            .split_whitespace()
            .filter(|it| it.contains(|c: char| c.is_alphanumeric() && !is_unspaced(c)));
        spaced.count() + self.text.chars().filter(|c| is_unspaced(*c)).count() / 2
    }
}

impl Clause<'_> {
    pub fn has(&self, any: impl Into<Classes>) -> bool {
        self.classes.has(any)
    }

    pub fn find(&self, any: impl Into<Classes>) -> Option<&Mark> {
        let any = any.into();
        self.marks.iter().find(|it| it.classes.has(any))
    }

    pub fn opens_with(&self, any: impl Into<Classes>) -> bool {
        self.marks
            .first()
            .is_some_and(|it| it.at.start <= self.letters.0 && it.classes.has(any))
    }

    pub fn ends_with(&self, any: impl Into<Classes>) -> bool {
        self.marks
            .last()
            .is_some_and(|it| it.at.end >= self.letters.1 && it.classes.has(any))
    }

    /// Whether another phrase of these classes stands where it bears on the mark.
    pub fn governs(&self, any: impl Into<Classes>, mark: &Mark) -> bool {
        let any = any.into();
        let bears = |it: &Mark| {
            it.at.start < mark.at.start || self.negation == Negation::Anywhere && it.at != mark.at
        };
        self.marks.iter().any(|it| it.classes.has(any) && bears(it))
    }

    /// Whether another phrase of these classes stands right beside the mark.
    pub fn is_beside(&self, any: impl Into<Classes>, mark: &Mark) -> bool {
        let any = any.into();
        let is_near = |it: &Mark| {
            it.at != mark.at && it.at.start <= mark.at.end + 1 && mark.at.start <= it.at.end + NEAR
        };
        self.marks
            .iter()
            .any(|it| it.classes.has(any) && is_near(it))
    }
}

/// The stretches between commas, dashes and brackets.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    let parts = text
        .split([',', '，', '、', '—', '(', ')', '（', '）'])
        .flat_map(|it| it.split(" - "));
    parts.map(str::trim).filter(|it| !it.is_empty())
}

/// Quoted words are someone else's. Code may name a thing or a command, and states nothing.
fn marks_in(plain: &str, language: &Language) -> Vec<Mark> {
    use Class::*;
    let in_code = Tests | StartOver | History | ForcePush | Push | Hooks | Remove | Work | Database;
    let is_inside = |quote: char, at: usize| plain[..at].matches(quote).count() % 2 == 1;
    let mut marks = language.marks(plain);
    if plain.contains(['"', '`']) {
        marks.retain(|mark| {
            !is_inside('"', mark.at.start) || mark.classes.has(StartOver | Complaint)
        });
        for mark in marks
            .iter_mut()
            .filter(|mark| is_inside('`', mark.at.start))
        {
            mark.classes = mark.classes.only(in_code);
        }
    }
    // A test goes by its name in every language.
    if let Some(start) = ["test_", "_test", ".test.", ".spec."]
        .iter()
        .find_map(|it| plain.find(it))
    {
        let place = marks.partition_point(|it| it.at.start <= start);
        marks.insert(
            place,
            Mark {
                at: start..start + 1,
                classes: Tests.into(),
            },
        );
    }
    marks
}

/// The words that look like a file's name.
pub fn files_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"._-/\\".contains(c));
    words
        .map(|word| word.trim_end_matches('.'))
        .filter(|word| word.contains('.') && file_kind::is_a_known_name(word))
}
