//! Taking a run's change back in the working files, and putting it back again.
//!
//! Every byte that is to be replaced is saved first, so whatever happens part-way, `--redo` can give it back.

mod entry;
mod plan;
#[cfg(test)]
mod properties;
mod store;
mod write;

pub use entry::{Direction, Entry, Scope};
pub use plan::{Left, Plan, Replacement};
pub use store::Store;
