//! What `hooks status` prints.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::receipt;
use crate::agent::Scope;
use crate::agent::hooks::{Event, Hindsight, Hook, Hooks, Hosts, State};
use crate::agent::lessons::{self, Lessons};
use crate::agent::memory::{LastError, Settings};
use crate::agent::records::Records;
use crate::commands::memory::bank_here;
use crate::policy::{self, Policy};
use crate::privacy::{shorten, shown};
use crate::render::local_time;
use crate::render::page::{Entry, Page};
use crate::sessions::Machine;
use crate::words::count;

pub fn whole(hooks: &Hooks, scope: &Scope, machine: &Machine) -> String {
    let records = Records::of(scope, machine);
    let mut rows = Vec::new();
    for hook in hooks.all() {
        rows.push(hook_row(&hook));
        if !matches!(hook.state, State::Missing | State::NoFreeName) {
            rows.push(match records.last_run(&hook.event.name()) {
                Some(time) => Entry::continued(format!("last ran {}", when(time))),
                None => Entry::continued("never ran"),
            });
        }
    }
    if !hooks.setup.guard {
        let text = "off; `clinescope hooks install --guard` adds it";
        rows.push(Entry::new(Event::Guard.name(), text));
    }
    let receipt = match hooks.setup.receipt {
        true => receipt::place(scope, machine),
        false => "off; `clinescope hooks install --receipt` adds it".into(),
    };
    rows.push(Entry::new(Event::Receipt.name(), receipt));
    rows.extend(memory_rows(hooks, &records, machine));
    rows.push(Entry::new("policy", policy_in_force(machine)));
    rows.extend(lesson_rows(scope, machine));
    laid_out(rows)
}

/// Lines are not wrapped, so that a path can be copied.
pub fn laid_out(rows: impl IntoIterator<Item = Entry>) -> String {
    let mut page = Page::default();
    page.entries(["hook", "", "state"], rows.into_iter().collect());
    page.text(None)
}

pub fn hook_row(hook: &Hook) -> Entry {
    let name = hook.event.name();
    const AGAIN: &str = "run `clinescope hooks install`";
    let state = match (hook.state, hook.hosts) {
        (State::Missing, Hosts::Extension) => "not installed for the extension".into(),
        (State::Missing, _) => return Entry::new(name, "not installed"),
        (State::Current, Hosts::Cli) if hook.event.is_a_script() => {
            "installed for the CLI only (a file of yours has the extension's place)".into()
        }
        (State::Current, Hosts::Extension) => "installed for the extension".into(),
        (State::Current, _) => "installed".into(),
        (State::Earlier, _) => format!("installed by an earlier release; {AGAIN} to refresh it"),
        (State::Outdated, _) => format!("calls another copy of clinescope; {AGAIN}"),
        (State::BrokenByCrlf, _) => {
            format!("cannot run, because it has CRLF line endings; {AGAIN}")
        }
        (State::Edited, _) => "edited by you, so left alone".into(),
        (State::NoFreeName, Hosts::Extension) => {
            "not installed for the extension: another hook has its place".into()
        }
        (State::NoFreeName, _) => {
            "not installed: hooks of yours have every name that Cline runs".into()
        }
    };
    Entry::new(name, format!("{state}: {}", shown(&hook.path)))
}

fn memory_rows(hooks: &Hooks, records: &Records, machine: &Machine) -> Vec<Entry> {
    let Some(hindsight) = &hooks.setup.hindsight else {
        let text = "off; `clinescope hooks install --hindsight URL` adds it";
        return vec![Entry::new(Event::Memory.name(), text)];
    };
    let server = Entry::new("hindsight", bank(hindsight, machine));
    vec![server, Entry::continued(last_error(records))]
}

fn last_error(records: &Records) -> String {
    let Some(error) = LastError::last(records) else {
        return "no error so far".into();
    };
    let time = when(Timestamp::from_second(error.second).unwrap_or_default());
    let message = shorten(&error.message, 300);
    if error.is_over {
        format!("last error, {time} (it has worked since): {message}")
    } else {
        format!("last error, {time}: {message}")
    }
}

pub fn bank(Hindsight(url): &Hindsight, machine: &Machine) -> String {
    let settings = Settings::read(machine, url.as_ref());
    let bank = settings.and_then(|settings| Ok(bank_here(&settings, machine)?.to_string()));
    bank.unwrap_or_else(|error| format!("no server, because of an error: {error:#}"))
}

fn policy_in_force(machine: &Machine) -> String {
    let here = &machine.current_dir;
    match (policy::find(here), Policy::of_folder(here)) {
        (_, Err(error)) => format!("not in force, because of an error: {error:#}"),
        (Some(path), _) => shown(&path),
        (None, _) => "none; `clinescope init` writes one".into(),
    }
}

fn lesson_rows(scope: &Scope, machine: &Machine) -> Vec<Entry> {
    let mut paths = lessons::paths(scope, machine);
    paths.retain(|path| path.exists());
    let Some(first) = paths.first() else {
        return vec![Entry::new("lessons", "none yet")];
    };
    let mut rows = Vec::from_iter(paths.iter().map(|it| Entry::new("lessons", shown(it))));
    for effect in Lessons::learn(scope, machine).effects(first) {
        let lesson = shorten(&effect.lesson, 60);
        rows.push(Entry::continued(format!("- {lesson}")));
        rows.push(Entry::continued(format!(
            "  its problem came up in {} of {} before, and {} of {} since",
            effect.before.with_problem,
            count(effect.before.runs, "run"),
            effect.since.with_problem,
            effect.since.runs
        )));
    }
    rows
}

fn when(time: Timestamp) -> String {
    local_time(time, &TimeZone::system())
}
