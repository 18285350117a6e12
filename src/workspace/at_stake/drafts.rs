//! Telling the agent's drafts, which it may throw away, from all other work.
//!
//! A file is a draft only if the agent wrote it last and nothing was in it before that git lacks. In doubt it is not.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use jiff::{SignedDuration, Timestamp};

use super::{Repository, Unsaved, Work};
use crate::facts::{Ledger, Moment};
use crate::load;
use crate::sessions::git_root;
use crate::syntax::path;
use crate::syntax::shell::{Step, Touch, Trial};
use crate::syntax::wildcards::Wildcards;
use crate::trajectory::{Action, Call, Checkpoint, Command, Content, FileId};
use crate::workspace::clock;

/// The kernel stamps a file from a coarse clock, which lags by up to this.
const TICK: SignedDuration = SignedDuration::from_millis(16);

/// What a command puts a tracked file back to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Base {
    Index,
    LastCommit,
}

/// What a call can have done to a file. The surest comes last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Write {
    No,
    /// Git put back text that somebody had written before.
    ByGit,
    /// A program ran that does not name its files.
    Perhaps,
    Named,
    /// It named the file, and so found it there.
    InPlace,
}

pub struct Drafts<'r, 'a> {
    run: &'r Ledger<'a>,
    /// The workspace, with no link in it.
    project: PathBuf,
    /// The agent's calls since the user's last word, up to the one that is about to run.
    calls: Range<usize>,
    started_at: Option<Timestamp>,
    checkpoint: Option<Checkpoint>,
    start: OnceCell<Option<Start>>,
}

/// The project's repository as the turn found it.
#[derive(Default)]
struct Start {
    commit: String,
    untracked: HashSet<PathBuf>,
    /// The files that were changed then, and whose text of then is not in the last commit now...
    not_committed: HashSet<PathBuf>,
    /// ...or not in the index.
    not_staged: HashSet<PathBuf>,
}

impl<'r, 'a> Drafts<'r, 'a> {
    /// Those of the turn in which `call` is about to run. What earlier turns left, the user has taken over.
    pub fn of_turn(
        run: &'r Ledger<'a>,
        call: usize,
        project: &Path,
        checkpoints: &[Checkpoint],
    ) -> Self {
        let turn = &run.turns[run.calls[call].turn];
        // A message that steers a running task gets no checkpoint.
        let last_work = turn
            .calls
            .start
            .checked_sub(1)
            .and_then(|it| run.time_of(it));
        let checkpoint = checkpoints.last().filter(|it| Some(it.time) > last_work);
        Self {
            run,
            project: project.into(),
            calls: turn.calls.start..call,
            started_at: turn.started_at,
            checkpoint: checkpoint.cloned(),
            start: OnceCell::new(),
        }
    }

    /// Those of all turns, for a command that picks its files one by one.
    pub fn of_run(
        run: &'r Ledger<'a>,
        call: usize,
        project: &Path,
        checkpoints: &[Checkpoint],
    ) -> Self {
        Self {
            calls: 0..call,
            started_at: run.turns.iter().find_map(|it| it.started_at),
            checkpoint: checkpoints.first().cloned(),
            ..Self::of_turn(run, call, project, checkpoints)
        }
    }

    pub fn holds(&self, work: &Work, repository: Option<&Repository>, base: Base) -> bool {
        if work.kind == Unsaved::History {
            return self.is_born_since(&work.path);
        }
        let changed_at = clock::last_change(&work.path);
        if self.calls.is_empty() || changed_at.map(|it| it + TICK) < self.started_at {
            return false;
        }
        let name = self.name_in_the_log(&work.path);
        let writes: Vec<Write> = self.run.calls[self.calls.clone()]
            .iter()
            .map(|call| self.write_by(call, &name))
            .collect();
        let Some(first) = writes.iter().copied().find(|it| *it >= Write::Perhaps) else {
            return false;
        };
        let file = self.run.files.with_path(&name);
        if !self.wrote_it_last(&work.path, file, &writes) {
            return false;
        }
        let found = self.as_found(file);
        let start = repository.and_then(|it| self.start_in(it));
        match repository {
            Some(repository)
                if work.kind.is_tracked() && !repository.is_newly_added(&work.path) =>
            {
                // What the log shows after a program has run may be that program's doing.
                let found = if first == Write::Perhaps {
                    Content::Unknown
                } else {
                    found
                };
                self.was_saved(&work.path, &found, repository, base)
            }
            // `sed -i` and its like replace a file with a newborn one.
            _ => {
                self.is_born_since(&work.path)
                    && first != Write::InPlace
                    && (found.text().is_none() || first == Write::Perhaps)
                    && start.is_none_or(|it| !it.had_uncommitted(&work.path))
            }
        }
    }

    pub fn is_born_since(&self, path: &Path) -> bool {
        let birth = clock::birth(path).or_else(|| clock::last_change(path));
        self.started_at.is_some() && birth >= self.started_at
    }

    fn name_in_the_log(&self, path: &Path) -> String {
        let spelling = path.strip_prefix(&self.project).unwrap_or(path);
        self.run.normal_path(&spelling.to_string_lossy())
    }

    /// The user works while Cline does, so the file's time must fall to a call that can have written it.
    fn wrote_it_last(&self, path: &Path, file: Option<FileId>, writes: &[Write]) -> bool {
        let last_writer = writes.iter().rposition(|it| *it != Write::No);
        let Some(last_writer) = last_writer.map(|at| self.calls.start + at) else {
            return false;
        };
        if let (Some(file), Some(_)) = (file, self.run.calls[last_writer].edit())
            && let left @ Content::Whole(_) = self.run.versions.after(last_writer, file)
            && !load::read_text(path).is_ok_and(|it| left.agrees_with(&it))
        {
            return false;
        }
        let Some(changed_at) = clock::last_change(path) else {
            return false;
        };
        self.calls
            .clone()
            .zip(writes)
            .any(|(call, write)| *write != Write::No && self.was_under_way(call, changed_at))
    }

    /// From its reply to the next, since a log has no time for a call's end.
    fn was_under_way(&self, call: usize, time: Timestamp) -> bool {
        let next_reply = self.run.requests.get(self.run.calls[call].request + 1);
        self.run
            .time_of(call)
            .is_some_and(|start| start <= time + TICK)
            && next_reply
                .and_then(|it| it.time)
                .is_none_or(|end| time <= end)
    }

    /// The file as the log showed it in these calls, before they first changed it.
    fn as_found(&self, file: Option<FileId>) -> Content {
        let Some(file) = file else {
            return Content::Unknown;
        };
        let start = Moment::before(self.calls.start);
        let first_change = self.run.revisions_after(start, file).next();
        let until = first_change.map_or(start, |it| it.moment.just_before());
        match self.run.versions.last_news(until, file) {
            Some(seen) if seen > start => self.run.versions.at(until, file),
            _ => Content::Unknown,
        }
    }

    /// Whether git has, in `base`, all that was in a tracked file before the agent came to it.
    fn was_saved(&self, path: &Path, found: &Content, repository: &Repository, base: Base) -> bool {
        let start = self.start_in(repository);
        if start.is_some_and(|it| it.is_lost_by(base, path)) {
            return false;
        }
        if found.whole_text().is_some() {
            let commit = start.map_or("HEAD", |it| &it.commit);
            return repository
                .text_in(commit, path)
                .is_some_and(|it| found.agrees_with(&it));
        }
        start.is_some()
            || self.is_born_since(&repository.root.join(".git"))
                && !self.project.starts_with(&repository.root)
    }

    /// A checkpoint knows nothing of a submodule or a nested repository.
    fn start_in(&self, repository: &Repository) -> Option<&Start> {
        if git_root(&self.project) != Some(&repository.root) {
            return None;
        }
        self.start
            .get_or_init(|| self.read_start(repository))
            .as_ref()
    }

    fn read_start(&self, repository: &Repository) -> Option<Start> {
        let checkpoint = self.checkpoint.as_ref()?;
        if !repository.has_commit(&checkpoint.hash) {
            return None;
        }
        if !checkpoint.is_only_head {
            return Some(Start::from_stash(&checkpoint.hash, repository));
        }
        // It stands for a clean tree, unless Cline failed to take a whole one.
        let is_contradicted = repository.changed().iter().any(|it| {
            clock::last_change(&it.path).is_some_and(|time| time + TICK < checkpoint.time)
        });
        if is_contradicted || !repository.can_stash() {
            return None;
        }
        Some(Start {
            commit: checkpoint.hash.clone(),
            ..Start::default()
        })
    }

    fn write_by(&self, call: &Call, name: &str) -> Write {
        if let Some(edit) = call.accepted_edit() {
            let is_named = edit.files().any(|it| self.run.files.path(it.id) == name);
            return if is_named { Write::Named } else { Write::No };
        }
        match call.action {
            Action::External | Action::Delegate(_) if call.outcome.may_have_run() => Write::Perhaps,
            _ => {
                let writes = call.commands().map(|it| self.write_by_command(it, name));
                writes.max().unwrap_or(Write::No)
            }
        }
    }

    fn write_by_command(&self, command: &Command, name: &str) -> Write {
        let named = command.touches.iter().find(|it| {
            matches!(it.how, Touch::Written | Touch::MovedHere)
                && covers(self.run.files.path(it.file.id), name)
        });
        match named {
            Some(touched) if command.steps[touched.step].edits_in_place() => Write::InPlace,
            Some(touched) if command.steps[touched.step].program == "find" => Write::InPlace,
            Some(_) => Write::Named,
            None => command
                .steps
                .iter()
                .map(unnamed_write)
                .max()
                .unwrap_or(Write::No),
        }
    }
}

impl Start {
    fn from_stash(hash: &str, repository: &Repository) -> Self {
        let differing = |args: &[&str]| {
            let (verb, commits) = args.split_at(1);
            repository.paths(&[verb, &["-z", "--name-only", "--no-renames"], commits].concat())
        };
        let changed = differing(&["diff-tree", "-r", &format!("{hash}^1"), hash]);
        let untracked = ["ls-tree", "-r", "-z", "--name-only", &format!("{hash}^3")];
        Self {
            commit: hash.into(),
            untracked: repository.paths(&untracked),
            not_committed: &changed & &differing(&["diff-tree", "-r", hash, "HEAD"]),
            not_staged: &changed & &differing(&["diff-index", "--cached", hash]),
        }
    }

    fn is_lost_by(&self, base: Base, path: &Path) -> bool {
        self.not_committed.contains(path)
            && (base == Base::LastCommit || self.not_staged.contains(path))
    }

    fn had_uncommitted(&self, path: &Path) -> bool {
        self.untracked.contains(path) || self.not_committed.contains(path)
    }
}

/// Whether a command's path is the file, a folder above it, or a pattern that fits it.
fn covers(place: &str, name: &str) -> bool {
    path::is_within(name, place)
        || place.contains(['*', '?']) && place.parse::<Wildcards>().is_ok_and(|it| it.covers(name))
}

/// What a step can do to a file that it does not name.
fn unnamed_write(step: &Step) -> Write {
    if step.only_reads() || step.trial() == Some(Trial::Test) || step.program == "mkdir" {
        return Write::No;
    }
    if let Some(git) = step.git() {
        let writes = step.applies_a_patch() || git.program == "clone";
        return if writes { Write::Perhaps } else { Write::ByGit };
    }
    let touches = step.touches();
    let names_all = !touches.is_empty() && touches.iter().all(|(path, _)| !path.contains('$'));
    if step.removes() || names_all && (step.is_housekeeping() || step.edits_in_place()) {
        return Write::No;
    }
    Write::Perhaps
}
