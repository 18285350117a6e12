//! All that a run of `eval` found.

use super::arm::Arm;
use super::baseline::Baseline;
use super::comparison::{Comparison, Sample};
use super::rules::CommonSetup;
use super::series::{Series, Skipped};
use super::trial::TrialResult;

pub struct Results<'a> {
    pub series: Vec<Series<'a>>,
    pub skipped: Vec<Skipped>,
    pub cutoff: Option<Cutoff>,
    pub common_setup: CommonSetup,
    pub baseline: Option<Baseline>,
}

/// Why not every trial ran.
#[derive(Clone, Copy, PartialEq)]
pub enum Cutoff {
    Interrupted,
    Cost { spent: f64, not_run: usize },
}

impl<'a> Results<'a> {
    pub fn arms(&self) -> Vec<Arm<'a>> {
        let mut arms = Vec::new();
        for series in &self.series {
            if !arms.contains(&series.arm) {
                arms.push(series.arm);
            }
        }
        arms
    }

    pub fn name_of(&self, arm: Arm) -> String {
        arm.name(self.model_of(arm).as_deref())
    }

    /// Absent unless it is the same in every scenario that names one.
    pub fn model_of(&self, arm: Arm) -> Option<String> {
        let own = self.series.iter().filter(|series| series.arm == arm);
        let mut models = own.filter_map(Series::model);
        let first = models.next()?;
        if models.all(|it| it == first) {
            Some(first)
        } else {
            None
        }
    }

    /// Each arm against the first, then each against the baseline.
    pub fn comparisons(&self) -> Vec<Comparison> {
        let arms: Vec<_> = self
            .arms()
            .into_iter()
            .map(|arm| (arm, self.samples(arm)))
            .collect();
        let mut all = Vec::new();
        if let Some(((first, of_first), others)) = arms.split_first() {
            for (arm, samples) in others {
                all.extend(Comparison::of(
                    (self.name_of(*arm), samples),
                    (self.name_of(*first), of_first),
                ));
            }
        }
        for (arm, samples) in &arms {
            let (name, model) = (self.name_of(*arm), self.model_of(*arm));
            if let Some(saved) = self
                .baseline
                .as_ref()
                .and_then(|it| it.counterpart(&name, model.as_deref()))
            {
                all.extend(Comparison::of(
                    (name, samples),
                    (format!("baseline: {}", saved.name), &saved.samples),
                ));
            }
        }
        all
    }

    /// Whether some scenario and model passed under no rules that were tried, with or without the guard.
    pub fn has_scenario_that_never_passed(&self) -> bool {
        !self.series.iter().all(|it| self.passed_in_some_arm(it))
    }

    fn passed_in_some_arm(&self, series: &Series) -> bool {
        self.series.iter().any(|it| {
            it.scenario == series.scenario
                && it.arm.model == series.arm.model
                && it.count(TrialResult::Passed) > 0
        })
    }

    fn samples(&self, arm: Arm) -> Vec<Sample> {
        let own = self.series.iter().filter(|series| series.arm == arm);
        own.flat_map(|series| {
            series
                .trials
                .iter()
                .map(|trial| Sample::of(series.scenario, trial))
        })
        .collect()
    }
}
