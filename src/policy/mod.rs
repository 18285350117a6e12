//! The rules that a run is checked against. Flags override the policy file, which overrides the defaults.

mod file;
mod terms;
mod thresholds;
mod waiver;

use std::path::Path;

use anyhow::Result;

pub use file::{TEMPLATE, find};
pub use terms::Policy;
pub use thresholds::{FailOn, Thresholds, Verdict};
pub use waiver::Waived;

use crate::sessions::Place;

/// The policies of one invocation.
#[derive(Default)]
pub struct Policies {
    /// The flags alone.
    flags: Policy,
    /// The flags over the file, and the file's folder.
    project: Option<(Policy, Place)>,
}

impl Policies {
    pub fn new(flags: Policy, file: Option<&Path>, current_dir: &Path) -> Result<Self> {
        let mut project = None;
        if let Some(path) = file {
            let root = file::root_of(path, current_dir);
            let policy = flags.clone().over(file::read(path, &root)?);
            project = Some((policy, Place::of(&root)));
        }
        Ok(Self { flags, project })
    }

    /// For a log that the user named.
    pub fn named(&self) -> &Policy {
        self.project
            .as_ref()
            .map_or(&self.flags, |(policy, _)| policy)
    }

    /// The flags over an earlier text of the file. `None` if that is no policy.
    pub fn with_text(&self, text: &str) -> Option<Policy> {
        let mut earlier = file::parse(text).ok()?;
        earlier.expected.project = self.named().expected.project.clone();
        Some(self.flags.clone().over(earlier))
    }

    /// For a session that was found, which may be another project's.
    pub fn of_session(&self, log: &Path) -> &Policy {
        match &self.project {
            Some((policy, place)) if place.saw(log) => policy,
            _ => &self.flags,
        }
    }
}

impl Policy {
    /// The file that governs a folder, or the defaults if there is none.
    pub fn of_folder(folder: &Path) -> Result<Self> {
        match find(folder) {
            Some(path) => file::read(&path, &file::root_of(&path, folder)),
            None => Ok(Self::default()),
        }
    }
}
