//! The reply to an installed hook or plugin. Whatever goes wrong, the run goes on undisturbed.

use std::io::stdin;

use serde_json::json;

use crate::commands::options::ScopeFlag;
use crate::commands::output;
use crate::eval::TRIAL_VARIABLE;
use crate::feedback::hooks::{Event, Hooks, Hosts, NO_COMMENT, Setup, State};
use crate::feedback::lessons::{self, Lessons};
use crate::feedback::records::Records;
use crate::feedback::{Running, Scope, guard, mid_run};
use crate::load::HookPayload;
use crate::sessions::Machine;

pub fn to(event: Event, setup: &Setup, flag: &ScopeFlag, machine: &Machine) -> String {
    let (payload, live) = if event.is_a_script() {
        (HookPayload::read(stdin().lock()), None)
    } else {
        match HookPayload::read_with_log(stdin().lock()) {
            Ok((payload, live)) => (payload, Some(live)),
            Err(_) => return NO_COMMENT.into(),
        }
    };
    let running = Running::new(&payload, machine);
    let scope = flag.resolve(&running.folder);
    // A trial sees only its own log, from which it would unlearn everything.
    let is_trial = machine.var(TRIAL_VARIABLE).is_some();
    if !is_trial {
        Records::of(&scope, machine).note_run(&event.name());
    }
    let reply = match event {
        Event::Guard => {
            let reason = live.and_then(|live| guard::refusal(&payload, &live, &running));
            reason.map(|reason| json!({"reason": reason}))
        }
        Event::PostToolUse => {
            let note = mid_run::note(&payload, &running, machine);
            let note = note.filter(|_| !(flag.global && project_has(event, &payload, machine)));
            note.map(|note| json!({"cancel": false, "contextModification": note}))
        }
        _ if is_trial => None,
        _ => {
            learn(&scope, setup, machine);
            None
        }
    };
    reply.map_or(NO_COMMENT.into(), |reply| reply.to_string())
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

/// Cline runs a global hook and the project's, and one answer is enough.
fn project_has(event: Event, payload: &HookPayload, machine: &Machine) -> bool {
    let project = Scope::Project(
        payload
            .workspace()
            .map_or(machine.current_dir.clone(), Into::into),
    );
    let program = std::env::current_exe().unwrap_or_default();
    let Ok(hooks) = Hooks::new(&project, machine, &program, Setup::default()) else {
        return false;
    };
    // The last is that of the very folder which the payload names.
    let nearest = hooks.all().into_iter().rfind(|hook| hook.event == event);
    nearest.is_some_and(|hook| {
        hook.state == State::Current && (hook.hosts != Hosts::Cli || !event.is_a_script())
    })
}
