//! What the user saw of a task of the old engine, and the other files beside its history.

mod dropped;
mod entry;
mod merge;
mod proposal;
mod replay;
mod side_files;

pub use entry::{Journal, JournalEntry};
pub use merge::merge;
pub use replay::read_entries;
pub use side_files::{add_facts, editor_name, listed_facts};
