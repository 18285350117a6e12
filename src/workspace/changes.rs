//! What has changed since a checkpoint, and whether the run did it.

use std::collections::BTreeSet;
use std::ops::Range;

use walkdir::{DirEntry, WalkDir};

use super::clock::{self, Timing};
use super::{Snapshot, Version, Workspace};
use crate::facts::{Means, Moment};
use crate::syntax::shell::Touch;
use crate::trajectory::Content;

pub struct FileChange {
    /// From the root.
    pub path: String,
    pub before: Option<Version>,
    pub after: Option<Version>,
    pub doer: Doer,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Doer {
    /// With the call that was under way.
    TheRun(usize),
    /// It last changed after the run, or while that waited for its user.
    Another,
    /// It has gone, and nothing tells when.
    Unknown,
}

impl Workspace<'_, '_> {
    /// From the snapshot to the disk, in the files that git does not ignore.
    pub fn changes_since(&self, start: &Snapshot) -> Vec<FileChange> {
        let listed = self
            .git
            .list(&[
                "ls-files",
                "-z",
                "--cached",
                "--others",
                "--exclude-standard",
            ])
            .unwrap_or_default();
        let all: BTreeSet<&str> = start
            .files
            .keys()
            .chain(&listed)
            .map(String::as_str)
            .collect();
        let touched: Vec<(&str, Doer)> = all
            .into_iter()
            .filter_map(|path| Some((path, self.doer(path)?)))
            .collect();
        let mut stored = start.read(&self.git, touched.iter().map(|(path, _)| *path));
        let change = |(path, doer): (&str, Doer)| {
            let before = self.corrected(start, path, stored.remove(path));
            let after = Version::on_disk(&self.root().join(path));
            differ(&before, &after).then(|| FileChange {
                path: path.into(),
                before,
                after,
                doer,
            })
        };
        touched.into_iter().filter_map(change).collect()
    }

    /// From one checkpoint to a later one. What the user changed before the next prompt is in it too.
    pub fn changes_between(
        &self,
        start: &Snapshot,
        end: &Snapshot,
        calls: Range<usize>,
    ) -> Vec<FileChange> {
        let paths: BTreeSet<&str> = start
            .files
            .keys()
            .chain(end.files.keys())
            .map(String::as_str)
            .filter(|path| start.files.get(*path) != end.files.get(*path))
            .collect();
        let [mut before, mut after] =
            [start, end].map(|it| it.read(&self.git, paths.iter().copied()));
        let has_unseen_work = self.run.calls[calls.clone()]
            .iter()
            .any(|it| it.edit().is_none() && it.may_have_changed_files());
        let change = |path| {
            let edit = self.file_at(path).and_then(|file| {
                self.run
                    .revisions_after(Moment::before(calls.start), file)
                    .next()
            });
            let is_the_runs = has_unseen_work || edit.is_some_and(|it| it.moment.call < calls.end);
            let doer = if is_the_runs {
                Doer::TheRun(calls.start)
            } else {
                Doer::Another
            };
            FileChange {
                path: str::to_owned(path),
                before: before.remove(path),
                after: after.remove(path),
                doer,
            }
        };
        paths.iter().copied().map(change).collect()
    }

    /// Of the files that `is_watched` picks and the snapshot lacks, those that changed while the run was at work.
    /// Git may ignore them, so only their times tell.
    pub fn touched_in_the_run(
        &self,
        start: &Snapshot,
        is_searched: impl Fn(&str) -> bool,
        is_watched: impl Fn(&str) -> bool,
    ) -> Vec<(String, usize)> {
        let relative = |entry: &DirEntry| {
            entry
                .path()
                .strip_prefix(self.root())
                .unwrap_or(entry.path())
                .to_string_lossy()
                .replace('\\', "/")
        };
        let goes_on = |entry: &DirEntry| {
            !entry.file_type().is_dir() || entry.depth() == 0 || is_searched(&relative(entry))
        };
        let files = WalkDir::new(self.root())
            .sort_by_file_name()
            .into_iter()
            .filter_entry(goes_on)
            .flatten()
            .filter(|it| !it.file_type().is_dir());
        let watched = files
            .map(|entry| relative(&entry))
            .filter(|path| !start.files.contains_key(path) && is_watched(path));
        watched
            .filter_map(|path| match self.doer(&path)? {
                Doer::TheRun(call) => Some((path, call)),
                Doer::Another | Doer::Unknown => None,
            })
            .collect()
    }

    /// `None` if it has not changed since before the run.
    fn doer(&self, path: &str) -> Option<Doer> {
        let on_disk = self.root().join(path);
        let changed = clock::last_change(&on_disk);
        match self
            .clock
            .timing(changed.or_else(|| clock::gone_by(&on_disk))?)
        {
            Timing::Before => None,
            Timing::InTheRun(call) => Some(Doer::TheRun(call)),
            Timing::Later if changed.is_some() => Some(Doer::Another),
            // Its folder has changed again since, so the log must tell.
            Timing::Later => Some(match self.removal_of(path) {
                Some(call) => Doer::TheRun(call),
                None if self.run.first_unseen_work.is_some() => Doer::Unknown,
                None => Doer::Another,
            }),
        }
    }

    fn removal_of(&self, path: &str) -> Option<usize> {
        let mut places = path
            .rmatch_indices('/')
            .map(|(end, _)| &path[..end])
            .chain([path])
            .filter_map(|place| self.file_at(place));
        places.find_map(|place| {
            let last = self.run.revisions_until(Moment::END, place).next_back()?;
            let has_gone = matches!(last.means, Means::Touch(Touch::Removed | Touch::MovedAway))
                || self.run.at_the_end(place) == Content::Missing;
            has_gone.then_some(last.moment.call)
        })
    }

    /// The last commit lacks what was not committed. Where the log or the disk shows that, they are right.
    pub fn corrected(
        &self,
        snapshot: &Snapshot,
        path: &str,
        stored: Option<Version>,
    ) -> Option<Version> {
        if !snapshot.is_only_head {
            return stored;
        }
        let mode = stored.as_ref().map_or(super::Mode::Plain, |it| it.mode);
        let shown = self
            .file_at(path)
            .filter(|&file| {
                self.run
                    .revisions_until(Moment::before(snapshot.calls_before), file)
                    .next()
                    .is_none()
            })
            .map(|file| self.run.as_first_found(file))
            .unwrap_or_default();
        let was_there = || {
            clock::birth(&self.root().join(path))
                .is_some_and(|born| self.clock.timing(born) == Timing::Before)
        };
        match (&shown, &stored) {
            (_, Some(version))
                if version
                    .bytes
                    .as_deref()
                    .is_none_or(|bytes| shown.agrees_with(&String::from_utf8_lossy(bytes))) =>
            {
                stored
            }
            (Content::Whole(text), _) => Some(Version::of_lines(text, stored.as_ref())),
            (Content::Part(_), _) => Some(Version { mode, bytes: None }),
            (_, None) if was_there() => Some(Version { mode, bytes: None }),
            _ => stored,
        }
    }
}

fn differ(before: &Option<Version>, after: &Option<Version>) -> bool {
    match (before, after) {
        (Some(before), Some(after)) => !before.is_same_as(after),
        _ => before.is_some() || after.is_some(),
    }
}
