//! Secrets that their own text gives away: an issuer's prefix, a PEM block, or sheer randomness.

use std::sync::LazyLock;

use aho_corasick::Match;
use aho_corasick::packed::Searcher;

use super::{Secret, SecretKind};
use crate::syntax::text::starts_with_any;

const AWS: &[&str] = &["AKIA", "ASIA"];

/// A longer prefix comes before one that it starts with.
#[rustfmt::skip]
const ISSUERS: &[(&str, &[&str])] = &[
    ("an Anthropic key", &["sk-ant-"]),
    ("an OpenRouter key", &["sk-or-"]),
    ("an OpenAI key", &["sk-proj-", "sk-svcacct-"]),
    ("an API key", &["sk-"]),
    ("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"]),
    ("a GitLab token", &["glpat-"]),
    ("an AWS access key", AWS),
    ("a Google API key", &["AIza"]),
    ("a Google client secret", &["GOCSPX-"]),
    ("a Slack token", &["xoxb-", "xoxp-", "xapp-"]),
    ("a Stripe key", &["sk_live_", "rk_live_", "sk_test_", "whsec_"]),
    ("a Hugging Face token", &["hf_"]),
    ("an npm token", &["npm_"]),
    ("a PyPI token", &["pypi-"]),
    ("a Groq key", &["gsk_"]),
    ("an xAI key", &["xai-"]),
    ("a Perplexity key", &["pplx-"]),
    ("a Tavily key", &["tvly-"]),
    ("a Supabase token", &["sbp_", "sb_secret_"]),
    ("a DigitalOcean token", &["dop_v1_"]),
    ("a Shopify token", &["shpat_"]),
    ("a Figma token", &["figd_"]),
    ("a Notion token", &["ntn_"]),
    ("an Apify token", &["apify_api_"]),
];

const MIN_AFTER_PREFIX: usize = 16;
const MIN_OPAQUE: usize = 20;
const PRIVATE_KEY: &str = "PRIVATE KEY";
const CHECKSUMS: [&str; 4] = ["sha1-", "sha256-", "sha384-", "sha512-"];

pub fn find(text: &str) -> Vec<Secret> {
    let mut secrets = private_keys(text);
    let mut start = 0;
    for run in text.as_bytes().split(|&byte| !is_base64(byte)) {
        if run.len() >= MIN_OPAQUE {
            secrets.extend(in_run(&text[start..start + run.len()], start));
        }
        start += run.len() + 1;
    }
    secrets
}

/// Only the keys with an issuer's prefix, and private keys.
pub fn find_keys(text: &str) -> Vec<Secret> {
    let mut keys = find(text);
    keys.retain(|secret| secret.kind != SecretKind::Opaque);
    keys
}

/// A quick test that also works on text with JSON's escapes in it.
pub fn may_hold_a_key(text: &str) -> bool {
    // `None` on a processor without the instructions for it.
    static STARTS: LazyLock<Option<Searcher>> = LazyLock::new(|| {
        let prefixes = ISSUERS.iter().flat_map(|(_, prefixes)| prefixes.iter());
        Searcher::new(prefixes.chain([&PRIVATE_KEY]))
    });
    let starts_a_key = |found: Match| {
        let rest = &text[found.start()..];
        let length = rest
            .bytes()
            .take(200)
            .take_while(|&byte| is_key_byte(byte))
            .count();
        rest.starts_with(PRIVATE_KEY) || issuer(&rest[..length]).is_some()
    };
    text.len() >= MIN_OPAQUE
        && STARTS
            .as_ref()
            .is_none_or(|starts| starts.find_iter(text).any(starts_a_key))
}

fn is_base64(byte: u8) -> bool {
    is_key_byte(byte) || b"+/".contains(&byte)
}

fn is_key_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_".contains(&byte)
}

/// The secrets in a run of base64 characters, which may also be a path with a key in it.
fn in_run(run: &str, mut start: usize) -> Vec<Secret> {
    if starts_with_any(run, &CHECKSUMS) {
        return Vec::new();
    }
    let secret = |start, word: &str, kind| Secret {
        range: start..start + word.len(),
        kind,
    };
    if run.contains(['+', '/']) && !run.contains(['-', '_']) && is_random(run) {
        return vec![secret(start, run, SecretKind::Opaque)];
    }
    let mut secrets = Vec::new();
    for word in run.split(['+', '/']) {
        let is_opaque = || word.starts_with("eyJ") && word.len() >= MIN_OPAQUE || is_random(word);
        let kind = issuer(word).map(SecretKind::Issued);
        let kind = kind.or_else(|| is_opaque().then_some(SecretKind::Opaque));
        secrets.extend(kind.map(|kind| secret(start, word, kind)));
        start += word.len() + 1;
    }
    secrets
}

fn issuer(word: &str) -> Option<&'static str> {
    let (name, rest) = ISSUERS.iter().find_map(|(name, prefixes)| {
        let rest = prefixes.iter().find_map(|start| word.strip_prefix(start))?;
        Some((*name, rest))
    })?;
    let is_key = if starts_with_any(word, AWS) {
        rest.len() == 16 && !rest.contains(|c: char| c.is_ascii_lowercase() || c == '_')
    } else {
        // Not `sk-learn-extras` or `npm_config_registry`.
        let is_no_word = |part: &str| part.len() >= 10 && changes(part) >= 3;
        rest.len() >= MIN_AFTER_PREFIX && rest.split(['-', '_']).any(is_no_word)
    };
    is_key.then_some(name)
}

/// Whether capitals, small letters and digits follow each other as no name has them.
fn is_random(word: &str) -> bool {
    let count = |test: fn(&u8) -> bool| word.bytes().filter(test).count();
    if word.len() < MIN_OPAQUE
        || count(u8::is_ascii_uppercase).min(count(u8::is_ascii_lowercase)) < 3
    {
        return false;
    }
    // Names are made of words: three or more small letters in a row, with a vowel among them.
    let runs = word.split(|c: char| !c.is_ascii_lowercase());
    let in_words = runs.filter(|run| run.len() >= 3 && run.contains(['a', 'e', 'i', 'o', 'u']));
    in_words.map(str::len).sum::<usize>() * 5 < word.len() * 2 && changes(word) * 4 >= word.len()
}

/// How often a digit meets a letter, or a capital follows a small letter.
fn changes(word: &str) -> usize {
    let pairs = word.bytes().zip(word.bytes().skip(1));
    let is_change = |(a, b): &(u8, u8)| {
        a.is_ascii_digit() && b.is_ascii_alphabetic()
            || a.is_ascii_alphabetic() && b.is_ascii_digit()
            || a.is_ascii_lowercase() && b.is_ascii_uppercase()
    };
    pairs.filter(is_change).count()
}

/// The body of each PEM block, up to its END line or the end of the text.
fn private_keys(text: &str) -> Vec<Secret> {
    let mut keys = Vec::new();
    let mut from = 0;
    while let Some(found) = text[from..].find("-----BEGIN ") {
        let label_start = from + found + "-----".len();
        let Some((label, rest)) = text[label_start..].split_once("-----") else {
            break;
        };
        from = text.len() - rest.len();
        if !label.contains(PRIVATE_KEY) {
            continue;
        }
        let body = rest.split_once("-----END").map_or(rest, |(body, _)| body);
        // Code that only names the markers has no key between them.
        let opening = body.as_bytes().split(|&byte| !is_base64(byte)).take(24);
        if opening.map(<[u8]>::len).any(|len| len >= MIN_OPAQUE) {
            keys.push(Secret {
                range: from..from + body.len(),
                kind: SecretKind::PrivateKey,
            });
        }
        from += body.len();
    }
    keys
}
