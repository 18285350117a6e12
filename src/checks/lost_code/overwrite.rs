//! Losses that no comparison of two saved versions shows.

use foldhash::{HashMap, HashSet};

use super::MIN_LINES;
use crate::checks::{Advice, Finding, Run};
use crate::facts::{Moment, Outline, Save};
use crate::syntax::file_kind::{self, FileKind};
use crate::syntax::lines::Difference;
use crate::syntax::path::file_name;
use crate::syntax::source;
use crate::trajectory::{Change, ChangeKind};

const MIN_REFUSALS: usize = 2;

/// A whole write over text that the agent had not seen.
pub fn blind(run: &Run, save: &Save) -> Option<Finding> {
    let advice = Advice::Instead("Read a file before you write all of it, and keep what is there.");
    // Cline's listing leaves hidden files out.
    let was_there = save.change.was_listed
        || save.change.kind == ChangeKind::Overwrite && file_name(save.path()).starts_with('.');
    let is_unread = was_there
        && save.before == Outline::Unknown
        && !run.facts.may_have_seen(save.call(), save.file());
    let what = if save.change.kind.is_whole() && save.follows_anothers_change {
        "a file that someone else had changed was overwritten unread"
    } else if is_unread && FileKind::of(save.path()) != FileKind::Prose {
        "a file that the agent had never read was overwritten"
    } else {
        return None;
    };
    Some(Finding::note(what).advising(advice))
}

/// Cline may put back an empty file when an edit fails.
pub fn emptied(run: &Run, call: usize, change: &Change) -> Option<Finding> {
    change
        .before
        .as_ref()
        .filter(|listing| listing.text.stored_len() < 4)?;
    // The user may have emptied it between turns.
    let turn_start = run.log.turn_start(call);
    run.facts
        .versions
        .last_event(Moment::before(call), change.file.id)
        .filter(|seen| seen.call >= turn_start)?;
    let (seen, end) = (
        run.facts.versions.as_last_seen(call, change.file.id),
        run.facts.at_the_end(change.file.id),
    );
    let had: Vec<&str> = source::code_lines(seen.whole_text()?).collect();
    let has: HashSet<&str> = source::code_lines(end.whole_text()?).collect();
    let lost: Vec<&str> = had
        .iter()
        .copied()
        .filter(|line| !has.contains(line))
        .collect();
    let what = format!(
        "a failed edit left the file empty, and {} of its {} lines never came back",
        lost.len(),
        had.len()
    );
    if lost.len() < super::MIN_NAMES || 2 * has.len() >= had.len() {
        return None;
    }
    Some(Finding::problem(what).quoting(lost[0]).restorable())
}

/// Writes that would each have dropped a third of a file, had the user not refused them.
pub fn refused(run: &Run) -> Option<Finding> {
    let mut tries: HashMap<_, usize> = HashMap::default();
    let mut destructive = run.log.denied_edits().filter_map(|(call, edit)| {
        let change = edit
            .changes
            .first()
            .filter(|it| file_kind::is_source(&it.file.spelling))?;
        let tried = tries.entry(change.file.id).or_default();
        *tried += 1;
        if *tried > super::TRIES_PER_FILE {
            return None;
        }
        let new = change.whole_text()?;
        let before = run.facts.versions.before(call, change.file.id);
        let old = before.whole_text()?;
        let Difference { removed, added } = Difference::between(old, new);
        let net = removed.len().saturating_sub(added.len());
        (net >= MIN_LINES && 3 * net >= source::code_lines(old).count())
            .then_some((call, &change.file))
    });
    let (call, file) = destructive.next()?;
    let times = 1 + destructive.count();
    let what = format!(
        "the user refused {times} writes, each of which would have dropped a third of a file or more"
    );
    if times < MIN_REFUSALS {
        return None;
    }
    Some(Finding::note(what).at(call).in_file(file))
}
