//! Messages as JSON, which sessions and tasks have in common. Any field may be missing or of another type.

mod content;
pub mod document;
mod message;

pub use content::{Blocks, Piece, ResultItem, ToolResult, ToolUse};
pub use message::{Message, Role};

/// How much of a log's start holds the opening of its first message.
pub const OPENING_CHARS: usize = 2000;
