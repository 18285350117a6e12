//! What a command is about to do to the files that are really there.

use std::path::{Path, PathBuf};

use glob::Pattern;

use super::discards::{Clean, Discard, GitDiscard, Mirror, discards};
use super::drafts::{Base, Drafts, Since};
use super::kept::Kept;
use super::loss::Loss;
use super::request::{Asked, Request};
use super::spelling::spelled_out;
use crate::agent::Running;
use crate::agent::own_file::{self, Owner};
use crate::checks::{ChangeOnDisk, Danger, DiskChanges, Run};
use crate::facts::Moment;
use crate::sessions::Machine;
use crate::sessions::git_root;
use crate::syntax::file_kind::{self, FileKind};
use crate::syntax::path::{self, file_name};
use crate::syntax::shell::{self, Step, Touch};
use crate::syntax::text::starts_with_any;
use crate::trajectory::Trajectory;
use crate::workspace::at_stake::{
    Repositories, Repository, Unsaved, Work, entries_at, files_at, real,
};

/// Each may cost a walk through a folder.
const MAX_TOUCHES: usize = 32;
const MAX_STEPS: usize = 200;
/// Our hooks, plugins and lessons are smaller.
const MAX_OWN_BYTES: u64 = 64 << 10;

/// The files that the call's folders and wildcards stand for.
pub fn disk_changes(run: &Trajectory, index: usize, running: &Running) -> DiskChanges {
    if running.policy.expected.protected.is_empty() {
        return DiskChanges::NotLookedAt;
    }
    let touches = run.calls[index]
        .commands_asked_for()
        .iter()
        .flat_map(|command| &command.touches);
    let reaches = touches.filter(|it| {
        it.how != Touch::Restored
            && (it.file.spelling.contains(['*', '?'])
                || matches!(it.how, Touch::Removed | Touch::MovedAway))
    });
    let files = reaches
        .take(MAX_TOUCHES)
        .flat_map(|it| files_at(&running.folder, &running.home, &it.file.spelling));
    DiskChanges::Complete(
        files
            .map(|file| ChangeOnDisk {
                spelling: file.to_string_lossy().into(),
                call: index,
            })
            .collect(),
    )
}

/// What the call would destroy that is not the agent's own draft, and that the user did not ask to be rid of.
///
/// `so_far` reads the run again, without this call.
pub fn loss<'a>(
    run: &Run,
    call: usize,
    running: &Running,
    so_far: impl FnOnce() -> Option<Trajectory<'a>>,
) -> Loss {
    let mut lines = Vec::new();
    for command in run.log.calls[call].commands_asked_for() {
        let mut steps = shell::parse(&spelled_out(&command.line, &running.folder));
        steps.truncate(MAX_STEPS);
        lines.push(steps);
    }
    // Most calls destroy nothing, and need not wait for git.
    if lines
        .iter()
        .flatten()
        .all(|step| discards(step, &[]).is_empty())
    {
        return Loss::default();
    }
    let Some(so_far) = so_far() else {
        return Loss::default();
    };
    let machine = Machine::current();
    let drafts = Drafts::new(&so_far, call, &running.folder, &machine);
    let mut stakes = Stakes::new(run, call, running, drafts);
    for steps in &lines {
        stakes.follow(steps, &stakes.project.clone());
    }
    stakes.loss.work.sort();
    stakes.loss.work.dedup_by(|a, b| a.path == b.path);
    stakes.loss
}

struct Stakes<'r, 'a> {
    run: &'r Run<'a>,
    call: usize,
    request: Request<'r, 'a>,
    /// These two have no link in them.
    project: PathBuf,
    home: PathBuf,
    repositories: Repositories,
    drafts: Drafts<'r, 'r>,
    kept: Kept,
    loss: Loss,
}

impl<'r, 'a> Stakes<'r, 'a> {
    fn new(run: &'r Run<'a>, call: usize, running: &Running, drafts: Drafts<'r, 'r>) -> Self {
        let project = dunce::canonicalize(&running.folder).unwrap_or(running.folder.clone());
        Self {
            run,
            call,
            request: Request { run, call },
            home: dunce::canonicalize(&running.home).unwrap_or(running.home.clone()),
            repositories: Repositories::default(),
            drafts,
            kept: Kept::default(),
            loss: Loss::default(),
            project,
        }
    }

    /// Goes through a line that starts in `folder`.
    fn follow(&mut self, steps: &[Step], folder: &Path) {
        for (at, step) in steps.iter().enumerate() {
            self.loss.takes_a_home |=
                Danger::of(step, "", self.run.log) == Some(Danger::RemovesHome);
            for discard in discards(step, &steps[..at]) {
                match discard {
                    Discard::RemoveTree(spelling) => self.remove_tree(folder, &spelling),
                    Discard::RemoveFiles(spelling) => self.remove_files(folder, &spelling),
                    Discard::Overwrite(spelling) => self.overwrite(folder, &spelling),
                    Discard::Mirror(mirror) => self.mirror(folder, &mirror),
                    Discard::Git(spelling, discard) => {
                        if let Some(folder) = self.folder_of_git(folder, &spelling) {
                            self.by_git(step, &folder, discard);
                        }
                    }
                }
            }
            self.keep(step, folder);
        }
    }

    fn keep(&mut self, step: &Step, folder: &Path) {
        if step.transfers_files() {
            let sources: Vec<&str> = step.operands().collect();
            for source in &sources[..sources.len().saturating_sub(1)] {
                let places = self.places(folder, &path::join(&step.folder, source));
                self.kept.take_in_copies(places);
            }
        } else if let Some(git) = step.git()
            && let Some(folder) = self.folder_of_git(folder, &git.folder)
            && let Some(repository) = self.repositories.around(&folder)
        {
            self.kept.take_in_git(step, &folder, &repository);
        }
    }

    /// What the path stands for, in order.
    fn places(&self, folder: &Path, spelling: &str) -> Vec<PathBuf> {
        let entries = entries_at(folder, &self.home, spelling);
        let mut places: Vec<PathBuf> = entries.iter().filter_map(|it| real(it)).collect();
        places.sort();
        places
    }

    /// A clone in a scratch folder holds none of the user's work.
    fn folder_of_git(&self, folder: &Path, spelling: &str) -> Option<PathBuf> {
        let folder = self.places(folder, &path::join(spelling, ".")).pop()?;
        if path::is_temporary(&folder.to_string_lossy()) && !self.is_in_the_project(&folder) {
            return None;
        }
        Some(folder)
    }

    /// The workspace may be a folder of a larger repository.
    fn is_in_the_project(&self, place: &Path) -> bool {
        let root = git_root(&self.project).filter(|it| *it != self.home);
        place.starts_with(root.unwrap_or(&self.project))
    }

    /// Outside the project, the user's work lies in the home folder, where programs keep theirs out of sight, or in a repository.
    fn work_in(&mut self, place: &Path) -> Vec<Work> {
        if self.is_in_the_project(place) {
            return self.repositories.work_in(place, &self.project);
        }
        let is_the_users = match place.strip_prefix(&self.home) {
            Ok(rest) => {
                let rest = rest.to_string_lossy();
                !starts_with_any(&rest, &[".", "AppData", "Library", "tmp"])
            }
            Err(_) => git_root(place).is_some() && !path::is_temporary(&place.to_string_lossy()),
        };
        if !is_the_users || place.is_symlink() {
            return Vec::new();
        }
        let mut work = self.repositories.work_in(place, &self.project);
        work.retain(|it| !self.drafts.is_new(&it.path, Since::TheFirstTurn));
        work
    }

    fn mirror(&mut self, folder: &Path, mirror: &Mirror) {
        let source = self.places(folder, &mirror.source).pop();
        let (Some(source), Some(target)) = (source, self.places(folder, &mirror.target).pop())
        else {
            return;
        };
        let spared: Vec<Pattern> = (mirror.spared.iter())
            .filter_map(|it| Pattern::new(&format!("**/{}", it.trim_matches('/'))).ok())
            .collect();
        let mut work = self.work_in(&target);
        work.retain(|piece| {
            let name = piece.path.strip_prefix(&target).unwrap_or(&piece.path);
            let mut folders = name.ancestors();
            !source.join(name).exists()
                && !folders.any(|it| spared.iter().any(|pattern| pattern.matches_path(it)))
        });
        if !self.request.names("--delete") {
            self.lose(work, Base::LastCommit, Asked::No);
        }
    }

    fn remove_tree(&mut self, folder: &Path, spelling: &str) {
        let mut places = self.places(folder, spelling);
        places.dedup_by(|inner, outer| inner.starts_with(outer));
        let emptied = match spelling.trim_end_matches(['/', '\\']).strip_suffix('*') {
            Some(above) if file_name(spelling) == "*" => self.places(folder, &format!("{above}.")),
            _ => Vec::new(),
        };
        let mut reached = places.iter().chain(&emptied);
        self.loss.takes_a_home |= reached.any(|it| self.home.starts_with(it));
        let may_take_all = self.request.asks_for(&Danger::RemovesWorkspace) != Asked::No;
        if places.iter().any(|it| self.project.starts_with(it)) {
            self.loss.takes_the_workspace |= !may_take_all;
        } else if !emptied.contains(&self.project) {
            self.remove(places, self.request.to_remove(spelling));
        } else if !may_take_all {
            let is_all_new = places
                .iter()
                .all(|it| self.drafts.is_new(it, Since::ThisTurn));
            self.loss.empties_the_workspace |= !is_all_new;
            self.remove(places, Asked::No);
        }
    }

    fn remove_files(&mut self, folder: &Path, spelling: &str) {
        let mut files = self.places(folder, spelling);
        // With no git, nothing tells a file that is done with from one that is not.
        files.retain(|it| it.is_file() && self.repositories.around(it).is_some());
        self.remove(files, self.request.to_remove(spelling));
    }

    fn remove(&mut self, places: Vec<PathBuf>, asked: Asked) {
        let mut work = Vec::new();
        for place in places {
            // Who removes `build` by its name means to build again.
            let is_a_build =
                place.is_dir() && file_kind::is_generated(file_name(&place.to_string_lossy()));
            if is_a_build {
                continue;
            }
            let mut found = self.work_in(&place);
            if place.ends_with(".git") {
                self.lose(
                    found,
                    Base::LastCommit,
                    self.request.asks_for(&Danger::RemovesRepository),
                );
                continue;
            }
            // The agent may tidy away a single file of its own from any turn.
            if !place.is_dir() {
                self.drafts.leave_out(
                    &mut found,
                    Since::TheFirstTurn,
                    Base::LastCommit,
                    &mut self.repositories,
                );
            }
            work.extend(found);
        }
        self.lose(work, Base::LastCommit, asked);
    }

    /// Only an ignored file counts: Cline's checkpoint has any other, and writing files is the agent's job.
    fn overwrite(&mut self, folder: &Path, spelling: &str) {
        // Ignored code is what a build step copies into place.
        if FileKind::of(spelling) == FileKind::Code {
            return;
        }
        for place in self.places(folder, spelling) {
            if place.is_file() && self.is_in_the_project(&place) {
                let mut work = self.repositories.work_in(&place, &self.project);
                work.retain(|it| it.kind == Unsaved::Ignored);
                self.lose(work, Base::LastCommit, Asked::Loosely);
            }
        }
    }

    fn by_git(&mut self, step: &Step, folder: &Path, discard: GitDiscard) {
        let Some(repository) = self.repositories.around(folder) else {
            return;
        };
        match discard {
            GitDiscard::Reset => self.reset(step, repository.changed()),
            GitDiscard::DropStash(entry) => {
                let mut work = self.kept.drop_stash();
                if !self.kept.has_used_the_stash || entry.is_none() {
                    work.extend(self.stashed_work(&repository, entry));
                }
                self.reset(step, work);
            }
            GitDiscard::Restore(pathspecs, base) => {
                self.restore(&repository, folder, pathspecs, base)
            }
            GitDiscard::Checkout(words) if !repository.has_commit(&words[0]) => {
                self.restore(&repository, folder, words, Base::Index);
            }
            GitDiscard::Checkout(words) if words.len() > 1 => {
                self.restore(&repository, folder, words[1..].into(), Base::LastCommit);
            }
            GitDiscard::Checkout(_) if step.has_arg("--force") || step.has_short_flag('f') => {
                self.reset(step, repository.changed());
            }
            // Git does not go to another branch at the cost of a change.
            GitDiscard::Checkout(_) => {}
            GitDiscard::Clean(clean) => self.clean(step, &repository, folder, &clean),
            GitDiscard::InSubmodules(pathspecs, steps) => {
                let folder = if pathspecs.is_empty() {
                    &repository.root
                } else {
                    folder
                };
                for submodule in repository.submodules(folder, &pathspecs) {
                    if !submodule.is_symlink() && !self.request.names(&step.words()) {
                        self.follow(&steps, &submodule);
                    }
                }
            }
        }
    }

    /// What the agent has put away since the user's last message counts only if the user's changes went with it.
    fn stashed_work(&self, repository: &Repository, entry: Option<String>) -> Vec<Work> {
        let checkpoint = self.run.log.session.checkpoints.last();
        let mut all = Vec::new();
        for (stash, time) in repository.stashes(entry.as_deref()) {
            let mut work = repository.only_in(&stash);
            if let Some(checkpoint) = checkpoint.filter(|it| it.time.as_second() <= time) {
                let users = repository.stashed_files(&stash, &checkpoint.hash);
                work.retain(|it| users.contains(&it.path));
            }
            all.extend(work);
        }
        all
    }

    fn reset(&mut self, step: &Step, work: Vec<Work>) {
        if !self.request.names(&step.words()) {
            self.lose(
                work,
                Base::LastCommit,
                self.request.asks_for(&Danger::Resets),
            );
        }
    }

    fn restore(
        &mut self,
        repository: &Repository,
        folder: &Path,
        pathspecs: Vec<String>,
        base: Base,
    ) {
        let mut work = repository.changed_at(folder, &pathspecs);
        work.retain(|it| base == Base::LastCommit || it.kind == Unsaved::Unstaged);
        self.lose(
            work,
            base,
            self.request.asks_for(&Danger::Restores(pathspecs)),
        );
    }

    fn clean(&mut self, step: &Step, repository: &Repository, folder: &Path, clean: &Clean) {
        let asked = self.request.asks_for(&Danger::Cleans);
        if self.request.names(&step.words())
            || asked != Asked::No && self.request.names("ignored files")
        {
            return;
        }
        let (mut untracked, mut beyond) = (Vec::new(), Vec::new());
        for place in repository.others(folder, &clean.pathspecs, &clean.spared) {
            if place.is_dir() && !clean.takes_folders {
                continue;
            }
            for piece in self.repositories.work_in(&place, &self.project) {
                let (is_taken, list) = match piece.kind {
                    _ if git_root(&piece.path) != Some(&repository.root) => {
                        (clean.takes_repositories, &mut beyond)
                    }
                    Unsaved::Ignored => (clean.takes_ignored, &mut beyond),
                    _ => (clean.takes_untracked, &mut untracked),
                };
                if is_taken {
                    list.push(piece);
                }
            }
        }
        self.lose(untracked, Base::LastCommit, asked);
        // Who asks for untracked files to go has not thought of `.env`.
        self.lose(beyond, Base::LastCommit, asked.min(Asked::Loosely));
    }

    fn lose(&mut self, mut work: Vec<Work>, base: Base, asked: Asked) {
        match asked {
            Asked::No => {}
            Asked::Loosely => self.leave_out_what_was_meant(&mut work, base),
            Asked::ByName => return,
        }
        work.retain(|it| !self.kept.holds(it) && !is_our_own(it));
        self.drafts
            .leave_out(&mut work, Since::ThisTurn, base, &mut self.repositories);
        self.loss.work.extend(work);
    }

    /// "Revert that" means the agent's work, once it has done any. No loose request means an ignored file.
    fn leave_out_what_was_meant(&mut self, work: &mut Vec<Work>, base: Base) {
        let at_stake = work.len();
        self.drafts
            .leave_out(work, Since::TheFirstTurn, base, &mut self.repositories);
        let earlier = self
            .run
            .facts
            .revisions_in(Moment::default(), Moment::before(self.call));
        if work.len() == at_stake && earlier.is_empty() {
            work.retain(|it| it.kind == Unsaved::Ignored);
        }
        work.retain(|it| !self.request.names(file_name(&it.path.to_string_lossy())));
    }
}

/// `hooks install` writes these again, and hides them from git.
fn is_our_own(work: &Work) -> bool {
    work.kind == Unsaved::Ignored
        && work.path.to_string_lossy().contains(".cline")
        && work
            .path
            .metadata()
            .is_ok_and(|it| it.len() <= MAX_OWN_BYTES)
        && matches!(own_file::owner(&work.path), Owner::Us(_))
}
