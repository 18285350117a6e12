//! The guard: the usual checks, on a run that is extended by a call which has not run yet.
//!
//! It keeps no state. Each objection ends in a mark, by which it is found again among the refusals in the run.

use std::collections::HashSet;

use super::own_file::checksum;
use super::running::{Running, sentence};
use crate::analysis::Reported;
use crate::checks::{Objection, Severity};
use crate::load::{HookPayload, Log};
use crate::trajectory::tools::ToolKind;
use crate::trajectory::{
    Action, Call, CommandEnd, GUARD_REFUSAL, Listing, MISTAKE_LIMIT, Outcome, Trajectory,
};

/// More would not fit into the reason that a log keeps.
const MAX_OBJECTIONS: usize = 8;

/// Why the call in the payload must not run, if there is a reason.
pub fn refusal(payload: &HookPayload, live: &Log, running: &Running) -> Option<String> {
    let (of_call, workspace) = (payload.call()?, running.folder.to_str());
    let call = of_call.trajectory(workspace).ok()?.calls.pop()?;
    let is_submit = call.kind == Some(ToolKind::Finish);
    let is_harmless = matches!(
        call.action,
        Action::Read(_) | Action::Inert | Action::External
    );
    if is_harmless && !is_submit && !running.policy.expected.forbidden.contains(&*call.tool) {
        return None;
    }
    let mut run = live.trajectory(workspace).ok()?;
    let index = run.take_in(call)?;
    suppose_success(&mut run, index, running);

    let findings = running.findings(&run, |check| match check.objection {
        Objection::None => false,
        Objection::Always(_) | Objection::Once(_) => true,
        Objection::AtSubmit => is_submit,
    });
    let may_object = rejections_in_a_row(&run) + 1 < MISTAKE_LIMIT;
    let refusals: Vec<&str> = run.calls.iter().filter_map(Call::guard_refusal).collect();
    let is_new = |mark: &str| may_object && !refusals.iter().any(|it| it.contains(mark));
    let request = run.calls[index].request;
    let is_in_this_reply = |found: &Reported| {
        found
            .finding
            .call
            .is_some_and(|at| run.calls[at].request == request)
    };
    let mut marks = HashSet::new();
    let objection = |found: &Reported| {
        let (is_here, mark) = (found.finding.call == Some(index), mark(found, &run));
        let instruction = match found.check.objection {
            _ if found.finding.severity != Severity::Problem => return None,
            Objection::Always(instruction) => is_here.then_some(instruction),
            _ if !is_new(&mark) => return None,
            Objection::Once(instruction) if is_here || is_submit && is_in_this_reply(found) => {
                Some(instruction)
            }
            // A damaged file can still be mended, but a command cannot be taken back.
            Objection::Once(_) if !is_submit || found.finding.file.is_none() => None,
            _ => found.check.mend().or(found.advice()),
        }?;
        let text = format!("{} {mark}", sentence(&found.finding, instruction));
        marks.insert(mark).then_some(text)
    };
    let objections: Vec<String> = findings
        .iter()
        .filter_map(objection)
        .take(MAX_OBJECTIONS)
        .collect();
    let lead = if is_submit {
        "submit, so the task is still open. To mend"
    } else {
        "call, so nothing ran. What it would have done"
    };
    (!objections.is_empty())
        .then(|| format!("{GUARD_REFUSAL} {lead}: {}", objections.join(" Also: ")))
}

/// Lets the call succeed, and the other edits of its reply, to which code may be moving.
fn suppose_success(run: &mut Trajectory, index: usize, running: &Running) {
    let mut opened = HashSet::new();
    for at in run.requests[run.calls[index].request].calls.clone() {
        let call = &mut run.calls[at];
        let is_pending = call.is_unanswered();
        match &mut call.action {
            Action::Edit(edit) if is_pending => {
                for change in edit
                    .changes
                    .iter_mut()
                    .filter(|it| opened.insert(it.file.id))
                {
                    let text = running.read(&change.file);
                    change.before = text.map(|text| Listing::bare(text.into()).into());
                }
            }
            Action::Run(commands) if at == index => {
                commands
                    .iter_mut()
                    .for_each(|command| command.end = CommandEnd::Success);
            }
            _ if at == index => {}
            _ => continue,
        }
        call.outcome = Outcome::Ok;
    }
}

/// Before the latest reply. To Cline, a reply with no call neither adds to them nor ends them.
fn rejections_in_a_row(run: &Trajectory) -> usize {
    let earlier = run.requests.iter().rev().skip(1);
    let with_calls = earlier.filter(|request| !request.calls.is_empty());
    with_calls
        .take_while(|request| request.was_rejected)
        .count()
}

/// The same for the same reason, whatever its numbers and however its file is spelt.
fn mark(found: &Reported, run: &Trajectory) -> String {
    let what = found.finding.what.replace(char::is_numeric, "");
    let file = found
        .finding
        .file
        .as_ref()
        .map(|file| run.normal_path(file.raw()));
    let reason = match (found.check.objection, file) {
        (Objection::Once(_), Some(file)) => file,
        (_, file) => what + &file.unwrap_or_default(),
    };
    format!("[{} {:04x}]", found.check.name, checksum(&reason) & 0xffff)
}
