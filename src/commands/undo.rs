//! `clinescope undo`: take a run's change back in the working files, or put it back again.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::choice::Choice;
use super::part::{Part, Wanted};
use super::{Exit, output};
use crate::analysis;
use crate::change::{Basis, RunChange};
use crate::facts::{EffectKind, EffectOutcome, Ledger};
use crate::privacy::{quote, shown};
use crate::render::{self, left_out};
use crate::sessions::Machine;
use crate::undo::{Direction, Entry, Plan, Scope, Store};
use crate::words::count;
use crate::workspace::Workspace;

#[derive(clap::Args)]
#[command(
    after_help = "It shows what it will do, and asks. It first saves all that it replaces, outside the project, and --redo puts \
    that back. It never touches git's index or refs, and keeps what you have written since.\n\n\
    Exit codes: 0 all was done; 1 something was left, and is named; 2 nothing was written."
)]
pub struct UndoArgs {
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    part: Part,
    /// Put back what the last undo in this project replaced
    #[arg(long, conflicts_with_all = ["log", "latest", "turn", "file"])]
    redo: bool,
    /// Only show what it would do
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(long, short)]
    yes: bool,
}

pub fn run(args: UndoArgs) -> Result<Exit> {
    let machine = Machine::current();
    let store = Store::in_state_folder(&machine.state_dir());
    if args.redo {
        return redo(&args, &store, &machine);
    }
    let log = args.choice.in_this_project()?.open()?;
    undo(
        &args,
        &analysis::ledger(&log.whole_run()?),
        &store,
        &machine,
    )
}

fn undo(args: &UndoArgs, run: &Ledger, store: &Store, machine: &Machine) -> Result<Exit> {
    let workspace = Workspace::of(run.log, machine)
        .context("this is not the session's workspace; run `undo` there")?;
    let calls = args.part.calls(run.log)?;
    let mut change = RunChange::in_workspace(run, &workspace, machine, calls.clone(), &[]);
    let wanted = args.part.narrow(&mut change, Some(&workspace));
    if let Some(given) = &args.part.file {
        let fitting = change
            .files
            .iter()
            .filter(|it| wanted.fits(&it.path))
            .count();
        ensure!(
            fitting <= 1 || matches!(wanted, Wanted::Place(_)),
            "{} fits {fitting} files; give more of the path",
            quote(given)
        );
    }
    let scope = Scope {
        session: run.log.session.id.raw().into(),
        turn: args.part.turn,
    };
    let mut plan = Plan::to_undo(&change, &workspace.root, |path| {
        args.part.file.is_some() && wanted.fits(path)
    });
    let is_of_this_change = |it: &Entry| *it.scope() == scope && it.root() == workspace.root;
    if let Ok(Some(earlier)) = store.newest(is_of_this_change) {
        plan.repeat(&earlier, |path| wanted.fits(path));
    }

    if let (Basis::Log(_), Some(note)) = (&change.basis, left_out::basis(&change.basis)) {
        output::note(note);
    }
    show(&plan, &workspace.root, machine)?;
    let unseen = if args.part.file.is_some() {
        Vec::new()
    } else {
        left_out::beyond_the_files(&change)
    };
    unseen.iter().for_each(output::warn);
    let mut commits = run
        .effects
        .iter()
        .filter(|it| it.kind == EffectKind::Commit);
    if commits.any(|it| calls.contains(&it.moment.call) && it.outcome != EffectOutcome::Failed) {
        output::note(
            "the run committed, and its commits stay: only the working files are taken back",
        );
    }
    let mut is_whole = plan.left.is_empty() && unseen.is_empty();
    if is_agreed(args, &plan)? {
        let _lock = store.lock()?;
        let left_before = plan.left.len();
        let started = run.log.turns.first().and_then(|it| it.started_at);
        let entry = store
            .save(&workspace.root, scope, started, &mut plan)
            .context("nothing was written")?;
        let not_written = entry.carry_out(Direction::Undo);
        let done = count(plan.replacements.len() - not_written.len(), "file");
        let left = [&plan.left[left_before..], &not_written].concat();
        output::print_page(&render::undo::left(&left))?;
        output::print(format!(
            "took back {done}; `clinescope undo --redo` reverses that\n"
        ))?;
        is_whole &= left.is_empty();
    }
    Ok(Exit::success_if(is_whole))
}

fn redo(args: &UndoArgs, store: &Store, machine: &Machine) -> Result<Exit> {
    let is_here = |entry: &Entry| {
        let root = entry.root();
        Workspace::find(&root.to_string_lossy(), machine).is_some_and(|it| it.root == root)
    };
    let mut entry = store
        .newest(|it| !it.is_redone() && is_here(it))?
        .context("this project has no undo to reverse")?;
    let plan = entry.plan(Direction::Redo);
    show(&plan, &entry.root(), machine)?;
    let mut left = plan.left.clone();
    // An undo that was stopped before its first write leaves nothing to ask about, and must still be closed.
    if is_agreed(args, &plan)? || plan.replacements.is_empty() && !args.dry_run {
        let _lock = store.lock()?;
        left = entry.carry_out(Direction::Redo);
        let mut unforeseen = left.clone();
        unforeseen.retain(|it| !plan.left.contains(it));
        output::print_page(&render::undo::left(&unforeseen))?;
        let done = plan.replacements.len().saturating_sub(unforeseen.len());
        if done > 0 {
            output::print(format!("put back {}\n", count(done, "file")))?;
        }
        if left.is_empty() {
            entry.mark_as_redone()?;
        }
    }
    Ok(Exit::success_if(left.is_empty()))
}

fn show(plan: &Plan, root: &Path, machine: &Machine) -> Result<()> {
    if !dunce::canonicalize(&machine.current_dir).is_ok_and(|here| here == root) {
        output::print(format!("in {}:\n", shown(root)))?;
    }
    output::print_page(&render::undo::plan(plan))?;
    if plan.replacements.is_empty() && plan.left.is_empty() {
        output::print("there is nothing to change\n")?;
    }
    Ok(())
}

/// False if there is nothing to write. A refusal is an error.
fn is_agreed(args: &UndoArgs, plan: &Plan) -> Result<bool> {
    if args.dry_run || plan.replacements.is_empty() {
        return Ok(false);
    }
    if args.yes {
        return Ok(true);
    }
    ensure!(
        std::io::stdin().is_terminal() && std::io::stdout().is_terminal(),
        "there is no terminal to ask on, so nothing was written; add --yes"
    );
    let question = format!("Change {}?", count(plan.replacements.len(), "file"));
    ensure!(output::confirm(&question), "nothing was written");
    Ok(true)
}
