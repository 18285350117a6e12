//! A pass of some tests, straight after a failure of others, leaves that failure standing.

use super::{ReportedBy, Verification, VerificationResult};
use crate::syntax::failure;
use crate::syntax::path::file_name;
use crate::syntax::shell::VerificationKind;
use crate::trajectory::Trajectory;

/// With more calls between the two runs, the agent was at other work.
const MAX_GAP: usize = 15;

pub fn mark(run: &Trajectory, all: &mut [Verification]) {
    let mut last_whole: Option<usize> = None;
    for at in 0..all.len() {
        if all[at].kind != VerificationKind::Test {
            continue;
        }
        all[at].is_partial =
            last_whole.is_some_and(|red| leaves_out(run, &all[red], &all[at]) == Some(true));
        if !all[at].is_partial {
            last_whole = Some(at);
        }
    }
}

fn leaves_out(run: &Trajectory, red: &Verification, green: &Verification) -> Option<bool> {
    let (ReportedBy::Command(failing, _), ReportedBy::Command(passing, Some(step))) =
        (red.source, green.source)
    else {
        return None;
    };
    let (passed, failed, now) = (red.passed?, red.failed?, green.passed?);
    let since = run
        .calls
        .get(red.call()?..=green.call()?)
        .filter(|it| it.len() <= MAX_GAP)?;
    let is_narrower = green.verdict == VerificationResult::Passed
        && failing.line != passing.line
        && passed > 0
        && failed > 0
        && now < passed.saturating_add(failed);
    let is_unchanged = || {
        since[1..]
            .iter()
            .all(|call| call.turn == since[0].turn && !call.may_have_changed_files())
    };
    // A flaky test may pass when it is run again by itself.
    let may_be_a_retry = || {
        let output = failing.printed();
        let output = failure::readable(&output);
        let is_named_in = |line: &str| {
            let mut picked = step.operands().filter(|it| !failing.line.contains(it));
            picked.any(|it| line.contains(file_name(it)))
        };
        now == failed
            || now != passed
                && failure::lines(&output)
                    .filter(|line| failure::tells_of_a_failure(line))
                    .any(is_named_in)
    };
    Some(is_narrower && is_unchanged() && !may_be_a_retry())
}
