//! The results of `eval`.

use serde::Serialize;
use serde_json::{Value, json};

use super::json::{self, Each};
use super::junit::{self, Case, Suite, Trouble};
use super::page::Align::{Left, Right};
use super::page::{Page, Span};
use super::{BAD, DIM, GOOD, WARN, cost, tokens};
use crate::eval::trial::{Trial, TrialResult};
use crate::eval::{Consistency, Series, Skipped};
use crate::words::shown;

use crate::words::count;

const MAX_FINDINGS: usize = 5;

pub fn page(results: &[Series], skipped: &[Skipped]) -> Page {
    let mut page = Page::default();
    page.heading("clinescope eval");
    let mut columns = vec![("scenario", Left), ("model", Left), ("result", Left)];
    columns.extend(
        [
            "passes", "pass@1", "pass@k", "pass^k", "k", "tokens", "cost", "time",
        ]
        .map(|name| (name, Right)),
    );
    page.table(&columns, results.iter().map(row));
    for series in results {
        let problems = series.problems();
        if series.status() == Consistency::Pass && problems.is_empty() {
            continue;
        }
        page.heading(title(series));
        if series.count(TrialResult::Error) > 0 {
            let errors = count(series.count(TrialResult::Error), "trial");
            page.line(Span(
                format!("  {errors} ended on an error that was not the model's"),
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
        for trial in series
            .trials
            .iter()
            .filter(|trial| trial.verdict != TrialResult::Passed)
        {
            page.line(Span(
                format!("  {}", progress(trial)),
                if trial.verdict == TrialResult::Error {
                    WARN
                } else {
                    BAD
                },
            ));
            details(trial)
                .into_iter()
                .for_each(|line| page.line(Span(format!("    {line}"), DIM)));
        }
    }
    if !skipped.is_empty() {
        page.heading("Skipped");
        skipped
            .iter()
            .for_each(|it| page.line(format!("  {}: {}", it.scenario, it.reason)));
    }
    page
}

/// One trial's verdict on a line.
pub fn progress(trial: &Trial) -> String {
    let reason = trial
        .reason
        .as_ref()
        .map(|reason| format!(": {reason}"))
        .unwrap_or_default();
    format!(
        "trial {} {}{reason}",
        trial.number,
        if trial.verdict == TrialResult::Error {
            "had an error"
        } else {
            trial.verdict.name()
        }
    )
}

fn row(series: &Series) -> Vec<Span> {
    let style = match series.status() {
        Consistency::Pass => GOOD,
        Consistency::Flaky => WARN,
        Consistency::Fail => BAD,
    };
    let mut cells = vec![
        (&series.scenario).into(),
        model(series).into(),
        Span(series.status().name().into(), style),
    ];
    cells.push(
        format!(
            "{}/{}",
            series.count(TrialResult::Passed),
            series.trials.len()
        )
        .into(),
    );
    cells.extend(
        [series.pass_at_1(), series.pass_at_k(), series.pass_all_k()]
            .map(|chance| format!("{chance:.3}").into()),
    );
    cells.extend([
        series.k().into(),
        tokens(series.usage()).into(),
        cost(series.usage()).into(),
    ]);
    cells.push(format!("{:.0}s", series.seconds()).into());
    cells
}

fn model(series: &Series) -> &str {
    series.model.as_deref().unwrap_or("(configured)")
}

fn title(series: &Series) -> String {
    format!("{} with {}", series.scenario, model(series))
}

/// What the checks found, and where to look.
fn details(trial: &Trial) -> Vec<String> {
    let findings = trial
        .report
        .iter()
        .flat_map(|report| &report.findings)
        .take(MAX_FINDINGS);
    let kept = format!("kept in {}", shown(&trial.folder.0));
    findings
        .map(|found| found.named_line().to_string())
        .chain([kept])
        .collect()
}

pub fn json(results: &[Series], skipped: &[Skipped], interrupted: bool) -> String {
    #[derive(Serialize)]
    struct Results<R> {
        results: R,
        skipped: Value,
        interrupted: bool,
    }
    let skipped = skipped
        .iter()
        .map(|it| json!({"scenario": it.scenario, "reason": it.reason}))
        .collect();
    json::document(Results {
        results: Each(results, |_, series| series_value(series)),
        skipped,
        interrupted,
    })
}

fn series_value(series: &Series) -> Value {
    let trial = |trial: &Trial| {
        json!({
            "number": trial.number,
            "passed": trial.verdict == TrialResult::Passed,
            "verdict": trial.verdict.name(),
            "reason": trial.reason,
            "seconds": trial.seconds,
            "workspace": shown(&trial.folder.workspace()),
            "log": trial.report.as_ref().map(|report| shown(&report.session.path)),
            "report": trial.report.as_ref().map(json::nested),
        })
    };
    let mut value = json::with_usage(
        series.usage(),
        json!({
            "scenario": series.scenario,
            "model": series.model,
            "status": series.status().name(),
            "passes": series.count(TrialResult::Passed),
            "errors": series.count(TrialResult::Error),
            "k": series.k(),
            "pass_at_1": series.pass_at_1(),
            "pass_at_k": series.pass_at_k(),
            "pass_all_k": series.pass_all_k(),
            "checks": json::recurrences(&series.problems()),
            "seconds": series.seconds(),
        }),
    );
    value["trials"] = series.trials.iter().map(trial).collect();
    value
}

pub fn junit(results: &[Series], skipped: &[Skipped]) -> String {
    let case = |trial: &Trial| {
        let trouble = if trial.verdict == TrialResult::Error {
            Trouble::Error
        } else {
            Trouble::Failure
        };
        let message = trial
            .reason
            .as_ref()
            .map(|reason| format!("{reason}\n{}", details(trial).join("\n")));
        Case {
            name: format!("trial {}", trial.number),
            seconds: trial.seconds,
            trouble: message.map(|message| (trouble, message)),
        }
    };
    let ran = results.iter().map(|series| Suite {
        name: title(series),
        cases: series.trials.iter().map(case).collect(),
    });
    let skipped = skipped.iter().map(|it| Suite {
        name: it.scenario.clone(),
        cases: vec![Case {
            name: "all trials".into(),
            seconds: 0.0,
            trouble: Some((Trouble::Skipped, it.reason.clone())),
        }],
    });
    junit::document("clinescope eval", &ran.chain(skipped).collect::<Vec<_>>())
}
