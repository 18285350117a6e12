//! A run's change, worked out once: which files differ, whose change each is, and what was there before.
//!
//! In the workspace it comes from Cline's checkpoints and the disk, and elsewhere from the log. A guess is never stated as a fact:
//! a file is in doubt, its earlier text is not known, or it carries a caveat.

mod activity;
mod authorship;
mod by_command;
mod commits;
mod delta;
mod earlier;
mod evidence;
mod from_log;
mod git_diff;
mod log_view;
mod marks;
pub mod merge;
mod other_sessions;
mod reach;
mod stretch;

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashSet;

pub use by_command::CommandChange;
pub use earlier::{Earlier, Lack, Target};
pub use git_diff::{GitDiff, SLACK};

use self::delta::Delta;
use crate::facts::Ledger;
use crate::load::{self, Log};
use crate::sessions::{Machine, Root};
use crate::syntax::file_kind;
use crate::trajectory::{Commit, Engine};
use crate::workspace::{NoCheckpoint, ProjectPath, State, Unknown, Workspace};

pub struct RunChange {
    pub basis: Basis,
    /// Sorted by path.
    pub files: Vec<FileChange>,
    /// The files outside the project that it changed, as the log spells them.
    pub outside: Vec<String>,
    /// Whether it ran a program that may have written files which the log does not name.
    pub ran_a_script: bool,
    /// The commands that are there to change files, where no checkpoint shows which.
    pub unseen_commands: Vec<String>,
    pub commits: Vec<Commit>,
    /// Whether the run began with nothing uncommitted.
    pub started_clean: bool,
    /// The files that someone has changed since the run's last call.
    pub changed_since: Vec<ProjectPath>,
    moved_away: HashSet<ProjectPath>,
}

/// What the files were compared with.
#[derive(Clone, Debug, PartialEq)]
pub enum Basis {
    Checkpoint,
    /// Cline keeps no more than that of a clean tree.
    LastCommit,
    Log(NoCheckpoint),
}

#[derive(Clone)]
pub struct FileChange {
    pub path: ProjectPath,
    pub author: Author,
    /// The calls that changed it, if the run did.
    pub calls: Vec<usize>,
    /// If the run changed it, this is `after` without the run's change.
    pub before: State,
    pub after: State,
    pub caveat: Option<Caveat>,
    pub moved_from: Option<ProjectPath>,
    pub is_ignored: bool,
    /// Whether someone else changed it too, which both sides then hold.
    pub keeps_others_work: bool,
    /// What no edit in the log explains.
    pub by_commands: Vec<CommandChange>,
    /// The calls in which git threw away uncommitted work that the file held.
    pub discarded_by: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Author {
    Other,
    InDoubt(Doubt),
    Run,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    /// The run may have changed it, and so may the user or another session.
    DuringTheRun,
    /// Someone else wrote it last, and a script of the run's may have written it earlier.
    WrittenLater,
}

/// Why taking back the run's change to a file could lose something, from the mildest reason to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Caveat {
    /// Someone may have edited it while Cline waited, and nothing would show that.
    MayHoldOthersWork,
    /// It has a further change, which may or may not be the run's.
    PartInDoubt,
    /// It was brought from a place that no checkpoint covers.
    OnlyCopy,
    /// Someone else changed it too, and the two changes cannot be told apart.
    Entangled,
}

/// Why a file's change cannot simply be taken back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    NotTheRuns,
    InDoubt(Doubt),
    NotKnown(Unknown),
    Caveat(Caveat),
}

impl RunChange {
    /// What these calls changed. `watched` files are looked at even if git ignores them.
    pub fn in_workspace(
        run: &Ledger,
        workspace: &Workspace,
        machine: &Machine,
        calls: Range<usize>,
        watched: &[ProjectPath],
    ) -> Self {
        let evidence = evidence::of_the_whole_run(run, workspace, machine, watched);
        let (mut basis, mut histories) = (evidence.basis.clone(), evidence.histories(watched));
        if let Some((old_basis, old_calls, old_histories)) =
            before_the_takeover(run, workspace, machine, watched)
        {
            basis = old_basis;
            for deltas in histories.values_mut() {
                deltas.retain(|it| it.within.end > old_calls);
            }
            for (path, deltas) in old_histories {
                histories.entry(path).or_default().splice(0..0, deltas);
            }
        }
        log::debug!("compared {} changed files with: {basis:?}", histories.len());
        let (mut files, mut changed_since) = (Vec::new(), Vec::new());
        for (path, deltas) in histories {
            if evidence.has_changed_since_the_run(&path, &deltas) {
                changed_since.push(path.clone());
            }
            let is_ignored = evidence.is_ignored(&path);
            let file = FileChange::of(path, &deltas, &calls, workspace);
            files.extend(file.map(|it| FileChange { is_ignored, ..it }));
        }
        claim_the_sources_of_moves(&mut files);
        for file in &files {
            log::debug!(
                "{}: author {:?}, calls {:?}, obstacle {:?}",
                file.path.text(),
                file.author,
                file.calls,
                file.obstacle()
            );
        }
        let changed = run
            .net_changes(calls.clone())
            .filter(|it| run.log.is_in_project(it.file));
        let outside = changed.map(|it| run.log.files.spelling(it.file));
        let outside = outside.filter(|it| !it.contains('$') && workspace.path_of(it).is_none());
        let others: Vec<_> = files
            .iter()
            .filter(|it| it.author == Author::Other && !changed_since.contains(&it.path))
            .map(|it| &it.path)
            .collect();
        Self {
            started_clean: evidence.marks[0].shows(|it| it.shows_a_clean_tree()),
            commits: commits::of(&evidence, &others),
            moved_away: files.iter().flat_map(|it| it.moved_from.clone()).collect(),
            changed_since,
            files,
            outside: outside.map(str::to_owned).collect(),
            ran_a_script: evidence.activity.has_a_script(),
            unseen_commands: match basis {
                Basis::Log(_) => unseen_commands(run, calls),
                Basis::Checkpoint | Basis::LastCommit => Vec::new(),
            },
            basis,
        }
    }

    /// Likewise, for a user who does not stand in the workspace.
    pub fn in_log(run: &Ledger, calls: Range<usize>) -> Self {
        let changed = run.net_changes(calls.clone()).map(|it| it.file);
        let outside = changed.filter(|file| from_log::path_of(run, *file).is_none());
        Self {
            basis: Basis::Log(NoCheckpoint::Elsewhere),
            files: from_log::files(run, calls.clone()),
            outside: outside
                .map(|it| run.log.files.spelling(it).to_owned())
                .collect(),
            ran_a_script: run.first_unseen_work.is_some(),
            commits: Vec::new(),
            started_clean: false,
            changed_since: Vec::new(),
            moved_away: HashSet::default(),
            unseen_commands: unseen_commands(run, calls),
        }
    }

    /// Keeps the files that fit, and the other half of each move.
    pub fn narrow(&mut self, fits: impl Fn(&ProjectPath) -> bool) {
        let mut other_halves = HashSet::default();
        for file in &self.files {
            if let Some(from) = &file.moved_from
                && (fits(from) || fits(&file.path))
            {
                other_halves.extend([from.clone(), file.path.clone()]);
            }
        }
        self.files
            .retain(|it| fits(&it.path) || other_halves.contains(&it.path));
        self.outside.clear();
    }

    pub fn file(&self, path: &ProjectPath) -> Option<&FileChange> {
        let found = self.files.binary_search_by(|it| it.path.cmp(path));
        Some(&self.files[found.ok()?])
    }

    /// Whether the run gave the file another name, and put nothing in its place.
    pub fn was_moved_away(&self, path: &ProjectPath) -> bool {
        self.moved_away.contains(path) && self.file(path).is_some_and(|it| it.after.is_missing())
    }

    pub fn by_the_run(&self) -> impl Iterator<Item = &FileChange> {
        self.files.iter().filter(|it| it.author == Author::Run)
    }
}

impl FileChange {
    /// Whether the file is new, and lies in a folder that a tool makes again.
    pub fn is_a_new_cache(&self) -> bool {
        let name = self.path.text();
        self.before.is_missing()
            && file_kind::is_generated(&name)
            && file_kind::is_made_again(&name)
    }

    fn new(path: ProjectPath, author: Author, before: State, after: State) -> Self {
        Self {
            path,
            author,
            calls: Vec::new(),
            before,
            after,
            caveat: None,
            moved_from: None,
            is_ignored: false,
            keeps_others_work: false,
            by_commands: Vec::new(),
            discarded_by: Vec::new(),
        }
    }

    /// Whether the run's change cannot be told from someone else's.
    pub fn is_entangled(&self) -> bool {
        self.caveat == Some(Caveat::Entangled)
    }

    /// Whether it has a change that may or may not be the run's.
    pub fn is_in_doubt(&self) -> bool {
        matches!(self.author, Author::InDoubt(_)) || self.caveat == Some(Caveat::PartInDoubt)
    }

    pub fn obstacle(&self) -> Option<Obstacle> {
        match (self.author, &self.before, &self.after) {
            (Author::Other, ..) => Some(Obstacle::NotTheRuns),
            (Author::InDoubt(doubt), ..) => Some(Obstacle::InDoubt(doubt)),
            (_, State::Unknown(why), _) | (_, _, State::Unknown(why)) => {
                Some(Obstacle::NotKnown(*why))
            }
            _ => self.caveat.map(Obstacle::Caveat),
        }
    }

    /// The net change in these calls. `None` if there is none.
    fn of(
        path: ProjectPath,
        all: &[Delta],
        calls: &Range<usize>,
        workspace: &Workspace,
    ) -> Option<Self> {
        let overlaps = |it: &&Delta| {
            it.within.start < calls.end && calls.start < it.within.end
                || it.within.is_empty() && it.within.start == calls.end
        };
        let deltas: Vec<&Delta> = all.iter().filter(overlaps).collect();
        let author = deltas.iter().map(|it| it.author).max()?;
        let (own, others): (Vec<&Delta>, _) = deltas.iter().partition(|it| it.author == author);
        let (first, last) = (own.first()?, own.last()?);
        let mut file = Self {
            calls: own.iter().flat_map(|it| it.calls.clone()).collect(),
            caveat: own.iter().filter_map(|it| it.caveat).max(),
            moved_from: first.moved_from.clone(),
            discarded_by: own.iter().flat_map(|it| it.discarded_by.clone()).collect(),
            by_commands: own.iter().filter_map(|it| it.by_command.clone()).collect(),
            ..Self::new(path, author, first.before.clone(), last.after.clone())
        };
        if author == Author::Run {
            if others.iter().any(|it| it.author != Author::Other) {
                file.add_caveat(Caveat::PartInDoubt);
            }
            // No mark parts this turn's change from another's.
            if own
                .iter()
                .any(|it| it.within.start < calls.start || it.within.end > calls.end)
            {
                file.before = State::Unknown(Unknown::NotShown);
            }
            let is_the_last = all
                .iter()
                .all(|it| it.author != Author::Run || it.within.start < calls.end);
            let present = is_the_last.then(|| workspace.on_disk(&file.path));
            file.keep_others_work(&own, present);
        }
        (!file.before.is_same_as(&file.after)).then_some(file)
    }

    /// Takes the run's changes out of the latest version, last first, so that all else stays on both sides.
    fn keep_others_work(&mut self, own: &[&Delta], present: Option<State>) {
        if matches!(self.before, State::Unknown(_)) || self.is_entangled() {
            return;
        }
        let latest = present.unwrap_or_else(|| self.after.clone());
        let mut newest_first = own.iter().rev();
        let without_the_run = newest_first.try_fold(latest.clone(), |state, it| {
            merge::without(&state, &it.before, &it.after)
        });
        match without_the_run {
            Some(before) => {
                self.keeps_others_work = !before.is_same_as(&self.before);
                (self.before, self.after) = (before, latest);
            }
            // All of it has been taken back already.
            None if latest.is_same_as(&self.before) => self.after = latest,
            None => self.add_caveat(Caveat::Entangled),
        }
    }

    fn add_caveat(&mut self, caveat: Caveat) {
        self.caveat = self.caveat.max(Some(caveat));
    }
}

/// No time tells when a file went. If the run put it somewhere else, the run took it.
fn claim_the_sources_of_moves(files: &mut [FileChange]) {
    let moves: Vec<_> = files
        .iter()
        .filter_map(|it| Some((it.moved_from.clone()?, it.calls.clone())))
        .collect();
    for (source, calls) in moves {
        if let Ok(at) = files.binary_search_by(|it| it.path.cmp(&source))
            && matches!(files[at].author, Author::InDoubt(_))
            && files[at].after.is_missing()
        {
            (files[at].author, files[at].calls) = (Author::Run, calls);
        }
    }
}

fn unseen_commands(run: &Ledger, calls: Range<usize>) -> Vec<String> {
    let unnamed = run
        .unnamed_changes()
        .filter(|it| calls.contains(&it.moment.call));
    let executions = unnamed.filter_map(|it| run.execution_at(it.moment));
    let mut lines: Vec<String> = executions.map(|it| it.command.line.clone()).collect();
    lines.dedup();
    lines
}

/// A task that the new engine took over keeps its earlier times in the old log, and its checkpoints in the old repository.
///
/// Gives how many of the run's calls are that task's, and what they changed.
fn before_the_takeover(
    run: &Ledger,
    workspace: &Workspace,
    machine: &Machine,
    watched: &[ProjectPath],
) -> Option<(Basis, usize, BTreeMap<ProjectPath, Vec<Delta>>)> {
    let old_calls = (0..run.log.calls.len())
        .take_while(|&call| run.log.time_of(call).is_none())
        .count();
    if run.log.session.engine != Engine::New || old_calls == 0 {
        return None;
    }
    let id = ProjectPath::new(run.log.session.id.raw())?;
    let roots = machine.roots();
    let folders = roots.iter().flat_map(Root::session_folders);
    let mut logs = folders.map(|it| id.on_disk(&it).join(load::TASK_FILE));
    let log = Log::open(&logs.find(|it| it.is_file())?).ok()?;
    let task = log.trajectory(run.log.session.workspace()).ok()?;
    let ledger = Ledger::new(&task, &[], None);
    let evidence = evidence::of_the_whole_run(&ledger, workspace, machine, watched);
    let mut histories = evidence.histories(watched);
    // The takeover drops the task's oldest messages, if it had been cut short.
    let dropped = task.calls.len().saturating_sub(old_calls);
    let renumbered = |call: usize| call.saturating_sub(dropped).min(old_calls - 1);
    for deltas in histories.values_mut() {
        // What came after the task is for the session's own checkpoints to explain.
        deltas.retain(|it| it.author != Author::Other);
        for delta in deltas {
            delta.within =
                renumbered(delta.within.start)..renumbered(delta.within.end.saturating_sub(1)) + 1;
            delta.calls = delta.calls.iter().copied().map(renumbered).collect();
            if let Some(by_command) = &mut delta.by_command {
                by_command.call = renumbered(by_command.call);
            }
        }
    }
    Some((evidence.basis.clone(), old_calls, histories))
}
