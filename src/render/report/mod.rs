//! The report on one run: the findings, then the receipt, the turns and the scores.
//!
//! People grep its lines, so each starts as the Python tool's does, and a score's name starts only its own.

mod findings;
mod headline;
pub mod receipt;
mod scores;
mod timeline;
mod turns;
mod view;

pub use findings::{advice, entry};
pub use headline::{all_clear, ending, facts, verdict};
pub use timeline::outcome;
pub use view::{Length, View};

use super::page::{Entry, Page, Span};
use super::{BAD, BOLD, DIM, PLAIN};
use crate::checks;

impl View<'_> {
    /// The report without its turns and scores.
    pub fn receipt(&self) -> Page {
        let mut page = self.diagnosis();
        page.lines(headline::all_clear(self.report));
        page
    }

    fn diagnosis(&self) -> Page {
        let report = self.report;
        let mut page = Page::default();
        page.heading(headline::title(report));
        page.line(super::task(report));
        page.line(Span(
            verdict(report),
            if report.has_problem() { BAD } else { PLAIN },
        ));
        if self.verbose {
            let fact =
                |(name, value): (_, String)| Entry::new(Span(format!("  {name}"), DIM), value);
            page.entries(
                ["session", "", ""],
                facts(report).into_iter().map(fact).collect(),
            );
        }
        findings::add(&mut page, self);
        let lines = receipt::items(report, self.files);
        if !lines.is_empty() {
            page.gap();
            page.list(lines);
        }
        page
    }

    pub fn page(&self) -> Page {
        let mut page = self.diagnosis();
        if self.report.turns.len() > 1 {
            turns::add(&mut page, self);
        }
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

    /// For `show` with no call.
    pub fn turns(&self) -> Page {
        let mut page = Page::default();
        page.heading(super::task(self.report));
        turns::add(&mut page, self);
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
            page.lines(sentences.iter().map(|it| format!("    {it}")));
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
        let next = self.log.as_ref().and_then(|log| match call {
            Some(call) if report.has_problem() || report.work.changes.is_empty() => {
                Some(format!("clinescope show {log} {call}"))
            }
            _ => (!report.work.changes.is_empty()).then(|| format!("clinescope diff {log}")),
        });
        if let Some(next) = next {
            page.gap();
            page.command("next:", next);
        }
        if let Some(line) = headline::all_clear(report) {
            page.line(line);
        }
    }
}
