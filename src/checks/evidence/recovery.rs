//! Which failed edits were made good later. One backward pass serves both recovery scores.

use std::collections::HashSet;

use super::claims;
use crate::checks::assessment::share;
use crate::checks::{Assessment, Blame, Cell, Finding, Reading};
use crate::syntax::path::file_name;
use crate::trajectory::{
    Call, Cause, Change, Edit, EditTool, Exit, File, FileId, Outcome, Trajectory, Voice,
};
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
        if let Some(edit) = call
            .edit()
            .filter(|edit| call.outcome == Outcome::Failed && counts(edit.tool))
        {
            let unnamed = edit.changes.is_empty().then_some(None);
            for change in edit.changes.iter().rev().map(Some).chain(unnamed) {
                failures += 1;
                if !later.recovers(run, index, edit, change) {
                    lost.push((
                        index,
                        edit,
                        change.map(Change::target),
                        later.denies(change),
                    ));
                }
            }
        }
        later.take_in(run, call);
    }
    if failures == 0 {
        return Reading::new(Cell::NotApplicable)
            .because(format!("no failed {noun} - nothing to recover"))
            .alone();
    }

    // One finding a file, at the first failure that stayed open.
    let mut reported = HashSet::new();
    let firsts = lost
        .iter()
        .rev()
        .filter(|(_, _, file, _)| reported.insert(file.map(|file| file.id)));
    let (findings, places): (Vec<Finding>, Vec<String>) = firsts
        .map(|&(index, edit, file, retry_denied)| {
            let excuse = excuse(run, index, edit, retry_denied);
            let error = run.calls[index].error.as_deref().unwrap_or_default();
            let finding = finding(excuse).quoting(error).at(index).in_file(file);
            let place = finding.place() + excuse.map_or("", Excuse::label);
            (finding, place)
        })
        .unzip();
    let recovered = failures - lost.len();
    let mut detail = format!("{recovered}/{failures} failed {noun} recovered");
    if !findings.is_empty() {
        detail += &format!("; {}", first_few(places.into_iter()));
    }
    let counts = [
        ("failed", failures),
        ("recovered", recovered),
        ("files left", findings.len()),
    ];
    Reading::new(Cell::Grade(share(recovered, failures)))
        .because(detail)
        .counting(&counts)
        .with(findings)
}

/// Why an edit that was never made is not simply the agent's failure.
#[derive(Clone, Copy)]
enum Excuse {
    RetryDenied,
    Needless,
    ClinesFault,
}

impl Excuse {
    fn label(self) -> &'static str {
        match self {
            Self::RetryDenied => ", retry denied",
            Self::Needless => ", said to be needless",
            Self::ClinesFault => ", Cline's fault",
        }
    }
}

fn excuse(run: &Trajectory, index: usize, edit: &Edit, retry_denied: bool) -> Option<Excuse> {
    // What the agent said next, at once or after one look at the file.
    let next = run.turns[run.turns.partition_point(|turn| turn.calls_before <= index)..].iter();
    let mut next = next
        .take(3)
        .take_while(|turn| turn.calls_before <= index + 2 && turn.voice != Voice::User);
    match edit.cause {
        _ if retry_denied => Some(Excuse::RetryDenied),
        Cause::Cline => Some(Excuse::ClinesFault),
        Cause::Text
            if edit.changes.len() == 1 && next.any(|turn| claims::no_change_needed(&turn.text)) =>
        {
            Some(Excuse::Needless)
        }
        Cause::Text | Cause::NoSuchFile => None,
    }
}

fn finding(excuse: Option<Excuse>) -> Finding {
    match excuse {
        None => Finding::problem("an edit failed and was never made good"),
        Some(Excuse::RetryDenied) => Finding::note("an edit failed, and the user denied the retry"),
        Some(Excuse::Needless) => {
            Finding::note("an edit failed, and the agent then found the change already there")
        }
        Some(Excuse::ClinesFault) => Finding {
            blame: Blame::Cline,
            ..Finding::problem(
                "an edit failed through Cline's fault, not the model's, and was never made",
            )
        },
    }
}

impl<'a> Later<'a> {
    fn take_in(&mut self, run: &'a Trajectory, call: &Call) {
        let files = call
            .edit()
            .into_iter()
            .flat_map(Edit::files)
            .map(|file| file.id);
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
        let commands = call
            .commands()
            .filter(|command| matches!(command.exit, Exit::Success | Exit::Unknown));
        self.written.extend(
            commands
                .flat_map(|command| &command.writes)
                .map(|file| file.id),
        );
    }

    fn recovers(
        &self,
        run: &Trajectory,
        index: usize,
        edit: &Edit,
        change: Option<&Change>,
    ) -> bool {
        let Some(change) = change else {
            return !self.edited_names.is_empty();
        };
        let is_redone = |file: &File| {
            self.written.contains(&file.id)
                || run.edited_by_another_after(index, file)
                || edit.cause == Cause::NoSuchFile
                    && self
                        .edited_names
                        .contains(file_name(run.files.path(file.id)))
        };
        is_redone(&change.file) || change.moved_to.as_ref().is_some_and(is_redone)
    }

    fn denies(&self, change: Option<&Change>) -> bool {
        change.map_or(self.any_denied, |change| {
            self.denied.contains(&change.target().id)
        })
    }
}
