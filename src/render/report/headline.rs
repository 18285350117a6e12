//! What opens and closes a report: its title, the verdict and the session's facts.

use crate::analysis::Report;
use crate::facts::Checked;
use crate::policy::Verdict;
use crate::privacy::Untrusted;
use crate::render::page::Span;
use crate::render::{WARN, tokens_in_and_out, verdict_style};
use crate::trajectory::Ending;
use crate::words::count;

pub const NO_CODE_CHANGED: &str = "no code changed, so no test was needed";

pub fn title(report: &Report) -> String {
    let kind = match report.session.is_an_editors_task() {
        true => "extension session",
        false => "session",
    };
    let (id, calls) = (
        report.session.id.shortened(200),
        count(report.totals.calls, "tool call"),
    );
    format!("clinescope report - {kind} '{id}' ({calls})")
}

/// The verdict with its weightiest reason, as a sentence.
pub fn verdict(report: &Report) -> Span {
    let (verdict, why) = match report.reasons().first() {
        Some(reason) => (reason.verdict, reason.words.to_string()),
        None => (Verdict::Clear, why_clear(report)),
    };
    verdict_sentence(verdict, "Do not commit", &why, !report.accepted.is_empty())
}

pub fn verdict_sentence(verdict: Verdict, stop: &str, why: &str, has_waivers: bool) -> Span {
    let lead = match verdict {
        Verdict::Clear if has_waivers => "No fault found but what the policy accepts",
        Verdict::Clear => "No fault found",
        Verdict::Look => "Look first",
        Verdict::Stop => stop,
    };
    Span(format!("{lead}: {why}."), verdict_style(verdict))
}

/// It says what ran, and never that the code is right.
pub fn why_clear(report: &Report) -> String {
    let work = &report.work;
    let pass = match work.passing_suite() {
        _ if report.totals.calls == 0 => return "the agent made no tool call".into(),
        Some(pass) if work.checked != Checked::NoCode => pass,
        _ if work.changes.is_empty() => return "no change to a file was seen".into(),
        _ => return NO_CODE_CHANGED.into(),
    };
    let skipped = pass.skipped.unwrap_or(0);
    let tests = match pass.passed {
        Some(passed) if skipped > 0 => {
            let tests = count(passed as usize, "test");
            return format!("{tests} passed after the last change; {skipped} skipped");
        }
        Some(1) => "the one test".into(),
        Some(passed @ 2..) => format!("all {passed} tests"),
        _ => "the tests".into(),
    };
    format!("{tests} passed after the last change")
}

/// The Python tool's last line, which scripts look for. Only a run with no finding has it.
pub fn clean_run(report: &Report) -> Option<Span> {
    if !report.findings.is_empty() || !report.accepted.is_empty() {
        return None;
    }
    let line = match report.reasons().first() {
        Some(reason) if reason.verdict == Verdict::Stop => return None,
        _ if report.totals.calls == 0 => {
            return Some(Span("no tool calls - nothing was checked".into(), WARN));
        }
        Some(reason) => format!("clean run - no fault found, but {}", reason.words),
        None => "clean run - nothing to fix".into(),
    };
    Some(Span(line, verdict_style(report.verdict())))
}

pub fn ending(ending: &Ending) -> Option<String> {
    Some(match ending {
        Ending::Completed => "completed".into(),
        Ending::Waiting => "waiting for you".into(),
        Ending::Running => "still running".into(),
        Ending::Unfinished => "stopped in mid-work".into(),
        Ending::NoReply => "no reply came".into(),
        Ending::CutOff => "cut off".into(),
        Ending::Aborted(stop) => format!("aborted ({})", stop.reason.into_str().replace('_', " ")),
        Ending::Unknown => return None,
    })
}

pub fn facts(report: &Report) -> Vec<(&'static str, String)> {
    let session = &report.session;
    let text = |fact: &Option<Untrusted>| fact.as_ref().map(|it| it.shortened(200));
    let facts = [
        ("title", session.title.as_ref().map(Untrusted::quoted)),
        ("model", text(&session.model)),
        ("folder", text(&session.workspace)),
        ("source", text(&session.source)),
        (
            "started",
            session.started_at.map(|time| format!("{time:.0}")),
        ),
        (
            "tokens",
            session
                .usage
                .tokens()
                .map(|_| tokens_in_and_out(session.usage)),
        ),
    ];
    let subagents = report
        .subagents
        .iter()
        .map(|other| ("agent", other.agent.shortened(100)));
    let known = facts
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)));
    known.chain(subagents).collect()
}
