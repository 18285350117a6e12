//! `clinescope eval`: scenarios against the real Cline, several times each.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use super::options::{self, VerdictFormat};
use super::{Exit, output};
use crate::eval::scenario::{self, Scenario};
use crate::eval::trial::{self, Folder, Trial};
use crate::eval::{self, Cline, Series, Skipped, Status};
use crate::sessions::Machine;
use crate::words::{count, escape, head, quote};
use crate::{load, render};

const AFTER_HELP: &str = "\
Trials run commands unattended, with your rights and no sandbox, and spend your
tokens. Run only scenarios that you trust, ideally in a container.

Exit codes: 0; 1 some scenario and model never passed, or fell below
--min-pass-rate; 2 it could not run, or was interrupted.";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// A folder of scenarios, each ID/config.json with an optional ID/template/
    dir: PathBuf,
    /// Run only this scenario. Repeatable
    #[arg(long = "scenario", value_name = "ID")]
    scenarios: Vec<String>,
    /// How often to run each scenario with each model
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    trials: u16,
    /// A model to run, in place of the scenario's or your configured one. Repeatable
    #[arg(long = "model", value_name = "ID")]
    models: Vec<String>,
    /// How many trials to run at once
    #[arg(long, value_name = "N", default_value = "1", num_args = 0..=1, default_missing_value = "4")]
    parallel: NonZeroUsize,
    /// Keep workspaces, logs and results in a new folder below this one
    #[arg(long, value_name = "DIR", default_value = "clinescope-eval")]
    output: PathBuf,
    /// Fail if a smaller share of some scenario's trials passes, from 0 to 1
    #[arg(long, value_name = "RATE", value_parser = options::fraction)]
    min_pass_rate: Option<f64>,
    /// The form of the results
    #[arg(long, default_value = "text")]
    format: VerdictFormat,
    /// More arguments for Cline, such as --act
    #[arg(last = true, value_name = "CLINE ARGS")]
    cline_args: Vec<String>,
}

/// A scenario with one model.
struct Pairing<'a> {
    scenario: &'a Scenario,
    model: Option<&'a str>,
    folder: PathBuf,
}

pub fn run(args: Args) -> Result<Exit> {
    let machine = Machine::current();
    let (scenarios, skipped) = args.scenarios(&machine)?;
    let cline = Cline::find(args.cline_args.clone(), &machine)?;
    let folder = new_run_folder(&args.output, &scenarios).with_context(|| {
        format!(
            "cannot keep results in {}; choose another --output",
            load::shown(&args.output)
        )
    })?;
    eval::watch_for_interrupt()?;
    let results = args.run_trials(&cline, &args.pairings(&scenarios, &folder))?;

    let interrupted = eval::is_interrupted();
    let json = render::eval::json(&results, &skipped, interrupted);
    let saved = std::fs::write(folder.join("results.json"), &json);
    output::print(match args.format {
        VerdictFormat::Text => render::eval::page(&results, &skipped).text(),
        VerdictFormat::Markdown => render::eval::page(&results, &skipped).markdown(),
        VerdictFormat::Junit => render::eval::junit(&results, &skipped),
        VerdictFormat::Json => json,
    })?;
    saved.context("cannot save results.json")?;
    output::tell(format_args!(
        "\nLogs, workspaces and results.json are in {}\n",
        load::shown(&folder)
    ));
    ensure!(
        !interrupted,
        "interrupted; the results cover the trials that had finished"
    );
    let falls_short = |series: &Series| {
        series.status() == Status::Fail
            || args
                .min_pass_rate
                .is_some_and(|min| series.pass_at_1() < min)
    };
    Ok(if results.iter().any(falls_short) {
        Exit::Failure
    } else {
        Exit::Success
    })
}

impl Args {
    fn scenarios(&self, machine: &Machine) -> Result<(Vec<Scenario>, Vec<Skipped>)> {
        let folders = scenario::folders_in(&self.dir)?;
        let ids: Vec<&str> = folders.iter().map(|folder| load::name_of(folder)).collect();
        if let Some(unknown) = self.scenarios.iter().find(|id| !ids.contains(&id.as_str())) {
            bail!(
                "no scenario is named {}; choose from: {}",
                quote(unknown),
                escape(&ids.join(", "))
            );
        }
        let (mut scenarios, mut skipped) = (Vec::new(), Vec::new());
        for folder in folders.iter().filter(|folder| {
            self.scenarios.is_empty() || self.scenarios.iter().any(|id| id == load::name_of(folder))
        }) {
            let scenario = Scenario::read(folder)?;
            scenario.unknown_fields.iter().for_each(|field| {
                output::warn(format_args!(
                    "{}: unknown field {} is ignored",
                    scenario.id,
                    quote(field)
                ))
            });
            scenario
                .expected
                .tools
                .iter()
                .for_each(|tool| options::warn_if_unknown(tool));
            match scenario.missing_variable(machine).map(|name| {
                format!(
                    "it needs the environment variable {} (requiredEnv)",
                    escape(name)
                )
            }) {
                None => scenarios.push(scenario),
                Some(reason) if self.scenarios.is_empty() => {
                    output::warn(format_args!("{} is skipped: {reason}", scenario.id));
                    skipped.push(Skipped {
                        scenario: scenario.id,
                        reason,
                    });
                }
                Some(reason) => bail!("{} cannot run: {reason}; set it", scenario.id),
            }
        }
        ensure!(
            !scenarios.is_empty(),
            "every scenario was skipped; set the variables that they need"
        );
        Ok((scenarios, skipped))
    }

    fn pairings<'a>(&'a self, scenarios: &'a [Scenario], folder: &Path) -> Vec<Pairing<'a>> {
        let mut pairings: Vec<Pairing> = Vec::new();
        for scenario in scenarios {
            let named = if self.models.is_empty() {
                &scenario.models
            } else {
                &self.models
            };
            for model in named
                .iter()
                .map(|model| Some(model.as_str()))
                .chain(named.is_empty().then_some(None))
            {
                if pairings
                    .iter()
                    .any(|other| other.scenario.id == scenario.id && other.model == model)
                {
                    continue;
                }
                // The number keeps apart names that differ only in what a folder's name cannot hold.
                let name = format!(
                    "{}-{}-{}",
                    pairings.len() + 1,
                    head(&scenario.id, 60),
                    head(model.unwrap_or("configured"), 60)
                );
                let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
                pairings.push(Pairing {
                    scenario,
                    model,
                    folder: folder.join(name),
                });
            }
        }
        pairings
    }

    fn run_trials(&self, cline: &Cline, pairings: &[Pairing]) -> Result<Vec<Series>> {
        let trials = usize::from(self.trials);
        let (total, done) = (pairings.len() * trials, AtomicUsize::new(0));
        output::tell(format_args!(
            "Running {}. Cline runs commands unattended; Ctrl-C stops it.\n",
            count(total, "trial")
        ));
        let run_one = |job: usize| {
            let (
                Pairing {
                    scenario,
                    model,
                    folder,
                },
                number,
            ) = (&pairings[job / trials], job % trials + 1);
            let trial = trial::run(
                cline,
                scenario,
                *model,
                number,
                Folder(folder.join(format!("trial-{number}"))),
            )?;
            let model = model
                .map(|model| format!(" with {}", escape(model)))
                .unwrap_or_default();
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            output::tell(format_args!(
                "[{done}/{total}] {}{model}: {}\n",
                scenario.id,
                render::eval::progress(&trial)
            ));
            Some((job / trials, trial))
        };
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(self.parallel.get().min(total))
            .build()?;
        let jobs = (0..total).take_while(|_| !eval::is_interrupted());
        let mut finished: Vec<(usize, Trial)> =
            pool.install(|| jobs.par_bridge().filter_map(run_one).collect());
        finished.sort_by_key(|(pairing, trial)| (*pairing, trial.number));

        let series = pairings.iter().enumerate().map(|(index, pairing)| {
            let trials: Vec<Trial> = finished
                .extract_if(.., |(of, _)| *of == index)
                .map(|(_, trial)| trial)
                .collect();
            let logged = || {
                trials
                    .iter()
                    .find_map(|trial| trial.report.as_ref()?.session.model.clone())
            };
            Series {
                scenario: pairing.scenario.id.clone(),
                model: pairing.model.map(escape).or_else(logged),
                trials,
            }
        });
        Ok(series.filter(|series| !series.trials.is_empty()).collect())
    }
}

/// A folder of its own for this run, so that no earlier result is overwritten.
fn new_run_folder(output: &Path, scenarios: &[Scenario]) -> Result<PathBuf> {
    let output = std::path::absolute(output)?;
    let is_in = |template: &Path| {
        let existing = output
            .ancestors()
            .find_map(|folder| folder.canonicalize().ok());
        template
            .canonicalize()
            .ok()
            .zip(existing)
            .is_some_and(|(template, output)| output.starts_with(template))
    };
    ensure!(
        !scenarios.iter().any(|scenario| is_in(&scenario.template)),
        "it lies in a scenario's template"
    );
    std::fs::create_dir_all(&output)?;
    let prefix = jiff::Timestamp::now()
        .strftime("%Y%m%d-%H%M%S-")
        .to_string();
    Ok(tempfile::Builder::new()
        .prefix(&prefix)
        .rand_bytes(3)
        .tempdir_in(output)?
        .keep())
}
