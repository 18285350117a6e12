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
    /// The last day on which it holds.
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
        self.check == check
            && self.text.as_ref().is_none_or(|text| finding.mentions(text))
            && match (&self.file, &finding.file) {
                (None, _) => true,
                (Some(pattern), Some(file)) => pattern.covers(file.raw(), workspace, root),
                (Some(_), None) => false,
            }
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
