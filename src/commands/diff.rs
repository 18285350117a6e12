//! `clinescope diff`: the run's net change, as a unified diff.

use anyhow::Result;

use super::choice::{Choice, ensure_among};
use super::{Exit, output};
use crate::analysis::diff::Diff;
use crate::privacy::{Phrase, quote};
use crate::render;
use crate::render::diff::Patch;
use crate::sessions::Machine;
use crate::syntax::path;
use crate::workspace::{Origin, Workspace};

#[derive(clap::Args)]
#[command(
    after_help = "In the session's workspace it uses Cline's checkpoints, so it has what commands changed, and \
    `clinescope diff | git apply -R` undoes the run. Elsewhere it uses the log. What it leaves out is named on standard error.\n\n\
    Exit codes: 0; 1 the log could not be read; 2 no such session or turn."
)]
pub struct DiffArgs {
    #[command(flatten)]
    choice: Choice,
    /// Only what this turn changed. Turns are counted from 0
    #[arg(long, value_name = "N")]
    turn: Option<usize>,
    /// Only this file or folder, given by its path or by the end of it
    #[arg(long, value_name = "PATH")]
    file: Option<String>,
    /// Count the lines of each file instead
    #[arg(long)]
    stat: bool,
}

pub fn run(args: DiffArgs) -> Result<Exit> {
    args.choice.with_facts(|run| {
        let calls = match args.turn {
            Some(turn) => run.turns[ensure_among("turn", turn, run.turns.len())?]
                .calls
                .clone(),
            None => 0..run.calls.len(),
        };
        let mut diff = Diff::of(run, Workspace::of(run, &Machine::current()), calls);
        if let Some(wanted) = &args.file {
            let wanted = wanted.replace('\\', "/");
            let wanted = wanted.trim_start_matches("./").trim_end_matches('/');
            let fits = |path: &str| {
                path::ends_with(path, wanted)
                    || path::ends_with(wanted, path) && path::is_absolute(wanted)
                    || path.starts_with(&format!("{wanted}/"))
            };
            diff.files.retain(|it| fits(&it.path));
            diff.omissions.retain(|(_, path)| fits(path));
        }
        match diff.origin {
            Origin::Checkpoint => {}
            Origin::LastCommit => output::note(
                "this is against the files as last committed, since Cline kept no more of them",
            ),
            Origin::Log(why) => output::note(format_args!("{why}, so this is what the log shows")),
        }
        if args.stat {
            output::print_page(&render::diff::stat(&diff))?;
        } else {
            print(&Patch::of(&diff.files))?;
        }
        render::diff::omissions(&diff).for_each(output::warn);
        if diff.files.is_empty() && diff.omissions.is_empty() {
            let scope = args.file.as_ref().map(|it| format!(" to {}", quote(it)));
            output::note(format_args!(
                "no change{} was found",
                scope.unwrap_or_default()
            ));
        }
        Ok(Exit::Success)
    })
}

fn print(patch: &Patch) -> Result<()> {
    if output::is_for_people() {
        let lines = patch.spans().map(|it| format!("{}\n", it.1.style(&it.0)));
        output::print(lines.collect::<String>())?;
    } else {
        output::print_bytes(&patch.bytes())?;
    }
    if !patch.masked.is_empty() {
        let files = Phrase::first_few(patch.masked.iter().map(|it| Phrase::path(it)), 5, ", ");
        output::warn(format_args!(
            "secrets are masked in {files}, so this diff will not apply; `clinescope restore` gives a file back whole"
        ));
    }
    Ok(())
}
