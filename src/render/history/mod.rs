//! Many runs on one screen, 80 columns wide. Their page has the same tables.

mod names;

pub use names::Names;

use std::cmp::Reverse;

use super::page::Align::{Filter, Fit, Left, Right};
use super::page::{Page, Span};
use super::{BAD, DIM, GOOD, UNKNOWN, WARN, local_time, money, rounded_to_add_up, tokens};
use crate::analysis::Unreadable;
use crate::analysis::digest::Digest;
use crate::analysis::history::{Group, Grouping, History, Rate, Recurrence, Tally, Trend};
use crate::privacy::{shorten, shorten_start};
use crate::trajectory::Cause;
use crate::words::{count, dollars};

const WIDTH: usize = 80;
const BAR: usize = 12;
const MAX_ID: usize = 40;
const MAX_ROWS: usize = 6;

/// The filters that the tables of faults set on a page.
pub const PROBLEM: &str = "problem";
pub const FINDING: &str = "finding";
pub const CAUSE: &str = "failed edit";

pub struct Screen<'a> {
    pub history: &'a History<'a>,
    pub unreadable: &'a [Unreadable],
    pub by: Option<Grouping>,
    pub is_whole: bool,
    /// Where the logs were looked for, and with which filters.
    pub scope: String,
}

impl Screen<'_> {
    pub fn page(&self) -> Page {
        let Tally {
            runs, with_problem, ..
        } = self.history.total;
        let mut page = Page::default();
        let share = percent(with_problem, runs);
        page.heading(format!(
            "clinescope history - {}, {with_problem} with a problem ({share})",
            count(runs, "run")
        ));
        page.line(Span(self.coverage(), DIM));
        page.lines(spending(&self.history.total));
        page.lines(self.history.trend().map(trend));
        self.add_tables(&mut page, &[Grouping::Model, Grouping::Week]);
        self.add_runs_to_open(&mut page);
        self.add_unreadable(&mut page);
        page
    }

    pub fn coverage(&self) -> String {
        let History { runs, zone, .. } = self.history;
        let times = runs.iter().filter_map(|run| run.started_at);
        let mut line = self.scope.clone();
        if let Some((first, last)) = times.clone().min().zip(times.max()) {
            let [first, last] = [first, last].map(|time| zone.to_datetime(time).date());
            line += &format!("; {first} to {last}");
        }
        if !self.unreadable.is_empty() {
            let logs = count(self.unreadable.len(), "log");
            line += &format!("; {logs} could not be read");
        }
        line
    }

    /// `usual` are the tables of groups that are shown unless the user chose one.
    pub fn add_tables(&self, page: &mut Page, usual: &[Grouping]) {
        self.add_problems(page);
        self.add_dearest(page);
        self.add_waste(page);
        self.add_causes(page);
        for &by in self.by.as_ref().map_or(usual, std::slice::from_ref) {
            match by {
                Grouping::Week | Grouping::Month => self.add_periods(page, by),
                Grouping::Model | Grouping::Project => self.add_groups(page, by),
            }
        }
        let total = &self.history.total;
        if let left_out @ 1.. = total.runs - total.rate.runs {
            let runs = count(left_out, "run");
            let line = format!("rates leave out {runs} that a sign-in or the balance stopped");
            page.line(Span(line, DIM));
        }
    }

    /// Adds the heading of a list that has anything in it, and says how many of its rows to show.
    fn section(&self, page: &mut Page, title: &str, rows: usize) -> usize {
        match rows {
            0 => {}
            _ if self.is_whole || rows <= MAX_ROWS => page.heading(title),
            _ => {
                page.heading(format!("{title} ({MAX_ROWS} of {rows})"));
                return MAX_ROWS;
            }
        }
        rows
    }

    fn add_problems(&self, page: &mut Page) {
        let checks = self.history.problems();
        if checks.is_empty() {
            return page.line(Span("no run has a problem".into(), GOOD));
        }
        let shown = &checks[..self.section(page, "Problems that recur", checks.len())];
        let rows = shown.iter().map(|it| {
            vec![
                it.kind.name.into(),
                it.runs.len().into(),
                Span(it.kind.catches.into(), DIM),
            ]
        });
        page.table(
            &[
                ("check", Filter(PROBLEM)),
                ("runs", Right),
                ("what it is", Fit),
            ],
            rows,
        );
    }

    fn add_dearest(&self, page: &mut Page) {
        let mut checks = self.history.findings();
        checks.retain(|it| it.cost > Some(0.0));
        let title = "The dearest faults, with notes; a call may count under several";
        let shown = &checks[..self.section(page, title, checks.len())];
        let rows = shown.iter().map(|it| {
            vec![
                it.kind.name.into(),
                it.runs.len().into(),
                partial_cost(it.cost, it.priced, it.times).into(),
                Span(it.kind.catches.into(), DIM),
            ]
        });
        let columns = [
            ("check", Filter(FINDING)),
            ("runs", Right),
            ("cost", Right),
            ("what it is", Fit),
        ];
        page.table(&columns, rows);
    }

    /// Failed edits are rounded first, so that they come to what their causes add up to.
    fn add_waste(&self, page: &mut Page) {
        let waste = self.history.total.waste.parts();
        let costs = in_cents(waste.iter().map(|(_, cost)| *cost));
        let mut parts = Vec::from_iter(waste.iter().zip(costs));
        parts.sort_by(|a, b| b.1.total_cmp(&a.1));
        self.section(page, "Failed or repeated calls", parts.len());
        let rows = parts
            .iter()
            .map(|((kind, _), cost)| vec![kind.into_str().into(), dollars(*cost).into()]);
        page.table(&[("kind", Left), ("cost", Right)], rows);
    }

    fn add_causes(&self, page: &mut Page) {
        let causes = self.history.causes();
        let costs = in_cents(causes.iter().map(|it| it.cost.unwrap_or(0.0)));
        let shown = &causes[..self.section(page, "Why edits failed", causes.len())];
        let rows = shown.iter().zip(costs).map(|(it, cost)| {
            let meaning = it.kind.map_or("the log does not show why", Cause::reason);
            vec![
                name_of_cause(it).into(),
                it.runs.len().into(),
                it.times.into(),
                partial_cost(it.cost.and(Some(cost)), it.priced, it.times).into(),
                Span(meaning.into(), DIM),
            ]
        });
        let columns = [
            ("cause", Filter(CAUSE)),
            ("runs", Right),
            ("edits", Right),
            ("cost", Right),
            ("what it means", Fit),
        ];
        page.table(&columns, rows);
    }

    fn add_periods(&self, page: &mut Page, by: Grouping) {
        let groups = self.history.groups(by);
        let shown = self.section(page, heading(by), groups.len());
        let rows = groups[groups.len() - shown..]
            .iter()
            .map(|Group { name, tally }| {
                vec![
                    super::name(name.as_ref(), 20).into(),
                    tally.runs.into(),
                    cost_of(tally).into(),
                    waste_of(tally).into(),
                    rate(tally.rate).into(),
                    bar(tally.rate),
                ]
            });
        let period = if by == Grouping::Week {
            "week of"
        } else {
            "month"
        };
        let columns = [
            (period, Left),
            ("runs", Right),
            ("cost", Right),
            ("wasted", Right),
            ("problem", Right),
            ("", Left),
        ];
        page.table(&columns, rows);
        let dated: usize = groups.iter().map(|it| it.tally.runs).sum();
        if let undated @ 1.. = self.history.total.runs - dated {
            let (by, runs) = (by.into_str(), count(undated, "run"));
            page.line(Span(
                format!("the {by}s leave out {runs} with no date"),
                DIM,
            ));
        }
    }

    fn add_groups(&self, page: &mut Page, by: Grouping) {
        let mut groups = self.history.groups(by);
        let names = Names::of(&groups, by);
        groups
            .sort_by_cached_key(|it| (Reverse(it.tally.runs), names.get(&it.name).to_lowercase()));
        let shown = &groups[..self.section(page, heading(by), groups.len())];
        let rows = shown.iter().map(|Group { name, tally }| {
            vec![
                // In quotes, since no text from a log may start a line.
                match name {
                    Some(_) => format!("'{}'", names.get(name)).into(),
                    None => names.get(name).into(),
                },
                tally.runs.into(),
                cost_of(tally).into(),
                rate(tally.rate).into(),
                share(tally.failed_edits, tally.edits).into(),
                tokens_of(tally).into(),
            ]
        });
        let columns = [
            (by.into_str(), Filter(by.into_str())),
            ("runs", Right),
            ("cost", Right),
            ("problem", Right),
            ("failed edits", Right),
            ("tokens", Right),
        ];
        page.table(&columns, rows);
    }

    fn add_runs_to_open(&self, page: &mut Page) {
        let runs = self.history.runs.iter();
        let troubled: Vec<&Digest> = runs.filter(|run| run.has_problem()).collect();
        let title = "Recent runs to open (clinescope ID, or the folder of that name)";
        let shown = &troubled[..self.section(page, title, troubled.len())];
        let id = |run: &Digest| run.id.0.shortened(MAX_ID);
        let id_width = shown
            .iter()
            .map(|run| id(run).chars().count())
            .max()
            .unwrap_or(0);
        let room = WIDTH - id_width.min(MAX_ID) - "  2026-01-01 00:00  ".len();
        let row = |run: &&Digest| {
            let started = run
                .started_at
                .map(|time| local_time(time, &self.history.zone));
            vec![
                Span(started.unwrap_or(UNKNOWN.into()), DIM),
                id(run).into(),
                shorten(&run.failing_checks().join(", "), room).into(),
            ]
        };
        page.table(
            &[("started", Left), ("id", Left), ("problems", Fit)],
            shown.iter().map(row),
        );
    }

    pub fn add_unreadable(&self, page: &mut Page) {
        for log in &self.unreadable[..self.section(page, "Unreadable", self.unreadable.len())] {
            page.line(Span(
                format!("log {}", shorten_start(&log.path, WIDTH - 4)),
                WARN,
            ));
            let cause = log
                .error
                .strip_prefix(&format!("{}: ", log.path))
                .unwrap_or(&log.error);
            page.line(format!("  {}", shorten(cause, WIDTH - 2)));
        }
    }
}

fn heading(by: Grouping) -> &'static str {
    match by {
        Grouping::Week => "Week by week",
        Grouping::Month => "Month by month",
        Grouping::Model => "Models, most runs first",
        Grouping::Project => "Projects, most runs first",
    }
}

pub fn spending(total: &Tally) -> Vec<String> {
    let Some(cost) = total.usage.cost else {
        return vec!["the cost is known for no run".into()];
    };
    let (cost, known, runs) = (dollars(cost), total.with_cost, count(total.runs, "run"));
    let mut lines = vec![format!(
        "{cost} spent; the cost is known for {known} of {runs}"
    )];
    for (cost, what) in [
        (total.waste.total(), "failed or repeated calls"),
        (total.rejected_cost, "turns whose result you rejected"),
        (total.uncached_cost, "runs that had no prompt cache"),
    ] {
        if let Some(cost) = cost.filter(|&it| it > 0.0) {
            lines.push(format!("  {} on {what}", dollars(cost)));
        }
    }
    lines
}

pub fn name_of_cause(cause: &Recurrence<Option<Cause>>) -> &'static str {
    cause.kind.map_or("(cannot tell)", |it| it.into_str())
}

pub fn cost_of(tally: &Tally) -> String {
    partial_cost(tally.usage.cost, tally.with_cost, tally.runs)
}

pub fn waste_of(tally: &Tally) -> String {
    partial_cost(tally.waste.total(), tally.with_cost, tally.runs)
}

pub fn tokens_of(tally: &Tally) -> String {
    partial(tokens(tally.usage), tally.with_tokens, tally.runs)
}

/// "At least nothing" is not known.
fn partial_cost(sum: Option<f64>, known: usize, all: usize) -> String {
    match sum {
        Some(..0.005) if known < all => UNKNOWN.into(),
        _ => partial(money(sum), known, all),
    }
}

/// Marks a sum with `≥` if some of its parts are not known.
fn partial(sum: String, known: usize, all: usize) -> String {
    if (1..all).contains(&known) && sum != UNKNOWN {
        format!("≥{sum}")
    } else {
        sum
    }
}

/// Rounded so that they add up to their rounded sum.
fn in_cents(costs: impl Iterator<Item = f64>) -> impl Iterator<Item = f64> {
    let cents = rounded_to_add_up(costs.map(|it| it * 100.0));
    cents.into_iter().map(|it| it / 100.0)
}

pub fn trend(trend: Trend) -> String {
    let verdict = match trend.later.share() < trend.earlier.share() {
        _ if !trend.is_clear() => "no clear change",
        true => "getting better",
        false => "getting worse",
    };
    format!(
        "{verdict}: {} of the later runs, {} of the earlier",
        rate(trend.later),
        rate(trend.earlier)
    )
}

pub fn rate(rate: Rate) -> String {
    share(rate.with_problem, rate.runs)
}

/// `67% (2/3)`.
fn share(part: usize, whole: usize) -> String {
    match whole {
        0 => UNKNOWN.into(),
        _ => format!("{} ({part}/{whole})", percent(part, whole)),
    }
}

fn percent(part: usize, whole: usize) -> String {
    (200 * part + whole)
        .checked_div(2 * whole)
        .map_or(UNKNOWN.into(), |percent| format!("{percent}%"))
}

/// No problem is a thin bar, and too few runs are none.
fn bar(rate: Rate) -> Span {
    match rate.with_problem {
        _ if !rate.has_enough_runs() => "".into(),
        0 => Span("▏".into(), GOOD),
        part => Span("█".repeat((BAR * part).div_ceil(rate.runs)), BAD),
    }
}
