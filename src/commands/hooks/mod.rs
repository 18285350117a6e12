//! `clinescope hooks`: installing the hooks, and being what they call.

mod answer;
mod receipt;
mod status;

use std::num::NonZeroUsize;

use anyhow::{Result, ensure};

use super::options::{ScopeFlag, UrlParser};
use super::{Exit, output};
use crate::agent::hooks::{Event, Hindsight, Hooks, Hosts, Setup, State};
use crate::agent::{Scope, lessons};
use crate::disk::Lock;
use crate::http::BaseUrl;
use crate::privacy::shown;
use crate::sessions::Machine;

#[derive(clap::Args)]
pub struct HooksArgs {
    #[command(subcommand)]
    action: HooksCommand,
    #[command(flatten)]
    scope: ScopeFlag,
}

#[derive(clap::Subcommand)]
enum HooksCommand {
    /// Add the hooks, or refresh them. Your own are never changed, and what you asked for before stays
    Install {
        /// Also refuse a harmful call before it runs, and in the CLI send unfinished work back
        #[arg(long)]
        guard: bool,
        #[command(flatten)]
        flags: HookFlags,
    },
    /// Remove the hooks and the lessons files, unless you edited them
    Uninstall,
    /// Show which hooks are installed, when each last ran, and what the lessons did
    Status,
    /// What the installed files call
    #[command(hide = true)]
    Run {
        event: Event,
        #[command(flatten)]
        flags: HookFlags,
    },
    /// What a hook leaves to a process of its own
    #[command(hide = true)]
    KeepReceipt { event: Event },
}

#[derive(clap::Args)]
struct HookFlags {
    /// Also keep the newest report in a file when a turn ends, and open it in the editor if the verdict is `stop`
    #[arg(long)]
    receipt: bool,
    /// In how many of the latest 50 sessions a problem must occur to become a lesson [default: 2]
    #[arg(long, value_name = "N")]
    min_runs: Option<NonZeroUsize>,
    /// Also give Cline a long-term memory in this Hindsight server [default: that of your Hindsight settings]
    #[arg(long, value_name = "URL", value_parser = UrlParser)]
    hindsight: Option<Option<BaseUrl>>,
}

impl HookFlags {
    fn setup(self, guard: bool) -> Setup {
        Setup {
            min_runs: self.min_runs.map(NonZeroUsize::get),
            guard,
            receipt: self.receipt,
            hindsight: self.hindsight.map(Hindsight),
        }
    }
}

pub fn run(args: HooksArgs) -> Result<Exit> {
    let machine = Machine::current();
    let scope = args.scope.resolve(&machine.current_dir);
    // An install reads what the last one asked for, and must not undo one that runs beside it.
    let _lock = match args.action {
        HooksCommand::Install { .. } | HooksCommand::Uninstall => {
            Some(Lock::on(scope.root().unwrap_or(&machine.home)))
        }
        HooksCommand::Status | HooksCommand::Run { .. } | HooksCommand::KeepReceipt { .. } => None,
    };

    match args.action {
        HooksCommand::Install { guard, flags } => install(
            &hooks(&scope, &machine, flags.setup(guard))?,
            &scope,
            &machine,
        ),
        HooksCommand::Uninstall => uninstall(&hooks(&scope, &machine, Setup::default())?),
        HooksCommand::Status => output::print(status::whole(
            &hooks(&scope, &machine, Setup::default())?,
            &scope,
            &machine,
        )),
        HooksCommand::Run { event, flags } => output::print(answer::to(
            event,
            &flags.setup(false),
            &args.scope,
            &machine,
        )),
        HooksCommand::KeepReceipt { event } => receipt::keep(event, &machine),
    }?;
    Ok(Exit::Success)
}

fn hooks<'a>(scope: &'a Scope, machine: &'a Machine, asked: Setup) -> Result<Hooks<'a>> {
    Hooks::new(scope, machine, &std::env::current_exe()?, asked)
}

fn install(hooks: &Hooks, scope: &Scope, machine: &Machine) -> Result<()> {
    ensure!(
        cfg!(feature = "network") || hooks.setup.hindsight.is_none(),
        "this clinescope was built without its `network` feature, which memory needs"
    );
    hooks.install()?;
    if let Err(error) = hooks.hide_from_git() {
        output::warn(format_args!("{error:#}"));
    }
    let all = hooks.all();
    output::print(status::laid_out(all.iter().map(status::hook_row)))?;
    ensure!(
        !all.iter()
            .any(|hook| hook.state == State::NoFreeName && hook.hosts != Hosts::Extension),
        "some hooks have no free name; rename one of yours, or use --global"
    );
    let files: String = lessons::paths(scope, machine)
        .iter()
        .map(|path| shown(path) + "\n")
        .collect();
    output::print(format!(
        "\nWhen a task ends, problems that recur become lessons in\n{files}"
    ))?;
    if let Some(path) = hooks.stand_in_file() {
        output::print(format!(
            "\nOne file lies outside the project, so that all this holds under `cline --worktree` and after\n`git clean -X`. It acts for this project alone, and `uninstall` removes it:\n{}\n",
            shown(&path)
        ))?;
    }
    if let Some(hindsight) = &hooks.setup.hindsight {
        output::print(format!(
            "\nPrompts, closing words and what the log verified go, with secrets masked, to\n{}\n",
            status::bank(hindsight, machine)
        ))?;
    }
    if hooks.setup.receipt {
        output::print(format!(
            "\nWhen a turn ends, its report is kept here, and opens in the editor if the verdict is `stop`:\n{}\n",
            receipt::place(scope, machine)
        ))?;
    }
    if hooks.setup.guard {
        output::print(
            "\nThe guard is a seat belt, not a sandbox: it does not see what a script does, lets a second\n\
             attempt at most things pass, and lets a call through if it fails itself. In the extension it\n\
             stops only what is forbidden or would discard your work, and only on the new engine.\n",
        )?;
    }
    if scope.root().is_none() {
        output::print(
            "\nReload each editor window that is open, or Cline may not find these hooks there.\n",
        )?;
    }
    Ok(())
}

fn uninstall(hooks: &Hooks) -> Result<()> {
    let removed = hooks.uninstall()?;
    let mut lines: String = removed
        .iter()
        .map(|path| format!("removed {}\n", shown(path)))
        .collect();
    let all = hooks.all();
    let edited = all.iter().filter(|hook| hook.state == State::Edited);
    lines += &status::laid_out(edited.map(status::hook_row));
    output::print(if lines.is_empty() {
        "Nothing of clinescope's is installed here.\n"
    } else {
        &lines
    })
}
