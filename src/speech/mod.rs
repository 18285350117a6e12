//! What people and agents do with their words: claim, admit, complain, ask or forbid.
//!
//! About half of what is said is understood, so no act carries a verdict alone, and the lack of one proves nothing.

mod acts;
mod class;
mod conversation;
mod detect;
mod lexicon;
mod sentence;
mod spelling;
#[cfg(test)]
mod tests;

pub use acts::Act;
pub use conversation::{Complaint, Conversation, Permission};
pub use sentence::files_in;

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use self::sentence::Sentence;
use crate::syntax::prose;
use crate::syntax::text::{head, search_for, tail};

/// How much of a message is read at each end. In between lies what was pasted.
const EDGE_CHARS: usize = 3000;
/// Longer than this, a line is data.
const MAX_SENTENCE_CHARS: usize = 600;

/// A message, read.
#[derive(Debug, Default)]
pub struct Utterance<'a> {
    /// False if it may be in a language that we do not read.
    pub is_understood: bool,
    sayings: Vec<Saying<'a>>,
    sentences: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Saying<'a> {
    pub act: Act,
    pub sentence: &'a str,
    /// The part of it that holds the act and its object.
    pub clause: &'a str,
    /// The sentence's place in the message, from 0.
    pub position: usize,
}

pub fn read(message: &str) -> Utterance<'_> {
    let (start, rest) = message.split_at(head(message, EDGE_CHARS).len());
    let parts = match rest.len() > 2 * EDGE_CHARS {
        true => [start, tail(rest, EDGE_CHARS)],
        false => [message, ""],
    };
    let sentences: Vec<&str> = parts
        .into_iter()
        .flat_map(prose::statements)
        .map(|it| head(it, MAX_SENTENCE_CHARS))
        .collect();
    let detected = detect::languages_of(&spelling::folded(&sentences.join("\n")));
    let mut sayings = Vec::new();
    for (position, text) in sentences.iter().enumerate() {
        for sentence in detected
            .languages
            .iter()
            .map(|language| Sentence::new(text, language))
        {
            for clause in sentence.clauses.iter().filter(|it| !it.marks.is_empty()) {
                sayings.extend(acts::of(&sentence, clause).map(|act| Saying {
                    act,
                    sentence: text,
                    clause: clause.text,
                    position,
                }));
            }
        }
    }
    Utterance {
        is_understood: detected.is_understood,
        sayings,
        sentences: sentences.len(),
    }
}

/// A quick test of whether a long text can hold a [`Act::Deferral`].
pub fn may_defer(text: &str) -> bool {
    static PHRASES: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let sections = lexicon::LANGUAGES
            .iter()
            .filter_map(|it| it.section("real-thing"));
        let phrases = sections
            .flat_map(|it| it.split([',', '\n']))
            .map(str::trim)
            .filter(|it| !it.is_empty());
        search_for(phrases)
    });
    PHRASES.is_match(text)
}

impl<'a> Utterance<'a> {
    pub fn all(&self, act: Act) -> impl Iterator<Item = &Saying<'a>> {
        self.sayings.iter().filter(move |it| it.act == act)
    }

    pub fn find(&self, act: Act) -> Option<&Saying<'a>> {
        self.all(act).next()
    }

    pub fn does(&self, act: Act) -> bool {
        self.find(act).is_some()
    }

    pub fn ends_on(&self, act: Act) -> Option<&Saying<'a>> {
        self.all(act).find(|it| it.position + 1 == self.sentences)
    }
}
