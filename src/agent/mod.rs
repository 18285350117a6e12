//! What reaches Cline: a rules file for the next run, a note in mid-run, the guard's refusals, and memories.

pub mod editor;
pub mod guard;
pub mod hooks;
pub mod lessons;
pub mod memory;
pub mod mid_run;
mod own_file;
pub mod records;
mod running;

use std::path::{Path, PathBuf};

pub use running::Running;

use crate::sessions::git_root;

/// Whose runs are learnt from, and who is told.
pub enum Scope {
    Project(PathBuf),
    Global,
}

/// The project's folder for rules, and the one to use when `.clinerules` is a plain file.
const RULES_FOLDER: &str = ".clinerules";
const CLINE_FOLDER: &str = ".cline";

impl Scope {
    /// Where the CLI looks for a project's hooks.
    pub fn root(&self) -> Option<&Path> {
        match self {
            Self::Project(folder) => Some(git_root(folder).unwrap_or(folder)),
            Self::Global => None,
        }
    }
}
