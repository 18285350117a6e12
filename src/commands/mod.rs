//! One file a command: arguments in, exit code out. This is the only place that prints.

mod compare;
mod corpus;
mod eval;
mod examples;
mod exit;
mod explain;
mod gate;
mod history;
mod hooks;
mod init;
mod judge;
mod list;
mod log_argument;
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

use self::exit::Exit;
use crate::words::nearest;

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
    command: Option<CliCommand>,
    #[command(flatten)]
    report: report::ReportArgs,
    /// When to use colour. NO_COLOR is honoured
    #[arg(long, aliases = ["co"], global = true, value_name = "WHEN", default_value = "auto", display_order = 100, help_heading = None)]
    color: ColorChoice,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum CliCommand {
    /// Open a call, a turn or a file's story
    Show(show::ShowArgs),
    /// List sessions, one row each, to find the one that you want
    List(list::ListArgs),
    /// Follow a running session, and hear of each finding as it appears
    Watch(watch::WatchArgs),
    /// Write a page and a copy of a log to send to someone, with what is private replaced
    Share(share::ShareArgs),
    /// Fail a CI job on a low score or a finding
    Gate(gate::GateArgs),
    /// Show several runs side by side, one row each
    Compare(compare::CompareArgs),
    /// Check that labelled logs still score as their labels say
    Corpus(corpus::CorpusArgs),
    /// Sum up many runs: what recurs, where the money goes, and whether it gets better
    History(history::HistoryArgs),
    /// List the checks, or say what one measures and cannot tell
    Explain(explain::ExplainArgs),
    /// Write a policy file, .clinescope.toml, to edit and commit
    Init,
    /// Turn the problems that recur into a Cline rules file
    Rules(rules::RulesArgs),
    /// Have Cline learn from its runs, and stop a fault while it runs
    Hooks(hooks::HooksArgs),
    /// Run scenarios against Cline several times, unattended, and say why trials fail
    Eval(eval::EvalArgs),
    /// Ask a model whether each edit rewrites more than it needs (uses a server)
    Judge(judge::JudgeArgs),
    /// Recall from a Hindsight memory, or store sessions in it (uses a server)
    Memory(memory::MemoryArgs),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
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
        None => report::run(cli.report, nearest_command),
        Some(CliCommand::Show(args)) => show::run(args),
        Some(CliCommand::List(args)) => list::run(args),
        Some(CliCommand::Watch(args)) => watch::run(args),
        Some(CliCommand::Share(args)) => share::run(args),
        Some(CliCommand::Gate(args)) => gate::run(args),
        Some(CliCommand::Compare(args)) => compare::run(args),
        Some(CliCommand::Corpus(args)) => corpus::run(args),
        Some(CliCommand::History(args)) => history::run(args),
        Some(CliCommand::Explain(args)) => explain::run(args),
        Some(CliCommand::Init) => init::run(),
        Some(CliCommand::Rules(args)) => rules::run(args),
        Some(CliCommand::Hooks(args)) => hooks::run(args),
        Some(CliCommand::Eval(args)) => eval::run(args),
        Some(CliCommand::Judge(args)) => judge::run(args),
        Some(CliCommand::Memory(args)) => memory::run(args),
        Some(CliCommand::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "clinescope", &mut script);
            output::print(String::from_utf8_lossy(&script)).map(|()| Exit::Success)
        }
    }
}

fn nearest_command(word: &str) -> Option<String> {
    let cli = Cli::command();
    nearest(word, cli.get_subcommands().map(clap::Command::get_name)).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arguments_are_consistent() {
        Cli::command().debug_assert();
    }
}
