//! `clinescope gate`, which is also the program `clinescope-gate`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::{Arg, ArgMatches, Command};
use rayon::prelude::*;

use super::options::{self, Expected, VerdictFormat};
use super::{Exit, output};
use crate::checks::{self, Check, Expectations};
use crate::report::gate::{FailOn, GatedRun, Policy, Verdict};
use crate::report::{Detail, Report};
use crate::{load, render};

const AFTER_HELP: &str = "\
Examples:
  clinescope-gate trace.json --min-apply-recovery 1.0
  clinescope-gate logs/*.messages.json --fail-on problem --format junit

Exit codes: 0 everything gated passed; 1 something gated failed; 2 nothing was
verified (wrong usage, an unreadable or cut-off log, or every gate was n/a).";

#[derive(clap::Args)]
#[command(version, after_help = AFTER_HELP)]
pub struct Args {
    /// Log files, their folders or manifests, session ids, or - for standard input
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// Fail on findings: problem, note (which includes problems) or a check's name. Comma-separated or repeated
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    fail_on: Vec<FailOn>,
    /// The form of the verdict
    #[arg(long, default_value = "text")]
    format: VerdictFormat,
    #[command(flatten)]
    minimums: Minimums,
    #[command(flatten)]
    expected: Expected,
}

pub fn run(args: Args) -> Result<Exit> {
    let expected = args.expected.resolve()?;
    let policy = Policy {
        minimums: args.minimums.0,
        fail_on: args.fail_on,
    };
    ensure_complete(&policy, &expected)?;
    let detail = if args.format == VerdictFormat::Json {
        Detail::WithCalls
    } else {
        Detail::WithoutCalls
    };
    let judge =
        |log: &PathBuf| policy.judge(Report::attempt(log, options::open(log), &expected, detail));
    let runs: Vec<GatedRun> = args.logs.par_iter().map(judge).collect();
    for run in &runs {
        run.attempt.iter().for_each(output::warn_of_unread_parts);
        match (&run.attempt, &run.error) {
            (Ok(report), Some(error)) => output::error(format_args!(
                "{}: {error}",
                load::shown(&report.session.path)
            )),
            (Err(_), Some(error)) => output::error(error),
            (_, None) => {}
        }
    }
    output::print(match args.format {
        VerdictFormat::Text if runs.iter().all(|run| run.attempt.is_err()) => String::new(),
        VerdictFormat::Text => render::gate::text(&runs, &policy),
        VerdictFormat::Markdown => render::gate::markdown(&runs),
        VerdictFormat::Json => render::gate::json(&runs),
        VerdictFormat::Junit => render::gate::junit(&runs),
    })?;
    Ok(match Verdict::overall(&runs) {
        Verdict::Pass => Exit::Success,
        Verdict::Fail => Exit::Failure,
        Verdict::Error => Exit::Trouble,
    })
}

/// Refuses a gate that would seem to hold the run to something, and would not.
fn ensure_complete(policy: &Policy, expected: &Expectations) -> Result<()> {
    ensure!(
        !policy.minimums.is_empty() || !policy.fail_on.is_empty(),
        "nothing to gate on; add --fail-on problem, or a minimum such as --min-apply-recovery 1"
    );
    for (check, flag, is_given) in [
        ("tool_selection", "--expected", !expected.tools.is_empty()),
        (
            "tool_input",
            "--expected-input",
            !expected.inputs.is_empty(),
        ),
        ("test_cmd", "--test-cmd", expected.test_cmd.is_some()),
    ] {
        let has_minimum = policy.minimums.iter().any(|(gated, _)| gated.name == check);
        if !is_given
            && (has_minimum || policy.fail_on.iter().any(|fail_on| fail_on.name() == check))
        {
            bail!("{check} has nothing to check against; add {flag}");
        }
        if is_given && !has_minimum && policy.fail_on.is_empty() {
            let minimum = checks::scores()
                .find(|score| score.name == check)
                .map(|score| format!("--{} 1 or ", score.minimum_flag()));
            bail!(
                "{flag} gates nothing by itself; add {}--fail-on {check}",
                minimum.unwrap_or_default()
            );
        }
    }
    Ok(())
}

/// A `--min-…` flag for each score in the list of checks.
struct Minimums(Vec<(&'static Check, f64)>);

impl clap::Args for Minimums {
    fn augment_args(command: Command) -> Command {
        command
            .next_help_heading("Minimum scores, from 0 to 1 (a score that is n/a is skipped)")
            .args(checks::scores().map(|check| {
                let help = format!("Fail if {} is below MIN", check.name);
                Arg::new(check.name)
                    .long(check.minimum_flag())
                    .value_name("MIN")
                    .value_parser(options::fraction)
                    .help(help)
            }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Minimums {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self(
            checks::scores()
                .filter_map(|check| Some((check, *matches.get_one(check.name)?)))
                .collect(),
        ))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|minimums| *self = minimums)
    }
}
