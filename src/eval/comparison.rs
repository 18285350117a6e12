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

/// Averages over the trials that count.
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

    /// A trial that ended on an error says nothing of its arm.
    fn counts(&self) -> bool {
        self.result != TrialResult::Error
    }
}

impl Comparison {
    /// `None` if the two share no scenario.
    pub(super) fn of(arm: (String, &[Sample]), against: (String, &[Sample])) -> Option<Self> {
        let ran_in_both = &scenarios(arm.1, |_| true) & &scenarios(against.1, |_| true);
        if ran_in_both.is_empty() {
            return None;
        }
        // A scenario in which one side had only errors would tilt the other's rate.
        let rated = &scenarios(arm.1, Sample::counts) & &scenarios(against.1, Sample::counts);
        let arm = Side::of(arm, &ran_in_both, &rated);
        let against = Side::of(against, &ran_in_both, &rated);
        Some(Self {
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

    /// `None` if these trials already gave a verdict, or none of them counts.
    pub fn trials_needed(&self) -> Option<TrialsNeeded> {
        if self.difference.is_none() || self.conclusion() != Conclusion::Unclear {
            return None;
        }
        Some(self.arm.rate.trials_needed_against(self.against.rate))
    }
}

impl Side {
    fn of(
        (name, samples): (String, &[Sample]),
        ran_in_both: &BTreeSet<&str>,
        rated: &BTreeSet<&str>,
    ) -> Self {
        let (mut counted, mut errors): (Vec<_>, Vec<_>) =
            samples.iter().partition(|it| it.counts());
        counted.retain(|it| rated.contains(&*it.scenario));
        errors.retain(|it| ran_in_both.contains(&*it.scenario));
        let passed = counted.iter().filter(|it| it.result == TrialResult::Passed);
        Self {
            name,
            rate: PassRate {
                passes: passed.count(),
                trials: counted.len(),
            },
            left_out: errors.len(),
            means: Means {
                cost: mean(&counted, |it| it.cost),
                tokens: mean(&counted, |it| it.tokens),
                seconds: mean(&counted, |it| Some(it.seconds)),
                findings: mean(&counted, |it| it.findings),
            },
        }
    }
}

fn scenarios(samples: &[Sample], is_wanted: fn(&Sample) -> bool) -> BTreeSet<&str> {
    let wanted = samples.iter().filter(|it| is_wanted(it));
    wanted.map(|it| &*it.scenario).collect()
}

/// Over the samples that have the figure.
fn mean(samples: &[&Sample], figure: fn(&Sample) -> Option<f64>) -> Option<f64> {
    let known: Vec<f64> = samples.iter().filter_map(|it| figure(it)).collect();
    if known.is_empty() {
        return None;
    }
    Some(known.iter().sum::<f64>() / known.len() as f64)
}
