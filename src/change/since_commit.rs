//! All that differs between a commit and the working files, whoever changed it.

use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::{Author, FileChange};
use crate::workspace::{ProjectPath, Provenance, State, Workspace};

/// Since the commit at which HEAD and `base` parted.
pub fn files_since_the_merge_base(workspace: &Workspace, base: &str) -> Result<Vec<FileChange>> {
    let repository = workspace
        .own_repository()
        .context("--base needs a git repository")?;
    let commit = repository.commit(&repository.merge_base(base)?)?;
    let (tree, settings) = (repository.working_tree()?, repository.settings()?);
    let paths: BTreeSet<&ProjectPath> =
        commit.differences(&tree.index).chain(&tree.dirty).collect();
    let conversions = repository.conversions(paths.iter().copied(), None, &settings)?;
    let mut files = Vec::new();
    for path in paths {
        let after = workspace.on_disk(path);
        let before = match commit.files.get(path) {
            Some(blob) => {
                let conversion = conversions.get(path).copied().unwrap_or_default();
                conversion.undo(repository.version(blob, Provenance::LastCommit), &after)
            }
            None => State::Missing,
        };
        let is_sparse = after.is_missing() && tree.unwatched.contains(path);
        if !is_sparse && !before.is_same_as(&after) {
            files.push(FileChange::new(path.clone(), Author::Run, before, after));
        }
    }
    Ok(files)
}
