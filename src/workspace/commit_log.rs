//! Commits, and the moves of HEAD, as `git log` lists them.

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

/// An entry of HEAD's reflog.
pub struct HeadMove {
    pub time: Timestamp,
    /// These two are of the commit that it moved to.
    pub hash: String,
    pub authored: Timestamp,
    /// If not, git wrote the working files: it was a checkout, a rebase, a merge or a reset.
    pub is_a_commit: bool,
}

pub(super) fn head_moves(git: &Git) -> Result<Vec<HeadMove>> {
    let args = [
        "log",
        "--walk-reflogs",
        "--max-count=1000",
        "--date=unix",
        "--format=%gd %H %at %gs",
        "HEAD",
        "--",
    ];
    let output = git.ask(&args, "")?;
    Ok(output
        .to_str_lossy()
        .lines()
        .filter_map(head_move)
        .collect())
}

/// From `HEAD@{SECONDS} HASH SECONDS commit: SUBJECT`.
fn head_move(line: &str) -> Option<HeadMove> {
    let mut words = line.splitn(4, ' ');
    Some(HeadMove {
        time: time(words.next()?.trim_matches(|it: char| !it.is_ascii_digit()))?,
        hash: words.next()?.into(),
        authored: time(words.next()?)?,
        is_a_commit: words.next().is_some_and(|it| it.starts_with("commit")),
    })
}

pub(super) fn time(seconds: &str) -> Option<Timestamp> {
    Timestamp::from_second(seconds.parse().ok()?).ok()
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
        authored: time(words.next()?)?,
        subject: Untrusted::new(words.next().unwrap_or_default()),
        files: Vec::new(),
    })
}
