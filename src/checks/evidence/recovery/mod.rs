//! Which failed edits were redone later. One backward pass serves both recovery scores.

mod failed_edit;
mod needless;
mod other_route;

use foldhash::{HashMap, HashSet};

use self::failed_edit::FailedEdit;
use crate::checks::assessment::share;
use crate::checks::{Assessment, Cell, Depth, Diagnosis, Finding, Reading, Run, Severity, Topic};
use crate::privacy::Phrase;
use crate::syntax::path::file_name;
use crate::trajectory::{
    Call, Change, CommandEnd, Edit, EditTool, File, FileId, Outcome, Trajectory,
};

/// What happened after the call that the pass has reached.
#[derive(Default)]
struct Later<'a> {
    written: HashSet<FileId>,
    denied: HashSet<FileId>,
    edited_names: HashSet<&'a str>,
    edited_paths: HashSet<&'a str>,
    any_denied: bool,
}

/// Scores the failures of the tools that `counts` picks. `noun` is what they are called, in the plural.
pub fn assess(run: &Run, counts: fn(EditTool) -> bool, noun: &str) -> Assessment {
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
                if !later.recovers(run, index, change) {
                    lost.push((
                        index,
                        edit,
                        change.map(Change::target),
                        later.denies(change),
                    ));
                }
            }
        }
        later.take_in(run.trajectory(), call);
    }
    if failures == 0 {
        return Reading::new(Cell::NotApplicable)
            .because(format!("no failed {noun} - nothing to recover"))
            .alone();
    }

    // One finding a file, at the first failure that stayed open.
    let mut reported = HashSet::default();
    let last_failures: HashMap<_, _> = lost
        .iter()
        .rev()
        .filter_map(|(index, _, file, _)| Some((file.as_ref()?.id, *index)))
        .collect();
    let firsts = lost
        .iter()
        .rev()
        .filter(|(_, _, file, _)| reported.insert(file.map(|file| file.id)));
    let findings: Vec<Finding> = firsts
        .map(|&(index, edit, file, retry_denied)| {
            let failure = FailedEdit::new(run, index, edit);
            let excuse = match retry_denied {
                true => Some(Excuse::RetryDenied),
                false if needless::was(&failure) => Some(Excuse::Needless),
                false => file
                    .and_then(|file| other_route::taken(&failure, file, last_failures[&file.id]))
                    .map(Excuse::OtherRoute),
            };
            finding(&failure, excuse).at(index).in_file(file)
        })
        .collect();
    let recovered = failures - lost.len();
    let places = Phrase::first_few(findings.iter().map(Finding::place), 3, "; ");
    let detail = Phrase::join(
        [
            format!("{recovered}/{failures} failed {noun} recovered").into(),
            places,
        ],
        "; ",
    );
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
    /// With what the agent did.
    OtherRoute(&'static str),
}

fn finding(failure: &FailedEdit, excuse: Option<Excuse>) -> Finding {
    let (severity, sequel) = match excuse {
        None => (Severity::Problem, "was never redone".into()),
        Some(Excuse::RetryDenied) => (Severity::Note, "the user denied the retry".into()),
        Some(Excuse::Needless) => (
            Severity::Note,
            "the change proved to be already there".into(),
        ),
        Some(Excuse::OtherRoute(route)) => (Severity::Note, format!("the agent then {route}")),
    };
    let diagnosis = match failure.run.depth {
        Depth::Full => failure.diagnosis(),
        Depth::Counts => None,
    };
    let what = match diagnosis.and_then(Diagnosis::reason) {
        Some(reason) => format!("an edit failed because {reason}, and {sequel}"),
        None => format!("an edit failed, and {sequel}"),
    };
    let finding = Finding::new(severity, what).about(Topic::FailedEdit);
    let Some(diagnosis) = diagnosis else {
        return finding;
    };
    let finding = finding.advising(diagnosis.advice());
    let error = failure.run.calls[failure.index].error.as_ref();
    match diagnosis.evidence() {
        evidence if !evidence.is_empty() => finding.shown_by(evidence),
        _ => finding.quoting(error.map_or("", |error| error.raw())),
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
                    self.edited_paths.insert(run.files.path(id));
                    self.edited_names.insert(file_name(run.files.path(id)));
                }
            }
            Outcome::Denied if call.guard_refusal().is_none() => {
                self.any_denied |= call.edit().is_some();
                self.denied.extend(files);
            }
            _ => {}
        }
        let commands = call
            .commands()
            .filter(|command| matches!(command.end, CommandEnd::Success | CommandEnd::Unknown));
        self.written.extend(
            commands
                .flat_map(|command| &command.writes)
                .map(|file| file.id),
        );
    }

    fn recovers(&self, run: &Run, index: usize, change: Option<&Change>) -> bool {
        let Some(change) = change else {
            return !self.edited_names.is_empty();
        };
        let is_redone = |file: &File| {
            let path = run.files.path(file.id);
            let is_missing = || run.diagnosis(index).is_some_and(|it| it.is_missing);
            // A model may put a stray space into a file's name.
            let name = file_name(path);
            let without_space = || path.replace(name, &name.replace(' ', ""));
            self.written.contains(&file.id)
                || run.edited_by_another_after(index, file)
                || name.contains(' ') && self.edited_paths.contains(&*without_space())
                || self.edited_names.contains(name) && is_missing()
        };
        is_redone(&change.file) || change.moved_to.as_ref().is_some_and(is_redone)
    }

    fn denies(&self, change: Option<&Change>) -> bool {
        change.map_or(self.any_denied, |change| {
            self.denied.contains(&change.target().id)
        })
    }
}
