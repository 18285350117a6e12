//! The one run that a command is about: the LOG that was given, or else the newest session.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use rayon::prelude::*;

use super::log_argument::{self, NotFound};
use super::options::Evidence;
use super::{Exit, output};
use crate::analysis::{self, Analysis, Report, in_workspace};
use crate::facts::Ledger;
use crate::load::{self, Log};
use crate::policy::{Policies, Policy};
use crate::privacy::{quote, quote_path, shorten, shown};
use crate::sessions::{self, Found, Machine, Place, Root};
use crate::syntax::path::file_name;
use crate::trajectory::Trajectory;
use crate::words::nearest;
use crate::workspace::Workspace;

#[derive(clap::Args, Clone)]
pub struct Choice {
    /// A log file, its folder, a session id, or - for standard input [default: this project's newest session]
    pub log: Option<PathBuf>,
    /// Take the newest session, as with no LOG
    #[arg(long)]
    pub latest: bool,
}

pub enum Chosen {
    Named(PathBuf),
    /// One of this machine's, which its own project's policy governs.
    Stored(PathBuf),
}

impl Choice {
    pub fn resolve(&self) -> Result<Chosen> {
        ensure!(
            !self.latest || self.log.is_none(),
            "give a LOG or --latest, not both"
        );
        match &self.log {
            Some(log) => Ok(Chosen::Named(log.clone())),
            None => {
                let roots = Machine::current().roots();
                newest(sessions::list(&roots), &roots).map(Chosen::Stored)
            }
        }
    }

    /// For a command whose result is acted on in the project, where another project's session would do harm.
    pub fn in_this_project(&self) -> Result<Chosen> {
        if self.log.is_some() {
            return self.resolve();
        }
        let path = newest_of_this_project(&Machine::current())?;
        let id = shorten(&load::id_from_path(&path), 100);
        output::note(format_args!("this project's newest session is {id}"));
        Ok(Chosen::Stored(path))
    }
}

impl Chosen {
    pub fn path(&self) -> &Path {
        let (Self::Named(path) | Self::Stored(path)) = self;
        path
    }

    pub fn open(&self) -> Result<Log> {
        log_argument::open(self.path())
    }

    pub fn policy<'p>(&self, policies: &'p Policies) -> &'p Policy {
        match self {
            Self::Named(_) => policies.named(),
            Self::Stored(path) => policies.of_session(path),
        }
    }

    /// For a command that needs no check to run.
    pub fn with_facts(&self, then: impl FnOnce(&Ledger) -> Result<Exit>) -> Result<Exit> {
        with_run(self.open(), |lead| then(&analysis::ledger(&lead)))
    }

    pub fn analysed(
        &self,
        policies: &Policies,
        evidence: Evidence,
        then: impl FnOnce(Analysis) -> Result<Exit>,
    ) -> Result<Exit> {
        analysed(self.open(), self.policy(policies), evidence, then)
    }
}

pub fn analysed(
    log: Result<Log>,
    policy: &Policy,
    evidence: Evidence,
    then: impl FnOnce(Analysis) -> Result<Exit>,
) -> Result<Exit> {
    with_run(log, |mut lead| {
        let analysis = analyse(&mut lead, policy, evidence);
        output::warn_of_unread_parts(&analysis.report);
        then(analysis)
    })
}

pub fn analyse<'a, 'log: 'a>(
    lead: &'a mut Trajectory<'log>,
    policy: &Policy,
    evidence: Evidence,
) -> Analysis<'a> {
    let (machine, mut scores) = (Machine::current(), Vec::new());
    if let Some(workspace) = evidence.workspace(lead, &machine) {
        scores = in_workspace::look_and_take_in(lead, &workspace, &machine, &policy.expected);
    }
    Analysis::with_scores(lead, policy, scores)
}

/// The same report as `clinescope LOG` gives, for a command that ends on one.
pub fn report_on(log: &Path, policy: &Policy) -> Result<Report> {
    let log = Log::open(log)?;
    Ok(analyse(&mut log.whole_run()?, policy, Evidence::default()).report)
}

/// A log that cannot be read is a failure, with the reason on standard error.
fn with_run(log: Result<Log>, then: impl FnOnce(Trajectory) -> Result<Exit>) -> Result<Exit> {
    let refuse = |error: anyhow::Error| match error.downcast_ref() {
        Some(NotFound::Session | NotFound::OneSession) => Err(error),
        _ => {
            output::error(format_args!("{error:#}"));
            Ok(Exit::Failure)
        }
    };
    match log {
        Ok(log) => log.whole_run().map_or_else(refuse, then),
        Err(error) => refuse(error),
    }
}

/// Of these sessions, this project's newest, or else the newest of all. It says which.
pub fn newest(found: Vec<Found>, roots: &[Root]) -> Result<PathBuf> {
    let place = Place::of(Machine::current().project());
    let own = place.latest_of(&found, 1).pop();
    let chosen = own.or(found.first()).ok_or_else(|| nothing_found(roots))?;
    let id = shorten(&chosen.id, 100);
    output::note(match load::workspace_of(&chosen.path) {
        _ if own.is_some() => format!("this project's newest session is {id}"),
        Some(folder) => format!(
            "no session ran in this project; the machine's newest is {id}, in {}",
            quote_path(folder.raw())
        ),
        None => {
            format!("no session is known to have run in this project; the machine's newest is {id}")
        }
    });
    Ok(chosen.path.clone())
}

pub fn newest_of_this_project(machine: &Machine) -> Result<PathBuf> {
    let project = machine.project();
    let is_own = Workspace::test_for_this_project(machine);
    let newest = sessions::list(&machine.roots())
        .into_par_iter()
        .by_exponential_blocks()
        .find_first(|it| is_own(&it.path));
    let found = newest
        .with_context(|| format!("no Cline session ran in {}; give a LOG", shown(project)))?;
    Ok(found.path)
}

pub fn nothing_found(roots: &[Root]) -> anyhow::Error {
    let places: String = roots
        .iter()
        .map(|root| format!("  {}\n", shown(&root.pattern())))
        .collect();
    anyhow!(
        "no Cline session was found in:\n{places}\
         Run a task in Cline first, give the path of a log, or try `clinescope --demo`."
    )
}

pub fn ensure_among(noun: &str, index: usize, all: usize) -> Result<usize> {
    ensure!(all > 0, "this run has no {noun}s");
    ensure!(
        index < all,
        "there is no {noun} {index}; this run has {noun}s 0-{}",
        all - 1
    );
    Ok(index)
}

pub fn no_such_file(run: &Trajectory, path: &str) -> anyhow::Error {
    let known = run.files.iter().map(|(_, path)| file_name(path));
    let hint =
        nearest(file_name(path), known).map(|name| format!("; did you mean {}?", quote_path(name)));
    anyhow!(
        "no call of this run names {}{}",
        quote(path),
        hint.unwrap_or_default()
    )
}
