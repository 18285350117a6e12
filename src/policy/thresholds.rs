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

/// The findings that fail a run.
#[derive(Clone, Copy, PartialEq)]
pub enum FailOn {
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
                .any(|it| matches!(it, FailOn::AtLeast(_)))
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
    pub fn matches(self, check: &Check, finding: &Finding) -> bool {
        match self {
            Self::AtLeast(severity) => finding.severity >= severity,
            Self::Check(gated) => gated == check,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::AtLeast(severity) => severity.into_str(),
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
            name if nearest(name, ["problem"]).is_some() && checks::named(name).is_err() => {
                Err(format!(
                    "expected problem, note or a check, not {}; did you mean 'problem'?",
                    quote(name)
                ))
            }
            name => checks::named(name)
                .map(Self::Check)
                .map_err(|error| format!("expected problem, note or a check, but {error}")),
        }
    }
}
