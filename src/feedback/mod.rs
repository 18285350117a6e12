//! Advice that reaches Cline by itself: a rules file for the next run, and hooks that speak in mid-run.

pub mod hooks;
pub mod lessons;
pub mod mid_run;
mod own_file;

use std::path::PathBuf;

/// Whose runs are learnt from, and who is told.
pub enum Scope {
    Project(PathBuf),
    Global,
}

/// The project's folder for rules, and the one to use when `.clinerules` is a plain file.
const RULES_FOLDER: &str = ".clinerules";
const CLINE_FOLDER: &str = ".cline";
/// Below the home folder. The CLI and the extension both read it.
const GLOBAL_FOLDER: &str = "Documents/Cline";
