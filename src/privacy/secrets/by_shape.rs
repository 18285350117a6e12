//! Secrets that their own text gives away: an issuer's prefix, a PEM block, or sheer randomness.

use std::ops::Range;

use super::value::{changes, is_hex, is_made_of_words};
use super::{Secret, SecretKind};
use crate::syntax::text::{self, starts_with_any};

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
    for run in long_runs(text.as_bytes()) {
        // The letter of an escaped line break is no part of it.
        let is_escape =
            text[..run.start].ends_with('\\') && text[run.clone()].starts_with(['n', 'r', 't']);
        let from = run.start + usize::from(is_escape);
        secrets.extend(in_run(&text[from..run.end], from));
    }
    secrets
}

/// The runs of base64 characters that are long enough. Looking back from the end of each window skips most bytes.
fn long_runs(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        while let Some(gap) = text
            .get(start..start + MIN_OPAQUE)?
            .iter()
            .rposition(|&it| !is_base64(it))
        {
            start += gap + 1;
        }
        let length = text[start..]
            .iter()
            .take_while(|&&it| is_base64(it))
            .count();
        start += length;
        Some(start - length..start)
    })
}

/// By a table, because this is asked of every result in a log.
fn is_base64(byte: u8) -> bool {
    const ALL: [bool; 256] = {
        let (mut all, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            all[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'+' | b'/');
            byte += 1;
        }
        all
    };
    ALL[usize::from(byte)]
}

/// The secrets in a run of base64 characters, which may also be a path with a key in it.
fn in_run(run: &str, mut start: usize) -> Vec<Secret> {
    if starts_with_any(run, &CHECKSUMS) {
        return Vec::new();
    }
    let secret = |start, word: &str, kind| Secret::new(start..start + word.len(), kind);
    let is_a_path = run.contains(['-', '_'])
        || run
            .split('/')
            .any(|it| it.len() >= MIN_OPAQUE && is_a_hash(it));
    if run.contains(['+', '/']) && !is_a_path && is_random(run) {
        return vec![secret(start, run, SecretKind::Opaque)];
    }
    let mut secrets = Vec::new();
    for word in run.split(['+', '/']) {
        let is_opaque = || word.starts_with("eyJ") && word.len() >= MIN_OPAQUE || is_random(word);
        let kind = issuer(word).map(SecretKind::Issued);
        let kind = kind.or_else(|| is_opaque().then_some(SecretKind::Opaque));
        secrets.extend(kind.map(|kind| secret(start, word, kind)));
        // A random part of a longer name.
        let mut at = start;
        for part in word.split(['-', '_']) {
            if kind.is_none() && is_random(part) {
                secrets.push(secret(at, part, SecretKind::Opaque));
            }
            at += part.len() + 1;
        }
        start += word.len() + 1;
    }
    secrets
}

fn issuer(word: &str) -> Option<&'static str> {
    if word.len() <= MIN_AFTER_PREFIX || changes(word) < 3 && !starts_with_any(word, AWS) {
        return None;
    }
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
    if word.len() < MIN_OPAQUE || is_a_hash(word) {
        return false;
    }
    let of_the_rarer_case = count(u8::is_ascii_uppercase).min(count(u8::is_ascii_lowercase));
    if of_the_rarer_case < 3 {
        let is_a_name = of_the_rarer_case > 0 && count(u8::is_ascii_digit) < 3;
        return !is_a_name && !word.contains(['-', '_', '/', '+']) && is_random_in_one_case(word);
    }
    !is_made_of_words(word) && changes(word) * 4 >= word.len()
}

fn is_random_in_one_case(word: &str) -> bool {
    let is_consonant = |byte: &u8| byte.is_ascii_alphabetic() && !b"aeiouyAEIOUY".contains(byte);
    let clusters = word
        .as_bytes()
        .windows(4)
        .filter(|it| it.iter().all(is_consonant));
    let variety = word
        .bytes()
        .fold(0u128, |seen, byte| seen | 1 << (byte & 127));
    (changes(word) + clusters.count()) * 5 >= word.len()
        && variety.count_ones() >= 12
        && !word.as_bytes().windows(6).any(counts_up)
}

/// As an alphabet does.
fn counts_up(bytes: &[u8]) -> bool {
    bytes.is_sorted_by(|a, b| a + 1 == *b)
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
        if !label.contains(PRIVATE_KEY) {
            continue;
        }
        let body = rest.split_once("-----END").map_or(rest, |(body, _)| body);
        // Code that only names the markers has no key between them.
        let opening = body.as_bytes().split(|&byte| !is_base64(byte)).take(24);
        if opening.map(<[u8]>::len).any(|len| len >= MIN_OPAQUE) {
            keys.push(Secret::new(from..from + body.len(), SecretKind::PrivateKey));
        }
        from += body.len();
    }
    keys
}
