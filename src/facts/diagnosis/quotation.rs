//! Quoted text held against a file, line by line.

use std::cell::OnceCell;
use std::cmp::Reverse;

use foldhash::HashSet;

use crate::syntax::likeness::{NEAR_TWIN, Sketch, likeness};
use crate::syntax::text;
use crate::trajectory::Content;

/// A quotation with more wrong lines than this is no slip, and each costs a pass over the file.
const MAX_TWINS: usize = 12;
/// How many lines that look alike are compared in earnest, to cite the nearest.
const CANDIDATES: usize = 8;
/// Below this, the nearest line is no help.
const RELATED: f64 = 0.5;

pub struct Quotation<'a> {
    quoted: &'a str,
    text: &'a str,
    is_whole: bool,
    lines: Vec<&'a str>,
    sketches: OnceCell<Vec<Sketch>>,
    /// How many quoted lines are not blank, and those of them that the file has nowhere.
    counted: usize,
    missing: Vec<&'a str>,
}

pub struct Mismatch {
    pub quoted: String,
    pub real: Option<RealLine>,
}

pub struct RealLine {
    /// From 1. Absent if the file is known only in part.
    pub number: Option<usize>,
    pub text: String,
}

impl<'a> Quotation<'a> {
    pub fn new(quoted: &'a str, content: &'a Content) -> Self {
        let text = content.text().unwrap_or_default();
        let lines: Vec<&str> = text::lines(text).collect();
        let mut missing: Vec<&str> = quoted
            .lines()
            .filter(|line| !line.trim().is_empty())
            .collect();
        let counted = missing.len();
        let mut absent: HashSet<&str> = missing.iter().map(|line| line.trim()).collect();
        for line in &lines {
            absent.remove(line.trim());
        }
        missing.retain(|line| absent.contains(line.trim()));
        let is_whole = content.whole_text().is_some();
        Self {
            quoted,
            text,
            is_whole,
            lines,
            sketches: OnceCell::new(),
            counted,
            missing,
        }
    }

    /// Three quarters of the lines are there, or each that is not has a near twin.
    pub fn is_close(&self) -> bool {
        let has_twin = |line: &&str| {
            self.nearest(line, 1)
                .is_some_and(|(_, likeness)| likeness >= NEAR_TWIN)
        };
        4 * self.missing.len() <= self.counted
            || self.missing.len() <= MAX_TWINS && self.missing.iter().all(has_twin)
    }

    /// Under a fifth of the lines are there.
    pub fn is_far(&self) -> bool {
        !self.lines.is_empty() && 5 * (self.counted - self.missing.len()) < self.counted
    }

    /// The first quoted line that is not in the file after those before it.
    pub fn difference(&self) -> Option<Mismatch> {
        let quoted: Vec<(usize, &str)> = text::lines_with_offsets(self.quoted).collect();
        let place = |end: usize| text::find(self.text, &self.quoted[..end]);
        let matched = quoted.partition_point(|(start, line)| place(start + line.len()).is_some());
        if self.lines.is_empty() {
            return None;
        }
        let (start, line) = *quoted.get(matched)?;
        let line = line.trim_end_matches(['\r', '\n']);
        let has_anchor = self.quoted[..start].contains(char::is_alphanumeric);
        let anchor = if has_anchor { place(start) } else { None };
        let following = anchor.map(|at| self.text[..at + start].matches('\n').count());
        let following = following.filter(|&at| at < self.lines.len());
        let related = |at: &usize| likeness(line.trim(), self.lines[*at].trim()) >= RELATED;
        let nearest = || {
            let (at, likeness) = self.nearest(line, CANDIDATES)?;
            (likeness >= RELATED).then_some(at)
        };
        let is_elsewhere = !self.missing.contains(&line);
        let at = following
            .filter(|at| is_elsewhere || related(at))
            .or_else(nearest)
            .or(following);
        let real = at.map(|at| RealLine {
            number: self.is_whole.then_some(at + 1),
            text: self.lines[at].to_owned(),
        });
        Some(Mismatch {
            quoted: line.to_owned(),
            real,
        })
    }

    /// The position of the line that is most like this one, and how like it is. Sketches pick the candidates.
    fn nearest(&self, line: &str, candidates: usize) -> Option<(usize, f64)> {
        let sketch_all = || {
            self.lines
                .iter()
                .map(|line| Sketch::of(line.trim_ascii()))
                .collect()
        };
        let (sketch, sketches) = (
            Sketch::of(line.trim_ascii()),
            self.sketches.get_or_init(sketch_all),
        );
        let overlaps = sketches.iter().map(|other| Reverse(sketch.overlap(*other)));
        let mut ranked: Vec<(Reverse<u32>, usize)> = overlaps.zip(0..).collect();
        if ranked.len() > candidates {
            ranked.select_nth_unstable(candidates);
            ranked.truncate(candidates);
        }
        ranked
            .into_iter()
            .map(|(_, at)| (at, likeness(line.trim(), self.lines[at].trim())))
            .max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0)))
    }
}
