//! Loops of edits to one file.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::repeat::{Indexed, REPEATS, is_same};
use crate::checks::{Finding, Run};
use crate::facts::{Moment, Outline, Save};
use crate::trajectory::{Cause, Edit, File, FileId, Outcome};

const MISSES: usize = 5;
/// Room for a look or two between one try and the next.
const CALLS_PER_TRY: usize = 3;

/// Edits of one file that fail, with none accepted between: the same one three times, or any five.
pub fn failing<'a>(calls: impl Iterator<Item = Indexed<'a>>) -> Vec<Finding> {
    let all = streaks(calls, |(_, call)| match call.outcome {
        Outcome::Failed => Streak::Grows,
        Outcome::Ok => Streak::Ends,
        _ => Streak::Stays,
    });
    let mut findings = Vec::new();
    for (file, failures) in all {
        let mut repeats = failures
            .iter()
            .map(|first| failures.iter().filter(|it| is_same(first.1, it.1)).count());
        let what = if failures.len() >= MISSES {
            format!(
                "{} edits of one file failed, with none accepted between",
                failures.len()
            )
        } else if let Some(times) = repeats.find(|&times| times >= REPEATS) {
            format!("the same edit failed the same way {times} times")
        } else {
            continue;
        };
        findings.push(finding(what, file, &failures));
    }
    findings
}

/// Edits of one file that were each cut off, never saved or empty, whether or not Cline took them.
pub fn fruitless(run: &Run) -> Vec<Finding> {
    let all = streaks(run.log.calls.iter().enumerate(), |(index, call)| {
        let saves = run
            .facts
            .saves_in(Moment::before(index), Moment::after(index));
        match call.outcome {
            _ if call.is_cut_off() => Streak::Grows,
            Outcome::Unknown | Outcome::Interrupted => Streak::Grows,
            Outcome::Ok if saves.iter().all(Save::changed_nothing) => Streak::Grows,
            Outcome::Ok => Streak::Ends,
            Outcome::Failed if call.edit().is_some_and(is_empty) => Streak::Grows,
            Outcome::Failed | Outcome::Denied | Outcome::Skipped | Outcome::NotStarted => {
                Streak::Stays
            }
        }
    });
    let mut findings = Vec::new();
    for (file, edits) in all {
        let times = edits.len();
        let how = if edits.iter().all(|(_, call)| call.is_cut_off()) {
            "were each cut off"
        } else {
            "were each cut off, unsaved or empty"
        };
        if edits[times - 1].0 - edits[0].0 < CALLS_PER_TRY * times {
            findings.push(finding(
                format!("{times} edits of one file {how}"),
                file,
                &edits,
            ));
        }
    }
    findings
}

fn is_empty(edit: &Edit) -> bool {
    let mut hunks = edit.changes.iter().flat_map(|it| &it.hunks);
    edit.stated_cause() == Some(Cause::Malformed)
        && hunks.all(|it| it.new.is_empty() && it.old.is_empty())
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
        let file = save.file().id;
        if let Outline::Whole { digest, .. } = save.after
            && held.contains(&(file, digest))
        {
            returns.entry(file).or_default().push(save);
        }
        if let Outline::Whole { digest, .. } = save.before {
            held.insert((file, digest));
        }
    }
    let mut findings = Vec::new();
    for saves in returns.values().filter(|saves| saves.len() >= 2) {
        let what = format!("a file went back to earlier contents {} times", saves.len());
        let finding = Finding::note(what).in_file(saves[0].file());
        findings.push(finding.repeating(saves.iter().map(|it| it.call())));
    }
    findings
}

/// What an edit does to its file's streak.
enum Streak {
    Grows,
    Stays,
    Ends,
}

/// Each file's streaks of three or more edits.
fn streaks<'a>(
    calls: impl Iterator<Item = Indexed<'a>>,
    effect: impl Fn(Indexed) -> Streak,
) -> Vec<(&'a File, Vec<Indexed<'a>>)> {
    let mut open: HashMap<FileId, (&File, Vec<Indexed>)> = HashMap::new();
    let mut ended = Vec::new();
    for (index, call) in calls {
        let Some(edit) = call.edit() else {
            continue;
        };
        match (effect((index, call)), edit.files().next()) {
            (Streak::Ends, _) => ended.extend(edit.files().filter_map(|it| open.remove(&it.id))),
            (Streak::Grows, Some(file)) => {
                let (_, edits) = open.entry(file.id).or_insert((file, Vec::new()));
                edits.push((index, call));
            }
            _ => {}
        }
    }
    ended.extend(open.into_values());
    ended.retain(|(_, edits)| edits.len() >= REPEATS);
    ended.sort_by_key(|(_, edits)| edits[0].0);
    ended
}

fn finding(what: String, file: &File, edits: &[Indexed]) -> Finding {
    Finding::problem(what)
        .in_file(file)
        .repeating(edits.iter().map(|(index, _)| *index))
}
