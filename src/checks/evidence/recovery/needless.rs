//! Whether an edit that failed had nothing left to do.

use foldhash::HashSet;

use super::failed_edit::FailedEdit;
use crate::checks::evidence::claims;
use crate::checks::evidence::diagnosis::TELLING_LEN;
use crate::syntax::hunk::Hunk;
use crate::trajectory::{Cause, Change, Probe, Remark, TextEnd};

pub fn was(failure: &FailedEdit) -> bool {
    let Some(change) = failure.only_change() else {
        return false;
    };
    let may_be_there = may_ever_be_there(failure, change);
    let was_there = || {
        failure.only_hunk().is_some()
            && may_be_there
            && failure.cause() == Some(Cause::AlreadyApplied)
    };
    let was_gone = || {
        is_gone_already(failure, change)
            && matches!(failure.cause(), Some(Cause::ChangedOutside | Cause::Stale))
    };
    let proved_so = || {
        (may_be_there && is_there_in_the_end(failure, change) || agent_says_so(failure))
            && !matches!(
                failure.cause(),
                Some(Cause::ClineFault | Cause::MissingFile)
            )
    };
    was_there() || was_gone() || proved_so()
}

/// A quick test of whether the file can have held the new text at any time in the run.
fn may_ever_be_there(failure: &FailedEdit, change: &Change) -> bool {
    let (history, end) = (failure.run.history(), failure.run.calls.len());
    let may_be_there = |hunk: &Hunk| history.may_hold(end, change.file.id, &Probe::of(&hunk.new));
    change.hunks.first().is_some_and(may_be_there)
}

/// Whether a later read shows the file with the change, whoever made it.
fn is_there_in_the_end(failure: &FailedEdit, change: &Change) -> bool {
    let history = failure.run.history();
    let content = history.after(failure.run.calls.len(), change.file.id);
    let is_added = |hunk: &Hunk| {
        hunk.new.trim().len() >= TELLING_LEN
            && !hunk.old.contains(hunk.new.trim())
            && content.contains(hunk.new.trim())
    };
    failure.edit.text_end == TextEnd::Whole
        && history.affords(content.text().unwrap_or_default())
        && change.hunks.iter().all(is_added)
}

/// Whether the edit only takes lines out, and the file has none of them any more.
fn is_gone_already(failure: &FailedEdit, change: &Change) -> bool {
    fn telling(text: &str) -> HashSet<&str> {
        text.lines()
            .map(str::trim)
            .filter(|line| line.len() >= TELLING_LEN)
            .collect()
    }
    let shortens = |hunk: &Hunk| hunk.new.len() < hunk.old.len();
    if failure.edit.text_end != TextEnd::Whole || !change.hunks.iter().all(shortens) {
        return false;
    }
    let mut removed = HashSet::default();
    for hunk in &change.hunks {
        let (old, kept) = (telling(&hunk.old), telling(&hunk.new));
        if kept.len() == old.len() || !kept.is_subset(&old) {
            return false;
        }
        removed.extend(old.difference(&kept));
    }
    let history = failure.run.history();
    let content = history.before(failure.index, change.file.id);
    let file = content.whole_text().filter(|text| history.affords(text));
    file.is_some_and(|file| telling(file).is_disjoint(&removed))
}

/// In what it said next, at once or after one look at the file.
fn agent_says_so(&FailedEdit { run, index, .. }: &FailedEdit) -> bool {
    let is_soon =
        |remark: &&Remark| remark.calls_before <= index + 2 && remark.turn == run.calls[index].turn;
    let next = run.remarks_from(index + 1).iter().take(3);
    next.take_while(is_soon)
        .any(|remark| claims::no_change_needed(&remark.text))
}
