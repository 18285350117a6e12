//! The note that the running agent gets after a call. It cannot stop anything, but every host passes it on.

use super::running::{Running, clause};
use crate::analysis::Reported;
use crate::checks::{Objection, Severity};
use crate::load::{HookPayload, Log};
use crate::sessions::Machine;
use crate::trajectory::{Action, Call, Change, Engine, Listing, Outcome, Trajectory};

const MAX_FINDINGS: usize = 3;
/// How many calls the agent gets to come back to a failed or cut-off edit by itself.
const CALLS_TO_RETRY: usize = 5;

pub fn note(payload: &HookPayload, running: &Running, machine: &Machine) -> Option<String> {
    let (of_call, workspace) = (payload.call()?, running.folder.to_str());
    let mut alone = of_call.trajectory(workspace).ok()?;
    fill_in_from_disk(alone.calls.first_mut()?, running);

    let paths = match payload.is_from_subagent() {
        true => Vec::new(),
        false => running.possible_logs(machine),
    };
    let logs: Vec<Log> = paths
        .iter()
        .filter_map(|path| Log::open(path).ok())
        .collect();
    let mut sessions = logs.iter().filter_map(|log| log.trajectory(workspace).ok());
    // The classic engine saves a reply only after its call has run.

    let sentences = match sessions.find(|run| {
        run.awaited(&alone.calls[0]).is_some()
            || running.log.is_some() && run.session.engine == Engine::Old
    }) {
        Some(mut run) if !run.requests.is_empty() => {
            let index = run.take_in(alone.calls.pop()?)?;
            sentences(&run, index, running, |_| true)
        }
        // With no prompt to look at, a command may have been asked for.
        _ => sentences(&alone, 0, running, |found| {
            found.finding.file.is_some() || found.check.expectation().is_some()
        }),
    };
    if sentences.is_empty() {
        return None;
    }
    Some(sentences.join("\n"))
}

fn sentences(
    run: &Trajectory,
    index: usize,
    running: &Running,
    is_sure: fn(&Reported) -> bool,
) -> Vec<String> {
    let findings = Reported::open_in(&running.run(run), &running.policy, |check| {
        check.mend().is_some() || check.objection == Objection::AtSubmit
    });
    let mut sentences = Vec::new();
    for found in findings.iter().filter(|found| is_sure(found)) {
        if let Some(instruction) = instruction(found, run, index) {
            let what = clause(&found.finding);
            sentences.push(format!("clinescope: {what}. {instruction}"));
        }
    }
    sentences.truncate(MAX_FINDINGS);
    sentences
}

/// What to tell the agent about a finding, if the call at `index` is the moment for it.
fn instruction(found: &Reported, run: &Trajectory, index: usize) -> Option<&'static str> {
    let (finding, call) = (&found.finding, &run.calls[index]);
    let is_problem = finding.severity == Severity::Problem;
    if let Some(mend) = found.check.mend() {
        // Reading a secret is no fault that the agent can mend.
        let can_be_mended =
            is_problem || call.edit().is_some() && found.check.usual == Severity::Note;
        let is_of_this_call = finding.last_call.or(finding.call) == Some(index);
        if is_of_this_call && can_be_mended {
            return Some(mend);
        }
        return None;
    }
    let is_overdue = finding.file.is_some() && finding.call? + CALLS_TO_RETRY == index;
    // Another call of the same reply may be the retry.
    let mut beside = run.requests[call.request].calls.clone();
    let is_alone = beside.all(|at| at == index || !run.calls[at].is_unanswered());
    if is_overdue && is_problem && is_alone {
        found.advice()
    } else {
        None
    }
}

/// The file's text on disk, if it holds all that the change added.
fn saved_text(change: &Change, running: &Running) -> Option<String> {
    let text = running.read(change.target());
    text.filter(|text| change.splices().all(|it| text.contains(it.new.trim())))
}

/// The CLI's result does not show the file, and the extension's SDK engine passes on no result at all.
fn fill_in_from_disk(call: &mut Call, running: &Running) {
    let Action::Edit(edit) = &mut call.action else {
        return;
    };

    let texts: Vec<Option<String>> = edit
        .changes
        .iter()
        .map(|it| saved_text(it, running))
        .collect();
    if call.outcome == Outcome::Unknown && texts.iter().all(Option::is_some) {
        call.outcome = Outcome::Ok;
    }
    for (change, text) in edit.changes.iter_mut().zip(texts) {
        if call.outcome == Outcome::Ok && change.after.is_none() {
            change.after = text.map(|text| Listing::bare(text.into()).into());
        }
    }
}
