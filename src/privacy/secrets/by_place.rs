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
    ("IDENTIFIED ", ""), ("identified by ", ""), ("identified B", ""), ("identified with ", ""), ("identified W", ""),
    (" pass:", "openssl "),
];
/// The ends of the names of functions that take a password after a host or an account.
#[rustfmt::skip]
const SIGN_INS: &[&str] = &["ogin(", "uthenticate(", "onnect(", "onnection(", "mysqli(", "PDO(", "WiFi.begin(", "jwt.sign("];
/// With these, a browser's test types into a field.
const TYPINGS: &[&str] = &[".fill(", ".type(", ".send_keys(", ".sendKeys("];
const MAX_ARGUMENTS_CHARS: usize = 200;
const MAX_FIELD_CHARS: usize = 60;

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

pub fn in_arguments(text: &str) -> Vec<Secret> {
    let mut secrets = Vec::new();
    for (start, line) in lines_of_interest(text) {
        for (at, name) in SIGN_INS.iter().flat_map(|name| line.match_indices(name)) {
            secrets.extend(in_a_call(text, start + at + name.len()));
        }
        for (at, name) in TYPINGS.iter().flat_map(|name| line.match_indices(name)) {
            secrets.extend(in_a_field(text, start + at + name.len()));
        }
        if !may_hold_a_password(line) {
            continue;
        }
        for found in in_a_command().captures_iter(line) {
            let password = found.iter().skip(1).flatten().next();
            let password = password.filter(|it| !value::is_reference(it.as_str()));
            secrets
                .extend(password.map(|it| {
                    Secret::new(start + it.start()..start + it.end(), SecretKind::Named)
                }));
        }
    }
    secrets
}

/// A later argument with no label, that looks like nothing but a password.
fn in_a_call(text: &str, mut start: usize) -> Vec<Secret> {
    let rest = text::head(&text[start..], MAX_ARGUMENTS_CHARS);
    let arguments = rest.split([')', ';']).next().unwrap_or("").split(',');
    let mut secrets = Vec::new();
    for (position, argument) in arguments.enumerate() {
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
    secrets
}

/// What is typed into a password's field, which is named before the call or as its first argument.
fn in_a_field(text: &str, start: usize) -> Option<Secret> {
    let names_one = |text: &str| text.contains("assword");
    let before = text::tail(&text[..start], MAX_FIELD_CHARS)
        .rsplit([';', '\n'])
        .next()?;
    let rest = text::head(&text[start..], MAX_ARGUMENTS_CHARS);
    let arguments = Some(rest).filter(|it| names_one(before) || names_one(it))?;
    let found =
        pattern!(r#"^([^,;\n]*, ?)?\\?["']([^\s"'\\]+)\\?["']\s*\)"#).captures(arguments)?;
    let (field, typed) = (found.get(1).map_or(before, |it| it.as_str()), found.get(2)?);
    (names_one(field) && !value::is_reference(typed.as_str())).then(|| {
        Secret::new(
            start + typed.start()..start + typed.end(),
            SecretKind::Named,
        )
    })
}

fn may_hold_a_password(line: &str) -> bool {
    PROGRAMS
        .iter()
        .any(|(program, option)| line.contains(program) && line.contains(option))
}

fn lines_of_interest(text: &str) -> impl Iterator<Item = (usize, &str)> {
    static SEARCH: LazyLock<AhoCorasick> = LazyLock::new(|| {
        text::search_for(
            PROGRAMS
                .iter()
                .map(|(program, _)| program)
                .chain(SIGN_INS)
                .chain(TYPINGS),
        )
    });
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
    )
}
