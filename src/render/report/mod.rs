//! The report on one run: the diagnosis first, then the turns, then the scores.
//!
//! People grep its lines, so each starts as the Python tool's does, and a score's name starts only its own.

mod findings;
mod headline;
mod scores;
mod timeline;
mod turns;
mod view;

pub use findings::{advice, entry};
pub use headline::{ending, facts, verdict};
pub use timeline::outcome;
pub use view::View;

use super::page::{Entry, Page, Span};
use super::{BAD, BOLD, DIM, GOOD, PLAIN, WARN};
use crate::checks;

impl View<'_> {
    pub fn receipt(&self) -> Page {
        self.page()
    }

    pub fn page(&self) -> Page {
        let report = self.report;
        let mut page = Page::default();
        page.heading(headline::title(report));
        page.line(Span(
            headline::summary(report),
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
        let advice: Vec<_> = advice(self.report).collect();
        if advice.is_empty() {
            return;
        }
        page.heading("advice (what to tell the agent next time):");
        for (check, sentences) in &advice {
            page.line(Span(format!("  [{}]", check.name), BOLD));
            sentences
                .iter()
                .for_each(|it| page.line(format!("    {it}")));
        }
        page.heading("how these checks can be wrong (for you, not for the agent):");
        for (check, _) in &advice {
            page.line(Span(
                format!("    Limit: {} ({})", check.limit, check.name),
                DIM,
            ));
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
