//! Secrets that a name gives away, by two rules: the value that the name is given, and whatever looks like a secret in
//! the rest of its statement.

use super::SecretKind::{Doubtful, Named, Opaque};
use super::literal::{self, BREAK, STRING};
use super::name::{self, Name};
use super::value::{self, Look};
use super::{Search, Secret, offset, past_escape};
use crate::syntax::file_kind::is_among;
use crate::syntax::pattern;
use crate::syntax::text::{contains_any, head, starts_with_any, tail};

/// How much is looked at after a name, so that a line of any length takes linear time.
const REACH: usize = 1024;
/// In a header, these come before the credentials.
#[rustfmt::skip]
const SCHEMES: &[&str] = &["apikey", "basic", "bearer", "bot", "digest", "jwt", "key", "token"];
/// After these comes what a name is given if its variable is not set.
const FALLBACKS: &[&str] = &["||", "??", "?:", " or ", "default="];
/// Beside a flag, these show that a sentence speaks of it.
#[rustfmt::skip]
const IN_PROSE: &[&str] = &[
    "a", "and", "argument", "flag", "for", "if", "is", "no", "of", "option", "options", "or", "parameter", "the", "to",
    "use", "via", "when", "with", "without",
];

/// `lower` is `text` in small letters.
pub fn find(text: &str, lower: &str, search: Search) -> Vec<Secret> {
    let (mut secrets, mut done) = (Vec::new(), (0, Look::Random));
    for name in name::find(text, lower) {
        let (rest, is_weak) = (
            head(&text[name.range.end..], REACH),
            name.needs == Look::Random,
        );
        let is_in_a_secret = secrets
            .last()
            .is_some_and(|it: &Secret| it.range.contains(&name.range.end));
        if is_in_a_secret || search == Search::Strict && is_weak {
            continue;
        }
        secrets.extend(value_before(text, &name).map(|it| Secret::of(text, it, Named)));
        if (search == Search::Strict || is_weak) && !value::may_hold_a_key(rest) {
            continue;
        }
        let kind = if is_weak { Opaque } else { Named };
        secrets.extend(given_value(text, &name, rest).map(|it| Secret::of(text, it, kind)));
        // An earlier name that says as much has covered this statement.
        if name.range.start >= done.0 || name.needs < done.1 {
            let statement = statement(rest);
            secrets.extend(generated_words(text, &name, statement));
            secrets.extend(strings(text, &name, statement, search));
            done = (name.range.end + statement.len(), name.needs);
        }
    }
    secrets
}

/// The secret in a value that is known to be the name's own.
pub fn under<'a>(name: &str, value: &'a str) -> Option<&'a str> {
    let name = name::last_in(name).filter(|it| it.needs < Look::Random)?;
    // What is given as a setting is no label, whatever its words.
    let is_a_setting = name.is_setting && value.contains(' ') && !value.contains(['\n', '/']);
    let value = without_scheme(value);
    let look = value::look(value).or(is_a_setting.then_some(Look::Plain))?;
    (look >= name.needs).then_some(value)
}

fn without_scheme(value: &str) -> &str {
    match value.split_once(' ') {
        Some((scheme, rest)) if is_among(scheme, SCHEMES) && !rest.contains(' ') => rest,
        _ => value,
    }
}

fn given_value<'a>(text: &'a str, name: &Name, rest: &'a str) -> Option<&'a str> {
    let binding = pattern!(
        r#"^(?:\\*["'`]|&quot;|%22|[\]*]|\[\w*\])*(?:"#,
        // A cell of a table, and an element.
        r" \| `?([^\s|`]+)`? \||(?:</key>(?:\s|\\n)*<string)?>(?:<!\[CDATA\[(.+?)\]\]|([^<\n]+)</)|(?:",
        // A type and then the sign: `: &str =`, ` As String =`.
        r"(?:\??: *[\w&'\[\]<>|?. ]+?| (?:As )?[sS]tring) += ",
        // A member or a tag that holds the value, where the name is itself a value.
        r#"|(?:[\s,+]|\\n|\d+ \|)*<?\\*["']?(?:value|content|default|defaultValue)\\*["']? ?[:=>]"#,
        // A block of YAML.
        r"|: [|>]-? *",
        BREAK,
        // Any other sign, a browser's test that types, and what `is_joined` decides.
        r"|[ \t]*(?:[=!]==?|=>|:[=-]|\?\??=|\|\|=|<-|[=:：]|%3[AD])\**| is:? ",
        r#"|["'\])]*\.(?:fill|type|send_keys|sendKeys)\(|[(, \t])[ \t]*"#,
        // What only wraps the value.
        r"(?:(?i:bearer|basic|token|bot) |new |(?:Some|String|String::from|Secret\w*)\(|ConvertTo-SecureString |pass:)*",
        r"(?:(?:[bfruLN@]?|\(?",
        BREAK,
        ")",
        STRING,
        // Of a value with no quotes, only the first character.
        r#"|([^\s"'`\\])))"#,
    );
    let mut value = literal::first(binding, rest)?;
    let start = offset(text, value);
    let is_bare = value.chars().count() == 1;
    if is_bare {
        value = head(&text[start..], 40)
            .split([' ', '\n', '"', '\'', ','])
            .next()?;
    }
    if !is_joined(text, name, &text[name.range.end..start], value) {
        return None;
    } else if is_bare {
        value = literal::bare(text, name, start)?;
    } else if only_names_something(text, name, value) {
        return None;
    }
    let value = without_scheme(value);
    let look = value::look(value)?;
    // After `Bearer` and the like, anything with a digit is a credential.
    let has_a_scheme = contains_any(tail(&text[..offset(text, value)], 7), &["earer ", "Basic "]);
    let is_enough =
        look >= name.needs || has_a_scheme && value.len() >= 8 && value.contains(char::is_numeric);
    is_enough.then_some(value)
}

fn line_before<'a>(text: &'a str, name: &Name) -> &'a str {
    let before = tail(&text[..name.range.start], 160);
    &before[before.rfind('\n').map_or(0, |at| at + 1)..]
}

/// A bracket, a comma or a space gives a name its value only in some places.
fn is_joined(text: &str, name: &Name, joint: &str, value: &str) -> bool {
    let (own, line) = (&text[name.range.clone()], line_before(text, name));
    let before = line.trim_end_matches(['"', '\'', '\\', ' ']);
    let word_before = before.rsplit([' ', '"']).next().unwrap_or("");
    let is_quoted = joint.ends_with(['"', '\'', '`']);
    // `getenv("DB_PASSWORD", …)` gives its value next, and `["password", "email"]` does not.
    let is_looked_up = before.ends_with('(') && (name.is_setting || own.contains('.'));
    let takes_an_argument = own.starts_with('-')
        || is_among(own, &["bearer", "requirepass"])
        || ["ENV", "setenv", "setx"].contains(&word_before);
    let is_a_word = value::look(value) == Some(Look::Plain);
    let is_in_prose =
        is_among(value.trim_end_matches(['.', ';']), IN_PROSE) || is_among(word_before, IN_PROSE);
    let is_on_a_later_line = joint.contains('\n') || joint.contains(r"\n");
    match joint.trim_matches(|c: char| c.is_whitespace() || "\"'`\\]".contains(c)) {
        // One arm of `shown ? "text" : "password"`, and what a search looks for.
        _ if word_before == "?" => false,
        _ if is_a_word && pattern!(r#"\b(?:\w?grep|rg) (?:[^;&|]|\S\|)*$"#).is_match(line) => false,
        _ if is_on_a_later_line => joint.contains([':', '=', '>']),
        "(" => is_quoted && contains_any(own, &["set", "with", ".password"]),
        "," => is_quoted && (is_looked_up || contains_any(before, &[".fill(", ".type("])),
        "" if !joint.starts_with([' ', '\t']) => false,
        "" if is_quoted => {
            takes_an_argument || name.is_setting || value.starts_with(char::is_alphanumeric)
        }
        "" => takes_an_argument && !(is_in_prose && is_a_word),
        _ => true,
    }
}

/// `ACCESS_TOKEN = "access_token"`, or the name of a variable that holds the secret.
fn only_names_something(text: &str, name: &Name, value: &str) -> bool {
    let [own, other] =
        [&text[name.range.clone()], value].map(|it| it.replace(['_', '-', ' '], "").to_lowercase());
    let is_a_variable =
        name::is_in_capitals(value) && value.contains('_') && !value.starts_with("YOUR");
    is_a_variable && name::last_in(value).is_some() && !value::is_generated(value)
        || own.ends_with(&other) && !["password", "secret"].contains(&value)
}

/// Up to the end of the line or of the member. It goes on over a line break within brackets, or beside an operator.
fn statement(rest: &str) -> &str {
    let mut depth = 0;
    for (at, c) in rest.char_indices() {
        let is_a_break = c == '\n' || c == '\\' && rest[at..].starts_with(r"\n");
        match c {
            '(' | '[' => depth += 1,
            ')' | ']' if depth > 0 => depth -= 1,
            // Straight after the name, a comma is that of a call or a table.
            ',' if depth > 0 || at <= 2 => {}
            ',' | ';' | '{' | '}' => return &rest[..at],
            _ if is_a_break && depth == 0 => {
                let is_open = rest[..at].trim_end().ends_with(['=', ':', '|', '\\', '+']);
                if !is_open
                    && !starts_with_any(
                        rest[at..].trim_start_matches(r"\n").trim_start(),
                        &["||", "??", "+ "],
                    )
                {
                    return &rest[..at];
                }
            }
            _ => {}
        }
    }
    rest
}

/// Also a key that is written as a list of numbers.
fn generated_words(text: &str, name: &Name, statement: &str) -> Vec<Secret> {
    let mut secrets = Vec::new();
    for word in statement.split(|c: char| !c.is_ascii_alphanumeric() && !"_-+/.".contains(c)) {
        let word = past_escape(text, word)
            .trim_matches(['.', '-'])
            .trim_start_matches('/');
        if value::is_generated(word) && value::look(word).is_some() {
            // With no sign between them, it may as well be an id.
            let between = &statement[..offset(statement, word)];
            let has_a_sign =
                contains_any(between, &["=", ":", "|", "(", ",", "??", " or ", " is "]);
            let kind = match (name.needs, has_a_sign) {
                (Look::Plain, _) | (Look::Mixed, true) => Named,
                (Look::Mixed, false) | (Look::Random, true) => Opaque,
                (Look::Random, false) => continue,
            };
            secrets.push(Secret::of(text, word, kind));
        } else if name::labels_something_public(word) {
            break;
        }
    }
    if statement.matches(',').count() > 30 {
        let list = pattern!(r"^[^\[]*\[((?:\s*(?:0x)?[0-9a-fA-F]{1,3},){31,}\s*\w+)");
        secrets.extend(literal::first(list, statement).map(|it| Secret::of(text, it, Named)));
    }
    secrets
}

/// A fallback counts as the name's own value. Any other string must be more than a word or a label.
fn strings(text: &str, name: &Name, statement: &str, search: Search) -> Vec<Secret> {
    let mut secrets = Vec::new();
    let may_count = search == Search::Generous || contains_any(statement, FALLBACKS);
    if !may_count || name.needs == Look::Random || !statement.contains(['"', '\'']) {
        return secrets;
    }
    // A comma or a semicolon that seemed to end the statement may be inside its last string.
    let rest = head(&text[name.range.end + statement.len()..], 100);
    let line = &text[name.range.end..][..statement.len() + rest.find('\n').unwrap_or(rest.len())];
    for found in pattern!(r"([(\[,=+|?:]| or | is )(?:\s|\\n)*", STRING).captures_iter(line) {
        let mut groups = found.iter().flatten().skip(1);
        let (Some(sign), Some(value)) = (groups.next(), groups.next()) else {
            continue;
        };
        let (before, value) = (&line[..sign.end()], value.as_str());
        if sign.start() >= statement.len() || only_names_something(text, name, value) {
            continue;
        }
        let is_a_fallback = FALLBACKS.iter().any(|it| before.ends_with(it));
        let is_a_label =
            name::last_in(value).is_some() && !value::is_stock(value) || value::is_generated(value);
        let is_likely = value.len() >= 8 && value.contains(char::is_numeric) && !is_a_label;
        if is_a_fallback && value::look(value) >= Some(name.needs) {
            secrets.push(Secret::of(text, value, Named));
        } else if search == Search::Generous && is_likely && value::look(value) > Some(Look::Plain)
        {
            let kind = if name.needs == Look::Plain {
                Named
            } else {
                Doubtful
            };
            secrets.push(Secret::of(text, value, kind));
        }
    }
    secrets
}

/// `"…" == password`, and `"…"  # the API key`.
fn value_before<'a>(text: &'a str, name: &Name) -> Option<&'a str> {
    if name.needs > Look::Plain {
        return None;
    }
    let line = line_before(text, name);
    let least = match line.contains("==") {
        true => Look::Mixed,
        false if contains_any(line, &["#", "// "]) => Look::Random,
        false => return None,
    };
    let shape = pattern!(r#"["']([^\s"']{8,})["'][,;)]* *(?:===?|#|//)[ A-Za-z]{0,30}$"#);
    literal::first(shape, line).filter(|it| value::look(it) >= Some(least))
}
