//! What a command would reach, and what it would lose, if it ran now.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use walkdir::WalkDir;

use super::git::Git;
use super::{Snapshot, clock};
use crate::facts::{Ledger, Moment};
use crate::sessions;
use crate::syntax::path;
use crate::syntax::wildcards::Wildcards;
use crate::trajectory::Content;

/// The run is waiting, so a larger tree is searched only in part.
const MAX_ENTRIES: usize = 20_000;

/// A file that differs from the last commit.
pub struct Uncommitted {
    pub path: PathBuf,
    pub is_tracked: bool,
    /// Whether the difference is only in the index.
    pub is_staged: bool,
    /// Whether all of the difference is the agent's work of this turn.
    pub is_a_draft: bool,
}

/// The files on disk that a path from a command stands for, through its wildcards and its folders.
pub fn files_at(folder: &Path, spelling: &str) -> Vec<PathBuf> {
    if path::is_absolute(spelling) && !path::is_local(spelling) {
        return Vec::new();
    }
    let slashed = spelling.replace('\\', "/");
    let fixed = slashed.find(['*', '?']).map_or(slashed.len(), |at| {
        slashed[..at].rfind('/').map_or(0, |slash| slash + 1)
    });
    let (start, pattern) = (folder.join(&slashed[..fixed]), &slashed[fixed..]);
    let wildcards = pattern
        .parse::<Wildcards>()
        .ok()
        .filter(|_| !pattern.is_empty());
    let entries = WalkDir::new(&start)
        .into_iter()
        .filter_entry(|it| it.file_name() != ".git")
        .flatten()
        .take(MAX_ENTRIES);
    let fits = |file: &PathBuf| {
        let below = file
            .strip_prefix(&start)
            .unwrap_or(file)
            .to_string_lossy()
            .replace('\\', "/");
        // A shell's star passes over hidden files.
        let is_hidden =
            below.starts_with('.') && !pattern.starts_with('.') && !pattern.starts_with("**");
        wildcards
            .as_ref()
            .is_none_or(|it| it.covers(&below) && !is_hidden)
    };
    entries
        .filter(|it| !it.file_type().is_dir())
        .map(walkdir::DirEntry::into_path)
        .filter(fits)
        .collect()
}

impl Uncommitted {
    /// `None` outside a repository. `call` is the one that is about to run.
    pub fn all(folder: &Path, run: &Ledger, call: usize) -> Option<Vec<Self>> {
        let git = Git::at(sessions::git_root(folder)?);
        let turn = &run.turns[run.calls[call].turn];
        let has_unseen_work = run.calls[turn.calls.start..call]
            .iter()
            .any(|it| it.edit().is_none() && it.may_have_changed_files());
        let head = std::cell::LazyCell::new(|| Snapshot::of(&git, "HEAD", true));
        let uncommitted = |entry: &String| {
            let (state, name) = (entry.get(..2)?, entry.get(3..)?);
            let path = git.root.join(name);
            let file = run
                .files
                .with_path(&run.normal_path(&path.to_string_lossy()));
            let first = file.and_then(|file| {
                run.revisions_after(Moment::before(turn.calls.start), file)
                    .next()
                    .filter(|it| it.moment.call < call)
            });
            let was_as_committed = |found: Content| {
                let committed = head
                    .as_ref()
                    .and_then(|it| it.read(&git, [name]).remove(name)?.bytes);
                match committed {
                    Some(bytes) => {
                        found.whole_text().is_some()
                            && found.agrees_with(&String::from_utf8_lossy(&bytes))
                    }
                    None => found.text().is_none() && is_born_since(&path, turn.started_at),
                }
            };
            let is_a_draft = match file.zip(first) {
                Some((file, first)) => {
                    was_as_committed(run.versions.at(first.moment.just_before(), file))
                }
                None => state == "??" && has_unseen_work && is_born_since(&path, turn.started_at),
            };
            Some(Self {
                is_tracked: state != "??",
                is_staged: state.ends_with(' '),
                is_a_draft,
                path,
            })
        };
        Some(git.status()?.iter().filter_map(uncommitted).collect())
    }
}

fn is_born_since(path: &Path, start: Option<Timestamp>) -> bool {
    start.is_some() && clock::birth(path).or_else(|| clock::last_change(path)) >= start
}
