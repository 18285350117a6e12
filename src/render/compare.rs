//! Runs side by side, for `compare` and `corpus`.

use super::page::Align::{Left, Right};
use super::page::{Page, Span};
use super::{BAD, GOOD, UNKNOWN, cell_style, cell_with_verdict, money, tokens};
use crate::analysis::Report;
use crate::checks;
use crate::privacy::{quote, shorten};

pub struct Row<'a> {
    pub name: String,
    pub report: &'a Report,
}

pub fn page(rows: &[Row]) -> Page {
    let scores: Vec<_> = checks::scores()
        .filter(|check| rows.iter().any(|row| row.report.cell(check).is_some()))
        .collect();
    let mut columns = vec![("run", Left), ("model", Left), ("calls", Right)];
    columns.extend(scores.iter().map(|check| (check.name, Left)));
    columns.extend([
        ("tokens", Right),
        ("cost", Right),
        ("verdict", Left),
        ("problems", Left),
    ]);
    let cells = |Row { name, report }: &Row| {
        let session = &report.session;
        let mut cells = vec![
            row_name(name).into(),
            super::name(session.model.as_ref(), 32).into(),
            report.totals.calls.into(),
        ];
        let score = |check: &&_| {
            report.cell(check).map_or(UNKNOWN.into(), |cell| {
                Span(cell_with_verdict(cell), cell_style(cell))
            })
        };
        cells.extend(scores.iter().map(score));
        let problems = match report.problems().count() {
            0 => 0.into(),
            count => Span(
                format!("{count} ({})", report.failing_checks().join(", ")),
                BAD,
            ),
        };
        cells.extend([
            tokens(session.usage).into(),
            money(session.usage.cost).into(),
            super::verdict_cell(report),
            problems,
        ]);
        cells
    };
    let mut page = Page::default();
    page.heading("=== clinescope compare ===");
    page.table(&columns, rows.iter().map(cells));
    page
}

/// A file's name starts its row, so one that could pass for anything else is quoted.
pub fn row_name(name: &str) -> String {
    if name.starts_with(char::is_alphanumeric) && !name.contains(':') {
        shorten(name, 60)
    } else {
        quote(name)
    }
}

/// Adds whether each item, given by name and mismatches, lived up to its label.
pub fn add_corpus_verdict(page: &mut Page, items: &[(String, Vec<String>)]) {
    let matching = items
        .iter()
        .filter(|(_, mismatches)| mismatches.is_empty())
        .count();
    page.heading("=== corpus verdict ===");
    page.line(format!(
        "{matching}/{} items match their labels",
        items.len()
    ));
    for (name, mismatches) in items {
        let (word, style) = if mismatches.is_empty() {
            ("PASS", GOOD)
        } else {
            ("FAIL", BAD)
        };
        page.line(Span(format!("  [{word}] {}", shorten(name, 100)), style));
        page.lines(mismatches.iter().map(|it| format!("         {it}")));
    }
}
