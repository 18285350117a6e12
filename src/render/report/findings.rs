//! The problems and the notes, laid out as a compiler would: what, where, the evidence and the fix.

use std::cmp::Reverse;

use super::{View, scores};
use crate::analysis::{Report, Reported};
use crate::checks::{self, Check};
use crate::privacy::Phrase;
use crate::render::page::{Detail, Entry, Item, Page, Span};
use crate::render::{DIM, severity_style};
use crate::words::dollars;

/// Of more findings of one check, only the first few are laid out.
const MANY: usize = 4;
const FEW: usize = 3;
/// How many calls the line for the rest names.
const CALLS_NAMED: usize = 60;

pub(super) fn add(page: &mut Page, view: &View) {
    let of_check = |check: &&Check| {
        let mut all: Vec<&Reported> = view
            .report
            .findings
            .iter()
            .filter(|it| it.check == *check)
            .collect();
        all.sort_by_key(|it| Reverse(it.finding.severity));
        all
    };
    let mut groups: Vec<Vec<&Reported>> = checks::ALL
        .iter()
        .map(of_check)
        .filter(|it| !it.is_empty())
        .collect();
    groups.sort_by_key(|it| Reverse(it[0].finding.severity));
    if !groups.is_empty() {
        page.gap();
        page.list(groups.iter().flat_map(|group| items(group, view)));
    }
    // Indented, so that a script which looks for a check's name does not take them for findings.
    let accepted =
        |found: &Reported| Entry::new(Span(format!("  {}", found.check.name), DIM), found.line());
    if !view.report.accepted.is_empty() {
        page.heading("accepted by the policy");
        page.list(view.report.accepted.iter().map(accepted));
    }
}

/// A score's row heads its findings, so that its name starts one line only.
fn items(group: &[&Reported], view: &View) -> Vec<Item> {
    let row = scores::row_of(view.report, group[0].check);
    let is_scored = checks::scores().any(|it| it == group[0].check);
    let (shown, rest) = group.split_at(if view.verbose || group.len() <= MANY {
        group.len()
    } else {
        FEW
    });
    let mut items = Vec::from_iter(row.map(Item::from));
    for (position, found) in shown.iter().enumerate() {
        let mut item = item(found, view);
        if !items.is_empty() && (is_scored || items.len() > position) {
            item.entry.name = "".into();
        }
        // The same words are given once, after the last finding that they fit.
        let is_repeated = shown
            .get(position + 1)
            .is_some_and(|next| next.fix() == found.fix() && next.calls_for_a_fix());
        match view.restore_command(found) {
            Some(command) => item.details.push(Detail::Command("fix", command)),
            None if found.calls_for_a_fix() && !is_repeated => {
                item.details.push(Detail::Text("fix", found.fix().into()))
            }
            None => {}
        }
        items.push(item);
    }
    items.extend(grouped(rest).map(Item::from));
    items
}

fn item(found: &Reported, view: &View) -> Item {
    let finding = &found.finding;
    let turn = finding
        .turn
        .filter(|_| view.report.turns.len() > 1 && found.agent.is_none());
    let cost = found
        .cost
        .filter(|&it| it > 0.0)
        .map(|it| format!("it cost {}", dollars(it)).into());
    let place = Phrase::join(
        [found.place_in(turn)]
            .into_iter()
            .chain(cost)
            .chain(found.waiver()),
        "; ",
    );
    let details = [("at", place), ("log", finding.evidence.clone())]
        .into_iter()
        .filter(|(_, it)| !it.is_empty());
    Item {
        entry: Entry {
            text: (&finding.what).into(),
            ..entry(found)
        },
        details: details
            .map(|(label, text)| Detail::Text(label, text.into()))
            .collect(),
    }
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

fn grouped(rest: &[&Reported]) -> Option<Entry> {
    let own = rest.iter().filter(|found| found.agent.is_none());
    let mut calls: Vec<String> = own
        .filter_map(|found| Some(found.finding.call?.to_string()))
        .collect();
    if calls.len() > CALLS_NAMED {
        calls.splice(CALLS_NAMED.., ["…".to_owned()]);
    }
    let at = if calls.is_empty() {
        String::new()
    } else {
        format!(", at calls {}", calls.join(", "))
    };
    let text = format!("and {} more{at}; --verbose lists them", rest.len());
    (!rest.is_empty()).then(|| Entry::continued(Span(text, DIM)))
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
            all.extend((!all.contains(&advice)).then_some(advice));
        }
        (!all.is_empty()).then_some((check, all))
    })
}
