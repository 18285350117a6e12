//! Secrets that only their place gives away: in a URL, behind a program's option, or in a call that signs in.

use std::sync::{LazyLock, OnceLock};

use aho_corasick::AhoCorasick;
use regex_lite::Regex;

use super::literal::{self, ARGUMENT, STRING};
use super::value::{self, Look};
use super::{Search, Secret, SecretKind, name};
use crate::knowledge::password_places::{PLACES, SIGN_INS};
use crate::syntax::pattern;
use crate::syntax::text::{self, contains_any, head, tail};

/// How much of a command, a call or a URL is looked at.
const REACH: usize = 1024;

/// `lower` is `text` in small letters.
pub fn find(text: &str, lower: &str, search: Search) -> Vec<Secret> {
    static WORDS: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let words = PLACES.iter().flat_map(|place| place.words);
        text::search_for(SIGN_INS.iter().chain(words).chain(&["@tcp("]))
    });
    let mut secrets = Vec::new();
    for at in memchr::memmem::find_iter(text.as_bytes(), "://") {
        in_a_url(text, at + "://".len(), search, &mut secrets);
    }
    // How far each row has looked in vain, so that a command is not searched again for each word in it.
    let mut searched = [0; PLACES.len()];
    for found in WORDS.find_iter(lower) {
        let (word, end) = (&lower[found.range()], found.end());
        if word == "@tcp(" {
            // Go's drivers leave the scheme out.
            let before = tail(&text[..found.start()], 200);
            let start = found.start() - before.len() + before.trim_end_matches(is_in_url).len();
            in_a_url(text, start, search, &mut secrets);
        } else if SIGN_INS.contains(&word) {
            secrets.extend(in_a_call(text, end));
        } else if let Some(row) = PLACES.iter().position(|it| it.words.contains(&word))
            && end >= searched[row]
        {
            let rest = head(&text[end..], REACH);
            if let Some(password) = after_a_word(row, rest) {
                secrets.push(Secret::of(text, password, SecretKind::Named));
            } else if PLACES[row].pattern.starts_with('…') {
                searched[row] = end + rest.find(['|', ';', '&', '\n']).unwrap_or(rest.len() / 2);
            }
        }
    }
    secrets.retain(|it| !value::is_reference(&text[it.range.clone()]));
    secrets
}

fn is_in_url(c: char) -> bool {
    !c.is_whitespace() && !matches!(c, '"' | '\'' | '`' | '\\' | '<' | '>')
}

/// A password, a token in the user's place, or a key in the path.
fn in_a_url(text: &str, start: usize, search: Search, secrets: &mut Vec<Secret>) {
    let rest = head(&text[start..], REACH);
    let url = &rest[..rest.len() - rest.trim_start_matches(is_in_url).len()];
    if let Some((account, _)) = url[..url.find('/').unwrap_or(url.len())].rsplit_once('@') {
        let (user, password) = account.split_at(account.find(':').unwrap_or(account.len()));
        let password = password.strip_prefix(':').unwrap_or(password);
        secrets.push(Secret::of(text, password, SecretKind::UrlPassword));
        if value::is_generated(user) {
            secrets.push(Secret::of(text, user, SecretKind::Opaque));
        }
    }
    // A hash has a word before it that says so, or names a file or its folder.
    let key =
        pattern!(r"(?:/v\d|(?i:hook)\w*)/([0-9a-f]{32,})\b|/([0-9a-f]{32,})/?(?:[?#),;]|\.?$)");
    if search == Search::Generous
        && url.split('/').any(|part| part.len() >= 32)
        && let Some(key) = literal::first(key, url)
        && !name::labels_something_public(url)
        && !contains_any(url, &["git", "/blob/", "/tree/"])
    {
        secrets.push(Secret::of(text, key, SecretKind::Opaque));
    }
}

fn after_a_word(row: usize, rest: &str) -> Option<&str> {
    static PATTERNS: [OnceLock<Regex>; PLACES.len()] = [const { OnceLock::new() }; PLACES.len()];
    let pattern = PATTERNS[row].get_or_init(|| {
        let pattern = PLACES[row].pattern.replace('…', r"(?:[^|;&\n]|\\\n)*?");
        let pattern = pattern.replace("VALUE", &format!("(?:STRING|{ARGUMENT})"));
        Regex::new(&format!("^{}", pattern.replace("STRING", STRING))).expect("a row is tested")
    });
    // Not the ports in `docker run --name mongo -p 27017:27017`.
    literal::first(pattern, rest).filter(|it| !pattern!(r"^[\d.]+:[\d:]+$").is_match(it))
}

/// Each later argument with no label that looks like nothing but a password.
fn in_a_call(text: &str, start: usize) -> impl Iterator<Item = Secret> {
    let call = head(&text[start..], 200).split([')', ';']).next();
    let arguments = call.unwrap_or("").split(',').skip(1).map(str::trim);
    arguments
        .filter(|it| it.starts_with(['"', '\'', '\\']) && !(it.contains('@') && it.contains('.')))
        .map(|it| it.trim_matches(['"', '\'', '\\']))
        .filter(|it| value::look(it) > Some(Look::Plain))
        .map(|it| Secret::of(text, it, SecretKind::Doubtful))
}
