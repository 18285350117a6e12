//! What many runs have in common.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::Report;
use crate::checks::{self, Check};
use crate::trajectory::Usage;
use crate::words::Untrusted;

pub struct History<'a> {
    /// Newest first.
    pub runs: &'a [Report],
    pub total: Tally,
    /// The checks that found problems, most frequent first.
    pub checks: Vec<Recurrence>,
    /// Most used first.
    pub models: Vec<(Option<&'a Untrusted>, Tally)>,
    /// By the local date of their Monday, oldest first.
    pub weeks: Vec<(Date, Tally)>,
}

pub struct Recurrence {
    pub check: &'static Check,
    pub runs: usize,
    pub findings: usize,
}

#[derive(Default)]
pub struct Tally {
    pub runs: usize,
    pub with_problem: usize,
    pub edits: usize,
    pub failed_edits: usize,
    pub usage: Usage,
}

impl<'a> History<'a> {
    pub fn new(runs: &'a [Report], zone: &TimeZone) -> Self {
        let mut total = Tally::default();
        let mut models: BTreeMap<_, Tally> = BTreeMap::new();
        let mut weeks: BTreeMap<_, Tally> = BTreeMap::new();
        for run in runs {
            total.add(run);
            models
                .entry(run.session.model.as_ref())
                .or_default()
                .add(run);
            if let Some(day) = run
                .session
                .started_at
                .map(|time| zone.to_datetime(time).date())
            {
                weeks
                    .entry(day.saturating_sub(day.weekday().to_monday_zero_offset().days()))
                    .or_default()
                    .add(run);
            }
        }
        let mut models: Vec<_> = models.into_iter().collect();
        models.sort_by_key(|(_, tally)| Reverse(tally.runs));
        let checks = recurrences(
            runs.iter()
                .map(|run| run.problems().map(|found| found.check).collect()),
        );
        Self {
            runs,
            total,
            checks,
            models,
            weeks: weeks.into_iter().collect(),
        }
    }
}

/// Counts the checks in runs that are each given as the check of every finding. Most frequent first.
pub fn recurrences(runs: impl Iterator<Item = Vec<&'static Check>>) -> Vec<Recurrence> {
    let mut all: Vec<_> = checks::ALL
        .iter()
        .map(|&check| Recurrence {
            check,
            runs: 0,
            findings: 0,
        })
        .collect();
    for run in runs {
        for recurrence in &mut all {
            let findings = run
                .iter()
                .filter(|&&check| check == recurrence.check)
                .count();
            recurrence.findings += findings;
            recurrence.runs += usize::from(findings > 0);
        }
    }
    all.retain(|recurrence| recurrence.runs > 0);
    all.sort_by_key(|recurrence| Reverse(recurrence.runs));
    all
}

impl Tally {
    fn add(&mut self, run: &Report) {
        self.runs += 1;
        self.with_problem += usize::from(run.has_problem());
        self.edits += run.totals.edits;
        self.failed_edits += run.totals.failed_edits;
        self.usage = self.usage + run.session.usage;
    }
}
