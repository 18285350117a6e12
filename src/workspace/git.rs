//! Asking git, in a way that can change nothing and run none of the project's programs.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use bstr::{BString, ByteSlice};

use crate::privacy::shorten;

const SETTINGS: &[(&str, &str)] = &[
    ("core.fsmonitor", "false"),
    ("core.hooksPath", "/dev/null"),
    ("core.untrackedCache", "false"),
    ("protocol.allow", "never"),
    ("submodule.recurse", "false"),
    ("gc.auto", "0"),
    ("log.showSignature", "false"),
    // With these, git streams a large file and does not hold it.
    ("core.bigFileThreshold", "8m"),
    ("core.packedGitLimit", "32m"),
    ("core.packedGitWindowSize", "8m"),
];

/// A git hook that calls this program passes on its own index and repository. Only these variables are the user's.
const KEPT_VARIABLES: &[&str] = &[
    "GIT_AUTHOR_",
    "GIT_COMMITTER_",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_SYSTEM",
];

#[derive(Clone)]
pub struct Git {
    /// The top of the working tree.
    pub root: PathBuf,
    /// The repository's own folder, if it is not the one in `root`.
    git_dir: Option<PathBuf>,
    /// Likewise its index.
    pub index: Option<PathBuf>,
}

impl Git {
    pub fn at(root: &Path) -> Self {
        Self {
            root: root.into(),
            git_dir: None,
            index: None,
        }
    }

    pub fn with_git_dir(root: &Path, git_dir: PathBuf) -> Self {
        Self {
            git_dir: Some(git_dir),
            ..Self::at(root)
        }
    }

    /// What it prints, or git's own error. Only for commands that never open a file of the project.
    pub fn ask(&self, args: &[&str], input: impl AsRef<[u8]>) -> Result<Vec<u8>> {
        self.run(args, input.as_ref(), &[])
    }

    /// The entries of a list that `-z` separates.
    pub fn list(&self, args: &[&str]) -> Result<Vec<BString>> {
        Ok(entries(&self.ask(args, "")?))
    }

    /// `XY path` for each file that is changed or untracked, and for what is ignored, a whole folder as one entry.
    pub fn status(&self) -> Result<Vec<BString>> {
        // Git opens files for this, and would pipe them through the project's filters.
        let filters = self.list(&["config", "-z", "--name-only", "--get-regexp", r"^filter\."])?;
        let mut switched_off = Vec::new();
        for key in filters.iter().filter_map(|key| key.to_str().ok()) {
            let value = if key.ends_with(".required") {
                "false"
            } else {
                ""
            };
            switched_off.push((key, value));
        }
        let args = [
            "status",
            "--porcelain",
            "-z",
            "--no-renames",
            "--untracked-files=all",
            "--ignored=matching",
            "--ignore-submodules=all",
        ];
        Ok(entries(&self.run(&args, b"", &switched_off)?))
    }

    fn run(&self, args: &[&str], input: &[u8], settings: &[(&str, &str)]) -> Result<Vec<u8>> {
        let mut child = self.command(args, settings)?.spawn()?;
        let mut stdin = child.stdin.take().context("git takes no input")?;
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output()
        })?;
        log::debug!(
            "git {} in {}: {}, {} bytes {}",
            args.join(" "),
            self.root.display(),
            output.status,
            output.stdout.len(),
            output.stderr.to_str_lossy().trim()
        );
        // `config` and `check-ignore` exit with 1, and say nothing, when nothing matches.
        let found_nothing = output.status.code() == Some(1) && output.stderr.is_empty();
        if !output.status.success() && !found_nothing {
            let error = output.stderr.to_str_lossy();
            let first_line = error.lines().next().unwrap_or("it gave no reason");
            bail!("git {} failed: {}", args[0], shorten(first_line, 300));
        }
        Ok(output.stdout)
    }

    /// With all three streams piped.
    pub(super) fn command(&self, args: &[&str], more_settings: &[(&str, &str)]) -> Result<Command> {
        // Windows would take a `git.exe` in the project before the real one.
        let mut command = Command::new(which::which_global("git").context("git is not on PATH")?);
        for (name, _) in std::env::vars_os() {
            let text = name.to_string_lossy();
            if text.starts_with("GIT_") && !KEPT_VARIABLES.iter().any(|it| text.starts_with(it)) {
                command.env_remove(&name);
            }
        }
        let settings: Vec<_> = SETTINGS.iter().chain(more_settings).collect();
        command.env("GIT_CONFIG_COUNT", settings.len().to_string());
        for (position, (key, value)) in settings.iter().enumerate() {
            command
                .env(format!("GIT_CONFIG_KEY_{position}"), key)
                .env(format!("GIT_CONFIG_VALUE_{position}"), value);
            // A git before 2.31 reads no settings from the environment.
            if !key.contains('=') {
                command.arg("-c").arg(format!("{key}={value}"));
            }
        }
        command.envs([
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("GIT_NO_LAZY_FETCH", "1"),
            ("GIT_NO_REPLACE_OBJECTS", "1"),
            ("GIT_TERMINAL_PROMPT", "0"),
        ]);
        if let Some(git_dir) = &self.git_dir {
            command
                .env("GIT_DIR", git_dir)
                .env("GIT_WORK_TREE", &self.root);
        }
        if let Some(index) = &self.index {
            command.env("GIT_INDEX_FILE", index);
        }
        command
            .args(args)
            .current_dir(&self.root)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        Ok(command)
    }
}

pub(super) fn entries(list: &[u8]) -> Vec<BString> {
    let names = list.split(|&byte| byte == 0).filter(|it| !it.is_empty());
    names.map(BString::from).collect()
}
