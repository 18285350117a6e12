//! Values as they are written, in no language in particular. The text may be escaped for JSON, a URL or a page.

use regex_lite::Regex;

use super::name::{self, Name};
use super::value::{self, Look};
use crate::syntax::pattern;
use crate::syntax::text::{head, starts_with_any, tail};

/// A pattern for a value in quotes. A quote that a space follows closes a string, as in `grep "KEY=" .env`.
pub const STRING: &str = concat!(
    r#"(?:"{1,3}([^\s"\\](?:[^"\\\n]|\\.)*)"|'{1,3}([^\s'][^'\n]*)'|`([^\s`][^`\n]*)`"#,
    r#"|(?:\\+["']){1,3}([^\s"\\][^"\\\n]*)\\+["']|(?:&quot;|%22)([^\s&%]+))"#
);
/// A pattern for a line break, real or escaped, and what starts the next line in a listing or a diff.
pub const BREAK: &str = r"(?:\r?\n|(?:\\+[rn])+)(?:\+| *\d+ \|)?\s*";
/// A pattern for a shell's argument with no quotes.
pub const ARGUMENT: &str = r#"([^\s"'`\\;&|]+)"#;
/// How far a value's line, and other uses of a variable, are looked for.
const NEARBY: usize = 1024;

/// The first group that took part in the match.
pub fn first<'a>(pattern: &Regex, text: &'a str) -> Option<&'a str> {
    let groups = pattern.captures(text)?;
    groups.iter().skip(1).flatten().next().map(|it| it.as_str())
}

/// The value with no quotes at `start`, if it is a literal, as in a file of settings, and not code.
pub fn bare<'a>(text: &'a str, name: &Name, start: usize) -> Option<&'a str> {
    let line = head(&text[start..], NEARBY).lines().next()?;
    let line = line.split(r"\n").next()?.split(r"\r").next()?.trim_end();
    if value::is_a_phrase_of_keys(line) {
        return Some(line);
    }
    let joint = &text[name.range.end..start];
    let ends = match text[..name.range.start].chars().next_back() {
        Some('?' | '&') if joint == "=" => "&#)",
        Some(';') => ";",
        _ if joint == ":-" => "}",
        _ => "",
    };
    let mut words =
        line.split(|c: char| c.is_whitespace() || "\"'`".contains(c) || ends.contains(c));
    let word = words.next()?.trim_end_matches('\\');
    let after = line[word.len()..].trim_start();
    let is_a_flag = text[name.range.clone()].starts_with('-');
    let is_data = !ends.is_empty() || is_a_flag || name.is_setting && joint == "=";
    let value = word.trim_end_matches([',', ';', '.', ':', ')', '}', ']']);
    let look = value::look(value)?;
    if is_an_expression(value, line) {
        return None;
    } else if is_data && !(after.is_empty() && ends.is_empty() && word.ends_with([',', ')'])) {
        return Some(word.trim_end_matches([',', ';', '.']));
    }
    let is_in_code = value.len() < word.trim_end_matches('.').len()
        || after.starts_with(['=', '?', '+', '{', '}'])
        || after.starts_with("||");
    let is_a_word = value.chars().all(|c| {
        c.is_alphabetic() || "_$&*@!?".contains(c) || c.is_numeric() && !value.starts_with(c)
    });
    let is_compared = joint.contains("==") || joint.contains("!=");
    let is_last = after.is_empty() || after.starts_with(['#', '"', '\'', '`', '|', '\\']);
    let is_literal = match look {
        Look::Random => true,
        // Or the parts of a longer name: `com.google.auth:oauth2-http`.
        _ if is_compared || joint == ":" && name.needs > Look::Plain => false,
        // A variable's name rarely ends with two digits.
        Look::Mixed => !(is_in_code && is_a_word) || tail(value, 2).parse::<u8>().is_ok(),
        // "The password is wrong."
        Look::Plain if !is_last || joint.starts_with(" is") => false,
        Look::Plain => !is_a_word || !is_in_code && !is_a_variable(text, name, value, start),
    };
    is_literal.then_some(value)
}

/// A call, a subscript, a generic type, an operator or a member.
fn is_an_expression(word: &str, line: &str) -> bool {
    let call = pattern!(
        r"^[$@&*!]*[\w.:?]*(?:!?[(\[<](?:.*[(\[{,])?$|!?\(.*\)|\[.*\]|<.*>|->|\.\w+(?:\|\||&&))|^[{|>=/]"
    );
    let member = pattern!(r"^[$@&*!]*[A-Za-z_]\w*(?:(?:\??\.|::)[A-Za-z_]\w*)+!?$");
    let may_be_a_member = !word.ends_with(char::is_numeric) || name::last_in(word).is_some();
    call.is_match(line) || member.is_match(word) && may_be_a_member && !value::is_generated(word)
}

/// A variable is named for what it holds, or is used again nearby.
fn is_a_variable(text: &str, name: &Name, word: &str, start: usize) -> bool {
    if name.is_setting && text[name.range.end..start].contains(':') && !name::is_in_capitals(word) {
        return false;
    }
    let is_a_member = starts_with_any(&text[name.range.clone()], &["self.", "this."]);
    let is_named = word.contains('_') || name::last_in(word).is_some() && word != "secret";
    let (before, after) = (tail(&text[..start], NEARBY), head(&text[start..], NEARBY));
    let mut uses = before.split(word).skip(1).chain(after.split(word).skip(2));
    let is_used =
        uses.any(|it| it.starts_with([',', ')', '(', '.', ';', ':']) || it.starts_with(" ="));
    is_a_member || is_named || is_used && !value::is_stock(word)
}
