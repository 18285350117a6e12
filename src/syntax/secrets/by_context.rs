//! Secrets that only their place gives away: in a URL, after a name such as `password`, or behind a flag.

use regex_lite::{Captures, Match, Regex};

use super::{Secret, SecretKind};
use crate::syntax::pattern;
use crate::syntax::text::{contains_any, lines_with_offsets, starts_with_any};

/// One of these is in every line that a pattern below matches, which spares other lines the patterns.
const NAMES: [&str; 7] = [
    "pass",
    "pwd",
    "secret",
    "token",
    "key",
    "credential",
    "auth",
];
const FLAGS: [&str; 6] = ["bearer ", "basic ", "curl", "mysql", "sshpass", "redis-cli"];

/// A value in either kind of quotes, or bare.
const VALUE: &str =
    r#"(?:\\?"(?P<double>[^"\\\n]+)|'(?P<single>[^'\n]+)|(?P<bare>[^\s"'`\\,;&|)}]+))"#;

pub fn find(text: &str) -> Vec<Secret> {
    let mut secrets = Vec::new();
    for (start, line) in lines_with_offsets(text) {
        let mut add = |pattern: &Regex, kind, is_secret: fn(&Captures, &str) -> bool| {
            for found in pattern.captures_iter(line) {
                let Some(value) = value(&found) else { continue };
                if !is_reference(value.as_str()) && is_secret(&found, value.as_str()) {
                    let range = start + value.start()..start + value.end();
                    secrets.push(Secret { range, kind });
                }
            }
        };
        let lower = line.to_ascii_lowercase();
        if lower.contains("://") && lower.contains('@') {
            let in_url = pattern!(r#"://[^\s/:@'"]*:(?P<bare>[^\s/'"]+)@"#);
            add(in_url, SecretKind::UrlPassword, |_, _| true);
        }
        if contains_any(&lower, &NAMES) {
            add(named(), SecretKind::Named, is_assigned_secret);
        }
        if contains_any(&lower, &FLAGS) {
            let scheme = pattern!(r"\b(?:[Bb]earer|Basic) (?P<bare>[\w.~+/=-]{8,})");
            add(scheme, SecretKind::Named, |_, value| {
                has_digit(value) || value.ends_with('=')
            });
            add(flagged(), SecretKind::Named, |_, _| true);
        }
    }
    secrets
}

fn named() -> &'static Regex {
    pattern!(
        r"(?i)(?P<flag>--[a-z-]{0,30}?)?(?:(?P<password>pass(?:word|wd|phrase)|[_.-](?:pass|pwd)|;pwd)",
        r"|secret|token|credentials?|(?:api|access|secret|private|auth|license|signing|[_?&])[ _-]?key|[_-]auth)",
        r#"(?:\\?["'])?(?P<joint>\s?(?::=|=>|[=:])\s*| is:? | )"#,
        VALUE,
    )
}

/// Options that take a password in one program only.
fn flagged() -> &'static Regex {
    pattern!(
        r#"(?:\bcurl\b[^|;&]*? (?:-u|--user) ["']?[^\s:]*:|\bmysql\w*\b[^|;&]*? -p"#,
        r"|\bsshpass -p ?|\bredis-cli\b[^|;&]*? -a )",
        VALUE,
    )
}

fn value<'t>(found: &Captures<'t>) -> Option<Match<'t>> {
    let names = ["double", "single", "bare"];
    names.into_iter().find_map(|name| found.name(name))
}

fn is_assigned_secret(found: &Captures, value: &str) -> bool {
    let is_password = found.name("password").is_some();
    let is_quoted = found.name("bare").is_none();
    let is_flag = found.name("flag").is_some();
    // In code, a bare value is a variable or a type.
    let is_literal = match &found["joint"] {
        " " if !is_flag => return false,
        " " | "=" => true,
        _ => is_quoted || has_digit(value),
    };
    let is_code = !is_quoted && value.contains(['(', '[']);
    let is_long_enough = if is_password {
        value.len() >= 4
    } else {
        value.len() >= 8 && has_digit(value) && !value.contains(' ')
    };
    is_literal && is_long_enough && !is_code
}

/// A variable, a template's hole, an option, or a mask.
fn is_reference(value: &str) -> bool {
    let starts = [
        "${",
        "$(",
        "%",
        "<",
        "{",
        "[",
        "--",
        "*",
        "=",
        "process.env",
        "os.",
        "self.",
        "this.",
    ];
    let is_variable = value.strip_prefix('$').is_some_and(|name| {
        name.starts_with("env:") || name.chars().all(|c| c.is_ascii_alphabetic() || c == '_')
    });
    is_variable || starts_with_any(value, &starts)
}

fn has_digit(value: &str) -> bool {
    value.contains(|c: char| c.is_ascii_digit())
}
