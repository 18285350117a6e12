//! What is private in a log, and the one way out for its text: masked, then shortened, then escaped.

mod excerpt;
mod flat;
pub mod personal;
mod phrase;
pub mod secrets;
mod untrusted;

use std::path::Path;

pub use excerpt::{Excerpt, Line, LineRole, Room, masked};
pub use flat::Flat;
pub use phrase::Phrase;
pub use untrusted::{Untrusted, escape, plain_path, quote, quote_path, shorten, shorten_start};

/// A path on this machine, as a message shows it.
pub fn shown(path: &Path) -> String {
    escape(
        &path
            .to_string_lossy()
            .replace('/', std::path::MAIN_SEPARATOR_STR),
    )
}
