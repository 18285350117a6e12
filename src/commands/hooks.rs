//! `clinescope hooks`: installing the scripts, and being what they call.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::options::ScopeFlag;
use super::{Exit, output};
use crate::eval::TRIAL_VARIABLE;
use crate::feedback::hooks::{Event, Hook, Hooks, NO_COMMENT, State};
use crate::feedback::lessons::{self, Lessons};
use crate::feedback::{Scope, mid_run};
use crate::load::{self, HookPayload};
use crate::sessions::{self, Machine};
use crate::words::shown;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: HooksCommand,
    #[command(flatten)]
    scope: ScopeFlag,
}

#[derive(clap::Subcommand)]
enum HooksCommand {
    /// Add the hooks. Your own are never changed
    Install,
    /// Remove the hooks and the lessons file, unless you edited them
    Uninstall,
    /// Show which hooks are installed
    Status,
    /// What the installed scripts call
    #[command(hide = true)]
    Run { event: Event },
}

pub fn run(args: Args) -> Result<Exit> {
    let machine = Machine::current();
    let scope = args.scope.resolve(&machine.current_dir);
    let hooks = || Hooks::new(&scope, &machine, &std::env::current_exe()?);
    let lessons_path = lessons::path(&scope, &machine);
    let lessons_file = shown(&lessons_path);
    let mut lines = Vec::new();
    match args.action {
        HooksCommand::Run { event } => lines.push(answer(event, &args.scope, &machine)),
        HooksCommand::Status => {
            lines.extend(hooks()?.all().iter().map(describe));
            lines.push(format!(
                "{:<16} {}",
                "lessons",
                if lessons_path.exists() {
                    &lessons_file
                } else {
                    "none yet"
                }
            ));
        }
        HooksCommand::Install => {
            let hooks = hooks()?;
            let mut wanted = hooks
                .all()
                .into_iter()
                .filter(|hook| matches!(hook.state, State::Missing | State::Outdated));
            wanted.try_for_each(|hook| hooks.install(&hook))?;
            let after = hooks.all();
            lines.extend(after.iter().map(describe));
            if after.iter().any(|hook| hook.state == State::NoRoom) {
                output::print(lines.join("\n") + "\n")?;
                anyhow::bail!("some hooks have no free name; rename one of yours, or use --global");
            }
            lines.push(format!(
                "\nWhen a task ends, problems that recur become lessons in\n{lessons_file}"
            ));
        }
        HooksCommand::Uninstall => {
            let hooks = hooks()?;
            lines.extend(
                lessons::remove(&scope, &machine)?.then(|| format!("removed {lessons_file}")),
            );
            lines.extend(
                hooks
                    .uninstall()?
                    .iter()
                    .map(|path| format!("removed {}", shown(path))),
            );
            lines.extend(
                hooks
                    .all()
                    .iter()
                    .filter(|hook| hook.state == State::Edited)
                    .map(describe),
            );
            lines.extend(
                lines
                    .is_empty()
                    .then(|| "Nothing of clinescope's is installed here.".into()),
            );
        }
    }
    output::print(lines.join("\n") + "\n")?;
    Ok(Exit::Success)
}

fn describe(hook: &Hook) -> String {
    let path = shown(&hook.path);
    let state = match hook.state {
        State::Missing => "not installed".into(),
        State::Current if hook.reaches_extension => format!("installed: {path}"),
        State::Current => format!(
            "installed for the CLI only (a file of yours has the extension's place): {path}"
        ),
        State::Outdated => {
            format!("calls another copy of clinescope; run `clinescope hooks install`: {path}")
        }
        State::Edited => format!("edited by you, so left alone: {path}"),
        State::NoRoom => "not installed: hooks of yours have every name that Cline runs".into(),
    };
    format!("{:<16} {state}", format!("{:?}", hook.event))
}

/// The hook's reply. Whatever goes wrong, the run goes on undisturbed.
fn answer(event: Event, flag: &ScopeFlag, machine: &Machine) -> String {
    let payload = HookPayload::read(std::io::stdin().lock());
    if event == Event::PostToolUse {
        let note = mid_run::note(&payload)
            .filter(|_| !(flag.global && project_has_the_hook(&payload, machine)));
        return note.map_or(NO_COMMENT.into(), |note| {
            json!({"cancel": false, "contextModification": note}).to_string()
        });
    }
    // A trial sees only its own log, from which it would unlearn everything.
    if machine.var(TRIAL_VARIABLE).is_none() {
        let scope = flag.resolve(&working_folder(&payload, machine));
        if let Err(error) =
            Lessons::learn(&scope, machine, lessons::DEFAULT_MIN_RUNS).store(&scope, machine)
        {
            output::warn(format_args!("{error:#}"));
        }
    }
    NO_COMMENT.into()
}

/// Cline runs both, and one note is enough.
fn project_has_the_hook(payload: &HookPayload, machine: &Machine) -> bool {
    let project = Scope::Project(
        payload
            .workspace()
            .map_or(machine.current_dir.clone(), PathBuf::from),
    );
    let hooks = std::env::current_exe()
        .ok()
        .and_then(|program| Hooks::new(&project, machine, &program).ok());
    hooks
        .map(|hooks| hooks.find(Event::PostToolUse))
        .is_some_and(|hook| hook.state == State::Current && hook.reaches_extension)
}

/// Cline takes rules from the session's own folder, which may lie below the root that the payload names.
fn working_folder(payload: &HookPayload, machine: &Machine) -> PathBuf {
    let log = payload
        .session_id()
        .and_then(|id| sessions::with_id(&machine.roots(), id));
    let of_session = log.and_then(|log| load::peek(&log).ok()?.workspace);
    let mut candidates = of_session
        .as_ref()
        .map(|folder| folder.raw())
        .into_iter()
        .chain(payload.workspace())
        .map(Path::new);
    candidates
        .find(|folder| folder.is_dir())
        .unwrap_or(&machine.current_dir)
        .into()
}
