//! Running scenarios against the real Cline, several times each.

mod cline;
mod folder;
mod process;
pub mod scenario;
mod schedule;
mod secrets;
mod series;
pub mod trial;

pub use cline::Cline;
pub use process::{TRIAL_VARIABLE, is_interrupted, watch_for_interrupt};

pub use folder::new_run_folder;
pub use schedule::Schedule;
pub use series::{Consistency, Series, Skipped};
