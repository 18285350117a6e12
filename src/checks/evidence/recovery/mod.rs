//! Which failed edits were redone later, for both recovery scores.

mod excuse;

use foldhash::{HashMap, HashSet};

use self::excuse::{Excuse, FailedEdit};
use crate::checks::assessment::share;
use crate::checks::{Assessment, Cell, Finding, Reading, Run, Severity, Topic};
use crate::facts::{ChangedBy, Moment};
use crate::privacy::Phrase;
use crate::syntax::path::file_name;
use crate::syntax::shell::Touch;
use crate::trajectory::{Change, EditTool, File, Outcome};

/// Scores the failures of the tools that `counts` picks. `noun` is what they are called, in the plural.
pub fn assess(run: &Run, counts: fn(EditTool) -> bool, noun: &str) -> Assessment {
    let mut failures = Vec::new();
    for (call, _, edit) in run
        .log
        .edits()
        .filter(|(_, call, edit)| call.outcome == Outcome::Failed && counts(edit.tool))
    {
        if edit.changes.is_empty() {
            failures.push(FailedEdit {
                call,
                edit,
                change: None,
            });
        }
        for change in edit.changes.iter().map(Some) {
            failures.push(FailedEdit { call, edit, change });
        }
    }
    if failures.is_empty() {
        return Reading::new(Cell::NotApplicable)
            .because(format!("no failed {noun} - nothing to recover"))
            .alone();
    }
    let last_saves = run
        .facts
        .saves
        .iter()
        .map(|save| (name_of(run, save.file()), save.call()))
        .collect();
    let left: Vec<&FailedEdit> = failures
        .iter()
        .filter(|it| !is_redone(run, it, &last_saves))
        .collect();

    // One finding a file, at the first failure that stayed open.
    let last_failures: HashMap<_, _> = left
        .iter()
        .map(|it| (it.file().map(|file| file.id), it.call))
        .collect();
    let last_denials = excuse::last_denials(run);
    let mut reported = HashSet::default();
    let mut findings = Vec::new();
    for failure in &left {
        let file = failure.file().map(|file| file.id);
        if reported.insert(file) {
            let excuse = match last_denials.get(&file) {
                Some(&denial) if denial > failure.call => Some(Excuse::RetryDenied),
                _ => failure.excuse(run, last_failures[&file]),
            };
            findings.push(finding(run, failure, excuse));
        }
    }
    let (failed, recovered) = (failures.len(), failures.len() - left.len());
    let places = Phrase::first_few(findings.iter().map(Finding::place), 3, "; ");
    Reading::new(Cell::Grade(share(recovered, failed)))
        .because(Phrase::join(
            [
                format!("{recovered}/{failed} failed {noun} recovered").into(),
                places,
            ],
            "; ",
        ))
        .counting(&[
            ("failed", failed),
            ("recovered", recovered),
            ("files left", findings.len()),
        ])
        .with(findings)
}

/// A model may put a stray space into a file's name.
fn name_of(run: &Run, file: &File) -> String {
    file_name(run.log.files.path(file.id)).replace(' ', "")
}

/// `last_saves` has the last call that saved a file of each name.
fn is_redone(run: &Run, failure: &FailedEdit, last_saves: &HashMap<String, usize>) -> bool {
    let Some(Change { file, moved_to, .. }) = failure.change else {
        return run
            .facts
            .saves
            .last()
            .is_some_and(|save| save.call() > failure.call);
    };
    let is_missing = run
        .facts
        .diagnosis(failure.call)
        .is_some_and(|it| it.is_missing);
    [file].into_iter().chain(moved_to).any(|file| {
        let mut later = run
            .facts
            .revisions_after(Moment::opening(failure.call), file.id);
        let was_misnamed = is_missing || file_name(&file.spelling).contains(' ');
        later.any(|it| {
            matches!(
                it.changed_by,
                ChangedBy::Edit(..)
                    | ChangedBy::Touch(Touch::Written | Touch::MovedHere)
                    | ChangedBy::FolderOrGlob(Touch::Written)
            )
        }) || was_misnamed && last_saves.get(&name_of(run, file)) > Some(&failure.call)
    })
}

fn finding(run: &Run, failure: &FailedEdit, excuse: Option<Excuse>) -> Finding {
    let (severity, sequel) = match excuse {
        None => (Severity::Problem, "was never redone"),
        Some(excuse) => (Severity::Note, excuse.words()),
    };
    let diagnosis = run.facts.diagnosis(failure.call);
    let what = match diagnosis.and_then(|it| it.reason()) {
        Some(reason) => format!("an edit failed because {reason}, and {sequel}"),
        None => format!("an edit failed, and {sequel}"),
    };
    let finding = Finding::new(severity, what)
        .about(Topic::FailedEdit)
        .at(failure.call)
        .in_file(failure.file());
    let Some(diagnosis) = diagnosis else {
        return finding;
    };
    let finding = finding.advising(diagnosis.advice());
    let error = run.log.calls[failure.call].error.as_ref();
    match diagnosis.evidence(&run.facts) {
        evidence if !evidence.is_empty() => finding.shown_by(evidence),
        _ => finding.quoting(error.map_or("", |error| error.raw())),
    }
}
