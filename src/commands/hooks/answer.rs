//! The reply to an installed hook or plugin. Whatever goes wrong, the run goes on undisturbed.

use std::io::stdin;
use std::time::Instant;

use serde_json::{Value, json};

use super::receipt;
use crate::agent::hooks::{Event, Hindsight, Hooks, Hosts, Setup, State};
use crate::agent::lessons::{self, Lessons};
use crate::agent::memory::{HookMemory, SessionEnd};
use crate::agent::records::Records;
use crate::agent::{Running, Scope, guard, mid_run};
use crate::commands::choice;
use crate::commands::options::ScopeFlag;
use crate::commands::output;
use crate::load::HookPayload;
use crate::render::report::View;
use crate::sessions::{self, Machine};

const NO_COMMENT: &str = "{\"cancel\":false}\n";

pub fn to(event: Event, setup: &Setup, flag: &ScopeFlag, machine: &Machine) -> String {
    let started = Instant::now();
    let (payload, live) = if event.is_a_script() {
        (HookPayload::read(stdin().lock()), None)
    } else {
        match HookPayload::read_with_log(stdin().lock()) {
            Ok((payload, live)) => (payload, Some(live)),
            Err(_) => return NO_COMMENT.into(),
        }
    };
    // The CLI runs this script too, and there a cancel would end the whole run.
    if event == Event::PreToolUse && !payload.is_from_extensions_new_engine() {
        return no_comment(event, &payload);
    }
    let running = Running::new(&payload, machine);
    let live = live.map(|it| it.standing_for(running.log.as_deref()));
    let scope = flag.resolve(&sessions::in_main_checkout(&running.folder));
    let records = Records::of(&scope, machine);
    // A trial of `eval` is not worth remembering. It sees only its own log, so it would also erase the lessons.
    let is_trial = machine.is_in_trial();
    if !is_trial {
        records.note_run(&event.name());
    }
    // Cline runs a global hook and the project's, so the global one leaves to the other what that does.
    // That concerns only the note after a call, and memory.
    let may_defer = flag.global && (event == Event::PostToolUse || setup.hindsight.is_some());
    let of_project = if may_defer {
        projects_own(event, &payload, machine)
    } else {
        None
    };
    let project_has_memory = of_project.as_ref().is_some_and(|it| it.hindsight.is_some());
    let hindsight = if is_trial || payload.is_from_subagent() || project_has_memory {
        None
    } else {
        setup.hindsight.as_ref()
    };
    let memory = hindsight.map(|Hindsight(url)| HookMemory {
        url: url.as_ref(),
        payload: &payload,
        running: &running,
        machine,
        records: &records,
        started,
    });

    let reply = match event {
        Event::Guard => {
            let reason = live.and_then(|live| guard::objection(&payload, &live, &running));
            reason.map(|reason| json!({"reason": reason}))
        }
        Event::PreToolUse => guard::grounds_to_cancel(&payload, &running, machine).map(|grounds| {
            let reason = receipt::show_refusal(&grounds, &payload, &running, machine);
            json!({"cancel": true, "errorMessage": reason})
        }),
        Event::Receipt => receipt_as_text(&running).map(|reply| json!({"reply": reply})),
        Event::Memory => {
            let block = memory
                .zip(live)
                .and_then(|(memory, live)| memory.before_request(&live));
            block.map(|block| json!({"memories": block}))
        }
        Event::TaskStart | Event::UserPromptSubmit => {
            memory.and_then(|it| it.on_prompt()).map(added_context)
        }
        Event::PostToolUse => {
            let note = match of_project {
                Some(_) => None,
                None => mid_run::note(&payload, &running, machine),
            };
            let texts = note
                .into_iter()
                .chain(memory.and_then(|it| it.after_call()));
            texts
                .reduce(|note, block| format!("{note}\n\n{block}"))
                .map(added_context)
        }
        Event::TaskComplete | Event::TaskError | Event::TaskCancel | Event::SessionShutdown => {
            if setup.receipt && !is_trial && !payload.is_from_subagent() {
                // Whatever becomes of it, the task goes on.
                let _ = receipt::keep_in_the_background(event, &payload);
            }
            if let Some(memory) = memory {
                memory.retain(session_end_at(event));
            }
            if !is_trial {
                learn(&scope, setup, machine);
            }
            None
        }
    };
    reply.map_or(no_comment(event, &payload), |reply| format!("{reply}\n"))
}

/// The extension needs no reply, and its old engine would show one in the chat.
fn no_comment(event: Event, payload: &HookPayload) -> String {
    if event.is_a_script() && payload.is_from_extension() {
        return String::new();
    }
    NO_COMMENT.into()
}

fn added_context(text: String) -> Value {
    json!({"cancel": false, "contextModification": text})
}

fn receipt_as_text(running: &Running) -> Option<String> {
    let report = choice::report_on(running.log.as_ref()?, &running.policy).ok()?;
    Some(anstream::adapter::strip_str(&View::new(&report).receipt().text(Some(76))).to_string())
}

fn session_end_at(end: Event) -> SessionEnd {
    match end {
        Event::TaskComplete => SessionEnd::Completed,
        Event::TaskError => SessionEnd::Failed,
        _ => SessionEnd::Cancelled,
    }
}

fn learn(scope: &Scope, setup: &Setup, machine: &Machine) {
    let learnt = Lessons::learn(scope, machine);
    for path in lessons::paths(scope, machine) {
        if let Err(error) = learnt.store(&path, setup.min_runs.unwrap_or(lessons::DEFAULT_MIN_RUNS))
        {
            output::warn(format_args!("{error:#}"));
        }
    }
}

/// The setup of the project's hook for this event, if it has one that is sure to run.
fn projects_own(event: Event, payload: &HookPayload, machine: &Machine) -> Option<Setup> {
    let folder = payload
        .workspace()
        .map_or(machine.current_dir.clone(), Into::into);
    let project = Scope::Project(folder);
    let program = std::env::current_exe().ok()?;
    let hooks = Hooks::new(&project, machine, &program, Setup::default()).ok()?;
    // The last is that of the very folder which the payload names.
    let nearest = hooks.all().into_iter().rfind(|hook| hook.event == event)?;
    let is_run = nearest.hosts != Hosts::Cli || !payload.is_from_extension();
    if matches!(nearest.state, State::Current | State::Earlier) && is_run {
        Some(hooks.setup)
    } else {
        None
    }
}
