//! What a format's reader is given.

use std::path::Path;

use super::text;

pub struct Source<'log> {
    pub text: &'log str,
    pub path: &'log Path,
    /// Whether it came from disk, where other files may lie beside it.
    pub on_disk: bool,
    pub extent: Extent,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Whole,
    /// Only the session's facts are wanted, and the text may stop anywhere after its first message.
    Start,
}

impl Source<'_> {
    /// A JSON file in the same folder. A missing or broken one costs only its facts.
    pub fn beside(&self, name: &str) -> Option<String> {
        let path = self.path.with_file_name(name);
        if !self.on_disk || !path.is_file() {
            return None;
        }
        let text = text::read_json(&path);
        match &text {
            Ok(_) => log::debug!("read {} beside the log", path.display()),
            Err(error) => log::debug!("passed over {}: {error:#}", path.display()),
        }
        text.ok()
    }
}
