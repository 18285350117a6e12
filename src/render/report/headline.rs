//! What opens and closes a report: its title, the task, the verdict and the session's facts.

use super::receipt;
use crate::analysis::Report;
use crate::facts::{Checked, VerificationResult};
use crate::privacy::Untrusted;
use crate::render::page::Span;
use crate::render::{GOOD, WARN, tokens};
use crate::syntax::shell::VerificationKind;
use crate::trajectory::Ending;
use crate::words::{count, dollars};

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

/// `2 problems, 3 notes; stopped in mid-work`.
pub fn verdict(report: &Report) -> String {
    let (problems, accepted) = (report.problems().count(), report.accepted.len());
    let found = match (problems, report.findings.len() - problems) {
        (0, 0) if accepted > 0 => "nothing else".into(),
        (0, 0) => "nothing found".into(),
        (problems, 0) => count(problems, "problem"),
        (0, notes) => count(notes, "note"),
        (problems, notes) => format!("{}, {}", count(problems, "problem"), count(notes, "note")),
    };
    let found = match accepted {
        0 => found,
        _ => format!("{accepted} accepted, {found}"),
    };
    let failing = report.work.decisive_verification().filter(|it| {
        matches!(it.verdict, VerificationResult::Failed(_))
            && (it.kind == VerificationKind::Test || report.work.checked == Checked::Failed)
    });
    match (ending(&report.ending), failing) {
        (Some(ending), Some(trial)) => format!(
            "{found}; {ending}, with its last {} failing",
            trial.kind.noun()
        ),
        (None, Some(trial)) => format!("{found}; its last {} failed", trial.kind.noun()),
        (Some(ending), None) => format!("{found}; {ending}"),
        (None, None) => found,
    }
}

/// The last line of a report with no finding. It says that there is nothing to fix only where facts show that.
pub fn all_clear(report: &Report) -> Option<Span> {
    if !report.findings.is_empty() {
        return None;
    }
    let work = &report.work;
    let changed = match work.changes.len() {
        0 => "code changed".to_owned(),
        n => format!("{} changed", count(n, "file")),
    };
    let failed = work
        .decisive_verification()
        .filter(|_| work.checked == Checked::Failed);
    let doubt = match (work.checked, failed.or(work.unsettled_trial())) {
        (_, Some(trial)) if trial.verdict == VerificationResult::Unclear => {
            Some(format!("the last {} shows no result", trial.kind.noun()))
        }
        (_, Some(trial)) => Some(format!("the last {} failed", trial.kind.noun())),
        (Checked::NoCode | Checked::Passed, _) if work.ends_on_an_unnamed_change => {
            Some("a command may have changed files, and nothing was run afterwards".into())
        }
        (Checked::NoCode | Checked::Passed, _) => receipt::unseen(report).into_iter().next(),
        _ if work.decisive.is_some() => {
            Some(format!("{changed} and what ran afterwards shows no result"))
        }
        _ if work.later_command.is_some() => Some(format!(
            "{changed} and no known test or build ran afterwards"
        )),
        (_, None) => Some(format!("{changed} and nothing was run afterwards")),
    };
    Some(match (report.accepted.is_empty(), doubt) {
        _ if report.totals.calls == 0 => Span("no tool calls - nothing was checked".into(), WARN),
        (true, None) => Span("clean run - nothing to fix".into(), GOOD),
        (true, Some(doubt)) => Span(format!("clean run - no fault found, but {doubt}"), WARN),
        (false, None) => Span("nothing to fix but what the policy accepts".into(), GOOD),
        (false, Some(doubt)) => Span(
            format!("no fault but what the policy accepts; {doubt}"),
            WARN,
        ),
    })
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
        ("workspace", text(&session.workspace)),
        ("source", text(&session.source)),
        (
            "started",
            session.started_at.map(|time| format!("{time:.0}")),
        ),
        (
            "tokens",
            session.usage.tokens().map(|_| tokens(session.usage)),
        ),
        ("cost", session.usage.cost.map(dollars)),
    ];
    let subagents = report
        .subagents
        .iter()
        .map(|other| ("sub-agent", other.agent.shortened(100)));
    let known = facts
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)));
    known.chain(subagents).collect()
}
