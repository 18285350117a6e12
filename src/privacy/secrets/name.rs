//! Names that say that a secret is near: `DB_PASSWORD`, `apiKey`, `--token`, `Private Key`.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::syntax::file_kind::is_among;
use crate::syntax::text;

const MAX_LEN: usize = 80;

/// Every name holds one of these, in small letters, in capitals or with a capital first.
#[rustfmt::skip]
const STEMS: &[&str] = &[
    "pass", "pwd", "_pw", "secret", "token", "key", "cred", "auth", "bearer", "mnemonic", "seed", "salt", "accounts",
    "wallet", "signer", "cookie", "senha", "contrase", "kennwort",
];
const IN_OTHER_SCRIPTS: &[&str] = &["密码", "密碼", "密钥", "パスワード", "비밀번호", "ароль"];

const _: () = assert!(
    3 * STEMS.len() + IN_OTHER_SCRIPTS.len() <= 64,
    "with more spellings the search uses no vector instructions, and a report takes half as long again"
);

#[rustfmt::skip]
const SURE_ENDINGS: &[&str] = &[
    "password", "passwd", "passphrase", "passcode", "passwort", "kennwort", "senha", "contrasena", "contraseña",
    "secret", "mnemonic", "apikey", "appkey", "accesskey", "secretkey", "privatekey", "privkey", "authtoken",
    "accesstoken", "requirepass", "dbpass", "storepass",
];
/// Before `key` or `token`, these say that it opens something.
#[rustfmt::skip]
const QUALIFIERS: &[&str] = &[
    "access", "account", "admin", "anon", "api", "app", "auth", "bearer", "bot", "client", "consumer", "deploy",
    "encryption", "jwt", "licence", "license", "master", "oauth", "priv", "private", "refresh", "role", "secret",
    "service", "session", "shared", "signing", "subscription", "wallet",
];
/// After a secret's name, these make it the name of something about the secret.
#[rustfmt::skip]
const DESCRIBING: &[&str] = &[
    "algorithm", "count", "dir", "duration", "enabled", "endpoint", "env", "error", "expiration", "expires", "expiry",
    "field", "file", "format", "header", "id", "input", "kind", "label", "length", "lifetime", "limit", "max", "message",
    "method", "min", "mode", "name", "path", "pattern", "policy", "prefix", "provider", "regex", "required",
    "route", "size", "symbol", "time", "timeout", "ttl", "type", "uri", "url", "user", "username", "version",
];
/// What these label is random, and public.
#[rustfmt::skip]
const PUBLIC: &[&str] = &[
    "address", "checksum", "commit", "digest", "fingerprint", "hash", "integrity", "md5", "pub", "public", "rev",
    "sha", "sha1", "sha256", "sha512", "transaction", "tx", "uuid",
];

pub struct Name {
    pub range: Range<usize>,
    pub weight: Weight,
    /// In capitals, as an environment variable is.
    pub is_setting: bool,
}

/// How much a name says, and so how little its value need say.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Weight {
    /// `key`, `accounts`, `token_file`
    Hint,
    /// `token`, `auth`, `MAPS_KEY`
    Likely,
    /// `password`, `api_key`
    Sure,
}

pub fn find(text: &str) -> impl Iterator<Item = Name> {
    static SEARCH: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let cases = |stem: &&str| {
            let (first, rest) = stem.split_at(1);
            [
                (*stem).into(),
                stem.to_uppercase(),
                first.to_uppercase() + rest,
            ]
        };
        let others = IN_OTHER_SCRIPTS.iter().map(|&it| it.to_owned());
        text::search_for(STEMS.iter().flat_map(cases).chain(others))
    });
    let mut done = 0;
    SEARCH.find_iter(text).filter_map(move |stem| {
        if stem.start() < done {
            return None;
        }
        if !text[stem.range()].is_ascii() {
            return Some(Name {
                range: stem.range(),
                weight: Weight::Likely,
                is_setting: false,
            });
        }
        let range = identifier_around(text, stem.start(), done);
        done = range.end;
        // "Private key: …" is prose, and `private key = …` declares a field.
        let is_declared =
            text[range.end..].starts_with(" =") && text[..range.start].ends_with("private ");
        let word_before = text[..range.start]
            .strip_suffix(' ')
            .filter(|_| !is_declared)
            .unwrap_or("");
        let letters = word_before.bytes().rev().take(MAX_LEN);
        let length = letters.take_while(u8::is_ascii_alphabetic).count();
        let name = &text[range.clone()];
        Some(Name {
            weight: weigh(name, &word_before[word_before.len() - length..])?,
            is_setting: is_in_capitals(last_member(name)),
            range,
        })
    })
}

pub fn is_a_name(word: &str) -> bool {
    find(word).next().is_some()
}

pub fn labels_something_public(name: &str) -> bool {
    words(name).any(|word| is_among(word, PUBLIC) || word.eq_ignore_ascii_case("id"))
}

pub fn is_in_capitals(name: &str) -> bool {
    !name.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// `KEY` in `process.env.KEY`.
fn last_member(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

fn identifier_around(text: &str, at: usize, floor: usize) -> Range<usize> {
    let is_inside = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.' | 'ñ');
    let mut start = floor + text[floor..at].trim_end_matches(is_inside).len();
    // The letter of an escaped line break is no part of it.
    if text[..start].ends_with('\\') && text[start..at].starts_with(['n', 'r', 't']) {
        start += 1;
    }
    let end = text.len() - text[at..].trim_start_matches(is_inside).len();
    start..start + text[start..end].trim_end_matches(['.', '-']).len()
}

fn weigh<'a>(name: &'a str, mut previous: &'a str) -> Option<Weight> {
    if name.len() > MAX_LEN {
        return None;
    }
    let (is_setting, mut weight) = (is_in_capitals(last_member(name)), None);
    for word in words(name) {
        let is_alone = word.len() == name.len();
        let has_prefix = is_setting && !last_member(name).starts_with(word);
        let own = match word.trim_end_matches(|c: char| c.is_ascii_digit()) {
            "pass" | "Pass" if is_alone && !previous.is_empty() => None,
            "PASS" | "Pass" if is_alone => Some(Weight::Likely),
            word => weigh_word(&word.to_lowercase(), previous, has_prefix),
        };
        weight = match (own, weight) {
            (Some(Weight::Hint), _) if is_among(previous, PUBLIC) => None,
            (Some(Weight::Hint), Some(Weight::Likely | Weight::Sure)) => Some(Weight::Likely),
            (Some(_), _) | (None, None) => own,
            _ if is_among(word, PUBLIC) => None,
            _ if is_among(word, DESCRIBING) => Some(Weight::Hint),
            // `DB_PASSWORD_PROD` is a password, and `passwordTooShort` a message.
            (None, Some(Weight::Sure)) if !is_setting => Some(Weight::Likely),
            (None, Some(_)) => weight,
        };
        previous = word;
    }
    weight
}

fn weigh_word(word: &str, previous: &str, is_in_a_setting: bool) -> Option<Weight> {
    let is_qualified = is_among(previous, QUALIFIERS);
    Some(match word {
        _ if SURE_ENDINGS.iter().any(|it| word.ends_with(it)) => Weight::Sure,
        "pass"
            if is_among(
                previous,
                &["forward", "backward", "first", "second", "render"],
            ) =>
        {
            return None;
        }
        "pass" | "pwd" | "pw" => Weight::Sure,
        "phrase" if is_among(previous, &["seed", "secret", "mnemonic"]) => Weight::Sure,
        "key" | "token" if is_qualified => Weight::Sure,
        "token" if is_in_a_setting => Weight::Sure,
        "key" | "keys" if is_qualified || is_in_a_setting => Weight::Likely,
        "auth" | "authorization" | "bearer" | "credential" | "credentials" | "creds"
        | "passwords" | "secrets" => Weight::Likely,
        _ if word.ends_with("token") => Weight::Likely,
        "key" | "keys" | "tokens" | "accounts" | "wallet" | "signer" | "seed" | "salt"
        | "cookie" | "cookies" => Weight::Hint,
        _ => return None,
    })
}

/// `X-APIKey_v2` is `X`, `API`, `Key` and `v2`.
pub fn words(name: &str) -> impl Iterator<Item = &str> {
    let parts = name.split(|c: char| !c.is_alphanumeric());
    parts.flat_map(|mut part| {
        std::iter::from_fn(move || {
            let bytes = part.as_bytes();
            let starts_a_word = |&at: &usize| {
                bytes[at].is_ascii_uppercase()
                    && (bytes[at - 1].is_ascii_lowercase()
                        || bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase))
            };
            let word;
            (word, part) = part.split_at((1..part.len()).find(starts_a_word).unwrap_or(part.len()));
            Some(word).filter(|word| !word.is_empty())
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_weighed_by_its_words() {
        for (names, expected) in [
            (
                "PGPASSWORD,SECRET_KEY_BASE,X-APIKey,db.pwd,Private Key,BOT_TOKEN_2",
                Some(Weight::Sure),
            ),
            ("token,MAPS_KEY,passwordTooShort,PASS", Some(Weight::Likely)),
            ("event.key,PASSWORD_FILE,max_tokens", Some(Weight::Hint)),
            ("monkey,author,bypass,publicKey,password_hash", None),
        ] {
            for name in names.split(',') {
                assert_eq!(find(name).last().map(|it| it.weight), expected, "{name}");
            }
        }
    }
}
