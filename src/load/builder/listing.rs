//! The ways in which Cline's read tools show a file.

use super::mentions;
use crate::syntax::source;
use crate::syntax::text::{self, rfind};
use crate::trajectory::Content;

/// The most that is taken for a note below the last numbered line.
const MAX_FOOTER_LINES: usize = 3;
const ALREADY_READ: &str = "[File already read]";
const TRUNCATED: &str = "\n\n---\n\n[FILE TRUNCATED:";

/// A read that asked for all of the file, or whose footer says how much it shows.
pub fn of_file(text: &str) -> Content {
    let text = &*mentions::undone(text);
    let text = match text.strip_prefix(ALREADY_READ) {
        Some(rest) => rest.split_once('\n').map_or("", |(_, file)| file),
        None => text,
    };
    let cut = rfind(text, TRUNCATED);
    let (text, is_truncated) = (&text[..cut.unwrap_or(text.len())], cut.is_some());
    match without_numbers(text) {
        Some(listing) if listing.is_whole && !is_truncated => Content::whole(listing.text),
        Some(listing) => Content::part(listing.text),
        None if is_truncated || text::find(text, mentions::POINTER).is_some() => {
            Content::part(text)
        }
        None => Content::whole(text),
    }
}

/// A read of some lines, where nothing says whether more follow.
pub fn of_range(text: &str) -> Content {
    Content::part(without_numbers(text).map_or(text.into(), |listing| listing.text))
}

struct Unnumbered {
    text: String,
    is_whole: bool,
}

/// `None` unless the lines are numbered in order, from the first to the footer.
fn without_numbers(listing: &str) -> Option<Unnumbered> {
    let (first, _) = source::numbered(listing.lines().next()?)?;
    let (mut text, mut is_whole) = (String::with_capacity(listing.len()), first == 1);
    let mut lines = text::lines(listing).peekable();
    for expected in first..u64::MAX {
        let numbered = lines.peek().and_then(|line| source::numbered(line));
        let Some((_, line)) = numbered.filter(|(number, _)| *number == expected) else {
            break;
        };
        is_whole &= !line.ends_with(" [line truncated]");
        text.extend([line, "\n"]);
        lines.next();
    }
    let footer: Vec<&str> = lines.take(MAX_FOOTER_LINES + 1).collect();
    is_whole &= !footer.iter().any(|line| line.contains("Showing lines"));
    (footer.len() <= MAX_FOOTER_LINES).then_some(Unnumbered { text, is_whole })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_a_whole_file_from_a_part() {
        for (listing, content) in [
            ("a\r\nb", Content::whole("a\nb")),
            (" 1 | a\n 2 | ", Content::whole("a\n\n")),
            ("1 | a\n\n(File has 1 lines total.)", Content::whole("a\n")),
            ("7 | a\n\n(File has 7 lines total.)", Content::part("a\n")),
            (
                "1 | a\n\n[Showing lines 1-1 of 9. Read on.]",
                Content::part("a\n"),
            ),
            (
                "1 | a [line truncated]",
                Content::part("a [line truncated]\n"),
            ),
            ("a\n\n---\n\n[FILE TRUNCATED: 1 MB]", Content::part("a")),
        ] {
            assert_eq!(of_file(listing), content, "{listing}");
        }
        assert_eq!(of_range("1 | a"), Content::part("a\n"));
    }
}
