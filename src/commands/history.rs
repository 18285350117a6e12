//! `clinescope history`: what keeps going wrong.

use std::cmp::Reverse;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};
use rayon::prelude::*;

use super::options::Format;
use super::output::{self, Progress};
use super::{Exit, picker};
use crate::checks::Expectations;
use crate::load::{self, Log};
use crate::render;
use crate::report::history::History;
use crate::report::{Attempt, Detail, Report, Unreadable};
use crate::sessions::{self, Found, Machine};
use crate::words::shown;

#[derive(clap::Args)]
#[command(after_help = "Exit codes: 0 if any log was read, else 2.")]
pub struct Args {
    /// Read every log below these folders, instead of this machine's sessions
    #[arg(value_name = "FOLDER")]
    folders: Vec<PathBuf>,
    /// Only runs whose workspace is the current folder, or below it
    #[arg(long)]
    here: bool,
    /// Only runs since a date (2026-12-01), or in the last while (12h, 7d, 4w)
    #[arg(long, value_name = "WHEN", value_parser = |text: &str| since(text, &ZonedDateTime::now()))]
    since: Option<Timestamp>,
    /// Only runs whose model's name contains this
    #[arg(long, value_name = "TEXT")]
    model: Option<String>,
    /// Only the newest N runs
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// The form of the summary
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(args: Args) -> Result<Exit> {
    let machine = Machine::current();
    let (mut found, mut unreadable) = find(&args.folders, &machine)?;
    found.sort_by_key(|found| Reverse(found.started_at()));
    let total = found.len();
    // A run cannot have started after its log was last written.
    found.retain(|found| {
        args.since
            .is_none_or(|since| found.modified >= since || found.started_at() >= since)
    });

    let limit = args.limit.map_or(usize::MAX, NonZeroUsize::get);
    let mut runs = Vec::new();
    let progress = Progress::new(found.len());
    for batch in found.chunks(limit.max(32)) {
        let attempts: Vec<Attempt> = batch
            .par_iter()
            .inspect(|_| progress.advance())
            .filter_map(|found| args.read(found, &machine))
            .collect();
        for attempt in attempts {
            match attempt {
                _ if runs.len() == limit => break,
                Ok(report) => runs.push(report),
                Err(log) => unreadable.push(log),
            }
        }
        if runs.len() == limit {
            break;
        }
    }
    drop(progress);
    runs.sort_by_key(|run| Reverse(run.session.started_at));

    let zone = TimeZone::system();
    let history = History::new(&runs, &zone);
    if !runs.is_empty() || args.format == Format::Json {
        args.format.print(
            || render::history::page(&history, &unreadable, &zone),
            || render::json::runs(&runs, &unreadable, Some(&history)),
        )?;
    }
    if runs.is_empty() {
        unreadable.iter().for_each(|log| output::error(&log.error));
        ensure!(unreadable.len() < total, "no log could be read");
        bail!("none of the {total} sessions passes the filters; widen --here, --since or --model");
    }
    Ok(Exit::Success)
}

fn find(folders: &[PathBuf], machine: &Machine) -> Result<(Vec<Found>, Vec<Unreadable>)> {
    if folders.is_empty() {
        let roots = machine.roots();
        let found = sessions::list(&roots);
        return if found.is_empty() {
            Err(picker::nothing_found(&roots))
        } else {
            Ok((found, Vec::new()))
        };
    }
    let (found, errors) = sessions::below(folders);
    ensure!(
        !found.is_empty() || !errors.is_empty(),
        "no Cline log is below there; {}",
        load::EXPECTED
    );
    let unreadable = |error: walkdir::Error| {
        let path = error.path().map(shown).unwrap_or_default();
        Unreadable {
            error: format!(
                "{path}: {}",
                error
                    .io_error()
                    .map(ToString::to_string)
                    .unwrap_or_default()
            ),
            path,
        }
    };
    Ok((found, errors.into_iter().map(unreadable).collect()))
}

impl Args {
    /// `None` for a run that the filters leave out.
    fn read(&self, found: &Found, machine: &Machine) -> Option<Attempt> {
        if self.here && !found.ran_in(&machine.current_dir) {
            return None;
        }
        let mut attempt = Report::attempt(
            &found.path,
            Log::open(&found.path),
            &Expectations::default(),
            Detail::WithoutCalls,
        );
        let Ok(Report { session, .. }) = &mut attempt else {
            return Some(attempt);
        };
        let started_at = *session.started_at.get_or_insert(found.modified);
        let model = session
            .model
            .as_ref()
            .map_or("", |model| model.raw())
            .to_lowercase();
        let is_wanted = self.since.is_none_or(|since| started_at >= since)
            && self
                .model
                .as_ref()
                .is_none_or(|text| model.contains(&text.to_lowercase()));
        is_wanted.then_some(attempt)
    }
}

fn since(text: &str, now: &ZonedDateTime) -> Result<Timestamp, &'static str> {
    let ago = || now.checked_sub(text.parse::<Span>().ok()?.abs()).ok();
    let local = || {
        text.parse::<jiff::civil::DateTime>()
            .ok()?
            .to_zoned_datetime(now.time_zone().clone())
            .ok()
    };
    let time = text
        .parse()
        .ok()
        .or_else(|| ago().or_else(local).map(|time| time.timestamp()));
    time.ok_or("expected a date such as 2026-12-01, or a while such as 12h, 7d or 4w")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn since_takes_a_while_or_a_local_date() {
        let now = "2026-03-10T12:00:00Z"
            .parse::<Timestamp>()
            .unwrap()
            .to_zoned_datetime(TimeZone::fixed(jiff::tz::offset(2)));
        let at = |text| since(text, &now).map(|time| time.to_string());
        assert_eq!(at("7d").unwrap(), "2026-03-03T12:00:00Z");
        assert_eq!(at("2026-03-01").unwrap(), "2026-02-28T22:00:00Z");
        assert!(at("01/02/2026").is_err() && at("7").is_err());
    }
}
