//! Putting things into words: untrusted text made safe to show, and counts with their nouns.

use std::fmt::Write;

/// How much of a log's text one quotation shows.
const QUOTE_CHARS: usize = 100;

/// `text` on one line, with every character that a terminal would act on spelled out.
pub fn escape(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || is_invisible(c) {
            let _ = write!(safe, "{}", c.escape_default());
        } else {
            safe.push(c);
        }
    }
    safe
}

/// Characters that reorder or hide text, break a line, or are illegal in XML.
fn is_invisible(c: char) -> bool {
    matches!(
        c,
        '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
    ) || matches!(
        c,
        '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
    ) || matches!(c, '\u{e0000}'..='\u{e007f}')
}

/// The start of `text`, escaped.
pub fn shorten(text: &str, max_chars: usize) -> String {
    if text.chars().nth(max_chars).is_none() {
        return escape(text);
    }
    escape(head(text, max_chars.saturating_sub(1))) + "…"
}

/// The end of `text`, escaped: the part of a path that tells it from its neighbours.
pub fn shorten_start(text: &str, max_chars: usize) -> String {
    let mut starts = text.char_indices().rev().skip(max_chars.saturating_sub(2));
    match (starts.next(), starts.nth(1)) {
        (Some((start, _)), Some(_)) => format!("…{}", escape(&text[start..])),
        _ => escape(text),
    }
}

/// At most the first `chars` characters of `text`.
pub fn head(text: &str, chars: usize) -> &str {
    text.char_indices()
        .nth(chars)
        .map_or(text, |(end, _)| &text[..end])
}

pub fn quote(text: &str) -> String {
    format!("'{}'", shorten(text.trim(), QUOTE_CHARS))
}

pub fn quote_path(path: &str) -> String {
    format!("'{}'", shorten_start(path, QUOTE_CHARS))
}

/// "1 call", "2 calls".
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

/// The first three items, and how many were left out.
pub fn first_few(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(3);
    let mut shown: Vec<String> = items.take(3).collect();
    if more > 0 {
        shown.push(format!("and {more} more"));
    }
    shown.join("; ")
}

/// The known name that `given` is most likely a misspelling of.
pub fn nearest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let given = given.to_lowercase();
    known
        .into_iter()
        .map(|name| {
            (
                strsim::normalized_damerau_levenshtein(&given, &name.to_lowercase()),
                name,
            )
        })
        .filter(|(likeness, _)| *likeness >= 0.5)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_what_a_terminal_would_act_on() {
        assert_eq!(
            escape("a\x1b[2J\n\u{9b}\u{202e}é"),
            r"a\u{1b}[2J\n\u{9b}\u{202e}é"
        );
    }

    #[test]
    fn shortens_by_characters_at_either_end() {
        assert_eq!([shorten("äöüß", 4), shorten("äöüßé", 4)], ["äöüß", "äöü…"]);
        assert_eq!(
            [shorten_start("äöüß", 4), shorten_start("äöüßé", 4)],
            ["äöüß", "…üßé"]
        );
    }

    #[test]
    fn suggests_only_a_near_name() {
        assert_eq!(
            nearest("read_fils", ["editor", "read_files"]),
            Some("read_files")
        );
        assert_eq!(nearest("zzz", ["editor", "read_files"]), None);
    }
}
