//! The results of `eval`.

mod comparison;
mod data;

use std::path::Path;

pub use data::{json, junit};

use super::page::Align::{Left, Right};
use super::page::{Page, Span};
use super::{BAD, DIM, GOOD, UNKNOWN, WARN, money, tokens};
use crate::analysis::Reported;
use crate::eval::{CommonSetup, Consistency, Cutoff, Results, Series, Trial, TrialResult};
use crate::privacy::shown;
use crate::syntax::shell;
use crate::words::{count, dollars};

const MAX_FINDINGS: usize = 5;
/// How many of an arm's kinds of trouble in one scenario show their findings in text. The other formats show all.
const MAX_TRIALS_OPENED: usize = 3;

#[derive(Clone, Copy)]
pub enum Length {
    Short,
    Whole,
}

pub fn page(results: &Results, length: Length) -> Page {
    let mut page = Page::default();
    page.heading("clinescope eval");
    if let Some(words) = cutoff(results) {
        page.line(Span(words, WARN));
    }
    let comparisons = results.comparisons();
    for comparison in &comparisons {
        comparison::add(&mut page, comparison);
    }
    if !comparisons.is_empty() {
        page.heading("Each scenario");
    }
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
    if !results.series.is_empty() {
        page.line(Span("pass@1, pass@k and pass^k are the chances that one try passes, that at least one of k tries does, and that all k do.".into(), DIM));
    }
    let mut told = Vec::new();
    for series in &results.series {
        add_trouble(&mut page, series, length, &mut told);
    }
    if !results.skipped.is_empty() {
        page.heading("Skipped");
    }
    for skipped in &results.skipped {
        page.line(format!("  {}: {}", skipped.scenario, skipped.reason));
    }
    add_rules(&mut page, results);
    page
}

/// Why not every trial ran.
fn cutoff(results: &Results) -> Option<String> {
    Some(match results.cutoff? {
        Cutoff::Interrupted => {
            "Interrupted: these results cover only the trials that had finished.".into()
        }
        Cutoff::Cost { spent, not_run } => format!(
            "Stopped at --max-cost, with {} spent and {} not run.",
            dollars(spent),
            count(not_run, "trial")
        ),
    })
}

/// The verdict of trials that ended alike, on a line.
pub fn progress(trials: &[&Trial]) -> String {
    let verdict = match trials[0].verdict {
        TrialResult::Passed => "passed",
        TrialResult::Failed => "failed",
        TrialResult::Error => "had an error",
    };
    let reason = trials[0].reason.as_ref().map(|it| format!(": {it}"));
    format!(
        "{} {verdict}{}",
        numbers(trials),
        reason.unwrap_or_default()
    )
}

fn numbers(trials: &[&Trial]) -> String {
    let noun = if trials.len() > 1 { "trials" } else { "trial" };
    let numbers = Vec::from_iter(trials.iter().map(|it| it.number.to_string()));
    format!("{noun} {}", numbers.join(", "))
}

pub fn unseen_rules(common_setup: &CommonSetup) -> Option<String> {
    let unseen = &common_setup.unseen_rules;
    if unseen.is_empty() {
        return None;
    }
    Some(format!(
        "this project has rules that no arm sees: {}; name them with --rules",
        listed(unseen)
    ))
}

fn row(series: &Series) -> Vec<Span> {
    let style = match series.status() {
        Consistency::Pass => GOOD,
        Consistency::Flaky | Consistency::Error => WARN,
        Consistency::Fail => BAD,
    };

    let errors = match series.count(TrialResult::Error) {
        0 => String::new(),
        errors => format!(" and {}", count(errors, "error")),
    };
    vec![
        series.scenario.into(),
        arm(series).into(),
        Span(series.status().to_string(), style),
        format!(
            "{}/{}{errors}",
            series.count(TrialResult::Passed),
            series.counted()
        )
        .into(),
        chance(series, series.pass_at_1()),
        chance(series, series.pass_at_k()),
        chance(series, series.pass_all_k()),
        series.k().into(),
        tokens(series.usage()).into(),
        money(series.usage().cost).into(),
        format!("{:.0}s", series.seconds()).into(),
    ]
}

fn chance(series: &Series, chance: f64) -> Span {
    if series.counted() == 0 {
        UNKNOWN.into()
    } else {
        format!("{chance:.3}").into()
    }
}

fn findings(trial: &Trial) -> &[Reported] {
    trial.report.as_ref().map_or(&[], |report| &report.findings)
}

/// The evidence is left aside, since it may hold the path of the trial's own workspace.
fn ended_alike(a: &Trial, b: &Trial) -> bool {
    let [found_in_a, found_in_b] =
        [a, b].map(|trial| findings(trial).iter().map(|it| (it.check, it.what())));
    (a.verdict, &a.reason) == (b.verdict, &b.reason) && found_in_a.eq(found_in_b)
}

/// `told` has the trials that are on the page in full, each with its series.
fn add_trouble<'r>(
    page: &mut Page,
    series: &'r Series,
    length: Length,
    told: &mut Vec<(&'r Trial, String)>,
) {
    let mut troubled: Vec<Vec<&Trial>> = Vec::new();
    for trial in &series.trials {
        match troubled.iter_mut().find(|it| ended_alike(it[0], trial)) {
            _ if trial.verdict == TrialResult::Passed && findings(trial).is_empty() => {}
            Some(alike) => alike.push(trial),
            None => troubled.push(vec![trial]),
        }
    }
    let problems = series.problems();
    if troubled.is_empty() {
        return;
    }
    page.heading(title(series));
    if let errors @ 1.. = series.count(TrialResult::Error) {
        page.line(Span(
            format!(
                "  {} ended on an error that was not the model's, and the rates leave them out",
                count(errors, "trial")
            ),
            WARN,
        ));
    }
    let problems: Vec<String> = problems
        .iter()
        .map(|it| {
            format!(
                "{} in {}/{}",
                it.kind.name,
                it.runs.len(),
                series.trials.len()
            )
        })
        .collect();
    if !problems.is_empty() {
        page.line(format!("  findings: {}", problems.join(", ")));
    }
    for (position, alike) in troubled.into_iter().enumerate() {
        let trial = alike[0];
        let style = if trial.verdict == TrialResult::Failed {
            BAD
        } else {
            WARN
        };
        let room = match length {
            Length::Short if position < MAX_TRIALS_OPENED => MAX_FINDINGS,
            Length::Short => 0,
            Length::Whole => usize::MAX,
        };
        if let Some((first, series)) = told.iter().find(|it| ended_alike(it.0, trial)) {
            let (trials, first) = (numbers(&alike), first.number);
            page.line(Span(
                format!("  {trials} ended as trial {first} of {series} did"),
                style,
            ));
        } else {
            page.line(Span(format!("  {}", progress(&alike)), style));
            page.lines(
                details(trial, room)
                    .iter()
                    .map(|it| Span(format!("    {it}"), DIM)),
            );
            told.push((trial, title(series)));
        }
        if trial.report.is_some() {
            let log = shell::quoted_path(&shown(&trial.folder.sessions()));
            page.command("    open:", format!("clinescope {log}"));
        }
    }
}

fn add_rules(page: &mut Page, results: &Results) {
    let common_setup = &results.common_setup;
    page.heading("Rules that the trials saw");
    for arm in results.arms() {
        let own = arm.rules.into_iter().flat_map(|rules| rules.sources());
        page.line(format!("  {}: {}", results.name_of(arm), listed(own)));
    }
    page.line(format!(
        "  every arm, from your global rules: {}",
        listed(&common_setup.global_rules)
    ));
    for (scenario, rules) in &common_setup.template_rules {
        page.line(format!("  every arm, in {scenario}: {}", listed(rules)));
    }
    if common_setup.has_global_guard {
        page.line("  every arm had the guard, which is installed globally");
    }
    if let Some(warning) = unseen_rules(common_setup) {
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

/// What the checks found, and where to look. Findings that do not fit are counted.
fn details(trial: &Trial, room: usize) -> Vec<String> {
    let findings = findings(trial);
    let lines = findings
        .iter()
        .take(room)
        .map(|found| found.named_line().to_string());
    let kept = match findings.len().saturating_sub(room) {
        0 => String::new(),
        more => format!("{} not shown here; ", count(more, "finding")),
    };
    lines
        .chain([format!("{kept}kept in {}", shown(&trial.folder.0))])
        .collect()
}
