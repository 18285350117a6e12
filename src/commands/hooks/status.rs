//! What `hooks status` prints.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::agent::Scope;
use crate::agent::hooks::{Event, Hindsight, Hook, Hooks, Hosts, State};
use crate::agent::lessons::{self, Effect, Lessons};
use crate::agent::memory::{LastError, Settings};
use crate::agent::records::Records;
use crate::commands::memory::bank_here;
use crate::policy::{self, Policy};
use crate::privacy::{shorten, shown};
use crate::render::local_time;
use crate::sessions::Machine;
use crate::words::count;

pub fn whole(hooks: &Hooks, scope: &Scope, machine: &Machine) -> String {
    let records = Records::of(scope, machine);
    let mut text = String::new();
    for hook in hooks.all() {
        text += &line(&hook);
        if !matches!(hook.state, State::Missing | State::NoRoom) {
            let last_run = records.last_run(&hook.event.name());
            text += &row(
                "",
                last_run.map_or("never ran".into(), |it| format!("last ran {}", when(it))),
            );
        }
    }
    if !hooks.setup.guard {
        text += &row(
            &Event::Guard.name(),
            "off; `clinescope hooks install --guard` adds it",
        );
    }
    text + &memory_rows(hooks, &records, machine)
        + &policy_row(machine)
        + &lesson_rows(scope, machine)
}

pub fn line(hook: &Hook) -> String {
    const AGAIN: &str = "run `clinescope hooks install`";
    let state = match (hook.state, hook.hosts) {
        (State::Missing, Hosts::Extension) => "not installed for the extension".into(),
        (State::Missing, _) => return row(&hook.event.name(), "not installed"),
        (State::Current, Hosts::Cli) if hook.event.is_a_script() => {
            "installed for the CLI only (a file of yours has the extension's place)".into()
        }
        (State::Current, Hosts::Extension) => "installed for the extension".into(),
        (State::Current, _) => "installed".into(),
        (State::Outdated, _) => format!("calls another copy of clinescope; {AGAIN}"),
        (State::Dead, _) => format!("cannot run, because it has CRLF line endings; {AGAIN}"),
        (State::Edited, _) => "edited by you, so left alone".into(),
        (State::NoRoom, Hosts::Extension) => {
            "not installed for the extension: another hook has its place".into()
        }
        (State::NoRoom, _) => {
            "not installed: hooks of yours have every name that Cline runs".into()
        }
    };
    row(
        &hook.event.name(),
        format!("{state}: {}", shown(&hook.path)),
    )
}

fn memory_rows(hooks: &Hooks, records: &Records, machine: &Machine) -> String {
    let Some(hindsight) = &hooks.setup.hindsight else {
        return row(
            &Event::Memory.name(),
            "off; `clinescope hooks install --hindsight URL` adds it",
        );
    };
    let last_error = |failure: LastError| {
        let time = Timestamp::from_second(failure.second).unwrap_or_default();
        let since = if failure.is_over {
            " (it has worked since)"
        } else {
            ""
        };
        format!(
            "last error, {}{since}: {}",
            when(time),
            shorten(&failure.message, 300)
        )
    };
    let error = LastError::last(records).map_or("no error so far".into(), last_error);
    row("hindsight", bank(hindsight, machine)) + &row("", error)
}

pub fn bank(Hindsight(url): &Hindsight, machine: &Machine) -> String {
    let settings = Settings::read(machine, url.as_ref());
    let bank = settings.and_then(|settings| Ok(bank_here(&settings, machine)?.to_string()));
    bank.unwrap_or_else(|error| format!("no server, because of an error: {error:#}"))
}

fn policy_row(machine: &Machine) -> String {
    let here = &machine.current_dir;
    row(
        "policy",
        match (policy::find(here), Policy::of_folder(here)) {
            (_, Err(error)) => format!("not in force, because of an error: {error:#}"),
            (Some(path), _) => shown(&path),
            (None, _) => "none; `clinescope init` writes one".into(),
        },
    )
}

fn lesson_rows(scope: &Scope, machine: &Machine) -> String {
    let mut paths = lessons::paths(scope, machine);
    paths.retain(|path| path.exists());
    let Some(first) = paths.first() else {
        return row("lessons", "none yet");
    };
    let effect = |Effect {
                      lesson,
                      before,
                      since,
                  }: Effect| {
        let figures = format!(
            "in {} of {} before, and {} of {} since",
            before.with_problem,
            count(before.runs, "run"),
            since.with_problem,
            since.runs
        );
        row("", format!("- {}", shorten(&lesson, 60)))
            + &row("", format!("  its problem came up {figures}"))
    };
    let effects = Lessons::learn(scope, machine)
        .effects(first)
        .into_iter()
        .map(effect);
    paths
        .iter()
        .map(|path| row("lessons", shown(path)))
        .chain(effects)
        .collect()
}

fn when(time: Timestamp) -> String {
    local_time(time, &TimeZone::system())
}

fn row(name: &str, text: impl std::fmt::Display) -> String {
    format!("{name:<16} {text}\n")
}
