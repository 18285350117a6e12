//! Why an edit that was never made may leave nothing undone.

use foldhash::HashMap;

use crate::checks::Run;
use crate::facts::{Moment, Save, TELLING_LEN};
use crate::speech::Act;
use crate::syntax::file_kind;
use crate::syntax::lines::Difference;
use crate::syntax::path::file_name;
use crate::trajectory::{Cause, Change, Edit, File, FileId, TextEnd};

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
    let mut last = HashMap::default();
    for (call, edit) in run.log.denied_edits() {
        last.extend(edit.files().map(|file| (Some(file.id), call)));
        last.insert(None, call);
    }
    last
}

impl<'a> FailedEdit<'a> {
    pub fn file(&self) -> Option<&'a File> {
        self.change.map(Change::target)
    }

    /// `last` is the last failed edit of the same file.
    pub fn excuse(&self, run: &Run, last: usize) -> Option<Excuse> {
        let change = self.change?;
        let cause = run.facts.diagnosis(self.call).and_then(|it| it.cause);
        if !matches!(cause, Some(Cause::ClineFault | Cause::MissingFile))
            && (self.is_there_in_the_end(run, change, cause)
                || says(run, Act::AlreadyThere, last, last + 2))
        {
            return Some(Excuse::AlreadyThere);
        }
        let (from, until) = (Moment::after(last), Moment::after(last + NEXT_CALLS));
        let mut saves = run.facts.saves_in(from, until).iter().take(MAX_LINES);
        if saves.clone().any(|it| self.was_meant_for(run, change, it)) {
            return Some(Excuse::MadeElsewhere);
        }
        let name = file_name(&change.file.spelling);
        let executions = run.facts.executions_in(from, until);
        let mut steps = executions.iter().flat_map(|it| it.steps());
        if steps.any(|(step, fate)| fate.took_effect() && step.keeps_manifest(name)) {
            return Some(Excuse::PackageManager);
        }
        if run.facts.is_changed_after(from, change.file.id)
            || saves.any(|it| drops_reference(it, &change.file))
        {
            return Some(Excuse::FileGone);
        }
        let next = run.facts.revisions_in(from, until).first()?;
        if says(run, Act::Detour, last, next.moment.call) {
            return Some(Excuse::Detour);
        }
        None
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
        let has_the_same_name = file_name(save.path()) == file_name(&change.file.spelling)
            && diagnosis.is_some_and(|it| it.is_far_off());
        diagnosis
            .and_then(|it| it.found_in)
            .is_some_and(|file| file.id == save.file().id)
            || has_the_same_name
    }
}

/// Whether the agent says so between the two calls, in the same turn.
fn says(run: &Run, act: Act, after: usize, before: usize) -> bool {
    let next = run.log.remarks_from(after + 1).iter().take(3);
    next.take_while(|it| it.calls_before <= before && it.turn == run.log.calls[after].turn)
        .any(|it| run.said.remark(it).does(act))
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
