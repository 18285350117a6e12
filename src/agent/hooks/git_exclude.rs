//! Keeping our files out of `git status`, through lines of our own in `.git/info/exclude`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::agent::own_file::{self, Owner};
use crate::disk::{self, Lock};
use crate::privacy::shown;
use crate::sessions;

/// It stands above each of our lines, so that none of the user's is ever taken for one.
const MARK: &[u8] = b"# clinescope format 1: `clinescope hooks uninstall` removes the next line";

/// Adds those of the patterns that are not there. Outside a repository it does nothing.
pub fn add(root: &Path, patterns: &[String]) -> Result<()> {
    rewrite(root, |old| {
        let mut new = old.to_vec();
        for pattern in patterns {
            if lines(old).any(|line| line.trim_ascii_end() == pattern.as_bytes()) {
                continue;
            }
            if !new.is_empty() && !new.ends_with(b"\n") {
                new.push(b'\n');
            }
            new.extend([MARK, b"\n", pattern.as_bytes(), b"\n"].concat());
        }
        new
    })
}

/// All worktrees share the file, so the lines stay that another's files still need.
pub fn remove(root: &Path) -> Result<()> {
    rewrite(root, |old| {
        let others = other_worktrees(root);

        // The lessons' line names no folder, and serves for as long as any hook may write them.
        let has_hooks =
            lines(old).any(|line| line.starts_with(b"/") && is_needed_in(&others, line));
        let (mut kept, mut rest) = (Vec::new(), lines(old).peekable());
        while let Some(line) = rest.next() {
            if line.trim_ascii_end() != MARK {
                kept.extend(line);
            } else if let Some(ours) =
                rest.next_if(|next| is_like_ours(&String::from_utf8_lossy(next)))
                && (is_needed_in(&others, ours) || has_hooks && !ours.starts_with(b"/"))
            {
                kept.extend([line, ours].concat());
            }
        }
        kept
    })
}

/// Whether one of the worktrees holds a file of ours that the pattern names.
fn is_needed_in(worktrees: &[PathBuf], pattern: &[u8]) -> bool {
    let pattern = String::from_utf8_lossy(pattern);
    let file = pattern.trim_end().trim_start_matches('/').replace('\\', "");
    worktrees
        .iter()
        .any(|tree| matches!(own_file::owner(&tree.join(&file)), Owner::Us(_)))
}

/// The pattern for exactly this file.
pub fn pattern(root: &Path, file: &Path) -> Option<String> {
    let mut pattern = String::new();
    for part in file.strip_prefix(root).ok()? {
        pattern.push('/');
        for c in part
            .to_str()
            .filter(|part| !part.contains(char::is_control))?
            .chars()
        {
            if r"*?[\".contains(c) {
                pattern.push('\\');
            }
            pattern.push(c);
        }
    }
    Some(pattern)
}

fn is_like_ours(pattern: &str) -> bool {
    pattern.starts_with("clinescope-") || pattern.contains("/.cline")
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

fn rewrite(root: &Path, change: impl Fn(&[u8]) -> Vec<u8>) -> Result<()> {
    let Some(folder) = sessions::git_folder(root) else {
        return Ok(());
    };
    let path = folder.join("info/exclude");
    let _lock = Lock::on(&folder);
    change_file(&path, change).with_context(|| format!("cannot update {}", shown(&path)))
}

fn change_file(path: &Path, change: impl Fn(&[u8]) -> Vec<u8>) -> std::io::Result<()> {
    let old = if path.exists() {
        std::fs::read(path)?
    } else {
        Vec::new()
    };
    let new = change(&old);
    if new == old {
        return Ok(());
    }
    disk::replace(path, &new)
}

fn other_worktrees(root: &Path) -> Vec<PathBuf> {
    let own = dunce::canonicalize(root).ok();
    sessions::worktrees(root)
        .into_iter()
        .filter(|tree| Some(tree) != own.as_ref())
        .collect()
}
