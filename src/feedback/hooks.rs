//! The hook scripts, and where Cline looks for them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;

use super::own_file::{self, Owner, Syntax};
use super::{CLINE_FOLDER, GLOBAL_FOLDER, RULES_FOLDER, Scope};
use crate::sessions::{Machine, Os};

/// What a hook prints when it has nothing to say.
pub const NO_COMMENT: &str = r#"{"cancel":false}"#;

/// Installed scripts pass these names, so they must stay.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
#[value(rename_all = "verbatim")]
pub enum Event {
    PostToolUse,
    TaskComplete,
    TaskError,
    /// How the extension reports an abort.
    TaskCancel,
    /// How the CLI does.
    SessionShutdown,
}

/// One scope's hooks.
pub struct Hooks {
    /// The folder that the extension reads too, unless a file of the user's is in its way.
    shared: Option<PathBuf>,
    cli_only: PathBuf,
    syntax: Syntax,
    program: String,
    is_global: bool,
}

pub struct Hook {
    pub event: Event,
    pub path: PathBuf,
    pub state: State,
    pub reaches_extension: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Missing,
    Current,
    /// Ours, but written by another release or for a program in another place.
    Outdated,
    Edited,
    /// Every name that Cline would run holds a hook of the user's.
    NoRoom,
}

impl Hooks {
    pub fn new(scope: &Scope, machine: &Machine, program: &Path) -> Result<Self> {
        let (shared, cli_only) = match scope {
            Scope::Global => (
                Some(machine.home.join(GLOBAL_FOLDER).join("Hooks")),
                machine.cline_dir(),
            ),
            Scope::Project(folder) => {
                // The CLI takes hooks from the git root.
                let root = folder
                    .ancestors()
                    .find(|folder| folder.join(".git").exists())
                    .unwrap_or(folder);
                let rules = Some(root.join(RULES_FOLDER)).filter(|rules| !rules.is_file());
                (
                    rules.map(|rules| rules.join("hooks")),
                    root.join(CLINE_FOLDER),
                )
            }
        };
        let program = program
            .to_str()
            .filter(|path| !path.contains(char::is_control));
        Ok(Self {
            shared,
            cli_only: cli_only.join("hooks"),
            syntax: if machine.os == Os::Windows { Syntax::PowerShell } else { Syntax::Shell },
            program: program
                .context("this program's path cannot be written into a script; install it in another folder")?
                .into(),
            is_global: matches!(scope, Scope::Global),
        })
    }

    pub fn all(&self) -> Vec<Hook> {
        Event::value_variants()
            .iter()
            .map(|&event| self.find(event))
            .collect()
    }

    /// Our script for this event, else the first name that is free.
    pub fn find(&self, event: Event) -> Hook {
        let script = self.script(event);
        let state = |path: &Path| match own_file::owner(path) {
            Owner::Us(text) if text == script => State::Current,
            Owner::Us(_) => State::Outdated,
            Owner::UsThenUser => State::Edited,
            Owner::Nobody => State::Missing,
            Owner::User => State::NoRoom,
        };
        let mut slots: Vec<(usize, PathBuf, State)> = self
            .slots(event)
            .enumerate()
            .map(|(at, path)| (at, path.clone(), state(&path)))
            .collect();
        slots.sort_by_key(|(.., state)| (*state == State::NoRoom, *state == State::Missing));
        let (position, path, state) = slots.swap_remove(0);
        Hook {
            event,
            path,
            state,
            reaches_extension: position == 0 && self.shared.is_some(),
        }
    }

    pub fn install(&self, hook: &Hook) -> Result<()> {
        own_file::write(&hook.path, &self.script(hook.event), self.syntax)
    }

    /// Removes our unedited scripts, and returns their paths.
    pub fn uninstall(&self) -> Result<Vec<PathBuf>> {
        let slots = Event::value_variants()
            .iter()
            .flat_map(|&event| self.slots(event));
        let ours: Vec<PathBuf> = slots
            .filter(|path| matches!(own_file::owner(path), Owner::Us(_)))
            .collect();
        ours.iter().try_for_each(|path| own_file::remove(path))?;
        // These calls fail, as they should, on a folder that holds anything.
        for folder in ours.iter().filter_map(|path| path.parent()) {
            let _ = std::fs::remove_dir(folder);
            let _ = folder
                .parent()
                .filter(|_| !self.is_global)
                .map(std::fs::remove_dir);
        }
        Ok(ours)
    }

    /// The names that Cline runs for an event, best first. The CLI runs all of them, the extension only the first.
    fn slots(&self, event: Event) -> impl Iterator<Item = PathBuf> {
        let suffixes: &[&str] = if self.syntax == Syntax::PowerShell {
            &[".ps1"]
        } else {
            &["", ".sh", ".bash"]
        };
        self.shared
            .iter()
            .chain([&self.cli_only])
            .flat_map(move |folder| {
                suffixes
                    .iter()
                    .map(move |suffix| folder.join(format!("{event:?}{suffix}")))
            })
    }

    fn script(&self, event: Event) -> String {
        let about =
            "# Written by `clinescope hooks install`; `clinescope hooks uninstall` removes it.";
        let call = format!(
            "hooks run {event:?}{}",
            if self.is_global { " --global" } else { "" }
        );
        let body = if self.syntax == Syntax::PowerShell {
            // PowerShell also ends a string at a curly quote.
            let program: String = self
                .program
                .chars()
                .flat_map(|c| std::iter::repeat_n(c, if "'‘’‚‛".contains(c) { 2 } else { 1 }))
                .collect();
            format!(
                "{about}\n\
                 $OutputEncoding = New-Object System.Text.UTF8Encoding $false\n\
                 $payload = (New-Object System.IO.StreamReader ([Console]::OpenStandardInput())).ReadToEnd()\n\
                 try {{ $reply = $payload | & '{program}' {call} 2>$null }} catch {{ $reply = $null }}\n\
                 if ($reply) {{ $reply }} else {{ '{NO_COMMENT}' }}\n\
                 exit 0\n"
            )
        } else {
            let program = self.program.replace('\'', r"'\''");
            format!(
                "#!/bin/sh\n{about}\n\
                 reply=$('{program}' {call} 2>/dev/null) || {{ cat >/dev/null; reply='{NO_COMMENT}'; }}\n\
                 printf '%s\\n' \"$reply\"\n"
            )
        };
        own_file::sealed(&body, self.syntax)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_gets_powershell_scripts_with_the_path_quoted() {
        let folder = tempfile::tempdir().unwrap();
        let machine = Machine {
            os: Os::Windows,
            home: folder.path().into(),
            current_dir: "".into(),
            temp_dir: "".into(),
            vars: [].into(),
        };
        let hooks = Hooks::new(
            &Scope::Global,
            &machine,
            Path::new(r"C:\O'Neil ’$x\clinescope.exe"),
        )
        .unwrap();
        let hook = hooks.find(Event::PostToolUse);
        hooks.install(&hook).unwrap();
        assert!(hook.path.ends_with("Documents/Cline/Hooks/PostToolUse.ps1"));
        let script = std::fs::read_to_string(&hook.path).unwrap();
        assert!(
            script.contains(r"& 'C:\O''Neil ’’$x\clinescope.exe' hooks run PostToolUse --global"),
            "{script}"
        );
        assert!(hooks.find(Event::PostToolUse).state == State::Current);
    }
}
