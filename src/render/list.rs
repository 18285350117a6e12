//! One row a session, for `list` and the picker.

use jiff::tz::TimeZone;

use super::page::Align::{Fit, Left, Right};
use super::page::{Column, Page, Span};
use super::{BAD, DIM, UNKNOWN, local_time, money, name, verdict_cell};
use crate::analysis::{Attempt, Report};
use crate::load::time_in_id;
use crate::privacy::shorten_start;

/// A narrow screen has no room for the count of problems.
fn columns(is_narrow: bool) -> Vec<Column> {
    let mut all = vec![
        ("id", Left),
        ("started", Left),
        ("model", Fit),
        ("cost", Right),
        ("calls", Right),
    ];
    if !is_narrow {
        all.push(("problems", Right));
    }
    all.extend([("verdict", Left), ("title", Fit)]);
    all
}

/// Whether the title needs the room of a whole id and of the time of day.
pub fn is_narrow(width: usize) -> bool {
    width < 110
}

pub fn page(runs: &[Report], zone: &TimeZone, is_narrow: bool) -> Page {
    let mut page = Page::default();
    page.table(
        &columns(is_narrow),
        runs.iter().map(|run| row(run, zone, is_narrow)),
    );
    page
}

/// The same, with a number to choose each by.
pub fn numbered(runs: &[Attempt], zone: &TimeZone, is_narrow: bool) -> Page {
    let row = |(position, run): (usize, &Attempt)| {
        let cells = match run {
            Ok(run) => row(run, zone, is_narrow),
            Err(_) => vec![UNKNOWN; columns(is_narrow).len() - 1]
                .into_iter()
                .chain(["(unreadable)"])
                .map(Span::from)
                .collect(),
        };
        [(position + 1).into()].into_iter().chain(cells).collect()
    };
    let mut page = Page::default();
    page.table(
        &[&[("#", Right)], &columns(is_narrow)[..]].concat(),
        runs.iter().enumerate().map(row),
    );
    page
}

fn row(run: &Report, zone: &TimeZone, is_narrow: bool) -> Vec<Span> {
    let session = &run.session;
    let mut id = super::compare::row_name(session.id.raw());
    let started = session.started_at.map(|time| local_time(time, zone));
    let mut started = started.unwrap_or(UNKNOWN.into());
    let mut model = name(session.model.as_ref(), 40);
    if is_narrow {
        let whole = session.id.raw();
        id = match whole.split_once('_') {
            Some((time, _)) if time_in_id(whole).is_some() => shorten_start(time, 15),
            _ => shorten_start(whole, 15),
        };
        started.truncate("2026-12-01".len());
        let without_provider = model.rsplit('/').next().unwrap_or_default();
        model = without_provider.trim_start_matches("claude-").into();
    }
    let mut cells = vec![
        id.into(),
        Span(started, DIM),
        model.into(),
        money(session.usage.cost).into(),
        run.totals.calls.into(),
    ];
    if !is_narrow {
        let problems = run.problems().count();
        cells.push(Span(
            problems.to_string(),
            if problems > 0 { BAD } else { DIM },
        ));
    }
    cells.extend([verdict_cell(run), name(session.title.as_ref(), 80).into()]);
    cells
}
