//! Names that say that a secret is near: `DB_PASSWORD`, `apiKey`, `--token`, `Private Key`.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::past_escape;
use super::value::Look;
use crate::syntax::file_kind::is_among;
use crate::syntax::text;

const MAX_LEN: usize = 80;

/// Every name holds one of these.
#[rustfmt::skip]
const STEMS: &[&str] = &[
    "pass", "pwd", "_pw", "psk", "secret", "token", "key", "cred", "auth", "bearer", "mnemonic", "seed", "salt",
    "accounts", "wallet", "signer", "cookie", "senha", "contrase", "kennwort", "密码", "密碼", "密钥", "パスワード", "비밀번호",
    "ароль",
];
#[rustfmt::skip]
const STRONG_ENDINGS: &[&str] = &[
    "password", "passwd", "passphrase", "passcode", "passwort", "kennwort", "senha", "contrasena", "contraseña",
    "secret", "mnemonic", "apikey", "appkey", "accesskey", "secretkey", "privatekey", "privkey", "authtoken",
    "accesstoken", "requirepass", "dbpass", "storepass", "keypass", "sshpass",
];
/// Before `key` or `token`, these say that it opens something.
#[rustfmt::skip]
const QUALIFIERS: &[&str] = &[
    "access", "account", "admin", "anon", "api", "app", "auth", "bearer", "bot", "client", "consumer", "deploy",
    "encryption", "jwt", "licence", "license", "master", "oauth", "preshared", "priv", "private", "refresh", "role",
    "secret", "service", "session", "shared", "signing", "subscription", "wallet",
];
/// After a secret's name, these make it the name of something about the secret.
#[rustfmt::skip]
const DESCRIBING: &[&str] = &[
    "algorithm", "count", "dir", "duration", "enabled", "endpoint", "env", "error", "expiration", "expires", "expiry",
    "field", "file", "format", "header", "id", "input", "kind", "label", "length", "lifetime", "limit", "max",
    "message", "method", "min", "mode", "name", "path", "pattern", "policy", "prefix", "provider", "regex", "required",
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
    /// The least that its value must look like: anything under `password`, but only a random one under `key`.
    pub needs: Look,
    /// In capitals, as an environment variable is.
    pub is_setting: bool,
}

/// `lower` is `text` in small letters.
pub fn find<'a>(text: &'a str, lower: &'a str) -> impl Iterator<Item = Name> + 'a {
    static SEARCH: LazyLock<AhoCorasick> = LazyLock::new(|| text::search_for(STEMS));
    let mut done = 0;
    SEARCH.find_iter(lower).filter_map(move |stem| {
        if stem.start() < done {
            return None;
        }
        let (range, needs) = if text[stem.range()].is_ascii() {
            let range = identifier_around(text, stem.start(), done);
            done = range.end;
            (range.clone(), needs(text, lower, range)?)
        } else {
            (stem.range(), Look::Mixed)
        };
        Some(Name {
            is_setting: is_setting(&text[range.clone()]),
            range,
            needs,
        })
    })
}

pub fn last_in(text: &str) -> Option<Name> {
    find(text, &text.to_ascii_lowercase()).last()
}

pub fn labels_something_public(name: &str) -> bool {
    words(name).any(|word| is_among(word, PUBLIC) || word.eq_ignore_ascii_case("id"))
}

pub fn is_in_capitals(name: &str) -> bool {
    !name.bytes().any(|byte| byte.is_ascii_lowercase())
}

/// `KEY`, also in `process.env.KEY`.
fn is_setting(name: &str) -> bool {
    name.is_ascii() && name.rsplit('.').next().is_some_and(is_in_capitals)
}

fn identifier_around(text: &str, at: usize, floor: usize) -> Range<usize> {
    let is_inside = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.' | 'ñ');
    let start = floor + text[floor..at].trim_end_matches(is_inside).len();
    let end = text.len() - text[at..].trim_start_matches(is_inside).len();
    let start = at - past_escape(text, &text[start..at]).len();
    start..start + text[start..end].trim_end_matches(['.', '-']).len()
}

/// The last telling word of a name decides. `None` if it is no secret's name.
fn needs(text: &str, lower: &str, at: Range<usize>) -> Option<Look> {
    let name = &text[at.clone()];
    // In prose, the word before is a part of the name: "Private key". In `private key = …` it is a keyword.
    let mut previous = match lower[..at.start].strip_suffix(' ') {
        Some(before) if !(before.ends_with("private") && lower[at.end..].starts_with(" =")) => {
            &before[before.trim_end_matches(char::is_alphabetic).len()..]
        }
        _ => "",
    };
    match name {
        _ if name.len() > MAX_LEN => return None,
        "pass" | "Pass" if !previous.is_empty() => return None,
        "PASS" | "Pass" => return Some(Look::Mixed),
        _ => {}
    }
    let (is_setting, mut needs) = (is_setting(name), None);
    for word in words(name) {
        let ends_a_setting = is_setting && !name.rsplit('.').next()?.starts_with(word);
        needs = match (word_needs(word, previous, ends_a_setting), needs) {
            (Some(Look::Random), _) if is_among(previous, PUBLIC) => None,
            (Some(Look::Random), Some(Look::Plain | Look::Mixed)) => Some(Look::Mixed),
            (own @ Some(_), _) | (own, None) => own,
            _ if is_among(word, PUBLIC) => None,
            _ if is_among(word, DESCRIBING) => Some(Look::Random),
            // `DB_PASSWORD_PROD` is a password, and `passwordTooShort` a message.
            (None, Some(Look::Plain)) if !is_setting => Some(Look::Mixed),
            _ => needs,
        };
        previous = word;
    }
    needs
}

fn word_needs(word: &str, previous: &str, ends_a_setting: bool) -> Option<Look> {
    let word = word.trim_end_matches(char::is_numeric).to_ascii_lowercase();
    let is_qualified = is_among(previous, QUALIFIERS);
    let is_a_round = is_among(
        previous,
        &["forward", "backward", "first", "second", "render"],
    );
    Some(match word.as_str() {
        word if STRONG_ENDINGS.iter().any(|it| word.ends_with(it)) => Look::Plain,
        "pass" | "pwd" | "pw" | "psk" if !is_a_round => Look::Plain,
        "phrase" if is_among(previous, &["seed", "secret", "mnemonic"]) => Look::Plain,
        "key" | "token" if is_qualified => Look::Plain,
        "token" if ends_a_setting => Look::Plain,
        "key" | "keys" if is_qualified || ends_a_setting => Look::Mixed,
        "auth" | "authorization" | "bearer" | "credential" | "credentials" | "creds"
        | "passwords" | "secrets" => Look::Mixed,
        word if word.ends_with("token") => Look::Mixed,
        "key" | "keys" | "tokens" | "accounts" | "wallet" | "signer" | "seed" | "salt"
        | "cookie" | "cookies" => Look::Random,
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
    fn the_words_of_a_name_say_what_its_value_needs() {
        for (names, expected) in [
            (
                "PGPASSWORD,PresharedKey,SECRET_KEY_BASE,X-APIKey,db.pwd,Private Key,BOT_TOKEN_2",
                Some(Look::Plain),
            ),
            ("token,MAPS_KEY,passwordTooShort,PASS", Some(Look::Mixed)),
            ("event.key,PASSWORD_FILE,max_tokens", Some(Look::Random)),
            ("monkey,author,bypass,publicKey,password_hash", None),
        ] {
            for name in names.split(',') {
                assert_eq!(last_in(name).map(|it| it.needs), expected, "{name}");
            }
        }
    }
}
