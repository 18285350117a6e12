//! The results of `eval`, for programs.

use std::path::Path;

use serde_json::{Value, json};

use super::{cutoff, details, title};
use crate::eval::{Arm, Comparison, Cutoff, Results, Series, Skipped, Trial, TrialResult};
use crate::privacy::shown;
use crate::render::json;
use crate::render::junit::{self, Case, Suite, Trouble};

pub fn json(results: &Results) -> String {
    let common = &results.common_setup;

    let of_templates = common
        .template_rules
        .iter()
        .map(|(id, rules)| json!({"scenario": id, "rules": paths(rules)}));

    json::document(json!({
        "results": results.series.iter().map(|it| series(it, results.name_of(it.arm))).collect::<Value>(),
        "skipped": results.skipped,
        "interrupted": results.cutoff == Some(Cutoff::Interrupted),
        "stopped_at_max_cost": matches!(results.cutoff, Some(Cutoff::Cost { .. })),
        "arms": results.arms().into_iter().map(|it| arm(results, it)).collect::<Value>(),
        "global_rules": paths(&common.global_rules),
        "template_rules": of_templates.collect::<Value>(),
        "unseen_rules": paths(&common.unseen_rules),
        "comparisons": results.comparisons().iter().map(comparison).collect::<Value>(),
    }))
}

fn arm(results: &Results, arm: Arm) -> Value {
    json!({
        "name": results.name_of(arm),
        "model": results.model_of(arm),
        "rules": paths(arm.rules.into_iter().flat_map(|it| it.sources())),
        "guard": arm.guard == Some(true) || results.common_setup.has_global_guard,
    })
}

fn paths(all: impl IntoIterator<Item = impl AsRef<Path>>) -> Value {
    all.into_iter().map(|path| shown(path.as_ref())).collect()
}

fn comparison(comparison: &Comparison) -> Value {
    json!({
        "arm": comparison.arm.name,
        "against": comparison.against.name,
        "difference": comparison.difference.map(|it| it.value),
        "low": comparison.difference.map(|it| it.low),
        "high": comparison.difference.map(|it| it.high),
        "verdict": comparison.conclusion(),
        "trials_needed": comparison.trials_needed().map(|it| it.trials),
        "scenarios": comparison.scenarios,
        "of_arm": comparison.arm,
        "of_against": comparison.against,
    })
}

fn series(series: &Series, arm: String) -> Value {
    let mut value = json::with_usage(
        series.usage(),
        json!({
            "scenario": series.scenario,
            "model": series.model(),
            "arm": arm,
            "status": series.status().to_string(),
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

fn trial(trial: &Trial) -> Value {
    json!({
        "number": trial.number,
        "passed": trial.verdict == TrialResult::Passed,
        "verdict": trial.verdict,
        "reason": trial.reason,
        "seconds": trial.seconds,
        "workspace": shown(&trial.folder.workspace()),
        "log": trial.report.as_ref().map(|report| shown(&report.session.path)),
        "report": trial.report.as_ref().map(json::nested),
    })
}

pub fn junit(results: &Results) -> String {
    let mut suites = Vec::new();
    for series in &results.series {
        suites.push(Suite {
            name: title(series),
            cases: series.trials.iter().map(junit_case).collect(),
        });
    }
    for Skipped { scenario, reason } in &results.skipped {
        suites.push(not_run(scenario, "all trials", Trouble::Skipped, reason));
    }
    if let Some(reason) = cutoff(results) {
        let trouble = match results.cutoff {
            Some(Cutoff::Interrupted) => Trouble::Error,
            _ => Trouble::Skipped,
        };
        suites.push(not_run("the series", "the other trials", trouble, &reason));
    }
    junit::document("clinescope eval", &suites)
}

fn junit_case(trial: &Trial) -> Case {
    let trouble = match trial.verdict {
        TrialResult::Error => Trouble::Error,
        _ => Trouble::Failure,
    };
    let details = details(trial, usize::MAX).join("\n");
    let message = trial.reason.as_ref().map(|it| format!("{it}\n{details}"));
    Case {
        name: format!("trial {}", trial.number),
        seconds: trial.seconds,
        trouble: message.map(|message| (trouble, message)),
    }
}

/// A suite of one case that stands for trials that did not run.
fn not_run(suite: &str, case: &str, trouble: Trouble, reason: &str) -> Suite {
    Suite {
        name: suite.into(),
        cases: vec![Case {
            name: case.into(),
            seconds: 0.0,
            trouble: Some((trouble, reason.into())),
        }],
    }
}
