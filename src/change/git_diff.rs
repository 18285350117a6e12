//! What is staged, or what a branch has gained, whoever changed it.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use anyhow::{Context, Result};
use foldhash::HashMap;
use jiff::{SignedDuration, Timestamp};

use super::{Author, FileChange};
use crate::sessions::Machine;
use crate::workspace::{HeadMove, Logged, ProjectPath, Provenance, Repository, State, Workspace};

/// Work is not expected to lie uncommitted for longer while other commits are made.
const MAX_WAIT_FOR_A_COMMIT: SignedDuration = SignedDuration::from_hours(30 * 24);

/// Git keeps whole seconds, and a file's time may be as coarse.
pub const SLACK: SignedDuration = SignedDuration::from_secs(1);

pub struct GitDiff {
    pub workspace: Workspace,
    /// Sorted by path.
    pub files: Vec<FileChange>,
    /// Oldest first.
    pub commits: Vec<Logged>,
    repository: Repository,
    head_moves: OnceLock<Vec<HeadMove>>,
}

impl GitDiff {
    /// What the next commit would hold. A git hook is told which index that is made from.
    pub fn staged(machine: &Machine) -> Result<Self> {
        let mut diff = Self::empty(machine).context("--staged needs a git repository")?;
        let index = machine.var("GIT_INDEX_FILE");
        let index = index.map(|it| diff.workspace.root.join(it));
        for (path, before, after) in diff.repository.staged(index)? {
            diff.files
                .push(FileChange::new(path, Author::Run, before, after));
        }
        diff.files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(diff)
    }

    /// From the commit at which HEAD and `base` parted, to the working files.
    pub fn since_the_merge_base(base: &str, machine: &Machine) -> Result<Self> {
        let mut diff = Self::empty(machine).context("--base needs a git repository")?;
        let repository = &diff.repository;
        let merge_base = repository.merge_base(base)?;
        let commit = repository.commit(&merge_base)?;
        let (tree, settings) = (repository.working_tree()?, repository.settings()?);
        let paths: BTreeSet<&ProjectPath> =
            commit.differences(&tree.index).chain(&tree.dirty).collect();
        let conversions = repository.conversions(paths.iter().copied(), None, &settings)?;
        for path in paths {
            let after = diff.workspace.on_disk(path);
            let before = match commit.files.get(path) {
                Some(blob) => {
                    let conversion = conversions.get(path).copied().unwrap_or_default();
                    conversion.undo(repository.version(blob, Provenance::LastCommit), &after)
                }
                None => State::Missing,
            };
            let is_sparse = after.is_missing() && tree.unwatched.contains(path);
            if !is_sparse && !before.is_same_as(&after) {
                diff.files
                    .push(FileChange::new(path.clone(), Author::Run, before, after));
            }
        }
        diff.commits =
            repository.log(&["--reverse", "--name-only", &format!("{merge_base}..HEAD")])?;
        Ok(diff)
    }

    fn empty(machine: &Machine) -> Option<Self> {
        let workspace = Workspace::around(&machine.current_dir, machine)?;
        Some(Self {
            repository: workspace.own_repository()?,
            workspace,
            files: Vec::new(),
            commits: Vec::new(),
            head_moves: OnceLock::new(),
        })
    }

    pub fn position_of(&self, path: &ProjectPath) -> Option<usize> {
        self.files.binary_search_by(|it| it.path.cmp(path)).ok()
    }

    /// No session that ended before this is asked whether it had a part.
    pub fn horizon(&self) -> Timestamp {
        let head = self.repository.log(&["--max-count=1", "HEAD"]);
        let commits = head.iter().flatten().chain(&self.commits);
        let oldest = commits.map(|it| it.authored).min();
        oldest
            .and_then(|it| it.checked_sub(MAX_WAIT_FOR_A_COMMIT).ok())
            .unwrap_or(Timestamp::MIN)
    }

    /// For each of the files, by its position, when it was committed on any branch, earliest first.
    pub fn commit_times(&self, since: Timestamp) -> HashMap<usize, Vec<Timestamp>> {
        let since = format!("--max-age={}", since.as_second().max(0));
        let commits = self
            .repository
            .log(&["--name-only", &since, "--branches", "HEAD"]);
        let mut times: HashMap<usize, Vec<Timestamp>> = HashMap::default();
        for commit in commits.unwrap_or_default() {
            for at in commit.files.iter().filter_map(|it| self.position_of(it)) {
                times.entry(at).or_default().push(commit.authored);
            }
        }
        times.values_mut().for_each(|it| it.sort_unstable());
        times
    }

    fn head_moves(&self) -> &[HeadMove] {
        self.head_moves.get_or_init(|| self.repository.head_moves())
    }

    /// Whether the file's time is only that of a checkout or a rebase, and so tells nothing of who changed it.
    pub fn was_written_by_git(&self, path: &ProjectPath) -> bool {
        let written = self.workspace.last_change(path);
        let mut moves = self.head_moves().iter().filter(|it| !it.is_a_commit);
        written
            .is_some_and(|written| moves.any(|it| it.time.duration_since(written).abs() <= SLACK))
    }

    /// The first commit that was made here after this time, if it is one of the diff's.
    pub fn next_commit(&self, after: Timestamp) -> Option<&Logged> {
        // Staged work has no commits, and then the reflog is not worth a call of git.
        if self.commits.is_empty() {
            return None;
        }
        let mut moves = self.head_moves().iter();
        let next = moves.rfind(|it| it.is_a_commit && after.duration_since(it.time) < SLACK)?;
        self.commits.iter().find(|it| it.authored == next.authored)
    }

    /// `None` if no branch is checked out.
    pub fn branch(&self) -> Option<String> {
        self.repository.branch()
    }
}
