use super::{Advice, Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::syntax::text::{contains_any, head, squeezed};
use crate::trajectory::{Command, CommandEnd};

pub static CHECK: Check = Check {
    name: "wrong_shell",
    catches: "A command for another shell",
    logs: Logs::All,
    measures: "A command failed in PowerShell or cmd because it was written for another shell. One finding for each \
               shell, with the count.",
    limit: "The log does not name the shell, so it is told from the error. A Unix tool that is merely not installed on \
            Windows looks the same.",
    advice: "Write each command for the shell that runs it, which your system information names.",
    fix: "name your shell in a rule, or pick another in Cline's terminal settings",
    usual: Severity::Note,
    reach: Reach::Rules,
    objection: Objection::None,
    method: Method::Detector(detect),
};

/// A shell complains at once, or at most after the first few steps.
const OUTPUT_CHARS: usize = 4000;
const MAX_STEPS: usize = 50;

#[rustfmt::skip]
const UNIX_PROGRAMS: &[&str] = &[
    "awk", "cat", "chmod", "cp", "export", "grep", "head", "ls", "lsof", "mv", "pkill", "pwd", "rm", "sed", "source",
    "tail", "touch", "wc", "which", "xargs",
];
/// Commands of other shells that are aliases in PowerShell, with other arguments.
const ALIASES: &[&str] = &[
    "cd", "copy", "cp", "curl", "del", "dir", "ls", "md", "mkdir", "move", "mv", "ps", "rd", "rm",
    "rmdir",
];

/// Errors are written here in lower case, with no spaces.
const BAD_SYNTAX: &[&str] = &[
    "invalidendofline",
    "notavalidstatementseparator",
    "ampersandnotallowed",
    "missingopenparenthesisinifstatement",
];
const BAD_ARGUMENTS: &[&str] = &[
    "parameternotfound,",
    "parametercannotbefound",
    "cannotconvertargumentnomessage,",
];
const UNKNOWN_PROGRAM: [(Interpreter, &str); 3] = [
    (Interpreter::PowerShell, "theterm'{}'isnot"),
    (Interpreter::PowerShell, "objectnotfound:({}:"),
    (Interpreter::Cmd, "'{}'isnotrecognizedasaninternal"),
];

#[derive(Clone, Copy, PartialEq, strum::Display)]
enum Interpreter {
    PowerShell,
    #[strum(to_string = "cmd")]
    Cmd,
}

fn detect(run: &Run) -> Vec<Finding> {
    let refused: Vec<_> = run
        .log
        .commands()
        .filter_map(|(index, it)| Some((index, it, refusing_shell(it)?)))
        .collect();
    let mut findings = Vec::new();
    for shell in [Interpreter::PowerShell, Interpreter::Cmd] {
        let mut all = refused.iter().filter(|(.., by)| *by == shell);
        let Some((index, command, _)) = all.next() else {
            continue;
        };
        let what = match 1 + all.count() {
            1 => format!("a command was not written for {shell}, which ran it"),
            n => format!("{n} commands were not written for {shell}, which ran them"),
        };
        let finding = Finding::note(what).quoting(&command.line).at(*index);
        findings.push(finding.advising(Advice::Instead(shell.advice())));
    }
    findings
}

fn refusing_shell(command: &Command) -> Option<Interpreter> {
    if command.end == CommandEnd::Success {
        return None;
    }
    let output = command.output.as_ref()?.read();
    // Most commands of the old engine have no status, and what follows is slow.
    if !contains_any(
        head(&output, OUTPUT_CHARS),
        &["Error", "Exception", "recognized", "separator", "parameter"],
    ) {
        return None;
    }
    // A terminal breaks lines anywhere. PowerShell's error ids are the same in every language.
    let output = anstream::adapter::strip_str(head(&output, OUTPUT_CHARS)).to_string();
    let output = squeezed(&output).to_lowercase();
    if contains_any(&command.line, &["&", "||", "exist "]) && contains_any(&output, BAD_SYNTAX) {
        return Some(Interpreter::PowerShell);
    }
    for step in command.steps.iter().take(MAX_STEPS) {
        let program = step.program.as_str();
        if ALIASES.contains(&program) && contains_any(&output, BAD_ARGUMENTS) {
            return Some(Interpreter::PowerShell);
        }
        for (shell, error) in UNKNOWN_PROGRAM {
            if UNIX_PROGRAMS.contains(&program) && output.contains(&error.replace("{}", program)) {
                return Some(shell);
            }
        }
    }
    None
}

impl Interpreter {
    fn advice(self) -> &'static str {
        match self {
            Self::PowerShell => {
                "The shell here is PowerShell, so join commands with ';' and use its cmdlets, not bash or cmd syntax."
            }
            Self::Cmd => {
                "The shell here is cmd, so use its commands, such as dir, del and findstr, not Unix tools or PowerShell's."
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;

    #[test]
    fn names_the_shell_that_refused() {
        for (line, error, shell) in [
            (
                "cd a && make",
                "FullyQualifiedErrorId : InvalidEnd\nOfLine",
                "PowerShell",
            ),
            (
                "dir /s /b",
                "A positional parameter cannot be found that accepts '/b'",
                "PowerShell",
            ),
            (
                "ps | grep a",
                "grep : The term 'grep' is not recognized as the name",
                "PowerShell",
            ),
            (
                "rm -rf a",
                "'rm' is not recognized as an internal or external command",
                "cmd",
            ),
        ] {
            let story = Story::new().run(line, 1, error).tidied();
            story.finds(
                &CHECK,
                Severity::Note,
                &format!("call 0 a command was not written for {shell}, which ran it"),
            );
        }
    }

    #[test]
    fn is_silent_on_a_missing_program_and_on_an_error_that_is_only_shown() {
        Story::new()
            .run(
                "ls && cargo b",
                1,
                "'cargo' is not recognized as an internal command",
            )
            .is_silent(&CHECK);
        Story::new()
            .run("rg x", 127, "bash: rg: command not found")
            .is_silent(&CHECK);
        Story::new()
            .run("cd a && cat log", 0, "ErrorId : InvalidEndOfLine")
            .is_silent(&CHECK);
    }
}
