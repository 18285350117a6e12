//! The one way out for text from a log: secrets are masked, then it is shortened, then escaped.

use std::fmt::Write;

use crate::privacy::{personal, secrets};
use crate::syntax::text::{head, tail};

/// How much of a log's text one quotation shows.
const QUOTE_CHARS: usize = 100;
/// How much is looked at: enough that a secret at the edge of what is shown is still seen whole.
const KEPT_CHARS: usize = 4096;

/// Text from a log, as it was written. It has no `Display`, so it cannot be printed by accident.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Untrusted(Box<str>);

impl Untrusted {
    /// Keeps only as much as can ever be shown.
    pub fn new(text: &str) -> Self {
        Self(clip(text).into())
    }

    /// For comparing, never for printing.
    pub fn raw(&self) -> &str {
        &self.0
    }

    pub fn shortened(&self, max_chars: usize) -> String {
        shorten(&self.0, max_chars)
    }

    pub fn quoted(&self) -> String {
        quote(&self.0)
    }
}

impl From<String> for Untrusted {
    fn from(text: String) -> Self {
        Self::new(&text)
    }
}

/// The start of a long text, cut between words so that no secret loses the half that gives it away.
fn clip(text: &str) -> &str {
    let kept = head(text, KEPT_CHARS);
    let last_space = kept.rfind(char::is_whitespace);
    match last_space.filter(|&at| kept.len() < text.len() && at > KEPT_CHARS / 2) {
        Some(at) => &kept[..at],
        None => kept,
    }
}

/// The start of `text`, safe to show.
pub fn shorten(text: &str, max_chars: usize) -> String {
    let masked = secrets::mask(clip(text));
    if head(&masked, max_chars).len() == masked.len() {
        return escape(&masked);
    }
    escape(head(&masked, max_chars.saturating_sub(1))) + "…"
}

/// The end of `text`, safe to show: the part of a path that tells it from its neighbours.
pub fn shorten_start(text: &str, max_chars: usize) -> String {
    let masked = secrets::mask(tail(text, KEPT_CHARS));
    if tail(&masked, max_chars).len() == masked.len() {
        return escape(&masked);
    }
    let mut cut = masked.len() - tail(&masked, max_chars.saturating_sub(1)).len();
    // Half a home folder would no longer be known for one.
    if let Some(home) = personal::homes(&masked).find(|it| it.start < cut && cut < it.name.end) {
        cut = home.name.end;
    }
    format!("…{}", escape(&masked[cut..]))
}

pub fn quote(text: &str) -> String {
    format!("'{}'", shorten(text.trim(), QUOTE_CHARS))
}

/// Quotes a line with its white space, less its first `skipped` characters.
pub(super) fn quote_from(line: &str, skipped: usize) -> String {
    let masked = secrets::mask(line);
    let (lead, rest) = masked.split_at(head(&masked, skipped).len());
    let mark = if lead.trim().is_empty() { "" } else { "…" };
    format!("'{mark}{}'", shorten(rest, QUOTE_CHARS))
}

pub fn quote_path(path: &str) -> String {
    format!("'{}'", shorten_start(path, QUOTE_CHARS))
}

/// A path for a prompt, where it must not read as markup or as a sentence.
pub fn plain_path(path: &str) -> String {
    let masked = secrets::mask(tail(path, KEPT_CHARS)).replace('\\', "/");
    tail(&masked, 120).replace(|c: char| !c.is_alphanumeric() && !"/._-+".contains(c), "_")
}

/// `text` on one line, with all that a terminal or a CI runner would act on spelled out.
///
/// It masks nothing, so alone it is for the user's own arguments and paths.
pub fn escape(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || is_invisible(c) {
            let _ = write!(safe, "{}", c.escape_default());
            continue;
        }
        // GitHub and Azure obey these anywhere in a line.
        if c == '[' && (safe.ends_with("##") || safe.ends_with("##vso")) {
            safe.push('\\');
        }
        safe.push(c);
    }
    safe
}

/// Characters that reorder or hide text, break a line, or are illegal in XML.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
        || matches!(
            c,
            '\u{feff}' | '\u{fffe}' | '\u{ffff}' | '\u{e0000}'..='\u{e007f}'
        )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::privacy::secrets::samples;

    #[test]
    fn escapes_what_a_terminal_or_a_runner_would_act_on() {
        let escaped = escape("a\x1b[2J\n\u{9b}\u{202e}é ##[error]");
        assert_eq!(escaped, r"a\u{1b}[2J\n\u{9b}\u{202e}é ##\[error]");
    }

    #[test]
    fn shortens_by_characters_at_either_end() {
        assert_eq!([shorten("äöüß", 4), shorten("äöüßé", 4)], ["äöüß", "äöü…"]);
        assert_eq!(shorten_start("äöüß", 4), "äöüß");
        assert_eq!(shorten_start("äöüßé", 4), "…üßé");
    }

    #[test]
    fn no_cut_leaves_a_name_without_its_home() {
        assert_eq!(shorten_start("/home/annika/shop/a.js", 20), "…/shop/a.js");
    }

    #[test]
    fn no_cut_shows_part_of_a_secret() {
        let text = format!("push {} to db://me:opensesame@host", samples::github());
        for width in 0..text.len() {
            let both = shorten(&text, width) + &shorten_start(&text, width);
            for part in ["q7V", "Zt41", "open", "same"] {
                assert!(!both.contains(part), "{both}");
            }
        }
    }
}
