//! What heads a report: its title, its verdict and the session's facts.

use crate::analysis::Report;
use crate::privacy::Untrusted;
use crate::render::{cost, duration, tokens};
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
    ending(&report.ending).map_or(found.clone(), |ending| format!("{found}; {ending}"))
}

pub fn summary(report: &Report) -> String {
    let mut figures = vec![count(report.turns.len(), "turn")];
    figures.extend(
        report
            .seconds_at_work()
            .filter(|&it| it >= 1.0)
            .map(duration),
    );
    figures.extend(report.session.usage.cost.map(dollars));
    let wasted = report.totals.wasted_cost.filter(|&cost| cost > 0.0);
    figures
        .extend(wasted.map(|it| format!("of which {} on failed or repeated calls", dollars(it))));
    let refused = report.totals.refused_by_guard;
    figures
        .extend((refused > 0).then(|| format!("{} refused by the guard", count(refused, "call"))));
    format!("{}. {}", verdict(report), figures.join(", "))
}

pub fn ending(ending: &Ending) -> Option<String> {
    Some(match ending {
        Ending::Completed => "completed".into(),
        Ending::Waiting => "waiting for you".into(),
        Ending::Running => "still running".into(),
        Ending::Unfinished => "stopped in mid-work".into(),
        Ending::NoReply => "no reply came".into(),
        Ending::CutOff => "cut off".into(),
        Ending::Aborted(stop) => format!("aborted ({})", stop.reason.name().replace('_', " ")),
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
        ("cost", session.usage.cost.map(|_| cost(session.usage))),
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
