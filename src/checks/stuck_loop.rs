use std::collections::HashMap;

use super::{Check, Finding, Method, Reach, Run};
use crate::syntax::prose;
use crate::trajectory::{Action, Call, FileId, Outcome, Remark};
use crate::words::Phrase;

pub static CHECK: Check = Check {
    name: "stuck_loop",
    measures: "The same call with the same result three times in a row (a failed edit may have other calls between), \
               an unbroken cycle of two to four calls three times over, or a reply that repeats a few sentences many \
               times.",
    limit: "Polling without a pause, whose output does not change, looks the same. A loop with small variations is \
            missed.",
    advice: "If a call gives the same result twice, do not send it again. Try another way, or stop and say what \
             blocks you.",
    reach: Reach::Rules,
    method: Method::Detector(detect),
};

const REPEATS: usize = 3;
const LONGEST_CYCLE: usize = 4;
const SENTENCE_REPEATS: usize = 10;

type Indexed<'a> = (usize, &'a Call<'a>);

fn detect(run: &Run) -> Vec<Finding> {
    let mut findings = Vec::new();
    for turn in &run.turns {
        let calls = turn.calls.clone().map(|index| (index, &run.calls[index]));
        let calls: Vec<Indexed> = calls
            .filter(|(_, call)| call.outcome != Outcome::Skipped)
            .collect();
        let mut in_a_cycle = vec![false; calls.len()];
        findings.extend(cycles(&calls, &mut in_a_cycle));
        findings.extend(repeated_failures(
            calls
                .iter()
                .zip(in_a_cycle)
                .filter(|(_, seen)| !seen)
                .map(|(call, _)| *call),
        ));
    }
    findings.extend(run.remarks.iter().filter_map(repeated_sentences));
    findings
}

/// Runs of calls that repeat with a period of one to four.
fn cycles(calls: &[Indexed], in_a_cycle: &mut [bool]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for period in 1..=LONGEST_CYCLE {
        let mut start = 0;
        while start + period * REPEATS <= calls.len() {
            let repeats =
                |at: &usize| !in_a_cycle[*at] && is_same(calls[*at].1, calls[at - period].1);
            let length = period + (start + period..calls.len()).take_while(repeats).count();
            let cycle = &calls[start..start + period];
            if length >= period * REPEATS && !cycle.iter().any(|(_, call)| waits(call)) {
                let what = match (period, length / period) {
                    (1, times) => {
                        format!("the same call gave the same result {times} times in a row")
                    }
                    (_, times) => format!(
                        "a cycle of {period} calls went round {times} times with the same results"
                    ),
                };
                findings.push(finding(what, cycle));
                in_a_cycle[start..start + length].fill(true);
            }
            start += length - period + 1;
        }
    }
    findings
}

/// The same edit failing the same way, with its file unchanged in between.
fn repeated_failures<'a>(calls: impl Iterator<Item = Indexed<'a>>) -> Vec<Finding> {
    let mut last_change: HashMap<FileId, usize> = HashMap::new();
    let mut failures: HashMap<u64, (Indexed, usize)> = HashMap::new();
    let mut findings = Vec::new();
    for (index, call) in calls {
        let Some(edit) = call.edit() else { continue };
        if call.outcome == Outcome::Ok {
            last_change.extend(edit.files().map(|file| (file.id, index)));
        } else if call.outcome == Outcome::Failed {
            let (first, times) = failures
                .entry(call.fingerprint)
                .or_insert(((index, call), 0));
            let file_changed = edit
                .files()
                .any(|file| last_change.get(&file.id) > Some(&first.0));
            if *times > 0 && (file_changed || !is_same(first.1, call)) {
                (*first, *times) = ((index, call), 0);
            }
            *times += 1;
            if *times == REPEATS {
                findings.push(finding(
                    format!("the same edit failed the same way {REPEATS} times"),
                    &[*first],
                ));
            }
        }
    }
    findings
}

fn finding(what: String, cycle: &[Indexed]) -> Finding {
    let describe = |(_, call): &Indexed| match call.commands().next() {
        Some(command) => Phrase::quote(&command.line),
        None => Phrase::name(&call.tool),
    };
    let (index, first) = cycle[0];
    let calls = Phrase::join(cycle.iter().map(describe), ", ");
    Finding::problem(what)
        .shown_by(calls)
        .at(index)
        .in_file(first.files().first().copied())
}

fn is_same(a: &Call, b: &Call) -> bool {
    // Timings, ports and process ids make one failure look like many.
    let counts = |c: &char| a.outcome != Outcome::Failed || !c.is_ascii_digit();
    a.fingerprint == b.fingerprint
        && (a.outcome, a.response.len()) == (b.outcome, b.response.len())
        && !a.response.is_empty()
        && !a.is_opaque
        && !b.is_opaque
        && a.response.iter().zip(&b.response).all(|(a, b)| {
            a.read()
                .chars()
                .filter(counts)
                .eq(b.read().chars().filter(counts))
        })
}

/// Whether the call waits for something else to change, and may rightly see nothing new.
fn waits(call: &Call) -> bool {
    let mut steps = call.commands().flat_map(|command| &command.steps);
    steps.any(|step| matches!(&*step.program, "sleep" | "start-sleep"))
        || matches!(call.action, Action::Delegate(_)) && call.outcome == Outcome::Ok
}

fn repeated_sentences(remark: &Remark) -> Option<Finding> {
    let is_sentence = |text: &&str| {
        text.starts_with(char::is_alphabetic) && text.split_whitespace().nth(2).is_some()
    };
    if remark.text.len() < SENTENCE_REPEATS * 30 {
        return None;
    }
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for sentence in prose::statements(&remark.text).filter(is_sentence) {
        *counts.entry(sentence).or_default() += 1;
    }
    let repeated: usize = counts
        .values()
        .filter(|&&times| times >= SENTENCE_REPEATS)
        .sum();
    let (times, sentence) = counts
        .iter()
        .map(|(sentence, times)| (*times, *sentence))
        .max()?;
    (repeated >= 2 * SENTENCE_REPEATS && 4 * repeated >= 3 * counts.values().sum::<usize>()).then(
        || {
            Finding::problem(format!("a reply says the same thing {times} times"))
                .quoting(sentence)
                .after(remark)
        },
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;

    fn repeat(times: usize, step: impl Fn(Story, usize) -> Story) -> Story {
        (0..times).fold(Story::new(), step)
    }

    #[test]
    fn one_call_over_and_over_is_one_finding() {
        repeat(12, |story, _| story.read("a", "x")).fires(&CHECK, "12 times in a row");
        repeat(3, |story, n| {
            story.run("mix deps.get", 1, &format!("gave up after {n}s"))
        })
        .fires(&CHECK, "'mix deps.get'");
        repeat(2, |story, _| story.read("a", "x")).is_silent(&CHECK);
    }

    #[test]
    fn cycles_and_failed_edits_with_calls_between() {
        repeat(3, |story, _| {
            story
                .read("a", "x")
                .failed_edit("a", "no")
                .run("ls", 0, "a")
        })
        .fires(&CHECK, "cycle of 3 calls");
        repeat(4, |story, n| {
            story.failed_edit("a", "no").read(&n.to_string(), "x")
        })
        .fires(&CHECK, "same edit failed");
    }

    #[test]
    fn is_silent_on_progress_waiting_and_the_users_turns() {
        repeat(4, |story, n| {
            story.run("kubectl get job", 0, &format!("{n}/9"))
        })
        .is_silent(&CHECK);
        repeat(4, |story, _| {
            story.run("sleep 30; kubectl get job", 0, "pending")
        })
        .is_silent(&CHECK);
        repeat(4, |story, n| {
            story
                .edit("a", "x", &n.to_string())
                .run("make test", 2, "no")
        })
        .is_silent(&CHECK);
        repeat(4, |story, n| {
            story.failed_edit("a", "no").edit("a", "x", &n.to_string())
        })
        .is_silent(&CHECK);
        repeat(4, |story, _| story.read("a", "x").user("Again.")).is_silent(&CHECK);
    }

    #[test]
    fn a_reply_that_repeats_itself() {
        Story::new()
            .reply(&"Ich sehe noch einmal nach. ".repeat(40))
            .fires(&CHECK, "40 times");
        Story::new()
            .reply(&"| to be done | to be done |\n".repeat(40))
            .is_silent(&CHECK);
        Story::new()
            .reply(&format!("```\n{}```", "the same log line\n".repeat(40)))
            .is_silent(&CHECK);
    }
}
