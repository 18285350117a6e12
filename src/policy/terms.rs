//! One policy: what it expects, what fails it, and how it grades and accepts findings.

use super::waiver::Waiver;
use super::{FailOn, Thresholds, Waived};
use crate::checks::{self, Check, Expectations, Finding, Severity};

#[derive(Clone, Default)]
pub struct Policy {
    pub expected: Expectations,
    pub thresholds: Thresholds,
    /// `None` turns a check off.
    pub(super) severities: Vec<(&'static Check, Option<Severity>)>,
    pub(super) waivers: Vec<Waiver>,
}

impl Policy {
    pub fn expecting(expected: Expectations) -> Self {
        Self {
            expected,
            ..Self::default()
        }
    }

    pub fn has_file(&self) -> bool {
        self.expected
            .project
            .as_ref()
            .is_some_and(|it| it.policy_file.is_some())
    }

    /// The finding with the severity that it has here, unless its check is off.
    pub fn graded(&self, check: &Check, finding: Finding) -> Option<Finding> {
        match self.severity_of(check) {
            Some(severity) if !finding.is_binding => Some(Finding {
                severity: severity?,
                ..finding
            }),
            _ => Some(finding),
        }
    }

    /// Whether nothing that the check finds would be reported. The policy cannot turn off its own protection.
    pub fn turns_off(&self, check: &Check) -> bool {
        self.severity_of(check) == Some(None)
            && check.expectation() != Some(crate::checks::Expectation::Protected)
    }

    /// Turns off a check that finds only notes, unless this policy grades it.
    pub fn without_the_notes_of(&self, check: &'static Check) -> Self {
        let mut policy = self.clone();
        if self.severity_of(check).is_none() {
            policy.severities.push((check, None));
        }
        policy
    }

    /// A waiver in force outranks one that has expired.
    pub fn waived(
        &self,
        check: &Check,
        finding: &Finding,
        workspace: Option<&str>,
    ) -> Option<Waived> {
        if finding.is_binding {
            return None;
        }
        let root = self.expected.root();
        let fitting = self
            .waivers
            .iter()
            .filter(|it| it.fits(check, finding, workspace, root));
        fitting.map(Waiver::effect).max()
    }

    fn severity_of(&self, check: &Check) -> Option<Option<Severity>> {
        let (_, severity) = self.severities.iter().find(|(of, _)| *of == check)?;
        Some(*severity)
    }

    /// Merges these flags with a file's policy. The flags win.
    pub(super) fn over(self, mut file: Self) -> Self {
        // The file cannot lower a check that a flag asks for, nor turn off one that a flag gates on.
        file.severities.retain(|&(check, severity)| {
            let is_asked_for = check.expectation().is_some_and(|it| self.expected.has(it));
            let is_gated = self.thresholds.fail_on.contains(&FailOn::Check(check));
            !(is_asked_for || severity.is_none() && is_gated)
        });
        let expected_by_the_file = file.expected.clone();
        let mut policy = Self {
            expected: self.expected.or(file.expected),
            thresholds: self.thresholds.or(file.thresholds),
            ..file
        };
        policy.gate_on(&expected_by_the_file);
        policy
    }

    /// A file gates on problems unless something says otherwise, and always on all that it expects.
    fn gate_on(&mut self, expected: &Expectations) {
        if self.thresholds.is_empty() {
            self.thresholds
                .fail_on
                .push(FailOn::AtLeast(Severity::Problem));
        }
        for (expectation, check) in checks::expecting() {
            let is_lowered = self
                .severity_of(check)
                .is_some_and(|it| it < Some(Severity::Problem));
            if expected.has(expectation) && !is_lowered && !self.thresholds.covers(check) {
                self.thresholds.fail_on.push(FailOn::Check(check));
            }
        }
    }
}
