//! The extension's first engine: calls mostly as XML, and results as text.

mod environment;
mod flat;
mod markers;
mod pairing;
mod reader;
mod reply;
mod result;
mod saved;
pub mod tokens;
mod user;

pub use flat::results_in;
pub use markers::{NO_TOOL_USED, TASK_OPENINGS};
pub use pairing::header_tool;
pub use reader::{Layout, NativeCall, TaskReader};
