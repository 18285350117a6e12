//! Where the files of a run and of its trials are kept.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::scenario::Scenario;
use crate::agent::Scope;
use crate::agent::records::Records;
use crate::disk::{self, Access};
use crate::sessions::{self, Machine};

pub const DEFAULT_OUTPUT: &str = "clinescope-eval";
pub const RESULTS_FILE: &str = "results.json";
/// A bare `*` would also hide a workspace's files from the agent's searches.
const IGNORE_ALL: &[u8] = b"/*\n";
const OUTPUTS_RECORD: &str = "eval-outputs";

/// Where a trial's files are kept. The path is absolute.
pub struct TrialFolder(pub PathBuf);

impl TrialFolder {
    pub fn workspace(&self) -> PathBuf {
        self.0.join("workspace")
    }

    pub fn sessions(&self) -> PathBuf {
        self.0.join(sessions::TRIAL_SESSIONS)
    }

    pub fn stdout(&self) -> PathBuf {
        self.0.join(sessions::TRIAL_OUTPUT)
    }

    pub fn stderr(&self) -> PathBuf {
        self.0.join("stderr.txt")
    }

    pub fn verify_output(&self) -> PathBuf {
        self.0.join("verify.txt")
    }
}

/// A folder of its own for this run, so that no earlier result is overwritten.
pub fn new_run_folder(output: &Path, scenarios: &[Scenario], machine: &Machine) -> Result<PathBuf> {
    let output = std::path::absolute(output)?;

    ensure!(
        !scenarios
            .iter()
            .any(|scenario| lies_in(&output, &scenario.template)),
        "it lies in a scenario's template"
    );
    // A folder that was there may hold files of the user's, which git must go on seeing.
    if !output.exists() {
        disk::put(&output.join(".gitignore"), IGNORE_ALL, Access::Usual)?;
    }
    let prefix = jiff::Timestamp::now()
        .strftime("%Y%m%d-%H%M%S-")
        .to_string();
    let folder = tempfile::Builder::new()
        .prefix(&prefix)
        .rand_bytes(3)
        .tempdir_in(&output)?
        .keep();
    disk::create(&folder.join(".gitignore"), IGNORE_ALL, disk::Access::Usual)?;

    let records = Records::of(&Scope::Global, machine);
    let _lock = records.lock();
    let mut outputs = known_outputs(machine);
    outputs.retain(|it| it.exists() && *it != output);
    outputs.push(output);
    records.write(OUTPUTS_RECORD, &outputs);
    Ok(folder)
}

/// In every output folder that `eval` has used.
pub fn known_trials(machine: &Machine) -> impl Iterator<Item = TrialFolder> {
    let mut folders = known_outputs(machine);
    folders.push(machine.current_dir.join(DEFAULT_OUTPUT));
    // Three levels down: a run, a scenario in one arm, a trial.
    for _ in 0..3 {
        folders = folders
            .iter()
            .flat_map(|it| sessions::children(it))
            .collect();
    }
    folders.into_iter().map(TrialFolder)
}

/// The log of the trial with this session id.
pub fn find_trial(id: &str, machine: &Machine) -> Option<PathBuf> {
    let logs: Vec<PathBuf> = known_trials(machine)
        .map(|it| it.sessions())
        .filter(|it| it.is_dir())
        .collect();
    let mut all = sessions::below(&logs).0.into_iter();
    let found =
        all.find(|it| it.id == id || it.peek().is_some_and(|session| session.id.raw() == id));
    found.map(|it| it.path)
}

/// Links are resolved. `path` need not exist yet.
fn lies_in(path: &Path, folder: &Path) -> bool {
    let existing = path.ancestors().find_map(|it| it.canonicalize().ok());
    match (existing, folder.canonicalize()) {
        (Some(path), Ok(folder)) => path.starts_with(folder),
        _ => false,
    }
}

fn known_outputs(machine: &Machine) -> Vec<PathBuf> {
    Records::of(&Scope::Global, machine)
        .read(OUTPUTS_RECORD)
        .unwrap_or_default()
}
