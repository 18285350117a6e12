//! Finding the row of the runners' table that a line of output fits.

use std::sync::{LazyLock, OnceLock};

use regex_lite::{Captures, Regex};

use super::likeness::Sketch;
use super::text::{contains_any, starts_with_any};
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
    static COMPILED: [OnceLock<Regex>; ROWS.len()] = [const { OnceLock::new() }; ROWS.len()];
    // Compiling every pattern would take longer than most reports.
    candidates(line).find_map(|at| {
        let row = &ROWS[at];
        let pattern = COMPILED[at].get_or_init(|| compile(row.pattern));
        let parts = pattern.captures(line)?;
        Some(Line { row, parts })
    })
}

/// Likewise, if the row says something that is wanted. For most lines that is quicker to rule out.
pub fn read_if(line: &str, is_wanted: impl Fn(Says) -> bool) -> Option<Line<'_>> {
    candidates(line).find(|&at| is_wanted(ROWS[at].says))?;
    read(line).filter(|it| is_wanted(it.row.says))
}

/// What a line must have to fit a row.
struct Signs {
    /// It starts with the first, which may be empty.
    literals: Vec<&'static str>,
    sketch: Sketch,
    starts_with_a_digit: bool,
    has_a_digit: bool,
}

/// The positions of the rows that the line may fit.
fn candidates(line: &str) -> impl Iterator<Item = usize> {
    static SIGNS: LazyLock<Vec<Signs>> = LazyLock::new(|| ROWS.iter().map(Signs::of).collect());
    let sketch = Sketch::default().with(line);
    let rows = SIGNS.iter().enumerate();
    rows.filter(move |(_, signs)| sketch.may_hold(signs.sketch) && signs.are_in(line))
        .map(|(at, _)| at)
}

impl Signs {
    fn of(Row { pattern, .. }: &Row) -> Self {
        let outside_marks = pattern.split(['{', '}']).step_by(2);
        let literals: Vec<&str> = outside_marks.flat_map(|it| it.split([' ', '*'])).collect();
        Self {
            sketch: literals
                .iter()
                .copied()
                .fold(Sketch::default(), Sketch::with),
            literals,
            starts_with_a_digit: starts_with_any(pattern, &["{n}", "{some}"]),
            has_a_digit: contains_any(pattern, &["{n}", "{place}"]),
        }
    }

    fn are_in(&self, line: &str) -> bool {
        let is_a_digit = |c: char| c.is_ascii_digit();
        line.starts_with(self.literals[0])
            && (!self.starts_with_a_digit || line.starts_with(is_a_digit))
            && self.literals.iter().all(|it| line.contains(it))
            && (!self.has_a_digit || line.contains(is_a_digit))
    }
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
