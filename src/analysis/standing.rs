//! The ledger's answer to "was the work tested?", as positions among a report's verifications.

use super::{VerificationSummary, Work};
use crate::facts::Before;

impl Work {
    /// The runs whose failure stands.
    pub fn failures(&self) -> impl Iterator<Item = (&VerificationSummary, Before)> {
        self.standing
            .failures
            .iter()
            .map(|it| (&self.trials[it.at], it.before))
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
