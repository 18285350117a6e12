//! The table of turns: when, at what cost, on which words, and with what end.

use std::collections::BTreeSet;

use jiff::tz::TimeZone;

use super::View;
use crate::analysis::{Report, TurnEnd, TurnSummary};
use crate::checks::Severity;
use crate::privacy::shorten;
use crate::render::page::Align::{Fit, Left, Right};
use crate::render::page::{Page, Span};
use crate::render::{BAD, DIM, PLAIN, UNKNOWN, call_range, money};
use crate::syntax::text::on_one_line;
use crate::words::{count, dollars};

const SHOWN: usize = 6;

/// The turns that went wrong, if several did.
pub(super) fn add(page: &mut Page, view: &View) {
    let report = view.report;
    if view.verbose && report.turns.len() > 1 {
        return add_all(page, report);
    }
    let mut rows = Vec::new();
    for (index, problems) in problems_by_turn(report).into_iter().enumerate() {
        let (turn, mut faults) = (&report.turns[index], Vec::from_iter(problems));
        if turn.end == TurnEnd::Rejected {
            faults.push("you rejected it");
        }
        if !faults.is_empty() {
            rows.push(vec![
                index.into(),
                call_range(&turn.calls).into(),
                Span(faults.join(", "), BAD),
                words(turn),
            ]);
        }
    }
    if rows.len() < 2 {
        return;
    }
    let (wrong, turns) = (rows.len(), count(report.turns.len(), "turn"));
    let cut = if wrong > SHOWN {
        format!("; these are the last {SHOWN}")
    } else {
        String::new()
    };
    page.heading(format!("{wrong} of {turns} went wrong{cut}:"));
    let columns = [
        ("turn", Right),
        ("calls", Right),
        ("what went wrong", Fit),
        ("you said", Fit),
    ];
    page.table(&columns, rows.split_off(wrong.saturating_sub(SHOWN)));
}

pub(super) fn add_all(page: &mut Page, report: &Report) {
    page.gap();
    let (turns, problems) = (&report.turns, problems_by_turn(report));
    let zone = TimeZone::system();
    let local = |turn: &TurnSummary| turn.started_at.map(|time| zone.to_datetime(time));
    let days: BTreeSet<_> = turns
        .iter()
        .filter_map(local)
        .map(|time| time.date())
        .collect();
    let format = if days.len() > 1 {
        "%b %d %H:%M"
    } else {
        "%H:%M"
    };
    let row = |index: usize| {
        let turn = &turns[index];
        let end = match turn.end {
            TurnEnd::Open if index + 1 == turns.len() => {
                super::ending(&report.ending).unwrap_or_default()
            }
            end => end.into_str().into(),
        };
        let ends: Vec<&str> = [&*end]
            .into_iter()
            .chain(problems[index].iter().copied())
            .collect();
        let went_wrong = turn.end == TurnEnd::Rejected || !problems[index].is_empty();
        vec![
            index.into(),
            Span(
                local(turn).map_or(UNKNOWN.into(), |time| time.strftime(format).to_string()),
                DIM,
            ),
            call_range(&turn.calls).into(),
            money(turn.cost).into(),
            Span(ends.join(", "), if went_wrong { BAD } else { PLAIN }),
            words(turn),
        ]
    };
    let columns = [
        ("turn", Right),
        ("time", Left),
        ("calls", Right),
        ("cost", Right),
        ("it ended", Fit),
        ("you said", Fit),
    ];
    page.table(&columns, (0..turns.len()).map(row));
    if let Some(cost) = report.rejected_cost().filter(|&cost| cost > 0.0) {
        page.line(format!(
            "{} went on turns whose result you rejected",
            dollars(cost)
        ));
    }
}

pub(super) fn words(turn: &TurnSummary) -> Span {
    match turn.prompt.as_ref().map(|prompt| on_one_line(prompt.raw())) {
        None => Span(UNKNOWN.into(), DIM),
        Some(words) if words.is_empty() => Span("(go on)".into(), DIM),
        Some(words) => format!("'{}'", shorten(&words, 70)).into(),
    }
}

fn problems_by_turn(report: &Report) -> Vec<BTreeSet<&'static str>> {
    let mut problems = vec![BTreeSet::new(); report.turns.len()];
    for found in report.findings.iter().filter(|found| found.agent.is_none()) {
        if let (Some(turn), Severity::Problem) = (found.finding.turn, found.finding.severity) {
            problems[turn].insert(found.check.name);
        }
    }
    problems
}
