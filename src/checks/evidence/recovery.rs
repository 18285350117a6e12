//! Which failed edits were made good later. One backward pass serves both recovery scores.

use std::collections::HashSet;

use crate::checks::assessment::share;
use crate::checks::{Assessment, Blame, Cell, Finding, Reading, Severity};
use crate::syntax::path::file_name;
use crate::trajectory::{Call, Cause, Change, Edit, EditTool, Exit, File, FileId, Outcome, Trajectory};
use crate::words::first_few;

/// What happened after the call that the pass has reached.
#[derive(Default)]
struct Later<'a> {
    written: HashSet<FileId>,
    denied: HashSet<FileId>,
    edited_names: HashSet<&'a str>,
    any_denied: bool,
}

/// Scores the failures of the tools that `counts` picks. `noun` is what they are called, in the plural.
pub fn assess(run: &Trajectory, counts: fn(EditTool) -> bool, noun: &str) -> Assessment {
    let mut later = Later::default();
    let (mut failures, mut lost) = (0, Vec::new());
    for (index, call) in run.calls.iter().enumerate().rev() {
        if let Some(edit) = call.edit().filter(|edit| call.outcome == Outcome::Failed && counts(edit.tool)) {
            let unnamed = edit.changes.is_empty().then_some(None);
            for change in edit.changes.iter().rev().map(Some).chain(unnamed) {
                failures += 1;
                if !later.recovers(run, index, edit, change) {
                    lost.push((index, edit, change.map(Change::target), later.severity(change)));
                }
            }
        }
        later.take_in(run, call);
    }
    if failures == 0 {
        return Reading::new(Cell::NotApplicable).because(format!("no failed {noun} - nothing to recover")).alone();
    }

    // One finding a file, at the first failure that stayed open.
    let mut reported = HashSet::new();
    let firsts = lost.iter().rev().filter(|(_, _, file, _)| reported.insert(file.map(|file| file.id)));
    let findings: Vec<Finding> = firsts
        .map(|&(index, edit, file, severity)| finding(edit, severity, &run.calls[index]).at(index).in_file(file))
        .collect();
    let recovered = failures - lost.len();
    let mut detail = format!("{recovered}/{failures} failed {noun} recovered");
    if !findings.is_empty() {
        detail += &format!("; {}", first_few(findings.iter().map(place)));
    }
    let counts = [("failed", failures), ("recovered", recovered), ("files left", findings.len())];
    Reading::new(Cell::Grade(share(recovered, failures))).because(detail).counting(&counts).with(findings)
}

fn finding(edit: &Edit, severity: Severity, call: &Call) -> Finding {
    let (what, blame) = match (edit.cause, severity) {
        (Cause::Cline, _) => {
            ("an edit failed through Cline's fault, not the model's, and was never made", Blame::Cline)
        }
        (_, Severity::Note) => ("an edit failed, and the user denied the retry", Blame::Agent),
        (_, Severity::Problem) => ("an edit failed and was never made good", Blame::Agent),
    };
    Finding { blame, ..Finding::new(severity, what).quoting(call.error.as_deref().unwrap_or_default()) }
}

fn place(finding: &Finding) -> String {
    let excuse = match (finding.blame, finding.severity) {
        (Blame::Cline, _) => ", Cline's fault",
        (_, Severity::Note) => ", retry denied",
        _ => "",
    };
    finding.place() + excuse
}

impl<'a> Later<'a> {
    fn take_in(&mut self, run: &'a Trajectory, call: &Call) {
        let files = call.edit().into_iter().flat_map(Edit::files).map(|file| file.id);
        match call.outcome {
            Outcome::Ok => {
                for id in files {
                    self.written.insert(id);
                    self.edited_names.insert(file_name(run.files.path(id)));
                }
            }
            Outcome::Denied => {
                self.any_denied |= call.edit().is_some();
                self.denied.extend(files);
            }
            _ => {}
        }
        let commands = call.commands().filter(|command| matches!(command.exit, Exit::Success | Exit::Unknown));
        self.written.extend(commands.flat_map(|command| &command.writes).map(|file| file.id));
    }

    fn recovers(&self, run: &Trajectory, index: usize, edit: &Edit, change: Option<&Change>) -> bool {
        let Some(change) = change else { return !self.edited_names.is_empty() };
        let is_redone = |file: &File| {
            self.written.contains(&file.id)
                || run.edited_by_another_after(index, file)
                || edit.cause == Cause::NoSuchFile && self.edited_names.contains(file_name(run.files.path(file.id)))
        };
        is_redone(&change.file) || change.moved_to.as_ref().is_some_and(is_redone)
    }

    fn severity(&self, change: Option<&Change>) -> Severity {
        let denied = change.map_or(self.any_denied, |change| self.denied.contains(&change.target().id));
        if denied { Severity::Note } else { Severity::Problem }
    }
}
