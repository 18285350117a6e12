//! Where the files of a run and of its trials are kept.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::scenario::Scenario;

/// Where a trial's files are kept. The path is absolute.
pub struct Folder(pub PathBuf);

impl Folder {
    pub fn workspace(&self) -> PathBuf {
        self.0.join("workspace")
    }

    pub fn sessions(&self) -> PathBuf {
        self.0.join(crate::sessions::TRIAL_SESSIONS)
    }

    pub fn stdout(&self) -> PathBuf {
        self.0.join(crate::sessions::TRIAL_OUTPUT)
    }

    pub fn stderr(&self) -> PathBuf {
        self.0.join("stderr.txt")
    }
}

/// A folder of its own for this run, so that no earlier result is overwritten.
pub fn new_run_folder(output: &Path, scenarios: &[Scenario]) -> Result<PathBuf> {
    let output = std::path::absolute(output)?;
    let is_in = |template: &Path| {
        let existing = output
            .ancestors()
            .find_map(|folder| folder.canonicalize().ok());
        template
            .canonicalize()
            .ok()
            .zip(existing)
            .is_some_and(|(template, output)| output.starts_with(template))
    };
    ensure!(
        !scenarios.iter().any(|scenario| is_in(&scenario.template)),
        "it lies in a scenario's template"
    );
    std::fs::create_dir_all(&output)?;
    let prefix = jiff::Timestamp::now()
        .strftime("%Y%m%d-%H%M%S-")
        .to_string();
    Ok(tempfile::Builder::new()
        .prefix(&prefix)
        .rand_bytes(3)
        .tempdir_in(output)?
        .keep())
}
