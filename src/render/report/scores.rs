//! A row for each score and status.

use super::View;
use crate::analysis::Report;
use crate::checks::{Cell, Check, Reading};
use crate::render::page::{Entry, Page, Span};
use crate::render::{BAD, DIM, PLAIN, cell_style};

pub(super) fn add(page: &mut Page, view: &View) {
    let readings = &view.report.readings;
    let is_folded =
        |reading: &Reading| view.width.is_some() && !view.verbose && reading.cell.text() == "n/a";
    let is_above = |check: &Check| view.report.findings.iter().any(|it| it.check == check);
    let (folded, shown): (Vec<_>, Vec<_>) = readings
        .iter()
        .partition(|(check, reading)| is_folded(reading) && !is_above(check));
    page.gap();
    for preface in shown.iter().flat_map(|(_, reading)| &reading.preface) {
        page.line(Span(format!("note: {preface}"), DIM));
    }
    let mut entries = Vec::new();
    for (check, reading) in shown {
        if !is_above(check) {
            entries.push(row(check, reading));
        }
        if view.verbose && !reading.counts.is_empty() {
            let counts: Vec<String> = reading
                .counts
                .iter()
                .map(|(name, n)| format!("{name}: {n}"))
                .collect();
            let of = if is_above(check) {
                format!("{}: ", check.name)
            } else {
                String::new()
            };
            entries.push(Entry::continued(Span(of + &counts.join(", "), DIM)));
        }
    }
    page.entries(["check", "result", "why"], entries);
    if !folded.is_empty() {
        let names: Vec<&str> = folded.iter().map(|(check, _)| check.name).collect();
        page.line(Span(format!("n/a: {}", names.join(", ")), DIM));
    }
}

pub(super) fn row_of(report: &Report, check: &Check) -> Option<Entry> {
    let (_, reading) = report.readings.iter().find(|(of, _)| *of == check)?;
    Some(row(check, reading))
}

fn row(check: &Check, reading: &Reading) -> Entry {
    let (cell, style) = (reading.cell, cell_style(reading.cell));
    let value = match (cell, cell.verdict()) {
        (Cell::Status(status), _) => status.to_string(),
        (_, Some(verdict)) => format!("{:>7}  {verdict}", cell.text()),
        (_, None) => format!("{:>7}", cell.text()),
    };
    let detail = reading.detail.as_ref().map(|detail| format!("({detail})"));
    Entry {
        name: check.name.into(),
        value: Span(value, style),
        text: Span(
            detail.unwrap_or_default(),
            if style == BAD { PLAIN } else { DIM },
        ),
    }
}
