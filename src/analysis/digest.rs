//! The little that a history needs of one run.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Report, Waste};
use crate::checks::{self, Check};
use crate::privacy::{Untrusted, masked};
use crate::trajectory::{Cause, StopReason, Usage};

#[derive(Clone, Serialize, Deserialize)]
pub struct Digest {
    pub id: Name,
    pub model: Option<Name>,
    pub workspace: Option<Name>,
    pub started_at: Option<Timestamp>,
    pub usage: Usage,
    /// If so, it says nothing about the model.
    pub was_stopped_by_the_account: bool,
    pub had_no_cache: bool,
    pub edits: usize,
    /// The cause and the cost of each.
    pub failed_edits: Vec<(Option<Cause>, Option<f64>)>,
    pub findings: Vec<Fault>,
    pub waste: Waste,
    pub rejected_cost: Option<f64>,
    /// The ids of its requests, which another session may have copied.
    pub requests: Vec<u64>,
}

/// It is stored as it is, so [`Digest::holds_a_secret`] is asked first.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Name(pub Untrusted);

#[derive(Clone, Serialize, Deserialize)]
pub struct Fault {
    /// The check's position among all.
    check: usize,
    pub is_a_problem: bool,
    pub cost: Option<f64>,
}

impl Digest {
    pub fn of(report: &Report) -> Self {
        let session = &report.session;
        let findings = report.findings.iter().filter_map(|found| {
            Some(Fault {
                check: checks::ALL.iter().position(|it| *it == found.check)?,
                is_a_problem: found.is_a_problem(),
                cost: found.cost,
            })
        });
        let failed_edits = report.failed_edits.iter();
        Self {
            id: Name(session.id.clone()),
            model: session.model.clone().map(Name),
            workspace: session.workspace.clone().map(Name),
            started_at: session.started_at,
            usage: session.usage,
            was_stopped_by_the_account: matches!(
                report.ending.stop_reason(),
                Some(StopReason::SignIn | StopReason::Billing)
            ),
            had_no_cache: report.had_no_cache,
            edits: report.totals.edits,
            failed_edits: failed_edits.map(|it| (it.cause, it.cost)).collect(),
            findings: findings.collect(),
            waste: report.totals.waste,
            rejected_cost: report.rejected_cost(),
            requests: report.lineage.requests.clone(),
        }
    }

    pub fn problems(&self) -> impl Iterator<Item = &Fault> {
        self.findings.iter().filter(|it| it.is_a_problem)
    }

    pub fn has_problem(&self) -> bool {
        self.problems().next().is_some()
    }

    /// The names of the checks that found a problem, each once.
    pub fn failing_checks(&self) -> Vec<&'static str> {
        let positions = std::collections::BTreeSet::from_iter(self.problems().map(|it| it.check));
        positions
            .into_iter()
            .map(|at| checks::ALL[at].name)
            .collect()
    }

    pub fn holds_a_secret(&self) -> bool {
        let mut names = self.model.iter().chain(&self.workspace).chain([&self.id]);
        names.any(|Name(name)| masked(name.raw()) != name.raw())
    }
}

impl Fault {
    pub fn check(&self) -> &'static Check {
        checks::ALL[self.check]
    }
}

impl From<String> for Name {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

impl From<Name> for String {
    fn from(Name(name): Name) -> Self {
        name.raw().into()
    }
}
