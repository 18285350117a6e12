//! The report on one run: the diagnosis first, then the turns, then the scores.
//!
//! People grep its lines, so each starts as the Python tool's does, and a score's name starts only its own.

mod findings;
mod scores;
mod timeline;
mod turns;

pub use findings::{advice, entry};
pub use timeline::outcome;

use super::page::{Entry, Page, Span};
use super::{BAD, BOLD, DIM, GOOD, PLAIN, WARN, cost, duration, tokens};
use crate::checks;
use crate::report::Report;
use crate::trajectory::{Ending, Form};
use crate::words::{Untrusted, count, dollars};

pub struct View<'a> {
    pub report: &'a Report,
    pub advice: bool,
    pub verbose: bool,
    /// That of the terminal, where scores that do not apply share a line.
    pub width: Option<usize>,
    /// How a command line names the log, if one can.
    pub log: Option<String>,
}

impl<'a> View<'a> {
    pub fn new(report: &'a Report) -> Self {
        Self {
            report,
            advice: false,
            verbose: false,
            width: None,
            log: None,
        }
    }

    pub fn page(&self) -> Page {
        let report = self.report;
        let mut page = Page::default();
        page.heading(title(report));
        page.line(Span(
            summary(report),
            if report.has_problem() { BAD } else { PLAIN },
        ));
        if self.verbose {
            let fact = |(name, value): (_, String)| Entry {
                name: Span(format!("  {name}"), DIM),
                ..Entry::continued(value)
            };
            page.entries(
                ["session", "", ""],
                facts(report).into_iter().map(fact).collect(),
            );
        }
        findings::add(&mut page, self);
        turns::add(&mut page, self);
        scores::add(&mut page, self);
        if self.verbose {
            timeline::add(&mut page, self);
        }
        if self.advice {
            self.add_advice(&mut page);
        }
        self.add_footer(&mut page);
        page
    }

    fn add_advice(&self, page: &mut Page) {
        if !self.report.findings.is_empty() {
            page.heading("advice (what to tell the agent next time):");
        }
        for (check, sentences) in advice(self.report) {
            page.line(Span(format!("  [{}]", check.name), BOLD));
            sentences
                .iter()
                .for_each(|it| page.line(format!("    {it}")));
            page.line(Span(format!("    Limit: {}", check.limit), DIM));
        }
    }

    fn add_footer(&self, page: &mut Page) {
        let report = self.report;
        let notes = report
            .findings
            .iter()
            .filter(|found| found.check != checks::RUN_ABORTED);
        let worst_first = report.problems().chain(notes).chain(&report.findings);
        let call = worst_first
            .filter(|found| found.agent.is_none())
            .find_map(|found| found.finding.call);
        if report.is_clean() {
            page.line(Span("clean run - nothing to fix".into(), GOOD));
        } else if report.findings.is_empty() && !report.accepted.is_empty() {
            page.line(Span(
                "nothing to fix but what the policy accepts".into(),
                GOOD,
            ));
        } else if report.findings.is_empty() {
            page.line(Span("no tool calls - nothing was checked".into(), WARN));
        } else if let (Some(log), Some(call)) = (&self.log, call) {
            page.gap();
            let next = |log: &str| format!("next: clinescope show {log} {call}");
            // A command that is wrapped cannot be copied.
            let fits = self.width.is_none_or(|width| next(log).len() <= width);
            page.line(Span(next(if fits { log } else { "LOG" }), DIM));
        }
    }
}

fn title(report: &Report) -> String {
    let kind = match report.session.form {
        Form::Task | Form::Export | Form::Ui => "extension session",
        Form::Messages | Form::Stream => "session",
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

fn summary(report: &Report) -> String {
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
