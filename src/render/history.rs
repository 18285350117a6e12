//! Many runs on one screen, 80 columns wide.

use super::compare::failing_checks;
use super::page::Align::{Fit, Left, Right};
use super::page::{Page, Span};
use super::{BAD, DIM, GOOD, UNKNOWN, WARN, cost, local_time, money, tokens};
use crate::analysis::history::{Group, Grouping, History, Rate, Tally, Toll, Trend};
use crate::analysis::{Report, Unreadable};
use crate::privacy::{shorten, shorten_start};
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
        spending(&self.history.total)
            .into_iter()
            .chain(self.history.trend().map(trend))
            .for_each(|line| page.line(line));
        self.add_problems(&mut page);
        self.add_tolls(&mut page);
        for by in self
            .by
            .map_or(vec![Grouping::Model, Grouping::Week], |by| vec![by])
        {
            self.add_groups(&mut page, by);
        }
        let left_out = runs - self.history.total.rate.runs;
        if left_out > 0 {
            page.line(Span(
                format!(
                    "rates leave out {} that a sign-in or the balance stopped",
                    count(left_out, "run")
                ),
                DIM,
            ));
        }
        self.add_runs_to_open(&mut page);
        self.add_unreadable(&mut page);
        page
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
        let Some(top) = checks.first() else {
            return page.line(Span("no run has a problem".into(), GOOD));
        };
        let shown = &checks[..self.section(page, "Problems that recur", checks.len())];
        let rows = shown.iter().map(|it| {
            vec![
                it.check.name.into(),
                it.runs.into(),
                bar(2 * it.runs, top.runs),
            ]
        });
        page.table(&[("check", Left), ("runs", Right), ("", Left)], rows);
    }

    fn add_tolls(&self, page: &mut Page) {
        let row =
            |name: &str, toll: Toll| vec![name.into(), toll.times.into(), money(toll.cost).into()];
        let waste = self.history.waste();
        let shown = &waste[..self.section(page, "Waste by check", waste.len())];
        let rows = shown.iter().map(|(check, toll)| row(check.name, *toll));
        page.table(
            &[("check", Left), ("findings", Right), ("cost", Right)],
            rows,
        );

        let causes = self.history.causes();
        let shown = &causes[..self.section(page, "Why edits failed", causes.len())];
        let rows = shown
            .iter()
            .map(|(cause, toll)| row(cause.unwrap_or("(cannot tell)"), *toll));
        page.table(&[("cause", Left), ("edits", Right), ("cost", Right)], rows);
    }

    fn add_groups(&self, page: &mut Page, by: Grouping) {
        let groups = self.history.groups(by);
        let shown = self.section(page, heading(by), groups.len());
        let name = |group: &Group| {
            group
                .name
                .as_ref()
                .map_or("(not recorded)".into(), |it| shorten_start(it.raw(), 27))
        };
        if by.is_period() {
            let row = |group: &Group| {
                let Tally {
                    runs,
                    rate,
                    usage,
                    waste,
                    ..
                } = group.tally;
                let bar = if rate.is_telling() {
                    bar(rate.with_problem, rate.runs)
                } else {
                    "".into()
                };
                vec![
                    name(group).into(),
                    runs.into(),
                    cost(usage).into(),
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
                of.runs.into(),
                rate(of.rate).into(),
                edits.into(),
                tokens(of.usage).into(),
                cost(of.usage).into(),
                name(group).into(),
            ]
        };
        let columns = [
            ("runs", Right),
            ("problem", Right),
            ("failed edits", Right),
            ("tokens", Right),
            ("cost", Right),
            (by.name(), Fit),
        ];
        page.table(&columns, groups[..shown].iter().map(row));
    }

    fn add_runs_to_open(&self, page: &mut Page) {
        let troubled: Vec<&Report> = self
            .history
            .runs
            .iter()
            .filter(|run| run.has_problem())
            .collect();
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
                shorten(&failing_checks(run), room).into(),
            ]
        };
        page.table(
            &[("started", Left), ("id", Left), ("problems", Fit)],
            shown.iter().map(row),
        );
    }

    fn add_unreadable(&self, page: &mut Page) {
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

pub fn heading(by: Grouping) -> &'static str {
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
    let parts = [
        (total.waste.total(), "failed or repeated calls"),
        (total.rejected_cost, "turns whose result you rejected"),
    ];
    let part = |(cost, what): (Option<f64>, _)| {
        Some(format!(
            "  {} on {what}",
            dollars(cost.filter(|&it| it > 0.0)?)
        ))
    };
    let known = format!(
        "{} spent; the cost is known for {} of {}",
        dollars(cost),
        total.with_cost,
        count(total.runs, "run")
    );
    [known]
        .into_iter()
        .chain(parts.into_iter().filter_map(part))
        .collect()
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
