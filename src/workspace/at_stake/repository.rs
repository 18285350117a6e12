//! What one repository holds of its files, and what it does not.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use foldhash::HashSet;

use super::{Unsaved, Work};
use crate::workspace::git::Git;

pub struct Repository {
    pub root: PathBuf,
    /// The two letters that `git status` gives each file that it lists.
    states: BTreeMap<PathBuf, String>,
    tracked: OnceCell<HashSet<PathBuf>>,
}

impl Repository {
    /// `None` if git cannot read it.
    pub(super) fn open(root: &Path) -> Option<Self> {
        let mut states = BTreeMap::new();
        for entry in Git::at(root).status().ok()? {
            let (state, name) = (entry.get(..2)?, entry.get(3..)?);
            // A folder is another repository, which speaks for itself, or is ignored.
            if !name.ends_with(b"/") && state != b"!!" {
                states.insert(root.join(name.to_path_lossy()), state.to_str_lossy().into());
            }
        }
        Some(Self {
            root: root.into(),
            states,
            tracked: OnceCell::new(),
        })
    }

    /// `None` if the last commit has the file as it is.
    pub(super) fn lacks(&self, file: &Path) -> Option<Unsaved> {
        match self.states.get(file).map(String::as_str) {
            Some("??") => Some(Unsaved::Untracked),
            // Bringing a deleted file back destroys nothing.
            Some(" D" | "D ") => None,
            Some(state) if state.ends_with([' ', 'D']) => Some(Unsaved::Staged),
            Some(_) => Some(Unsaved::Unstaged),
            None if self.tracked().contains(file) => None,
            None => Some(Unsaved::Ignored),
        }
    }

    fn tracked(&self) -> &HashSet<PathBuf> {
        self.tracked.get_or_init(|| self.paths(&["ls-files", "-z"]))
    }

    /// The tracked files that differ from the last commit.
    pub fn changed(&self) -> Vec<Work> {
        let mut work = self.listed_in(&self.root);
        work.retain(|it| it.kind.is_tracked());
        work
    }

    /// The changed and the untracked files in a folder.
    pub fn listed_in(&self, folder: &Path) -> Vec<Work> {
        let from_there = self.states.range(folder.to_owned()..).map(|(file, _)| file);
        let files = from_there.take_while(|it| it.starts_with(folder));
        files
            .filter_map(|it| Some(Work::new(it, self.lacks(it)?)))
            .collect()
    }

    /// Those of the changed files that the pathspecs stand for in `folder`.
    pub fn changed_at(&self, folder: &Path, pathspecs: &[String]) -> Vec<Work> {
        let named: HashSet<PathBuf> = self.files(folder, &[], pathspecs).collect();
        let mut work = self.changed();
        work.retain(|it| named.contains(&it.path));
        work
    }

    /// The files and whole folders there that are not tracked, whether or not they are ignored.
    pub fn others(&self, folder: &Path, pathspecs: &[String], spared: &[String]) -> Vec<PathBuf> {
        let mut options = vec!["--others", "--directory"];
        options.extend(spared.iter().flat_map(|pattern| ["--exclude", pattern]));
        self.files(folder, &options, pathspecs).collect()
    }

    /// The folders of those submodules there that are checked out.
    pub fn submodules(&self, folder: &Path, pathspecs: &[String]) -> Vec<PathBuf> {
        let all = self.files(folder, &[], pathspecs);
        all.filter(|it| it.join(".git").exists()).collect()
    }

    fn files(
        &self,
        folder: &Path,
        options: &[&str],
        pathspecs: &[String],
    ) -> impl Iterator<Item = PathBuf> {
        let mut args = [&["ls-files", "-z", "--full-name"], options, &["--"]].concat();
        args.extend(pathspecs.iter().map(String::as_str));
        let names = Git::at(folder).list(&args).unwrap_or_default();
        names.into_iter().map(|it| {
            self.root
                .join(it.trim_end_with(|c| c == '/').to_path_lossy())
        })
    }

    /// The commit of each entry, or of the one that is named, with its time in seconds.
    pub fn stashes(&self, entry: Option<&str>) -> Vec<(String, i64)> {
        let list = self.answer(&["log", "-g", "--format=%gd %H %ct", "refs/stash", "--"]);
        let mut stashes = Vec::new();
        for line in list.unwrap_or_default().lines() {
            if let [name, commit, time] = line.split(' ').collect::<Vec<_>>()[..]
                && entry.is_none_or(|it| it == name)
            {
                stashes.push((commit.to_owned(), time.parse().unwrap_or_default()));
            }
        }
        stashes
    }

    /// The work in a stash that is neither committed since nor, by the look of it, back on the disk.
    pub fn only_in(&self, stash: &str) -> Vec<Work> {
        let uncommitted = self.differing("HEAD", stash);
        let mut work = Vec::new();
        for file in self.stashed_files(stash, stash) {
            if !self.states.contains_key(&file) && (uncommitted.contains(&file) || !file.exists()) {
                work.push(Work::new(&file, Unsaved::Staged));
            }
        }
        work
    }

    /// What `snapshot`, a stash or a checkpoint, holds beyond the commit on which `stash` was made.
    pub fn stashed_files(&self, stash: &str, snapshot: &str) -> HashSet<PathBuf> {
        let mut files = self.differing(&format!("{stash}^"), snapshot);
        // The untracked files are in a third parent.
        files.extend(self.paths(&["ls-tree", "-rz", "--name-only", &format!("{snapshot}^3")]));
        files
    }

    fn differing(&self, old: &str, new: &str) -> HashSet<PathBuf> {
        self.paths(&[
            "diff-tree",
            "-r",
            "-z",
            "--name-only",
            "--diff-filter=d",
            old,
            new,
        ])
    }

    /// The files that a git command lists.
    fn paths(&self, args: &[&str]) -> HashSet<PathBuf> {
        let names = Git::at(&self.root).list(args).unwrap_or_default();
        names
            .iter()
            .map(|it| self.root.join(it.to_path_lossy()))
            .collect()
    }

    fn answer(&self, args: &[&str]) -> Option<String> {
        let bytes = Git::at(&self.root).ask(args, "").ok()?;
        Some(String::from_utf8_lossy(&bytes).into())
    }

    pub fn has_commit(&self, name: &str) -> bool {
        let commit = format!("{name}^{{commit}}");
        !name.starts_with('-') && self.answer(&["rev-parse", "--verify", &commit]).is_some()
    }

    pub fn bytes_in(&self, commit: &str, file: &Path) -> Option<Vec<u8>> {
        let name = file.strip_prefix(&self.root).ok()?.to_str()?;
        let blob = format!("{commit}:{}", name.replace('\\', "/"));
        Git::at(&self.root)
            .ask(&["cat-file", "blob", &blob], "")
            .ok()
    }

    pub(super) fn has_commits_that_no_remote_has(&self) -> bool {
        let first = self.answer(&["rev-list", "-1", "--all", "--not", "--remotes", "--tags"]);
        first.is_some_and(|it| !it.is_empty())
    }
}
