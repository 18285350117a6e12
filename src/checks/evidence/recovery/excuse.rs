//! Why an edit that was never made may leave nothing undone.

use foldhash::HashMap;

use crate::checks::Run;
use crate::facts::{Moment, Save, TELLING_LEN};
use crate::speech::Act;
use crate::syntax::file_kind;
use crate::syntax::lines::Difference;
use crate::syntax::path::file_name;
use crate::trajectory::{Cause, Change, Edit, File, FileId, Outcome, TextEnd};

/// How many calls after the last failure are searched for another way to the same end.
const NEXT_CALLS: usize = 6;
/// Each costs a search of a file.
const MAX_LINES: usize = 32;

pub struct FailedEdit<'a> {
    pub call: usize,
    pub edit: &'a Edit<'a>,
    /// Absent if it names no file.
    pub change: Option<&'a Change<'a>>,
}

#[derive(Clone, Copy)]
pub enum Excuse {
    RetryDenied,
    AlreadyThere,
    MadeElsewhere,
    PackageManager,
    FileGone,
    Detour,
}

/// The last call at which the user refused an edit of each file, and under `None` of any.
pub fn last_denials(run: &Run) -> HashMap<Option<FileId>, usize> {
    let denied = run
        .log
        .edits()
        .filter(|(_, call, _)| call.outcome == Outcome::Denied && call.guard_refusal().is_none());
    denied
        .flat_map(|(index, _, edit)| {
            edit.files()
                .map(|file| Some(file.id))
                .chain([None])
                .map(move |file| (file, index))
        })
        .collect()
}

impl<'a> FailedEdit<'a> {
    pub fn file(&self) -> Option<&'a File> {
        self.change.map(Change::target)
    }

    /// `last` is the last failed edit of the same file.
    pub fn excuse(&self, run: &Run, last: usize) -> Option<Excuse> {
        let change = self.change?;
        let (from, until) = (Moment::after(last), Moment::after(last + NEXT_CALLS));
        let next_saves = run.facts.saves_in(from, until);
        let says = |act, by_call: usize| {
            let next = run.log.remarks_from(last + 1).iter().take(3);
            let mut soon = next
                .take_while(|it| it.calls_before <= by_call && it.turn == run.log.calls[last].turn);
            soon.any(|remark| run.said.remark(remark).does(act))
        };
        let cause = run.facts.diagnosis(self.call).and_then(|it| it.cause);
        let could_be_there = !matches!(cause, Some(Cause::ClineFault | Cause::MissingFile));
        if could_be_there
            && (self.is_there_in_the_end(run, change, cause) || says(Act::AlreadyThere, last + 2))
        {
            Some(Excuse::AlreadyThere)
        } else if next_saves
            .iter()
            .take(MAX_LINES)
            .any(|save| self.was_meant_for(run, change, save))
        {
            Some(Excuse::MadeElsewhere)
        } else if run
            .facts
            .executions_in(from, until)
            .iter()
            .flat_map(|it| it.steps())
            .any(|(step, fate)| {
                fate.took_effect() && step.keeps_manifest(file_name(&change.file.spelling))
            })
        {
            Some(Excuse::PackageManager)
        } else if run.facts.is_changed_after(from, change.file.id)
            || next_saves
                .iter()
                .take(MAX_LINES)
                .any(|save| drops_reference(save, &change.file))
        {
            Some(Excuse::FileGone)
        } else {
            run.facts
                .revisions_in(from, until)
                .first()
                .is_some_and(|next| says(Act::Detour, next.moment.call))
                .then_some(Excuse::Detour)
        }
    }

    /// Whether the file ends up with the lines that were to come. For a deletion: without those that were to go.
    fn is_there_in_the_end(&self, run: &Run, change: &Change, cause: Option<Cause>) -> bool {
        let Difference { removed, added } = distinctive_lines(change);
        let end = run.facts.at_the_end(change.file.id);
        if self.edit.text_end != TextEnd::Whole {
            false
        } else if !added.is_empty() {
            added.iter().all(|line| end.contains(line))
        } else {
            matches!(
                cause,
                Some(Cause::AlreadyApplied | Cause::ChangedOutside | Cause::Stale)
            ) && end.whole_text().is_some()
                && !removed.is_empty()
                && !removed.iter().any(|line| end.contains(line))
        }
    }

    /// Whether a later edit went to the file that holds the quoted text, or to one of the same name.
    fn was_meant_for(&self, run: &Run, change: &Change, save: &Save) -> bool {
        let diagnosis = run.facts.diagnosis(self.call);
        let is_a_namesake = file_name(save.path()) == file_name(&change.file.spelling)
            && diagnosis.is_some_and(|it| it.is_far_off());
        diagnosis
            .and_then(|it| it.found_in)
            .is_some_and(|file| file.id == save.file().id)
            || is_a_namesake
    }
}

fn drops_reference(save: &Save, file: &File) -> bool {
    let stem = file_kind::stem(&file.spelling);
    stem.len() >= 4
        && save
            .change
            .splices()
            .any(|it| it.old.contains(stem) && !it.new.contains(stem))
}

fn distinctive_lines<'c>(change: &'c Change) -> Difference<'c> {
    let mut difference = Difference::of_lines(
        change.splices().flat_map(|it| it.old.lines()),
        change.splices().flat_map(|it| it.new.lines()),
    );
    for lines in [&mut difference.removed, &mut difference.added] {
        lines.retain(|line| line.len() >= TELLING_LEN);
        lines.truncate(MAX_LINES);
    }
    difference
}

impl Excuse {
    pub fn words(self) -> &'static str {
        match self {
            Self::RetryDenied => "the user denied the retry",
            Self::AlreadyThere => "the change proved to be already there",
            Self::MadeElsewhere => "the agent then made the change in another file",
            Self::PackageManager => "the agent then had the package manager make the change",
            Self::FileGone => "the agent then did without the file, or restored it",
            Self::Detour => "the agent then said that it would go another way, and did",
        }
    }
}
