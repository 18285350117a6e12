//! Passwords that have no name, and that only their place gives away: in a URL, or in one program's arguments.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use regex_lite::Regex;

use super::{Secret, SecretKind, value};
use crate::syntax::pattern;
use crate::syntax::text;

/// Every line that `in_a_command` matches has one of these and the text beside it, which spares other lines the pattern.
#[rustfmt::skip]
const PROGRAMS: [(&str, &str); 16] = [
    ("curl ", " -u "), ("curl ", " --user "), ("mysql", " -p"), ("mariadb", " -p"), ("mongo", " -p "), ("sshpass ", " -p"), ("redis-cli ", " -a "),
    ("login ", " -p "), ("sqlcmd ", " -P"), ("sudo -S", "echo "), ("chpasswd", "echo "), ("IDENTIFIED ", ""),
    ("identified by ", ""), ("identified BY ", ""), ("identified with ", ""), ("identified WITH ", ""),
];

const VALUE: &str = r#"(?:\\?"([^"\\\n]+)|'([^'\n]+)|([^\s"'`\\;&|]+))"#;

pub fn in_urls(text: &str) -> Vec<Secret> {
    let ends_the_host = |c: char| c.is_whitespace() || "/\"'`\\<>".contains(c);
    let mut secrets = Vec::new();
    for at in memchr::memmem::find_iter(text.as_bytes(), "://") {
        let start = at + "://".len();
        let authority = text[start..].split(ends_the_host).next().unwrap_or("");
        if let Some((account, _)) = authority.rsplit_once('@')
            && let Some((user, password)) = account.split_once(':')
            && !value::is_reference(password)
        {
            let start = start + user.len() + 1;
            let range = start..start + password.len();
            secrets.push(Secret::new(range, SecretKind::UrlPassword));
        }
    }
    secrets
}

pub fn in_commands(text: &str) -> Vec<Secret> {
    let mut secrets = Vec::new();
    for (start, line) in lines_with_a_program(text).filter(|(_, line)| may_hold_a_password(line)) {
        for found in in_a_command().captures_iter(line) {
            let Some(password) = found.iter().skip(1).flatten().next() else {
                continue;
            };
            if !value::is_reference(password.as_str()) {
                let range = start + password.start()..start + password.end();
                secrets.push(Secret::new(range, SecretKind::Named));
            }
        }
    }
    secrets
}

fn may_hold_a_password(line: &str) -> bool {
    PROGRAMS
        .iter()
        .any(|(program, option)| line.contains(program) && line.contains(option))
}

fn lines_with_a_program(text: &str) -> impl Iterator<Item = (usize, &str)> {
    static SEARCH: LazyLock<AhoCorasick> =
        LazyLock::new(|| text::search_for(PROGRAMS.map(|(program, _)| program)));
    let mut end = 0;
    std::iter::from_fn(move || {
        let at = end + SEARCH.find(&text[end..])?.start();
        let start = text[..at].rfind('\n').map_or(0, |it| it + 1);
        end = text[at..].find('\n').map_or(text.len(), |it| at + it);
        Some((start, &text[start..end]))
    })
}

fn in_a_command() -> &'static Regex {
    pattern!(
        r#"(?:\bcurl\b[^|;&]*? (?:-u|--user) ["']?[^\s:]*:|\b(?:mysql|mariadb)\w*\b[^|;&]*? -p"#,
        r"|\b(?:mongo\w*|(?:docker|podman|az|oc) login)\b[^|;&]*? -p |\bsqlcmd\b[^|;&]*? -P ?",
        r"|\bsshpass -p ?|\bredis-cli\b[^|;&]*? -a |(?i:\bidentified (?:with \w+ )?by )\B)",
        VALUE,
        r#"|\becho ["']?([^\s"']+)["']? *\| *sudo -S|\becho ["']?[\w.-]+:([^\s"']+)["']? *\| *(?:sudo )?chpasswd"#,
    )
}
