//! Cutting and comparing plain text.

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use memchr::memmem;

/// At most the first `chars` characters of `text`.
pub fn head(text: &str, chars: usize) -> &str {
    if text.len() <= chars {
        return text;
    }
    if text.as_bytes()[..chars].is_ascii() {
        return &text[..chars];
    }
    let end = text.char_indices().nth(chars);
    end.map_or(text, |(end, _)| &text[..end])
}

/// At most the last `chars` characters of `text`.
pub fn tail(text: &str, chars: usize) -> &str {
    let before = text.char_indices().nth_back(chars);
    before.map_or(text, |(at, c)| &text[at + c.len_utf8()..])
}

pub fn first_line(text: &str) -> &str {
    text.trim_start().lines().next().unwrap_or_default()
}

pub fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `text` with no white space at all.
pub fn squeezed(text: &str) -> String {
    let mut squeezed = String::with_capacity(text.len());
    if text.is_ascii() {
        squeezed.extend(text.split_ascii_whitespace());
    } else {
        squeezed.extend(text.split_whitespace());
    }
    squeezed
}

pub fn starts_with_any(text: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| text.starts_with(start))
}

pub fn contains_any(text: &str, pieces: &[&str]) -> bool {
    pieces.iter().any(|piece| text.contains(piece))
}

/// For many pieces in long texts. Vector instructions do the searching, so the automaton is one that is quick to build.
pub fn search_for(pieces: impl IntoIterator<Item = impl AsRef<[u8]>>) -> AhoCorasick {
    let built = AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostFirst)
        .kind(Some(AhoCorasickKind::ContiguousNFA))
        .build(pieces);
    built.expect("the pieces are constants, and few")
}

/// Like `str::find`, and several times as fast on a long text.
pub fn find(text: &str, piece: &str) -> Option<usize> {
    // Preparing to search for a long piece takes longer than the search, and its start nearly always decides.
    const SHORT: usize = 32;
    let (text, piece) = (text.as_bytes(), piece.as_bytes());
    let first = memmem::find(text, &piece[..piece.len().min(SHORT)])?;
    if text[first..].starts_with(piece) {
        return Some(first);
    }
    Some(first + memmem::find(&text[first..], piece)?)
}

pub fn rfind(text: &str, piece: &str) -> Option<usize> {
    // Searching backwards is slow, so it is only done where the piece is sure to be.
    let first = find(text, piece)?;
    Some(first + memmem::rfind(&text.as_bytes()[first..], piece.as_bytes())?)
}

/// Like `str::lines`, and faster on a long text.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    lines_with_offsets(text).map(|(_, line)| match line.strip_suffix('\n') {
        Some(line) => line.strip_suffix('\r').unwrap_or(line),
        None => line,
    })
}

/// Each line with its line break, and the offset at which it starts.
pub fn lines_with_offsets(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
    ends.chain([text.len()]).scan(0, |next, end| {
        let start = std::mem::replace(next, end);
        (start < end).then(|| (start, &text[start..end]))
    })
}

/// More backticks than any run of them in the text, so that nothing in it can close the fence.
pub fn fence_for(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_piece_is_found_behind_one_that_starts_alike() {
        let start = "é".repeat(20);
        let text = format!("{start}a {start}b");
        assert_eq!(find(&text, &format!("{start}b")), Some(42));
        assert_eq!(find(&text, &format!("{start}c")), None);
    }

    #[test]
    fn cuts_by_characters() {
        assert_eq!([head("äöü", 2), head("äöü", 3)], ["äö", "äöü"]);
        assert_eq!([head("abä", 2), head("aäb", 2)], ["ab", "aä"]);
        assert_eq!([tail("äöü", 2), tail("äöü", 3)], ["öü", "äöü"]);
    }
}
