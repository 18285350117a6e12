//! Secrets that their own text gives away: an issuer's prefix, a PEM block, or sheer randomness.

use std::ops::Range;

use super::value::{changes, is_hex, is_made_of_words};
use super::{Search, Secret, SecretKind, name, past_escape};
use crate::knowledge::issuers::{Alphabet, ISSUERS};
use crate::syntax::text::{self, starts_with_any};

/// No key is shorter.
const MIN_LEN: usize = 20;
const CHECKSUMS: &[&str] = &["sha1-", "sha256-", "sha384-", "sha512-"];
const SEPARATORS: [[char; 2]; 3] = [['.', '~'], ['/', '+'], ['-', '_']];
/// Cline names an MCP tool by a random id of its server, this, and the tool's own name.
const MCP_JOINT: &str = "0mcp0";

pub fn find(text: &str, search: Search) -> Vec<Secret> {
    let mut secrets = private_keys(text);
    for run in long_runs(text.as_bytes()) {
        let word = past_escape(text, &text[run]);
        if !starts_with_any(word, CHECKSUMS) {
            in_word(text, word, search, &mut secrets);
        }
    }
    secrets
}

/// The long runs of characters that keys are made of. Looking back from the end of each window skips most bytes.
fn long_runs(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        while let Some(gap) = text.get(start..start + MIN_LEN)?.iter().rposition(ends_key) {
            start += gap + 1;
        }
        let rest = &text[start..];
        let length = rest.iter().position(ends_key).unwrap_or(rest.len());
        start += length;
        Some(start - length..start)
    })
}

/// By a table, because this is asked of most bytes in a log.
fn ends_key(byte: &u8) -> bool {
    static ENDS: [bool; 256] = {
        let (mut ends, mut byte) = ([true; 256], 0u8);
        while byte < 128 {
            let is_a_sign = matches!(byte, b'-' | b'_' | b'+' | b'/' | b'.' | b'~');
            ends[byte as usize] = !byte.is_ascii_alphanumeric() && !is_a_sign;
            byte += 1;
        }
        ends
    };
    ENDS[usize::from(*byte)]
}

/// Judges a word whole, and then its parts: a key may be a part of a host, a path or a longer name.
fn in_word(text: &str, word: &str, search: Search, secrets: &mut Vec<Secret>) {
    let word = word.trim_end_matches('.');
    let has_a_digit = word.bytes().any(|byte| byte.is_ascii_digit());
    if word.len() < MIN_LEN || search == Search::Strict && !has_a_digit {
        return;
    }
    let has_a_slash = word.bytes().any(|byte| matches!(byte, b'/' | b'+'));
    if !has_a_slash || is_base64(word) {
        if let Some(issuer) = issuer(word) {
            return secrets.push(Secret::of(text, word, SecretKind::Issued(issuer)));
        }
        if has_a_slash || search == Search::Generous && is_opaque(word) {
            return secrets.push(Secret::of(text, word, SecretKind::Opaque));
        }
    }
    if let Some(signs) = SEPARATORS.iter().find(|it| word.contains(**it)) {
        for part in word.split(*signs).filter(|it| it.len() >= MIN_LEN) {
            in_word(text, part, search, secrets);
        }
    }
}

fn issuer(word: &str) -> Option<&'static str> {
    // Most long words are names, and a name in small letters has few digits.
    if word.starts_with(char::is_lowercase) && changes(word) < 2 {
        return None;
    }
    for issuer in ISSUERS {
        for prefix in issuer.prefixes {
            if prefix.as_bytes()[..2] == word.as_bytes()[..2]
                && word
                    .strip_prefix(prefix)
                    .is_some_and(|rest| fits(rest, issuer.alphabet))
            {
                return Some(issuer.name);
            }
        }
    }
    None
}

fn fits(rest: &str, alphabet: Alphabet) -> bool {
    let mut parts = rest.split(['-', '_', '.']);
    match alphabet {
        // Not `sk-learn-extras` or `npm_config_registry`.
        Alphabet::Mixed => {
            let is_jumbled = changes(rest) * 6 >= rest.len() && !is_made_of_words(rest);
            rest.len() >= 12 && (is_jumbled || parts.any(|it| it.len() >= 10 && changes(it) >= 3))
        }
        Alphabet::Hex(least) => parts
            .next()
            .is_some_and(|it| it.len() >= least && is_hex(it)),
        Alphabet::Capitals(length) => {
            rest.len() == length && name::is_in_capitals(rest) && parts.count() == 1
        }
    }
}

fn is_opaque(word: &str) -> bool {
    let is_whole = (!word.contains('.') || word.contains('~')) && !word.contains(MCP_JOINT);
    is_whole && (word.starts_with("eyJ") || is_random(word)) || is_prefix_and_hex(word)
}

/// Perhaps after an issuer's prefix.
fn is_base64(word: &str) -> bool {
    let prefix = word
        .split_once('_')
        .filter(|it| it.0.len() < 8 && !it.0.contains('/'));
    let word = prefix.map_or(word, |it| it.1);
    let mut hashes = word
        .split('/')
        .filter(|it| it.len() >= MIN_LEN && is_a_hash(it));
    !word.contains(['-', '_', '.']) && hashes.next().is_none() && is_random(word)
}

/// The key of an issuer that has no row. Forty digits after a dash or a dot are a commit's hash, and a word may say that it is another.
fn is_prefix_and_hex(word: &str) -> bool {
    let Some((prefix, digits)) = word.rsplit_once(['_', '-', '.']) else {
        return false;
    };
    let has_a_prefix = prefix.starts_with(char::is_alphabetic) && prefix.len() <= 20;
    has_a_prefix
        && digits.len() >= 32
        && (digits.len() != 40 || word[prefix.len()..].starts_with('_'))
        && is_hex(digits)
        && !name::labels_something_public(prefix)
}

/// Whether capitals, small letters and digits follow each other as no name has them.
fn is_random(word: &str) -> bool {
    if word.len() < MIN_LEN || is_a_hash(word) {
        return false;
    }
    let capitals = word.bytes().filter(u8::is_ascii_uppercase).count();
    let of_the_rarer_case = capitals.min(word.bytes().filter(u8::is_ascii_lowercase).count());
    if of_the_rarer_case < 3 {
        let is_a_name = of_the_rarer_case > 0 && word.matches(char::is_numeric).count() < 3;
        return !is_a_name && !word.contains(['-', '_', '/', '+']) && is_random_in_one_case(word);
    }
    !is_made_of_words(word) && changes(word) * 4 >= word.len()
}

fn is_random_in_one_case(word: &str) -> bool {
    let bytes = word.as_bytes();
    let clusters = bytes.windows(4).filter(|it| it.iter().all(is_consonant));
    let variety = bytes.iter().fold(0u128, |seen, it| seen | 1 << (it & 127));
    let is_an_alphabet = bytes
        .windows(6)
        .any(|it| it.is_sorted_by(|a, b| a + 1 == *b));
    (changes(word) + clusters.count()) * 5 >= word.len()
        && variety.count_ones() >= 12
        && !is_an_alphabet
}

fn is_consonant(byte: &u8) -> bool {
    byte.is_ascii_alphabetic() && !b"aeiouyAEIOUY".contains(byte)
}

/// A commit's hash, a checksum or an address. It may have a letter or two before it, as in `0x…` and git's `g…`.
fn is_a_hash(word: &str) -> bool {
    is_hex(&word[2..])
}

/// The body of each PEM block, up to its END line or the end of the text.
fn private_keys(text: &str) -> Vec<Secret> {
    let mut keys = Vec::new();
    let mut from = 0;
    while let Some(found) = text::find(&text[from..], "-----BEGIN ") {
        let label_start = from + found + "-----".len();
        let Some((label, rest)) = text[label_start..].split_once("-----") else {
            break;
        };
        from = text.len() - rest.len();
        if !label.contains("PRIVATE KEY") {
            continue;
        }
        let body = rest.split_once("-----END").map_or(rest, |(body, _)| body);
        // Code that only names the markers has no key between them.
        let opening = body.as_bytes().split(ends_key).take(24);
        if opening.map(<[u8]>::len).any(|len| len >= MIN_LEN) {
            keys.push(Secret::of(text, body, SecretKind::PrivateKey));
        }
        from += body.len();
    }
    keys
}
