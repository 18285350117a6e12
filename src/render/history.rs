//! Many runs on one screen, 80 columns wide.

use jiff::tz::TimeZone;

use super::compare::failing_checks;
use super::page::Align::{Left, Right};
use super::page::{Page, Span};
use super::{BAD, DIM, GOOD, UNKNOWN, WARN, cost, local_time, tokens};
use crate::report::history::{History, Tally};
use crate::report::{Report, Unreadable};
use crate::words::{Untrusted, count, shorten, shorten_start};

const WIDTH: usize = 80;
const BAR: usize = 24;
const MAX_CHECKS: usize = 8;
const MAX_MODELS: usize = 5;
const MAX_WEEKS: usize = 6;
const MAX_ID: usize = 40;
const MAX_RUNS: usize = 5;

pub fn page(history: &History, unreadable: &[Unreadable], zone: &TimeZone) -> Page {
    let Tally {
        runs, with_problem, ..
    } = history.total;
    let mut page = Page::default();
    page.heading(format!(
        "clinescope history - {}, {with_problem} with a problem ({})",
        count(runs, "run"),
        percent(with_problem, runs)
    ));
    match history.checks.first() {
        Some(top) => {
            page.heading(title(
                "Problems that recur",
                history.checks.len(),
                MAX_CHECKS,
            ));
            let rows = history
                .checks
                .iter()
                .take(MAX_CHECKS)
                .map(|it| vec![it.check.name.into(), it.runs.into(), bar(it.runs, top.runs)]);
            page.table(&[("check", Left), ("runs", Right), ("", Left)], rows);
        }
        None => page.line(Span("no run has a problem".into(), GOOD)),
    }

    page.heading(title("Models", history.models.len(), MAX_MODELS));
    let columns = [
        ("runs", Right),
        ("problem", Right),
        ("failed edits", Right),
        ("tokens", Right),
        ("cost", Right),
        ("model", Left),
    ];
    let model = |(name, of): &(Option<&Untrusted>, Tally)| {
        let (name, edits) = (
            name.map_or("(not recorded)".into(), |name| name.shortened(32)),
            format!("{}/{}", of.failed_edits, of.edits),
        );
        vec![
            of.runs.into(),
            percent(of.with_problem, of.runs).into(),
            edits.into(),
            tokens(of.usage).into(),
            cost(of.usage).into(),
            name.into(),
        ]
    };
    page.table(&columns, history.models.iter().take(MAX_MODELS).map(model));

    if !history.weeks.is_empty() {
        page.heading(title("Week by week", history.weeks.len(), MAX_WEEKS));
    }
    let latest = history
        .weeks
        .iter()
        .skip(history.weeks.len().saturating_sub(MAX_WEEKS));
    let rows = latest.map(|(monday, of)| {
        vec![
            monday.into(),
            of.runs.into(),
            percent(of.with_problem, of.runs).into(),
            bar(of.with_problem, of.runs),
        ]
    });
    page.table(
        &[
            ("week of", Left),
            ("runs", Right),
            ("problem", Right),
            ("", Left),
        ],
        rows,
    );

    add_runs_to_open(&mut page, history.runs, zone);
    if !unreadable.is_empty() {
        page.heading(title("Unreadable", unreadable.len(), MAX_RUNS));
        for log in unreadable.iter().take(MAX_RUNS) {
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
    page
}

fn add_runs_to_open(page: &mut Page, runs: &[Report], zone: &TimeZone) {
    let recent: Vec<&Report> = runs
        .iter()
        .filter(|run| run.has_problem())
        .take(MAX_RUNS)
        .collect();
    let Some(id_width) = recent
        .iter()
        .map(|run| run.session.id.shortened(MAX_ID).chars().count())
        .max()
    else {
        return;
    };
    let room = WIDTH
        .saturating_sub(id_width + "  2026-01-01 00:00  ".len())
        .max(20);
    let row = |run: &&Report| {
        let started = run
            .session
            .started_at
            .map_or(UNKNOWN.into(), |time| local_time(time, zone));
        vec![
            Span(started, DIM),
            run.session.id.shortened(MAX_ID).into(),
            shorten(&failing_checks(run), room).into(),
        ]
    };
    page.heading("Recent runs to open (clinescope ID, or the folder of that name)");
    page.table(
        &[("started", Left), ("id", Left), ("problems", Left)],
        recent.iter().map(row),
    );
}

fn title(text: &str, all: usize, shown: usize) -> String {
    if all > shown {
        format!("{text} ({shown} of {all})")
    } else {
        text.into()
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
