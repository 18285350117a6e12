//! What fails the gate.

use std::str::FromStr;

use crate::checks::{self, Check, Finding, Severity};
use crate::privacy::quote;
use crate::words::nearest;

#[derive(Clone, Default)]
pub struct Thresholds {
    pub minimums: Vec<(&'static Check, f64)>,
    pub fail_on: Vec<FailOn>,
}

/// What to do with a run's work, from the mildest.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr, serde::Serialize,
)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[serde(into = "&str")]
pub enum Verdict {
    /// No fault was found. It never means that the code is right.
    Clear,
    Look,
    Stop,
}

/// The verdict, or the findings, that fail a run.
#[derive(Clone, Copy, PartialEq)]
pub enum FailOn {
    /// This one, or a worse one.
    Verdict(Verdict),
    AtLeast(Severity),
    Check(&'static Check),
}

impl Thresholds {
    pub fn is_empty(&self) -> bool {
        self.minimums.is_empty() && self.fail_on.is_empty()
    }

    /// Whether a miss of this check would fail a run.
    pub fn covers(&self, check: &'static Check) -> bool {
        self.has_minimum_for(check)
            || self.fail_on.contains(&FailOn::Check(check))
            || self
                .fail_on
                .iter()
                .any(|it| matches!(it, FailOn::Verdict(_) | FailOn::AtLeast(_)))
    }

    pub fn has_minimum_for(&self, check: &Check) -> bool {
        self.minimums.iter().any(|(gated, _)| *gated == check)
    }

    /// Takes from `other` whatever is not set here.
    pub(super) fn or(mut self, mut other: Self) -> Self {
        other
            .minimums
            .retain(|(check, _)| !self.has_minimum_for(check));
        self.minimums.extend(other.minimums);
        if self.fail_on.is_empty() {
            self.fail_on = other.fail_on;
        }
        self
    }
}

impl FailOn {
    /// A verdict is on the whole run, so it matches no single finding.
    pub fn matches(self, check: &Check, finding: &Finding) -> bool {
        match self {
            Self::Verdict(_) => false,
            Self::AtLeast(severity) => finding.severity >= severity,
            Self::Check(gated) => gated == check,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::AtLeast(severity) => severity.into_str(),
            Self::Verdict(verdict) => verdict.into_str(),
            Self::Check(check) => check.name,
        }
    }
}

impl FromStr for FailOn {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        match word.trim() {
            "stop" => Ok(Self::Verdict(Verdict::Stop)),
            "look" => Ok(Self::Verdict(Verdict::Look)),
            "problem" => Ok(Self::AtLeast(Severity::Problem)),
            "note" => Ok(Self::AtLeast(Severity::Note)),
            "cline_verdict" => Err("cline_verdict has no findings; use apply_recovery".into()),
            name => checks::named(name).map(Self::Check).map_err(|error| {
                const EXPECTED: &str = "expected stop, look, problem, note or a check";
                match nearest(name, ["stop", "look", "problem"]) {
                    Some(meant) => {
                        format!("{EXPECTED}, not {}; did you mean '{meant}'?", quote(name))
                    }
                    None => format!("{EXPECTED}, but {error}"),
                }
            }),
        }
    }
}
