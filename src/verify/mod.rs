//! Settling by experiment what a log cannot: the tests run in a scratch copy, on the new and the old code.

mod copy;
mod outcome;
mod parts;
mod redirect;
mod runner;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub use outcome::{Doubt, Outcome};
pub use parts::{Age, Parts, Tree};
pub use runner::{Runner, TestCommand, TestResult, TestRun};

use self::copy::Copy;
use crate::syntax::file_kind;
use crate::syntax::test_files::{is_a_test_or_its_data, is_a_test_setting};
use crate::workspace::{Mode, ProjectPath, Provenance, State, Workspace};

/// A syntax error in any language.
const NONSENSE: &[u8] = b")]} clinescope broke this file to see whether the tests load it {[(\n";
const MANIFESTS: &[&str] = &[
    "Cargo.toml",
    "composer.json",
    "go.mod",
    "package.json",
    "pyproject.toml",
    "setup.py",
];

/// What is being done, for whoever shows progress.
#[derive(Clone, Copy)]
pub enum Stage {
    Copying,
    Running(Tree),
    /// A failure counts only if it comes again.
    Repeating(Tree),
    CheckingTheCopy,
}

/// Is given each stage, the file that its output goes to, and the work to do meanwhile.
pub type Observer<'o> = &'o dyn Fn(Stage, &Path, &mut dyn FnMut() -> Result<()>) -> Result<()>;

pub struct Findings {
    pub outcome: Outcome,
    pub command: String,
    /// In the order in which they were needed.
    pub runs: Vec<(Tree, TestRun)>,
    /// The tests that failed once and not again. An empty name stands for a run that did.
    pub flaky: Vec<String>,
    pub parts: Parts,
}

struct Experiment<'e> {
    copy: Copy,
    runner: &'e Runner,
    parts: &'e Parts,
    observe: Observer<'e>,
    runs: Vec<(Tree, TestRun)>,
    flaky: Vec<String>,
}

pub fn verify(
    workspace: &Workspace,
    parts: Parts,
    runner: &Runner,
    observe: Observer,
) -> Result<Findings> {
    let mut experiment = Experiment {
        copy: Copy::plan(workspace)?,
        runner,
        parts: &parts,
        observe,
        runs: Vec::new(),
        flaky: Vec::new(),
    };
    let outcome = outcome::decide(&mut experiment)?;
    let Experiment { runs, flaky, .. } = experiment;
    Ok(Findings {
        outcome,
        command: runner.command.text(),
        runs,
        flaky,
        parts,
    })
}

impl Findings {
    pub fn run(&self, tree: Tree) -> Option<&TestRun> {
        self.runs
            .iter()
            .find(|(it, _)| *it == tree)
            .map(|(_, run)| run)
    }
}

impl Experiment<'_> {
    /// Two trees that hold the same files are run once.
    fn result(&mut self, tree: Tree) -> Result<TestRun> {
        let files = self.parts.simplest(tree);
        let run = match self
            .runs
            .iter()
            .find(|(it, _)| self.parts.simplest(*it) == files)
        {
            Some((known, run)) if *known == tree => return Ok(run.clone()),
            Some((_, run)) => run.clone(),
            None => self.steady_result(tree)?,
        };
        self.runs.push((tree, run.clone()));
        Ok(run)
    }

    fn steady_result(&mut self, tree: Tree) -> Result<TestRun> {
        let files = self.parts.put_back(tree);
        let first = self.run(Stage::Running(tree), &files)?;
        if !first.has_failed() {
            return Ok(first);
        }
        let mut second = self.run(Stage::Repeating(tree), &files)?;
        if second.has_passed() && first.failing.is_empty() {
            self.flaky.push(String::new());
        }
        if first.failing.is_empty() || !second.has_passed() && second.failing.is_empty() {
            return Ok(second);
        }
        let only_first = first
            .failing
            .iter()
            .filter(|it| !second.failing.contains(it));
        self.flaky.extend(only_first.cloned());
        let only_second: Vec<String> = second
            .failing
            .extract_if(.., |it| !first.failing.contains(it))
            .collect();
        second.failed = second
            .failed
            .map(|all| all.saturating_sub(only_second.len() as u32));
        self.flaky.extend(only_second);
        if second.has_failed() && second.failing.is_empty() {
            second.result = TestResult::Passed;
        }
        Ok(second)
    }

    fn run(&mut self, stage: Stage, files: &[(&ProjectPath, State)]) -> Result<TestRun> {
        let output: PathBuf = self.copy.scratch().join("output");
        std::fs::write(&output, "")?;
        (self.observe)(Stage::Copying, &output, &mut || self.copy.reset(files))?;
        let mut run = TestRun::default();
        (self.observe)(stage, &output, &mut || {
            run = self.runner.run(&self.copy, self.parts.code(), &output)?;
            Ok(())
        })?;
        Ok(run)
    }

    /// Breaks all code of the packages that changed. If the tests come out as `usual`, they ran some other code than the copy's.
    fn runs_the_copys_code(&mut self, usual: &TestRun) -> Result<bool> {
        let changed: Vec<(ProjectPath, String)> = self
            .parts
            .code()
            .map(|it| (self.package_of(it), file_kind::extension(&it.text()).into()))
            .collect();
        let is_like_the_changed = |path: &ProjectPath| {
            let name = path.text();
            let is_of_the_tests = is_a_test_or_its_data(&name) || is_a_test_setting(&name);
            !is_of_the_tests
                && changed.iter().any(|(package, extension)| {
                    path.is_in(package) && file_kind::extension(&name) == extension
                })
        };
        let code: Vec<ProjectPath> = self.copy.sources().filter(is_like_the_changed).collect();
        if code.is_empty() {
            return Ok(true);
        }
        let nonsense = State::of_bytes(NONSENSE.into(), Mode::Executable, Provenance::Merge);
        let files: Vec<_> = code.iter().map(|it| (it, nonsense.clone())).collect();
        let broken = self.run(Stage::CheckingTheCopy, &files)?;
        Ok((broken.result, broken.passed, &broken.failing)
            != (usual.result, usual.passed, &usual.failing))
    }

    fn package_of(&self, file: &ProjectPath) -> ProjectPath {
        let has_a_manifest = |folder: &ProjectPath| {
            MANIFESTS
                .iter()
                .any(|it| folder.on_disk(&self.copy.root).join(it).is_file())
        };
        file.folders().find(has_a_manifest).unwrap_or_default()
    }
}
