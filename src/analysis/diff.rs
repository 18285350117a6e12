//! The part of a run's change that a patch can hold, and what it must leave out.

use crate::change::{Caveat, FileChange, Obstacle, RunChange};
use crate::workspace::{Mode, ProjectPath, Provenance, State};

#[derive(Default)]
pub struct Diff {
    pub files: Vec<FileDiff>,
    pub left_out: Vec<(Omission, ProjectPath)>,
    /// The files that are in it, though reversing them could lose something.
    pub hazards: Vec<(Hazard, ProjectPath)>,
}

/// A side is absent if the file was not there.
pub struct FileDiff {
    pub path: ProjectPath,
    pub before: Option<Side>,
    pub after: Option<Side>,
}

pub struct Side {
    pub mode: Mode,
    pub bytes: Vec<u8>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Omission {
    Obstacle(Obstacle),
    NotText,
    /// With git's error, or the system's.
    Unreadable(String),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hazard {
    Caveat(Caveat),
    /// Only the log has the file, and it keeps no line endings.
    GuessedEndings,
    Masked,
    /// `git apply` silently passes over it, where the user stands.
    OutsideThisFolder,
}

impl Diff {
    /// `here` is the folder that the user stands in.
    pub fn of(change: &RunChange, here: &ProjectPath) -> Self {
        let mut diff = Self::default();
        for file in &change.files {
            if let Err(omission) = diff.add(file, here) {
                diff.left_out.push((omission, file.path.clone()));
            }
        }
        diff
    }

    fn add(&mut self, file: &FileChange, here: &ProjectPath) -> Result<(), Omission> {
        let caveat = match file.obstacle() {
            Some(Obstacle::Caveat(caveat)) => Some(caveat),
            Some(obstacle) => return Err(Omission::Obstacle(obstacle)),
            None => None,
        };
        let (before, after) = (side(&file.before)?, side(&file.after)?);
        let path = file.path.clone();
        if let Some(caveat) = caveat {
            self.hazards.push((Hazard::Caveat(caveat), path.clone()));
        }
        let source = file.before.version().map(|it| it.source);
        if after.is_none() && source == Some(Provenance::Log) {
            self.hazards.push((Hazard::GuessedEndings, path.clone()));
        }
        if !path.is_in(here) {
            self.hazards.push((Hazard::OutsideThisFolder, path.clone()));
        }
        if file.keeps_others_work {
            let omission = Omission::Obstacle(Obstacle::NotTheRuns);
            self.left_out.push((omission, path.clone()));
        }
        self.files.push(FileDiff {
            path,
            before,
            after,
        });
        Ok(())
    }
}

fn side(state: &State) -> Result<Option<Side>, Omission> {
    let Some(version) = state.version() else {
        return Ok(None);
    };
    match version.text() {
        Ok(Some(bytes)) => Ok(Some(Side {
            mode: version.mode,
            bytes,
        })),
        Ok(None) => Err(Omission::NotText),
        Err(error) => Err(Omission::Unreadable(format!("{error:#}"))),
    }
}
