//! Whether the user asked for something that would otherwise be a fault.

use regex_lite::Regex;

use crate::syntax::text::{head, tail};
use crate::syntax::{pattern, prose};
use crate::trajectory::{Trajectory, Turn};

/// How much of a prompt is searched at each end. In between lies what was pasted.
const EDGE_CHARS: usize = 3000;

/// From which call on the user had asked for what `request` matches.
pub fn given_from(run: &Trajectory, request: &Regex) -> Option<usize> {
    let turn = run
        .turns
        .iter()
        .find(|turn| is_given_in(run, turn, request))?;
    Some(turn.calls.start)
}

/// Whether the user asked for it in this turn, or agreed when the agent proposed it.
pub fn is_given_in(run: &Trajectory, turn: &Turn, request: &Regex) -> bool {
    let words = turn.words();
    let (start, rest) = words.split_at(head(words, EDGE_CHARS).len());
    let agrees = || {
        let yes =
            pattern!(r"(?i)^\W*(?:yes|yep|yeah|y|ok|okay|sure|go ahead|do it|please do|proceed)\b");
        yes.is_match(head(words, 40))
    };
    let was_proposed = || {
        let proposal = run.remarks[..turn.remarks.start].last();
        proposal.is_some_and(|it| request.is_match(tail(&it.text, EDGE_CHARS)))
    };
    prose::asks_for(start, request)
        || prose::asks_for(tail(rest, EDGE_CHARS), request)
        || agrees() && was_proposed()
}
