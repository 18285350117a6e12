//! Running programs in private temporary folders, so that neither a process nor a folder is left behind.

mod private_folder;
pub mod process;

pub use private_folder::{PrivateFolder, remove_abandoned};
