//! One file a command: arguments in, exit code out. This is the only place that prints.

mod compare;
mod corpus;
mod eval;
mod examples;
mod explain;
mod gate;
mod history;
mod hooks;
mod init;
mod judge;
mod list;
mod memory;
mod menu;
mod options;
mod output;
mod picker;
mod report;
mod rules;
mod selection;
mod share;
mod show;
mod watch;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{ColorChoice, CommandFactory, Parser, Subcommand};

const EXAMPLES: &str = "\
Examples:
  clinescope --demo                   See a report, with no Cline needed
  clinescope                          Pick one of your sessions
  clinescope --latest --advice        The newest one, and what to tell the agent
  clinescope trace.json --expected read_files apply_patch
  clinescope gate trace.json --fail-on problem
  clinescope list --sort cost         Which sessions cost most
  clinescope show ID 143              What happened at call 143
  clinescope history --since 30d      What keeps going wrong

Exit codes: 0 a report was printed, whatever it says; 1 the log could not be
read; 2 wrong usage, or no session was found.";

/// Says what went wrong in a Cline run, where, and what to tell the agent next time
#[derive(Parser)]
#[command(name = "clinescope", version, after_help = EXAMPLES, max_term_width = 100)]
#[command(
    args_conflicts_with_subcommands = true,
    args_override_self = true,
    infer_long_args = true
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    report: report::Args,
    /// When to use colour. NO_COLOR is honoured
    #[arg(long, aliases = ["co"], global = true, value_name = "WHEN", default_value = "auto", display_order = 100, help_heading = None)]
    color: ColorChoice,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Open a call, a turn or a file's story
    Show(show::Args),
    /// List sessions, one row each, to find the one that you want
    List(list::Args),
    /// Follow a running session, and hear of each finding as it appears
    Watch(watch::Args),
    /// Write a page and a copy of a log to send to someone, with what is private replaced
    Share(share::Args),
    /// Fail a CI job on a low score or a finding
    Gate(gate::Args),
    /// Show several runs side by side, one row each
    Compare(compare::Args),
    /// Check that labelled logs still score as their labels say
    Corpus(corpus::Args),
    /// Sum up many runs: what recurs, where the money goes, and whether it gets better
    History(history::Args),
    /// Say what a check measures, what it cannot tell, and its advice
    Explain(explain::Args),
    /// Write a policy file, .clinescope.toml, to edit and commit
    Init,
    /// Turn the problems that recur into a Cline rules file
    Rules(rules::Args),
    /// Have Cline learn from its runs, and stop a fault while it runs
    Hooks(hooks::Args),
    /// Run scenarios against Cline several times, unattended, and say why trials fail
    Eval(eval::Args),
    /// Ask a model whether each edit rewrites more than it needs (uses a server)
    Judge(judge::Args),
    /// Recall from a Hindsight memory, or store sessions in it (uses a server)
    Memory(memory::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy)]
enum Exit {
    Success = 0,
    /// The command ran, and what it looked at is not in order.
    Failure = 1,
    /// The command could not do its job.
    Trouble = 2,
}

/// Runs the program on its arguments, the first of which is its name.
pub fn run(args: impl IntoIterator<Item = OsString>) -> ExitCode {
    let exit = match Cli::try_parse_from(args) {
        Ok(cli) => dispatch(cli).unwrap_or_else(|error| {
            output::error(format_args!("{error:#}"));
            Exit::Trouble
        }),
        Err(usage) => {
            let _ = usage.print();
            if usage.use_stderr() {
                Exit::Trouble
            } else {
                Exit::Success
            }
        }
    };
    ExitCode::from(exit as u8)
}

fn dispatch(cli: Cli) -> anyhow::Result<Exit> {
    output::set_color(cli.color);
    match cli.command {
        None => report::run(cli.report),
        Some(Command::Show(args)) => show::run(args),
        Some(Command::List(args)) => list::run(args),
        Some(Command::Watch(args)) => watch::run(args),
        Some(Command::Share(args)) => share::run(args),
        Some(Command::Gate(args)) => gate::run(args),
        Some(Command::Compare(args)) => compare::run(args),
        Some(Command::Corpus(args)) => corpus::run(args),
        Some(Command::History(args)) => history::run(args),
        Some(Command::Explain(args)) => explain::run(args),
        Some(Command::Init) => init::run(),
        Some(Command::Rules(args)) => rules::run(args),
        Some(Command::Hooks(args)) => hooks::run(args),
        Some(Command::Eval(args)) => eval::run(args),
        Some(Command::Judge(args)) => judge::run(args),
        Some(Command::Memory(args)) => memory::run(args),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "clinescope", &mut script);
            output::print(String::from_utf8_lossy(&script)).map(|()| Exit::Success)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arguments_are_consistent() {
        Cli::command().debug_assert();
    }
}
