//! A terminal's text without what breaks its words apart, and the way back to the places in the original.

use std::borrow::Cow;
use std::ops::Range;

/// A terminal is at least this wide, so a shorter line was not wrapped.
const NARROWEST: usize = 40;

pub struct Flat<'a> {
    pub text: Cow<'a, str>,
    /// Each place in `text` at which something was left out, and how much had been left out by then.
    cuts: Vec<(usize, usize)>,
}

impl<'a> Flat<'a> {
    pub fn without_colours(text: &'a str) -> Self {
        Self::without(
            text,
            memchr::memchr_iter(0x1b, text.as_bytes()).map(|at| at..at + escape_len(&text[at..])),
        )
    }

    /// Also joins each long line to the next.
    pub fn unwrapped(text: &'a str) -> Self {
        let mut line_start = 0;
        let gap = |at: usize| {
            if text.as_bytes()[at] == 0x1b {
                return Some(at..at + escape_len(&text[at..]));
            }
            let line = &text[std::mem::replace(&mut line_start, at + 1)..at];
            let kept = line.trim_end_matches('\r');
            (line.len() >= NARROWEST).then(|| at - (line.len() - kept.len())..at + 1)
        };
        Self::without(
            text,
            memchr::memchr2_iter(0x1b, b'\n', text.as_bytes()).filter_map(gap),
        )
    }

    fn without(text: &'a str, gaps: impl Iterator<Item = Range<usize>>) -> Self {
        let (mut flat, mut cuts, mut from) = (String::new(), Vec::new(), 0);
        for gap in gaps {
            flat += &text[from..gap.start.max(from)];
            from = gap.end.max(from);
            cuts.push((flat.len(), from - flat.len()));
        }
        let text = match cuts.is_empty() {
            true => text.into(),
            false => (flat + &text[from..]).into(),
        };
        Self { text, cuts }
    }

    /// The stretch of the original that a stretch of this text stands for.
    pub fn original(&self, at: Range<usize>) -> Range<usize> {
        let left_out = |place: usize| {
            let passed = self.cuts.partition_point(|&(cut, _)| cut <= place);
            passed.checked_sub(1).map_or(0, |last| self.cuts[last].1)
        };
        at.start + left_out(at.start)..at.end + left_out(at.end.saturating_sub(1).max(at.start))
    }

    pub fn is_cut_within(&self, at: &Range<usize>) -> bool {
        self.original(at.clone()).len() > at.len()
    }

    /// Whether something was left out just before this place.
    pub fn is_cut_at(&self, place: usize) -> bool {
        self.cuts
            .binary_search_by_key(&place, |&(cut, _)| cut)
            .is_ok()
    }
}

/// The length of the colour code or cursor movement that `text` starts with.
fn escape_len(text: &str) -> usize {
    let Some(rest) = text.as_bytes()[1..].strip_prefix(b"[") else {
        return 1;
    };
    let parameters = rest
        .iter()
        .take_while(|byte| (0x20..0x40).contains(*byte))
        .count();
    2 + parameters + usize::from(rest.get(parameters).is_some_and(u8::is_ascii_alphabetic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_that_a_terminal_broke_is_found_whole() {
        let text = format!("{} \x1b[1man\x1b[0mni\r\nka.\nshort\nlines", "x".repeat(40));
        let flat = Flat::unwrapped(&text);
        let at = flat.text.find("annika").unwrap();
        assert_eq!(&text[flat.original(at..at + 6)], "an\x1b[0mni\r\nka");
        assert!(flat.text.ends_with("annika.\nshort\nlines"));
    }
}
