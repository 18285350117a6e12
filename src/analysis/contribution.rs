//! Which sessions have a part in a git diff, and what has become of each one's work since.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use rayon::prelude::*;

use super::report::Aftermath;
use super::{Report, Unreadable, ledger};
use crate::change::{GitDiff, SLACK};

use crate::facts::{Ledger, Revision};
use crate::load::Log;
use crate::sessions::{self, Found, Machine};
use crate::syntax::lines::Difference;
use crate::trajectory::{Call, Ending, FileId, Trajectory};
use crate::workspace::{ProjectPath, Workspace, clock};

/// A diff, with all that is needed to tell whose work it holds.
pub struct Attribution<'a> {
    diff: &'a GitDiff,
    machine: &'a Machine,
    horizon: Timestamp,
    /// These two go by a file's position in the diff.
    lines: Vec<OnceLock<Option<ChangedLines>>>,
    commit_times: OnceLock<HashMap<usize, Vec<Timestamp>>>,
}

/// One run's part in a diff.
#[derive(Default)]
pub struct Contribution {
    /// Positions in the diff.
    pub files: Vec<usize>,
    /// Those of them that its script may have changed, or someone else.
    pub in_doubt: Vec<usize>,
    /// Those of them that it found as the diff's base has them, so that no earlier run has a part.
    found_unchanged: Vec<usize>,
    /// The files of the run that someone has written since, be they in the diff or not.
    pub rewritten: Vec<ProjectPath>,
    /// The calls whose edits of those files have been taken back.
    undone: HashSet<usize>,
    pub ended: Timestamp,
    /// Whether its report was made from these very files, and so tells which have changed since.
    pub saw_this_checkout: bool,
}

/// A run, and where it ran.
struct Session<'r, 'a> {
    facts: &'r Ledger<'a>,
    found: &'r Found,
    /// Absent if its worktree has been removed.
    workspace: Option<Workspace>,
    /// Whether that is the checkout of the diff.
    is_here: bool,
}

struct ChangedLines {
    before: String,
    after: String,
    removed: String,
    added: String,
}

impl<'a> Attribution<'a> {
    pub fn new(diff: &'a GitDiff, machine: &'a Machine) -> Self {
        Self {
            diff,
            machine,
            horizon: diff.horizon(),
            lines: diff.files.iter().map(|_| OnceLock::new()).collect(),
            commit_times: OnceLock::new(),
        }
    }

    /// The runs that have a part, oldest first, and the logs that may have one and cannot be read.
    ///
    /// `examine` makes what the caller wants of a session, with [`Self::part_of`] it. `report_in` finds the report in that.
    pub fn runs<T: Send>(
        &self,
        examine: impl Fn(&Found) -> Result<(T, Contribution)> + Sync,
        report_in: impl Fn(&mut T) -> &mut Report,
    ) -> (Vec<(T, Contribution)>, Vec<Unreadable>) {
        let candidates = self.candidates();
        let attempts: Vec<_> = candidates.par_iter().map(&examine).collect();
        let (mut runs, mut unreadable) = (Vec::new(), Vec::new());
        for (found, attempt) in candidates.iter().zip(attempts) {
            match attempt {
                Ok(run) => runs.push(run),
                Err(error) => unreadable.push(Unreadable::new(&found.path, &error)),
            }
        }
        self.relate(runs.iter_mut().map(|(run, part)| (report_in(run), part)));
        runs.retain(|(_, part)| !part.files.is_empty());
        (runs, unreadable)
    }

    /// This project's sessions that may have a part, oldest first. Git is asked nothing about any one of them.
    fn candidates(&self) -> Vec<Found> {
        if self.diff.files.is_empty() {
            return Vec::new();
        }
        let root = &self.diff.workspace.root;
        let places = self.diff.files.iter().map(|it| it.path.on_disk(root));
        let written = places.filter_map(|it| clock::changed_or_gone_by(&it));
        let committed = self.diff.commits.iter().map(|it| it.authored);
        let times: Vec<Timestamp> = written.chain(committed).collect();
        let is_own = Workspace::test_for_this_project(self.machine);
        let mut all: Vec<Found> = sessions::list(&self.machine.roots())
            .into_par_iter()
            .filter(|found| found.modified >= self.horizon)
            .filter(|found| is_own(&found.path))
            // A script names no file, so a run may have written any that changed as it went, or was committed next.
            .filter(|found| {
                times.iter().any(|it| lifetime(found).contains(it))
                    || self.diff.next_commit(found.modified).is_some()
                    || self.names_a_file(found)
            })
            .collect();
        all.reverse();
        all
    }

    fn names_a_file(&self, found: &Found) -> bool {
        let Ok(log) = Log::open(&found.path) else {
            return false;
        };
        log.whole_run()
            .is_ok_and(|lead| !self.part_of(&ledger(&lead), found).files.is_empty())
    }

    pub fn part_of(&self, facts: &Ledger, found: &Found) -> Contribution {
        let log = facts.log;
        let workspace = Workspace::of(log, self.machine);
        let run = Session {
            is_here: workspace
                .as_ref()
                .is_some_and(|it| it.root == self.diff.workspace.root),
            workspace,
            facts,
            found,
        };
        let mut part = Contribution {
            ended: found.modified,
            saw_this_checkout: run.is_here && log.on_disk.is_some(),
            ..Contribution::default()
        };
        // The calls of which something is left.
        let mut lasting = HashSet::default();
        for (file, revisions) in revisions_by_file(facts) {
            let Some(path) = run.path_of(file) else {
                continue;
            };
            for at in self.positions_below(&path) {
                let mut held = revisions
                    .iter()
                    .filter(|it| self.holds(at, &run, it))
                    .peekable();
                if held.peek().is_some() {
                    part.files.push(at);
                    if self.was_found_unchanged(at, log, file) {
                        part.found_unchanged.push(at);
                    }
                }
                lasting.extend(held.map(|it| it.moment.call));
            }
            let calls = revisions.iter().map(|it| it.moment.call);
            if run.was_written_by_another(&path, file) && !self.lacks_the_working_text(&path) {
                part.rewritten.push(path);
                part.undone.extend(calls);
            } else {
                lasting.extend(calls);
            }
        }
        part.undone.retain(|it| !lasting.contains(it));
        part.in_doubt = self.files_in_doubt(&run);
        part.in_doubt.retain(|it| !part.files.contains(it));
        part.files.extend(&part.in_doubt);
        part.files.sort_unstable();
        part.files.dedup();
        part
    }

    /// Those that changed as a script of the run's ran, or went into the next commit and have lost their time since.
    fn files_in_doubt(&self, run: &Session) -> Vec<usize> {
        let Some(on_disk) = run.facts.log.on_disk.as_ref().filter(|_| run.is_here) else {
            return Vec::new();
        };
        let next_commit = self.diff.next_commit(run.found.modified);
        let mut all = Vec::new();
        for spelling in &on_disk.in_doubt {
            if let Some(path) = run.workspace.as_ref().and_then(|it| it.path_of(spelling))
                && (!on_disk.changed_since.contains(spelling)
                    || next_commit.is_some_and(|it| it.files.contains(&path))
                        && self.diff.was_written_by_git(&path))
            {
                all.extend(self.diff.position_of(&path));
            }
        }
        all
    }

    /// The file itself, or all in a folder that a command moved or removed.
    fn positions_below(&self, path: &ProjectPath) -> impl Iterator<Item = usize> {
        let files = &self.diff.files;
        let first = files.partition_point(|it| it.path < *path);
        let alike = (first..files.len())
            .take_while(move |&at| files[at].path.bytes().starts_with(path.bytes()));
        alike.filter(move |&at| {
            let file = &files[at];
            let came_or_went = file.before.is_missing() || file.after.is_missing();
            file.path == *path || came_or_went && !path.bytes().is_empty() && file.path.is_in(path)
        })
    }

    /// Whether the diff of one file has something of this change.
    fn holds(&self, at: usize, run: &Session, revision: &Revision) -> bool {
        let time = run.facts.log.time_of(revision.moment.call);
        let own = run.facts.save_of(revision).map(|it| it.difference());
        let own = own.filter(|it| *it != Difference::default());
        let Some((own, lines)) = own.zip(self.lines(at)) else {
            return run.is_here && !self.was_committed_elsewhere(at, time);
        };
        // An edit may quote just a part of a line.
        let added = own.added.iter().filter(|it| lines.added.contains(**it));
        let removed = own.removed.iter().filter(|it| lines.removed.contains(**it));
        let mut shared = added
            .map(|line| (line, &lines.before))
            .chain(removed.map(|line| (line, &lines.after)));
        // A line such as `}` tells nothing, once the change is known to have gone into another commit.
        shared.any(|(line, other_side)| {
            !other_side.contains(line) || run.is_here && !self.was_committed_elsewhere(at, time)
        })
    }

    /// The first commit of a file after a change to it is the one that took the change.
    fn was_committed_elsewhere(&self, at: usize, changed: Option<Timestamp>) -> bool {
        let times = self
            .commit_times
            .get_or_init(|| self.diff.commit_times(self.horizon));
        let mut commits = times.get(&at).into_iter().flatten();
        let first = commits.find(|it| changed.is_some_and(|changed| **it >= changed));
        first.is_some_and(|first| self.diff.commits.iter().all(|it| it.authored != *first))
    }

    fn lines(&self, at: usize) -> Option<&ChangedLines> {
        let read = || {
            let file = &self.diff.files[at];
            let (before, after) = (file.before.lossy_text()?, file.after.lossy_text()?);
            let difference = Difference::between(&before, &after);
            Some(ChangedLines {
                removed: difference.removed.join("\n"),
                added: difference.added.join("\n"),
                before,
                after,
            })
        };
        self.lines[at].get_or_init(read).as_ref()
    }

    fn was_found_unchanged(&self, at: usize, log: &Trajectory, file: FileId) -> bool {
        let mut found = log.on_disk.iter().flat_map(|it| &it.found);
        let Some((_, read)) = found.find(|(_, read)| read.file.id == file) else {
            return false;
        };
        match &read.content {
            None => self.diff.files[at].before.is_missing(),
            Some(listing) => self
                .lines(at)
                .is_some_and(|it| it.before.lines().eq(listing.text.read().lines())),
        }
    }

    /// A fix that is not staged is no part of the commit.
    fn lacks_the_working_text(&self, path: &ProjectPath) -> bool {
        let Some(at) = self.diff.position_of(path) else {
            return false;
        };
        let (staged, on_disk) = (
            &self.diff.files[at].after,
            self.diff.workspace.on_disk(path),
        );
        let texts = staged.lossy_text().zip(on_disk.lossy_text());
        texts.is_some_and(|(staged, on_disk)| !staged.lines().eq(on_disk.lines()))
    }

    /// Gives each run only what no later one explains, and tells its report what came after. They are oldest first.
    fn relate<'r>(
        &self,
        runs: impl DoubleEndedIterator<Item = (&'r mut Report, &'r mut Contribution)>,
    ) {
        let mut explained: HashSet<usize> = HashSet::default();
        let mut changed_later: HashSet<&ProjectPath> = HashSet::default();
        let mut has_passed = false;
        for (report, part) in runs.rev() {
            part.files.retain(|it| !explained.contains(it));
            if part.files.is_empty() {
                continue;
            }
            report.aftermath = Aftermath {
                has_passed,
                is_reworked: !part.rewritten.is_empty(),
                undone_calls: std::mem::take(&mut part.undone),
            };
            // Only the last pass of the whole suite is held against what came after it.
            if has_passed || report.work.passing_suite().is_none() {
                report.work.changed_after_the_run.clear();
            }
            if has_passed {
                report.work.in_doubt.clear();
            }
            // What is left was written by hand.
            part.rewritten
                .retain(|it| !changed_later.contains(it) && !self.diff.was_written_by_git(it));
            explained.extend(&part.found_unchanged);
            changed_later.extend(part.files.iter().map(|&at| &self.diff.files[at].path));
            has_passed |= report.work.passing_suite().is_some();
        }
    }
}

impl Session<'_, '_> {
    fn path_of(&self, file: FileId) -> Option<ProjectPath> {
        let log = self.facts.log;
        match &self.workspace {
            Some(workspace) => workspace.path_of(log.files.spelling(file)),
            None => ProjectPath::new(log.path_in_project(file)),
        }
    }

    /// Whether the file was written after the run's last change and test, while no turn was going.
    fn was_written_by_another(&self, path: &ProjectPath, file: FileId) -> bool {
        let Some(workspace) = self.workspace.as_ref().filter(|_| self.is_here) else {
            return false;
        };
        let place = path.on_disk(&workspace.root);
        let Some(written) = clock::last_change(&place).filter(|_| place.is_file()) else {
            return false;
        };
        let log = self.facts.log;
        let last_change = self.facts.revisions.last().map(|it| it.moment.call);
        let last_test = self
            .facts
            .verifications
            .iter()
            .rev()
            .find_map(|it| it.call());
        let last_work = last_change.max(last_test).and_then(|it| log.time_of(it));
        // The workspace tells of the time after the last call only.
        let is_as_left = log.on_disk.as_ref().is_some_and(|it| {
            log.calls
                .len()
                .checked_sub(1)
                .and_then(|it| log.time_of(it))
                < Some(written)
                && it.changed.iter().any(|it| it.id == file)
                && !it
                    .changed_since
                    .iter()
                    .any(|it| it == log.path_in_project(file))
        });
        written > last_work.unwrap_or(self.found.modified)
            && !self.was_going_at(written)
            && !is_as_left
    }

    fn was_going_at(&self, time: Timestamp) -> bool {
        let log = self.facts.log;
        let mut turns = log.turns.iter();
        let Some(turn) = turns.rfind(|it| it.started_at.is_some_and(|it| it <= time)) else {
            return false;
        };
        // With no result, a call may have gone on for any time.
        let last_call = log.calls[turn.calls.clone()].last();
        if last_call.is_some_and(Call::is_unanswered) {
            return log.ending == Ending::Running || time <= self.found.modified;
        }
        time <= turn.ended_at.unwrap_or(self.found.modified)
    }
}

fn lifetime(found: &Found) -> RangeInclusive<Timestamp> {
    let start = found.started_at().checked_sub(SLACK);
    let end = found.modified.checked_add(SLACK);
    start.unwrap_or(Timestamp::MIN)..=end.unwrap_or(Timestamp::MAX)
}

fn revisions_by_file<'l, 'a>(run: &'l Ledger<'a>) -> HashMap<FileId, Vec<&'l Revision<'a>>> {
    let mut all: HashMap<FileId, Vec<&Revision>> = HashMap::default();
    for revision in &run.revisions {
        if let Some(file) = revision.file {
            all.entry(file).or_default().push(revision);
        }
    }
    all
}
