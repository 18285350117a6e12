//! Which trials there are to run, and running them.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use rayon::prelude::*;

use super::arm::{Arm, Variations};
use super::cline::Cline;
use super::folder::TrialFolder;
use super::process::is_interrupted;
use super::results::Cutoff;
use super::scenario::Scenario;
use super::series::Series;
use super::trial::Trial;
use crate::syntax::text::head;

pub struct Schedule<'a> {
    pairings: Vec<(&'a Scenario, Arm<'a>)>,
    trials: usize,
    pub at_once: usize,
    pub max_cost: Option<f64>,
}

impl<'a> Schedule<'a> {
    pub fn new(scenarios: &'a [Scenario], variations: &'a Variations, trials: usize) -> Self {
        let with_arms = |scenario: &'a Scenario| {
            variations
                .arms(&scenario.models)
                .into_iter()
                .map(move |arm| (scenario, arm))
        };
        Self {
            pairings: scenarios.iter().flat_map(with_arms).collect(),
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

    /// `finished` hears of each trial as it ends.
    pub fn run(
        &self,
        cline: &Cline,
        folder: &Path,
        finished: impl Fn(&Scenario, Arm, &Trial) + Sync,
    ) -> Result<(Vec<Series<'a>>, Option<Cutoff>)> {
        let spent = Mutex::new(0.0);
        let spend = |dollars: f64| {
            let mut spent = spent.lock().unwrap_or_else(PoisonError::into_inner);
            *spent += dollars;
            *spent
        };
        // Round by round, so that a provider's bad hour, or an early end, touches all arms alike.
        let run_one = |job: usize| {
            let (pairing, number) = (job % self.pairings.len(), job / self.pairings.len() + 1);
            let (scenario, arm) = self.pairings[pairing];
            let folder = folder
                .join(self.folder_name(pairing))
                .join(format!("trial-{number}"));
            let trial = Trial::run(cline, scenario, arm, number, TrialFolder(folder))?;
            spend(trial.cost().unwrap_or(0.0));
            finished(scenario, arm, &trial);
            Some((pairing, trial))
        };
        let may_go_on =
            |_: &usize| !is_interrupted() && self.max_cost.is_none_or(|most| spend(0.0) < most);
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.at_once.min(self.total()))
            .build()?;
        let jobs = (0..self.total()).take_while(may_go_on);
        let mut done: Vec<(usize, Trial)> =
            pool.install(|| jobs.par_bridge().filter_map(run_one).collect());
        done.sort_by_key(|(_, trial)| trial.number);

        let cutoff = match self.total() - done.len() {
            _ if is_interrupted() => Some(Cutoff::Interrupted),
            0 => None,
            not_run => Some(Cutoff::Cost {
                spent: spend(0.0),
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

    /// The number keeps apart arms of one model, and names that differ only in what a folder's cannot hold.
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
