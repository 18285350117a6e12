//! Asking git, in a way that can change nothing and run nothing.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

#[rustfmt::skip]
const SETTINGS: &[(&str, &str)] = &[
    ("core.fsmonitor", "false"), ("core.hooksPath", "/dev/null"), ("core.untrackedCache", "false"),
    ("protocol.allow", "never"), ("submodule.recurse", "false"), ("gc.auto", "0"),
];

pub struct Git {
    pub root: PathBuf,
    /// Cline's own repository for the project, where the project's is not meant.
    shadow: Option<PathBuf>,
}

impl Git {
    pub fn at(root: &Path) -> Self {
        Self {
            root: root.into(),
            shadow: None,
        }
    }

    pub fn in_shadow(root: &Path, shadow: PathBuf) -> Self {
        Self {
            root: root.into(),
            shadow: Some(shadow),
        }
    }

    /// What it prints, unless it fails. Only for commands that never open a file of the project.
    pub fn ask(&self, args: &[&str], input: &str) -> Option<Vec<u8>> {
        self.run(args, input, &[])
    }

    /// The entries of a list that `-z` separates.
    pub fn list(&self, args: &[&str]) -> Option<Vec<String>> {
        Some(entries(&self.ask(args, "")?))
    }

    /// `XY path` for each file that is changed or untracked. Git opens files for this, so every filter is switched off.
    pub fn status(&self) -> Option<Vec<String>> {
        let filters = self
            .list(&["config", "-z", "--name-only", "--get-regexp", r"^filter\."])
            .unwrap_or_default();
        let off: Vec<(&str, &str)> = filters
            .iter()
            .map(|key| {
                (
                    &**key,
                    if key.ends_with(".required") {
                        "false"
                    } else {
                        ""
                    },
                )
            })
            .collect();
        let args = [
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            "--ignore-submodules=all",
        ];
        Some(entries(&self.run(&args, "", &off)?))
    }

    fn run(&self, args: &[&str], input: &str, more_settings: &[(&str, &str)]) -> Option<Vec<u8>> {
        // Windows would take a `git.exe` in the project before the real one.
        let mut command = Command::new(which::which_global("git").ok()?);
        // A git hook that calls this program passes on its own index and repository.
        let inherited = std::env::vars_os()
            .map(|(name, _)| name)
            .filter(|name| name.to_string_lossy().starts_with("GIT_"));
        for name in inherited {
            command.env_remove(name);
        }
        let settings: Vec<_> = SETTINGS.iter().chain(more_settings).collect();
        for (position, (key, value)) in settings.iter().enumerate() {
            command
                .env(format!("GIT_CONFIG_KEY_{position}"), key)
                .env(format!("GIT_CONFIG_VALUE_{position}"), value);
        }
        command.env("GIT_CONFIG_COUNT", settings.len().to_string());
        // A git before 2.31 reads no settings from the environment.
        command.args(
            settings
                .iter()
                .filter(|(key, _)| !key.contains('='))
                .flat_map(|(key, value)| ["-c".into(), format!("{key}={value}")]),
        );
        command.envs([
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("GIT_NO_LAZY_FETCH", "1"),
            ("GIT_NO_REPLACE_OBJECTS", "1"),
            ("GIT_TERMINAL_PROMPT", "0"),
        ]);
        if let Some(shadow) = &self.shadow {
            command
                .env("GIT_DIR", shadow)
                .env("GIT_WORK_TREE", &self.root);
        }
        command.args(args).current_dir(&self.root);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .ok()?;
        let mut stdin = child.stdin.take()?;
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input.as_bytes()));
            child.wait_with_output().ok()
        })?;
        output.status.success().then_some(output.stdout)
    }
}

fn entries(list: &[u8]) -> Vec<String> {
    let names = list.split(|&byte| byte == 0).filter(|it| !it.is_empty());
    names
        .filter_map(|it| String::from_utf8(it.to_vec()).ok())
        .collect()
}
