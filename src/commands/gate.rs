//! `clinescope gate`, which is also the program `clinescope-gate`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Arg, ArgMatches, Command};
use rayon::prelude::*;

use super::options::{self, ConfigFlags, Evidence, ExpectedFlags, Format};
use super::{Exit, choice, log_argument, output};
use crate::analysis::contribution::Attribution;
use crate::analysis::gate::{GateBasis, GateResult, GatedRun, Gatekeeper};
use crate::analysis::{self, Analysis, Report, Unreadable, in_workspace, protected};
use crate::change::{self, GitDiff};
use crate::checks::{self, Check, DiskChanges, Expectation, Expectations, Method};
use crate::facts::Ledger;
use crate::policy::{FailOn, Policies, Policy, Thresholds, Verdict};
use crate::privacy::{quote_path, shown};
use crate::render;
use crate::sessions::Machine;
use crate::syntax::shell;
use crate::workspace::NoCheckpoint;

const AFTER_HELP: &str = "\
Examples:
  clinescope gate --staged
  clinescope-gate trace.json --min-apply-recovery 1.0
  clinescope-gate logs/*.messages.json --fail-on stop --format junit

Exit codes: 0 everything gated passed; 1 something gated failed; 2 nothing was
verified (wrong usage, an unreadable or cut-off log, a run that did not finish,
or every gate was n/a).";

#[derive(clap::Args)]
#[command(version, after_help = AFTER_HELP)]
pub struct GateArgs {
    /// Log files, session ids, - for standard input, or folders, of which every log is gated
    #[arg(required_unless_present_any = ["latest", "staged"], value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// Gate this project's newest session
    #[arg(long, conflicts_with = "logs")]
    latest: bool,
    /// For a pre-commit hook: gate the sessions whose changes are staged, as they stand. Fails on stop, unless --fail-on is given
    #[arg(long, conflicts_with_all = ["logs", "latest"])]
    staged: bool,
    /// Judge a run that timed out, was cancelled or is still going as it stands
    #[arg(long)]
    allow_unfinished: bool,
    /// Fail on a verdict (stop, or look and worse) or on findings (problem, note and worse, or a check's name). Comma-separated or repeated
    #[arg(long, value_name = "WHAT", value_delimiter = ',')]
    fail_on: Vec<FailOn>,
    /// The form of the verdict
    #[arg(long, aliases = ["fo", "for"], default_value = "text", value_parser = Format::with(&[Format::Junit]))]
    format: Format,
    #[command(flatten)]
    minimums: Minimums,
    #[command(flatten)]
    expected: ExpectedFlags,
    #[command(flatten)]
    config: ConfigFlags,
    #[command(flatten)]
    evidence: Evidence,
}

pub fn run(args: GateArgs) -> Result<Exit> {
    let mut flags = Policy::expecting(args.expected.resolve()?);
    flags.thresholds = Thresholds {
        minimums: args.minimums.0,
        fail_on: args.fail_on,
    };
    let given = flags.expected.clone();
    let adds_stop = args.staged && flags.thresholds.fail_on.is_empty();
    let policies = args.config.under(flags)?;
    let machine = Machine::current();
    let gate = Gate {
        policies: &policies,
        machine: &machine,
        keeper: Gatekeeper {
            thresholds: completed(policies.named(), &given, adds_stop)?,
            allow_unfinished: args.allow_unfinished || args.staged,
            trusts_a_file: !args.config.is_off(),
        },
        given: &given,
        adds_stop,
        evidence: args.evidence,
        wants_calls: args.format == Format::Json,
    };
    let runs = if args.staged {
        gate.judge_what_is_staged()?
    } else if args.latest {
        vec![gate.judge(&choice::newest_of_this_project(&machine)?)]
    } else {
        let logs = log_argument::with_folders_opened(args.logs)?;
        logs.par_iter().map(|log| gate.judge(log)).collect()
    };
    for run in &runs {
        run.attempt.iter().for_each(output::warn_of_unread_parts);
        match (&run.attempt, &run.error) {
            (Ok(report), Some(error)) => {
                output::error(format_args!("{}: {error}", shown(&report.session.path)))
            }
            (Err(_), Some(error)) => output::error(error),
            (_, None) => {}
        }
    }
    output::print(match args.format {
        Format::Text if runs.is_empty() => render::gate::NOTHING_TO_JUDGE.into(),
        Format::Text if runs.iter().all(|run| run.attempt.is_err()) => String::new(),
        Format::Markdown => render::gate::markdown(&runs),
        Format::Json => render::gate::json(&runs),
        Format::Junit => render::gate::junit(&runs),
        _ => render::gate::text(&runs, &gate.keeper.thresholds),
    })?;
    if args.staged && GateResult::overall(&runs) != GateResult::Pass {
        let mut at_fault = runs.iter().filter(|it| it.verdict != GateResult::Pass);
        if let Some(report) = at_fault.find_map(|it| it.attempt.as_ref().ok()) {
            let id = shell::quoted_path(&report.session.id.shortened(200));
            output::note(format_args!(
                "`clinescope {id}` says more; mend that, and commit again"
            ));
        }
    }
    Ok(match GateResult::overall(&runs) {
        GateResult::Pass => Exit::Success,
        GateResult::Fail => Exit::Failure,
        GateResult::Error => Exit::Trouble,
    })
}

struct Gate<'a> {
    policies: &'a Policies,
    machine: &'a Machine,
    keeper: Gatekeeper,
    /// What flags expect.
    given: &'a Expectations,
    adds_stop: bool,
    wants_calls: bool,
    evidence: Evidence,
}

/// A run's report, and all that is needed to judge it.
struct Examined {
    report: Report,
    basis: GateBasis,
    keeper: Gatekeeper,
}

impl Examined {
    fn judged(self) -> GatedRun {
        self.keeper.judge(Ok(self.report), self.basis)
    }
}

impl Gate<'_> {
    fn judge(&self, log: &Path) -> GatedRun {
        match self.examine(log, |_| ()) {
            Ok((run, ())) => run.judged(),
            Err(error) => self.not_judged(Unreadable::new(log, &error)),
        }
    }

    fn not_judged(&self, log: Unreadable) -> GatedRun {
        self.keeper.judge(Err(log), GateBasis::default())
    }

    fn judge_what_is_staged(&self) -> Result<Vec<GatedRun>> {
        let diff = GitDiff::staged(self.machine)?;
        let attribution = Attribution::new(&diff, self.machine);
        let (runs, unreadable) = attribution.runs(
            |found| self.examine(&found.path, |run| attribution.part_of(run, found)),
            |run| &mut run.report,
        );
        let mut judged = Vec::from_iter(unreadable.into_iter().map(|it| self.not_judged(it)));
        for (run, part) in runs {
            let run = run.judged();
            match (part.rewritten.first(), &run.attempt) {
                (Some(file), Ok(report)) if run.verdict != GateResult::Pass => {
                    output::note(format_args!(
                        "session {} did not pass, but is not held against this commit: you have changed {} since",
                        report.session.id.quoted(),
                        quote_path(&file.text())
                    ));
                }
                _ => judged.push(run),
            }
        }
        Ok(judged)
    }

    /// `also` takes what else is wanted of the run, while its log is open.
    fn examine<T>(&self, log: &Path, also: impl FnOnce(&Ledger) -> T) -> Result<(Examined, T)> {
        let log = log_argument::open(log)?;
        let mut lead = log.whole_run()?;
        let mut policy = self.policies.named();
        let expected = &policy.expected;
        let guards_files =
            policy.has_file() || !expected.protected.is_empty() || expected.test_cmd.is_some();
        let mut keeper = self.keeper.clone();
        let mut basis = GateBasis::default();
        let (mut scores, mut disk_changes) = (Vec::new(), DiskChanges::NotLookedAt);
        let earlier_policy;
        if let Some(workspace) = self.evidence.workspace(&lead, self.machine) {
            let mut run = analysis::with_its_subagents(&lead, expected.clone());
            let mut seen = protected::look(&run.facts, &workspace, self.machine, expected);
            // No change that the run made to the policy counts.
            let text = seen.policy_before.as_deref();
            earlier_policy = text.and_then(|text| self.policies.with_text(text));
            if let Some(earlier) = &earlier_policy {
                policy = earlier;
                seen = protected::look(&run.facts, &workspace, self.machine, &policy.expected);
                keeper.thresholds =
                    completed(policy, self.given, self.adds_stop).unwrap_or(keeper.thresholds);
            }
            run.expected = policy.expected.clone();
            scores = in_workspace::scores(&run);
            drop(run);
            in_workspace::take_in(&mut lead, &workspace, &seen.change);
            disk_changes = seen.disk_changes;
            basis.files = Some(seen.change.basis);
            if guards_files {
                basis.uncertainty = seen.uncertainty;
            }
        } else if guards_files && !self.evidence.log_only {
            basis.files = Some(change::Basis::Log(NoCheckpoint::Elsewhere));
        }
        let run = analysis::with_its_subagents(&lead, policy.expected.clone());
        let mut analysis = Analysis::of(run.with_disk_changes(disk_changes), policy, scores);
        if self.wants_calls {
            analysis = analysis.with_calls();
        }
        let more = also(&analysis.run.facts);
        let examined = Examined {
            report: analysis.report,
            basis,
            keeper,
        };
        Ok((examined, more))
    }
}

/// Sees to it that the gate holds the run to all that it seems to. `given` is what flags expect.
fn completed(policy: &Policy, given: &Expectations, adds_stop: bool) -> Result<Thresholds> {
    let mut thresholds = policy.thresholds.clone();
    if given.test_cmd.is_some() && thresholds.fail_on.is_empty() {
        thresholds.fail_on.push(FailOn::Check(checks::TEST_CMD));
    }
    let stop = FailOn::Verdict(Verdict::Stop);
    if adds_stop && !thresholds.fail_on.contains(&stop) {
        thresholds.fail_on.push(stop);
    }
    ensure!(
        !thresholds.is_empty(),
        "nothing to gate on; add --fail-on stop, or a minimum such as --min-apply-recovery 1"
    );
    for (expectation, check) in checks::expecting() {
        let (name, flag) = (check.name, expectation.flag());
        // Our own files are protected with no flag.
        if !policy.expected.has(expectation) && expectation != Expectation::Protected {
            let is_gated = thresholds.has_minimum_for(check)
                || thresholds.fail_on.contains(&FailOn::Check(check));
            ensure!(!is_gated, "{name} has nothing to check against; add {flag}");
        } else if given.has(expectation) && !thresholds.covers(check) {
            let minimum = match check.method {
                Method::Score(_) => format!("--{} 1 or ", check.minimum_flag()),
                _ => String::new(),
            };
            ensure!(
                !thresholds.fail_on.is_empty(),
                "{flag} gates nothing by itself; add {minimum}--fail-on {name}"
            );
            thresholds.fail_on.push(FailOn::Check(check));
        }
    }
    Ok(thresholds)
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
