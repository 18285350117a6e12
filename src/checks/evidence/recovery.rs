//! Which failed edits were redone later. One backward pass serves both recovery scores.

use foldhash::{HashMap, HashSet};

use super::diagnosis::TELLING_LEN;
use super::{claims, other_route};
use crate::checks::assessment::share;
use crate::checks::{Assessment, Cell, Diagnosis, Finding, Reading, Run, Severity, Topic};
use crate::syntax::hunk::Hunk;
use crate::syntax::path::file_name;
use crate::trajectory::{
    Call, Cause, Change, CommandEnd, Edit, EditTool, File, FileId, Outcome, Probe, Remark, TextEnd,
    Trajectory,
};
use crate::words::Phrase;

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
        .filter_map(|&(index, edit, file, retry_denied)| {
            let diagnosis = run.diagnosis(index)?;
            let route = || {
                other_route::taken(run, last_failures[&file?.id], file?, &diagnosis)
                    .map(Excuse::OtherRoute)
            };
            let excuse = excuse(run, index, edit, &diagnosis, retry_denied).or_else(route);
            Some(
                finding(&run.calls[index], excuse, &diagnosis)
                    .at(index)
                    .in_file(file),
            )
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

fn excuse(
    run: &Run,
    index: usize,
    edit: &Edit,
    diagnosis: &Diagnosis,
    retry_denied: bool,
) -> Option<Excuse> {
    // What the agent said next, at once or after one look at the file.
    let is_soon =
        |remark: &&Remark| remark.calls_before <= index + 2 && remark.turn == run.calls[index].turn;
    let mut next = run
        .remarks_from(index + 1)
        .iter()
        .take(3)
        .take_while(is_soon);
    let is_single = matches!(&edit.changes[..], [change] if change.hunks.len() == 1);
    match diagnosis.cause {
        _ if retry_denied => Some(Excuse::RetryDenied),
        Some(Cause::AlreadyApplied) if is_single => Some(Excuse::Needless),
        Some(Cause::ChangedOutside | Cause::Stale) if is_gone_already(run, index, edit) => {
            Some(Excuse::Needless)
        }
        Some(Cause::ClineFault | Cause::MissingFile) => None,
        _ if is_there_in_the_end(run, edit) => Some(Excuse::Needless),
        _ => (edit.changes.len() == 1 && next.any(|it| claims::no_change_needed(&it.text)))
            .then_some(Excuse::Needless),
    }
}

/// Whether a later read shows the file with the change, whoever made it.
fn is_there_in_the_end(run: &Run, edit: &Edit) -> bool {
    let [change] = &edit.changes[..] else {
        return false;
    };
    let (end, file) = (run.calls.len(), change.file.id);
    let may_be_there = |hunk: &Hunk| run.history().may_hold(end, file, &Probe::of(&hunk.new));
    if !change.hunks.first().is_some_and(may_be_there) {
        return false;
    }
    let content = run.history().after(end, file);
    let is_added = |hunk: &Hunk| {
        hunk.new.trim().len() >= TELLING_LEN
            && !hunk.old.contains(hunk.new.trim())
            && content.contains(hunk.new.trim())
    };

    edit.text_end == TextEnd::Whole
        && run.history().affords(content.text().unwrap_or_default())
        && change.hunks.iter().all(is_added)
}

/// Whether the edit only takes lines out, and the file has none of them any more.
fn is_gone_already(run: &Run, index: usize, edit: &Edit) -> bool {
    fn telling(text: &str) -> HashSet<&str> {
        text.lines()
            .map(str::trim)
            .filter(|line| line.len() >= TELLING_LEN)
            .collect()
    }
    let ([change], TextEnd::Whole) = (&edit.changes[..], edit.text_end) else {
        return false;
    };
    let content = run.history().before(index, change.file.id);
    let Some(file) = content
        .whole_text()
        .filter(|text| run.history().affords(text))
    else {
        return false;
    };
    let present = telling(file);
    change.hunks.iter().all(|hunk| {
        let (old, kept) = (telling(&hunk.old), telling(&hunk.new));
        kept.len() < old.len()
            && kept.is_subset(&old)
            && old.difference(&kept).all(|line| !present.contains(line))
    })
}

fn finding(call: &Call, excuse: Option<Excuse>, diagnosis: &Diagnosis) -> Finding {
    let (severity, sequel) = match excuse {
        None => (Severity::Problem, "was never redone".into()),
        Some(Excuse::RetryDenied) => (Severity::Note, "the user denied the retry".into()),
        Some(Excuse::Needless) => (
            Severity::Note,
            "the change proved to be already there".into(),
        ),
        Some(Excuse::OtherRoute(route)) => (Severity::Note, format!("the agent then {route}")),
    };
    let what = match diagnosis.reason() {
        Some(reason) => format!("an edit failed because {reason}, and {sequel}"),
        None => format!("an edit failed, and {sequel}"),
    };
    let finding = Finding::new(severity, what)
        .about(Topic::FailedEdit)
        .advising(diagnosis.advice());
    match diagnosis.evidence() {
        evidence if !evidence.is_empty() => finding.shown_by(evidence),
        _ => finding.quoting(call.error.as_ref().map_or("", |error| error.raw())),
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
