//! Which trials there are to run, and running them.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use super::cline::Cline;
use super::folder::Folder;
use super::process::is_interrupted;
use super::scenario::Scenario;
use super::series::Series;
use super::trial::{self, Trial};
use crate::syntax::text::head;
use crate::words::escape;

pub struct Schedule<'a> {
    pairings: Vec<Pairing<'a>>,
    trials: usize,
}

/// A scenario with one model.
struct Pairing<'a> {
    scenario: &'a Scenario,
    model: Option<&'a str>,
    folder: PathBuf,
}

impl<'a> Schedule<'a> {
    /// `models` outrank those that a scenario names.
    pub fn new(
        scenarios: &'a [Scenario],
        models: &'a [String],
        trials: usize,
        folder: &Path,
    ) -> Self {
        let mut pairings: Vec<Pairing> = Vec::new();
        for scenario in scenarios {
            let named = if models.is_empty() {
                &scenario.models
            } else {
                models
            };
            let configured = named.is_empty().then_some(None);
            for model in named
                .iter()
                .map(|model| Some(model.as_str()))
                .chain(configured)
            {
                if pairings
                    .iter()
                    .any(|other| other.scenario.id == scenario.id && other.model == model)
                {
                    continue;
                }
                // The number keeps apart names that differ only in what a folder's name cannot hold.
                let (id, of_model) = (
                    head(&scenario.id, 60),
                    head(model.unwrap_or("configured"), 60),
                );
                let name = format!("{}-{id}-{of_model}", pairings.len() + 1);
                let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
                pairings.push(Pairing {
                    scenario,
                    model,
                    folder: folder.join(name),
                });
            }
        }
        Self { pairings, trials }
    }

    pub fn total(&self) -> usize {
        self.pairings.len() * self.trials
    }

    /// `finished` hears of each trial as it ends, with its scenario and model.
    pub fn run(
        &self,
        cline: &Cline,
        at_once: usize,
        finished: impl Fn(&Scenario, Option<&str>, &Trial) + Sync,
    ) -> Result<Vec<Series>> {
        let run_one = |job: usize| {
            let (pairing, number) = (job / self.trials, job % self.trials + 1);
            let Pairing {
                scenario,
                model,
                folder,
            } = &self.pairings[pairing];
            let folder = Folder(folder.join(format!("trial-{number}")));
            let trial = trial::run(cline, scenario, *model, number, folder)?;
            finished(scenario, *model, &trial);
            Some((pairing, trial))
        };
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(at_once.min(self.total()))
            .build()?;
        let jobs = (0..self.total()).take_while(|_| !is_interrupted());
        let mut done: Vec<(usize, Trial)> =
            pool.install(|| jobs.par_bridge().filter_map(run_one).collect());
        done.sort_by_key(|(pairing, trial)| (*pairing, trial.number));

        let series = self.pairings.iter().enumerate().map(|(index, pairing)| {
            let own = done.extract_if(.., |(of, _)| *of == index);
            pairing.series(own.map(|(_, trial)| trial).collect())
        });
        Ok(series.filter(|series| !series.trials.is_empty()).collect())
    }
}

impl Pairing<'_> {
    fn series(&self, trials: Vec<Trial>) -> Series {
        let logged = trials
            .iter()
            .find_map(|trial| trial.report.as_ref()?.session.model.as_ref());
        let model = self
            .model
            .map(escape)
            .or(logged.map(|model| model.shortened(100)));
        Series {
            scenario: self.scenario.id.clone(),
            model,
            trials,
        }
    }
}
