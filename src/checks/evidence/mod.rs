//! What more than one check relies on.

pub mod causes;
pub mod damage;
pub mod expectation;
pub mod first_patch;
pub mod recovery;
