//! The net change of a run or a turn, file by file: from the checkpoints where there are any, and else from the log.

use std::ops::Range;

use crate::facts::{Ledger, NetChange, Status};
use crate::syntax::path;
use crate::trajectory::Content;
use crate::workspace::{Doer, FileChange, Mode, Origin, Unseen, Version, Workspace};

pub struct Diff {
    pub origin: Origin,
    pub files: Vec<FileDiff>,
    /// Each with its path.
    pub omissions: Vec<(Omission, String)>,
}

/// A side is absent if the file was not there.
pub struct FileDiff {
    pub path: String,
    pub before: Option<Side>,
    pub after: Option<Side>,
}

pub struct Side {
    pub mode: Mode,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Omission {
    /// Somebody else's change, to a file that the run may have changed too.
    ChangedLater,
    /// It has gone, and nothing tells when.
    Vanished,
    NotShown,
    Binary,
    Outside,
    /// The log does not name the files of this command.
    Command,
}

impl Diff {
    pub fn of(run: &Ledger, workspace: Result<Workspace, Unseen>, calls: Range<usize>) -> Self {
        let from_git = workspace.and_then(|it| Self::in_workspace(run, &it, calls.clone()));
        let mut diff = from_git.unwrap_or_else(|why| Self::in_log(run, calls, why));
        diff.files.sort_by(|a, b| a.path.cmp(&b.path));
        diff.omissions.sort();
        diff.omissions.dedup();
        diff
    }

    fn new(origin: Origin) -> Self {
        Self {
            origin,
            files: Vec::new(),
            omissions: Vec::new(),
        }
    }

    fn in_workspace(
        run: &Ledger,
        workspace: &Workspace,
        calls: Range<usize>,
    ) -> Result<Self, Unseen> {
        let start = workspace.as_found_by(calls.start)?;
        let changes = match run.calls[calls.end..]
            .iter()
            .any(|it| it.may_have_changed_files())
        {
            true => {
                workspace.changes_between(&start, &workspace.as_found_by(calls.end)?, calls.clone())
            }
            false => workspace.changes_since(&start),
        };
        let mut diff = Self::new(start.origin());
        let mut logged = indexmap::IndexMap::new();
        for change in run.net_changes(calls.clone()) {
            match workspace.path_of(change.file) {
                Some(path) => drop(logged.insert(path, change)),
                None => diff.omit(Omission::Outside, run.files.spelling(change.file)),
            }
        }
        for FileChange {
            path,
            before,
            after,
            doer,
        } in changes
        {
            match (doer, logged.swap_remove(&path)) {
                (Doer::TheRun(_), _) => diff.add(path, before, after),
                (Doer::Unknown, _) => diff.omit(Omission::Vanished, &path),
                (Doer::Another, in_the_log) => {
                    diff.omit(Omission::ChangedLater, &path);
                    // The log still has the run's own part.
                    if let Some(end) = in_the_log
                        .and_then(|it| version(&it.after, before.as_ref().or(after.as_ref())))
                    {
                        diff.add(path, before, end);
                    }
                }
            }
        }
        // Git has no word on what it ignores.
        for (path, change) in logged {
            if !start.files.contains_key(&path) && workspace.ignores(&path) {
                let on_disk = Version::on_disk(&workspace.root().join(&path));
                diff.add_from_log(path, &change.before, &change.after, on_disk.as_ref());
            }
        }
        Ok(diff)
    }

    fn in_log(run: &Ledger, calls: Range<usize>, why: Unseen) -> Self {
        let mut diff = Self::new(Origin::Log(why));
        let name = |file| run.path_in_project(file).replace('\\', "/");
        for NetChange {
            file,
            status,
            before,
            after,
            ..
        } in run.net_changes(calls.clone())
        {
            let path = name(file);
            if path::is_absolute(&path) || path.starts_with("../") || path.starts_with('~') {
                diff.omit(Omission::Outside, &path);
            } else if let Status::Moved { from } = status {
                diff.add_from_log(name(from), &before, &Content::Missing, None);
                diff.add_from_log(path, &Content::Missing, &after, None);
            } else {
                diff.add_from_log(path, &before, &after, None);
            }
        }
        let unnamed = run
            .revisions
            .iter()
            .filter(|it| it.file.is_none() && calls.contains(&it.moment.call));
        for execution in unnamed.filter_map(|it| run.execution_at(it.moment)) {
            diff.omit(Omission::Command, &execution.command.line);
        }
        diff
    }

    fn add_from_log(
        &mut self,
        path: String,
        before: &Content,
        after: &Content,
        model: Option<&Version>,
    ) {
        match version(before, model).zip(version(after, model)) {
            Some((before, after)) => self.add(path, before, after),
            None => self.omit(Omission::NotShown, &path),
        }
    }

    fn add(&mut self, path: String, before: Option<Version>, after: Option<Version>) {
        let side = |version: Option<Version>| match version {
            None => Ok(None),
            Some(Version {
                bytes: Some(bytes), ..
            }) if bytes.contains(&0) => Err(Omission::Binary),
            Some(Version {
                bytes: Some(bytes),
                mode,
            }) => Ok(Some(Side { mode, bytes })),
            Some(_) => Err(Omission::NotShown),
        };
        let is_same = before == after;
        match (side(before), side(after)) {
            (Err(omission), _) | (_, Err(omission)) => self.omit(omission, &path),
            (Ok(before), Ok(after)) if !is_same => self.files.push(FileDiff {
                path,
                before,
                after,
            }),
            _ => {}
        }
    }

    fn omit(&mut self, why: Omission, path: &str) {
        self.omissions.push((why, path.into()));
    }
}

/// `None` unless the log knows all of the file, or that it was not there.
fn version(content: &Content, model: Option<&Version>) -> Option<Option<Version>> {
    match content {
        Content::Missing => Some(None),
        _ => Some(Some(Version::of_lines(content.whole_text()?, model))),
    }
}
