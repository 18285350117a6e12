//! Holds reports to minimum scores and to the absence of findings.

use std::str::FromStr;

use super::{Attempt, Report, Reported};
use crate::checks::{self, Cell, Check, Severity};

pub struct Policy {
    pub minimums: Vec<(&'static Check, f64)>,
    pub fail_on: Vec<FailOn>,
}

/// The findings that fail a run.
#[derive(Clone, Copy, PartialEq)]
pub enum FailOn {
    AtLeast(Severity),
    Check(&'static Check),
}

/// In order of precedence among several runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Pass,
    /// Nothing was verified.
    Error,
    Fail,
}

pub struct Gate {
    pub name: &'static str,
    pub test: Test,
}

pub enum Test {
    /// `actual` is absent when the score does not apply.
    Minimum { minimum: f64, actual: Option<f64> },
    /// A line for each finding, or nothing if there was no call to look at.
    NoFindings(Option<Vec<String>>),
}

pub struct GatedRun {
    pub attempt: Attempt,
    pub gates: Vec<Gate>,
    pub verdict: Verdict,
    /// Why nothing was verified.
    pub error: Option<String>,
}

impl Policy {
    pub fn judge(&self, attempt: Attempt) -> GatedRun {
        let gates = attempt
            .as_ref()
            .map(|report| self.gates(report))
            .unwrap_or_default();
        let failed = gates.iter().any(|gate| gate.passed() == Some(false));
        let error = match &attempt {
            Err(unreadable) => Some(unreadable.error.clone()),
            Ok(report) if report.is_cut_off() => Some("the log is cut off; gate it once Cline has finished".into()),
            Ok(_) if failed => None,
            Ok(report) if !self.fail_on.is_empty() && !report.unread.is_empty() => {
                Some("a sub-agent's log could not be read".into())
            }
            Ok(_) if gates.iter().any(|gate| gate.passed().is_some()) => None,
            Ok(report) if report.totals.calls == 0 => {
                Some("the run made no tool call; --expected TOOL with --min-tool-selection 1 fails such a run".into())
            }
            Ok(_) => {
                Some("every gated score is n/a on this run; add --fail-on problem, which applies to any run".into())
            }
        };
        let verdict = match (&error, failed) {
            (Some(_), _) => Verdict::Error,
            (None, true) => Verdict::Fail,
            (None, false) => Verdict::Pass,
        };
        GatedRun {
            attempt,
            gates,
            verdict,
            error,
        }
    }

    fn gates(&self, report: &Report) -> Vec<Gate> {
        let minimums = self.minimums.iter().map(|&(check, minimum)| {
            let actual = report.cell(check).and_then(Cell::gated_value);
            Gate {
                name: check.name,
                test: Test::Minimum { minimum, actual },
            }
        });
        let findings = self.fail_on.iter().map(|fail_on| {
            let found = report
                .findings
                .iter()
                .filter(|found| fail_on.matches(found));
            let lines: Vec<String> = found.map(Reported::named_line).collect();
            let looked = report.totals.calls > 0 || !lines.is_empty();
            Gate {
                name: fail_on.name(),
                test: Test::NoFindings(looked.then_some(lines)),
            }
        });
        minimums.chain(findings).collect()
    }
}

impl Gate {
    /// `None` if the gate was skipped.
    pub fn passed(&self) -> Option<bool> {
        match &self.test {
            Test::Minimum { minimum, actual } => actual.map(|actual| actual >= *minimum),
            Test::NoFindings(lines) => lines.as_ref().map(Vec::is_empty),
        }
    }

    pub fn verdict(&self) -> &'static str {
        self.passed()
            .map_or("skip", |passed| if passed { "pass" } else { "fail" })
    }
}

impl FailOn {
    pub fn matches(self, found: &Reported) -> bool {
        match self {
            Self::AtLeast(severity) => found.finding.severity >= severity,
            Self::Check(check) => found.check == check,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::AtLeast(severity) => severity.name(),
            Self::Check(check) => check.name,
        }
    }
}

impl FromStr for FailOn {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        match word.trim() {
            "problem" => Ok(Self::AtLeast(Severity::Problem)),
            "note" => Ok(Self::AtLeast(Severity::Note)),
            "cline_verdict" => Err("cline_verdict has no findings; use apply_recovery".into()),
            name => checks::named(name)
                .map(Self::Check)
                .map_err(|error| format!("expected problem, note or a check, but {error}")),
        }
    }
}

impl Verdict {
    pub fn overall(runs: &[GatedRun]) -> Self {
        runs.iter()
            .map(|run| run.verdict)
            .max()
            .unwrap_or(Self::Error)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Error => "error",
            Self::Fail => "fail",
        }
    }
}
