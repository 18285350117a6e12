//! What to show of a report, and for what kind of screen.

use crate::analysis::{Report, Reported};
use crate::privacy::shorten_start;
use crate::syntax::shell;

pub struct View<'a> {
    pub report: &'a Report,
    pub advice: bool,
    pub verbose: bool,
    /// The demo has advice and the scores that apply, unasked.
    pub is_demo: bool,
    pub reader: Reader,
    /// How a command line names the log, if one can.
    pub log: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    Terminal,
    /// It may be a script, which looks for the Python tool's lines.
    Pipe,
    /// A pull request or a page, which has room for every file.
    Document,
}

impl<'a> View<'a> {
    pub fn new(report: &'a Report) -> Self {
        Self {
            report,
            advice: false,
            verbose: false,
            is_demo: false,
            reader: Reader::Terminal,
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
