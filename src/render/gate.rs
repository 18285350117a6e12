//! The gate's verdicts. The `[gate]` and `VERDICT:` lines are those of the Python tool.

use serde::Serialize;
use serde_json::{Value, json};

use super::json::{self, Each};
use super::junit::{self, Case, Suite, Trouble};
use super::page::Align::Left;
use super::page::{Page, Span};
use super::{BAD, DIM, GOOD, WARN, first_few};
use crate::analysis::gate::{Gate, GateResult, GatedRun, Test};
use crate::policy::Thresholds;
use crate::privacy::shown;
use crate::words::count;

/// More would bury the verdict. The report has them all.
const MAX_FINDINGS: usize = 20;

pub const NOTHING_TO_JUDGE: &str = "VERDICT: PASS (no session is held against this commit)\n";

pub fn text(runs: &[GatedRun], thresholds: &Thresholds) -> String {
    let mut page = Page::default();
    page.heading("=== clinescope gate ===");
    for run in runs {
        if runs.len() > 1 {
            page.gap();
            page.line(format!("--- {}", title(run)));
        }
        for gate in &run.gates {
            let result = match gate.passed() {
                Some(true) => GOOD.style("PASS").to_string(),
                Some(false) => BAD.style("FAIL").to_string(),
                None => format!("{} (does not apply to this run)", DIM.style("SKIP")),
            };
            let (name, measure) = (gate.name, measure(gate));
            page.line(format!("[gate] {name}: {measure} -> {result}"));
            page.lines(findings(gate).iter().map(|it| format!("       {it}")));
        }
        let basis = run.basis.words();
        page.lines(basis.map(|it| Span(format!("[basis] {it}"), DIM)));
        page.lines(accepted(run).map(|it| Span(format!("[accepted] {it}"), DIM)));
    }
    let minimums = thresholds.minimums.iter();
    let minimums = minimums.map(|(check, minimum)| format!("{}>={minimum:.4}", check.name));
    let fail_on = thresholds.fail_on.iter();
    let fail_on = fail_on.map(|it| format!("no {}", it.name()));
    let thresholds = Vec::from_iter(minimums.chain(fail_on)).join(", ");
    let verdict = match GateResult::overall(runs) {
        GateResult::Pass => GOOD.style("PASS"),
        GateResult::Fail => BAD.style("FAIL"),
        GateResult::Error => WARN.style("ERROR -- nothing was verified"),
    };
    page.gap();
    page.line(format!("VERDICT: {verdict} (thresholds: {thresholds})"));
    page.text(None)
}

fn title(run: &GatedRun) -> String {
    format!("{}: {}", path(run), run.verdict.into_str().to_uppercase())
}

pub fn markdown(runs: &[GatedRun]) -> String {
    let mut page = Page::default();
    let verdict = GateResult::overall(runs).into_str().to_uppercase();
    page.heading(format!("clinescope gate: {verdict}"));
    for run in runs {
        page.heading(title(run));
        let rows = run.gates.iter().map(|gate| {
            let verdict = gate.verdict().to_uppercase();
            vec![gate.name.into(), measure(gate).into(), verdict.into()]
        });
        let columns = [("gate", Left), ("measured", Left), ("verdict", Left)];
        page.table(&columns, rows);
        let lines = run.gates.iter().flat_map(findings).chain(accepted(run));
        page.table(&[("finding", Left)], lines.map(|line| vec![line.into()]));
        page.lines(run.basis.words().map(|words| format!("Basis: {words}.")));
        if let Some(error) = &run.error {
            page.line(format!("Nothing was verified: {error}"));
        }
    }
    page.markdown()
}

pub fn json(runs: &[GatedRun]) -> String {
    #[derive(Serialize)]
    struct Gated<R> {
        verdict: GateResult,
        runs: R,
    }
    #[derive(Serialize)]
    struct GatedRunJson<'a, R> {
        path: String,
        verdict: GateResult,
        error: Option<&'a str>,
        basis: Option<String>,
        gates: Value,
        report: Option<R>,
    }
    fn gate(gate: &Gate) -> Value {
        let (minimum, actual) = match &gate.test {
            Test::Minimum { minimum, actual } => (Some(*minimum), json!(actual)),
            Test::NoFindings(lines) => (None, json!(lines.as_ref().map(Vec::len))),
            Test::Verdict(_, reasons) => (None, json!(reasons.len())),
        };
        json!({"name": gate.name, "minimum": minimum, "actual": actual, "verdict": gate.verdict()})
    }
    let each = Each(runs, |_, run| GatedRunJson {
        path: path(run),
        verdict: run.verdict,
        error: run.error.as_deref(),
        basis: run.basis.words(),
        gates: run.gates.iter().map(gate).collect(),
        report: run.attempt.as_ref().ok().map(json::nested),
    });
    json::document(Gated {
        verdict: GateResult::overall(runs),
        runs: each,
    })
}

pub fn junit(runs: &[GatedRun]) -> String {
    let case = |gate: &Gate| {
        let trouble = match gate.passed() {
            Some(true) => None,
            Some(false) => Some(Trouble::Failure),
            None => Some(Trouble::Skipped),
        };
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
            let sign = if actual >= minimum { ">=" } else { "<" };
            format!("{actual:.4} {sign} min {minimum:.4}")
        }
        Test::Verdict(verdict, _) => format!("the verdict is {}", verdict.into_str()),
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
    let (Test::NoFindings(Some(lines)) | Test::Verdict(_, lines)) = &gate.test else {
        return Vec::new();
    };
    first_few(lines.iter().map(ToString::to_string), MAX_FINDINGS)
}
