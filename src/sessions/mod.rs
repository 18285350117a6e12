//! Where Cline keeps its logs, and listing them without reading them.

mod folders;
pub mod follow;
mod machine;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

pub use folders::{TRIAL_OUTPUT, TRIAL_SESSIONS, below};
pub use machine::{Machine, Os, Root};

use crate::load::{self, Log};
use crate::syntax::path;
use crate::trajectory::Session;

/// The SDK engine's name for the editor extension, in any editor.
const EXTENSION_SOURCE: &str = "vscode";

/// A log that was found, and what is known without opening it.
pub struct Found {
    pub id: String,
    pub path: PathBuf,
    pub modified: Timestamp,
}

/// Every session below the roots, each once, the most recently written first.
pub fn list(roots: &[Root]) -> Vec<Found> {
    let folders = roots
        .iter()
        .flat_map(Root::session_folders)
        .flat_map(|parent| children(&parent));
    let mut all: Vec<Found> = folders
        .filter_map(|folder| Found::at(load::log_in_folder(&folder)?))
        .collect();
    // Of a task that the SDK engine resumed, its copy is the one that goes on.
    all.sort_by_key(|found| (found.is_task(), Reverse(found.modified)));
    let mut ids = HashSet::new();
    all.retain(|found| ids.insert(found.id.clone()));
    all.sort_by(|a, b| (b.modified, &b.id).cmp(&(a.modified, &a.id)));
    all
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
        self.path
            .ancestors()
            .nth(3)
            .filter(|_| self.is_task())
            .and_then(load::editor_name)
    }

    pub fn is_from_extension(&self) -> bool {
        self.is_task()
            || self.peek().is_some_and(|session| {
                session
                    .source
                    .is_some_and(|it| it.raw() == EXTENSION_SOURCE)
            })
    }

    /// Whether the session ran in `folder` or below it.
    pub fn ran_in(&self, folder: &Path) -> bool {
        // With no manifest, the workspace is named only at the end of the log.
        let in_whole_log = || {
            (!self.is_task()).then(|| {
                Log::open(&self.path)
                    .ok()?
                    .trajectory(None)
                    .ok()?
                    .session
                    .workspace
            })?
        };
        let Some(workspace) = self
            .peek()
            .and_then(|session| session.workspace)
            .or_else(in_whole_log)
        else {
            return false;
        };
        let workspace = workspace.raw();
        let real = |path: &Path| path.canonicalize().ok();
        path::is_within(workspace, &folder.to_string_lossy())
            || path::is_local(workspace)
                && real(workspace.as_ref())
                    .zip(real(folder))
                    .is_some_and(|(inner, outer)| inner.starts_with(outer))
    }
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
}
