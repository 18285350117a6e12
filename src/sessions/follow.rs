//! Noticing, at next to no cost, that a log grew, a session began, or its process died.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

use super::{Found, Root};
use crate::load;

/// The size and time of a log and of the files that add to it.
#[derive(Default, PartialEq)]
pub struct Stamp(Vec<Option<(u64, SystemTime)>>);

impl Stamp {
    pub fn of(log: &Path) -> Self {
        Self::of_all(load::files_of(log))
    }

    fn of_all(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        Self(paths.into_iter().map(|it| size_and_time(&it)).collect())
    }
}

fn size_and_time(path: &Path) -> Option<(u64, SystemTime)> {
    let file = path.metadata().ok()?;
    Some((file.len(), file.modified().ok()?))
}

/// Looks for sessions that were not there before.
pub struct Lookout {
    roots: Vec<Root>,
    /// The folders that hold a folder for each session.
    parents: Vec<PathBuf>,
    stamp: Stamp,
    known: HashSet<String>,
    /// When a folder last appeared whose log has not yet been seen.
    changed_at: Option<Instant>,
}

impl Lookout {
    /// How long after its folder a log may come.
    const WAIT_FOR_LOG: Duration = Duration::from_secs(120);

    /// Also returns the newest session so far.
    pub fn new(roots: Vec<Root>) -> (Self, Option<Found>) {
        let parents: Vec<PathBuf> = roots.iter().flat_map(Root::session_folders).collect();
        let stamp = Stamp::of_all(parents.clone());
        let found = super::list(&roots);
        let known = found.iter().map(|found| found.id.clone()).collect();
        (
            Self {
                roots,
                parents,
                stamp,
                known,
                changed_at: None,
            },
            found.into_iter().next(),
        )
    }

    pub fn newcomer(&mut self) -> Option<Found> {
        let stamp = Stamp::of_all(self.parents.clone());
        if stamp != self.stamp {
            (self.stamp, self.changed_at) = (stamp, Some(Instant::now()));
        }
        if self.changed_at?.elapsed() >= Self::WAIT_FOR_LOG {
            return None;
        }
        let mut found = super::list(&self.roots);
        found.retain(|found| self.known.insert(found.id.clone()));
        if !found.is_empty() {
            self.changed_at = None;
        }
        found.into_iter().next()
    }
}

pub fn is_alive(process: u32) -> bool {
    let (pid, mut system) = (Pid::from_u32(process), System::new());
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        true,
        ProcessRefreshKind::nothing().without_tasks(),
    );
    system
        .process(pid)
        .is_some_and(|process| process.status() != ProcessStatus::Zombie)
}
