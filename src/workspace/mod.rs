//! What git and the disk say of a run: what a file was when the run or a turn began, and what has changed since.
//!
//! It only reads. Of a log it takes only hashes and times, and it looks only in the project that the user stands in.

pub mod at_stake;
mod changes;
mod clock;
mod git;
mod snapshot;

use std::fmt;
use std::path::{Path, PathBuf};

pub use changes::{Doer, FileChange};
pub use snapshot::{Mode, Snapshot, Version};

use self::clock::Clock;
use self::git::Git;
use crate::facts::Ledger;
use crate::sessions::{self, Machine};
use crate::syntax::path;
use crate::trajectory::{Engine, FileId};

pub struct Workspace<'r, 'a> {
    run: &'r Ledger<'a>,
    git: Git,
    clock: Clock,
    /// Where the user stands.
    here: PathBuf,
    /// The session's own folder, from the root. Empty if it is the root.
    folder: PathBuf,
}

/// What a version of a file was taken from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Checkpoint,
    /// A checkpoint that lacks what was not committed.
    LastCommit,
    Log(Unseen),
}

/// Why the log alone must decide.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unseen {
    Elsewhere,
    NoGit,
    NoCheckpoint,
}

impl<'r, 'a> Workspace<'r, 'a> {
    pub fn of(run: &'r Ledger<'a>, machine: &Machine) -> Result<Self, Unseen> {
        let named = run
            .session
            .workspace()
            .filter(|it| path::is_local(it))
            .ok_or(Unseen::Elsewhere)?;
        let here = dunce::canonicalize(&machine.current_dir).map_err(|_| Unseen::Elsewhere)?;
        let project = sessions::git_root(&here).unwrap_or(&here);
        let folder = dunce::canonicalize(named).map_err(|_| Unseen::Elsewhere)?;
        let is_here = here.starts_with(&folder)
            || sessions::in_each_worktree(project)
                .iter()
                .any(|it| folder.starts_with(it));
        let git = match run.session.engine {
            _ if !is_here => return Err(Unseen::Elsewhere),
            Engine::New => Git::at(sessions::git_root(&folder).ok_or(Unseen::NoGit)?),
            Engine::Old => shadow_of(&folder, machine).ok_or(Unseen::NoCheckpoint)?,
        };
        // The user may stand in a project below the folder that the log names.
        if run.session.engine == Engine::New
            && !sessions::in_each_worktree(project).contains(&git.root)
        {
            return Err(Unseen::Elsewhere);
        }
        let folder = folder
            .strip_prefix(&git.root)
            .unwrap_or(Path::new(""))
            .into();
        Ok(Self {
            run,
            clock: Clock::of(run).ok_or(Unseen::NoCheckpoint)?,
            git,
            folder,
            here,
        })
    }

    pub fn root(&self) -> &Path {
        &self.git.root
    }

    /// The last checkpoint that was taken before this call.
    pub fn checkpoint_before(&self, call: usize) -> Option<Snapshot> {
        let all = &self.run.session.checkpoints;
        let mut placed = all.iter().map(|it| (it, self.clock.calls_before(it.time)));
        let (checkpoint, calls_before) = placed.rfind(|(_, calls_before)| *calls_before <= call)?;
        // A commit that is older than the run lacks what the run had changed by then.
        let is_stale = checkpoint.is_only_head
            && checkpoint.hash == all[0].hash
            && self
                .run
                .revisions
                .first()
                .is_some_and(|it| it.moment.call < calls_before);
        if is_stale {
            return None;
        }
        Some(Snapshot {
            calls_before,
            ..Snapshot::of(&self.git, &checkpoint.hash, checkpoint.is_only_head)?
        })
    }

    /// The project as this call found it, if nothing had changed it since the checkpoint.
    pub fn as_found_by(&self, call: usize) -> Result<Snapshot, Unseen> {
        let calls = &self.run.calls;
        let first_work = (call..calls.len())
            .find(|&at| calls[at].may_have_changed_files())
            .unwrap_or(calls.len());
        let snapshot = self
            .checkpoint_before(first_work)
            .ok_or(Unseen::NoCheckpoint)?;
        let is_current = calls
            .get(snapshot.calls_before..call)
            .unwrap_or_default()
            .iter()
            .all(|it| !it.may_have_changed_files());
        is_current.then_some(snapshot).ok_or(Unseen::NoCheckpoint)
    }

    pub fn read(&self, snapshot: &Snapshot, path: &str) -> Option<Version> {
        snapshot.read(&self.git, [path]).remove(path)
    }

    /// The path from the root, as git spells it, of a file that the log names.
    pub fn path_of(&self, file: FileId) -> Option<String> {
        let spelling = self.run.path_in_project(file).replace('\\', "/");
        let joined = path::join(&self.folder.to_string_lossy().replace('\\', "/"), &spelling);
        Some(path::normalise(&joined, path::Style::Unix))
            .filter(|it| !path::is_absolute(it) && !it.starts_with(".."))
    }

    /// The path from the root of a file that the user names, which may have gone.
    pub fn path_from_here(&self, file: &Path) -> Option<String> {
        let slashed = |path: &Path| path.to_string_lossy().replace('\\', "/");
        let [whole, root] = [&self.here.join(file), self.root()]
            .map(|it| path::normalise(&slashed(it), path::Style::Unix));
        Some(whole.strip_prefix(&root)?.strip_prefix('/')?.into())
    }

    /// Whether the disk or the run's first checkpoint has such a file.
    pub fn has_ever_had(&self, path: &str) -> bool {
        self.root().join(path).is_file()
            || self
                .as_found_by(0)
                .is_ok_and(|it| it.files.contains_key(path))
    }

    pub fn ignores(&self, path: &str) -> bool {
        self.git
            .ask(&["check-ignore", "--stdin", "-z"], &format!("./{path}\0"))
            .is_some()
    }

    /// The log's name for a path from the root.
    pub fn spelling_of(&self, path: &str) -> String {
        let up = "../".repeat(self.folder.components().count());
        match Path::new(path).strip_prefix(&self.folder) {
            Ok(inside) => inside.to_string_lossy().replace('\\', "/"),
            Err(_) => up + path,
        }
    }

    pub fn file_at(&self, path: &str) -> Option<FileId> {
        self.run
            .files
            .with_path(&self.run.normal_path(&self.spelling_of(path)))
    }
}

/// The old engine keeps a repository for each workspace, beside its tasks.
fn shadow_of(folder: &Path, machine: &Machine) -> Option<Git> {
    let roots = machine.roots();
    let tasks = roots.iter().flat_map(|root| root.session_folders());
    let mut shadows = tasks
        .flat_map(|it| sessions::children(&it.with_file_name("checkpoints")))
        .map(|it| it.join(".git"));
    let is_for_it = |shadow: &PathBuf| {
        let config = std::fs::read_to_string(shadow.join("config")).unwrap_or_default();
        let named = config
            .lines()
            .find_map(|line| line.trim().strip_prefix("worktree = "));
        named
            .and_then(|it| dunce::canonicalize(it.trim_matches('"').replace(r"\\", r"\")).ok())
            .is_some_and(|it| it == folder)
    };
    Some(Git::in_shadow(folder, shadows.find(is_for_it)?))
}

impl fmt::Display for Unseen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Elsewhere => "this is not the session's workspace",
            Self::NoGit => "the workspace is no git repository",
            Self::NoCheckpoint => "git has no checkpoint of the session",
        })
    }
}
