//! What to show of a report, and for what kind of screen.

use crate::analysis::{Report, Reported};
use crate::privacy::shorten_start;
use crate::syntax::shell;

pub struct View<'a> {
    pub report: &'a Report,
    pub advice: bool,
    pub verbose: bool,
    pub files: Length,
    /// That of the terminal, where scores that do not apply share a line.
    pub width: Option<usize>,
    /// How a command line names the log, if one can.
    pub log: Option<String>,
}

#[derive(Clone, Copy)]
pub enum Length {
    Short,
    Whole,
}

impl<'a> View<'a> {
    pub fn new(report: &'a Report) -> Self {
        Self {
            report,
            advice: false,
            verbose: false,
            files: Length::Short,
            width: None,
            log: None,
        }
    }

    /// A command that gives back the file which a finding says was damaged.
    pub fn restore_command(&self, found: &Reported) -> Option<String> {
        let path = shorten_start(&found.to_restore.as_ref()?.raw().replace('\\', "/"), 1000);
        let (log, path) = (
            self.log.as_deref().unwrap_or("LOG"),
            shell::quoted_path(&path),
        );
        Some(format!(
            "clinescope restore {log} {path} --before {}",
            found.finding.call?
        ))
    }
}
