//! Tables for a spreadsheet. An unknown value is an empty cell.

use anyhow::Result;

use crate::analysis::Report;
use crate::analysis::history::{Group, Grouping, History};
use crate::privacy::{Untrusted, shown};

pub fn runs(runs: &[Report]) -> Result<String> {
    let header = [
        "id",
        "started",
        "model",
        "cost",
        "calls",
        "problems",
        "title",
        "wasted_cost",
        "checks",
        "workspace",
        "path",
        "verdict",
    ];
    let row = |run: &Report| {
        let session = &run.session;
        let started = session.started_at.map(|time| format!("{time:.0}"));
        [
            text(session.id.shortened(200)),
            started.unwrap_or_default(),
            fact(&session.model),
            money(session.usage.cost),
            run.totals.calls.to_string(),
            run.problems().count().to_string(),
            fact(&session.title),
            money(run.totals.waste.total()),
            run.failing_checks().join(", "),
            fact(&session.workspace),
            text(shown(&session.path)),
            run.verdict().into_str().into(),
        ]
    };
    table(header, runs.iter().map(row))
}

pub fn groups(history: &History, by: Grouping) -> Result<String> {
    let header = [
        by.into_str(),
        "runs",
        "rated_runs",
        "rated_with_problem",
        "edits",
        "failed_edits",
        "runs_with_cost",
        "cost",
        "wasted_cost",
    ];
    let row = |Group { name, tally }: Group| {
        [
            fact(&name),
            tally.runs.to_string(),
            tally.rate.runs.to_string(),
            tally.rate.with_problem.to_string(),
            tally.edits.to_string(),
            tally.failed_edits.to_string(),
            tally.with_cost.to_string(),
            money(tally.usage.cost),
            money(tally.waste.total()),
        ]
    };
    table(header, history.groups(by).into_iter().map(row))
}

fn table<const N: usize>(
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> Result<String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(header)?;
    for row in rows {
        writer.write_record(row)?;
    }
    Ok(String::from_utf8(writer.into_inner()?)?)
}

fn fact(fact: &Option<Untrusted>) -> String {
    text(fact.as_ref().map_or(String::new(), |it| it.shortened(500)))
}

fn money(cost: Option<f64>) -> String {
    cost.map(|cost| format!("{cost:.4}")).unwrap_or_default()
}

/// Text that never runs as a formula, even where a spreadsheet splits cells at semicolons.
fn text(cell: String) -> String {
    const STARTS_A_FORMULA: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let mut safe = String::new();
    for part in cell.split_inclusive(';') {
        let start = part.trim_start_matches([' ', '"']);
        if start.starts_with(STARTS_A_FORMULA) {
            safe.push('\'');
        }
        safe += part;
    }
    safe
}
