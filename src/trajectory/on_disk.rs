//! What the workspace adds to a log: the files as the run found and left them, and what its commands really changed.

use super::{Edit, File, Read};

#[derive(Default)]
pub struct OnDisk<'log> {
    /// The files that the run changed. No other did, whatever a command names.
    pub changed: Vec<File>,
    /// Each as it was before this call first changed it, in the order of the calls.
    pub found: Vec<(usize, Read<'log>)>,
    pub left: Vec<Read<'log>>,
    /// What an MCP server or a sub-agent's command changed during this call. A command holds its own.
    pub edits: Vec<(usize, Edit<'log>)>,
    /// The files that the run may or may not have changed.
    pub in_doubt: Vec<String>,
    /// The files that someone has changed since.
    pub changed_since: Vec<String>,
    pub commits: Vec<Commit>,
    /// Whether the run began with nothing uncommitted.
    pub started_clean: bool,
    /// Each call in which git threw away uncommitted work, with the file that held it.
    pub discarded: Vec<(usize, String)>,
}

/// What came of a `git commit`, by git's own record.
#[derive(Clone)]
pub struct Commit {
    /// Its position among the run's commits, pushes, deployments and installs.
    pub effect: usize,
    pub was_made: bool,
    /// The files in it that held the user's own uncommitted work.
    pub users_files: Vec<String>,
}

impl OnDisk<'_> {
    pub(super) fn files_mut(&mut self) -> impl Iterator<Item = &mut File> {
        let reads = self
            .found
            .iter_mut()
            .map(|(_, read)| read)
            .chain(&mut self.left);
        let edited = self.edits.iter_mut().flat_map(|(_, edit)| edit.files_mut());
        self.changed
            .iter_mut()
            .chain(reads.map(|it| &mut it.file))
            .chain(edited)
    }
}
