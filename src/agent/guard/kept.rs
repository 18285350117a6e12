//! The work that earlier steps of a call put out of harm's way, as in `git stash && git reset --hard`.

use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::syntax::shell::Step;
use crate::workspace::at_stake::{Repository, Unsaved, Work};

#[derive(Default)]
pub struct Kept {
    /// Files and folders that were moved, copied or committed.
    places: HashSet<PathBuf>,
    added: Vec<Work>,
    stashed: HashSet<Work>,
    /// If so, the stash on disk is not the one that a later step meets.
    pub has_used_the_stash: bool,
}

impl Kept {
    pub fn holds(&self, work: &Work) -> bool {
        self.stashed.contains(work) || work.path.ancestors().any(|it| self.places.contains(it))
    }

    pub fn take_in_copies(&mut self, sources: Vec<PathBuf>) {
        self.places.extend(sources);
    }

    /// `step` is a git command that runs in `folder`.
    pub fn take_in_git(&mut self, step: &Step, folder: &Path, repository: &Repository) {
        let Some(git) = step.git() else {
            return;
        };
        let words: Vec<&str> = git.operands().collect();
        self.has_used_the_stash |= step.stashes() || step.unstashes();
        match &*git.program {
            "stash" if step.unstashes() => self.stashed.clear(),
            "stash" if step.stashes() => {
                let pathspecs = match words.split_first() {
                    Some((&"save", _)) => &[],
                    Some((&"push", rest)) => rest,
                    _ => &words[..],
                };
                let with_untracked = git.has_short_flag('u')
                    || git.has_short_flag('a')
                    || git.has_arg("--include-untracked");
                self.stashed
                    .extend(picked(repository, folder, pathspecs, with_untracked));
            }
            "add" => {
                self.added
                    .extend(picked(repository, folder, &words, !git.has_short_flag('u')))
            }
            "commit" => {
                let takes_all = git.has_short_flag('a') || git.has_arg("--all");
                let changed = repository.changed().into_iter();
                let committed = changed.filter(|it| takes_all || it.kind == Unsaved::Staged);
                self.places
                    .extend(committed.chain(self.added.drain(..)).map(|it| it.path));
            }
            _ => {}
        }
    }

    /// What goes with the stash.
    pub fn drop_stash(&mut self) -> Vec<Work> {
        self.stashed.drain().collect()
    }
}

/// With no path, git takes the whole tree.
fn picked(
    repository: &Repository,
    folder: &Path,
    paths: &[&str],
    with_untracked: bool,
) -> Vec<Work> {
    let mut work = repository.listed_in(&repository.root);
    work.retain(|it| {
        let is_named = paths.is_empty()
            || paths
                .iter()
                .any(|path| it.path.starts_with(folder.join(path)));
        is_named && (with_untracked || it.kind.is_tracked())
    });
    work
}
