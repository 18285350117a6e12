//! The gate's verdicts. The `[gate]` and `VERDICT:` lines are those of the Python tool.

use std::fmt::Write;

use serde::Serialize;
use serde_json::{Value, json};

use super::json::{self, Each};
use super::junit::{self, Case, Suite, Trouble};
use super::page::Align::Left;
use super::page::Page;
use super::{BAD, BOLD, DIM, GOOD, WARN};
use crate::analysis::gate::{Gate, GateResult, GatedRun, Test};
use crate::policy::Thresholds;
use crate::privacy::shown;
use crate::words::count;

/// More would bury the verdict. The report has them all.
const MAX_FINDINGS: usize = 20;

pub fn text(runs: &[GatedRun], thresholds: &Thresholds) -> String {
    let mut out = format!("{}\n", BOLD.style("=== clinescope gate ==="));
    for run in runs {
        if runs.len() > 1 {
            let _ = writeln!(
                out,
                "\n--- {}: {}",
                path(run),
                run.verdict.into_str().to_uppercase()
            );
        }
        for gate in &run.gates {
            let style = gate
                .passed()
                .map_or(DIM, |passed| if passed { GOOD } else { BAD });
            let why = if gate.passed().is_none() {
                " (does not apply to this run)"
            } else {
                ""
            };
            let _ = writeln!(
                out,
                "[gate] {}: {} -> {}{why}",
                gate.name,
                measure(gate),
                style.style(gate.verdict().to_uppercase())
            );
            findings(gate)
                .iter()
                .for_each(|line| out += &format!("       {line}\n"));
        }
        out.extend(
            run.basis
                .words()
                .map(|words| format!("{}\n", DIM.style(format!("[basis] {words}")))),
        );
        out.extend(
            accepted(run).map(|line| format!("{}\n", DIM.style(format!("[accepted] {line}")))),
        );
    }
    let minimums = thresholds
        .minimums
        .iter()
        .map(|(check, minimum)| format!("{}>={minimum:.4}", check.name));
    let thresholds: Vec<String> = minimums
        .chain(
            thresholds
                .fail_on
                .iter()
                .map(|fail_on| format!("no {}", fail_on.name())),
        )
        .collect();
    let (verdict, style) = match GateResult::overall(runs) {
        GateResult::Pass => ("PASS", GOOD),
        GateResult::Fail => ("FAIL", BAD),
        GateResult::Error => ("ERROR -- nothing was verified", WARN),
    };
    out + &format!(
        "\nVERDICT: {} (thresholds: {})\n",
        style.style(verdict),
        thresholds.join(", ")
    )
}

pub fn markdown(runs: &[GatedRun]) -> String {
    let mut page = Page::default();
    page.heading(format!(
        "clinescope gate: {}",
        GateResult::overall(runs).into_str().to_uppercase()
    ));
    for run in runs {
        page.heading(format!(
            "{}: {}",
            path(run),
            run.verdict.into_str().to_uppercase()
        ));
        let row = |gate: &Gate| {
            vec![
                gate.name.into(),
                measure(gate).into(),
                gate.verdict().to_uppercase().into(),
            ]
        };
        page.table(
            &[("gate", Left), ("measured", Left), ("verdict", Left)],
            run.gates.iter().map(row),
        );
        page.table(
            &[("finding", Left)],
            run.gates
                .iter()
                .flat_map(findings)
                .chain(accepted(run))
                .map(|line| vec![line.into()]),
        );
        run.basis
            .words()
            .into_iter()
            .for_each(|words| page.line(format!("Basis: {words}.")));
        run.error
            .iter()
            .for_each(|error| page.line(format!("Nothing was verified: {error}")));
    }
    page.markdown()
}

pub fn json(runs: &[GatedRun]) -> String {
    #[derive(Serialize)]
    struct Gated<R> {
        verdict: &'static str,
        runs: R,
    }
    #[derive(Serialize)]
    struct GatedRunJson<'a, R> {
        path: String,
        verdict: &'static str,
        error: Option<&'a str>,
        basis: Option<String>,
        gates: Value,
        report: Option<R>,
    }
    fn gate(gate: &Gate) -> Value {
        let (minimum, actual) = match &gate.test {
            Test::Minimum { minimum, actual } => (Some(*minimum), json!(actual)),
            Test::NoFindings(lines) => (None, json!(lines.as_ref().map(Vec::len))),
        };
        json!({"name": gate.name, "minimum": minimum, "actual": actual, "verdict": gate.verdict()})
    }
    let each = Each(runs, |_, run| GatedRunJson {
        path: path(run),
        verdict: run.verdict.into_str(),
        error: run.error.as_deref(),
        basis: run.basis.words(),
        gates: run.gates.iter().map(gate).collect(),
        report: run.attempt.as_ref().ok().map(json::nested),
    });
    json::document(Gated {
        verdict: GateResult::overall(runs).into_str(),
        runs: each,
    })
}

pub fn junit(runs: &[GatedRun]) -> String {
    let case = |gate: &Gate| {
        let trouble = gate.passed().map_or(Some(Trouble::Skipped), |passed| {
            (!passed).then_some(Trouble::Failure)
        });
        let message = [vec![measure(gate)], findings(gate)].concat().join("\n");
        Case {
            name: gate.name.into(),
            seconds: 0.0,
            trouble: trouble.map(|trouble| (trouble, message)),
        }
    };
    let suite = |run: &GatedRun| {
        let error = run.error.iter().map(|error| Case {
            name: "verified".into(),
            seconds: 0.0,
            trouble: Some((Trouble::Error, error.clone())),
        });
        Suite {
            name: path(run),
            cases: run.gates.iter().map(case).chain(error).collect(),
        }
    };
    junit::document(
        "clinescope gate",
        &runs.iter().map(suite).collect::<Vec<_>>(),
    )
}

fn path(run: &GatedRun) -> String {
    run.attempt.as_ref().map_or_else(
        |unreadable| unreadable.path.clone(),
        |report| shown(&report.session.path),
    )
}

fn measure(gate: &Gate) -> String {
    match &gate.test {
        Test::Minimum {
            minimum,
            actual: Some(actual),
        } => {
            format!(
                "{actual:.4} {} min {minimum:.4}",
                if actual >= minimum { ">=" } else { "<" }
            )
        }
        Test::NoFindings(Some(lines)) => count(lines.len(), "finding"),
        Test::Minimum { actual: None, .. } | Test::NoFindings(None) => "n/a".into(),
    }
}

fn accepted(run: &GatedRun) -> impl Iterator<Item = String> {
    let all = run.attempt.iter().flat_map(|report| &report.accepted);
    all.take(MAX_FINDINGS)
        .map(|found| found.named_line().to_string())
}

fn findings(gate: &Gate) -> Vec<String> {
    let Test::NoFindings(Some(lines)) = &gate.test else {
        return Vec::new();
    };
    let more =
        (lines.len() > MAX_FINDINGS).then(|| format!("and {} more", lines.len() - MAX_FINDINGS));
    lines
        .iter()
        .take(MAX_FINDINGS)
        .map(ToString::to_string)
        .chain(more)
        .collect()
}
