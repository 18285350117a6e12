//! Every call, under the user's words, with the findings pinned to it.

use jiff::tz::TimeZone;

use super::{View, turns};
use crate::analysis::CallSummary;
use crate::privacy::Phrase;
use crate::render::page::Align::{Fit, Left, Right};
use crate::render::page::{Page, Span};
use crate::render::{BAD, BOLD, DIM, GOOD, WARN, clock, severity_style};
use crate::trajectory::Outcome;

pub(super) fn add(page: &mut Page, view: &View) {
    let report = view.report;
    let Some(calls) = report.calls.as_deref().filter(|calls| !calls.is_empty()) else {
        return;
    };
    let pinned = report.findings_by_call();
    let aside = |time: Span, label: Span, text: Span| vec!["".into(), "".into(), label, time, text];
    let (zone, mut rows) = (TimeZone::system(), Vec::new());
    for (number, turn) in report.turns.iter().enumerate() {
        let time = |time| Span(clock(time, &zone), DIM);
        rows.push(aside(
            time(turn.started_at),
            Span(format!("turn {number}: you"), BOLD),
            turns::words(turn),
        ));
        for index in turn.calls.clone() {
            let call = &calls[index];
            let tool = call.tool.shortened(26);
            rows.push(vec![
                index.into(),
                outcome(call.outcome),
                tool.into(),
                time(call.time),
                subject(call).into(),
            ]);
            let here = pinned.get(&index).into_iter().flatten();
            for found in here.filter(|found| found.finding.call == Some(index)) {
                let name = Span(
                    format!("^ {}", found.check.name),
                    severity_style(found.finding.severity),
                );
                rows.push(aside("".into(), name, found.finding.message().into()));
            }
        }
    }
    page.heading("timeline:");
    page.table(
        &[
            (" call", Right),
            ("outcome", Left),
            ("tool", Left),
            ("time", Left),
            ("subject", Fit),
        ],
        rows,
    );
}

pub fn outcome(outcome: Outcome) -> Span {
    let style = match outcome {
        Outcome::Ok => GOOD,
        Outcome::Failed => BAD,
        Outcome::Denied => WARN,
        Outcome::Skipped | Outcome::NotStarted | Outcome::Interrupted | Outcome::Unknown => DIM,
    };
    Span(outcome.into_str().into(), style)
}

/// What a call was about, and Cline's complaint.
pub fn subject(call: &CallSummary) -> Phrase {
    let error = call.error.as_ref().map(|error| Phrase::quote(error.raw()));
    Phrase::join(
        [call.subject()]
            .into_iter()
            .chain(call.why.clone().or(error)),
        " -> ",
    )
}
