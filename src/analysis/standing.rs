//! The ledger's answer to "was the work tested?", as positions among a report's verifications.

use super::{VerificationSummary, Work};
use crate::facts::{Ledger, Moment, NeedsRetest, VerificationResult};
use crate::syntax::shell::VerificationKind;

pub struct StandingSummary {
    failures: Vec<(usize, Before)>,
    on_unchanged_code: Option<usize>,
    passing_suite: Option<usize>,
    /// The first that came after the last change to code.
    first_current: usize,
}

/// How what fails now went on the unchanged code.
#[derive(Clone, Copy, PartialEq)]
pub enum Before {
    Passed,
    Failed,
    Unknown,
}

impl StandingSummary {
    pub fn of(facts: &Ledger) -> Self {
        let all = &facts.verifications;
        let last = facts.last_change_to_code(Moment::END).map(|it| it.moment);
        let first = facts
            .revisions
            .iter()
            .find(|it| it.needs_retest == NeedsRetest::Yes)
            .map(|it| it.moment);
        let first_current = all.partition_point(|it| Some(it.moment) < last);
        let unchanged = all.partition_point(|it| first.is_none_or(|first| it.moment < first));
        let on_unchanged_code = all[..unchanged]
            .iter()
            .rposition(|it| it.kind == VerificationKind::Test);
        let failing = facts
            .failing_at(Moment::END)
            .and_then(|f| all.iter().position(|it| std::ptr::eq(it, f)));
        let before = |at: usize| match on_unchanged_code.map(|it| &all[it]) {
            _ if at < unchanged => Before::Failed,
            Some(it) if it.kind == all[at].kind && it.verdict == VerificationResult::Passed => {
                Before::Passed
            }
            _ => Before::Unknown,
        };
        let test = all.iter().rposition(|it| it.kind == VerificationKind::Test);
        Self {
            failures: Vec::from_iter(failing.map(|at| (at, before(at)))),
            on_unchanged_code,
            passing_suite: test.filter(|&at| {
                at >= first_current
                    && !all[at].is_partial
                    && all[at].verdict == VerificationResult::Passed
            }),
            first_current,
        }
    }
}

impl Work {
    /// The runs whose failure stands.
    pub fn failures(&self) -> impl Iterator<Item = (&VerificationSummary, Before)> {
        self.standing
            .failures
            .iter()
            .map(|&(at, before)| (&self.trials[at], before))
    }

    pub fn run_on_unchanged_code(&self) -> Option<&VerificationSummary> {
        self.trials.get(self.standing.on_unchanged_code?)
    }

    /// The pass of the whole suite on the code as it was left.
    pub fn passing_suite(&self) -> Option<&VerificationSummary> {
        self.trials.get(self.standing.passing_suite?)
    }

    pub fn since_the_last_change(&self) -> impl DoubleEndedIterator<Item = &VerificationSummary> {
        self.trials[self.standing.first_current..]
            .iter()
            .filter(|it| !it.is_the_editors)
    }
}
