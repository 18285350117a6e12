//! Which program a simple command really runs.

use super::{Role, Step, is_option};
use crate::knowledge::programs::{Program, lists};
use crate::syntax::file_kind::is_among;
use crate::syntax::path;

/// Skips keywords, assignments, and wrappers such as `sudo -u me`, `timeout 60` and `uv run`.
pub fn program_position(words: &[String]) -> usize {
    let (mut at, mut valued) = (0, "");
    while let Some(word) = words.get(at) {
        let program = Program::named(word);
        let next = words.get(at + 1).map_or("", String::as_str);
        let is_assignment = word
            .split_once('=')
            .is_some_and(|(name, _)| !name.contains(['/', '\\', ' ']));
        let is_wrapper_option =
            at > 0 && word.starts_with(|c: char| c == '-' || c.is_ascii_digit());
        if lists(program.words(Role::WrapsAfter), next) {
            (at, valued) = (at + 2, program.words(Role::ValueAfter));
        } else if program.has(Role::Wraps) {
            (at, valued) = (at + 1, program.words(Role::ValueAfter));
        } else if is_option(word, valued) {
            at += 2;
        } else if is_assignment || is_wrapper_option {
            at += 1;
        } else {
            break;
        }
    }
    at.min(words.len())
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
    let flags: &[&str] = match &*step.program {
        "sh" | "bash" | "zsh" | "dash" => &["-c", "-lc", "-ec"],
        "cmd" => &["/c"],
        "powershell" | "pwsh" => &["-command", "-c"],
        _ => return None,
    };
    let at = step.args.iter().position(|arg| is_among(arg, flags))?;
    if step.is_any(&["cmd", "powershell", "pwsh"]) {
        return Some(step.args[at + 1..].join(" "));
    }
    step.args.get(at + 1).cloned()
}

/// Whether a program is given by a path, and not by one to where programs are installed.
pub fn is_the_projects(word: &str) -> bool {
    let mut folders = path::components_backwards(word).skip(1);
    let is_installed = path::is_absolute(word)
        && folders.any(|it| is_among(it, &["bin", "sbin", "libexec", "Program Files", "Windows"]));
    word.contains(['/', '\\']) && !is_installed
}
