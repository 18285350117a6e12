//! Readings of a run that more than one check relies on.

pub mod aftermath;
pub mod claims;
pub mod damage;
pub mod diagnosis;
pub mod expectation;
pub mod first_patch;
pub mod permission;
pub mod recovery;
pub mod rejections;
pub mod test_runs;
