//! What can be said of a run while it grows.

use std::collections::HashSet;

use super::{Report, Reported};
use crate::checks::{self, Method, Severity};
use crate::privacy::Untrusted;
use crate::trajectory::{Ending, Growth};

/// A finding's check, sub-agent, call, turn and file. Its words may change as the run goes on.
type Identity = (
    &'static str,
    Option<Untrusted>,
    [Option<usize>; 2],
    Option<Untrusted>,
);

/// The findings that `watch` has printed.
#[derive(Default)]
pub struct PrintedFindings(HashSet<Identity>);

impl PrintedFindings {
    /// The findings that later work cannot withdraw, and that are not yet printed.
    pub fn new_findings<'a>(&mut self, report: &'a Report) -> Vec<&'a Reported> {
        let mut new_findings = Vec::new();
        for found in report.findings.iter().filter(|it| is_settled(report, it)) {
            let (place, file) = (
                [found.finding.call, found.finding.turn],
                found.finding.file.clone(),
            );
            if self
                .0
                .insert((found.check.name, found.agent.clone(), place, file))
            {
                new_findings.push(found);
            }
        }
        new_findings.sort_by_key(|found| (found.finding.turn, found.finding.call));
        new_findings
    }
}

/// While the agent works, a failed edit may yet be redone, and the log has not stopped.
fn is_settled(report: &Report, found: &Reported) -> bool {
    let has_stopped = matches!(
        report.ending,
        Ending::Completed | Ending::Waiting | Ending::Aborted(_)
    );
    let is_about_the_whole = match found.check.method {
        Method::Detector(_) => found.check == checks::RUN_ABORTED,
        Method::Score(_) | Method::Status(_) => found.check.usual == Severity::Problem,
    };
    has_stopped || !is_about_the_whole
}

/// Whether nothing more will be written.
pub fn is_over(report: &Report) -> bool {
    let session = &report.session;
    match session.is_open {
        _ if session.growth() == Growth::Never => true,
        _ if session.is_an_editors_task() => false,
        Some(is_open) => !is_open && !report.is_cut_off(),
        None => matches!(report.ending, Ending::Completed | Ending::Aborted(_)),
    }
}
