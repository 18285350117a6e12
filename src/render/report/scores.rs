//! A row for each score and status, unless it already heads a finding.

use super::{Reader, View};
use crate::checks::{Cell, Check, Reading};
use crate::render::page::{Entry, Page, Span};
use crate::render::{BAD, DIM, PLAIN, cell_style};

pub(super) fn add(page: &mut Page, view: &View) {
    let fired = view.report.fired();
    let (mut prefaces, mut entries) = (Vec::new(), Vec::new());
    for (check, reading) in &view.report.readings {
        if !is_wanted(view, check, reading.cell) {
            continue;
        }
        prefaces.extend(
            reading
                .preface
                .iter()
                .map(|it| Span(format!("note: {it}"), DIM)),
        );
        let heads_a_finding = fired.contains(check.name);
        if !heads_a_finding {
            entries.push(row(check, reading));
        }
        if view.verbose && !reading.counts.is_empty() {
            let counts = reading
                .counts
                .iter()
                .map(|(name, n)| format!("{name}: {n}"));
            let mut text = Vec::from_iter(counts).join(", ");
            if heads_a_finding {
                text = format!("{}: {text}", check.name);
            }
            entries.push(Entry::continued(Span(text, DIM)));
        }
    }
    if !entries.is_empty() {
        page.gap();
    }
    page.lines(prefaces);
    page.entries(["check", "result", "why"], entries);
}

fn is_wanted(view: &View, check: &Check, cell: Cell) -> bool {
    let was_asked_for = check.expectation().is_some() && cell != Cell::NotAsked;
    if view.verbose || was_asked_for {
        true
    } else if view.is_demo {
        !matches!(cell, Cell::NotApplicable | Cell::NotAsked)
    } else {
        view.reader == Reader::Pipe || cell_style(cell) == BAD
    }
}

/// `75/100  FAIL`, or a status, as the Python tool prints it.
pub(super) fn value(cell: Cell) -> String {
    match (cell, cell.verdict()) {
        (Cell::Status(_), _) => cell.text(),
        (_, Some(verdict)) => format!("{:>7}  {verdict}", cell.text()),
        (_, None) => format!("{:>7}", cell.text()),
    }
}

fn row(check: &Check, reading: &Reading) -> Entry {
    let style = cell_style(reading.cell);
    let detail = reading.detail.as_ref().map(|detail| format!("({detail})"));
    Entry {
        name: check.name.into(),
        value: Span(value(reading.cell), style),
        text: Span(
            detail.unwrap_or_default(),
            if style == BAD { PLAIN } else { DIM },
        ),
    }
}
