//! Which runs `list` and `history` read.

use std::cmp::Reverse;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};
use rayon::prelude::*;

use super::options::ConfigFlags;
use super::output::{self, Progress};
use super::{choice, log_argument};
use crate::analysis::digest::Digest;
use crate::analysis::digest_cache::DigestCache;
use crate::analysis::{Attempt, Report, Unreadable, copies};
use crate::checks::{self, Check};
use crate::load::{self, Log};
use crate::policy::Policy;
use crate::privacy::{Untrusted, quote, shown};
use crate::render::{first_few, local_time};
use crate::sessions::{self, Found, Machine, Place};

#[derive(clap::Args)]
#[command(next_help_heading = "Which runs")]
pub struct Selection {
    /// Read every log below these folders, instead of this machine's sessions
    #[arg(value_name = "FOLDER")]
    folders: Vec<PathBuf>,
    /// Only runs whose workspace is the current folder, or below it, in any of its worktrees
    #[arg(long)]
    here: bool,
    /// Only runs since a date (2026-12-01), or in the last while (12h, 7d, 4w)
    #[arg(long, value_name = "WHEN", value_parser = |text: &str| since(text, &ZonedDateTime::now()))]
    since: Option<Timestamp>,
    /// Only runs up to the end of a date, or up to a while ago
    #[arg(long, value_name = "WHEN", value_parser = |text: &str| until(text, &ZonedDateTime::now()))]
    until: Option<Timestamp>,
    /// Only runs whose model's name contains this
    #[arg(long, value_name = "TEXT")]
    model: Option<String>,
    /// Only runs with a finding of this check
    #[arg(long, value_name = "NAME", value_parser = checks::named)]
    check: Option<&'static Check>,
    /// Only runs that read or changed a file, given by the end of its path
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
    /// Only runs in which you or the agent said this, in any case
    #[arg(long, value_name = "TEXT")]
    grep: Option<String>,
    /// Only the first N of those: the newest, unless they are sorted otherwise
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    #[command(flatten)]
    config: ConfigFlags,
}

pub struct Selected<Run = Report> {
    /// Newest first.
    pub runs: Vec<Run>,
    pub unreadable: Vec<Unreadable>,
    /// How many logs there were to choose from.
    total: usize,
}

impl Selection {
    pub fn limit(&self) -> usize {
        self.limit.map_or(usize::MAX, NonZeroUsize::get)
    }

    /// Where it looks, and with which filters.
    pub fn scope(&self) -> String {
        let mut parts = vec!["this machine's sessions".to_owned()];
        if !self.folders.is_empty() {
            let folders = first_few(self.folders.iter().map(|it| shown(it)), 2);
            parts = vec![format!("the logs in {}", folders.join(", "))];
        }
        if self.here {
            let here = shown(&Machine::current().current_dir);
            parts.push(format!("that ran in {here}"));
        }
        let zone = TimeZone::system();
        let filters = [
            ("since", self.since.map(|it| local_time(it, &zone))),
            ("until", self.until.map(|it| local_time(it, &zone))),
            ("of a model like", self.model.as_deref().map(quote)),
            ("with a finding of", self.check.map(|it| it.name.into())),
            ("that name", self.file.as_deref().map(quote)),
            ("that say", self.grep.as_deref().map(quote)),
            ("the newest", self.limit.map(|it| format!("{it} at most"))),
        ];
        for (words, value) in filters {
            parts.extend(value.map(|value| format!("{words} {value}")));
        }
        parts.join(", ")
    }

    /// Reads the newest logs, until it has `wanted` runs.
    pub fn read(&self, wanted: usize) -> Result<Selected> {
        let attempt = |found: &Found, policy: &Policy| self.attempt(found, policy);
        self.read_each(wanted, attempt, |run| run.session.started_at)
    }

    /// Whether a run's digest is enough to tell if it passes the filters.
    pub fn takes_digests(&self) -> bool {
        self.check.is_none() && self.file.is_none() && self.grep.is_none()
    }

    /// Like [`Self::read`], with each copy counted once. It reads no log whose digest has been kept.
    pub fn read_digests(&self) -> Result<Selected<Digest>> {
        let cache = DigestCache::open(&Machine::current());
        let attempt = |found: &Found, policy: &Policy| {
            let attempt = digest(found, policy, &cache);
            let fits = |(run, _): &(Digest, _)| {
                self.has_time_and_model(run.started_at, run.model.as_ref().map(|it| &it.0))
            };
            Some(attempt).filter(|it| it.as_ref().ok().is_none_or(fits))
        };
        let mut selected = self.read_each(self.limit(), attempt, |(run, _)| run.started_at)?;
        cache.save();
        let (mut with_copies, mut originals) = (Vec::new(), Vec::new());
        for (digest, report) in &mut selected.runs {
            match report {
                Some(report) => with_copies.push(&mut **report),
                None => originals.push(&*digest),
            }
        }
        copies::count_once_beside(with_copies, originals.into_iter());
        let runs = selected.runs.into_iter();
        Ok(Selected {
            runs: runs
                .map(|(digest, report)| report.map_or(digest, |it| Digest::of(&it)))
                .collect(),
            unreadable: selected.unreadable,
            total: selected.total,
        })
    }

    /// `attempt` gives `None` for a run that the filters leave out.
    fn read_each<Run: Send>(
        &self,
        wanted: usize,
        attempt: impl Fn(&Found, &Policy) -> Option<Result<Run, Unreadable>> + Sync,
        started_at: fn(&Run) -> Option<Timestamp>,
    ) -> Result<Selected<Run>> {
        let machine = Machine::current();
        let policies = self.config.under(Policy::default())?;
        let (mut found, mut unreadable) = find(&self.folders, &machine)?;
        found.sort_by_key(|found| Reverse(found.started_at()));
        let total = found.len();
        let here = if self.here {
            Some(Place::of(&machine.current_dir))
        } else {
            None
        };
        // A run cannot have started after its log was last written.
        found.retain(|found| {
            self.since
                .is_none_or(|since| found.modified.max(found.started_at()) >= since)
        });

        let (mut runs, mut rest) = (Vec::new(), &found[..]);
        let progress = Progress::new(found.len());
        while runs.len() < wanted && !rest.is_empty() {
            // The more that the filters have turned away, the more are read at a time.
            let turned_away = found.len() - rest.len() - runs.len();
            let batch;
            (batch, rest) = rest.split_at((wanted - runs.len()).max(turned_away).min(rest.len()));
            let batch = batch.par_iter().inspect(|_| progress.advance());
            for attempt in batch
                .filter(|found| here.as_ref().is_none_or(|it| it.saw(&found.path)))
                .filter_map(|found| attempt(found, policies.of_session(&found.path)))
                .collect::<Vec<_>>()
            {
                match attempt {
                    _ if runs.len() == wanted => break,
                    Ok(report) => runs.push(report),
                    Err(log) => unreadable.push(log),
                }
            }
        }
        runs.sort_by_key(|run| Reverse(started_at(run)));
        Ok(Selected {
            runs,
            unreadable,
            total,
        })
    }

    fn attempt(&self, found: &Found, policy: &Policy) -> Option<Attempt> {
        let log = Log::open(&found.path);
        if log.as_ref().is_ok_and(|log| !self.may_hold(log)) {
            return None;
        }
        let attempt = Report::attempt(&found.path, log, policy);
        Some(attempt).filter(|it| it.as_ref().ok().is_none_or(|it| self.fits(it)))
    }

    fn fits(&self, report: &Report) -> bool {
        let mut findings = report.findings.iter().chain(&report.accepted);
        self.has_time_and_model(report.session.started_at, report.session.model.as_ref())
            && self
                .check
                .is_none_or(|check| findings.any(|it| it.check == check))
    }

    fn has_time_and_model(&self, started: Option<Timestamp>, model: Option<&Untrusted>) -> bool {
        let model = model.map_or("", Untrusted::raw);
        self.since.is_none_or(|since| started >= Some(since))
            && self
                .until
                .is_none_or(|until| started.is_some_and(|it| it < until))
            && self.model.as_ref().is_none_or(|text| mentions(model, text))
    }

    /// Whether the log has the file and the words. One that cannot be read goes on, to be listed as such.
    fn may_hold(&self, log: &Log) -> bool {
        if self.file.is_none() && self.grep.is_none() {
            return true;
        }
        let Ok(run) = log.trajectory(None) else {
            return true;
        };
        let users = run.turns.iter().map(|turn| turn.words());
        let mut said = users.chain(run.remarks.iter().map(|remark| &*remark.text));
        let (file, grep) = (self.file.as_ref(), self.grep.as_ref());
        file.is_none_or(|path| !run.files_named(path).is_empty())
            && grep.is_none_or(|text| said.any(|words| mentions(words, text)))
    }
}

impl Selected {
    /// The digests of the runs, and their reports, with each copy counted once.
    pub fn digested(mut self) -> (Selected<Digest>, Vec<Report>) {
        copies::count_once(&mut self.runs);
        let digests = Selected {
            runs: self.runs.iter().map(Digest::of).collect(),
            unreadable: self.unreadable,
            total: self.total,
        };
        (digests, self.runs)
    }
}

impl<Run> Selected<Run> {
    pub fn ensure_any(&self) -> Result<()> {
        if !self.runs.is_empty() {
            return Ok(());
        }
        self.unreadable
            .iter()
            .for_each(|log| output::error(&log.error));
        ensure!(self.unreadable.len() < self.total, "no log could be read");
        bail!(
            "none of the {} sessions passes the filters; widen them",
            self.total
        );
    }
}

/// With the report too, if the run holds copies of another's turns.
fn digest(
    found: &Found,
    policy: &Policy,
    cache: &DigestCache,
) -> Result<(Digest, Option<Box<Report>>), Unreadable> {
    let key = cache.key(found, policy);
    if let Some(digest) = key.and_then(|it| cache.get(it)) {
        return Ok((digest, None));
    }
    // A history shows only the notes that cost something, and the search for secrets is the slowest check.
    let policy = policy.without_the_notes_of(checks::SECRET_EXPOSED);
    let report = Report::attempt(&found.path, Log::open(&found.path), &policy)?;
    let digest = Digest::of(&report);
    if report.holds_copies() {
        return Ok((digest, Some(report.into())));
    }
    if let Some(key) = key {
        cache.add(key, &report, &digest);
    }
    Ok((digest, None))
}

fn mentions(text: &str, piece: &str) -> bool {
    text.to_lowercase().contains(&piece.to_lowercase())
}

fn find(folders: &[PathBuf], machine: &Machine) -> Result<(Vec<Found>, Vec<Unreadable>)> {
    if folders.is_empty() {
        let roots = machine.roots();
        let found = sessions::list(&roots);
        return if found.is_empty() {
            Err(choice::nothing_found(&roots))
        } else {
            Ok((found, Vec::new()))
        };
    }
    let (found, errors) = sessions::below(&log_argument::with_wildcards_expanded(folders));
    ensure!(
        !found.is_empty() || !errors.is_empty(),
        "no Cline log is below there; {}",
        load::EXPECTED
    );
    let unreadable = |error: walkdir::Error| {
        let path = error.path().map(shown).unwrap_or_default();
        let cause = error.io_error().map(ToString::to_string);
        let error = format!("{path}: {}", cause.unwrap_or_default());
        Unreadable { path, error }
    };
    Ok((found, errors.into_iter().map(unreadable).collect()))
}

fn since(text: &str, now: &ZonedDateTime) -> Result<Timestamp, &'static str> {
    if let Ok(time) = text.parse() {
        return Ok(time);
    }
    let time = match (text.parse::<Span>(), text.parse::<DateTime>()) {
        (Ok(span), _) => now.checked_sub(span.abs()).ok(),
        (_, Ok(local)) => local.to_zoned_datetime(now.time_zone().clone()).ok(),
        _ => None,
    };
    let time = time.map(|time| time.timestamp());
    time.ok_or("expected a date such as 2026-12-01, or a while such as 12h, 7d or 4w")
}

/// A date counts to its end.
fn until(text: &str, now: &ZonedDateTime) -> Result<Timestamp, &'static str> {
    match text.parse::<Date>().and_then(|day| day.tomorrow()) {
        Ok(next_day) if !text.contains(':') => since(&next_day.to_string(), now),
        _ => since(text, now),
    }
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
