//! Loops of edits to one file.

use std::collections::HashMap;

use super::repeat::{Indexed, REPEATS, is_same};
use crate::checks::{Finding, Run};
use crate::trajectory::{File, FileId, Outcome, TextEnd};

const MISSES: usize = 5;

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

/// Edits of one file that each ran into the output limit, whether or not Cline took them.
pub fn cut_off(run: &Run) -> Vec<Finding> {
    let cut = streaks(run.calls.iter().enumerate(), |(_, call)| {
        match call.edit()?.text_end {
            TextEnd::CutOff => Some(true),
            TextEnd::Whole if call.outcome == Outcome::Ok => Some(false),
            _ => None,
        }
    });
    let finding = |(file, edits): (&File, Vec<Indexed>)| {
        finding(
            format!("{} edits of one file were each cut off", edits.len()),
            file,
            &edits,
        )
    };
    cut.into_iter().map(finding).collect()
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
