//! What git and the disk say of the project that a run worked in.
//!
//! It only reads. Of a log it takes only hashes and times, and it looks only in the project that the user stands in.

pub mod at_stake;
mod blobs;
pub mod clock;
mod commit_log;
mod conversion;
mod git;
mod project_path;
mod repository;
mod snapshot;
mod version;
mod working_tree;

use std::fmt;
use std::path::{Path, PathBuf};

use bstr::ByteVec;

pub use commit_log::{HeadMove, Logged};
pub use conversion::{Conversion, Settings};
pub use project_path::ProjectPath;
pub use repository::Repository;
pub use snapshot::Snapshot;
pub use version::{Mode, Provenance, State, Unknown, Version};
pub use working_tree::{WorkingTree, files_of_inner_repository};

use crate::load;
use crate::sessions::{self, Machine, Place};
use crate::syntax::path;
use crate::trajectory::{Engine, FileId, Trajectory};

/// The project that a session ran in, when the user stands in it too.
pub struct Workspace {
    /// The top of the git repository, or else the session's folder.
    pub root: PathBuf,
    /// The session's own folder.
    pub folder: ProjectPath,
    home: PathBuf,
    /// Where the user stands.
    pub here: PathBuf,
}

/// Why no checkpoint can be used.
#[derive(Clone, Debug, PartialEq)]
pub enum NoCheckpoint {
    Elsewhere,
    NoRepository,
    NoneTaken,
    /// With git's own error.
    GitFailed(String),
}

impl Workspace {
    /// `named` is the folder that a log names. `None` if that belongs to another project than the user is in.
    pub fn find(named: &str, machine: &Machine) -> Option<Self> {
        if !path::is_local(named) {
            return None;
        }
        let workspace = Self::around(named.as_ref(), machine)?;
        let (root, here) = (&workspace.root, &workspace.here);
        let is_this_project = match sessions::git_root(here) {
            Some(project) => sessions::in_each_worktree(project).contains(root),
            None => here.starts_with(root) && (here == root || *root != machine.home),
        };
        if !is_this_project {
            log::debug!(
                "passed over the folder {named}: it is not in the project of {}",
                here.display()
            );
            return None;
        }
        Some(workspace)
    }

    /// The project of a session's folder, wherever the user stands.
    pub fn around(folder: &Path, machine: &Machine) -> Option<Self> {
        let folder = dunce::canonicalize(folder).ok()?;
        let root = sessions::git_root(&folder).unwrap_or(&folder);
        Some(Self {
            folder: ProjectPath::below(root, &folder)?,
            root: root.into(),
            home: machine.home.clone(),
            here: dunce::canonicalize(&machine.current_dir).ok()?,
        })
    }

    /// Tells whether a log's session ran in the user's project. A repository below that is another project.
    pub fn test_for_this_project(machine: &Machine) -> impl Fn(&Path) -> bool + Sync {
        let place = Place::of(machine.project());
        move |log| match load::workspace_of(log) {
            Some(folder) if path::is_local(folder.raw()) && Path::new(folder.raw()).exists() => {
                Self::find(folder.raw(), machine).is_some()
            }
            // Its worktree may have been removed.
            Some(folder) => place.holds(folder.raw()),
            None => false,
        }
    }

    pub fn of(run: &Trajectory, machine: &Machine) -> Option<Self> {
        Self::find(run.session.workspace()?, machine)
    }

    /// Where this engine keeps its checkpoints.
    pub fn repository(
        &self,
        engine: Engine,
        machine: &Machine,
    ) -> Result<Repository, NoCheckpoint> {
        match engine {
            Engine::New => self.own_repository().ok_or(NoCheckpoint::NoRepository),
            Engine::Old => {
                Repository::shadow(&self.root, &self.folder, machine).ok_or(NoCheckpoint::NoneTaken)
            }
        }
    }

    pub fn own_repository(&self) -> Option<Repository> {
        if !self.root.join(".git").exists() {
            return None;
        }
        Some(Repository::of_project(&self.root))
    }

    pub fn on_disk(&self, path: &ProjectPath) -> State {
        State::on_disk(&self.root, path)
    }

    pub fn last_change(&self, path: &ProjectPath) -> Option<jiff::Timestamp> {
        clock::last_change(&path.on_disk(&self.root))
    }

    /// The place that a log means by this spelling. `None` if it is outside the project.
    pub fn path_of(&self, spelling: &str) -> Option<ProjectPath> {
        ProjectPath::below(&self.root, &self.place_of(spelling)?)
    }

    /// Likewise, anywhere on this machine.
    pub fn place_of(&self, spelling: &str) -> Option<PathBuf> {
        self.place_from(&self.folder.on_disk(&self.root), spelling)
    }

    /// The place that the user means by this path, which may have gone.
    pub fn path_from_here(&self, given: &Path) -> Option<ProjectPath> {
        let place = self.place_from(&self.here, &given.to_string_lossy())?;
        ProjectPath::below(&self.root, &place)
    }

    fn place_from(&self, folder: &Path, spelling: &str) -> Option<PathBuf> {
        let whole = match spelling.strip_prefix("~/") {
            Some(rest) => path::join(&self.home.to_string_lossy(), rest),
            None => path::join(&folder.to_string_lossy(), spelling),
        };
        if !path::is_local(&whole) {
            return None;
        }
        let whole = PathBuf::from(path::normalise(&whole, path::Style::Unix));
        // A folder on the way may be a link, into the project or out of it.
        let real = whole.ancestors().skip(1).find_map(|above| {
            let below = whole.strip_prefix(above).ok()?;
            Some(dunce::canonicalize(above).ok()?.join(below))
        });
        Some(real.unwrap_or(whole))
    }

    /// How the log would name a path.
    pub fn spelling_of(&self, path: &ProjectPath) -> String {
        match path.within(&self.folder) {
            Some(inside) => inside.text().into(),
            None => "../".repeat(self.folder.folders().count() + 1) + &path.text(),
        }
    }

    pub fn file_in_log(&self, run: &Trajectory, path: &ProjectPath) -> Option<FileId> {
        run.file_spelled(&self.spelling_of(path))
    }
}

/// Whether git ignores the file at this path, which need not be there. `None` outside a repository.
pub fn is_ignored(path: &Path) -> Option<bool> {
    let path = std::path::absolute(path).ok()?;
    let root = sessions::git_root(path.parent()?)?;
    let name = [
        b"./",
        &*Vec::from_path_lossy(path.strip_prefix(root).ok()?),
        b"\0",
    ]
    .concat();
    // Git refuses a path in a submodule's folder, or behind a link.
    let matched = git::Git::at(root).ask(&["check-ignore", "--stdin", "-z"], name);
    Some(matched.is_ok_and(|it| !it.is_empty()))
}

impl From<anyhow::Error> for NoCheckpoint {
    fn from(error: anyhow::Error) -> Self {
        Self::GitFailed(format!("{error:#}"))
    }
}

impl fmt::Display for NoCheckpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Elsewhere => "this is not the session's workspace",
            Self::NoRepository => "the workspace is no git repository",
            Self::NoneTaken => "git has no checkpoint of the session",
            Self::GitFailed(error) => error,
        })
    }
}
