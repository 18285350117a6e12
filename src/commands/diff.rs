//! `clinescope diff`: the run's net change, as a unified diff.

use anyhow::Result;

use super::choice::Choice;
use super::part::Part;
use super::{Exit, output};
use crate::analysis::diff::{Diff, Hazard};
use crate::change::{Basis, RunChange};
use crate::privacy::quote;
use crate::render::diff::Patch;
use crate::render::{self, left_out};
use crate::sessions::Machine;
use crate::workspace::{ProjectPath, Workspace};

#[derive(clap::Args)]
#[command(
    after_help = "In the session's workspace it uses Cline's checkpoints, so it has what commands changed. Elsewhere it uses the \
    log. What it leaves out is named on standard error. A diff with a mask or a doubt in it does not apply; to take a run \
    back, use `clinescope undo`.\n\n\
    Exit codes: 0; 1 the log could not be read; 2 no such session or turn."
)]
pub struct DiffArgs {
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    part: Part,
    /// Count the lines of each file instead
    #[arg(long)]
    stat: bool,
}

pub fn run(args: DiffArgs) -> Result<Exit> {
    args.choice.in_this_project()?.with_facts(|run| {
        let machine = Machine::current();
        let workspace = Workspace::of(run.log, &machine);
        let calls = args.part.calls(run.log)?;
        let mut change = match &workspace {
            Some(workspace) => RunChange::in_workspace(run, workspace, &machine, calls, &[]),
            None => RunChange::in_log(run, calls),
        };
        args.part.narrow(&mut change, workspace.as_ref());
        let here = workspace.and_then(|it| ProjectPath::below(&it.root, &it.here));
        let mut diff = Diff::of(&change, &here.unwrap_or_default());

        left_out::basis(&change.basis).into_iter().for_each(output::note);
        if args.stat {
            output::print_page(&render::diff::stat(&diff))?;
        } else {
            print(&mut diff)?;
        }
        let warnings = [left_out::omissions(&diff), left_out::beyond_the_files(&change)].concat();
        warnings.iter().for_each(output::warn);
        if change.ran_a_script && !matches!(change.basis, Basis::Log(_)) {
            output::note("no checkpoint has the files that git ignores, so one that a script removed is not seen");
        }
        if diff.files.is_empty() && warnings.is_empty() {
            let scope = args.part.file.as_ref().map(|it| format!(" to {}", quote(it)));
            output::note(format_args!("no change{} was found", scope.unwrap_or_default()));
        }
        Ok(Exit::Success)
    })
}

fn print(diff: &mut Diff) -> Result<()> {
    let mut patch = Patch::of(&diff.files);
    diff.hazards
        .extend(patch.masked.iter().map(|it| (Hazard::Masked, it.clone())));
    if !diff.hazards.is_empty() {
        patch.keep_from_applying();
    }
    if output::is_for_people() {
        let lines = patch.spans().map(|it| format!("{}\n", it.1.style(&it.0)));
        output::print(lines.collect::<String>())?;
    } else {
        output::print_bytes(&patch.bytes())?;
    }
    left_out::hazards(diff).iter().for_each(output::warn);
    Ok(())
}
