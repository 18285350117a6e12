//! The trials of one scenario in one arm, summed up.

use super::arm::Arm;
use super::trial::{Trial, TrialResult};
use crate::analysis::history::{Recurrence, problems_in};
use crate::privacy::escape;
use crate::trajectory::Usage;

/// It has at least one trial.
pub struct Series<'a> {
    pub scenario: &'a str,
    pub arm: Arm<'a>,
    pub trials: Vec<Trial>,
}

/// A scenario that did not run.
#[derive(serde::Serialize)]
pub struct Skipped {
    pub scenario: String,
    pub reason: String,
}

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Consistency {
    Pass,
    Flaky,
    Fail,
    /// Every trial ended on an error that was not the model's.
    Error,
}

impl Series<'_> {
    /// Absent if none was asked for and no log names it.
    pub fn model(&self) -> Option<String> {
        let logged = self
            .trials
            .iter()
            .find_map(|trial| trial.report.as_ref()?.session.model.as_ref());
        self.arm
            .model
            .map(escape)
            .or(logged.map(|model| model.shortened(100)))
    }

    pub fn count(&self, verdict: TrialResult) -> usize {
        self.trials
            .iter()
            .filter(|trial| trial.verdict == verdict)
            .count()
    }

    /// The trials that did not end on an error.
    pub fn counted(&self) -> usize {
        self.trials.len() - self.count(TrialResult::Error)
    }

    /// An error counts against it, so that a gate cannot pass on a few trials that were left.
    pub fn share_passed(&self) -> f64 {
        self.count(TrialResult::Passed) as f64 / self.trials.len() as f64
    }

    pub fn k(&self) -> usize {
        self.counted().clamp(1, 3)
    }

    pub fn pass_at_1(&self) -> f64 {
        all_among(self.count(TrialResult::Passed), self.counted().max(1), 1)
    }

    /// The chance that at least one of k trials passes.
    pub fn pass_at_k(&self) -> f64 {
        1.0 - all_among(
            self.counted().max(1) - self.count(TrialResult::Passed),
            self.counted().max(1),
            self.k(),
        )
    }

    /// The chance that all of k trials pass.
    pub fn pass_all_k(&self) -> f64 {
        all_among(
            self.count(TrialResult::Passed),
            self.counted().max(1),
            self.k(),
        )
    }

    pub fn status(&self) -> Consistency {
        match self.count(TrialResult::Passed) {
            0 if self.counted() == 0 => Consistency::Error,
            0 => Consistency::Fail,
            passes if passes == self.counted() => Consistency::Pass,
            _ => Consistency::Flaky,
        }
    }

    pub fn usage(&self) -> Usage {
        self.trials
            .iter()
            .flat_map(|trial| &trial.report)
            .map(|report| report.session.usage)
            .sum()
    }

    pub fn seconds(&self) -> f64 {
        self.trials.iter().map(|trial| trial.seconds).sum()
    }

    /// The checks that found problems, most frequent first.
    pub fn problems(&self) -> Vec<Recurrence> {
        let reports = self.trials.iter().flat_map(|trial| &trial.report);
        problems_in(reports)
    }
}

/// C(some, k) / C(all, k): the chance that `k` draws from `all` are all among `some`.
fn all_among(some: usize, all: usize, k: usize) -> f64 {
    (0..k)
        .map(|drawn| some.saturating_sub(drawn) as f64 / (all - drawn) as f64)
        .product()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn three_passes_in_ten_are_no_sure_thing() {
        assert_eq!(
            format!(
                "{:.3} {:.4}",
                1.0 - all_among(7, 10, 3),
                all_among(3, 10, 3)
            ),
            "0.708 0.0083"
        );
        assert_eq!(
            [all_among(2, 3, 3), all_among(3, 3, 3), all_among(1, 2, 1)],
            [0.0, 1.0, 0.5]
        );
    }
}
