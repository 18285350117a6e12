//! Which trials there are to run, and running them.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use rayon::prelude::*;

use super::arm::{Arm, Variations};
use super::cline::Cline;
use super::folder::TrialFolder;
use super::results::Cutoff;
use super::scenario::Scenario;
use super::series::Series;
use super::trial::Trial;
use crate::scratch::process::is_interrupted;
use crate::syntax::text::head;

pub struct Schedule<'a> {
    pairings: Vec<(&'a Scenario, Arm<'a>)>,
    trials: usize,
    pub at_once: usize,
    pub max_cost: Option<f64>,
}

impl<'a> Schedule<'a> {
    pub fn new(scenarios: &'a [Scenario], variations: &'a Variations, trials: usize) -> Self {
        let mut pairings = Vec::new();
        for scenario in scenarios {
            for arm in variations.arms(&scenario.models) {
                pairings.push((scenario, arm));
            }
        }
        Self {
            pairings,
            trials,
            at_once: 1,
            max_cost: None,
        }
    }

    pub fn total(&self) -> usize {
        self.pairings.len() * self.trials
    }

    pub fn has_several_arms(&self) -> bool {
        self.pairings.windows(2).any(|pair| pair[0].1 != pair[1].1)
    }

    /// `finished` is called as each trial ends.
    pub fn run(
        &self,
        cline: &Cline,
        folder: &Path,
        finished: impl Fn(&Scenario, Arm, &Trial) + Sync,
    ) -> Result<(Vec<Series<'a>>, Option<Cutoff>)> {
        let spending = Spending::default();
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.at_once.min(self.total()))
            .build()?;
        let budget = self.max_cost.unwrap_or(f64::INFINITY);
        let jobs = (0..self.total()).take_while(|_| !is_interrupted() && spending.total() < budget);
        let trials = jobs.par_bridge().filter_map(|job| {
            let (pairing, trial) = self.run_job(job, cline, folder)?;
            spending.add(trial.cost().unwrap_or(0.0));
            let (scenario, arm) = self.pairings[pairing];
            finished(scenario, arm, &trial);
            Some((pairing, trial))
        });
        let mut done: Vec<(usize, Trial)> = pool.install(|| trials.collect());
        done.sort_by_key(|(_, trial)| trial.number);

        let cutoff = match self.total() - done.len() {
            _ if is_interrupted() => Some(Cutoff::Interrupted),
            0 => None,
            not_run => Some(Cutoff::Cost {
                spent: spending.total(),
                not_run,
            }),
        };
        let series = self
            .pairings
            .iter()
            .enumerate()
            .map(|(index, &(scenario, arm))| {
                let own = done.extract_if(.., |(of, _)| *of == index);
                Series {
                    scenario: &scenario.id,
                    arm,
                    trials: own.map(|(_, trial)| trial).collect(),
                }
            });
        Ok((
            series.filter(|series| !series.trials.is_empty()).collect(),
            cutoff,
        ))
    }

    /// Jobs go round by round, so that a provider's bad hour, or an early end, touches all arms alike.
    /// Returns the index of the job's pairing with the trial.
    fn run_job(&self, job: usize, cline: &Cline, folder: &Path) -> Option<(usize, Trial)> {
        let (pairing, number) = (job % self.pairings.len(), job / self.pairings.len() + 1);
        let (scenario, arm) = self.pairings[pairing];
        let folder = folder
            .join(self.folder_name(pairing))
            .join(format!("trial-{number}"));
        let trial = Trial::run(cline, scenario, arm, number, TrialFolder(folder))?;
        Some((pairing, trial))
    }

    /// The number makes it unique: arms may share a model, and unsafe characters all become `-`.
    fn folder_name(&self, pairing: usize) -> String {
        let (scenario, arm) = self.pairings[pairing];
        let (id, model) = (
            head(&scenario.id, 60),
            head(arm.model.unwrap_or("configured"), 60),
        );
        format!("{}-{id}-{model}", pairing + 1)
            .replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-")
    }
}

/// Dollars, added up by the threads that run trials.
#[derive(Default)]
struct Spending(Mutex<f64>);

impl Spending {
    fn add(&self, dollars: f64) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) += dollars;
    }

    fn total(&self) -> f64 {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
