//! The runs below folders that the user names, each once.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::Found;
use crate::load::{self, Log};
use crate::syntax::text::squeezed;
use crate::trajectory::{Form, Outcome};

/// Names in the folder of a trial of `eval`.
pub const TRIAL_OUTPUT: &str = "stdout.jsonl";
pub const TRIAL_SESSIONS: &str = "sessions";
/// How long after a session was made its first event may come.
const START_UP: SignedDuration = SignedDuration::from_mins(1);

/// The logs at any depth and in any form, and the errors met on the way. A sub-agent's log is left out
/// if that of the agent that started it is there.
pub fn below(folders: &[PathBuf]) -> (Vec<Found>, Vec<walkdir::Error>) {
    let (files, errors) = files_below(folders);
    let lacking: Vec<Found> = files
        .iter()
        .filter_map(|it| Found::without_its_log(it))
        .collect();

    let mut all: Vec<Found> = files
        .into_par_iter()
        .filter(|path| load::is_log_name(path) || load::holds_a_run(path))
        .filter_map(Found::at)
        .collect();
    let mut seen = HashSet::new();
    all.retain(|found| seen.insert(found.path.canonicalize().unwrap_or(found.path.clone())));
    let leads: Vec<&Found> = all
        .iter()
        .filter(|found| found.is_session() && !load::is_subagent_name(&found.path))
        .collect();
    let with_lead: HashSet<PathBuf> = leads
        .iter()
        .filter_map(|found| Some(found.path.parent()?.into()))
        .collect();
    let resumed: HashSet<String> = leads.iter().map(|found| found.id.clone()).collect();
    let sessions: Vec<_> = leads
        .iter()
        .map(|found| (found.started_at(), found.path.clone()))
        .collect();
    all = all
        .into_par_iter()
        .filter(|found| !repeats_a_session(found, &sessions))
        .collect();
    all.retain(|found| {
        let belongs_to_a_lead = load::is_subagent_name(&found.path)
            && found
                .path
                .parent()
                .is_some_and(|folder| with_lead.contains(folder))
            && found.peek().is_some_and(|session| session.lead.is_some());
        !(belongs_to_a_lead || found.is_task() && resumed.contains(&found.id))
    });
    all.extend(lacking);
    (all, errors)
}

/// Links are followed, and each folder is gone through once, however many lead to it.
fn files_below(folders: &[PathBuf]) -> (Vec<PathBuf>, Vec<walkdir::Error>) {
    let (mut files, mut errors) = (Vec::new(), Vec::new());
    let mut visited = HashSet::new();
    for folder in folders {
        let walk = WalkDir::new(folder)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter();

        for entry in walk.filter_entry(|entry| is_first_visit(entry, &mut visited)) {
            match entry {
                Ok(entry) => files.push(entry.into_path()),
                // A link that leads in a circle, or nowhere, hides no log.
                Err(error) if error.depth() > 0 && error.path().is_some_and(Path::is_symlink) => {}
                Err(error) => errors.push(error),
            }
        }
    }
    (files, errors)
}

fn is_first_visit(entry: &DirEntry, visited: &mut HashSet<PathBuf>) -> bool {
    !entry.file_type().is_dir()
        || visited.insert(entry.path().canonicalize().unwrap_or(entry.path().into()))
}

/// Whether this is what Cline printed while it stored one of `sessions`, as in a CI job or a trial of `eval`.
fn repeats_a_session(found: &Found, sessions: &[(Timestamp, PathBuf)]) -> bool {
    if load::is_log_name(&found.path) || sessions.is_empty() {
        return false;
    }
    if load::name_of(&found.path) == TRIAL_OUTPUT
        && found.path.with_file_name(TRIAL_SESSIONS).is_dir()
    {
        return true;
    }
    if found.peek().is_some_and(|it| it.form == Form::Export) {
        return false;
    }
    let stream = Log::open(&found.path)
        .ok()
        .filter(|log| log.form() == Form::Stream);
    let Some(Outline {
        start: Some(start),
        calls,
    }) = stream.and_then(Outline::of)
    else {
        return false;
    };
    let mut near = sessions
        .iter()
        .filter(|(made, _)| start.duration_since(*made).abs() < START_UP);
    near.any(|(_, path)| {
        Log::open(path)
            .ok()
            .and_then(Outline::of)
            .is_some_and(|stored| stored.calls == calls)
    })
}

/// Enough of a run to tell whether two logs record the same one.
struct Outline {
    start: Option<Timestamp>,
    /// Each call's arguments and outcome.
    calls: Vec<(String, Outcome)>,
}

impl Outline {
    fn of(log: Log) -> Option<Self> {
        let run = log.trajectory(None).ok()?;
        let calls = run
            .calls
            .iter()
            .map(|call| (squeezed(&call.arguments.text()), call.outcome));
        Some(Self {
            start: run.session.started_at,
            calls: calls.collect(),
        })
    }
}
