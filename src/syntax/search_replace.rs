//! The SEARCH/REPLACE blocks of `replace_in_file`, as the extension's current parser takes them.

use super::Fault;
use super::hunk::Hunk;

#[derive(Debug, Default)]
pub struct Replacements {
    pub hunks: Vec<Hunk>,
    /// The first thing that Cline rejects on text alone, or unless the file is empty.
    pub fault: Option<Fault>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Marker {
    Open,
    Separator,
    Close,
}

/// A marker is a whole line: three or more of its sign, then its word.
pub fn marker(line: &str) -> Option<Marker> {
    let sign = line.chars().next().filter(|sign| "-<=+>".contains(*sign))?;
    let word = line.trim_start_matches(sign);
    match (sign, word) {
        _ if line.len() - word.len() < 3 => None,
        ('-' | '<', " SEARCH" | " SEARCH>") => Some(Marker::Open),
        ('=', "") => Some(Marker::Separator),
        ('+' | '>', " REPLACE" | " REPLACE>") => Some(Marker::Close),
        _ => None,
    }
}

pub fn parse(diff: &str) -> Replacements {
    let mut blocks = Replacements::default();
    if diff.trim().is_empty() {
        blocks.fault = Some(Fault::whole("the diff is empty"));
    }
    // Filled and emptied for each block, so that a hunk takes no more memory than its text.
    let room = || String::with_capacity(diff.len());
    let (mut old, mut new, mut last_marker) = (room(), room(), Marker::Close);
    for (index, line) in diff.split('\n').enumerate() {
        let Some(marker) = marker(line) else {
            match last_marker {
                Marker::Open => old.extend([line, "\n"]),
                Marker::Separator => new.extend([line, "\n"]),
                Marker::Close => {}
            }
            continue;
        };
        let complaint = match (last_marker, marker) {
            (_, Marker::Open) => {
                old.clear();
                new.clear();
                None
            }
            (Marker::Open, Marker::Separator) => {
                old.is_empty().then_some("the SEARCH text is empty")
            }
            (Marker::Separator, Marker::Separator) => None,
            (Marker::Close, Marker::Separator) => Some("'=======' has no SEARCH marker before it"),
            (Marker::Separator, Marker::Close) => {
                blocks
                    .hunks
                    .push(Hunk::new(old.split_off(0), new.split_off(0)));
                None
            }
            (_, Marker::Close) => Some("the REPLACE marker has no '=======' before it"),
        };
        if let Some(reason) = complaint {
            let line = Some(index + 1);
            blocks.fault.get_or_insert_with(|| Fault {
                line,
                ..Fault::whole(reason)
            });
        }
        last_marker = marker;
    }
    if last_marker == Marker::Separator {
        blocks
            .hunks
            .push(Hunk::new(old.split_off(0), new.split_off(0)));
    }
    blocks
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_mixed_families_stray_text_and_a_missing_last_close() {
        let blocks = parse(
            "hi\n<<<<<<< SEARCH\na\n===\nb\n=======\n+++ REPLACE>\n--- SEARCH\nc\n=======\nd",
        );
        let pairs: Vec<_> = blocks
            .hunks
            .iter()
            .map(|s| (s.old.as_str(), s.new.as_str()))
            .collect();
        assert_eq!(
            (pairs, blocks.fault),
            (vec![("a\n", "b\n"), ("c\n", "d\n")], None)
        );
    }

    #[test]
    fn gives_the_line_of_what_cline_rejects() {
        for (diff, line) in [
            ("", None),
            ("------- SEARCH\na\n+++++++ REPLACE", Some(3)),
            ("------- SEARCH\n=======\nb\n+++++++ REPLACE", Some(2)),
            (" ------- SEARCH\na\n=======\nb\n+++++++ REPLACE", Some(3)),
        ] {
            assert_eq!(
                parse(diff).fault.map(|fault| fault.line),
                Some(line),
                "{diff}"
            );
        }
    }

    #[test]
    fn a_marker_is_the_whole_line() {
        for line in [
            "======= ",
            "=======\r",
            "==",
            "------- REPLACE",
            "// ------- SEARCH",
        ] {
            assert_eq!(marker(line), None, "{line}");
        }
    }
}
