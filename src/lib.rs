//! Reads the log of a Cline run and says what changed, what was checked, what went wrong and what it cost.
//!
//! The crate's interface is its programs: their commands, exit codes and JSON. The library exports only
//! their entry point.

mod agent;
mod analysis;
mod change;
mod checks;
mod commands;
mod disk;
mod eval;
mod facts;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod http;
mod judge;
mod knowledge;
mod load;
mod policy;
mod privacy;
mod render;
mod scratch;
mod sessions;
mod share;
mod speech;
mod syntax;
mod trajectory;
mod undo;
mod verify;
mod words;
mod workspace;

pub use commands::run;
