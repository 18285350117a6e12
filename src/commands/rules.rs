//! `clinescope rules`: a Cline rules file from the problems that recur.

use std::num::NonZeroUsize;

use anyhow::Result;

use super::options::ScopeFlag;
use super::{Exit, output};
use crate::agent::lessons::{self, Lessons, Stored};
use crate::privacy::shown;
use crate::sessions::Machine;
use crate::words::count;

#[derive(clap::Args)]
pub struct RulesArgs {
    /// Save the file where Cline reads it, or remove it if there is nothing to say
    #[arg(long)]
    write: bool,
    /// In how many of the latest 50 sessions a problem must occur
    #[arg(long, value_name = "N", default_value = lessons::DEFAULT_MIN_RUNS.to_string())]
    min_runs: NonZeroUsize,
    #[command(flatten)]
    scope: ScopeFlag,
}

pub fn run(args: RulesArgs) -> Result<Exit> {
    let machine = Machine::current();
    let scope = args.scope.resolve(&machine.current_dir);
    let (lessons, min_runs) = (Lessons::learn(&scope, &machine), args.min_runs.get());
    match lessons.text(min_runs) {
        Some(text) => output::print(text)?,
        None if lessons.sessions() == 0 && !args.scope.global => {
            output::tell(
                "No lessons: no session ran in this folder. Run this in your project, or add --global.\n",
            );
        }
        None => output::tell(format_args!(
            "No lessons: in {}, no problem came up in {min_runs} or more.\n",
            count(lessons.sessions(), "session"),
        )),
    }
    if !args.write {
        return Ok(Exit::Success);
    }
    for path in &lessons::paths(&scope, &machine) {
        let verb = match lessons.store(path, min_runs)? {
            Stored::Written => "Wrote",
            Stored::Unchanged => "Already up to date:",
            Stored::Removed => "Removed",
            Stored::Absent => continue,
        };
        output::tell(format_args!("{verb} {}\n", shown(path)));
    }
    Ok(Exit::Success)
}
