//! A run's findings and its receipt, as the report has them.

use std::collections::HashSet;

use maud::{Markup, html};

use crate::analysis::Reported;
use crate::checks::Severity;
use crate::privacy::shorten_start;
use crate::render::page::{self, Page};
use crate::render::report::{self, Length, View, receipt};
use crate::words::{count, dollars};

/// Later findings are folded away.
const IN_VIEW: usize = 6;

/// `anchor` gives the place on this page where a finding can be seen.
pub fn with_receipt(view: &View, anchor: impl Fn(&Reported) -> Option<String>) -> Markup {
    let report = view.report;
    let mut all: Vec<&Reported> = report.findings.iter().collect();
    // One note of each check comes before the second of any.
    let mut seen = HashSet::new();
    all.sort_by_cached_key(|found| match found.finding.severity {
        Severity::Problem => None,
        Severity::Note => Some(!seen.insert(found.check.name)),
    });
    let (first, rest) = all.split_at(report.problems().count().clamp(IN_VIEW, 50).min(all.len()));
    let list = |all: &[&Reported]| {
        html! {
            @if !all.is_empty() { ul.findings { @for found in all { (finding(found, view, anchor(found))) } } }
        }
    };
    let mut lines = Page::default();
    lines.list(receipt::items(report, Length::Short));
    lines.lines(report::all_clear(report));
    html! {
        (list(first))
        @if !rest.is_empty() { details.more { summary { (count(rest.len(), "more finding")) } (list(rest)) } }
        (list(&report.accepted.iter().collect::<Vec<_>>()))
        (lines.html())
    }
}

fn finding(found: &Reported, view: &View, anchor: Option<String>) -> Markup {
    let finding = &found.finding;
    let tag = found
        .accepted()
        .map_or(finding.severity.into_str(), |_| "accepted");
    let calls = finding.call.map(|call| match finding.last_call {
        Some(last) => format!("calls {call}-{last}"),
        None => format!("call {call}"),
    });
    let turn = finding.turn.map(|turn| format!("turn {turn}"));
    let place = calls.into_iter().chain(turn).collect::<Vec<_>>().join(", ");
    let turn_cost = finding
        .turn
        .filter(|_| found.agent.is_none())
        .and_then(|turn| view.report.turns[turn].cost);
    html! {
        li {
            span class={ "tag " (tag) } { (tag) }
            div {
                b title=(found.check.catches) { (found.check.name) } " " (finding.message())
                @if let Some(waiver) = found.waiver() { "; " (waiver) }
                @if let Some(file) = &finding.file { code.muted { (shorten_start(file.raw(), 100)) } }
                @if let Some(command) = view.restore_command(found) { div { span.muted { "fix " } (page::command(&command)) } }
                @else if found.calls_for_a_fix() { div { span.muted { "fix " } (found.fix()) } }
            }
            .place {
                @match anchor {
                    Some(anchor) => a href={ "#" (anchor) } { (place) },
                    None => (place),
                }
                @if let Some(agent) = &found.agent { small { "sub-agent " (shorten_start(agent.raw(), 20)) } }
                @if let Some(cost) = found.cost { small { "it cost " (dollars(cost)) } }
                @else if let Some(cost) = turn_cost { small { "the turn cost " (dollars(cost)) } }
            }
        }
    }
}
