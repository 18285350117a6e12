//! The work on this disk that git has no copy of, and so a command could destroy.

mod places;
mod repository;

use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashMap;
use walkdir::WalkDir;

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
        if place.is_dir() {
            work = self.listed_in(place);
        }
        work.extend(self.walk(place, project));
        work.retain(|it| would_be_missed(it, project));
        work.sort();
        work.dedup();
        work
    }

    /// What `git status` shows there. It is whole even where the walk is not.
    fn listed_in(&mut self, folder: &Path) -> Vec<Work> {
        let listed = self.around(folder).map(|it| it.listed_in(folder));
        listed.unwrap_or_default()
    }

    /// Finds what git does not show: ignored files, and other repositories.
    fn walk(&mut self, place: &Path, project: &Path) -> Vec<Work> {
        let mut work = Vec::new();
        let mut entries = WalkDir::new(place).follow_root_links(false).into_iter();
        for _ in 0..MAX_ENTRIES {
            let entry = match entries.next() {
                Some(Ok(entry)) => entry,
                Some(Err(_)) => continue,
                None => break,
            };
            let (path, is_a_folder) = (entry.path(), entry.file_type().is_dir());
            if entry.file_name() == ".git" {
                if let Some(root) = path.parent().filter(|it| it.starts_with(place)) {
                    work.extend(self.listed_in(root));
                }
                // A submodule has a file here, which only points to its history.
                if is_a_folder {
                    work.extend(self.history_in(path, project));
                    entries.skip_current_dir();
                }
            } else if is_a_folder && is_a_tools_folder(path, project) {
                entries.skip_current_dir();
            } else if entry.file_type().is_file() {
                work.extend(self.work_in_file(path));
            }
        }
        work
    }

    fn work_in_file(&mut self, file: &Path) -> Option<Work> {
        if file.components().any(|it| it.as_os_str() == ".git") {
            return None;
        }
        let kind = match self.around(file.parent()?) {
            Some(repository) => repository.lacks(file)?,
            None => Unsaved::OutsideGit,
        };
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

fn would_be_missed(work: &Work, project: &Path) -> bool {
    let name = own_part(&work.path, project);
    let is_made_again = match work.kind {
        Unsaved::History => false,
        Unsaved::Unstaged | Unsaved::Staged => file_kind::is_made_again(&name),
        Unsaved::Untracked => file_kind::is_made_again(&name) || is_compiled(&work.path),
        Unsaved::Ignored | Unsaved::OutsideGit => {
            file_kind::is_likely_made_again(&name) || is_compiled(&work.path)
        }
    };
    !is_made_again
}

/// Tools mark a folder of theirs that may have any name.
fn is_a_tools_folder(folder: &Path, project: &Path) -> bool {
    file_kind::is_likely_made_again(&own_part(folder, project))
        || ["CACHEDIR.TAG", "CMakeCache.txt", "pyvenv.cfg"]
            .iter()
            .any(|mark| folder.join(mark).exists())
}

/// The names of the folders above the project say nothing of what is in it.
fn own_part(path: &Path, project: &Path) -> String {
    let shared = project.ancestors().find(|it| path.starts_with(it));
    let rest = shared.and_then(|it| path.strip_prefix(it).ok());
    rest.unwrap_or(path).to_string_lossy().into()
}

/// A program for Linux or macOS has no extension to tell it by.
fn is_compiled(file: &Path) -> bool {
    let mut start = [0; 4];
    file.extension().is_none()
        && file.is_file()
        && std::fs::File::open(file).is_ok_and(|mut it| it.read_exact(&mut start).is_ok())
        && [b"\x7fELF", b"\xcf\xfa\xed\xfe"].contains(&&start)
}
