//! A value with no quotes, which is a literal in a file of settings and a variable in code.

use std::ops::Range;

use super::name::{self, Name, Weight};
use super::tokens::Tokens;
use super::value::{self, Look, changes};
use crate::syntax::text::{head, starts_with_any, tail};

/// How far around a word its other uses are looked for.
const NEARBY: usize = 2000;

/// The literal that starts where `tokens` stands, just after the sign that binds it to `name`.
pub fn literal(text: &str, name: &Name, tokens: &Tokens) -> Option<(Range<usize>, Look)> {
    let mut ahead = tokens.clone();
    ahead.pass_spaces();
    let (start, line) = (ahead.at, ahead.rest_of_line().trim_end());
    if value::is_a_phrase_of_keys(line) {
        return Some((start..start + line.len(), Look::Plain));
    }
    let (before, joint) = (&text[..name.range.start], &text[name.range.end..start]);
    let is_flag = text[name.range.clone()].starts_with('-');
    let ends: &[char] = match before.chars().next_back() {
        Some('?' | '&') => &['&', '#', ')'],
        Some(';') => &[';'],
        Some('{') if before.ends_with("${") => &['}'],
        _ if joint.ends_with('>') => &['<'],
        _ => &[],
    };
    let is_end = |c: char| c.is_whitespace() || "\"'`".contains(c) || ends.contains(&c);
    let word = line.split(is_end).next()?.trim_end_matches('\\');
    let after = &line[word.len()..];
    let is_data = !ends.is_empty() || is_flag || name.is_setting && joint == "=";
    if is_an_expression(word, line) {
        return None;
    }
    let kept = match is_data && !after.is_empty() || ends_a_sentence(word, joint) {
        true => word.trim_end_matches([',', ';', '.']),
        false => word,
    };
    let unpunctuated = kept.trim_end_matches([',', ';', ')', '}', ']']);
    let is_in_code = unpunctuated.len() < kept.len()
        || starts_with_any(after.trim_start(), &["=", "?", "+", "||", "{", "}"]) && !is_data;
    let kept = if is_in_code { unpunctuated } else { kept };
    let look = value::look(kept)?;
    let is_last = after.is_empty() || after.trim_start().starts_with(['#', '"', '\'', '`', '|']);
    let is_literal = match look {
        Look::Random => true,
        // A comparison, or the parts of a longer name: `com.google.auth:oauth2-http`.
        _ if joint.contains("==")
            || joint.contains("!=")
            || joint == ":" && name.weight < Weight::Sure =>
        {
            false
        }
        // "(password: hunter22)", and a variable is rarely numbered so.
        Look::Mixed
            if name.weight == Weight::Sure
                && changes(kept) == 1
                && tail(kept, 2).parse::<u8>().is_ok() =>
        {
            true
        }
        _ if is_identifier(kept) && is_in_code => false,
        Look::Mixed => true,
        Look::Plain if is_data => true,
        Look::Plain => is_last && !is_a_variable(text, name, start..start + kept.len()),
    };
    is_literal.then(|| (start..start + kept.len(), look))
}

fn ends_a_sentence(word: &str, joint: &str) -> bool {
    word.ends_with('.') || joint.contains(" is")
}

/// A call, a subscript, a member, a generic type or an operator.
fn is_an_expression(word: &str, line: &str) -> bool {
    let operand = word.trim_start_matches(['$', '@', '&', '*', '!']);
    let is_inside = |c: char| c.is_ascii_alphanumeric() || "_.:?".contains(c);
    let (chain, rest) = operand.split_at(operand.find(|c| !is_inside(c)).unwrap_or(operand.len()));
    let is_closed = |close| line.contains(close) || line.ends_with(['(', '{', '[', ',']);
    let is_member = chain.contains(['.', ':']) && {
        let mut parts = chain.split(['.', ':', '?']).filter(|it| !it.is_empty());
        parts.clone().count() > 1
            && parts.all(|part| is_identifier(part) && changes(part) * 3 <= part.len())
            && (!chain.ends_with(|c: char| c.is_ascii_digit()) || name::is_a_name(chain))
    };
    match rest.chars().next() {
        Some('(') => is_closed(')'),
        Some('[') => is_closed(']'),
        Some('!') if rest.starts_with("!(") => is_closed(')'),
        Some('<') => is_closed('>'),
        Some('{' | '|' | '>' | '=' | '/') if chain.is_empty() => true,
        None | Some(',' | ';' | ')' | '}' | ']' | '!') => is_member,
        Some(_) => rest.starts_with("->"),
    }
}

fn is_identifier(word: &str) -> bool {
    let word = word
        .trim_start_matches(['$', '&', '*', '@', '!'])
        .trim_end_matches(['!', '?']);
    !word.starts_with(|c: char| c.is_ascii_digit())
        && word.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// A variable is named for what it holds, or is used more than once.
fn is_a_variable(text: &str, name: &Name, at: Range<usize>) -> bool {
    let (word, joint) = (&text[at.clone()], &text[name.range.end..at.start]);
    if !is_identifier(word) || name.is_setting && joint.contains(':') && !name::is_in_capitals(word)
    {
        return false;
    }
    let is_a_member = starts_with_any(&text[name.range.clone()], &["self.", "this."]);
    if is_a_member || name::is_a_name(word) && word != "secret" || word.contains('_') {
        return true;
    }
    let is_in_a_word = |c: char| c.is_alphanumeric() || c == '_';
    let nearby = [
        tail(&text[..at.start], NEARBY),
        head(&text[at.end..], NEARBY),
    ];
    let is_used = |part: &str| {
        part.match_indices(word).any(|(at, _)| {
            let after = &part[at + word.len()..];
            !part[..at].ends_with(is_in_a_word)
                && (after.starts_with([',', ')', '(', '.', ';', ':']) || after.starts_with(" ="))
        })
    };
    !value::is_stock(word) && nearby.into_iter().any(is_used)
}
