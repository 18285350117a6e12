//! One run of the user's test command in the copy, and what it showed.

use std::ffi::OsString;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::copy::Copy;
use crate::scratch::process::{self, End};
use crate::syntax::tally::Tally;
use crate::syntax::{failure, file_kind, shell};
use crate::workspace::ProjectPath;

/// In bytes, from the end of the output.
const MAX_OUTPUT: u64 = 32 << 20;

/// A git hook passes on these paths of the real repository.
const GIT_PATHS: &[&str] = &[
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
];

pub enum TestCommand {
    Words(Vec<OsString>),
    /// For the system's shell.
    Line(String),
}

pub struct Runner {
    pub command: TestCommand,
    /// Where in the project it runs.
    pub folder: ProjectPath,
    pub timeout: Duration,
}

#[derive(Clone, Default)]
pub struct TestRun {
    pub result: TestResult,
    pub passed: Option<u32>,
    pub failed: Option<u32>,
    pub failing: Vec<String>,
    /// The last error in the output.
    pub error: Option<String>,
    pub seconds: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum TestResult {
    Passed,
    /// It exited with 0, and printed nothing that shows a test.
    PassedSilently,
    Failed,
    /// It failed before any test ran, as when the code does not compile.
    FailedToStart,
    #[default]
    NothingRan,
    TimedOut,
}

impl TestCommand {
    pub fn text(&self) -> String {
        match self {
            Self::Line(line) => line.clone(),
            Self::Words(words) => {
                let quoted: Vec<String> = words
                    .iter()
                    .map(|it| shell::quoted(&it.to_string_lossy()))
                    .collect();
                quoted.join(" ")
            }
        }
    }
}

impl Runner {
    /// All that it prints goes to `output`. `changed` is the code that the change touches.
    pub fn run<'p>(
        &self,
        copy: &Copy,
        changed: impl Iterator<Item = &'p ProjectPath>,
        output: &Path,
    ) -> Result<TestRun> {
        let folder = self.folder.on_disk(&copy.root);
        std::fs::create_dir_all(&folder)?;
        let mut command = self.command_in(copy, &folder);
        set_environment(&mut command, copy, &folder, changed);
        let file = File::options().append(true).open(output)?;
        command
            .current_dir(&folder)
            .stdin(Stdio::null())
            .stderr(file.try_clone()?)
            .stdout(file);
        let started = Instant::now();
        let end = match process::run(&mut command, copy.scratch(), self.timeout) {
            Ok(End::Interrupted) => bail!("interrupted"),
            Ok(end) => end,
            Err(error) => {
                return Ok(TestRun {
                    error: Some(format!("the command did not start: {error:#}")),
                    ..TestRun::default()
                });
            }
        };
        Ok(TestRun {
            seconds: started.elapsed().as_secs_f64(),
            ..TestRun::read(&end, &end_of(output)?)
        })
    }

    fn command_in(&self, copy: &Copy, folder: &Path) -> Command {
        let words = match &self.command {
            TestCommand::Line(line) => {
                return process::in_shell(&copy.redirect.word(line.as_ref()).to_string_lossy());
            }
            TestCommand::Words(words) => words,
        };
        let mut words = words.iter().map(|it| copy.redirect.word(it));
        let program = words.next().unwrap_or_default();
        let path = copy
            .redirect
            .word(&std::env::var_os("PATH").unwrap_or_default());
        let mut command = Command::new(find_program(program, path, folder));
        command.args(words);
        command
    }
}

/// Windows' own shell also takes a bare name, such as `gradlew`, from the folder that it runs in.
fn find_program(name: OsString, path: OsString, folder: &Path) -> PathBuf {
    match which::which_in(&name, Some(path), folder) {
        Ok(found) => found,
        Err(_) if cfg!(windows) => {
            which::which_in(&name, Some(folder), folder).unwrap_or(name.into())
        }
        Err(_) => name.into(),
    }
}

fn set_environment<'p>(
    command: &mut Command,
    copy: &Copy,
    folder: &Path,
    changed: impl Iterator<Item = &'p ProjectPath>,
) {
    for (name, value) in std::env::vars_os() {
        if GIT_PATHS.iter().any(|it| name == *it) {
            command.env_remove(name);
        } else {
            command.env(name, copy.redirect.word(&value));
        }
    }
    command.env("PWD", folder);

    // An environment outside the workspace may hold an editable install of it.
    let given = copy
        .redirect
        .word(&std::env::var_os("PYTHONPATH").unwrap_or_default());
    let mut import_roots: indexmap::IndexSet<PathBuf> = std::env::split_paths(&given)
        .filter(|it| *it != Path::new(""))
        .collect();
    import_roots.extend(changed.filter_map(|it| import_root(it, &copy.root)));
    if let Ok(joined) = std::env::join_paths(&import_roots)
        && !import_roots.is_empty()
    {
        command.env("PYTHONPATH", joined);
    }

    // A shared folder would keep what was built from the old code, and cargo would take it for the user's.
    let in_the_copy = folder
        .ancestors()
        .take_while(|it| it.starts_with(&copy.root));
    if let Some(project) = in_the_copy
        .filter(|it| it.join("Cargo.toml").is_file())
        .last()
    {
        command.env("CARGO_TARGET_DIR", project.join("target"));
    }
}

/// The folder above the Python package that holds the file.
fn import_root(file: &ProjectPath, root: &Path) -> Option<PathBuf> {
    if file_kind::extension(&file.text()) != "py" {
        return None;
    }
    let packages = file
        .folders()
        .map(|it| it.on_disk(root))
        .filter(|it| it.join("__init__.py").is_file());
    Some(packages.last()?.parent()?.into())
}

fn end_of(output: &Path) -> Result<String> {
    use std::io::{Read, Seek, SeekFrom};
    let (mut file, mut bytes) = (File::open(output)?, Vec::new());
    file.seek(SeekFrom::Start(
        file.metadata()?.len().saturating_sub(MAX_OUTPUT),
    ))?;
    file.read_to_end(&mut bytes)?;
    Ok(anstream::adapter::strip_str(&String::from_utf8_lossy(&bytes)).to_string())
}

impl TestRun {
    fn read(end: &End, output: &str) -> Self {
        let tally = Tally::of(failure::lines(output)).unwrap_or_default();
        let result = match end {
            End::Killed | End::Interrupted => TestResult::TimedOut,
            _ if tally.failure.is_some()
                && (tally.failed > Some(0) || !tally.failing.is_empty()) =>
            {
                TestResult::Failed
            }
            _ if !end.is_success() && tally.shows_a_pass => TestResult::Failed,
            _ if tally.shows_that_none_ran && !tally.shows_a_pass && tally.failure.is_none() => {
                TestResult::NothingRan
            }
            _ if !end.is_success() || tally.failure.is_some() => TestResult::FailedToStart,
            _ if tally.shows_a_pass => TestResult::Passed,
            _ => TestResult::PassedSilently,
        };
        Self {
            result,
            passed: tally.passed,
            failed: tally.failed,
            failing: tally.failing,
            error: failure::last_error(output).map(str::to_owned),
            seconds: 0.0,
        }
    }

    pub fn has_failed(&self) -> bool {
        matches!(self.result, TestResult::Failed | TestResult::FailedToStart)
    }

    pub fn has_passed(&self) -> bool {
        matches!(self.result, TestResult::Passed | TestResult::PassedSilently)
    }

    /// Whether each test that fails here is shown, by name, to fail in `other` too.
    pub fn fails_only_as(&self, other: &Self) -> bool {
        let names_all = !self.failing.is_empty()
            && (self.failed <= other.failed || self.failed <= Some(self.failing.len() as u32));
        self.has_failed()
            && other.has_failed()
            && names_all
            && self.failing.iter().all(|it| other.failing.contains(it))
    }
}

#[cfg(all(test, windows))]
mod tests {
    use super::*;

    #[test]
    fn a_script_in_the_project_is_found_by_its_bare_name() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("gradlew.bat"), "").unwrap();
        assert!(find_program("gradlew".into(), "".into(), folder.path()).is_file());
    }
}
