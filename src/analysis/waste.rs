//! What mistakes cost. A request with several calls counts with a share for each.

use std::collections::HashSet;

use crate::checks::{Finding, Run};
use crate::trajectory::{Call, Outcome, TextEnd, total_cost};

/// The cost of the calls that failed, were cut off, were skipped or repeated a loop. `None` if no call's is known.
pub fn of_run<'a>(run: &Run, findings: impl Iterator<Item = &'a Finding>) -> Option<f64> {
    let repeats: HashSet<usize> = findings.flat_map(|it| it.repeats.iter().copied()).collect();
    let is_wasted = |&index: &usize| repeats.contains(&index) || came_to_nothing(&run.calls[index]);
    let is_priced = run
        .requests
        .iter()
        .any(|request| request.usage.cost.is_some());
    let wasted = (0..run.calls.len()).filter(is_wasted);
    total_cost(wasted.map(|index| run.cost_of(index))).or(is_priced.then_some(0.0))
}

/// Of those of the calls that came to nothing.
pub fn of_calls(run: &Run, calls: std::ops::Range<usize>) -> Option<f64> {
    total_cost(
        calls
            .filter(|&index| came_to_nothing(&run.calls[index]))
            .map(|index| run.cost_of(index)),
    )
}

/// The cost of a loop's repeats, of a stretch without progress, or of a call that came to nothing.
pub fn of_finding(run: &Run, finding: &Finding) -> Option<f64> {
    let call = finding.call?;
    match finding.last_call {
        _ if !finding.repeats.is_empty() => {
            total_cost(finding.repeats.iter().map(|&at| run.cost_of(at)))
        }
        Some(last) if last > call => run.cost_between(call + 1, last),
        _ => run
            .cost_of(call)
            .filter(|_| came_to_nothing(&run.calls[call])),
    }
}

fn came_to_nothing(call: &Call) -> bool {
    matches!(
        call.outcome,
        Outcome::Failed | Outcome::Skipped | Outcome::Interrupted
    ) || call
        .edit()
        .is_some_and(|edit| edit.text_end == TextEnd::CutOff)
}
