//! The first page of help, with the commands grouped by job, and the answers to a mistyped command line.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use clap::Command;
use clap::error::{ContextKind, ContextValue};

use crate::privacy::escape;
use crate::words::nearest;

const GROUPS: [(&str, &[&str]); 5] = [
    (
        "After a run",
        &[
            "diff", "verify", "undo", "restore", "cost", "handoff", "show", "watch",
        ],
    ),
    ("Many runs", &["list", "history", "compare"]),
    (
        "Stop it happening",
        &["gate", "init", "hooks", "rules", "memory"],
    ),
    ("Measure", &["eval", "judge", "corpus"]),
    ("More", &["explain", "share", "completions"]),
];

/// Clap has one heading for all commands, so they are hidden from it and listed here.
pub fn grouped(cli: Command) -> Command {
    let (heading, name) = (
        cli.get_styles().get_header(),
        cli.get_styles().get_literal(),
    );
    let mut groups = String::new();
    for (title, commands) in GROUPS {
        groups += &format!("{heading}{title}:{heading:#}\n");
        for word in commands {
            let about = cli.find_subcommand(word).and_then(Command::get_about);
            let about = about.map(ToString::to_string).unwrap_or_default();
            groups += &format!("  {name}{word:12}{name:#} {about}\n");
        }
        groups += "\n";
    }
    cli.mut_subcommands(|it| it.hide(true))
        .override_usage(
            "clinescope [OPTIONS] [LOG]    The report on a run\n       clinescope <COMMAND> ...",
        )
        .help_template(format!(
            "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}{{all-args}}{{after-help}}"
        ))
}

/// What to say in place of clap's error.
pub fn hint(args: &[OsString], usage: &clap::Error) -> Option<String> {
    if let Some(suggestion) = suggestion(args.get(1)?) {
        return Some(suggestion);
    }
    // Clap takes a word after the log for a command.
    let ContextValue::String(word) = usage.get(ContextKind::InvalidSubcommand)? else {
        return None;
    };
    let has_a_command = args
        .iter()
        .skip(1)
        .any(|arg| commands().any(|it| arg == it));
    if has_a_command {
        return None;
    }
    Some(format!(
        "{}: the report takes one log; for several, use `clinescope compare LOG...`",
        escape(word)
    ))
}

fn commands() -> impl Iterator<Item = &'static str> {
    GROUPS.iter().flat_map(|(_, words)| *words).copied()
}

/// What to say of a first argument that is no command and no file, if it is like a command.
pub fn suggestion(word: &impl AsRef<OsStr>) -> Option<String> {
    let word = word.as_ref().to_str()?;
    let is_a_path = word.contains(['.', '/', '-']) || Path::new(word).exists();
    if is_a_path || commands().any(|it| it == word) {
        return None;
    }
    let meant = nearest(word, commands())?;
    Some(format!(
        "{}: no such command, file or session; did you mean `clinescope {meant}`?",
        escape(word)
    ))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_is_in_a_group() {
        let cli = crate::commands::Cli::command();
        let grouped: BTreeSet<&str> = commands().collect();
        assert_eq!(
            grouped,
            cli.get_subcommands().map(Command::get_name).collect()
        );
    }
}
