//! What the gate learns from the run's change, in the terms that the checks take.

use std::path::Path;

use walkdir::WalkDir;

use crate::change::{Basis, RunChange};
use crate::checks::{ChangeOnDisk, DiskChanges, Expectations, POLICY_FILE};
use crate::facts::Ledger;
use crate::sessions::Machine;
use crate::syntax::file_kind;
use crate::workspace::{NoCheckpoint, ProjectPath, Workspace};

pub struct Look {
    pub disk_changes: DiskChanges,
    /// The policy file as the run found it, if the run changed it. Empty if there was none.
    pub policy_before: Option<String>,
    pub change: RunChange,
    pub uncertainty: Option<Uncertainty>,
}

/// Why it cannot be told whether the run changed a protected file or the policy.
#[derive(Clone)]
pub enum Uncertainty {
    InDoubt(String),
    /// With git's own error.
    GitFailed(String),
}

/// The files that no run may change.
struct Guarded<'a> {
    root: &'a Path,
    expected: &'a Expectations,
    policy_file: Option<ProjectPath>,
}

pub fn look(
    run: &Ledger,
    workspace: &Workspace,
    machine: &Machine,
    expected: &Expectations,
) -> Look {
    let guarded = Guarded::new(&workspace.root, expected);
    let change = RunChange::in_workspace(
        run,
        workspace,
        machine,
        0..run.log.calls.len(),
        &guarded.on_disk(),
    );
    let mut disk_changes = Vec::new();
    for file in change.by_the_run() {
        let spelling = workspace.spelling_of(&file.path);
        disk_changes.extend(
            file.calls
                .last()
                .map(|&call| ChangeOnDisk { spelling, call }),
        );
    }
    let policy = change
        .by_the_run()
        .find(|it| Some(&it.path) == guarded.policy_file.as_ref());
    let in_doubt = change
        .files
        .iter()
        .find(|it| it.is_in_doubt() && guarded.covers(&it.path));
    let uncertainty = match &change.basis {
        Basis::Log(NoCheckpoint::GitFailed(error)) if change.ran_a_script => {
            Some(Uncertainty::GitFailed(error.clone()))
        }
        _ => in_doubt.map(|it| Uncertainty::InDoubt(it.path.text().into())),
    };
    Look {
        disk_changes: match change.basis {
            Basis::Log(_) => DiskChanges::Partial(disk_changes),
            Basis::Checkpoint | Basis::LastCommit => DiskChanges::Complete(disk_changes),
        },
        policy_before: policy.and_then(|it| it.before.lossy_text()),
        change,
        uncertainty,
    }
}

impl<'a> Guarded<'a> {
    fn new(root: &'a Path, expected: &'a Expectations) -> Self {
        let named = expected
            .project
            .as_ref()
            .and_then(|it| it.policy_file.as_ref());
        let real = named.and_then(|it| dunce::canonicalize(it).ok());
        Self {
            root,
            expected,
            policy_file: real.and_then(|it| ProjectPath::below(root, &it)),
        }
    }

    fn covers(&self, path: &ProjectPath) -> bool {
        let root = self.root.to_string_lossy();
        let whole = format!("{root}/{}", path.text());
        let mut patterns = self.expected.protected.iter();
        self.expected.project.is_some() && path.has_name(POLICY_FILE)
            || Some(path) == self.policy_file.as_ref()
            || patterns.any(|it| it.covers(&whole, Some(&root), self.expected.root()))
    }

    /// Git may ignore them, so the disk is searched.
    fn on_disk(&self) -> Vec<ProjectPath> {
        if self.expected.protected.is_empty() {
            return self.policy_file.iter().cloned().collect();
        }
        let walk = WalkDir::new(self.root).min_depth(1).into_iter();
        let entries = walk.filter_entry(|it| {
            !it.file_type().is_dir() || self.searches(&it.file_name().to_string_lossy())
        });
        let files = entries.flatten().filter(|it| !it.file_type().is_dir());
        files
            .filter_map(|it| ProjectPath::below(self.root, it.path()))
            .filter(|it| self.covers(it))
            .collect()
    }

    /// A folder that tools generate is large, and is searched only if a pattern names it.
    fn searches(&self, folder: &str) -> bool {
        let is_named = || {
            self.expected
                .protected
                .iter()
                .any(|it| it.text.contains(folder))
        };
        folder != ".git" && (!file_kind::is_generated(folder) || is_named())
    }
}
