//! What git says of the working files now.

use anyhow::Result;
use bstr::ByteSlice;
use foldhash::HashSet;

use super::git::Git;
use super::snapshot::split_entry;
use super::{ProjectPath, Snapshot};

#[derive(Default)]
pub struct WorkingTree {
    pub index: Snapshot,
    /// Changed since the last commit, or untracked.
    pub dirty: Vec<ProjectPath>,
    /// Marked `skip-worktree` or `assume-unchanged`, as a sparse checkout does. Git never looks at these.
    pub unwatched: HashSet<ProjectPath>,
    /// Files, and whole folders.
    pub ignored: Vec<ProjectPath>,
    /// Submodules, and other repositories inside the project.
    pub inner_repositories: Vec<ProjectPath>,
    /// A merge conflict or `git add -N`. In either, Cline cannot save uncommitted work in a checkpoint.
    pub cannot_be_stashed: bool,
}

impl WorkingTree {
    pub(super) fn read(git: &Git, top: &ProjectPath) -> Result<Self> {
        let (status, index) = rayon::join(
            || git.status(),
            || git.list(&["ls-files", "-z", "--stage", "-v"]),
        );
        let mut tree = Self::default();
        for entry in index? {
            // `H 100644 ID STAGE\tPATH`
            let Some(([tag, mode, id, stage], path)) = split_entry(&entry) else {
                continue;
            };
            let path = top.join(&path);
            if tag == "S" || tag.starts_with(char::is_lowercase) {
                tree.unwatched.insert(path.clone());
            }
            tree.cannot_be_stashed |= stage != "0";
            tree.index.add(mode, id, path);
        }
        tree.inner_repositories = tree.index.submodules.clone();
        for entry in status? {
            let Some(path) = entry.get(3..).and_then(ProjectPath::new) else {
                continue;
            };
            let list = match &entry[..2] {
                b"!!" => &mut tree.ignored,
                b"??" if entry.ends_with_str("/") => &mut tree.inner_repositories,
                _ => &mut tree.dirty,
            };
            list.push(top.join(&path));
            tree.cannot_be_stashed |= entry.starts_with(b" A");
        }
        Ok(tree)
    }
}

/// All that a repository inside the project tracks or does not ignore, with the repositories inside that.
pub fn files_of_inner_repository(root: &std::path::Path, inner: &ProjectPath) -> Vec<ProjectPath> {
    let folder = inner.on_disk(root);
    if !folder.join(".git").exists() {
        return Vec::new();
    }
    let args = [
        "ls-files",
        "-z",
        "--cached",
        "--others",
        "--exclude-standard",
    ];
    let mut files = Vec::new();
    for entry in Git::at(&folder).list(&args).unwrap_or_default() {
        let Some(path) = ProjectPath::new(entry).map(|it| inner.join(&it)) else {
            continue;
        };
        if path != *inner
            && path
                .on_disk(root)
                .symlink_metadata()
                .is_ok_and(|it| it.is_dir())
        {
            files.extend(files_of_inner_repository(root, &path));
        } else {
            files.push(path);
        }
    }
    files
}
