//! Loops that are no exact cycle: the same looks in shifting order, or one command with small changes.

use std::collections::HashMap;

use super::repeat::{Indexed, REPEATS, is_same, waits};
use crate::checks::Finding;
use crate::checks::assessment::describe_call;
use crate::privacy::Phrase;
use crate::syntax::failure::{self, without_numbers};
use crate::syntax::shell::Step;
use crate::trajectory::{Action, Call, Command, CommandEnd, Outcome};

/// A third look at a file is common. This many of them, with nothing done between, are not.
const NEEDLESS_LOOKS: usize = 10;
const ALIKE_COMMANDS: usize = 4;

/// Looks that give the same result for the third time or more.
pub fn rereading(calls: &[Indexed]) -> Vec<Finding> {
    calls
        .split(|(_, call)| call.may_have_changed_files())
        .filter(|stretch| stretch.len() > NEEDLESS_LOOKS)
        .filter_map(needless_looks)
        .collect()
}

fn needless_looks(stretch: &[Indexed]) -> Option<Finding> {
    let mut looks: HashMap<u64, (&Call, usize)> = HashMap::new();
    let mut needless = Vec::new();
    for &(index, call) in stretch {
        let (first, times) = looks.entry(call.fingerprint).or_insert((call, 0));
        if *times > 0 && !is_same(first, call) {
            (*first, *times) = (call, 0);
        }
        *times += 1;
        if *times >= REPEATS && call.outcome != Outcome::Failed && !waits(call) {
            needless.push((index, call));
        }
    }
    let times = needless.len();
    if times < NEEDLESS_LOOKS {
        return None;
    }
    let what =
        format!("{times} looks gave a result that the agent had seen twice, with no edit between");
    let finding = Finding::problem(what).in_file(needless[0].1.files().first().copied());
    Some(finding.repeating(needless.iter().map(|(index, _)| *index)))
}

/// Commands in a row that are nearly the same and end in the same error.
pub fn retrying(calls: &[Indexed]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for alike in calls
        .chunk_by(|a, b| are_alike(a.1, b.1))
        .filter(|alike| alike.len() >= ALIKE_COMMANDS)
    {
        let errors = alike
            .iter()
            .map(|&(index, call)| (index, call, only_command(call).and_then(error)));
        let errors: Vec<_> = errors.collect();
        let gist = |error: &Option<String>| error.as_deref().map(without_numbers);
        for same in errors
            .chunk_by(|a, b| gist(&a.2) == gist(&b.2))
            .filter(|same| same.len() >= ALIKE_COMMANDS)
        {
            let (_, call, Some(error)) = &same[0] else {
                continue;
            };
            let finding = Finding::problem(format!(
                "{} nearly identical commands ended in the same error",
                same.len()
            ));
            let evidence = describe_call(call) + " gave " + Phrase::quote(error);
            findings.push(
                finding
                    .shown_by(evidence)
                    .repeating(same.iter().map(|(index, ..)| *index)),
            );
        }
    }
    findings
}

fn only_command<'a>(call: &'a Call) -> Option<&'a Command<'a>> {
    let Action::Run(commands) = &call.action else {
        return None;
    };
    let [command] = &commands[..] else {
        return None;
    };
    (!waits(call) && !command.steps.iter().all(Step::only_reads)).then_some(command)
}

/// Whether they differ only in their options.
fn are_alike(a: &Call, b: &Call) -> bool {
    let (Some(a), Some(b)) = (only_command(a), only_command(b)) else {
        return false;
    };
    a.steps.len() == b.steps.len()
        && a.steps
            .iter()
            .zip(&b.steps)
            .all(|(a, b)| a.program == b.program && a.operands().eq(b.operands()))
}

fn error(command: &Command) -> Option<String> {
    if command.end == CommandEnd::Success {
        return None;
    }
    let output = command.output.as_ref()?.read();
    failure::last_error(&failure::readable(&output)).map(str::to_owned)
}
