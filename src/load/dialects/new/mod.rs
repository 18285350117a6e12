//! The engine of the CLI and of the extension's version 4: native calls, and results as JSON.

mod prompt;
pub mod provider;
mod reader;
mod result;

pub use prompt::LEGACY_WARNING;
pub use reader::{Attendance, RunStatus, SessionReader};
pub use result::usage;
