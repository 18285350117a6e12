//! The work on this disk that git has no copy of, and so a command could destroy.

mod drafts;
mod places;
mod repository;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use walkdir::WalkDir;

pub use self::drafts::{Base, Drafts};
use self::places::MAX_ENTRIES;
pub use self::places::{entries_at, files_at, real};
pub use self::repository::Repository;
use crate::sessions;
use crate::syntax::file_kind;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Work {
    /// With no link in it.
    pub path: PathBuf,
    pub kind: Unsaved,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Unsaved {
    Unstaged,
    /// The index has the change, and no commit does.
    Staged,
    Untracked,
    Ignored,
    OutsideGit,
    /// A `.git` folder.
    History,
}

impl Work {
    pub fn new(path: &Path, kind: Unsaved) -> Self {
        let path = path.into();
        Self { path, kind }
    }
}

impl Unsaved {
    pub fn is_tracked(self) -> bool {
        matches!(self, Self::Unstaged | Self::Staged)
    }
}

/// Each is read once, when a path first leads into it. A submodule is one like any other.
#[derive(Default)]
pub struct Repositories(HashMap<PathBuf, Option<Rc<Repository>>>);

impl Repositories {
    /// The innermost one that holds the place.
    pub fn around(&mut self, place: &Path) -> Option<Rc<Repository>> {
        let root = sessions::git_root(place)?;
        let known = self.0.entry(root.into());
        known
            .or_insert_with(|| Repository::open(root).map(Rc::new))
            .clone()
    }

    /// All that would be lost with a file or a folder, less what tools make again. `project` is the workspace.
    pub fn work_in(&mut self, place: &Path, project: &Path) -> Vec<Work> {
        let mut work = Vec::new();
        if is_made_again(place, project) {
            return work;
        }
        let mut entries = WalkDir::new(place).follow_root_links(false).into_iter();
        for _ in 0..MAX_ENTRIES {
            let Some(entry) = entries.next() else {
                return work;
            };
            let Ok(entry) = entry else {
                continue;
            };
            let (path, is_a_folder) = (entry.path(), entry.file_type().is_dir());
            if is_a_folder && entry.file_name() == ".git" {
                work.extend(self.history_in(path, project));
                entries.skip_current_dir();
            } else if is_a_folder && is_made_again(path, project) {
                work.extend(self.changed_in(path));
                entries.skip_current_dir();
            } else if entry.file_type().is_file() && !is_made_again(path, project) {
                work.extend(self.work_in_file(path));
            }
        }
        // The rest is too much to walk, but git has listed what it can see of it.
        let found: HashSet<PathBuf> = work.iter().map(|it| it.path.clone()).collect();
        let listed = self.around(place).map(|it| it.changed_or_untracked());
        let rest = listed
            .into_iter()
            .flatten()
            .filter(|it| !found.contains(&it.path));
        work.extend(
            rest.filter(|it| it.path.starts_with(place) && !is_made_again(&it.path, project)),
        );
        work
    }

    /// A tracked change is somebody's work, even in a folder with a name such as `build`.
    fn changed_in(&mut self, folder: &Path) -> Vec<Work> {
        let changed = self.around(folder).map(|it| it.changed());
        let all = changed.into_iter().flatten();
        all.filter(|it| it.path.starts_with(folder)).collect()
    }

    fn work_in_file(&mut self, file: &Path) -> Option<Work> {
        // A submodule's `.git` only points to its history.
        if file.components().any(|it| it.as_os_str() == ".git") {
            return None;
        }
        let kind = match self.around(file.parent()?) {
            Some(repository) => repository.lacks(file)?,
            None => Unsaved::OutsideGit,
        };
        if !kind.is_tracked() && is_compiled(file) {
            return None;
        }
        Some(Work::new(file, kind))
    }

    /// The project's own always counts. Another may be a mere clone.
    fn history_in(&mut self, git_folder: &Path, project: &Path) -> Option<Work> {
        let root = git_folder.parent()?;
        if !project.starts_with(root) && !self.around(root)?.has_commits_that_no_remote_has() {
            return None;
        }
        Some(Work::new(git_folder, Unsaved::History))
    }
}

/// The names of the folders above the project say nothing of what is in it.
fn is_made_again(path: &Path, project: &Path) -> bool {
    let shared = project.ancestors().find(|it| path.starts_with(it));
    let own_part = shared.and_then(|it| path.strip_prefix(it).ok());
    file_kind::is_made_again(&own_part.unwrap_or(path).to_string_lossy())
        || ["CACHEDIR.TAG", "CMakeCache.txt", "pyvenv.cfg"]
            .iter()
            .any(|mark| path.join(mark).exists())
}

/// A program for Linux or macOS has no extension to tell it by.
fn is_compiled(file: &Path) -> bool {
    use std::io::Read;
    let mut start = [0; 4];
    file.extension().is_none()
        && std::fs::File::open(file).is_ok_and(|mut it| it.read_exact(&mut start).is_ok())
        && [b"\x7fELF", b"\xcf\xfa\xed\xfe"].contains(&&start)
}
