//! What an edit call did, in the same terms for every edit tool.

use super::File;
use crate::syntax::{Fault, Hunk, Splice};

pub struct Edit {
    pub tool: EditTool,
    pub changes: Vec<Change>,
    /// What is wrong with the call's text.
    pub faults: Vec<Fault>,
    /// What went wrong although Cline reported success.
    pub mishap: Option<Mishap>,
    /// Why it failed, if it did.
    pub cause: Cause,
    /// The user changed the text before saving, so the log does not show what was written.
    pub amended: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EditTool {
    Patch,
    Editor,
    SearchReplace,
    WholeFile,
}

pub struct Change {
    pub file: File,
    pub moved_to: Option<File>,
    pub kind: ChangeKind,
    pub hunks: Vec<Hunk>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChangeKind {
    Create,
    /// All of a file's text, where the log does not show whether the file existed.
    Write,
    /// All of the text of a file that existed.
    Overwrite,
    Update,
    Delete,
}

pub enum Mishap {
    /// The text ran out before `</content>`.
    Truncated,
    /// These files were named after the patch's first End line.
    Dropped(Vec<File>),
    /// A hunk went to lines that merely resemble its context.
    MatchedBySimilarity,
    /// A replacement in a missing file became that file's whole text.
    CreatedFromReplacement,
    ChangedNothing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// The text was malformed, or did not fit the file.
    Text,
    NoSuchFile,
    /// Cline's own fault, which no prompt can prevent.
    Cline,
}

impl Edit {
    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.changes
            .iter()
            .flat_map(|change| [&change.file].into_iter().chain(&change.moved_to))
    }

    pub(super) fn files_mut(&mut self) -> impl Iterator<Item = &mut File> {
        let dropped = if let Some(Mishap::Dropped(files)) = &mut self.mishap {
            &mut files[..]
        } else {
            &mut []
        };
        let changed = self
            .changes
            .iter_mut()
            .flat_map(|change| [&mut change.file].into_iter().chain(&mut change.moved_to));
        changed.chain(dropped)
    }

    pub fn hunks(&self) -> impl Iterator<Item = &Hunk> {
        self.changes.iter().flat_map(|change| &change.hunks)
    }
}

impl Change {
    /// The file under the name that it has afterwards.
    pub fn target(&self) -> &File {
        self.moved_to.as_ref().unwrap_or(&self.file)
    }

    pub fn splices(&self) -> impl Iterator<Item = &Splice> {
        self.hunks.iter().flatten()
    }
}
