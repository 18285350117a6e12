//! The results of `eval`, for programs.

use std::path::Path;

use serde_json::{Value, json};

use super::{cutoff, details, title};
use crate::eval::{Arm, Comparison, Cutoff, Results, Series, Trial, TrialResult};
use crate::privacy::shown;
use crate::render::json;
use crate::render::junit::{self, Case, Suite, Trouble};

pub fn json(results: &Results) -> String {
    let common = &results.common_setup;

    let of_templates = common
        .template_rules
        .iter()
        .map(|(id, rules)| json!({"scenario": id, "rules": paths(rules)}));
    let arm = |arm: Arm| {
        json!({
            "name": results.name_of(arm),
            "model": results.model_of(arm),
            "rules": paths(arm.rules.into_iter().flat_map(|it| it.sources())),
            "guard": arm.guard == Some(true) || common.has_global_guard,
        })
    };
    json::document(json!({
        "results": results.series.iter().map(|it| series(it, results.name_of(it.arm))).collect::<Value>(),
        "skipped": results.skipped,
        "interrupted": results.cutoff == Some(Cutoff::Interrupted),
        "stopped_at_max_cost": matches!(results.cutoff, Some(Cutoff::Cost { .. })),
        "arms": results.arms().into_iter().map(arm).collect::<Value>(),
        "global_rules": paths(&common.global_rules),
        "template_rules": of_templates.collect::<Value>(),
        "unseen_rules": paths(&common.unseen_rules),
        "comparisons": results.comparisons().iter().map(comparison).collect::<Value>(),
    }))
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
    let trial = |trial: &Trial| {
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
    };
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

pub fn junit(results: &Results) -> String {
    let case = |trial: &Trial| {
        let trouble = if trial.verdict == TrialResult::Error {
            Trouble::Error
        } else {
            Trouble::Failure
        };
        let message = trial
            .reason
            .as_ref()
            .map(|reason| format!("{reason}\n{}", details(trial, usize::MAX).join("\n")));
        Case {
            name: format!("trial {}", trial.number),
            seconds: trial.seconds,
            trouble: message.map(|message| (trouble, message)),
        }
    };
    let ran = results.series.iter().map(|series| Suite {
        name: title(series),
        cases: series.trials.iter().map(case).collect(),
    });
    let skipped = results.skipped.iter().map(|it| Suite {
        name: it.scenario.clone(),
        cases: vec![Case {
            name: "all trials".into(),
            seconds: 0.0,
            trouble: Some((Trouble::Skipped, it.reason.clone())),
        }],
    });
    let rest = cutoff(results).map(|words| {
        let trouble = if results.cutoff == Some(Cutoff::Interrupted) {
            Trouble::Error
        } else {
            Trouble::Skipped
        };
        Suite {
            name: "the series".into(),
            cases: vec![Case {
                name: "the other trials".into(),
                seconds: 0.0,
                trouble: Some((trouble, words)),
            }],
        }
    });
    junit::document(
        "clinescope eval",
        &ran.chain(skipped).chain(rest).collect::<Vec<_>>(),
    )
}
