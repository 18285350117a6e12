//! The git repositories that a trial leaves, whose history is compressed and so cannot be masked.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use super::folder::TrialFolder;
use crate::disk;
use crate::privacy::shown;

const NOTICE: &str = "history-removed.txt";

/// Removes each repository whose objects hold a secret, or cannot be read. Its checked-out files stay.
pub fn remove_if(folder: &TrialFolder, holds_a_secret: impl Fn(&[u8]) -> bool) -> Result<()> {
    let entries = walkdir::WalkDir::new(&folder.0).into_iter().flatten();
    let folders = entries
        .filter(|entry| entry.file_type().is_dir())
        .map(|entry| entry.into_path());
    let mut notice = String::new();
    for repository in Vec::from_iter(folders.filter(|it| is_a_repository(it))) {
        if repository.exists() && objects(&repository).is_none_or(|it| holds_a_secret(&it)) {
            std::fs::remove_dir_all(&repository).with_context(|| {
                format!(
                    "cannot remove {}, which holds a credential; delete it",
                    shown(&repository)
                )
            })?;
            notice += &format!(
                "{} held a credential, or could not be read, and was removed.\n",
                shown(&repository)
            );
        }
    }
    if !notice.is_empty() {
        disk::replace(&folder.0.join(NOTICE), notice.as_bytes())?;
    }
    Ok(())
}

fn is_a_repository(path: &Path) -> bool {
    path.join("HEAD").is_file() && path.join("objects").is_dir()
}

/// The content of every object, even those that no branch leads to. This runs no hook or filter.
fn objects(repository: &Path) -> Option<Vec<u8>> {
    let mut git = Command::new("git");
    git.arg("--git-dir")
        .arg(repository)
        .env("GIT_NO_LAZY_FETCH", "1");
    git.args([
        "--no-replace-objects",
        "cat-file",
        "--batch-all-objects",
        "--batch",
    ]);
    let ran = git.stdin(Stdio::null()).output().ok()?;
    if ran.status.success() {
        Some(ran.stdout)
    } else {
        None
    }
}
