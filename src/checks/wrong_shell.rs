use super::{Advice, Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::syntax::shell::Step;
use crate::syntax::text::{contains_any, head, squeezed};
use crate::trajectory::{Command, CommandEnd};

pub static CHECK: Check = Check {
    name: "wrong_shell",
    catches: "A command for another shell",
    logs: Logs::All,
    measures: "A command failed because it was written for another shell than the one that ran it. One finding for each \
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

#[rustfmt::skip]
const UNIX_PROGRAMS: &[&str] = &[
    "awk", "cat", "chmod", "cp", "export", "grep", "head", "ls", "lsof", "mv", "pkill", "pwd", "rm", "sed", "source",
    "tail", "touch", "wc", "which", "xargs",
];
const WINDOWS_PROGRAMS: &[&str] = &[
    "cls", "copy", "del", "findstr", "move", "ren", "taskkill", "tasklist", "xcopy",
];
const CMDLET_VERBS: [&str; 9] = [
    "get-", "set-", "new-", "remove-", "select-", "invoke-", "test-", "copy-", "start-",
];
/// Commands of other shells that are aliases in PowerShell, with other arguments.
const ALIASES: &[&str] = &[
    "cd", "copy", "cp", "curl", "del", "dir", "ls", "md", "mkdir", "move", "mv", "ps", "rd", "rm",
    "rmdir",
];

#[derive(Clone, Copy, PartialEq)]
enum Interpreter {
    PowerShell,
    Cmd,
    Posix,
}

fn detect(run: &Run) -> Vec<Finding> {
    let refused: Vec<_> = run
        .log
        .commands()
        .filter_map(|(index, it)| Some((index, it, refusing_shell(it)?)))
        .collect();
    let finding = |shell: Interpreter| {
        let mut all = refused.iter().filter(|(.., by)| *by == shell);
        let (index, command, _) = all.next()?;
        let what = match all.count() {
            0 => format!(
                "a command was not written for {}, which ran it",
                shell.name()
            ),
            more => format!(
                "{} commands were not written for {}, which ran them",
                more + 1,
                shell.name()
            ),
        };
        Some(
            Finding::note(what)
                .quoting(&command.line)
                .at(*index)
                .advising(Advice::Instead(shell.advice())),
        )
    };
    [
        Interpreter::PowerShell,
        Interpreter::Cmd,
        Interpreter::Posix,
    ]
    .into_iter()
    .filter_map(finding)
    .collect()
}

fn refusing_shell(command: &Command) -> Option<Interpreter> {
    let output = command
        .output
        .as_ref()
        .filter(|_| command.end != CommandEnd::Success)?
        .read();
    let output = head(&output, OUTPUT_CHARS);
    if !contains_any(
        output,
        &[
            "Error",
            "Exception",
            "recognized",
            "not found",
            "statement separator",
            "parameter",
        ],
    ) {
        return None;
    }
    // A terminal breaks lines anywhere. PowerShell's error ids are the same in every language.
    let output = squeezed(&anstream::adapter::strip_str(output).to_string());
    let says = |signs: &[&str]| contains_any(&output, signs);
    let steps = || command.steps.iter().take(50);
    let is_unix = |step: &&Step| UNIX_PROGRAMS.contains(&step.program.as_str());
    let is_cmdlet = |step: &&Step| {
        CMDLET_VERBS
            .iter()
            .any(|verb| step.program.starts_with(verb))
    };
    let is_windows =
        |step: &&Step| is_cmdlet(step) || WINDOWS_PROGRAMS.contains(&step.program.as_str());
    let lower = output.to_lowercase();
    let names = |step: &Step, forms: &[(&str, &str)]| {
        forms
            .iter()
            .any(|(before, after)| lower.contains(&format!("{before}{}{after}", step.program)))
    };

    let refuses_syntax = contains_any(&command.line, &["&&", "||"])
        && says(&["InvalidEndOfLine", "notavalidstatementseparator"])
        || command.line.contains('&') && says(&["AmpersandNotAllowed"])
        || command.line.contains("exist ") && says(&["MissingOpenParenthesisInIfStatement"])
        || command.line.contains('<')
            && says(&["MissingFileSpecification", "RedirectionNotSupported"]);
    let refuses_arguments = steps().any(|step| ALIASES.contains(&step.program.as_str()))
        && says(&[
            "ParameterNotFound,",
            "parametercannotbefound",
            "CannotConvertArgumentNoMessage,",
        ])
        && !steps().any(|step| is_cmdlet(&step));
    if refuses_syntax
        || refuses_arguments
        || steps()
            .filter(is_unix)
            .any(|it| names(it, &[("theterm'", "'isnot"), ("objectnotfound:(", ":")]))
    {
        Some(Interpreter::PowerShell)
    } else if steps()
        .filter(|it| is_unix(it) || is_cmdlet(it))
        .any(|it| names(it, &[("'", "'isnotrecognizedasaninternal")]))
    {
        Some(Interpreter::Cmd)
    } else {
        let forms = [
            (":", ":commandnotfound"),
            (":", ":notfound"),
            ("commandnotfound:", ""),
        ];
        steps()
            .filter(is_windows)
            .any(|step| names(step, &forms))
            .then_some(Interpreter::Posix)
    }
}

impl Interpreter {
    fn name(self) -> &'static str {
        match self {
            Self::PowerShell => "PowerShell",
            Self::Cmd => "cmd",
            Self::Posix => "a Unix shell",
        }
    }

    fn advice(self) -> &'static str {
        match self {
            Self::PowerShell => {
                "The shell here is PowerShell, so join commands with ';' and use its cmdlets, not bash or cmd syntax."
            }
            Self::Cmd => {
                "The shell here is cmd, so use its commands, such as dir, del and findstr, not Unix tools or PowerShell's."
            }
            Self::Posix => {
                "The shell here is a Unix shell such as bash, so use Unix commands, not those of cmd or PowerShell."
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
            (
                "Get-ChildItem",
                "bash: Get-ChildItem: command not found",
                "a Unix shell",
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
