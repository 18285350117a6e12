//! The page of one run.

use std::collections::{BTreeMap, HashSet};

use jiff::tz::TimeZone;
use maud::{Markup, html};

use super::conversation::Conversation;
use super::{document, overview, tiles};
use crate::analysis::Analysis;
use crate::analysis::transcript::Sides;
use crate::analysis::{Report, Reported};
use crate::checks::{Run, Severity};
use crate::privacy::shorten_start;
use crate::render::{cell_with_verdict, duration, local_time, prompt, report, tokens};
use crate::trajectory::{FileId, Outcome};
use crate::words::{count, dollars};

/// Later findings are folded away.
const FINDINGS_IN_VIEW: usize = 6;
/// In a longer run, lines are not counted.
const MAX_COUNTED_CALLS: usize = 3000;

/// What the run did to one file.
#[derive(Default)]
struct Changes {
    accepted: usize,
    failed: usize,
    added: usize,
    removed: usize,
    last_call: usize,
}

pub fn run(Analysis { report, run, .. }: &Analysis, zone: &TimeZone) -> String {
    let session = &report.session;
    let title = session.title.as_ref().unwrap_or(&session.id).shortened(140);
    let facts = [
        Some(session.id.shortened(80)),
        session.started_at.map(|time| local_time(time, zone)),
        session.model.as_ref().map(|model| model.shortened(60)),
        session.workspace().map(|path| shorten_start(path, 60)),
    ];
    let tone = match report
        .findings
        .iter()
        .map(|found| found.finding.severity)
        .max()
    {
        Some(severity) => severity.name(),
        None => "clean",
    };
    let content = html! {
        header {
            p class={ "verdict " (tone) } { (report::verdict(report)) }
            h1 { (title) }
            p.facts { @for fact in facts.iter().flatten() { span { (fact) } } }
            (figures(report))
        }
        (findings(report))
        (overview::section(report, run, zone))
        (Conversation::new(report, run, zone).section())
        (files(run))
        (advice(report))
    };
    let sections = [
        ("findings", "Findings"),
        ("conversation", "Conversation"),
        ("files", "Files"),
        ("advice", "Advice"),
    ];
    document(&title, &sections, content)
}

fn figures(report: &Report) -> Markup {
    let (usage, totals) = (report.session.usage, report.totals);
    tiles([
        ("Cost", usage.cost.map(dollars)),
        ("Failed or repeated", totals.waste.total().map(dollars)),
        (
            "At work",
            report
                .seconds_at_work()
                .filter(|&it| it >= 1.0)
                .map(duration),
        ),
        ("Turns", Some(report.turns.len().to_string())),
        ("Calls", Some(totals.calls.to_string())),
        (
            "Edits failed",
            Some(format!("{} of {}", totals.failed_edits, totals.edits)),
        ),
        ("Tokens", usage.tokens().map(|_| tokens(usage))),
    ])
}

fn findings(report: &Report) -> Markup {
    let mut all: Vec<&Reported> = report.findings.iter().collect();
    // One note of each check comes before the second of any.
    let mut seen = HashSet::new();
    all.sort_by_cached_key(|found| match found.finding.severity {
        Severity::Problem => None,
        Severity::Note => Some(!seen.insert(found.check.name)),
    });
    let (first, rest) = all.split_at(
        report
            .problems()
            .count()
            .clamp(FINDINGS_IN_VIEW, 50)
            .min(all.len()),
    );
    html! {
        section #findings {
            h2 { "Findings" }
            @if !report.gaps.is_empty() { p.warn { "Part of the run, such as a sub-agent's work, could not be checked." } }
            @if all.is_empty() && report.accepted.is_empty() {
                p.muted { "Nothing was found. That does not show that the code is right." }
            } @else {
                ul.findings { @for found in first { (finding(found)) } }
            }
            @if !rest.is_empty() {
                details.more {
                    summary { (count(rest.len(), "more finding")) }
                    ul.findings { @for found in rest { (finding(found)) } }
                }
            }
            @if !report.accepted.is_empty() {
                ul.findings { @for found in &report.accepted { (finding(found)) } }
            }
        }
    }
}

fn finding(found: &Reported) -> Markup {
    let finding = &found.finding;
    let tag = found
        .accepted()
        .map_or(finding.severity.name(), |_| "accepted");
    html! {
        li {
            span class={ "tag " (tag) } { (tag) }
            div {
                b { (found.check.name) } " " (finding.message())
                @if let Some(waiver) = found.waiver() { "; " (waiver) }
                @if let Some(file) = &finding.file { code.muted { (shorten_start(file.raw(), 100)) } }
            }
            @match (&found.agent, finding.call, finding.turn) {
                (Some(agent), ..) => span.muted { "sub-agent " (agent.shortened(20)) },
                (None, Some(call), _) => a href={ "#call-" (call) } { "call " (call) },
                (None, None, Some(turn)) => a href={ "#turn-" (turn) } { "turn " (turn) },
                (None, None, None) => {},
            }
        }
    }
}

fn files(run: &Run) -> Markup {
    let counts_lines = run.calls.len() <= MAX_COUNTED_CALLS;
    let mut files: BTreeMap<(&str, FileId), Changes> = BTreeMap::new();
    for (index, call, edit) in run.edits() {
        for change in &edit.changes {
            let id = change.target().id;
            let file = files.entry((run.files.path(id), id)).or_default();
            file.last_call = index;
            file.failed += usize::from(call.outcome == Outcome::Failed);
            file.accepted += usize::from(call.outcome == Outcome::Ok);
            if call.outcome == Outcome::Ok && counts_lines {
                let (added, removed) = Sides::of(run, index, change).lines_changed();
                (file.added, file.removed) = (file.added + added, file.removed + removed);
            }
        }
    }
    html! {
        section #files {
            h2 { "Edits by file" }
            @if files.is_empty() { p.muted { "No file was edited." } } @else {
                .scroll { table.sortable {
                    thead { tr {
                        th { "File" } th.n { "Edits" } th.n { "Failed" }
                        @if counts_lines { th.n { "Added" } th.n { "Removed" } }
                        th.n { "Last call" }
                    } }
                    tbody { @for ((_, id), file) in &files { tr {
                        td.wide { code { (shorten_start(run.path_in_project(*id), 100)) } }
                        td.n { (file.accepted) }
                        td.n.bad[file.failed > 0] { (file.failed) }
                        @if counts_lines { td.n { (file.added) } td.n { (file.removed) } }
                        td.n { a href={ "#call-" (file.last_call) } { (file.last_call) } }
                    } } }
                } }
            }
        }
    }
}

fn advice(report: &Report) -> Markup {
    let mut remedies: Vec<&str> = report
        .findings
        .iter()
        .filter_map(Reported::remedy)
        .collect();
    remedies.sort_unstable();
    remedies.dedup();
    html! {
        section #advice {
            h2 { "Advice" }
            @for remedy in remedies { p { b { "For you: " } (remedy) } }
            @if let Some(message) = prompt::message(&report::View::new(report)) {
                .card {
                    .bar { span { "A message to paste to Cline" } button #copy type="button" hidden { "Copy" } }
                    pre #prompt .prose { (message.trim_end()) }
                }
            } @else {
                p.muted { "There is nothing to tell the agent." }
            }
            details.more {
                summary { "Scores, and how each check can be wrong" }
                .scroll { table { tbody {
                    @for (check, reading) in &report.readings { tr {
                        th { (check.name) } td { (cell_with_verdict(reading.cell)) }
                        td.wide { (reading.detail.clone().unwrap_or_default()) }
                    } }
                    @for (check, _) in report::advice(report) { tr { th { (check.name) } td { "limit" } td.wide { (check.limit) } } }
                } } }
            }
        }
    }
}
