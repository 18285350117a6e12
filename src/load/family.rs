//! Which of the logs in a folder belong to a session's sub-agents.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use anyhow::Result;

use super::locate::{self, name_of};
use crate::privacy::Untrusted;
use crate::trajectory::{Action, Trajectory};

/// The id of the session that started the agent whose log this is.
type LeadOf = fn(&Path) -> Result<Option<Untrusted>>;

/// The names of a folder's sub-agent logs by the id of their lead, which is absent if a log cannot be read.
type Families = BTreeMap<Option<String>, Vec<String>>;

pub fn subagent_paths(run: &Trajectory, lead_of: LeadOf) -> Vec<PathBuf> {
    let (log, id) = (&run.session.path, run.session.id.raw());
    let folder = log.parent().filter(|folder| *folder != Path::new(""));
    let folder = folder.unwrap_or(Path::new("."));
    let delegates = |call: &_| matches!(call, &Action::Delegate(_));
    let families = if name_of(folder) == id {
        Arc::new(families_in(folder, lead_of))
    } else if run.calls.iter().any(|call| delegates(&call.action)) {
        remembered(folder, lead_of)
    } else {
        return Vec::new();
    };
    // The id of a sub-agent, which may start others, is its lead's and a suffix.
    let descendants = families.range(Some(format!("{id}__"))..Some(format!("{id}_`")));
    // One that cannot be read may well be ours, and is better reported than passed over.
    let direct = [Some(id.to_owned()), None].map(|lead| families.get(&lead));
    let names = direct
        .into_iter()
        .flatten()
        .chain(descendants.map(|(_, names)| names));
    let mut paths: Vec<_> = names
        .flatten()
        .map(|name| log.with_file_name(name))
        .collect();
    paths.retain(|path| path != log);
    paths.sort();
    paths
}

/// A folder of thousands of sessions is gone through once, not once for each.
fn remembered(folder: &Path, lead_of: LeadOf) -> Arc<Families> {
    type Version = (PathBuf, Option<SystemTime>);
    static FOLDERS: Mutex<BTreeMap<Version, Arc<Families>>> = Mutex::new(BTreeMap::new());
    let modified = folder.metadata().and_then(|it| it.modified()).ok();
    let mut folders = FOLDERS.lock().unwrap_or_else(PoisonError::into_inner);
    let families = folders.entry((folder.into(), modified));
    families
        .or_insert_with(|| families_in(folder, lead_of).into())
        .clone()
}

fn families_in(folder: &Path, lead_of: LeadOf) -> Families {
    let mut families = Families::new();
    for path in locate::entries(folder) {
        if !locate::is_log_name(&path) || !locate::is_subagent_name(&path) || !path.is_file() {
            continue;
        }
        let lead = match lead_of(&path) {
            Ok(None) => continue,
            Ok(Some(lead)) => Some(lead.raw().to_owned()),
            Err(_) => None,
        };
        families
            .entry(lead)
            .or_default()
            .push(name_of(&path).into());
    }
    families
}
