//! What an edit call did, in the same terms for every edit tool.

use super::{File, Listing};
use crate::knowledge::tools::EditTool;
use crate::privacy::Untrusted;
use crate::syntax::Fault;
use crate::syntax::hunk::{Hunk, Splice};

pub struct Edit<'log> {
    pub tool: EditTool,
    pub changes: Vec<Change<'log>>,
    /// What is wrong with the call's text.
    pub faults: Vec<Fault>,
    pub text_end: TextEnd,
    /// What went wrong although Cline reported success.
    pub mishap: Option<Mishap>,
    /// What Cline's error tells, if the edit failed.
    pub rejection: Option<Rejection>,
    /// The user changed the text before saving, so the input does not show what was written.
    pub amended: bool,
    /// Whether each place that holds the old text is replaced, and not just the one.
    pub replaces_all: bool,
    /// The errors that were new in the editor afterwards.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TextEnd {
    Whole,
    /// The model's reply ran out inside the edit.
    CutOff,
    /// Cline or the user stopped the reply there.
    BrokenOff,
    /// The log does not hold the text at all.
    Unrecorded,
}

pub struct Change<'log> {
    pub file: File,
    pub moved_to: Option<File>,
    pub kind: ChangeKind,
    pub hunks: Vec<Hunk>,
    /// Whether Cline had listed the file among those of the workspace.
    pub was_listed: bool,
    /// The file as Cline found it, where the log shows that.
    pub before: Option<Box<Listing<'log>>>,
    /// The file as Cline saved it, likewise.
    pub after: Option<Box<Listing<'log>>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ChangeKind {
    /// All of the text of a file that is meant to be new.
    Create,
    /// All of a file's text, where the log does not show whether the file existed.
    Write,
    /// All of the text of a file that existed.
    Overwrite,
    Update,
    /// New text before the line with this number, counted from 1.
    Insert(u32),
    Delete,
}

pub enum Mishap {
    /// These files were named after the patch's first End line.
    Dropped(Vec<File>),
    /// A hunk went to lines that merely resemble its context.
    MatchedBySimilarity,
    /// A replacement in a missing file became that file's whole text.
    CreatedFromReplacement,
    ChangedNothing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rejection {
    /// The error itself gives the cause.
    Stated(Cause),
    /// Quoted text was not found, and only the file can tell why. With the hunk, if Cline said which.
    NoMatch { hunk: Option<u32> },
}

/// Why an edit failed.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    strum::IntoStaticStr,
    serde::Serialize,
    serde::Deserialize,
)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    ClineFault,
    CutOff,
    Malformed,
    TooLarge,
    MissingFile,
    OutOfOrder,
    Ambiguous,
    AlreadyApplied,
    Stale,
    Whitespace,
    ChangedOutside,
    OtherFile,
    Misquoted,
    NeverRead,
    Invented,
}

/// An error that the editor listed.
pub struct Diagnostic {
    pub file: File,
    /// The language server or linter: `ts`, `eslint`, `Pylance`.
    pub source: Untrusted,
    pub line: u32,
    pub message: Untrusted,
}

impl<'log> Edit<'log> {
    pub fn new(tool: EditTool, changes: Vec<Change<'log>>) -> Self {
        Self {
            tool,
            changes,
            faults: Vec::new(),
            text_end: TextEnd::Whole,
            mishap: None,
            rejection: None,
            amended: false,
            replaces_all: false,
            diagnostics: Vec::new(),
        }
    }

    pub fn is_by_a_command(&self) -> bool {
        matches!(self.tool, EditTool::Heredoc | EditTool::Observed)
    }

    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.changes.iter().flat_map(Change::files)
    }

    pub(super) fn files_mut(&mut self) -> impl Iterator<Item = &mut File> {
        let dropped = match &mut self.mishap {
            Some(Mishap::Dropped(files)) => &mut files[..],
            _ => &mut [],
        };
        let changes = self.changes.iter_mut();
        let changed = changes.flat_map(|it| [&mut it.file].into_iter().chain(&mut it.moved_to));
        let diagnosed = self.diagnostics.iter_mut().map(|it| &mut it.file);
        changed.chain(dropped).chain(diagnosed)
    }

    /// The cause, if Cline's error gave it.
    pub fn stated_cause(&self) -> Option<Cause> {
        match self.rejection? {
            Rejection::Stated(cause) => Some(cause),
            Rejection::NoMatch { .. } => None,
        }
    }
}

impl Change<'_> {
    pub fn new(file: File, kind: ChangeKind, hunks: Vec<Hunk>) -> Self {
        Self {
            file,
            moved_to: None,
            kind,
            hunks,
            was_listed: false,
            before: None,
            after: None,
        }
    }

    /// The file under the name that it has afterwards.
    pub fn target(&self) -> &File {
        self.moved_to.as_ref().unwrap_or(&self.file)
    }

    /// Under its old name, and under its new one if it is moved.
    pub fn files(&self) -> impl Iterator<Item = &File> {
        [&self.file].into_iter().chain(&self.moved_to)
    }

    pub fn splices(&self) -> impl Iterator<Item = Splice<'_>> {
        self.hunks.iter().flat_map(Hunk::splices)
    }

    /// The file's new text, if the change gives all of it.
    pub fn whole_text(&self) -> Option<&str> {
        if !self.kind.is_whole() {
            return None;
        }
        Some(&self.hunks.first()?.new)
    }
}

impl ChangeKind {
    pub fn is_whole(self) -> bool {
        matches!(self, Self::Create | Self::Write | Self::Overwrite)
    }

    pub fn may_be_a_new_file(self) -> bool {
        matches!(self, Self::Create | Self::Write)
    }

    pub fn keeps_the_rest(self) -> bool {
        matches!(self, Self::Update | Self::Insert(_))
    }
}
