//! The repository that holds a run's checkpoints: the project's own, or the one that the old engine keeps beside its tasks.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::blobs::Blobs;
use super::conversion::{ATTRIBUTES, Conversion, Settings};
use super::git::{self, Git};
use super::snapshot::Blob;
use super::{
    HeadMove, Logged, ProjectPath, Provenance, Snapshot, State, Version, WorkingTree, commit_log,
};
use crate::disk::{self, Access};
use crate::sessions::{self, Machine};
use crate::trajectory::Checkpoint;

pub struct Repository {
    git: Git,
    /// Where its working tree lies in the project.
    pub top: ProjectPath,
    blobs: Arc<Blobs>,
}

impl Repository {
    pub(super) fn of_project(root: &Path) -> Self {
        Self::new(Git::at(root), ProjectPath::default())
    }

    /// The old engine's, which has one for each workspace.
    pub(super) fn shadow(root: &Path, folder: &ProjectPath, machine: &Machine) -> Option<Self> {
        let work_tree = dunce::canonicalize(folder.on_disk(root)).ok()?;
        let roots = machine.roots();
        let git_dir = roots
            .iter()
            .flat_map(|root| root.session_folders())
            .flat_map(|tasks| sessions::children(&tasks.with_file_name("checkpoints")))
            .map(|shadow| shadow.join(".git"))
            .find(|git_dir| work_tree_of(git_dir).as_ref() == Some(&work_tree))?;
        Some(Self::new(
            Git::with_git_dir(&work_tree, git_dir),
            folder.clone(),
        ))
    }

    fn new(git: Git, top: ProjectPath) -> Self {
        let blobs = Arc::new(Blobs::new(git.clone()));
        Self { git, top, blobs }
    }

    pub fn settings(&self) -> Result<Settings> {
        let entries = self
            .git
            .list(&["config", "-z", "--get-regexp", r"^core\."])?;
        Ok(Settings::of(&entries))
    }

    pub fn working_tree(&self) -> Result<WorkingTree> {
        WorkingTree::read(&self.git, &self.top)
    }

    pub fn commit(&self, name: &str) -> Result<Snapshot> {
        let mut snapshot = Snapshot::default();
        snapshot.add_commit(&self.git, &self.top, name)?;
        Ok(snapshot)
    }

    pub fn checkpoint(&self, checkpoint: &Checkpoint) -> Result<Snapshot> {
        let mut snapshot = self.commit(&checkpoint.hash)?;
        if checkpoint.is_only_head {
            return Ok(snapshot);
        }
        // A stash keeps the untracked files, if there were any, in a third parent.
        let parents = self
            .git
            .ask(&["rev-parse", &format!("{}^@", checkpoint.hash)], "")?;
        if let Some(untracked) = parents.to_str_lossy().lines().nth(2) {
            snapshot.add_commit(&self.git, &self.top, untracked)?;
        }
        Ok(snapshot)
    }

    pub fn version(&self, blob: &Blob, source: Provenance) -> Version {
        Version::of_blob(self.blobs.clone(), blob.id.clone(), blob.mode, source)
    }

    /// Without one, Cline cannot make the commit that holds uncommitted work.
    pub fn has_an_identity(&self) -> bool {
        self.git.ask(&["var", "GIT_COMMITTER_IDENT"], "").is_ok()
    }

    /// The hash and time of each commit that HEAD has gained since, newest first.
    pub fn commits_since(&self, time: Timestamp) -> Vec<(String, Timestamp)> {
        let since = format!("--max-age={}", time.as_second());
        let args = ["rev-list", "--timestamp", "--first-parent", &since, "HEAD"];
        let list = self.git.ask(&args, "").unwrap_or_default();
        let list = list.to_str_lossy();
        list.lines().filter_map(hash_and_time).collect()
    }

    /// The hash and time of each commit made here since, on any branch, newest first. `None` if git keeps no such record.
    pub fn reflog_of_commits(
        &self,
        since: Timestamp,
        head_then: &str,
    ) -> Option<Vec<(String, Timestamp)>> {
        let moves = self.head_moves();
        if moves.iter().all(|it| it.time > since) {
            return None;
        }
        let commits = moves.into_iter().filter(|it| it.is_a_commit);
        let newer = commits
            .take_while(|it| it.hash != head_then && it.time.as_second() >= since.as_second());
        Some(newer.map(|it| (it.hash, it.time)).collect())
    }

    /// Newest first.
    pub fn head_moves(&self) -> Vec<HeadMove> {
        commit_log::head_moves(&self.git).unwrap_or_default()
    }

    /// The commit that HEAD was when Cline took this checkpoint.
    pub fn head_at(&self, checkpoint: &Checkpoint) -> Option<String> {
        let name = if checkpoint.is_only_head {
            checkpoint.hash.clone()
        } else {
            format!("{}^", checkpoint.hash)
        };
        let hash = self.git.ask(&["rev-parse", "--verify", &name], "").ok()?;
        Some(hash.to_str_lossy().trim_end().into())
    }

    /// The commit at which HEAD and `other` parted.
    pub fn merge_base(&self, other: &str) -> Result<String> {
        let hash = self
            .git
            .ask(&["merge-base", "--end-of-options", "HEAD", other], "")?;
        anyhow::ensure!(
            !hash.is_empty(),
            "HEAD has no history in common with that; a shallow clone needs more of it"
        );
        Ok(hash.to_str_lossy().trim_end().into())
    }

    /// Each staged file, as the last commit has it and as the index does.
    pub fn staged(&self, index: Option<PathBuf>) -> Result<Vec<(ProjectPath, State, State)>> {
        let mut git = self.git.clone();
        git.index = index;
        let args = [
            "diff",
            "--cached",
            "--raw",
            "-z",
            "--no-renames",
            "--no-abbrev",
        ];
        let state = |mode, id| match Blob::new(mode, id) {
            Some(blob) => State::File(self.version(&blob, Provenance::LastCommit)),
            None => State::Missing,
        };
        let (entries, mut files) = (git.list(&args)?, Vec::new());
        // `:MODE MODE ID ID STATUS`, and then the path.
        for pair in entries.chunks_exact(2) {
            let facts = pair[0].to_str().unwrap_or_default();
            if let [old_mode, mode, old_id, id, _] = Vec::from_iter(facts.split(' '))[..]
                && let Some(path) = ProjectPath::new(&pair[1])
            {
                files.push((path, state(&old_mode[1..], old_id), state(mode, id)));
            }
        }
        Ok(files)
    }

    /// `selection` is the arguments of `git log` that choose the commits.
    pub fn log(&self, selection: &[&str]) -> Result<Vec<Logged>> {
        commit_log::read(&self.git, selection)
    }

    pub fn branch(&self) -> Option<String> {
        let names = self.git.ask(&["symbolic-ref", "--short", "HEAD"], "");
        Some(names.ok()?.to_str_lossy().trim_end().into())
    }

    /// The files that a commit changed.
    pub fn files_in(&self, commit: &str) -> Vec<ProjectPath> {
        let args = [
            "diff-tree",
            "-r",
            "-z",
            "--root",
            "--no-commit-id",
            "--name-only",
            commit,
        ];
        let names = self.git.list(&args).unwrap_or_default();
        names.into_iter().filter_map(ProjectPath::new).collect()
    }

    /// By the `.gitattributes` of `commit`, or else by those on disk.
    pub fn conversions<'p>(
        &self,
        paths: impl Iterator<Item = &'p ProjectPath>,
        commit: Option<&str>,
        settings: &Settings,
    ) -> Result<HashMap<ProjectPath, Conversion>> {
        let source = commit.map(|hash| format!("--source={hash}"));
        let mut args = vec!["check-attr", "--stdin", "-z"];
        args.extend(source.as_deref());
        args.extend(ATTRIBUTES);
        let output = self.git.ask(&args, self.as_input(paths))?;
        // Each answer is a path, an attribute and its value.
        let words: Vec<&[u8]> = output.split_str("\0").collect();
        let mut conversions = HashMap::default();
        for answers in words.chunks_exact(3 * ATTRIBUTES.len()) {
            let values = std::array::from_fn(|at| answers[3 * at + 2]);
            if let Some(path) = self.path_in_answer(answers[0]) {
                conversions.insert(path, Conversion::of(values, settings));
            }
        }
        Ok(conversions)
    }

    /// Those of `paths` that the `.gitignore` files in a snapshot ignore, with the user's other rules.
    ///
    /// The run may have changed the rules, so git is shown a folder that holds just those files.
    pub fn ignored_in<'p>(
        &self,
        snapshot: &Snapshot,
        ignored_now: &[ProjectPath],
        paths: impl Iterator<Item = &'p ProjectPath>,
    ) -> Result<HashSet<ProjectPath>> {
        let input = self.as_input(paths);
        if input.is_empty() {
            return Ok(HashSet::default());
        }
        let folder = tempfile::tempdir()?;
        let mut rules = Vec::new();
        for (path, blob) in snapshot
            .files
            .iter()
            .filter(|(path, _)| path.has_name(".gitignore"))
        {
            rules.push((path, self.version(blob, Provenance::Checkpoint).text()?));
        }
        // Some tools put a `.gitignore` into their own folder, which ignores itself and so is in no snapshot.
        for path in ignored_now
            .iter()
            .filter(|path| path.has_name(".gitignore"))
        {
            let on_disk = path.within(&self.top).map(|it| it.on_disk(&self.git.root));
            rules.push((path, on_disk.and_then(|it| std::fs::read(it).ok())));
        }
        for (path, text) in rules {
            if let Some((path, text)) = path.within(&self.top).zip(text) {
                disk::put(&path.on_disk(folder.path()), &text, Access::Owner)?;
            }
        }
        let git_dir = self.git.ask(&["rev-parse", "--absolute-git-dir"], "")?;
        let git_dir = git_dir.trim_ascii_end().to_path_lossy().into_owned();
        let args = ["check-ignore", "--no-index", "--stdin", "-z"];
        let output = Git::with_git_dir(folder.path(), git_dir).ask(&args, input)?;
        let entries = git::entries(&output);
        Ok(entries
            .iter()
            .filter_map(|it| self.path_in_answer(it))
            .collect())
    }

    /// With `./` in front, git takes no name for a pattern.
    fn as_input<'p>(&self, paths: impl Iterator<Item = &'p ProjectPath>) -> Vec<u8> {
        let inside = paths.filter_map(|path| path.within(&self.top));
        inside
            .flat_map(|path| [b"./", path.bytes(), b"\0"].concat())
            .collect()
    }

    fn path_in_answer(&self, answer: &[u8]) -> Option<ProjectPath> {
        Some(
            self.top
                .join(&ProjectPath::new(answer.strip_prefix(b"./")?)?),
        )
    }
}

/// From `SECONDS HASH`.
fn hash_and_time(line: &str) -> Option<(String, Timestamp)> {
    let (seconds, hash) = line.split_once(' ')?;
    Some((hash.into(), commit_log::time(seconds)?))
}

fn work_tree_of(git_dir: &Path) -> Option<PathBuf> {
    let config = std::fs::read_to_string(git_dir.join("config")).ok()?;
    let mut lines = config.lines();
    let named = lines.find_map(|line| line.trim().strip_prefix("worktree = "))?;
    dunce::canonicalize(named.trim_matches('"').replace(r"\\", r"\")).ok()
}
