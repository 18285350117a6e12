//! The problems and the notes, and the advice for them.

use std::collections::HashSet;

use super::View;
use crate::analysis::{Report, Reported};
use crate::checks::{self, Check, Method, Severity};
use crate::render::page::{Entry, Page, Span};
use crate::render::{DIM, severity_style};

/// Of more findings of one check, only the first few get a line of their own.
const MANY: usize = 5;
const FEW: usize = 3;
/// How many calls the line for the rest names.
const CALLS_NAMED: usize = 60;

pub(super) fn add(page: &mut Page, view: &View) {
    let has_turns = view.report.turns.len() > 1;
    // A score that only a sub-agent has gets no row, so its name starts its first finding.
    let mut started: HashSet<&str> = view
        .report
        .readings
        .iter()
        .map(|(check, _)| check.name)
        .collect();
    for (severity, heading) in [(Severity::Problem, "problems"), (Severity::Note, "notes")] {
        let mut entries = Vec::new();
        for &check in checks::ALL {
            let is_wanted =
                |found: &&Reported| found.check == check && found.finding.severity == severity;
            let all: Vec<&Reported> = view.report.findings.iter().filter(is_wanted).collect();
            let (shown, rest) = all.split_at(if view.verbose || all.len() <= MANY {
                all.len()
            } else {
                FEW
            });
            for found in shown {
                let mut entry = entry(found, has_turns);
                if started.insert(check.name) {
                    entry.name.0 = check.name.into();
                }
                entries.push(entry);
            }
            entries.extend(grouped(rest));
        }
        if !entries.is_empty() {
            page.heading(heading);
            page.entries(["finding", "", "what and where"], entries);
        }
    }
    // Indented, so that a script which looks for a check's name does not take them for findings.
    let accepted = |found: &Reported| Entry {
        name: Span(format!("  {}", found.check.name), DIM),
        value: "".into(),
        ..entry(found, has_turns)
    };
    if !view.report.accepted.is_empty() {
        page.heading("accepted by the policy");
        page.entries(
            ["finding", "", "what and where"],
            view.report.accepted.iter().map(accepted).collect(),
        );
    }
}

pub fn entry(found: &Reported, with_turn: bool) -> Entry {
    let (check, severity) = (found.check, found.finding.severity);
    let indent = if matches!(check.method, Method::Detector(_)) {
        ""
    } else {
        "  "
    };
    let turn = found
        .finding
        .turn
        .filter(|_| with_turn && found.agent.is_none());
    Entry {
        name: Span(format!("{indent}{}", check.name), severity_style(severity)),
        value: if severity == Severity::Note {
            "note:"
        } else {
            ""
        }
        .into(),
        text: found.line_in(turn).into(),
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
