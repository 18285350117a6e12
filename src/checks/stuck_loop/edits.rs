//! Loops of edits to one file.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::repeat::{Indexed, REPEATS, is_same};
use crate::checks::{Finding, Run};
use crate::facts::{Moment, Outline, Save};
use crate::trajectory::{Call, Cause, File, FileId, Outcome, TextEnd};

const MISSES: usize = 5;
/// Room for a look or two between one try and the next.
const CALLS_PER_TRY: usize = 3;

/// Edits of one file that fail, with none accepted between: the same one three times, or any five.
pub fn failing<'a>(calls: impl Iterator<Item = Indexed<'a>>) -> Vec<Finding> {
    let failures = streaks(calls, |(_, call)| match call.outcome {
        Outcome::Failed => Some(true),
        Outcome::Ok => Some(false),
        _ => None,
    });
    let finding = |(file, failures): (&File, Vec<Indexed>)| {
        let repeats_itself = |first: &&Indexed| {
            failures.iter().filter(|it| is_same(first.1, it.1)).count() >= REPEATS
        };
        let times = failures.len();
        let what = if times >= MISSES {
            format!("{times} edits of one file failed, with none accepted between")
        } else {
            let first = failures.iter().find(repeats_itself)?;
            let times = failures.iter().filter(|it| is_same(first.1, it.1)).count();
            format!("the same edit failed the same way {times} times")
        };
        Some(finding(what, file, &failures))
    };
    failures.into_iter().filter_map(finding).collect()
}

/// Edits of one file that were each cut off, never saved or empty, whether or not Cline took them.
pub fn fruitless(run: &Run) -> Vec<Finding> {
    let is_cut_off = |call: &Call| {
        call.edit()
            .is_some_and(|edit| edit.text_end == TextEnd::CutOff)
    };
    let fruitless = streaks(
        run.log.calls.iter().enumerate(),
        |(index, call)| match call.outcome {
            _ if is_cut_off(call) => Some(true),
            Outcome::Unknown | Outcome::Interrupted => Some(true),
            Outcome::Ok => Some(
                run.facts
                    .saves_in(Moment::before(index), Moment::after(index))
                    .iter()
                    .all(Save::changed_nothing),
            ),
            Outcome::Failed
                if call.edit()?.changes.iter().all(|it| {
                    it.hunks
                        .iter()
                        .all(|hunk| hunk.new.is_empty() && hunk.old.is_empty())
                }) && call.edit()?.stated_cause() == Some(Cause::Malformed) =>
            {
                Some(true)
            }
            Outcome::Failed | Outcome::Denied | Outcome::Skipped => None,
        },
    );
    let finding = |(file, edits): (&File, Vec<Indexed>)| {
        let fate = if edits.iter().all(|(_, call)| is_cut_off(call)) {
            "were each cut off"
        } else if edits
            .iter()
            .all(|(_, call)| call.outcome == Outcome::Ok && !is_cut_off(call))
        {
            "each changed nothing"
        } else {
            "were each cut off, unsaved or empty"
        };
        finding(
            format!("{} edits of one file {fate}", edits.len()),
            file,
            &edits,
        )
    };
    let are_close = |(_, edits): &(&File, Vec<Indexed>)| {
        edits[edits.len() - 1].0 - edits[0].0 < CALLS_PER_TRY * edits.len()
    };
    fruitless
        .into_iter()
        .filter(are_close)
        .map(finding)
        .collect()
}

/// A file that twice goes back to what it held before.
pub fn back_and_forth(run: &Run) -> Vec<Finding> {
    let mut held: HashSet<(FileId, u64)> = HashSet::new();
    let mut returns: BTreeMap<FileId, Vec<&Save>> = BTreeMap::new();
    for save in run
        .facts
        .saves
        .iter()
        .filter(|save| !save.changed_nothing())
    {
        let digest = |outline| match outline {
            Outline::Whole { digest, .. } => Some((save.file().id, digest)),
            _ => None,
        };
        if digest(save.after).is_some_and(|it| held.contains(&it)) {
            returns.entry(save.file().id).or_default().push(save);
        }
        held.extend(digest(save.before));
    }
    let finding = |saves: &Vec<&Save>| {
        let finding = Finding::note(format!(
            "a file went back to earlier contents {} times",
            saves.len()
        ));
        finding
            .in_file(saves[0].file())
            .repeating(saves.iter().map(|it| it.call()))
    };
    returns
        .values()
        .filter(|saves| saves.len() >= 2)
        .map(finding)
        .collect()
}

/// Each file's runs of three or more edits that `counts`. It answers false for an edit that ends a run.
fn streaks<'a>(
    calls: impl Iterator<Item = Indexed<'a>>,
    counts: impl Fn(Indexed) -> Option<bool>,
) -> Vec<(&'a File, Vec<Indexed<'a>>)> {
    let mut open: HashMap<FileId, (&File, Vec<Indexed>)> = HashMap::new();
    let mut ended = Vec::new();
    for (index, call) in calls {
        let (Some(edit), Some(counts)) = (call.edit(), counts((index, call))) else {
            continue;
        };
        if !counts {
            let streaks = edit.files().filter_map(|file| open.remove(&file.id));
            ended.extend(streaks.filter(|(_, edits)| edits.len() >= REPEATS));
        } else if let Some(file) = edit.files().next() {
            open.entry(file.id)
                .or_insert((file, Vec::new()))
                .1
                .push((index, call));
        }
    }
    ended.extend(
        open.into_values()
            .filter(|(_, edits)| edits.len() >= REPEATS),
    );
    ended.sort_by_key(|(_, edits)| edits[0].0);
    ended
}

fn finding(what: String, file: &File, edits: &[Indexed]) -> Finding {
    Finding::problem(what)
        .in_file(file)
        .repeating(edits.iter().map(|(index, _)| *index))
}
