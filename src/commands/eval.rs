//! `clinescope eval`: scenarios against the real Cline, several times each.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Context, Result, bail, ensure};

use super::options::{self, Format, OpenFlag};
use super::{Exit, output};
use crate::agent::hooks::guard_file;
use crate::eval::scenario::{self, Scenario};
use crate::eval::{
    self, Baseline, Cline, CommonSetup, Conclusion, Cutoff, Results, RuleSet, Schedule, Series,
    Skipped, Variations,
};
use crate::privacy::{escape, quote, shown};
use crate::render::eval::Length;
use crate::scratch::{self, process};
use crate::sessions::Machine;
use crate::words::count;
use crate::{disk, load, render};

const AFTER_HELP: &str = "\
Each --model, with each --rules, is an arm. Each arm is compared with the first.

Trials run commands unattended, with your rights and no sandbox, and spend your
tokens. Run only scenarios that you trust, ideally in a container.

Exit codes: 0; 1 some scenario and model never passed, or --min-pass-rate or
--fail-if-worse says so; 2 it could not run, or was interrupted.";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct EvalArgs {
    /// A folder of scenarios, each ID/config.json with an optional ID/template/
    dir: PathBuf,
    /// Run only this scenario. Repeatable
    #[arg(long = "scenario", value_name = "ID")]
    scenarios: Vec<String>,
    /// How often to run each scenario in each arm
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    trials: u16,
    /// A model to run, in place of the scenario's or your configured one. Repeatable
    #[arg(long = "model", value_name = "ID")]
    models: Vec<String>,
    /// A rules file or folder for the trials, or `none`. Your project's reach them only this way. Repeatable
    #[arg(long, value_name = "PATH|none")]
    rules: Vec<PathBuf>,
    /// Run with the guard, or both without and with it
    #[arg(long, value_name = "WHEN", default_value = "off")]
    guard: GuardChoice,
    /// Also compare with an earlier run's results.json
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Fail if an arm is worse than the first, or than the baseline
    #[arg(long)]
    fail_if_worse: bool,
    /// Start no more trials once this many dollars are spent
    #[arg(long, value_name = "DOLLARS", value_parser = options::amount)]
    max_cost: Option<f64>,
    /// How many trials to run at once
    #[arg(long, value_name = "N", default_value = "1", num_args = 0..=1, default_missing_value = "4")]
    parallel: NonZeroUsize,
    /// Keep workspaces, logs and results in a new folder below this one
    #[arg(long, value_name = "DIR", default_value = eval::DEFAULT_OUTPUT)]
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

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum GuardChoice {
    Off,
    On,
    Both,
}

pub fn run(args: EvalArgs) -> Result<Exit> {
    let format = args.open.format(args.format)?;
    scratch::remove_abandoned();
    let machine = Machine::current();
    eval::finish_killed_trials(&machine)?;
    let (scenarios, skipped) = args.scenarios(&machine)?;
    let variations = args.variations(&machine, &scenarios)?;
    let baseline = args
        .baseline
        .as_ref()
        .map(|path| Baseline::read(path, &scenarios))
        .transpose()?;
    let cline = Cline::find(args.cline_args.clone(), &machine)?;
    let schedule = args.schedule(&scenarios, &variations, &cline)?;
    let common_setup = CommonSetup::new(&machine, &scenarios, &variations.rules);
    if let Some(warning) = render::eval::unseen_rules(&common_setup) {
        output::warn(warning);
    }
    let folder = eval::new_run_folder(&args.output, &scenarios, &machine).with_context(|| {
        format!(
            "cannot keep results in {}; choose another --output",
            shown(&args.output)
        )
    })?;

    process::watch_for_interrupt()?;
    let (series, cutoff) = run_trials(&cline, &schedule, &folder)?;
    let results = Results {
        series,
        skipped,
        cutoff,
        common_setup,
        baseline,
    };
    let json = render::eval::json(&results);
    let saved = disk::create(
        &folder.join(eval::RESULTS_FILE),
        json.as_bytes(),
        disk::Access::Usual,
    );
    let length = if format == Format::Text {
        Length::Short
    } else {
        Length::Whole
    };
    let page = render::eval::page(&results, length);
    match format {
        Format::Junit => output::print(render::eval::junit(&results))?,
        Format::Html => args.open.deliver(render::html::plain("eval", &page))?,
        _ => format.print(|| page, || json)?,
    }
    saved.context("cannot save results.json")?;
    output::tell(format_args!(
        "\nLogs, workspaces and results.json are in {}\n",
        shown(&folder)
    ));
    ensure!(
        cutoff != Some(Cutoff::Interrupted),
        "interrupted; the results cover the trials that had finished"
    );
    Ok(args.verdict(&results))
}

fn run_trials<'a>(
    cline: &Cline,
    schedule: &Schedule<'a>,
    folder: &Path,
) -> Result<(Vec<Series<'a>>, Option<Cutoff>)> {
    let (total, done, unpriced) = (schedule.total(), AtomicUsize::new(0), Once::new());
    output::tell(format_args!(
        "Running {}. Cline runs commands unattended; Ctrl-C stops it.\n",
        count(total, "trial")
    ));
    schedule.run(cline, folder, |scenario, arm, trial| {
        let done = done.fetch_add(1, Ordering::Relaxed) + 1;
        let (arm, verdict) = (arm.name(None), render::eval::progress(&[trial]));
        output::tell(format_args!(
            "[{done}/{total}] {} with {arm}: {verdict}\n",
            scenario.id
        ));
        if schedule.max_cost.is_some() && trial.report.is_some() && trial.cost().is_none() {
            unpriced.call_once(|| {
                output::warn("Cline recorded no cost for that trial, so --max-cost cannot count it")
            });
        }
    })
}

impl EvalArgs {
    fn scenarios(&self, machine: &Machine) -> Result<(Vec<Scenario>, Vec<Skipped>)> {
        let mut folders = scenario::folders_in(&self.dir)?;
        let ids: Vec<&str> = folders.iter().map(|folder| load::name_of(folder)).collect();
        if let Some(unknown) = self.scenarios.iter().find(|id| !ids.contains(&id.as_str())) {
            bail!(
                "no scenario is named {}; choose from: {}",
                quote(unknown),
                escape(&ids.join(", "))
            );
        }
        let are_named = !self.scenarios.is_empty();
        folders.retain(|folder| {
            !are_named || self.scenarios.iter().any(|id| id == load::name_of(folder))
        });
        let (mut scenarios, mut skipped) = (Vec::new(), Vec::new());
        for folder in &folders {
            let scenario = Scenario::read(folder)?;
            for field in &scenario.unknown_fields {
                output::warn(format_args!(
                    "{}: unknown field {} is ignored",
                    scenario.id,
                    quote(field)
                ));
            }
            for tool in &scenario.expected.tools {
                options::warn_if_unknown(tool);
            }
            let Some(name) = scenario.missing_variable(machine) else {
                scenarios.push(scenario);
                continue;
            };
            let reason = format!(
                "it needs the environment variable {} (requiredEnv)",
                escape(name)
            );
            ensure!(!are_named, "{} cannot run: {reason}; set it", scenario.id);
            output::warn(format_args!("{} is skipped: {reason}", scenario.id));
            skipped.push(Skipped {
                scenario: scenario.id,
                reason,
            });
        }
        ensure!(
            !scenarios.is_empty(),
            "every scenario was skipped; set the variables that they need"
        );
        Ok((scenarios, skipped))
    }

    fn variations(&self, machine: &Machine, scenarios: &[Scenario]) -> Result<Variations> {
        if self.guard == GuardChoice::Both {
            ensure!(
                !guard_file(&machine.cline_dir()).exists(),
                "the guard is installed globally, so no arm could run without it; run `clinescope hooks uninstall --global` first"
            );
            if let Some(scenario) = scenarios
                .iter()
                .find(|it| guard_file(&it.template.join(".cline")).exists())
            {
                bail!(
                    "the template of {} holds the guard, so no arm could run without it",
                    scenario.id
                );
            }
        }
        let rules = self
            .rules
            .iter()
            .map(|path| RuleSet::read(path, machine, scenarios));
        Ok(Variations {
            models: self.models.clone(),
            rules: rules.collect::<Result<_>>()?,
            guards: match self.guard {
                GuardChoice::Off => vec![],
                GuardChoice::On => vec![true],
                GuardChoice::Both => vec![false, true],
            },
        })
    }

    fn schedule<'a>(
        &self,
        scenarios: &'a [Scenario],
        variations: &'a Variations,
        cline: &Cline,
    ) -> Result<Schedule<'a>> {
        let mut schedule = Schedule::new(scenarios, variations, self.trials.into());
        ensure!(
            !self.fail_if_worse || self.baseline.is_some() || schedule.has_several_arms(),
            "--fail-if-worse needs something to compare; give --baseline, --guard both, or a second --model or --rules"
        );
        ensure!(
            self.max_cost != Some(0.0),
            "--max-cost 0 would start no trial"
        );
        (schedule.at_once, schedule.max_cost) = (self.parallel.get(), self.max_cost);
        if schedule.at_once > 1 && scenarios.iter().any(|it| cline.shares_sign_in(it)) {
            output::warn(
                "trials run one at a time, since two that renew your sign-in at once would end it; an API key allows --parallel",
            );
            schedule.at_once = 1;
        }
        Ok(schedule)
    }

    fn verdict(&self, results: &Results) -> Exit {
        let min_pass_rate = self.min_pass_rate.unwrap_or(0.0);
        let is_worse = results
            .comparisons()
            .iter()
            .any(|it| it.conclusion() == Conclusion::Worse);
        let fails = results.has_scenario_that_never_passed()
            || results
                .series
                .iter()
                .any(|it| it.share_passed() < min_pass_rate)
            || self.fail_if_worse && is_worse;
        if fails { Exit::Failure } else { Exit::Success }
    }
}
