//! Opening a file in the editor that started a hook.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::sessions::Machine;

/// Each editor's command, and a word that is in the paths of its own files.
const EDITORS: [(&str, &str); 7] = [
    ("code-server", "code-server"),
    ("code-insiders", "insiders"),
    ("code-oss", "code-oss"),
    ("codium", "codium"),
    ("cursor", "cursor"),
    ("windsurf", "windsurf"),
    ("code", "code"),
];
/// An editor sets these to paths of its own, for its extensions or in its terminals.
const OWN_PATHS: [&str; 3] = [
    "VSCODE_IPC_HOOK",
    "VSCODE_NLS_CONFIG",
    "VSCODE_GIT_ASKPASS_NODE",
];

/// Whether this process runs in an editor's terminal.
pub fn is_around(machine: &Machine) -> bool {
    machine.var("TERM_PROGRAM") == Some("vscode")
}

/// Does not wait for the editor. With no command line of one, it does nothing.
pub fn open(file: &Path, machine: &Machine) {
    if let Some(program) = command_line(machine) {
        let _ = detached(&program).arg("-r").arg(file).spawn();
    }
}

/// A command that Cline does not wait for, since it holds none of the hook's pipes.
pub fn detached(program: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}

/// Of several editors on the PATH, the one that seems to be running this. In doubt, `code`.
fn command_line(machine: &Machine) -> Option<PathBuf> {
    let own_paths = OWN_PATHS.iter().filter_map(|name| machine.var(name));
    let own_paths = own_paths.collect::<String>().to_lowercase();
    let mut installed = Vec::new();
    for (name, word) in EDITORS {
        let Ok(program) = which::which_global(name) else {
            continue;
        };
        // A remote editor puts its own command in such a folder.
        let is_remote = program
            .parent()
            .is_some_and(|it| it.ends_with("remote-cli"));
        if is_remote || own_paths.contains(word) {
            return Some(program);
        }
        installed.push(program);
    }
    installed.pop()
}
