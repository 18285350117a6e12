//! What to show of a report, and for what kind of screen.

use crate::analysis::Report;

pub struct View<'a> {
    pub report: &'a Report,
    pub advice: bool,
    pub verbose: bool,
    /// That of the terminal, where scores that do not apply share a line.
    pub width: Option<usize>,
    /// How a command line names the log, if one can.
    pub log: Option<String>,
}

impl<'a> View<'a> {
    pub fn new(report: &'a Report) -> Self {
        Self {
            report,
            advice: false,
            verbose: false,
            width: None,
            log: None,
        }
    }
}
