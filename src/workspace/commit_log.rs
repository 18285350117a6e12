//! Commits as `git log` lists them.

use anyhow::Result;
use bstr::ByteSlice;
use jiff::Timestamp;

use super::ProjectPath;
use super::git::Git;
use crate::privacy::Untrusted;

pub struct Logged {
    pub short_hash: String,
    /// Unlike the time of committing, it outlasts a rebase. It is in whole seconds.
    pub authored: Timestamp,
    pub subject: Untrusted,
    /// Empty unless `--name-only` was given.
    pub files: Vec<ProjectPath>,
}

/// Merges are left out.
pub(super) fn read(git: &Git, selection: &[&str]) -> Result<Vec<Logged>> {
    // No path starts with a slash, so that tells a commit's line from its files.
    const LOG: [&str; 6] = [
        "log",
        "-z",
        "--format=/%h %at %s",
        "--no-merges",
        "--no-renames",
        "--encoding=UTF-8",
    ];
    let mut commits: Vec<Logged> = Vec::new();
    for entry in git.list(&[&LOG, selection, &["--"]].concat())? {
        if let Some(line) = entry.strip_prefix(b"/") {
            commits.extend(commit(&line.to_str_lossy()));
        } else if let Some(last) = commits.last_mut() {
            let path = entry.strip_prefix(b"\n").unwrap_or(&entry);
            last.files.extend(ProjectPath::new(path));
        }
    }
    Ok(commits)
}

fn commit(line: &str) -> Option<Logged> {
    let mut words = line.splitn(3, ' ');
    Some(Logged {
        short_hash: words.next()?.into(),
        authored: Timestamp::from_second(words.next()?.parse().ok()?).ok()?,
        subject: Untrusted::new(words.next().unwrap_or_default()),
        files: Vec::new(),
    })
}
