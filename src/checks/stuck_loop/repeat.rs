//! When one call counts as a repeat of another.

use crate::syntax::prose;
use crate::trajectory::{Action, Call, Outcome};

pub const REPEATS: usize = 3;

pub type Indexed<'a> = (usize, &'a Call<'a>);

pub fn is_same(a: &Call, b: &Call) -> bool {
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

/// Whether the call waits for something to change or moves on through it, and may rightly get the same answer.
pub fn waits(call: &Call) -> bool {
    let mut steps = call.commands().flat_map(|command| &command.steps);
    steps.any(|step| matches!(&*step.program, "sleep" | "start-sleep"))
        || call.outcome == Outcome::Ok
            && match call.action {
                Action::Delegate(_) => true,
                Action::External => {
                    let moves = ["scroll", "page", "next", "wait", "key", "click"];
                    prose::mentions_any(&call.tool, &moves)
                        || prose::mentions_any(&call.arguments.text(), &moves)
                }
                _ => false,
            }
}
