//! Finding the row of the runners' table that a line of output fits.

use std::sync::{LazyLock, OnceLock};

use aho_corasick::AhoCorasick;
use regex_lite::{Captures, Regex};

use crate::knowledge::runners::{MARKS, ROWS, Row, Says};

pub struct Line<'t> {
    pub row: &'static Row,
    parts: Captures<'t>,
}

impl<'t> Line<'t> {
    pub fn count(&self, mark: &str) -> Option<u32> {
        self.parts.name(mark)?.as_str().parse().ok()
    }

    pub fn name(&self) -> Option<&'t str> {
        Some(self.parts.name("name")?.as_str())
    }
}

/// The line is trimmed, and free of colour codes.
pub fn read(line: &str) -> Option<Line<'_>> {
    // Compiling every pattern would take longer than most reports, so one is compiled when a line has its key.
    static KEYS: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let mut builder = AhoCorasick::builder();
        builder.kind(Some(aho_corasick::AhoCorasickKind::ContiguousNFA));
        let keys = ROWS.iter().map(|row| {
            literals(row.pattern)
                .max_by_key(|it| it.len())
                .unwrap_or_default()
        });
        builder.build(keys).expect("the patterns are constants")
    });
    static COMPILED: [OnceLock<Regex>; ROWS.len()] = [const { OnceLock::new() }; ROWS.len()];

    let mut candidates: Vec<usize> = KEYS
        .find_overlapping_iter(line)
        .map(|it| it.pattern().as_usize())
        .collect();
    candidates.sort_unstable();
    candidates.dedup();
    candidates.retain(|&at| literals(ROWS[at].pattern).all(|it| line.contains(it)));
    candidates.into_iter().find_map(|at| {
        let row = &ROWS[at];
        let parts = COMPILED[at]
            .get_or_init(|| compile(row.pattern))
            .captures(line)?;
        Some(Line { row, parts })
    })
}

pub fn says(line: &str) -> Option<Says> {
    Some(read(line)?.row.says)
}

/// The pieces of text that a line must hold to fit the pattern.
fn literals(pattern: &str) -> impl Iterator<Item = &str> {
    let outside_marks = pattern.split(['{', '}']).step_by(2);
    outside_marks.flat_map(|it| it.split([' ', '*']))
}

fn compile(pattern: &str) -> Regex {
    let mut source = String::from("^");
    for (at, piece) in pattern.split(['{', '}']).enumerate() {
        if at % 2 == 0 {
            source += &regex_lite::escape(piece)
                .replace(r"\*", ".*")
                .replace(' ', r"\s+");
        } else {
            source += MARKS
                .iter()
                .find(|(mark, _)| *mark == piece)
                .expect("a known mark")
                .1;
        }
    }
    Regex::new(&(source + "$")).expect("the patterns are constants")
}
