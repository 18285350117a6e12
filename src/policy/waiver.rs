//! An `[[accept]]` entry: findings that a team has looked at, and lives with.

use jiff::ZonedDateTime;
use jiff::civil::Date;

use crate::checks::{Check, Finding};
use crate::privacy::Untrusted;
use crate::syntax::path_pattern::PathPattern;

#[derive(Clone)]
pub struct Waiver {
    pub check: &'static Check,
    pub text: Option<String>,
    pub file: Option<PathPattern>,
    pub reason: Untrusted,
    /// Its last day.
    pub until: Option<Date>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Waived {
    /// With the waiver's last day.
    Expired(Date),
    /// With the reason.
    Accepted(Untrusted),
}

impl Waiver {
    pub fn fits(
        &self,
        check: &Check,
        finding: &Finding,
        workspace: Option<&str>,
        root: Option<&str>,
    ) -> bool {
        let is_in = |pattern: &PathPattern| {
            finding
                .file
                .as_ref()
                .is_some_and(|file| pattern.covers(file.raw(), workspace, root))
        };
        self.check == check
            && self.text.as_ref().is_none_or(|text| finding.mentions(text))
            && self.file.as_ref().is_none_or(is_in)
    }

    pub fn effect(&self) -> Waived {
        match self
            .until
            .filter(|&last| last < ZonedDateTime::now().date())
        {
            Some(last) => Waived::Expired(last),
            None => Waived::Accepted(self.reason.clone()),
        }
    }
}
