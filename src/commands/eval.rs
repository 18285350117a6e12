//! `clinescope eval`: scenarios against the real Cline, several times each.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, bail, ensure};

use super::options::{self, Format, OpenFlag};
use super::{Exit, output};
use crate::eval::scenario::{self, Scenario};
use crate::words::shown;

use crate::eval::{self, Cline, Consistency, Schedule, Series, Skipped};
use crate::sessions::Machine;
use crate::words::{count, escape, quote};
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
    #[arg(long, default_value = "text", value_parser = Format::with(&[Format::Junit, Format::Html]))]
    format: Format,
    #[command(flatten)]
    open: OpenFlag,
    /// More arguments for Cline, such as --act
    #[arg(last = true, value_name = "CLINE ARGS")]
    cline_args: Vec<String>,
}

pub fn run(args: Args) -> Result<Exit> {
    let format = args.open.format(args.format)?;
    let machine = Machine::current();
    let (scenarios, skipped) = args.scenarios(&machine)?;
    let cline = Cline::find(args.cline_args.clone(), &machine)?;
    let folder = eval::new_run_folder(&args.output, &scenarios).with_context(|| {
        format!(
            "cannot keep results in {}; choose another --output",
            shown(&args.output)
        )
    })?;
    eval::watch_for_interrupt()?;
    let schedule = Schedule::new(&scenarios, &args.models, args.trials.into(), &folder);
    let results = args.run_trials(&cline, &schedule)?;

    let interrupted = eval::is_interrupted();
    let json = render::eval::json(&results, &skipped, interrupted);
    let saved = std::fs::write(folder.join("results.json"), &json);
    let page = || render::eval::page(&results, &skipped);
    match format {
        Format::Junit => output::print(render::eval::junit(&results, &skipped))?,
        Format::Html => args.open.deliver(render::html::plain("eval", &page()))?,
        _ => format.print(page, || json)?,
    }
    saved.context("cannot save results.json")?;
    output::tell(format_args!(
        "\nLogs, workspaces and results.json are in {}\n",
        shown(&folder)
    ));
    ensure!(
        !interrupted,
        "interrupted; the results cover the trials that had finished"
    );
    let falls_short = |series: &Series| {
        series.status() == Consistency::Fail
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

    fn run_trials(&self, cline: &Cline, schedule: &Schedule) -> Result<Vec<Series>> {
        let (total, done) = (schedule.total(), AtomicUsize::new(0));
        let trials = count(total, "trial");
        output::tell(format_args!(
            "Running {trials}. Cline runs commands unattended; Ctrl-C stops it.\n"
        ));
        schedule.run(cline, self.parallel.get(), |scenario, model, trial| {
            let model = model
                .map(|model| format!(" with {}", escape(model)))
                .unwrap_or_default();
            let (done, verdict) = (
                done.fetch_add(1, Ordering::Relaxed) + 1,
                render::eval::progress(trial),
            );
            output::tell(format_args!(
                "[{done}/{total}] {}{model}: {verdict}\n",
                scenario.id
            ));
        })
    }
}
