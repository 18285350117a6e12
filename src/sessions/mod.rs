//! Where Cline keeps its logs, and listing them without reading them.

mod folders;
pub mod follow;
mod machine;
mod worktrees;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rayon::prelude::*;

pub use folders::{TRIAL_OUTPUT, TRIAL_SESSIONS, below};
pub use machine::{Machine, Os, Root, TRIAL_VARIABLE};
pub use worktrees::{
    git_folder, git_root, in_each_worktree, in_main_checkout, own_git_folder, worktrees,
};

use crate::load;
use crate::syntax::path;
use crate::trajectory::Session;

/// Fewer folders than this are not worth another thread.
const BATCH: usize = 256;

/// A log that was found, and what is known without opening it.
pub struct Found {
    pub id: String,
    pub path: PathBuf,
    pub modified: Timestamp,
}

/// Every session below the roots, each once, the most recently written first.
pub fn list(roots: &[Root]) -> Vec<Found> {
    let parents = roots.iter().flat_map(Root::session_folders);
    let parents = parents.inspect(|it| log::debug!("looked for sessions in {}", it.display()));
    let folders: Vec<PathBuf> = parents.flat_map(|parent| children(&parent)).collect();

    let mut all: Vec<Found> = folders
        .par_iter()
        .with_min_len(BATCH)
        .filter_map(|folder| load::logs_in_folder(folder).find_map(Found::at))
        .collect();
    // Of a task that the SDK engine resumed, its copy is the one that goes on.
    all.sort_by_key(|found| (found.is_task(), Reverse(found.modified)));
    let mut ids = HashSet::new();
    all.retain(|found| ids.insert(found.id.clone()));
    all.sort_by(|a, b| (b.modified, &b.id).cmp(&(a.modified, &a.id)));
    all
}

/// The logs of the latest sessions that ran in `folder` or below it.
pub fn latest_in(roots: &[Root], folder: &Path, wanted: usize) -> Vec<PathBuf> {
    let all = list(roots);
    Place::of(folder)
        .latest_of(&all, wanted)
        .into_iter()
        .map(|it| it.path.clone())
        .collect()
}

pub fn with_id(roots: &[Root], id: &str) -> Option<PathBuf> {
    roots
        .iter()
        .flat_map(Root::session_folders)
        .find_map(|parent| load::log_in_folder(&parent.join(id)))
}

pub fn with_id_starting(roots: &[Root], start: &str) -> Vec<Found> {
    let mut all = list(roots);
    all.retain(|found| found.id.starts_with(start));
    all
}

impl Found {
    fn at(path: PathBuf) -> Option<Self> {
        // Opening a named pipe would wait for ever.
        let file = path.metadata().ok().filter(|file| file.is_file())?;
        let modified = file.modified().ok()?.try_into().ok()?;
        Some(Self {
            id: load::id_from_path(&path),
            path,
            modified,
        })
    }

    /// The log that a session's manifest stands for, if that is not there.
    fn without_its_log(manifest: &Path) -> Option<Self> {
        let path = load::missing_log_of(manifest)?;
        Some(Self {
            id: load::id_from_path(&path),
            path,
            ..Self::at(manifest.into())?
        })
    }

    fn is_session(&self) -> bool {
        load::name_of(&self.path).ends_with(load::MESSAGES_SUFFIX)
    }

    fn is_task(&self) -> bool {
        load::name_of(&self.path) == load::TASK_FILE
    }

    pub fn peek(&self) -> Option<Session> {
        load::peek(&self.path).ok()
    }

    /// As nearly as can be told without opening the log.
    pub fn started_at(&self) -> Timestamp {
        load::time_in_id(&self.id).unwrap_or(self.modified)
    }

    /// The editor whose storage holds a classic task.
    pub fn editor(&self) -> Option<String> {
        if !self.is_task() {
            return None;
        }
        load::editor_name(self.path.ancestors().nth(3)?)
    }

    pub fn is_from_extension(&self) -> bool {
        self.is_task() || self.peek().is_some_and(|it| it.is_from_extension())
    }
}

/// A folder, and the same folder in each worktree of its repository.
pub struct Place(Vec<PathBuf>);

impl Place {
    pub fn of(folder: &Path) -> Self {
        Self(in_each_worktree(folder))
    }

    /// The first of these sessions that ran here. No more logs are opened than that takes.
    pub fn latest_of<'f>(&self, mut all: &'f [Found], wanted: usize) -> Vec<&'f Found> {
        let (mut own, mut batch_size) = (Vec::new(), wanted);
        while own.len() < wanted && !all.is_empty() {
            let batch;
            (batch, all) = all.split_at(batch_size.min(all.len()));
            own.par_extend(batch.par_iter().filter(|found| self.saw(&found.path)));
            batch_size *= 2;
        }
        own.truncate(wanted);
        own
    }

    pub fn holds(&self, workspace: &str) -> bool {
        self.0.iter().any(|folder| is_in(workspace, folder))
    }

    /// Whether the session with this log ran here or below.
    pub fn saw(&self, log: &Path) -> bool {
        let Some(workspace) = load::workspace_of(log) else {
            log::debug!("passed over {}: it names no workspace", log.display());
            return false;
        };
        let ran_here = self.holds(workspace.raw());
        if !ran_here {
            log::debug!(
                "passed over {}: it ran in {}",
                log.display(),
                workspace.raw()
            );
        }
        ran_here
    }
}

fn is_in(workspace: &str, folder: &Path) -> bool {
    if path::is_within(workspace, &folder.to_string_lossy()) {
        return true;
    }
    // Either may be behind a link.
    path::is_local(workspace)
        && match (Path::new(workspace).canonicalize(), folder.canonicalize()) {
            (Ok(workspace), Ok(folder)) => workspace.starts_with(folder),
            _ => false,
        }
}

pub fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}
