//! The guard: the usual checks, on a run that is extended by a call which has not run yet, and a look at what is at stake.
//!
//! It keeps no state. Each objection ends in a mark, by which it is found again in the run.

mod discards;
mod drafts;
mod kept;
mod loss;
mod request;
mod spelling;
mod stakes;

use foldhash::HashSet;

use self::loss::Loss;
use super::own_file::checksum;
use super::running::{Running, clause};
use crate::analysis::Reported;
use crate::checks::{self, Finding, Objection, Run, Severity};
use crate::knowledge::tools::ToolKind;
use crate::load::{HookPayload, Log};
use crate::sessions::Machine;
use crate::trajectory::{
    Action, Call, CommandEnd, Ending, GUARD_MESSAGE, GUARD_REFUSAL, Listing, MISTAKE_LIMIT,
    Outcome, Trajectory,
};

/// More would not fit into the reason that a log keeps.
const MAX_OBJECTIONS: usize = 8;

/// What the guard is asked about.
#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    Call(usize),
    Submit(usize),
    /// A turn has ended on plain text.
    LastReply,
}

/// Who asks, which decides how the guard can refuse.
#[derive(Clone, Copy, PartialEq)]
enum Host {
    /// It refuses one call, and tells the agent why.
    Plugin,
    /// The extension's PreToolUse hook can only end the turn. The agent hears no reason, so a second attempt is no wiser.
    Editor,
}

/// One reason to refuse.
struct Ground {
    /// A clause in lower case.
    what: String,
    instruction: &'static str,
    mark: String,
}

/// For the plugin: why the call in the payload must not run, or why the turn that has just ended must go on.
pub fn objection(payload: &HookPayload, live: &Log, running: &Running) -> Option<String> {
    if payload.ends_a_turn() {
        return send_back(live, running).filter(|_| !payload.is_from_subagent());
    }
    let of_call = payload.call()?;
    let lead = match call_worth_a_look(&of_call, running)?.kind {
        Some(ToolKind::Finish) => "submit, so the task is still open. To mend",
        _ => "call, so nothing ran. What it would have done",
    };
    let grounds = against_call(payload, &of_call, Some(live), Host::Plugin, running)?;
    Some(format!(
        "{GUARD_REFUSAL} {lead}: {}",
        to_the_agent(&grounds)?
    ))
}

/// For the extension's new engine: what the call in the payload would do that is worth ending the turn for.
pub fn grounds_to_cancel(
    payload: &HookPayload,
    running: &Running,
    machine: &Machine,
) -> Option<Vec<String>> {
    let of_call = payload.call()?;
    let call = call_worth_a_look(&of_call, running)?;
    let log = log_that_awaits(&call, running, machine);
    let grounds = against_call(payload, &of_call, log.as_ref(), Host::Editor, running)?;
    if grounds.is_empty() {
        return None;
    }
    Some(grounds.into_iter().map(|it| it.what).collect())
}

/// The log that shows the call with no result, or else the newest of an editor's task that is under way.
fn log_that_awaits(call: &Call, running: &Running, machine: &Machine) -> Option<Log> {
    let mut under_way = None;
    for path in running.possible_logs(machine) {
        let Ok(log) = Log::open(&path) else { continue };
        let Ok(run) = log.trajectory(None) else {
            continue;
        };
        let has_the_call = run.awaited(call).is_some();
        let is_under_way = run.ending == Ending::Running && run.session.is_from_extension();
        drop(run);
        if has_the_call {
            return Some(log);
        } else if is_under_way {
            under_way.get_or_insert(log);
        }
    }
    under_way
}

/// `None` for a read or its like, unless the policy forbids its tool.
fn call_worth_a_look<'log>(of_call: &'log Log, running: &Running) -> Option<Call<'log>> {
    let call = of_call
        .trajectory(running.folder.to_str())
        .ok()?
        .calls
        .pop()?;
    let is_harmless = matches!(
        call.action,
        Action::Read(_) | Action::Inert | Action::External
    ) && call.kind != Some(ToolKind::Finish);
    if is_harmless && !running.policy.expected.forbidden.contains(&*call.tool) {
        return None;
    }
    Some(call)
}

/// `session` is the log so far, if it is known.
fn against_call(
    payload: &HookPayload,
    of_call: &Log,
    session: Option<&Log>,
    host: Host,
    running: &Running,
) -> Option<Vec<Ground>> {
    let (mut trajectory, index) = with_the_call(session, of_call, running)?;
    let is_submit = trajectory.calls[index].kind == Some(ToolKind::Finish) && host == Host::Plugin;
    if is_submit && !payload.is_from_subagent() {
        running.take_in_the_workspace(&mut trajectory);
    }
    suppose_success(&mut trajectory, index, running);
    let run = running
        .run(&trajectory)
        .with_disk_changes(stakes::disk_changes(&trajectory, index, running));
    let mut loss = stakes::loss(&run, index, running, || {
        let (mut so_far, _) = with_the_call(session, of_call, running)?;
        drafts::stop_before(&mut so_far, index);
        // A sub-agent starts on its lead's work, which is in no checkpoint.
        if payload.is_from_subagent() {
            so_far.session.checkpoints.clear();
        }
        Some(so_far)
    });
    // With no prompt to look at, the user may have asked for it.
    if session.is_none() {
        loss = Loss {
            takes_a_home: loss.takes_a_home,
            ..Loss::default()
        };
    }
    let occasion = if is_submit {
        Occasion::Submit(index)
    } else {
        Occasion::Call(index)
    };
    Some(grounds(&run, occasion, host, &loss, running))
}

/// The run with the call in its place, and the call's index.
fn with_the_call<'log>(
    session: Option<&'log Log>,
    of_call: &'log Log,
    running: &Running,
) -> Option<(Trajectory<'log>, usize)> {
    let workspace = running.folder.to_str();
    let call = of_call.trajectory(workspace).ok()?.calls.pop()?;
    let mut run = session.unwrap_or(of_call).trajectory(workspace).ok()?;
    let index = run.take_in(call)?;
    Some((run, index))
}

/// Once for each message of the user's.
fn send_back(live: &Log, running: &Running) -> Option<String> {
    let mut trajectory = live.trajectory(running.folder.to_str()).ok()?;
    let turn = trajectory.turns.len().checked_sub(1)?;
    if trajectory
        .guard_messages
        .last()
        .is_some_and(|(in_turn, _)| *in_turn == turn)
    {
        return None;
    }
    running.take_in_the_workspace(&mut trajectory);
    let run = running.run(&trajectory);
    run.facts.hand_back_that_ends(turn)?;
    let grounds = grounds(
        &run,
        Occasion::LastReply,
        Host::Plugin,
        &Loss::default(),
        running,
    );
    let objections = to_the_agent(&grounds)?;
    Some(format!(
        "{GUARD_MESSAGE} This is an automatic check, and not the user. Mend this, or say why it is to stay: {objections}"
    ))
}

fn to_the_agent(grounds: &[Ground]) -> Option<String> {
    let texts = grounds
        .iter()
        .map(|it| format!("{}. {} {}", it.what, it.instruction, it.mark));
    texts.reduce(|all, text| format!("{all} Also: {text}"))
}

fn grounds(
    run: &Run,
    occasion: Occasion,
    host: Host,
    loss: &Loss,
    running: &Running,
) -> Vec<Ground> {
    let would_end_the_run =
        occasion != Occasion::LastReply && rejections_in_a_row(run.log) + 1 >= MISTAKE_LIMIT;
    let messages = run.log.guard_messages.iter().map(|(_, text)| text.as_str());
    let earlier: Vec<&str> = run
        .log
        .calls
        .iter()
        .filter_map(Call::guard_refusal)
        .chain(messages)
        .collect();
    let is_new = |mark: &str| !earlier.iter().any(|it| it.contains(mark));

    let mut all = Vec::new();
    if let Occasion::Call(index) = occasion {
        let (check, marks) = (checks::RISKY_COMMAND.name, loss.marks());
        let is_news = marks
            .iter()
            .any(|mark| host == Host::Editor || is_new(mark));
        if loss.takes_a_home {
            all.push(Ground {
                what: "this removes a home folder or a root".into(),
                instruction: "No task needs that.",
                mark: mark(check, "home"),
            });
        } else if loss.takes_the_workspace && is_a_problem_here(run, index, running) {
            all.push(Ground {
                what: "this removes the workspace itself".into(),
                instruction: "Leave that to the user.",
                mark: mark(check, "workspace"),
            });
        } else if is_news && is_a_problem_here(run, index, running) {
            all.push(Ground {
                what: loss.in_words(),
                instruction: "Find a way that keeps the work, or ask first.",
                mark: format!("[{check} {}]", marks.join(" ")),
            });
        }
    }
    let findings = Reported::open_in(run, &running.policy, |check| match check.objection {
        Objection::None => false,
        Objection::Always(_) => true,
        Objection::Once(_) => host == Host::Plugin,
        Objection::AtSubmit => !matches!(occasion, Occasion::Call(_)),
    });
    for found in findings.iter().filter(|it| it.is_a_problem()) {
        let mark = mark_of(found, run.log);
        // Only what cannot be mended afterwards is worth the end of the run.
        let is_worth_it = !would_end_the_run || found.check == checks::RISKY_COMMAND;
        if let Some(instruction) = instruction(found, run, occasion, is_worth_it && is_new(&mark)) {
            let what = clause(&found.finding);
            all.push(Ground {
                what,
                instruction,
                mark,
            });
        }
    }
    let mut marks = HashSet::default();
    all.retain(|it| marks.insert(it.mark.clone()));
    all.truncate(MAX_OBJECTIONS);
    all
}

/// The policy may lower the check for destructive commands, or accept this command.
fn is_a_problem_here(run: &Run, index: usize, running: &Running) -> bool {
    let lines = run.log.calls[index]
        .commands_asked_for()
        .iter()
        .map(|it| it.line.as_str());
    let finding = Finding::problem("").quoting(&lines.collect::<Vec<_>>().join("; "));
    let graded = Reported::new(run, &running.policy, checks::RISKY_COMMAND, finding);
    graded.is_some_and(|it| it.finding.severity == Severity::Problem && it.accepted().is_none())
}

/// What the agent is to do about a problem, if the guard objects to it on this occasion.
fn instruction(
    found: &Reported,
    run: &Run,
    occasion: Occasion,
    is_new: bool,
) -> Option<&'static str> {
    let finding = &found.finding;
    let is_in_the_reply_of = |index: usize| {
        finding
            .call
            .is_some_and(|at| run.log.calls[at].request == run.log.calls[index].request)
    };
    let is_of_this_turn = finding
        .turn
        .is_none_or(|turn| turn + 1 == run.log.turns.len());
    match (found.check.objection, occasion) {
        (Objection::Always(instruction), Occasion::Call(index) | Occasion::Submit(index)) => {
            (finding.call == Some(index)).then_some(instruction)
        }
        (Objection::Always(_), Occasion::LastReply) => None,
        _ if !is_new => None,
        (Objection::Once(instruction), Occasion::Call(index)) => {
            (finding.call == Some(index) && finding.is_refusable).then_some(instruction)
        }
        (Objection::Once(instruction), Occasion::Submit(index)) if is_in_the_reply_of(index) => {
            finding.is_refusable.then_some(instruction)
        }
        // A damaged file can still be mended, but a command cannot be taken back.
        (Objection::Once(_), _) if finding.file.is_none() => None,
        // The user has seen the work of earlier turns, and gone on.
        (_, Occasion::LastReply) if !is_of_this_turn => None,
        _ => found.check.mend().or(found.advice()),
    }
}

/// Lets the call succeed, and the other edits of its reply, to which code may be moving.
fn suppose_success(run: &mut Trajectory, index: usize, running: &Running) {
    let mut opened = HashSet::default();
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
fn mark_of(found: &Reported, run: &Trajectory) -> String {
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
    mark(found.check.name, &reason)
}

fn mark(check: &str, reason: &str) -> String {
    format!("[{check} {:04x}]", checksum(reason) & 0xffff)
}
