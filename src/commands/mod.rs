//! One file a command: arguments in, exit code out. This is the only place that prints.

mod branch;
mod choice;
mod compare;
mod corpus;
mod cost;
mod debug;
mod diff;
mod eval;
mod examples;
mod exit;
mod explain;
mod gate;
mod handoff;
mod help;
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
mod part;
mod picker;
mod report;
mod restore;
mod rules;
mod selection;
mod share;
mod show;
mod undo;
mod verify;
mod watch;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{ColorChoice, CommandFactory, FromArgMatches, Parser, Subcommand};

use self::exit::Exit;

const EXAMPLES: &str = "\
Examples:
  clinescope --demo                   See a report, with no Cline needed
  clinescope --latest                 Can I commit what Cline just did here?
  clinescope                          Pick one of your sessions
  clinescope undo                     Take the last run back
  clinescope restore src/cart.ts      Get one file back
  clinescope trace.json --expected read_files apply_patch

Exit codes: 0 a report was printed, whatever it says; 1 the log could not be
read; 2 wrong usage, or no session was found.";

/// Says what a Cline run changed, what it checked, what went wrong and what it cost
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
    /// Say on standard error what was read, what git answered, and what was passed over
    #[arg(long, global = true, display_order = 101, help_heading = None)]
    debug: bool,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum CliCommand {
    /// Print what a run changed, as a unified diff
    Diff(diff::DiffArgs),
    /// Run the tests in a scratch copy, with the change and without it
    Verify(verify::VerifyArgs),
    /// Take a run's change back in the working files
    Undo(undo::UndoArgs),
    /// Write a file as it was before a run, or before a call
    Restore(restore::RestoreArgs),
    /// Say where the tokens and the money went
    Cost(cost::CostArgs),
    /// Print a message that starts a new task where this one stopped
    Handoff(handoff::HandoffArgs),
    /// Open a run's turns, a call, or a file's story
    Show(show::ShowArgs),
    /// List sessions, one row each, to find the one that you want
    List(list::ListArgs),
    /// Follow a running session, finding by finding
    Watch(watch::WatchArgs),
    /// Write a page and a copy of a log, with what is private replaced
    Share(share::ShareArgs),
    /// Fail a commit or a CI job on a finding or a low score
    Gate(gate::GateArgs),
    /// Show several runs side by side, one row each
    Compare(compare::CompareArgs),
    /// Check that labelled logs still score as their labels say
    Corpus(corpus::CorpusArgs),
    /// Sum up what recurs, what it costs, and whether it gets better
    History(history::HistoryArgs),
    /// List the checks, or say what one measures and cannot tell
    Explain(explain::ExplainArgs),
    /// Write a policy file, .clinescope.toml, to edit and commit
    Init,
    /// Turn the problems that recur into a Cline rules file
    Rules(rules::RulesArgs),
    /// Have Cline learn from its runs, and stop a fault while it runs
    Hooks(hooks::HooksArgs),
    /// Run scenarios against Cline many times, and say why trials fail
    Eval(eval::EvalArgs),
    /// Ask a model whether edits rewrite too much (uses a server)
    Judge(judge::JudgeArgs),
    /// Recall from a Hindsight memory, or add to it (uses a server)
    Memory(memory::MemoryArgs),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the program on its arguments, the first of which is its name.
pub fn run(args: impl IntoIterator<Item = OsString>) -> ExitCode {
    let args: Vec<OsString> = args.into_iter().collect();
    let parsed = help::grouped(Cli::command()).try_get_matches_from(&args);
    let result = match parsed.and_then(|it| Cli::from_arg_matches(&it)) {
        Ok(cli) => dispatch(cli),
        Err(usage) => match help::hint(&args, &usage) {
            Some(suggestion) => Err(anyhow::anyhow!(suggestion)),
            None => {
                let _ = usage.print();
                Ok(if usage.use_stderr() {
                    Exit::Trouble
                } else {
                    Exit::Success
                })
            }
        },
    };
    let exit = result.unwrap_or_else(|error| {
        output::error(format_args!("{error:#}"));
        Exit::Trouble
    });
    ExitCode::from(exit as u8)
}

fn dispatch(cli: Cli) -> anyhow::Result<Exit> {
    output::set_color(cli.color);
    if cli.debug {
        debug::switch_on();
    }
    match cli.command {
        None => report::run(cli.report),
        Some(CliCommand::Diff(args)) => diff::run(args),
        Some(CliCommand::Verify(args)) => verify::run(args),
        Some(CliCommand::Undo(args)) => undo::run(args),
        Some(CliCommand::Restore(args)) => restore::run(args),
        Some(CliCommand::Cost(args)) => cost::run(args),
        Some(CliCommand::Handoff(args)) => handoff::run(args),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arguments_are_consistent() {
        Cli::command().debug_assert();
    }
}
