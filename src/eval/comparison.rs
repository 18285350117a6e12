//! One arm against another, over the scenarios that both ran.

use std::collections::BTreeSet;

use serde::Serialize;

use super::statistics::{Difference, PassRate, TrialsNeeded};
use super::trial::{Trial, TrialResult};

/// What a comparison needs of a trial, be it of this run or of a saved one.
pub(super) struct Sample {
    pub scenario: String,
    pub result: TrialResult,
    pub cost: Option<f64>,
    pub tokens: Option<f64>,
    pub seconds: f64,
    pub findings: Option<f64>,
}

pub struct Comparison {
    pub arm: Side,
    pub against: Side,
    pub scenarios: usize,
    /// Absent if a side has no trial that counts.
    pub difference: Option<Difference>,
}

/// One side of a comparison.
#[derive(Serialize)]
pub struct Side {
    #[serde(skip)]
    pub name: String,
    #[serde(flatten)]
    pub rate: PassRate,
    /// The trials that ended on an error, and so say nothing of the arm.
    pub left_out: usize,
    #[serde(flatten)]
    pub means: Means,
}

/// For one trial.
#[derive(Serialize)]
pub struct Means {
    pub cost: Option<f64>,
    pub tokens: Option<f64>,
    pub seconds: Option<f64>,
    pub findings: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Conclusion {
    Better,
    Worse,
    Unclear,
}

impl Sample {
    pub fn of(scenario: &str, trial: &Trial) -> Self {
        let report = trial.report.as_ref();
        Self {
            scenario: scenario.into(),
            result: trial.verdict,
            cost: trial.cost(),
            tokens: report
                .and_then(|it| it.session.usage.tokens())
                .map(|it| it as f64),
            seconds: trial.seconds,
            findings: report.map(|it| it.findings.len() as f64),
        }
    }
}

impl Comparison {
    /// `None` if the two share no scenario.
    pub(super) fn of(arm: (String, &[Sample]), against: (String, &[Sample])) -> Option<Self> {
        let in_both = |is_wanted: fn(&Sample) -> bool| {
            let [ours, theirs] = [arm.1, against.1].map(|samples| {
                let wanted = samples.iter().filter(|it| is_wanted(it));
                wanted.map(|it| &*it.scenario).collect::<BTreeSet<_>>()
            });
            &ours & &theirs
        };
        // A scenario in which one side had only errors would tilt the other's rate.
        let (run, rated) = (
            in_both(|_| true),
            in_both(|it| it.result != TrialResult::Error),
        );
        let tally = |(name, samples): (String, &[Sample])| {
            let (errors, mut counted): (Vec<_>, Vec<_>) = samples
                .iter()
                .partition(|it| it.result == TrialResult::Error);
            counted.retain(|it| rated.contains(&*it.scenario));
            let passes = counted
                .iter()
                .filter(|it| it.result == TrialResult::Passed)
                .count();
            Side {
                name,
                rate: PassRate {
                    passes,
                    trials: counted.len(),
                },
                left_out: errors
                    .iter()
                    .filter(|it| run.contains(&*it.scenario))
                    .count(),
                means: Means::of(&counted),
            }
        };
        let (arm, against) = (tally(arm), tally(against));
        (!run.is_empty()).then(|| Self {
            difference: arm.rate.minus(against.rate),
            scenarios: rated.len(),
            arm,
            against,
        })
    }

    pub fn conclusion(&self) -> Conclusion {
        match self.difference {
            Some(difference) if difference.low > 0.0 => Conclusion::Better,
            Some(difference) if difference.high < 0.0 => Conclusion::Worse,
            _ => Conclusion::Unclear,
        }
    }

    /// What it would take to tell, where these trials could not.
    pub fn trials_needed(&self) -> Option<TrialsNeeded> {
        let is_open = self.difference.is_some() && self.conclusion() == Conclusion::Unclear;
        is_open.then(|| self.arm.rate.trials_needed_against(self.against.rate))
    }
}

impl Means {
    fn of(samples: &[&Sample]) -> Self {
        let mean = |figure: fn(&Sample) -> Option<f64>| {
            let known: Vec<f64> = samples.iter().filter_map(|it| figure(it)).collect();
            (!known.is_empty()).then(|| known.iter().sum::<f64>() / known.len() as f64)
        };
        Self {
            cost: mean(|it| it.cost),
            tokens: mean(|it| it.tokens),
            seconds: mean(|it| Some(it.seconds)),
            findings: mean(|it| it.findings),
        }
    }
}
