//! The page of one run.

use jiff::tz::TimeZone;
use maud::{Markup, html};

use super::conversation::{self, Conversation};
use super::{document, files, findings, overview, tiles};
use crate::analysis::{Analysis, Report, Reported};
use crate::privacy::shorten_start;
use crate::render::report::{self, View};
use crate::render::{cell_with_verdict, local_time, prompt, time_at_work, tokens};
use crate::words::dollars;

/// `log` is how a command line names the log, if the page's reader can have it.
pub fn run(analysis: &Analysis, log: Option<String>, zone: &TimeZone) -> String {
    let Analysis { report, run, .. } = analysis;
    let view = View {
        log,
        ..View::new(report)
    };
    let changes = Vec::from_iter(run.facts.net_changes(0..run.log.calls.len()));
    let conversations = Conversation::all(analysis, &changes, zone);
    let anchor = |found: &Reported| conversations.iter().find_map(|it| it.anchor(found));
    let session = &report.session;
    let title = session.title.as_ref().unwrap_or(&session.id).shortened(140);
    let facts = [
        Some(session.id.shortened(80)),
        session.started_at.map(|time| local_time(time, zone)),
        session.model.as_ref().map(|model| model.shortened(60)),
        session.workspace().map(|path| shorten_start(path, 60)),
    ];
    let content = html! {
        header {
            (findings::verdict(&view))
            h1 { (title) }
            p.facts { @for fact in facts.iter().flatten() { span { (fact) } } }
            }
        section #findings { (findings::with_receipt(&view, &anchor)) }
        (figures(analysis))
        (overview::section(report, run, &anchor, zone))
        (files::section(run, &changes))
        (advice(&view))
        (conversation::section(&conversations, &changes))
    };
    let sections = [
        ("findings", "Findings"),
        ("files", "Files"),
        ("advice", "Advice"),
        ("conversation", "Calls"),
        ("text", "Filter"),
    ];
    document(&title, &sections, content)
}

fn figures(analysis: &Analysis) -> Markup {
    let report = &analysis.report;
    let (usage, totals) = (report.session.usage, report.totals);
    let delegated: usize = analysis.subagents.iter().map(|it| it.log.calls.len()).sum();
    let failed_edits = format!("{} of {}", report.failed_edits.len(), totals.edits);
    tiles([
        ("Cost", usage.cost.map(dollars)),
        ("Failed or repeated", totals.waste.total().map(dollars)),
        ("At work", time_at_work(report)),
        ("Turns", Some(report.turns.len().to_string())),
        ("Calls", Some((totals.calls + delegated).to_string())),
        ("Edits failed", Some(failed_edits)),
        ("Tokens", usage.tokens().map(|_| tokens(usage))),
    ])
}

fn advice(view: &View) -> Markup {
    let report: &Report = view.report;
    html! {
        section #advice {
            h2 { "Advice" }
            @if let Some(message) = prompt::message(view) {
                .card {
                    .bar { span { "A message to paste to Cline" } button.copy type="button" hidden { "Copy" } }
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
