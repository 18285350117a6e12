//! Which of our languages a text is in.

use super::lexicon::{LANGUAGES, Language};
use super::spelling::{Script, is_in_a_word};

/// In a language's own prose, one word in this many at least is among its commonest.
const WORDS_PER_COMMON: usize = 8;

pub struct Detected {
    pub languages: Vec<&'static Language>,
    /// False if much of it may be in a language that we do not read.
    pub is_understood: bool,
}

/// `text` is folded.
pub fn languages_of(text: &str) -> Detected {
    let beyond_ascii = text.chars().filter(|c| !c.is_ascii() && c.is_alphabetic());
    let scripts: Vec<Option<Script>> = beyond_ascii.map(Script::of).collect();
    let has = |script| scripts.contains(&Some(script));
    let of_another_script = |language: &&Language| match language.script {
        Script::Latin => false,
        Script::Han => has(Script::Han) && !has(Script::Kana),
        script => has(script),
    };
    let mut languages: Vec<_> = LANGUAGES.iter().filter(of_another_script).collect();

    let all_words = text
        .split_whitespace()
        .map(|word| word.trim_matches(|c| !is_in_a_word(c)));
    let words: Vec<&str> = all_words
        .filter(|word| {
            !word.is_empty()
                && word
                    .chars()
                    .all(|c| c.is_alphabetic() && c < '\u{400}' || c == '\'')
        })
        .collect();
    let latin = LANGUAGES.iter().filter(|it| it.script == Script::Latin);
    let scored: Vec<_> = latin
        .map(|it| {
            (
                words
                    .iter()
                    .filter(|word| it.common.contains(**word))
                    .count(),
                it,
            )
        })
        .collect();
    let best = scored.iter().map(|(hits, _)| *hits).max().unwrap_or(0);

    let strange_letters = scripts.iter().filter(|it| it.is_none()).count();
    let is_foreign = 50 * strange_letters > text.chars().count();
    let mut is_understood =
        !is_foreign && (!languages.is_empty() || best * WORDS_PER_COMMON >= words.len());
    let mut likeliest = scored
        .iter()
        .filter(|(hits, _)| *hits == best)
        .map(|(_, language)| *language);
    // With no common word to decide, it is the language whose phrases take up most of the text.
    let covered = |language: &Language| {
        language
            .marks(text)
            .iter()
            .map(|it| it.at.len())
            .sum::<usize>()
    };
    let latin = match likeliest.clone().count() {
        _ if is_foreign || words.is_empty() => None,
        1 => likeliest.next(),
        _ if !languages.is_empty() => likeliest.find(|it| it.is_english()),
        _ => likeliest.max_by_key(|it| (covered(it), it.is_english())),
    };
    is_understood |= latin.is_some_and(|it| best == 0 && 2 * covered(it) > text.len());
    languages.extend(latin);
    Detected {
        languages,
        is_understood,
    }
}
