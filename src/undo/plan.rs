//! What an undo or a redo will write, and what it will leave.

use std::path::{Path, PathBuf};

use super::entry::{Direction, Entry};
use crate::change::{Caveat, Doubt, FileChange, Obstacle, RunChange, merge};
use crate::disk::Access;
use crate::workspace::{ProjectPath, State, Unknown};

#[derive(Default)]
pub struct Plan {
    pub replacements: Vec<Replacement>,
    pub left: Vec<(ProjectPath, Left)>,
}

pub struct Replacement {
    pub path: ProjectPath,
    pub present: State,
    pub target: State,
    /// Who may use the file, if it has to be made anew.
    pub access: Access,
    pub caveat: Option<Caveat>,
    pub keeps_others_work: bool,
}

/// Why a file stays as it is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Left {
    Obstacle(Obstacle),
    /// It is not as it was left, so someone has worked on it. With the saved copy that was to take its place.
    ChangedSince(Option<PathBuf>),
    /// Its saved copy is not what it should be.
    Damaged,
    /// With the system's error.
    Failed(String),
}

impl Plan {
    /// `is_vouched_for` tells the files that the user has named, and so declared to be the run's.
    pub fn to_undo(
        change: &RunChange,
        root: &Path,
        is_vouched_for: impl Fn(&ProjectPath) -> bool,
    ) -> Self {
        let mut plan = Self::default();
        for file in &change.files {
            let obstacle = match file.obstacle() {
                Some(Obstacle::NotTheRuns) => continue,
                Some(Obstacle::Caveat(Caveat::MayHoldOthersWork | Caveat::PartInDoubt)) => None,
                Some(Obstacle::InDoubt(Doubt::DuringTheRun)) if is_vouched_for(&file.path) => {
                    match file.before {
                        State::Unknown(why) => Some(Obstacle::NotKnown(why)),
                        _ => None,
                    }
                }
                obstacle => obstacle,
            };
            match obstacle {
                Some(obstacle) => plan.leave(&file.path, obstacle),
                None => plan.take_back(file, root),
            }
        }
        plan
    }

    fn leave(&mut self, path: &ProjectPath, obstacle: Obstacle) {
        self.left.push((path.clone(), Left::Obstacle(obstacle)));
    }

    fn take_back(&mut self, file: &FileChange, root: &Path) {
        let present = State::on_disk(root, &file.path);
        let Some(target) = merge::without(&present, &file.before, &file.after) else {
            return self.leave(&file.path, Obstacle::Caveat(Caveat::Entangled));
        };
        if file.caveat == Some(Caveat::PartInDoubt) {
            self.leave(&file.path, Obstacle::Caveat(Caveat::PartInDoubt));
        }
        let place = file.path.on_disk(root);
        let access = target
            .version()
            .map_or(Access::Usual, |it| it.access(&place, file.is_ignored));
        self.add(Replacement {
            path: file.path.clone(),
            keeps_others_work: file.keeps_others_work || !target.is_same_as(&file.before),
            present,
            target,
            access,
            caveat: file.caveat,
        });
    }

    pub(super) fn add(&mut self, replacement: Replacement) {
        // This reads the file now, so that a change to it while the user thinks is noticed.
        let present = replacement.present.version();
        if present.is_some_and(|it| it.fingerprint().is_err()) {
            return self.leave(&replacement.path, Obstacle::NotKnown(Unknown::Unreadable));
        }
        if !replacement.present.is_same_as(&replacement.target) {
            self.replacements.push(replacement);
        }
    }

    /// A redo gives files new times, which look like someone else's work. What was undone before can be undone again.
    pub fn repeat(&mut self, earlier: &Entry, fits: impl Fn(&ProjectPath) -> bool) {
        for replacement in earlier.plan(Direction::Undo).replacements {
            if fits(&replacement.path) {
                self.left.retain(|(path, _)| *path != replacement.path);
                self.replacements.retain(|it| it.path != replacement.path);
                self.replacements.push(replacement);
            }
        }
        self.replacements.sort_by(|a, b| a.path.cmp(&b.path));
    }
}
