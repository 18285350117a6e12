//! What the hooks show the user, since nothing of theirs reaches the editor's chat: the newest report, and why a call was stopped.

use std::io::{Write, stdin};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::agent::hooks::Event;
use crate::agent::records::Records;
use crate::agent::{Running, Scope, editor};
use crate::commands::choice;
use crate::commands::options::Evidence;
use crate::commands::output;
use crate::disk::{self, Access};
use crate::load::HookPayload;
use crate::policy::Verdict;
use crate::privacy::{Phrase, shown};
use crate::render::page::Page;
use crate::render::report::{Reader, View};
use crate::sessions::{self, Machine};
use crate::trajectory::{Ending, Outcome, StopReason};

const RECEIPT: &str = "clinescope-receipt.md";
const REFUSAL: &str = "clinescope-stopped.md";
const FORMAT: &str = "<!-- clinescope format 1; the hooks replace this file. -->";
/// A turn that is cancelled this soon after a refusal was ended by it.
const JUST_NOW: Duration = Duration::from_secs(10);

/// Where the receipt is kept, in words for the user.
pub fn place(scope: &Scope, machine: &Machine) -> String {
    match scope {
        Scope::Project(folder) => shown(&file(RECEIPT, folder, machine)),
        Scope::Global => shown(&machine.state_dir().join("*").join(RECEIPT)),
    }
}

/// Each project has its own, outside the project, where neither git nor Cline's checkpoints see it.
fn file(name: &str, folder: &Path, machine: &Machine) -> PathBuf {
    let project = Scope::Project(sessions::in_main_checkout(folder));
    Records::of(&project, machine).folder().join(name)
}

fn write(path: &Path, page: &Page) -> std::io::Result<()> {
    let text = format!("{}\n{FORMAT}\n", page.markdown());
    disk::put(path, text.as_bytes(), Access::Owner)
}

/// The extension waits for a hook, and a look at the workspace can take seconds.
pub fn keep_in_the_background(event: Event, payload: &HookPayload) -> Result<()> {
    let mut command = editor::detached(&std::env::current_exe()?);
    command.args(["hooks", "keep-receipt", &event.name()]);
    let mut child = command.stdin(Stdio::piped()).spawn()?;
    let mut input = child.stdin.take().context("it has no input")?;
    Ok(input.write_all(payload.to_json().as_bytes())?)
}

/// Takes the payload of the hook that started it on standard input.
pub fn keep(event: Event, machine: &Machine) -> Result<()> {
    let payload = HookPayload::read(stdin().lock());
    let running = Running::new(&payload, machine);
    let log = running.log_that_ended(&payload, machine);
    let log = log.context("no session ran here")??;
    let mut run = log.whole_run()?;
    let path = file(RECEIPT, &running.folder, machine);
    let follows_a_refusal = event == Event::TaskCancel && is_new(&path.with_file_name(REFUSAL));
    if follows_a_refusal && let Some(request) = run.requests.last() {
        for call in &mut run.calls[request.calls.clone()] {
            if call.is_unanswered() {
                call.outcome = Outcome::NotStarted;
            }
        }
    }
    // Cline calls its hooks before it notes that the turn is over.
    if run.ending == Ending::Running {
        run.ending = match event {
            Event::TaskCancel | Event::SessionShutdown => Ending::aborted(StopReason::Cancelled),
            _ => Ending::Unfinished,
        };
    }
    if let Some(words) = payload.closing_words() {
        run.close_with(words);
    }
    let report = choice::analyse(&mut run, &running.policy, Evidence::default()).report;
    let view = View {
        reader: Reader::Document,
        ..output::view(View::new(&report), Some(&report.session.path))
    };
    write(&path, &view.page())?;

    let is_in_an_editor = payload.is_from_extension() || editor::is_around(machine);
    // It must not cover the page that says why the turn ended.
    if report.verdict() == Verdict::Stop && is_in_an_editor && !follows_a_refusal {
        editor::open(&path, machine);
    }
    Ok(())
}

fn is_new(file: &Path) -> bool {
    let written = file.metadata().and_then(|it| it.modified());
    written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age < JUST_NOW))
}

/// Opens a page on why the guard ends the turn, and returns the gist of it.
pub fn show_refusal(
    grounds: &[String],
    payload: &HookPayload,
    running: &Running,
    machine: &Machine,
) -> String {
    let gist = format!(
        "clinescope stopped a call before it ran: {}.",
        grounds.join("; ")
    );
    let mut page = Page::default();
    page.heading("Why Cline says \"Aborted\"");
    page.banner(gist.clone().into());
    page.lines(
        commands_in(payload)
            .iter()
            .map(|it| format!("The command was {it}.")),
    );
    page.line(
        "Cline was not told why. Your next message goes on with the task, so say there what it should do instead.",
    );
    page.line(
        "To allow the call, ask for that very command, or change the policy if that forbids it. \
         Nothing allows removing a home folder.",
    );
    let path = file(REFUSAL, &running.folder, machine);
    if write(&path, &page).is_ok() {
        editor::open(&path, machine);
    }
    gist
}

fn commands_in(payload: &HookPayload) -> Vec<Phrase> {
    let log = payload.call();
    let Some(run) = log.as_ref().and_then(|it| it.trajectory(None).ok()) else {
        return Vec::new();
    };
    run.commands()
        .map(|(_, it)| Phrase::quote(&it.line))
        .collect()
}
