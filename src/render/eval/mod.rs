//! The results of `eval`.

mod comparison;
mod data;

use std::path::Path;

pub use data::{json, junit};

use super::page::Align::{Left, Right};
use super::page::{Page, Span};
use super::{BAD, DIM, GOOD, WARN, cost, tokens};
use crate::eval::{Consistency, Cutoff, Results, Series, Surroundings, Trial, TrialResult};
use crate::privacy::shown;
use crate::words::{count, dollars};

const MAX_FINDINGS: usize = 5;
/// Of an arm's failed trials in one scenario. JSON has them all.
const MAX_TRIALS_OPENED: usize = 3;

pub fn page(results: &Results) -> Page {
    let mut page = Page::default();
    page.heading("clinescope eval");
    let varies_more = results
        .series
        .iter()
        .any(|it| it.arm.rules.is_some() || it.arm.guard.is_some());
    let mut columns = vec![
        ("scenario", Left),
        (if varies_more { "arm" } else { "model" }, Left),
        ("result", Left),
    ];
    columns.extend(
        [
            "passes", "pass@1", "pass@k", "pass^k", "k", "tokens", "cost", "time",
        ]
        .map(|name| (name, Right)),
    );
    page.table(&columns, results.series.iter().map(row));
    if let Some(Cutoff::Cost { spent, not_run }) = results.cutoff {
        let line = format!(
            "Stopped at --max-cost, with {} spent and {} not run.",
            dollars(spent),
            count(not_run, "trial")
        );
        page.line(Span(line, WARN));
    }
    results
        .series
        .iter()
        .for_each(|series| add_trouble(&mut page, series));
    if !results.skipped.is_empty() {
        page.heading("Skipped");
    }
    for skipped in &results.skipped {
        page.line(format!("  {}: {}", skipped.scenario, skipped.reason));
    }
    add_rules(&mut page, results);
    for comparison in results.comparisons() {
        comparison::add(&mut page, &comparison);
    }
    page
}

/// One trial's verdict on a line.
pub fn progress(trial: &Trial) -> String {
    let verdict = match trial.verdict {
        TrialResult::Error => "had an error",
        verdict => verdict.name(),
    };
    let reason = trial.reason.as_ref().map(|reason| format!(": {reason}"));
    format!(
        "trial {} {verdict}{}",
        trial.number,
        reason.unwrap_or_default()
    )
}

pub fn unseen_rules(surroundings: &Surroundings) -> Option<String> {
    let unseen = &surroundings.unseen_rules;
    (!unseen.is_empty()).then(|| {
        format!(
            "this project has rules that no arm sees: {}; name them with --rules",
            listed(unseen)
        )
    })
}

fn row(series: &Series) -> Vec<Span> {
    let style = match series.status() {
        Consistency::Pass => GOOD,
        Consistency::Flaky => WARN,
        Consistency::Fail => BAD,
    };
    let chance = |chance: f64| format!("{chance:.3}").into();
    vec![
        series.scenario.into(),
        arm(series).into(),
        Span(series.status().name().into(), style),
        format!(
            "{}/{}",
            series.count(TrialResult::Passed),
            series.trials.len()
        )
        .into(),
        chance(series.pass_at_1()),
        chance(series.pass_at_k()),
        chance(series.pass_all_k()),
        series.k().into(),
        tokens(series.usage()).into(),
        cost(series.usage()).into(),
        format!("{:.0}s", series.seconds()).into(),
    ]
}

fn add_trouble(page: &mut Page, series: &Series) {
    let problems = series.problems();
    if series.status() == Consistency::Pass && problems.is_empty() {
        return;
    }
    page.heading(title(series));
    if let errors @ 1.. = series.count(TrialResult::Error) {
        page.line(Span(
            format!(
                "  {} ended on an error that was not the model's",
                count(errors, "trial")
            ),
            WARN,
        ));
    }
    let problems: Vec<String> = problems
        .iter()
        .map(|it| format!("{} in {}/{}", it.check.name, it.runs, series.trials.len()))
        .collect();
    if !problems.is_empty() {
        page.line(format!("  findings: {}", problems.join(", ")));
    }
    let failed = series
        .trials
        .iter()
        .filter(|trial| trial.verdict != TrialResult::Passed);
    for (position, trial) in failed.enumerate() {
        let style = if trial.verdict == TrialResult::Error {
            WARN
        } else {
            BAD
        };
        page.line(Span(format!("  {}", progress(trial)), style));
        if position < MAX_TRIALS_OPENED {
            details(trial)
                .iter()
                .for_each(|line| page.line(Span(format!("    {line}"), DIM)));
        }
    }
}

fn add_rules(page: &mut Page, results: &Results) {
    let surroundings = &results.surroundings;
    page.heading("Rules that the trials saw");
    for arm in results.arms() {
        let own = arm.rules.into_iter().flat_map(|rules| rules.sources());
        page.line(format!("  {}: {}", results.name_of(arm), listed(own)));
    }
    page.line(format!(
        "  every arm, from your global rules: {}",
        listed(&surroundings.global_rules)
    ));
    for (scenario, rules) in &surroundings.template_rules {
        page.line(format!("  every arm, in {scenario}: {}", listed(rules)));
    }
    if surroundings.has_global_guard {
        page.line("  every arm had the guard, which is installed globally");
    }
    if let Some(warning) = unseen_rules(surroundings) {
        page.line(Span(format!("  {warning}"), WARN));
    }
}

fn listed(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> String {
    let names = paths.into_iter().map(|path| shown(path.as_ref()));
    names
        .reduce(|all, name| format!("{all}, {name}"))
        .unwrap_or("none".into())
}

fn arm(series: &Series) -> String {
    series.arm.name(series.model().as_deref())
}

fn title(series: &Series) -> String {
    format!("{} with {}", series.scenario, arm(series))
}

/// What the checks found, and where to look.
fn details(trial: &Trial) -> Vec<String> {
    let findings = trial.report.iter().flat_map(|report| &report.findings);
    let lines = findings
        .take(MAX_FINDINGS)
        .map(|found| found.named_line().to_string());
    lines
        .chain([format!("kept in {}", shown(&trial.folder.0))])
        .collect()
}
