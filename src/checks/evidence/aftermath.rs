//! What became of a file after a given call.

use std::collections::HashMap;

use crate::syntax::shell::Step;
use crate::syntax::wildcards::Wildcards;
use crate::trajectory::{ChangeKind, File, FileId, Trajectory};

/// Each costs a match for every file that is asked about.
const MAX_GLOBS: usize = 64;

pub struct Aftermath<'a> {
    run: &'a Trajectory<'a>,
    last_edit: HashMap<FileId, usize>,
    /// The last call that wrote, removed or restored each path, which may be a folder, out of the log's sight.
    last_unseen: HashMap<&'a str, usize>,
    /// The same, for the latest paths with wildcards.
    globs: Vec<(Wildcards, usize)>,
}

impl<'a> Aftermath<'a> {
    pub fn new(run: &'a Trajectory<'a>) -> Self {
        let (mut last_edit, mut last_unseen) = (HashMap::new(), HashMap::new());
        for (index, edit) in run.accepted_edits() {
            last_edit.extend(edit.files().map(|file| (file.id, index)));
            let deleted = edit
                .changes
                .iter()
                .filter(|change| change.kind == ChangeKind::Delete);
            last_unseen.extend(deleted.map(|change| (run.files.path(change.file.id), index)));
        }
        // What was stashed and then brought back is as it was.
        let unstashed = run
            .commands()
            .rfind(|(_, command)| command.steps.iter().any(Step::unstashes));
        for (index, command) in run.commands() {
            let is_undone = unstashed.is_some_and(|(at, _)| at >= index)
                && command.steps.iter().any(Step::stashes);
            for file in command.changed_files().filter(|_| !is_undone) {
                let last = last_unseen.entry(run.files.path(file.id)).or_default();
                *last = index.max(*last);
            }
        }
        let mut globs: Vec<_> = last_unseen
            .iter()
            .filter(|(path, _)| path.contains(['*', '?']))
            .collect();
        globs.sort_by_key(|&(path, &index)| (std::cmp::Reverse(index), *path));
        let compiled = globs
            .into_iter()
            .filter_map(|(path, &index)| Some((path.parse().ok()?, index)));
        let globs = compiled.take(MAX_GLOBS).collect();
        Self {
            run,
            last_edit,
            last_unseen,
            globs,
        }
    }

    /// Whether anything at all changed the file later.
    pub fn touched_after(&self, index: usize, file: &File) -> bool {
        self.last_edit
            .get(&file.id)
            .is_some_and(|&last| last > index)
            || self.changed_unseen_after(index, file)
    }

    /// Whether the file was later deleted, or a command or another agent changed it in a way that this log does not show.
    pub fn changed_unseen_after(&self, index: usize, file: &File) -> bool {
        let path = self.run.files.path(file.id);
        let is_changed = |place| {
            self.last_unseen
                .get(place)
                .is_some_and(|&last| last > index)
        };
        let covers = |(glob, last): &(Wildcards, usize)| *last > index && glob.covers(path);
        // With no workspace known, `.` is the empty path.
        let mut places = path
            .rmatch_indices('/')
            .map(|(end, _)| &path[..end])
            .chain([path, ""]);
        places.any(is_changed)
            || self.globs.iter().any(covers)
            || self.run.edited_by_another_after(index, file)
    }
}
