//! What many runs have in common.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use jiff::ToSpan;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::digest::{Digest, Fault};
use super::{Report, Waste};
use crate::checks::{self, Check};
use crate::privacy::Untrusted;
use crate::trajectory::{Cause, Usage, total_cost};

pub struct History<'a> {
    /// Newest first, and those with no date last.
    pub runs: &'a [Digest],
    pub zone: TimeZone,
    pub total: Tally,
}

/// One kind of fault over many runs. Its counts, and the list of runs that they lead to, all come from here.
pub struct Recurrence<Kind = &'static Check> {
    pub kind: Kind,
    /// The positions of the runs that have it.
    pub runs: Vec<usize>,
    pub times: usize,
    /// How many of those times have a cost.
    pub priced: usize,
    pub cost: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case", const_into_str)]
pub enum Grouping {
    Week,
    Month,
    Model,
    Project,
}

pub struct Group {
    /// Absent for the runs that do not record it.
    pub name: Option<Untrusted>,
    pub tally: Tally,
}

#[derive(Default)]
pub struct Tally {
    pub runs: usize,
    pub with_problem: usize,
    /// Without the runs that the account stopped, which say nothing about a model.
    pub rate: Rate,
    pub edits: usize,
    pub failed_edits: usize,
    pub usage: Usage,
    /// The runs whose cost is known.
    pub with_cost: usize,
    pub with_tokens: usize,
    pub waste: Waste,
    /// Of the runs that show that they had no prompt cache.
    pub uncached_cost: Option<f64>,
    pub rejected_cost: Option<f64>,
}

#[derive(Clone, Copy, Default)]
pub struct Rate {
    pub runs: usize,
    pub with_problem: usize,
}

/// The problem rate in the later half of the runs, beside that in the earlier.
pub struct Trend {
    pub earlier: Rate,
    pub later: Rate,
}

impl<'a> History<'a> {
    pub fn new(runs: &'a [Digest], zone: TimeZone) -> Self {
        let total = Tally::of(runs);
        Self { runs, zone, total }
    }

    /// Periods come oldest first, and others most used first.
    pub fn groups(&self, by: Grouping) -> Vec<Group> {
        let tallies = self.tallies(by).into_iter();
        let mut groups = Vec::from_iter(tallies.map(|(name, tally)| Group { name, tally }));
        if !by.is_period() {
            groups.sort_by_key(|group| Reverse(group.tally.runs));
        }
        groups
    }

    fn tallies(&self, by: Grouping) -> BTreeMap<Option<Untrusted>, Tally> {
        let mut tallies: BTreeMap<_, Tally> = BTreeMap::new();
        for run in self.runs {
            let name = self.key(run, by);
            // A run with no date is in no period.
            if name.is_some() || !by.is_period() {
                tallies.entry(name).or_default().add(run);
            }
        }
        tallies
    }

    /// The group that a run is in.
    pub fn key(&self, run: &Digest, by: Grouping) -> Option<Untrusted> {
        match by {
            Grouping::Week | Grouping::Month => {
                Some(period_of(self.zone.to_datetime(run.started_at?).date(), by))
            }
            Grouping::Model => Some(run.model.clone()?.0),
            Grouping::Project => Some(run.workspace.clone()?.0),
        }
    }

    /// The last weeks or months, oldest first, with those in which nothing ran.
    pub fn every_period(&self, by: Grouping, at_most: usize) -> Vec<Group> {
        let times = self.runs.iter().filter_map(|run| run.started_at);
        let Some(newest) = times.max() else {
            return Vec::new();
        };
        let step = match by {
            Grouping::Week => -1.week(),
            _ => -1.month(),
        };
        let (mut tallies, mut all) = (self.tallies(by), Vec::new());
        for day in self.zone.to_datetime(newest).date().series(step) {
            if tallies.is_empty() || all.len() == at_most {
                break;
            }
            let name = Some(period_of(day, by));
            let tally = tallies.remove(&name).unwrap_or_default();
            all.push(Group { name, tally });
        }
        all.reverse();
        all
    }

    pub fn problems(&self) -> Vec<Recurrence> {
        problems_of(self.runs)
    }

    /// Problems and notes alike, costliest first. Two checks may count one call.
    pub fn findings(&self) -> Vec<Recurrence> {
        let runs = self.runs.iter().map(|run| run.findings.iter().map(fault));
        let mut all = recurrences(checks::ALL.iter().copied(), runs);
        all.sort_by(|a, b| b.cost.unwrap_or(0.0).total_cmp(&a.cost.unwrap_or(0.0)));
        all
    }

    /// Why edits failed, most frequent first.
    pub fn causes(&self) -> Vec<Recurrence<Option<Cause>>> {
        let runs = self.runs.iter().map(|run| &run.failed_edits);
        let causes = BTreeSet::from_iter(runs.clone().flatten().map(|(cause, _)| *cause));
        let runs = runs.map(|edits| edits.iter().copied());
        let mut all = recurrences(causes, runs);
        all.sort_by_key(|it| Reverse(it.times));
        all
    }

    pub fn trend(&self) -> Option<Trend> {
        let dated = self.runs.partition_point(|run| run.started_at.is_some());
        let (later, earlier) = self.runs[..dated].split_at(dated / 2);
        Some(Trend {
            earlier: Some(Tally::of(earlier).rate).filter(|it| it.has_enough_runs())?,
            later: Some(Tally::of(later).rate).filter(|it| it.has_enough_runs())?,
        })
    }
}

fn period_of(day: Date, by: Grouping) -> Untrusted {
    if by == Grouping::Week {
        let monday = day.saturating_sub(day.weekday().to_monday_zero_offset().days());
        return monday.to_string().into();
    }
    day.strftime("%Y-%m").to_string().into()
}

/// The checks that found problems, those in most runs first.
pub fn problems_in<'r>(runs: impl IntoIterator<Item = &'r Report>) -> Vec<Recurrence> {
    problems_of(&Vec::from_iter(runs.into_iter().map(Digest::of)))
}

fn problems_of(runs: &[Digest]) -> Vec<Recurrence> {
    let runs = runs.iter().map(|run| run.problems().map(fault));
    let mut all = recurrences(checks::ALL.iter().copied(), runs);
    all.sort_by_key(|it| Reverse(it.runs.len()));
    all
}

fn fault(found: &Fault) -> (&'static Check, Option<f64>) {
    (found.check(), found.cost)
}

/// Each run is given as the kind and the cost of each of its faults.
fn recurrences<Kind: PartialEq>(
    kinds: impl IntoIterator<Item = Kind>,
    runs: impl Iterator<Item = impl Iterator<Item = (Kind, Option<f64>)>>,
) -> Vec<Recurrence<Kind>> {
    let mut all = Vec::from_iter(kinds.into_iter().map(|kind| Recurrence {
        kind,
        runs: Vec::new(),
        times: 0,
        priced: 0,
        cost: None,
    }));
    for (position, faults) in runs.enumerate() {
        for (kind, cost) in faults {
            if let Some(it) = all.iter_mut().find(|it| it.kind == kind) {
                if it.runs.last() != Some(&position) {
                    it.runs.push(position);
                }
                it.times += 1;
                it.priced += usize::from(cost.is_some());
                it.cost = total_cost([it.cost, cost]);
            }
        }
    }
    all.retain(|it| it.times > 0);
    all
}

impl Grouping {
    pub fn is_period(self) -> bool {
        matches!(self, Self::Week | Self::Month)
    }
}

impl Tally {
    fn of(runs: &[Digest]) -> Self {
        let mut tally = Self::default();
        runs.iter().for_each(|run| tally.add(run));
        tally
    }

    fn add(&mut self, run: &Digest) {
        self.runs += 1;
        self.with_problem += usize::from(run.has_problem());
        if !run.was_stopped_by_the_account {
            self.rate.runs += 1;
            self.rate.with_problem += usize::from(run.has_problem());
        }
        self.edits += run.edits;
        self.failed_edits += run.failed_edits.len();
        self.usage = self.usage + run.usage;
        self.with_tokens += usize::from(run.usage.tokens().is_some());
        self.with_cost += usize::from(run.usage.cost.is_some());
        self.waste = self.waste + run.waste;
        if run.had_no_cache {
            self.uncached_cost = total_cost([self.uncached_cost, run.usage.cost]);
        }
        self.rejected_cost = total_cost([self.rejected_cost, run.rejected_cost]);
    }
}

impl Rate {
    /// A rate over one or two runs is not drawn or compared.
    pub fn has_enough_runs(self) -> bool {
        self.runs > 2
    }

    pub fn share(self) -> f64 {
        self.with_problem as f64 / self.runs.max(1) as f64
    }
}

impl Trend {
    /// Whether chance is unlikely to have made the difference, by a two-proportion z-test at 95%.
    pub fn is_clear(&self) -> bool {
        let Self { earlier, later } = *self;
        let both = Rate {
            runs: earlier.runs + later.runs,
            with_problem: earlier.with_problem + later.with_problem,
        };
        let variance = both.share()
            * (1.0 - both.share())
            * (1.0 / earlier.runs as f64 + 1.0 / later.runs as f64);
        (earlier.share() - later.share()).abs() > 1.96 * variance.sqrt()
    }
}
