//! The table of turns: when, at what cost, on which words, and with what end.

use std::cmp::Reverse;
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
use crate::trajectory::total_cost;
use crate::words::{count, dollars};

const SHOWN: usize = 12;
/// So many of those are the dearest, whatever came of them.
const DEAREST: usize = 4;

pub(super) fn add(page: &mut Page, view: &View) {
    let turns = &view.report.turns;

    let problems = problems_by_turn(view.report);
    let shown = if view.verbose {
        (0..turns.len()).collect()
    } else {
        that_matter(turns, &problems)
    };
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
    let row = |&index: &usize| {
        let turn = &turns[index];
        let end = match turn.end {
            TurnEnd::Open if index + 1 == turns.len() => {
                super::ending(&view.report.ending).unwrap_or_default()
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
    page.gap();
    let columns = [
        ("turn", Right),
        ("time", Left),
        ("calls", Right),
        ("cost", Right),
        ("it ended", Fit),
        ("you said", Fit),
    ];
    page.table(&columns, shown.iter().map(row));

    let others = || (0..turns.len()).filter(|index| !shown.contains(index));
    if others().next().is_some() {
        let cost = total_cost(others().map(|index| turns[index].cost))
            .map(|cost| format!(", {}", dollars(cost)));
        let others = count(others().count(), "other turn");
        page.line(Span(
            format!("{others}{}; --verbose shows all", cost.unwrap_or_default()),
            DIM,
        ));
    }
    if let Some(cost) = view.report.rejected_cost().filter(|&cost| cost > 0.0) {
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

/// The first, the last, those that went wrong, and the dearest.
fn that_matter(turns: &[TurnSummary], problems: &[BTreeSet<&str>]) -> BTreeSet<usize> {
    if turns.len() <= SHOWN {
        return (0..turns.len()).collect();
    }
    let mut by_cost: Vec<usize> = (0..turns.len()).collect();
    by_cost.sort_by_key(|&at| {
        Reverse((
            (turns[at].cost.unwrap_or(0.0) * 1e6) as u64,
            turns[at].calls.len(),
        ))
    });
    let with_problem = by_cost.iter().filter(|&&at| !problems[at].is_empty());
    let rejected = by_cost
        .iter()
        .filter(|&&at| turns[at].end == TurnEnd::Rejected);
    let mut shown = BTreeSet::from([0, turns.len() - 1]);
    for &at in by_cost[..DEAREST]
        .iter()
        .chain(with_problem)
        .chain(rejected)
        .chain(&by_cost)
    {
        if shown.len() < SHOWN {
            shown.insert(at);
        }
    }
    shown
}
