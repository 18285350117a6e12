//! The list of files in one of Cline's checkpoints, or in any commit.

use anyhow::Result;
use bstr::ByteSlice;
use foldhash::HashMap;

use super::git::Git;
use super::{Mode, ProjectPath};

const SUBMODULE_MODE: &str = "160000";

#[derive(Default)]
pub struct Snapshot {
    pub files: HashMap<ProjectPath, Blob>,
    /// Git lists nothing inside them.
    pub submodules: Vec<ProjectPath>,
}

#[derive(Clone, PartialEq)]
pub struct Blob {
    pub mode: Mode,
    pub id: String,
}

impl Blob {
    /// `None` if the mode is not a file's.
    pub(super) fn new(mode: &str, id: &str) -> Option<Self> {
        let mode = match mode {
            "120000" => Mode::Link,
            "100755" => Mode::Executable,
            _ if mode.starts_with("100") => Mode::Plain,
            _ => return None,
        };
        let id = id.to_owned();
        Some(Self { mode, id })
    }
}

impl Snapshot {
    /// `top` is where the repository's working tree lies in the project.
    pub(super) fn add_commit(&mut self, git: &Git, top: &ProjectPath, commit: &str) -> Result<()> {
        for entry in git.list(&["ls-tree", "-r", "-z", "--full-tree", commit])? {
            // `100644 blob ID\tPATH`
            if let Some(([mode, _, id], path)) = split_entry(&entry) {
                self.add(mode, id, top.join(&path));
            }
        }
        Ok(())
    }

    pub(super) fn add(&mut self, mode: &str, id: &str, path: ProjectPath) {
        if mode == SUBMODULE_MODE {
            self.submodules.push(path);
        } else if let Some(blob) = Blob::new(mode, id) {
            self.files.insert(path, blob);
        }
    }

    /// The paths at which the two differ.
    pub fn differences<'s>(&'s self, other: &'s Self) -> impl Iterator<Item = &'s ProjectPath> {
        let changed = self
            .files
            .iter()
            .filter(|(path, blob)| other.files.get(path) != Some(blob));
        let added = other.files.keys().filter(|it| !self.files.contains_key(it));
        changed.map(|(path, _)| path).chain(added)
    }
}

/// The words before the tab, and the path after it.
pub(super) fn split_entry<const N: usize>(entry: &[u8]) -> Option<([&str; N], ProjectPath)> {
    let (facts, path) = entry.split_once_str("\t")?;
    let mut words = facts.to_str().ok()?.split(' ');
    let words = std::array::from_fn(|_| words.next().unwrap_or_default());
    Some((words, ProjectPath::new(path)?))
}
