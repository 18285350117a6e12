//! What a check returns. All text in it is safe to print.

use std::borrow::Cow;

use crate::trajectory::File;
use crate::words::{quote, quote_path, shorten_start};

#[derive(Default)]
pub struct Assessment {
    /// The check's line in the report, if it has one whatever it finds.
    pub reading: Option<Reading>,
    pub findings: Vec<Finding>,
}

#[derive(Debug)]
pub struct Reading {
    pub cell: Cell,
    /// Why the cell is what it is.
    pub detail: Option<String>,
    /// The numbers behind it, for `--verbose`.
    pub counts: Vec<(&'static str, usize)>,
    /// A line for the top of the report.
    pub preface: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    /// A score that passes at 1 and fails below.
    Grade(f64),
    /// The share of the user's expectations that was met. Less than all is not called a failure.
    Share(f64),
    /// Shown as a failing 0, but nothing was graded, so the gate skips it.
    Absent,
    NotApplicable,
    /// The user gave nothing to score against.
    NotAsked,
    Status(Status),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Status {
    Applied,
    Rejected,
    NoVerdict,
    Ran { success: Option<bool> },
    NotRun,
    NotApplicable,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub severity: Severity,
    /// What happened, in our own words only, so that it may be passed to a model.
    pub what: Cow<'static, str>,
    /// The log's words that show it.
    pub evidence: Option<String>,
    pub call: Option<usize>,
    pub file: Option<String>,
    pub blame: Blame,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Waste or style.
    Note,
    /// The work is probably damaged or unfinished, or the user was misled.
    Problem,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blame {
    Agent,
    /// No instruction to the model would have helped.
    Cline,
}

impl Reading {
    pub fn new(cell: Cell) -> Self {
        Self {
            cell,
            detail: None,
            counts: Vec::new(),
            preface: None,
        }
    }

    pub fn because(self, detail: impl Into<String>) -> Self {
        Self {
            detail: Some(detail.into()),
            ..self
        }
    }

    pub fn counting(self, counts: &[(&'static str, usize)]) -> Self {
        Self {
            counts: counts.to_vec(),
            ..self
        }
    }

    pub fn with(self, findings: impl IntoIterator<Item = Finding>) -> Assessment {
        Assessment {
            reading: Some(self),
            findings: findings.into_iter().collect(),
        }
    }

    pub fn alone(self) -> Assessment {
        self.with([])
    }
}

impl Cell {
    pub fn value(self) -> Option<f64> {
        match self {
            Self::Absent => Some(0.0),
            graded => graded.gated_value(),
        }
    }

    pub fn gated_value(self) -> Option<f64> {
        match self {
            Self::Grade(value) | Self::Share(value) => Some(value),
            _ => None,
        }
    }

    /// `75/100`, `n/a` or a status.
    pub fn text(self) -> String {
        match (self, self.value()) {
            // The nudge keeps a half, such as 0.285, from rounding down for want of binary digits.
            (_, Some(value)) => format!("{}/100", (value * 100.0 + 1e-9).round()),
            (Self::Status(status), _) => status.word().into(),
            _ => "n/a".into(),
        }
    }

    pub fn verdict(self) -> Option<&'static str> {
        match self {
            Self::Grade(1.0) | Self::Share(1.0) => Some("PASS"),
            Self::Grade(_) | Self::Absent => Some("FAIL"),
            Self::NotApplicable => Some("n/a"),
            Self::Share(_) | Self::NotAsked | Self::Status(_) => None,
        }
    }
}

impl Status {
    pub fn word(self) -> &'static str {
        match self {
            Self::Applied => "applied",
            Self::Rejected => "rejected",
            Self::NoVerdict => "no verdict",
            Self::Ran { .. } => "ran",
            Self::NotRun => "not run",
            Self::NotApplicable => "n/a",
        }
    }
}

impl Finding {
    pub fn new(severity: Severity, what: impl Into<Cow<'static, str>>) -> Self {
        Self {
            severity,
            what: what.into(),
            evidence: None,
            call: None,
            file: None,
            blame: Blame::Agent,
        }
    }

    pub fn problem(what: impl Into<Cow<'static, str>>) -> Self {
        Self::new(Severity::Problem, what)
    }

    pub fn note(what: impl Into<Cow<'static, str>>) -> Self {
        Self::new(Severity::Note, what)
    }

    pub fn at(self, call: usize) -> Self {
        Self {
            call: Some(call),
            ..self
        }
    }

    pub fn in_file<'a>(self, file: impl Into<Option<&'a File>>) -> Self {
        Self {
            file: file.into().map(|file| shorten_start(&file.spelling, 1000)),
            ..self
        }
    }

    pub fn quoting(self, text: &str) -> Self {
        if text.is_empty() {
            self
        } else {
            self.shown_by(quote(text))
        }
    }

    /// For evidence in which the log's text is already quoted.
    pub fn shown_by(self, evidence: String) -> Self {
        Self {
            evidence: Some(evidence),
            ..self
        }
    }

    pub fn message(&self) -> String {
        match &self.evidence {
            Some(evidence) => format!("{}: {evidence}", self.what),
            None => self.what.to_string(),
        }
    }

    /// `call 3: 'calc.py'`, or as much of it as is known.
    pub fn place(&self) -> String {
        let parts = [
            self.call.map(|call| format!("call {call}")),
            self.file.as_deref().map(quote_path),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(": ")
    }
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Problem => "problem",
        }
    }
}

pub fn share(part: usize, whole: usize) -> f64 {
    part as f64 / whole as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_round_half_up() {
        assert_eq!(
            [(1, 8), (57, 200), (2, 3)].map(|(a, b)| Cell::Grade(share(a, b)).text()),
            ["13/100", "29/100", "67/100"]
        );
    }
}
