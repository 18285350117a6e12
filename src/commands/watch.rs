//! `clinescope watch`: findings as they appear in a running session.

use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, ensure};
use jiff::{SignedDuration, Timestamp};

use super::options::ConfigFlags;
use super::{Exit, choice, log_argument, options, output};
use crate::analysis::Report;
use crate::analysis::live::{self, PrintedFindings};
use crate::checks::Severity;
use crate::load::{self, Log, TooLarge};
use crate::policy::Policy;
use crate::privacy::shown;
use crate::render::page::Page;
use crate::render::report::{self, View};
use crate::sessions::follow::{self, Lookout, Stamp};
use crate::sessions::{Found, Machine};
use crate::trajectory::{Ending, Growth};
use crate::words::dollars;

const WAITING: &str = "Waiting for the next Cline session. Ctrl-C stops.\n";
const PAUSE: Duration = Duration::from_millis(300);
/// The newest session is followed only if it wrote something this recently, or its process lives.
const RECENT: SignedDuration = SignedDuration::from_mins(10);

#[derive(clap::Args)]
#[command(
    after_help = "It ends with the report when a CLI run ends. Stop it with Ctrl-C otherwise."
)]
pub struct WatchArgs {
    /// A log file, its folder, or a session id. Leave it out for the newest running session, or the next
    log: Option<PathBuf>,
    /// Ring the bell when the run has cost more than this many dollars
    #[arg(long, value_name = "DOLLARS", value_parser = options::amount)]
    max_cost: Option<f64>,
    #[command(flatten)]
    config: ConfigFlags,
}

/// One session under watch.
#[derive(Default)]
struct Watch {
    path: PathBuf,
    stamp: Stamp,
    latest: Option<Report>,
    printed: PrintedFindings,
    /// A process that was never seen may be on another machine.
    was_seen_alive: bool,
    /// Its report has been printed, and it has not been taken up again.
    has_ended: bool,
}

pub fn run(args: WatchArgs) -> Result<Exit> {
    let mut flags = Policy::default();
    flags.expected.max_cost = args.max_cost;
    let policies = args.config.under(flags)?;
    let (mut lookout, mut watch) = (None, None);
    if let Some(log) = &args.log {
        ensure!(
            log != Path::new("-"),
            "watch follows a file; have Cline write to one, and name that"
        );
        watch = Some(Watch::start(load::log_at(&log_argument::locate(log)?)?));
    } else {
        let (new_lookout, newest) = Lookout::new(Machine::current().roots());
        lookout = Some(new_lookout);
        if let Some(found) = newest.filter(is_going) {
            watch = Some(Watch::start(found.path));
        }
    }
    if watch.is_none() {
        output::tell(WAITING);
    }
    loop {
        if let Some(watch) = &mut watch {
            let policy = match args.log {
                Some(_) => policies.named(),
                None => policies.of_session(&watch.path),
            };
            if let Some(last_read) = watch.look(policy)? {
                // A log that its process left half written is reported as it was last read.
                let whole = choice::report_on(&watch.path, policy).ok();
                let report = whole.filter(|it| !it.is_cut_off()).unwrap_or(last_read);
                output::print("\n")?;
                output::print_page(&output::view(View::new(&report), Some(&watch.path)).page())?;
                // In the editor, leaving one task is the way to the next.
                if args.log.is_some() || !report.session.is_from_extension() {
                    return Ok(Exit::Success);
                }
                output::tell(WAITING);
            }
        }
        if watch.as_ref().is_none_or(Watch::is_at_rest)
            && let Some(found) = lookout.as_mut().and_then(Lookout::newcomer)
        {
            watch = Some(Watch::start(found.path));
        }
        sleep(PAUSE);
    }
}

fn read(path: &Path, policy: &Policy) -> Result<Report> {
    Report::of(&Log::open(path)?, policy)
}

fn is_going(found: &Found) -> bool {
    let is_recent = Timestamp::now().duration_since(found.modified) < RECENT;
    read(&found.path, &Policy::default()).map_or(is_recent, |report| {
        !live::is_over(&report)
            && (is_recent || report.session.process.is_some_and(follow::is_alive))
    })
}

impl Watch {
    fn start(path: PathBuf) -> Self {
        output::tell(format_args!("Watching {}\n", shown(&path)));
        Self {
            path,
            ..Self::default()
        }
    }

    fn is_at_rest(&self) -> bool {
        self.latest
            .as_ref()
            .is_none_or(|report| report.ending != Ending::Running || !self.was_seen_alive)
    }

    /// Tells what is new, and gives the last report once the run is over.
    fn look(&mut self, policy: &Policy) -> Result<Option<Report>> {
        // Asked first, so that all which the process wrote before it went is read below.
        let process = self
            .latest
            .as_ref()
            .and_then(|report| report.session.process);
        let is_alive = process.is_some_and(follow::is_alive);
        self.was_seen_alive |= is_alive;

        let stamp = Stamp::of(&self.path);
        if stamp != self.stamp {
            let is_first = self.stamp == Stamp::default();
            self.stamp = stamp;
            match read(&self.path, policy) {
                // A half-written file is whole again at the next look.
                Ok(report)
                    if report.is_cut_off() && report.session.growth() == Growth::Rewritten => {}
                Ok(report) if self.has_ended && live::is_over(&report) => {}
                Ok(report) => {
                    self.print_new_findings(&report)?;
                    self.ring_for_approval(&report);
                    (self.latest, self.has_ended) = (Some(report), false);
                }
                Err(error) if error.is::<TooLarge>() => return Err(error),
                Err(error) if is_first => {
                    output::warn(format_args!("{error:#}; waiting for it to change"))
                }
                Err(_) => {}
            }
        }
        let has_died = self.was_seen_alive && !is_alive;
        let last = self
            .latest
            .take_if(|report| has_died || live::is_over(report));
        if last.is_some() {
            (self.has_ended, self.was_seen_alive) = (true, false);
        }
        Ok(last)
    }

    fn ring_for_approval(&self, report: &Report) {
        let is_the_same_wait = self.latest.as_ref().is_some_and(|before| {
            // The old engine may store a call only after it has asked about it.
            let may_lag = report.session.is_an_editors_task();
            before.session.awaits_approval
                && (may_lag || before.totals.calls == report.totals.calls)
        });
        if report.session.awaits_approval && !is_the_same_wait {
            output::ring();
            output::tell("Cline is waiting for your approval.\n");
        }
    }

    fn print_new_findings(&mut self, report: &Report) -> Result<()> {
        let cost = report.session.usage.cost;
        let new_findings = self.printed.new_findings(report);
        let must_ring = new_findings
            .iter()
            .any(|found| found.finding.severity == Severity::Problem);
        let entry = |found| {
            let mut entry = report::entry(found);
            entry
                .text
                .0
                .extend(cost.map(|cost| format!(" [{} so far]", dollars(cost))));
            entry
        };
        let mut page = Page::default();
        page.entries(
            ["finding", "", "what and where"],
            new_findings.into_iter().map(entry).collect(),
        );
        let had_requests = self
            .latest
            .as_ref()
            .is_some_and(|before| before.totals.calls > 0);
        if report.has_unverified_limit && report.totals.calls > 0 && !had_requests {
            output::warn("this run's cost is not recorded, so --max-cost cannot ring");
        }
        if must_ring {
            output::ring();
        }
        output::print_page(&page)
    }
}
