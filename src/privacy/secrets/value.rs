//! What a value's own text says about whether it is a secret.

use std::collections::HashSet;

use super::name;
use crate::syntax::file_kind::is_among;
use crate::syntax::text::{contains_any, head, starts_with_any};

/// Types, and words that a language or a form gives a meaning.
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "any", "array", "async", "await", "base64", "bearer", "bool", "boolean", "buffer", "bytes", "bytes32", "char",
    "empty", "error", "false", "function", "hidden", "int", "integer", "invalid", "missing", "never", "nil", "no",
    "none", "null", "number", "object", "off", "optional", "required", "str", "string", "text", "true", "uint256",
    "uint8array", "undefined", "unknown", "varchar", "void", "yes",
];
/// The words of passwords that images, tutorials and tests come with.
#[rustfmt::skip]
const STOCK: &[&str] = &[
    "abc", "access", "admin", "administrator", "api", "app", "auth", "change", "client", "correct", "current",
    "database", "db", "default", "demo", "dev", "development", "elastic", "grafana", "guest", "hashed", "in", "incorrect",
    "invalid", "it", "jwt", "key", "keycloak", "local", "localhost", "mariadb", "me", "minio", "mongo", "my", "mysql",
    "new", "old", "pass", "passwd", "password", "postgres", "postgresql", "private", "production", "qwerty", "rabbitmq",
    "redis", "refresh", "root", "secret", "secure", "some", "strong", "super", "test", "token", "user", "username",
    "valid", "value", "wrong",
];
/// Parts of a value that someone typed for an example.
#[rustfmt::skip]
const PLACEHOLDERS: &[&str] = &[
    "xxxx", "example", "your", "dummy", "fake", "sample", "mock", "placeholder", "redacted", "replace", "_here",
    "-here", "...",
];
/// The same, for a long key. It holds a short word by chance, but hardly one of these.
#[rustfmt::skip]
const TYPED_KEYS: &[&str] = &["xxxx", "123456789", "abcdefg", "a1b2c3", "example", "00000000"];
/// Parts of a regular expression.
#[rustfmt::skip]
const IN_PATTERNS: &[&str] = &["(?", "[^", r"\s", r"\S", r"\w", r"\|", ".*", ".+", "[a-z", "[A-Z", "0-9]", "[[:"];

const MIN_GENERATED: usize = 16;

/// How much a value says for itself.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Look {
    /// A word, a few words, or a number.
    Plain,
    /// One word, with digits or odd punctuation among its letters.
    Mixed,
    /// Looks machine-generated.
    Random,
}

/// `None` for what is no secret under any name: a variable, a type, a path, a sentence.
pub fn look(value: &str) -> Option<Look> {
    let is_a_wallets_address = value.len() == 42 && value.strip_prefix("0x").is_some_and(is_hex);
    if is_reference(value) || is_among(value, KEYWORDS) || is_a_wallets_address {
        return None;
    }
    if is_generated(value) {
        return Some(Look::Random);
    }
    let is_a_place = starts_with_any(value, &["/", "./", "../", "~/", "@/"])
        || contains_any(value, &["://", ":\\"])
        || matches!(value.rsplit_once('.'), Some((_, "json" | "pem" | "txt")));
    let is_empty = value.len() < 3 || !value.contains(|c: char| c.is_ascii_alphanumeric());
    if is_a_place || is_empty || contains_any(value, IN_PATTERNS) {
        return None;
    }
    if value.contains(char::is_whitespace) {
        let is_a_sentence = !value.starts_with(|c: char| c.is_ascii_lowercase())
            || value.ends_with(['.', ':', ' ', '?'])
            || value.contains([',', '=', '('])
            || name::last_in(value).is_some() && !is_a_phrase_of_keys(value);
        return (!is_a_sentence).then_some(Look::Plain);
    }
    Some(if is_mixed(value) {
        Look::Mixed
    } else {
        Look::Plain
    })
}

/// Not `bg-red-500` or `ERC1155`.
fn is_mixed(value: &str) -> bool {
    let is_jumbled = |part: &str| {
        part.contains(|c: char| c.is_ascii_digit() || "!@#$%^&*+?~=".contains(c))
            && part.contains(|c: char| c.is_ascii_alphabetic())
    };
    let is_an_acronym = name::is_in_capitals(value) && changes(value) < 2;
    let is_a_uuid = value.len() == 36 && value.split('-').all(is_hex);
    is_a_uuid
        || value.len() >= 6
            && !is_an_acronym
            && value.split(['-', '_', '.', '/', ':']).any(is_jumbled)
}

/// A variable, a template's hole, an option, or a mask.
pub fn is_reference(value: &str) -> bool {
    let is_wrapped = |(open, close)| value.starts_with(open) && value.ends_with(close);
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        let is_plain = |c: char| c.is_ascii_alphabetic() || "_.[".contains(c);
        name.chars().all(is_plain) || name::is_in_capitals(name) || name.contains("->")
    });
    value.is_empty()
        || is_variable
        || [('<', '>'), ('{', '}'), ('%', '%'), ('[', ']')]
            .into_iter()
            .any(is_wrapped)
        || contains_any(value, &["${", "$(", "{{", "#{", "%s", "%(", "[redacted"])
        || starts_with_any(value, &["--", "**", "?,", "$env:", "<%", "<?", "env("])
}

/// A wallet's seed, or a mail provider's password in four groups.
pub fn is_a_phrase_of_keys(text: &str) -> bool {
    let is_word = |word: &str| {
        (3..=8).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    let words: Vec<&str> = text.split(' ').take(25).collect();
    let is_in_groups = words.len() == 4 && words.iter().all(|word| word.len() == 4);
    (is_in_groups || [12, 15, 18, 21, 24].contains(&words.len())) && words.into_iter().all(is_word)
}

pub fn is_hex(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Like `by_shape`'s test but looser, since a name vouches for it: hex counts, and so does a shorter word.
pub fn is_generated(value: &str) -> bool {
    let is_encoded = |c: char| c.is_ascii_alphanumeric() || "-_+/=.~:%".contains(c);
    let is_noise = |part: &str| {
        let numbers = part.split(char::is_alphabetic).filter(|it| !it.is_empty());
        let is_jumbled =
            changes(part) * 4 >= part.len() && (!is_made_of_words(part) || numbers.count() >= 3);
        part.len() >= MIN_GENERATED && is_jumbled
            || part.len() >= 24 && is_hex(part.trim_start_matches("0x"))
    };
    value.len() >= MIN_GENERATED
        && value.chars().all(is_encoded)
        && value.contains(|c: char| c.is_ascii_digit())
        && !value.contains("://")
        && value.split(['-', '_', '.', '/', ':']).any(is_noise)
}

/// As names are: a good part of it is runs of three or more small letters, with a vowel among them.
pub fn is_made_of_words(text: &str) -> bool {
    let runs = text.split(|c: char| !c.is_ascii_lowercase());
    let words = runs.filter(|run| run.len() >= 3 && run.contains(['a', 'e', 'i', 'o', 'u']));
    !is_hex(text) && words.map(str::len).sum::<usize>() * 5 >= text.len() * 2
}

/// How often a digit meets a letter, or a capital follows a small letter.
pub fn changes(word: &str) -> usize {
    let pairs = word.bytes().zip(word.bytes().skip(1));
    let is_change = |(a, b): &(u8, u8)| {
        a.is_ascii_digit() && b.is_ascii_alphabetic()
            || a.is_ascii_alphabetic() && b.is_ascii_digit()
            || a.is_ascii_lowercase() && b.is_ascii_uppercase()
    };
    pairs.filter(is_change).count()
}

/// Whether it is a value that everyone knows, or one that asks to be replaced.
pub fn is_stock(value: &str) -> bool {
    let lower = head(value, 100).to_ascii_lowercase();
    if is_generated(value) {
        return contains_any(&lower, TYPED_KEYS);
    }
    let mut words = value
        .split(|c: char| !c.is_alphabetic())
        .flat_map(name::words);
    let digits: String = value.chars().filter(char::is_ascii_digit).collect();
    let is_counted =
        "01234567890".contains(&digits) || digits.chars().all(|c| digits.starts_with(c));
    contains_any(&lower, PLACEHOLDERS)
        || starts_with_any(&lower, &["test-", "test_"])
        || is_counted && words.all(|word| is_made_of_stock(&word.to_lowercase()))
}

/// `mysecretpassword`, `changeme`.
fn is_made_of_stock(word: &str) -> bool {
    let rests = || STOCK.iter().filter_map(|stock| word.strip_prefix(stock));
    word.is_empty() || word.len() <= 32 && rests().any(is_made_of_stock)
}

/// Whether a secret is known for what it is wherever it stands, and so can be looked for with no name beside it.
pub fn is_distinct(value: &str) -> bool {
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let is_number = value.bytes().all(|byte| byte.is_ascii_digit());
    value.len() >= if has_digit && !is_number { 6 } else { 8 } && !is_stock(value)
}

/// Whether a value can be a live credential, and not a dummy or a word.
pub fn looks_real(value: &str) -> bool {
    let variety = value.chars().collect::<HashSet<_>>().len();
    let typed = ["test", "password", "secret", "12345", "abcde"];
    let is_made_up = !is_generated(value) && contains_any(&value.to_ascii_lowercase(), &typed);
    variety >= 10 && value.contains(|c: char| c.is_ascii_digit()) && !is_stock(value) && !is_made_up
}

/// Whether a word that is long enough to look real or generated, and has a digit, starts soon.
pub fn may_hold_a_key(text: &str) -> bool {
    let mut words = head(text, 200)
        .as_bytes()
        .split(|it| b" \n\"'".contains(it));
    words.any(|word| word.len() >= 10 && word.iter().any(u8::is_ascii_digit))
}
