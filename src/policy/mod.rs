//! What runs are held to: flags, over the policy file, over the defaults.

mod file;
mod thresholds;
mod waiver;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub use file::{TEMPLATE, find};
pub use thresholds::{FailOn, Thresholds};
pub use waiver::Waived;

use self::waiver::Waiver;
use crate::checks::{Check, Expectation, Expectations, Finding, Severity};
use crate::sessions;

#[derive(Clone, Default)]
pub struct Policy {
    pub expected: Expectations,
    pub thresholds: Thresholds,
    /// `None` turns a check off.
    severities: Vec<(&'static Check, Option<Severity>)>,
    waivers: Vec<Waiver>,
}

/// The policies of one invocation.
#[derive(Default)]
pub struct Policies {
    /// The flags alone.
    flags: Policy,
    /// The flags over the file, and the file's folder.
    project: Option<(Policy, PathBuf)>,
}

impl Policies {
    pub fn new(flags: Policy, file: Option<&Path>, current_dir: &Path) -> Result<Self> {
        let read = |path| -> Result<_> {
            let root = file::root_of(path, current_dir);
            Ok((flags.clone().over(file::read(path, &root)?), root))
        };
        Ok(Self {
            project: file.map(read).transpose()?,
            flags,
        })
    }

    /// For a log that the user named.
    pub fn named(&self) -> &Policy {
        self.project
            .as_ref()
            .map_or(&self.flags, |(policy, _)| policy)
    }

    /// For a session that was found, which may be another project's.
    pub fn of_session(&self, log: &Path) -> &Policy {
        match &self.project {
            Some((policy, root)) if sessions::ran_in(log, root) => policy,
            _ => &self.flags,
        }
    }
}

impl Policy {
    pub fn expecting(expected: Expectations) -> Self {
        Self {
            expected,
            ..Self::default()
        }
    }

    /// The file that governs a folder, or the defaults if there is none.
    pub fn of_folder(folder: &Path) -> Result<Self> {
        let read = |path: PathBuf| file::read(&path, &file::root_of(&path, folder));
        find(folder).map_or(Ok(Self::default()), read)
    }

    pub fn has_file(&self) -> bool {
        self.expected
            .project
            .as_ref()
            .is_some_and(|it| it.policy_file.is_some())
    }

    /// The finding with the severity that it has here, unless its check is off.
    pub fn graded(&self, check: &Check, finding: Finding) -> Option<Finding> {
        match self.severity_of(check).filter(|_| !finding.is_binding) {
            Some(severity) => Some(Finding {
                severity: severity?,
                ..finding
            }),
            None => Some(finding),
        }
    }

    /// A waiver in force outranks one that has expired.
    pub fn waived(
        &self,
        check: &Check,
        finding: &Finding,
        workspace: Option<&str>,
    ) -> Option<Waived> {
        let fits = |it: &&Waiver| {
            !finding.is_binding && it.fits(check, finding, workspace, self.expected.root())
        };
        self.waivers.iter().filter(fits).map(Waiver::effect).max()
    }

    fn severity_of(&self, check: &Check) -> Option<Option<Severity>> {
        let (_, severity) = self.severities.iter().find(|(of, _)| *of == check)?;
        Some(*severity)
    }

    /// These flags, over a file's policy.
    fn over(self, mut file: Self) -> Self {
        let is_asked_for =
            |check: &'static Check| check.expectation().is_some_and(|it| self.expected.has(it));
        let is_gated = |check| self.thresholds.fail_on.contains(&FailOn::Check(check));
        file.severities.retain(|&(check, severity)| {
            !(is_asked_for(check) || severity.is_none() && is_gated(check))
        });
        if self.thresholds.fail_on.is_empty() {
            file.gate_what_it_expects(&self.thresholds);
        }
        Self {
            expected: self.expected.or(file.expected),
            thresholds: self.thresholds.or(file.thresholds),
            ..file
        }
    }

    /// A file gates on problems unless it says otherwise, and on all that it expects.
    fn gate_what_it_expects(&mut self, flags: &Thresholds) {
        if self.thresholds.is_empty() && flags.is_empty() {
            self.thresholds
                .fail_on
                .push(FailOn::AtLeast(Severity::Problem));
        }
        for expectation in Expectation::ALL {
            let check = expectation.check();
            let is_lowered = self
                .severity_of(check)
                .is_some_and(|it| it < Some(Severity::Problem));
            let is_covered = self.thresholds.covers(check) || flags.covers(check);
            if self.expected.has(expectation) && !is_lowered && !is_covered {
                self.thresholds.fail_on.push(FailOn::Check(check));
            }
        }
    }
}
