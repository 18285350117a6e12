//! The problems and the notes, laid out as a compiler would: what, where, the evidence and the fix.

use std::cmp::Reverse;

use super::{View, scores};
use crate::analysis::{Report, Reported};
use crate::checks::{self, Check};
use crate::privacy::Phrase;
use crate::render::page::{Detail, Entry, Item, Span};
use crate::render::{BOLD, DIM, first_few, severity_style};
use crate::words::dollars;

/// Of a check's problems, so many are laid out. Of its other findings, only the first is.
const PROBLEMS_SHOWN: usize = 3;
/// How many calls the line for the rest names.
const CALLS_NAMED: usize = 8;

/// Gives the id of the place on an HTML page where a finding can be seen.
pub type Anchor<'a> = &'a dyn Fn(&Reported) -> Option<String>;

/// The weightiest come first, and those of one check stay together.
pub fn items(view: &View, anchor: Anchor) -> Vec<Item> {
    let report = view.report;
    let weight = |found: &Reported| Reverse((report.stands(found), found.finding.severity));
    let mut groups: Vec<Vec<&Reported>> = Vec::new();
    for &check in checks::ALL {
        let mut group = Vec::from_iter(report.findings.iter().filter(|it| it.check == check));
        group.sort_by_key(|it| weight(it));
        if !group.is_empty() {
            groups.push(group);
        }
    }
    groups.sort_by_key(|group| weight(group[0]));
    let mut items = Vec::from_iter(groups.iter().flat_map(|it| of_one_check(it, view, anchor)));
    for found in &report.accepted {
        // Indented, so that a script which looks for a check's name does not take it for a finding.
        items.push(Item {
            name: Span(format!("  {}", found.check.name), DIM),
            tag: Span("accepted by the policy".into(), DIM),
            ..item(found, view, anchor)
        });
    }
    items
}

fn of_one_check(group: &[&Reported], view: &View, anchor: Anchor) -> Vec<Item> {
    let report = view.report;
    let problems = group
        .iter()
        .filter(|it| it.is_a_problem() && report.stands(it));
    let room = if view.verbose {
        group.len()
    } else {
        problems.count().clamp(1, PROBLEMS_SHOWN)
    };
    let (shown, rest) = group.split_at(room);
    let score = report
        .cell(group[0].check)
        .map(|cell| scores::value(cell).trim().to_owned());
    let mut items = Vec::new();
    for (position, found) in shown.iter().enumerate() {
        let mut item = item(found, view, anchor);
        // A score's row heads all its findings, so that its name starts one line only.
        if let Some(score) = &score {
            item.shares_heading = position > 0;
            item.tag.0 = match score.ends_with("FAIL") && found.is_a_problem() {
                true => score.clone(),
                false => format!("{score}  {}", item.tag.0),
            };
        }
        // The same fix is given once, after the last finding that it fits.
        let next = shown
            .get(position + 1)
            .filter(|it| it.calls_for_a_fix() && report.stands(it));
        if let Some(command) = view.restore_command(found) {
            item.details.push(("fix", Detail::Command(command)));
        } else if found.calls_for_a_fix()
            && report.stands(found)
            && next.is_none_or(|it| it.fix() != found.fix())
        {
            item.details.push(("fix", Detail::Text(found.fix().into())));
        }
        if position + 1 == shown.len() && !rest.is_empty() {
            item.details.push(("also", Detail::Text(the_rest(rest))));
        }
        items.push(item);
    }
    items
}

fn item(found: &Reported, view: &View, anchor: Anchor) -> Item {
    let finding = &found.finding;
    let has_turns = view.report.turns.len() > 1 && found.agent.is_none();
    let mut place = vec![found.place_in(if has_turns { finding.turn } else { None })];
    if let Some(cost) = found.cost.filter(|&it| it >= 0.005) {
        place.push(format!("it cost {}", dollars(cost)).into());
    }
    place.extend(found.waiver());
    let place = Phrase::join(place, "; ").to_string();
    let mut details = Vec::new();
    match anchor(found) {
        Some(id) if place.is_empty() => {
            details.push(("at", Detail::Link("the end of the run".into(), id)))
        }
        Some(id) => details.push(("at", Detail::Link(place, id))),
        None if place.is_empty() => {}
        None => details.push(("at", Detail::Text(place))),
    }
    if !finding.evidence.is_empty() && (view.verbose || view.report.stands(found)) {
        details.push(("log", Detail::Text(finding.evidence.to_string())));
    }
    let severity = finding.severity;
    Item {
        name: Span(found.check.name.into(), BOLD),
        tag: match view.report.stands(found) {
            true => Span(severity.into_str().into(), severity_style(severity)),
            false => Span(
                format!(
                    "{}, now settled: the tests passed later",
                    severity.into_str()
                ),
                DIM,
            ),
        },
        shares_heading: false,
        text: sentence(&found.what()).into(),
        details,
    }
}

fn sentence(clause: &str) -> String {
    let mut letters = clause.chars();
    // The name of a tool keeps its case.
    if clause
        .split(' ')
        .next()
        .is_some_and(|word| word.contains('_'))
    {
        return format!("{clause}.");
    }
    let first = letters.next().unwrap_or_default().to_ascii_uppercase();
    format!("{first}{}.", letters.as_str())
}

/// A finding on one line.
pub fn entry(found: &Reported) -> Entry {
    let style = severity_style(found.finding.severity);
    Entry {
        name: Span(found.check.name.into(), style.bold()),
        value: Span(format!("{}:", found.finding.severity.into_str()), style),
        text: found.line().into(),
    }
}

fn the_rest(rest: &[&Reported]) -> String {
    let own = rest.iter().filter(|found| found.agent.is_none());
    let calls: Vec<usize> = own.filter_map(|found| found.finding.call).collect();
    let named = first_few(calls.iter().map(ToString::to_string), CALLS_NAMED).join(", ");
    let at = match calls.len() {
        0 => String::new(),
        1 => format!(", at call {named}"),
        _ => format!(", at calls {named}"),
    };
    format!("{} more{at} (see --verbose)", rest.len())
}

/// For each check that found something, each of its sentences once.
pub fn advice(report: &Report) -> impl Iterator<Item = (&'static Check, Vec<String>)> {
    checks::ALL.iter().filter_map(|&check| {
        let mut all: Vec<String> = Vec::new();
        for found in report.findings.iter().filter(|found| found.check == check) {
            let remedy = found
                .remedy()
                .map(|remedy| format!("For you, not the agent: {remedy}"));
            let advice = remedy.or(found.advice().map(str::to_owned))?;
            if !all.contains(&advice) {
                all.push(advice);
            }
        }
        (!all.is_empty()).then_some((check, all))
    })
}
