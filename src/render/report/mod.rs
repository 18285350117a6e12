//! The report on one run: the verdict, the receipt, the findings, and what to run next.
//!
//! People grep its lines, so each starts as the Python tool's does, and a score's name starts only its own.

pub mod checked;
pub mod findings;
mod headline;
pub mod receipt;
mod scores;
mod timeline;
mod turns;
mod view;

pub use findings::{advice, entry};
pub use headline::{NO_CODE_CHANGED, ending, verdict, verdict_sentence, why_clear};
pub use timeline::outcome;
pub use view::{Reader, View};

use super::page::{Field, Page, Span};
use super::{BOLD, DIM};
use crate::analysis::Basis;

impl View<'_> {
    /// The verdict, the receipt and the findings.
    pub fn receipt(&self) -> Page {
        let mut page = Page::default();
        page.heading(headline::title(self.report));
        page.banner(verdict(self.report));
        if self.verbose {
            let facts = headline::facts(self.report).into_iter();
            page.fields(Vec::from_iter(
                facts.map(|(label, fact)| Field::of_lines(label, [fact])),
            ));
        }
        page.fields(receipt::fields(self));
        page.items(findings::items(self, &|_| None));
        page
    }

    pub fn page(&self) -> Page {
        let mut page = self.receipt();
        turns::add(&mut page, self);
        if self.reader != Reader::Pipe {
            scores::add(&mut page, self);
        }
        if self.verbose {
            timeline::add(&mut page, self);
        }
        if self.advice || self.is_demo {
            self.add_advice(&mut page);
        }
        if let Some(next) = self.next_command() {
            page.gap();
            page.command("next:", next);
        }
        if self.reader == Reader::Pipe {
            scores::add(&mut page, self);
            page.lines(headline::clean_run(self.report));
        }
        page
    }

    /// For `show` with no call.
    pub fn turns(&self) -> Page {
        let mut page = Page::default();
        page.heading(super::task(self.report));
        turns::add_all(&mut page, self.report);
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
        if self.advice {
            page.heading("how these checks can be wrong (for you, not for the agent):");
            for (check, _) in &advice {
                page.line(Span(
                    format!("    Limit: {} ({})", check.limit, check.name),
                    DIM,
                ));
            }
        }
    }

    /// The way back from damage, else an experiment, else the call behind the verdict, else the change.
    fn next_command(&self) -> Option<String> {
        let (report, log) = (self.report, self.log.as_ref()?);
        let mut damage = report.problems().filter_map(|it| self.restore_command(it));
        let first_damage = damage.next();
        let is_widespread = damage.next().is_some();
        if is_widespread && report.work.basis == Basis::Workspace {
            return Some(format!("clinescope undo {log} --dry-run"));
        } else if first_damage.is_some() {
            return first_damage;
        } else if report.work.basis == Basis::Workspace && report.awaits_an_experiment() {
            return Some(format!("clinescope verify {log}"));
        }
        let call = report.reasons().first().and_then(|it| it.call);
        match call {
            Some(call) => Some(format!("clinescope show {log} {call}")),
            None if report.work.changes.is_empty() => None,
            None => Some(format!("clinescope diff {log}")),
        }
    }
}
