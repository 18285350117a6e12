//! A status that the exit code hides, and that the line prints itself: `make; echo "exit: $?"`, `make || echo FAILED`.

use std::ops::Range;

use super::printed::MAX_STEPS;
use crate::syntax::failure;
use crate::syntax::shell::{Link, Role, Step};
use crate::trajectory::{Command, CommandEnd};

/// Each stands for the status of the step that it names in the pipe before it.
const VARIABLES: [(&str, StatusFrom); 3] = [
    ("$?", StatusFrom::Last),
    ("$LASTEXITCODE", StatusFrom::Last),
    ("${PIPESTATUS[0]}", StatusFrom::First),
];

/// How a list of steps ended.
pub struct EchoedStatus {
    pub end: CommandEnd,
    pub from: StatusFrom,
    /// How many steps it speaks for. Those after them only tell of it.
    pub steps: usize,
}

/// Which step of a pipe the status belongs to.
#[derive(Clone, Copy, PartialEq)]
pub enum StatusFrom {
    Last,
    First,
    /// With `pipefail`, a pipe succeeds only if each step does.
    All,
}

/// Of the list that the line's steps hold at this place.
pub fn of(command: &Command, at: Range<usize>, output: &str) -> Option<EchoedStatus> {
    let (list, next) = (&command.steps[at.clone()], command.steps.get(at.end));
    if at.end > MAX_STEPS || next.is_none() && command.end.error().is_some() {
        return None;
    }
    by_a_branch(list, &command.line, output).or_else(|| by_a_variable(list, next?, output))
}

fn by_a_branch(list: &[Step], line: &str, output: &str) -> Option<EchoedStatus> {
    // Another step may print the same words.
    let is_printed = |step: &Step| {
        words(step).is_some_and(|words| {
            line.matches(&words).count() == 1 && failure::lines(output).any(|it| it == words.trim())
        })
    };
    let status = |end, steps| EchoedStatus {
        end,
        from: StatusFrom::Last,
        steps,
    };
    let list = match list {
        [rest @ .., last] if rest.last()?.then == Link::Or => {
            if is_printed(last) {
                return Some(status(CommandEnd::Failure(words(last)?.into()), rest.len()));
            }
            rest
        }
        _ => list,
    };
    let (last, rest) = list.split_last()?;
    (rest.last()?.then == Link::And && is_printed(last))
        .then(|| status(CommandEnd::Success, rest.len()))
}

fn by_a_variable(list: &[Step], next: &Step, output: &str) -> Option<EchoedStatus> {
    let template =
        words(next).filter(|_| list.last().is_some_and(|it| it.then == Link::Sequence))?;
    let (from, (before, after)) = VARIABLES
        .iter()
        .find_map(|(name, from)| Some((*from, template.trim().split_once(name)?)))?;
    let code_in = |line: &str| {
        line.strip_prefix(before)?
            .strip_suffix(after)?
            .parse::<u8>()
            .ok()
    };
    let mut told = failure::lines(output).filter_map(|line| Some((line, code_in(line)?)));
    // Of several such lines, none is sure to be this step's.
    let (line, code) = told.next().filter(|_| told.next().is_none())?;
    let end = match code {
        0 => CommandEnd::Success,
        _ => CommandEnd::Failure(line.to_owned().into()),
    };
    Some(EchoedStatus {
        end,
        from,
        steps: list.len(),
    })
}

/// What an `echo` sends to the terminal.
fn words(step: &Step) -> Option<String> {
    if !step.is(Role::Prints) || !step.redirects.is_empty() || step.then == Link::Pipe {
        return None;
    }
    Some(step.args.join(" "))
}
