mod edits;
mod repeat;
mod variations;

use std::collections::{HashMap, HashSet};

use self::repeat::{Indexed, REPEATS, is_same, waits};
use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::checks::assessment::describe_call;
use crate::facts::{Moment, Save, VerificationResult};
use crate::privacy::Phrase;
use crate::syntax::prose;
use crate::syntax::text::tail;
use crate::trajectory::{Outcome, TextEnd, Thought};
use indexmap::IndexMap;

pub static CHECK: Check = Check {
    name: "stuck_loop",
    catches: "The same calls, over and over",
    logs: Logs::All,
    measures: "The agent went round in circles: one call, or a cycle of up to four, gave the same results three times \
               over; three edits of a file in a row were cut off, unsaved or empty, or five failed; four nearly \
               identical commands gave one error; it reread what it had seen twice, ten times with no edit between; a \
               file went back and forth; a reply or its reasoning repeats a few sentences; or a reply is only \
               punctuation. A note if the agent got out of it.",
    limit: "Polling without a pause, whose output does not change, looks the same, and so does switching something \
               on and off on purpose.",
    advice: "If a call gives the same result twice, do not send it again. Try another way, or stop and say what \
             blocks you.",
    fix: "start a new task with `clinescope handoff`, and say what to try instead",
    usual: Severity::Problem,
    reach: Reach::MidRun("Do not send it again. Try another way, or stop and say what blocks you."),
    objection: Objection::None,
    method: Method::Detector(detect),
};

const LONGEST_CYCLE: usize = 4;
const SENTENCE_REPEATS: usize = 10;
/// How much of the end of the model's reasoning is read.
const THOUGHT_CHARS: usize = 8000;
/// Longer than any rule or border.
const PUNCTUATION_CHARS: usize = 500;

fn detect(run: &Run) -> Vec<Finding> {
    let mut findings = edits::fruitless(run);
    for turn in &run.log.turns {
        let calls = turn
            .calls
            .clone()
            .map(|index| (index, &run.log.calls[index]));
        let calls: Vec<Indexed> = calls
            .filter(|(_, call)| call.outcome != Outcome::Skipped)
            .collect();
        findings.extend(cycles(&calls));
        findings.extend(edits::failing(calls.iter().copied()));
        findings.extend(variations::retrying(&calls));
        findings.extend(variations::rereading(&calls));
    }
    // One loop may fit several rules.
    let mut covered = HashSet::new();
    findings.retain(|finding| {
        let is_new = !finding.repeats.iter().any(|call| covered.contains(call));
        covered.extend(finding.repeats.iter().copied());
        is_new
    });
    findings.extend(edits::back_and_forth(run));
    findings.extend(run.log.remarks.iter().filter_map(|it| {
        Some(
            only_punctuation(&it.text)
                .or_else(|| repeated_sentences(&it.text, "a reply"))?
                .after(it),
        )
    }));
    findings.extend(
        run.log
            .thoughts
            .iter()
            .filter_map(|it| circular_reasoning(run, it)),
    );
    let mut findings = joined(findings);
    for finding in findings.iter_mut().filter(|it| has_recovered(run, it)) {
        finding.severity = Severity::Note;
    }
    findings
}

/// Loops on one file or one command are one loop, taken up again.
fn joined(mut findings: Vec<Finding>) -> Vec<Finding> {
    findings.sort_by_key(|finding| finding.call);
    let mut by_subject: IndexMap<String, Finding> = IndexMap::new();
    for finding in findings {
        let subject = finding
            .file
            .as_ref()
            .map_or(finding.evidence.raw(), |file| file.raw().to_owned());
        match by_subject.get_mut(&subject) {
            Some(first) => {
                first.severity = first.severity.max(finding.severity);
                first.last_call = first.last_call.max(finding.last_call);
                first.repeats.extend(finding.repeats);
            }
            None => drop(by_subject.insert(subject, finding)),
        }
    }
    by_subject.into_values().collect()
}

/// Whether the agent went on to save the file that it was stuck on, or to get other work done.
fn has_recovered(run: &Run, finding: &Finding) -> bool {
    let Some(last) = finding.last_call.or(finding.call) else {
        return false;
    };
    let is_sound = |save: &Save| !save.changed_nothing() && save.edit.text_end == TextEnd::Whole;
    let later = Moment::after(last);
    match run.log.calls[last]
        .edit()
        .and_then(|edit| edit.files().next())
    {
        Some(file) => run
            .facts
            .revisions_after(later, file.id)
            .any(|it| run.facts.save_of(it).is_none_or(is_sound)),
        None => {
            run.facts.saves_in(later, Moment::END).iter().any(is_sound)
                || run
                    .facts
                    .latest_verifications(later, Moment::END)
                    .any(|it| it.verdict == VerificationResult::Passed)
        }
    }
}

fn circular_reasoning(run: &Run, thought: &Thought) -> Option<Finding> {
    let text = thought.text.read();
    // Sound reasoning may come first.
    let finding = repeated_sentences(tail(&text, THOUGHT_CHARS), "the model's reasoning")?;
    let came_out_of_it = thought.calls_before < run.log.calls.len()
        || thought.remarks_before < run.log.remarks.len();
    Some(Finding {
        call: thought.calls_before.checked_sub(1),
        turn: Some(thought.turn),
        ..if came_out_of_it {
            finding.lowered()
        } else {
            finding
        }
    })
}

fn only_punctuation(text: &str) -> Option<Finding> {
    let ending = tail(text.trim_end(), PUNCTUATION_CHARS);
    let is_decayed = text.len() >= PUNCTUATION_CHARS
        && !ending.contains(char::is_alphanumeric)
        && !ending.contains(['|', '─']);
    if !is_decayed {
        return None;
    }
    Some(Finding::problem(
        "a reply decays into nothing but punctuation",
    ))
}

/// Runs of calls that repeat with a period of one to four.
fn cycles(calls: &[Indexed]) -> Vec<Finding> {
    let (mut findings, mut in_a_cycle) = (Vec::new(), vec![false; calls.len()]);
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
                let described =
                    Phrase::join(cycle.iter().map(|(_, call)| describe_call(call)), ", ");
                let finding = Finding::problem(what)
                    .shown_by(described)
                    .in_file(cycle[0].1.files().first().copied());
                let mut finding =
                    finding.repeating(calls[start..start + length].iter().map(|(index, _)| *index));
                finding.repeats.drain(..period - 1);
                findings.push(finding);
                in_a_cycle[start..start + length].fill(true);
            }
            start += length - period + 1;
        }
    }
    findings
}

fn repeated_sentences(text: &str, subject: &str) -> Option<Finding> {
    let is_sentence = |text: &&str| {
        text.starts_with(char::is_alphabetic) && text.split_whitespace().nth(2).is_some()
    };
    if text.len() < SENTENCE_REPEATS * 30 {
        return None;
    }
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for sentence in prose::statements(text).filter(is_sentence) {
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
    if repeated < 2 * SENTENCE_REPEATS || 4 * repeated < 3 * counts.values().sum::<usize>() {
        return None;
    }
    let finding = Finding::problem(format!("{subject} says the same thing {times} times"));
    Some(finding.quoting(sentence))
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
        .fires(&CHECK, "same edit failed the same way 4 times");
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

    #[test]
    fn edits_of_one_file_that_keep_failing_or_being_cut_off() {
        let missed = |times| repeat(times, |story, n| story.miss("a", &n.to_string(), "x"));
        missed(5)
            .tidied()
            .fires(&CHECK, "calls 0-4: 'a' 5 edits of one file failed");
        missed(4).is_silent(&CHECK);
        let cut = |story: Story, n| {
            story.classic(&format!("<write_to_file><path>a</path><content>{n}"), "")
        };
        repeat(3, cut).fires(&CHECK, "3 edits of one file were each cut off");
        cut(repeat(2, cut).overwrite("a", "whole"), 2).is_silent(&CHECK);
    }

    #[test]
    fn rereading_in_shifting_order() {
        let order = |n: usize| (n * (n / 5 + 1) % 5).to_string();
        repeat(20, |story, n| story.read(&order(n), "x")).fires(&CHECK, "10 looks");
        repeat(20, |story, n| {
            story.read(&order(n), "x").edit("b", "x", &n.to_string())
        })
        .is_silent(&CHECK);
    }

    #[test]
    fn one_command_with_small_changes_but_not_probes() {
        let error = "ImportError: no plotkit";
        repeat(4, |story, n| {
            story.run(&format!("python -O{n} a.py"), 1, error)
        })
        .fires(&CHECK, "4 nearly identical");
        repeat(4, |story, n| {
            story.run(&format!("curl http://host/api/v{n}"), 1, error)
        })
        .is_silent(&CHECK);
    }

    #[test]
    fn scrolling_is_no_loop() {
        let scroll = "<browser_action><action>scroll_down</action></browser_action>";
        repeat(4, |story, _| {
            story.classic(scroll, "[browser_action] Result:\nDone.")
        })
        .is_silent(&CHECK);
    }

    #[test]
    fn a_loop_that_the_agent_got_out_of_is_one_note() {
        let missed = |story: Story| {
            (0..5)
                .fold(story, |story, n| story.miss("a", &n.to_string(), "x"))
                .edit("a", "1", "2")
        };
        missed(missed(Story::new())).finds(&CHECK, Severity::Note, "calls 0-10");
    }

    #[test]
    fn a_file_that_goes_back_and_forth() {
        let toggled = |times| repeat(times, |story, n| story.overwrite("a", ["on", "off"][n % 2]));
        toggled(4).finds(&CHECK, Severity::Note, "back to earlier contents 2 times");
        toggled(3).is_silent(&CHECK);
    }

    #[test]
    fn reasoning_that_goes_round() {
        let thinks = |text: String| {
            Story::new().sdk(serde_json::json!([{"role": "assistant", "content": [{"type": "thinking", "thinking": text}]}]))
        };
        let sound: String = (0..900)
            .map(|n| format!("Line {n} looks right. "))
            .collect();
        for text in [
            "I should check the index. ".repeat(30),
            "Wait, that is not it.\nOr maybe it is.\n".repeat(25),
            "Je dois relire le fichier. ".repeat(50),
            sound.clone() + &"Let me try again. ".repeat(600),
        ] {
            thinks(text).fires(&CHECK, "reasoning says the same thing");
        }
        thinks("It must be the cache. ".repeat(40))
            .finish("It is the cache.")
            .finds(&CHECK, Severity::Note, "40 times");
        thinks(sound).is_silent(&CHECK);
    }
}
