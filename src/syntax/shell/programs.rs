//! Which program a simple command really runs.

use super::Step;
use crate::syntax::path;

/// Words that come before the program without being it.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "!", "{", "}", "bunx", "call", "do", "done", "elif", "else", "env", "exec", "fi", "if", "nice",
    "nohup", "npx", "sudo", "then", "time", "timeout", "until", "while", "xvfb-run",
];
const LAUNCHERS: &[&str] = &[
    "bundle", "hatch", "npm", "pdm", "pipenv", "pnpm", "poetry", "uv", "yarn",
];

/// Skips keywords, assignments, and wrappers such as `sudo`, `timeout 60` and `uv run`.
pub fn program_position(words: &[String]) -> usize {
    let mut at = 0;
    while let Some(word) = words.get(at) {
        let is_assignment = word
            .split_once('=')
            .is_some_and(|(name, _)| !name.contains(['/', '\\', ' ']));
        let is_wrapper_option =
            at > 0 && word.starts_with(|c: char| c == '-' || c.is_ascii_digit());
        let launches = LAUNCHERS.contains(&word.as_str())
            && words.get(at + 1).is_some_and(|verb| {
                // `npm run` names a script, `uv run` a program.
                verb == "exec" || verb == "run" && !matches!(word.as_str(), "npm" | "pnpm" | "yarn")
            });
        if launches {
            at += 2;
        } else if is_assignment || is_wrapper_option || PREFIXES.contains(&word.as_str()) {
            at += 1;
        } else {
            break;
        }
    }
    at
}

pub fn program_name(word: &str) -> String {
    let name = path::file_name(word).to_lowercase();
    [".exe", ".cmd", ".bat"]
        .iter()
        .find_map(|suffix| name.strip_suffix(suffix))
        .unwrap_or(&name)
        .to_owned()
}

/// The text that `sh -c`, `cmd /c` or `powershell -Command` runs.
pub fn inner_script(step: &Step) -> Option<String> {
    let after = |flags: &[&str]| {
        let at = step
            .args
            .iter()
            .position(|arg| flags.iter().any(|flag| arg.eq_ignore_ascii_case(flag)))?;
        Some(&step.args[at + 1..])
    };
    match &*step.program {
        "sh" | "bash" | "zsh" | "dash" => after(&["-c", "-lc", "-ec"])?.first().cloned(),
        "cmd" => Some(after(&["/c"])?.join(" ")),
        "powershell" | "pwsh" => Some(after(&["-command", "-c"])?.join(" ")),
        _ => None,
    }
}
