//! Passwords that only their place gives away: in a URL, in one program's arguments, or in a call that signs in.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use regex_lite::Regex;

use super::value::{self, Look};
use super::{Secret, SecretKind};
use crate::syntax::pattern;
use crate::syntax::text;

/// Every line that `in_a_command` matches has one of these and the text beside it, which spares other lines the pattern.
#[rustfmt::skip]
const PROGRAMS: &[(&str, &str)] = &[
    ("curl ", " -u "), ("curl ", " --user "), ("mysql", " -p"), ("mariadb", " -p"), ("mongo", " -p "), ("sshpass ", " -p"),
    ("redis-cli ", " -a "), ("login ", " -p "), ("sqlcmd ", " -P"), ("sudo -S", "echo "), ("chpasswd", "echo "),
    ("IDENTIFIED ", ""), ("identified by ", ""), ("identified BY ", ""), ("identified with ", ""), ("identified WITH ", ""),
    (" pass:", "openssl "), (".fill(", "assword"), (".type(", "assword"), ("_keys(", "assword"), ("sendKeys(", "assword"),
];
/// The ends of the names of functions that take a password after a host or an account.
#[rustfmt::skip]
const SIGN_INS: &[&str] = &["ogin(", "uthenticate(", "onnect(", "onnection(", "mysqli(", "PDO(", "WiFi.begin(", "jwt.sign("];
const MAX_ARGUMENTS_CHARS: usize = 200;

const VALUE: &str = r#"(?:\\?"([^"\\\n]+)|'([^'\n]+)|([^\s"'`\\;&|]+))"#;

pub fn in_urls(text: &str) -> Vec<Secret> {
    let ends_the_host = |c: char| c.is_whitespace() || "/\"'`\\<>".contains(c);
    let mut secrets = Vec::new();
    for at in memchr::memmem::find_iter(text.as_bytes(), "://") {
        let start = at + "://".len();
        let authority = text[start..].split(ends_the_host).next().unwrap_or("");
        let account = authority
            .rsplit_once('@')
            .map_or("", |(account, _)| account);
        secrets.extend(in_an_account(account, start));
    }
    // Go's drivers leave the scheme out.
    for end in memchr::memmem::find_iter(text.as_bytes(), "@tcp(") {
        let before = text::tail(&text[..end], MAX_ARGUMENTS_CHARS);
        let account = before.rsplit(ends_the_host).next().unwrap_or("");
        secrets.extend(in_an_account(account, end - account.len()));
    }
    secrets
}

/// `user:password`, or a token in the user's place.
fn in_an_account(account: &str, start: usize) -> Vec<Secret> {
    let (user, password) = account.split_once(':').unwrap_or((account, ""));
    let end = start + account.len();
    let token = value::is_random(user).then_some((start..start + user.len(), SecretKind::Opaque));
    let password = (!value::is_reference(password))
        .then_some((end - password.len()..end, SecretKind::UrlPassword));
    token
        .into_iter()
        .chain(password)
        .map(|(at, kind)| Secret::new(at, kind))
        .collect()
}

/// A later argument with no label, that looks like nothing but a password.
pub fn in_calls(text: &str) -> Vec<Secret> {
    static SEARCH: LazyLock<AhoCorasick> = LazyLock::new(|| text::search_for(SIGN_INS));
    let mut secrets = Vec::new();
    for call in SEARCH.find_iter(text) {
        let rest = text::head(&text[call.end()..], MAX_ARGUMENTS_CHARS);
        let mut start = call.end();
        for (position, argument) in rest
            .split([')', ';'])
            .next()
            .unwrap_or("")
            .split(',')
            .enumerate()
        {
            let bare = argument.trim().trim_start_matches('\\');
            let literal = bare.trim_matches(['"', '\'', '\\']);
            let is_an_address = literal.contains('@') && literal.contains('.');
            if position > 0
                && bare.starts_with(['"', '\''])
                && !is_an_address
                && value::look(literal) > Some(Look::Plain)
            {
                let at = start + argument.find(literal).unwrap_or(0);
                secrets.push(Secret::new(at..at + literal.len(), SecretKind::Doubtful));
            }
            start += argument.len() + 1;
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
        LazyLock::new(|| text::search_for(PROGRAMS.iter().map(|(program, _)| program)));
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
        r"|\bopenssl\b[^|;&]*? pass:|\bsshpass -p ?|\bredis-cli\b[^|;&]*? -a |(?i:\bidentified (?:with \w+ )?by )\B)",
        VALUE,
        r#"|\becho ["']?([^\s"']+)["']? *\| *sudo -S|\becho ["']?[\w.-]+:([^\s"']+)["']? *\| *(?:sudo )?chpasswd"#,
        // A browser's test types into a field.
        r#"|(?:[Pp]assword[^;]{0,40}?\.(?:fill|type|send_keys|sendKeys)\(|\.(?:fill|type)\([^,;]{0,60}[Pp]assword[^,;]{0,20}, ?)"#,
        r#"\\?["']([^\s"'\\]+)\\?["']\s*\)"#,
    )
}
