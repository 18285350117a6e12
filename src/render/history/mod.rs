//! Many runs on one screen, 80 columns wide. Their page has the same tables.

mod names;

pub use names::Names;

use super::page::Align::{Filter, Fit, Left, Right};
use super::page::{Page, Span};
use super::{BAD, DIM, GOOD, UNKNOWN, WARN, local_time, money, rounded_to_add_up, tokens};
use crate::analysis::history::{CostCount, Group, Grouping, History, Rate, Tally, Trend};
use crate::analysis::{Report, Unreadable};
use crate::privacy::{shorten, shorten_start};
use crate::trajectory::Cause;
use crate::words::{count, dollars};

const WIDTH: usize = 80;
const BAR: usize = 12;
const MAX_ID: usize = 40;
const MAX_ROWS: usize = 6;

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
        match self.by {
            Some(by) => self.add_tables(&mut page, &[by]),
            None => self.add_tables(&mut page, &[Grouping::Model, Grouping::Week]),
        }
        self.add_runs_to_open(&mut page);
        self.add_unreadable(&mut page);
        page
    }

    pub fn coverage(&self) -> String {
        let History { runs, zone, .. } = self.history;
        let times = runs.iter().filter_map(|run| run.session.started_at);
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

    pub fn add_tables(&self, page: &mut Page, groupings: &[Grouping]) {
        self.add_problems(page);
        self.add_costs(page);
        groupings.iter().for_each(|&by| self.add_groups(page, by));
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
        let checks = &self.history.checks;
        if checks.is_empty() {
            return page.line(Span("no run has a problem".into(), GOOD));
        }
        let shown = &checks[..self.section(page, "Problems that recur", checks.len())];
        let rows = shown.iter().map(|it| {
            vec![
                it.check.name.into(),
                it.runs.into(),
                Span(it.check.catches.into(), DIM),
            ]
        });
        page.table(
            &[
                ("check", Filter("check")),
                ("runs", Right),
                ("what it is", Fit),
            ],
            rows,
        );
    }

    fn add_costs(&self, page: &mut Page) {
        let waste = self.history.total.waste.parts();
        let cents = rounded_to_add_up(waste.iter().map(|(_, cost)| cost * 100.0));
        self.section(page, "Failed or repeated calls", waste.len());
        let rows = waste
            .iter()
            .zip(cents)
            .map(|((kind, _), cents)| vec![kind.into_str().into(), dollars(cents / 100.0).into()]);
        page.table(&[("kind", Left), ("cost", Right)], rows);

        let causes = self.history.causes();
        let shown = &causes[..self.section(page, "Why edits failed", causes.len())];
        let row = |(cause, counted): &(Option<Cause>, CostCount)| {
            let cost = partial(money(counted.cost), counted.priced, counted.times);
            let meaning = cause.map_or("the log does not show why", Cause::reason);
            vec![
                cause.map_or("(cannot tell)", |it| it.into_str()).into(),
                counted.times.into(),
                cost.into(),
                Span(meaning.into(), DIM),
            ]
        };
        page.table(
            &[
                ("cause", Left),
                ("edits", Right),
                ("cost", Right),
                ("what it means", Fit),
            ],
            shown.iter().map(row),
        );
    }

    fn add_groups(&self, page: &mut Page, by: Grouping) {
        let groups = self.history.groups(by);
        let shown = self.section(page, heading(by), groups.len());
        let names = Names::of(self.history, by);
        let name = |group: &Group| match names.get(&group.name) {
            // In quotes, since no text from a log may start a line.
            name if group.name.is_some() && !by.is_period() => format!("'{name}'"),
            name => name.to_owned(),
        };
        if by.is_period() {
            let row = |group: &Group| {
                let Tally {
                    runs, rate, waste, ..
                } = group.tally;
                let bar = if rate.has_enough_runs() {
                    bar(rate.with_problem, rate.runs)
                } else {
                    "".into()
                };
                vec![
                    name(group).into(),
                    runs.into(),
                    cost_of(&group.tally).into(),
                    money(waste.total()).into(),
                    self::rate(rate).into(),
                    bar,
                ]
            };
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
            return page.table(&columns, groups[groups.len() - shown..].iter().map(row));
        }
        let row = |group: &Group| {
            let of = &group.tally;
            let edits = format!("{}/{}", of.failed_edits, of.edits);
            vec![
                name(group).into(),
                cost_of(of).into(),
                of.runs.into(),
                rate(of.rate).into(),
                edits.into(),
                tokens_of(of).into(),
            ]
        };
        let columns = [
            (by.into_str(), Filter(by.into_str())),
            ("cost", Right),
            ("runs", Right),
            ("problem", Right),
            ("failed edits", Right),
            ("tokens", Right),
        ];
        page.table(&columns, groups[..shown].iter().map(row));
    }

    fn add_runs_to_open(&self, page: &mut Page) {
        let runs = self.history.runs.iter();
        let troubled: Vec<&Report> = runs.filter(|run| run.has_problem()).collect();
        let title = "Recent runs to open (clinescope ID, or the folder of that name)";
        let shown = &troubled[..self.section(page, title, troubled.len())];
        let id = |run: &Report| run.session.id.shortened(MAX_ID);
        let id_width = shown
            .iter()
            .map(|run| id(run).chars().count())
            .max()
            .unwrap_or(0);
        let room = WIDTH - id_width.min(MAX_ID) - "  2026-01-01 00:00  ".len();
        let row = |run: &&Report| {
            let started = run
                .session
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
        Grouping::Model => "Models",
        Grouping::Project => "Projects",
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
        (
            total.uncached_cost,
            "runs that record no use of the prompt cache",
        ),
    ] {
        if let Some(cost) = cost.filter(|&it| it > 0.0) {
            lines.push(format!("  {} on {what}", dollars(cost)));
        }
    }
    lines
}

pub fn cost_of(tally: &Tally) -> String {
    partial(money(tally.usage.cost), tally.with_cost, tally.runs)
}

pub fn tokens_of(tally: &Tally) -> String {
    partial(tokens(tally.usage), tally.with_tokens, tally.runs)
}

/// Marks a sum with `≥` if some of its parts are not known.
fn partial(sum: String, known: usize, all: usize) -> String {
    if (1..all).contains(&known) && !sum.starts_with('<') {
        format!("≥{sum}")
    } else {
        sum
    }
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

/// `67% (2/3)`.
pub fn rate(rate: Rate) -> String {
    match rate.runs {
        0 => UNKNOWN.into(),
        runs => format!(
            "{} ({}/{runs})",
            percent(rate.with_problem, runs),
            rate.with_problem
        ),
    }
}

fn percent(part: usize, whole: usize) -> String {
    (200 * part + whole)
        .checked_div(2 * whole)
        .map_or(UNKNOWN.into(), |percent| format!("{percent}%"))
}

fn bar(part: usize, whole: usize) -> Span {
    Span("█".repeat((BAR * part).div_ceil(whole.max(1))), BAD)
}
