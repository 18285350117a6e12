//! What became of a file after a given call.

use std::collections::HashMap;

use crate::trajectory::{CommandEnd, File, FileId, Trajectory};

pub struct Aftermath<'a> {
    run: &'a Trajectory<'a>,
    last_edit: HashMap<FileId, usize>,
    /// The last command that wrote, removed or restored each path, which may be a folder.
    last_command: HashMap<&'a str, usize>,
}

impl<'a> Aftermath<'a> {
    pub fn new(run: &'a Trajectory<'a>) -> Self {
        let edits = run
            .accepted_edits()
            .flat_map(|(index, edit)| edit.files().map(move |file| (file.id, index)));
        let commands = run
            .commands()
            .filter(|(_, command)| !matches!(command.end, CommandEnd::Stopped(_)));
        let touched = commands.flat_map(|(index, command)| {
            command
                .writes
                .iter()
                .chain(&command.discards)
                .map(move |file| (run.files.path(file.id), index))
        });
        Self {
            run,
            last_edit: edits.collect(),
            last_command: touched.collect(),
        }
    }

    /// Whether anything at all changed the file later.
    pub fn touched_after(&self, index: usize, file: &File) -> bool {
        self.last_edit
            .get(&file.id)
            .is_some_and(|&last| last > index)
            || self.changed_unseen_after(index, file)
    }

    /// Whether a command or another agent changed the file later, in a way that this log does not show.
    pub fn changed_unseen_after(&self, index: usize, file: &File) -> bool {
        let path = self.run.files.path(file.id);
        // With no workspace known, `.` is the empty path.
        let folders = path
            .rmatch_indices('/')
            .map(|(end, _)| &path[..end])
            .chain([path, ""]);
        let mut commands = folders.filter_map(|folder| self.last_command.get(folder));
        commands.any(|&last| last > index) || self.run.edited_by_another_after(index, file)
    }
}
