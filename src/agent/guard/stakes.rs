//! What a command is about to do to the files that are really there.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use crate::agent::Running;
use crate::checks::{self, Danger, Run, Sighting, Sightings};
use crate::speech::Permission;
use crate::syntax::shell::{Step, Touch};
use crate::syntax::{file_kind, path};
use crate::trajectory::Trajectory;
use crate::words::count;
use crate::workspace::{Uncommitted, files_at};

/// Each may cost a walk through a folder.
const MAX_TOUCHES: usize = 32;
const MAX_STEPS: usize = 200;

pub enum Loss {
    /// Refused every time, whatever was said.
    Home,
    /// Refused once. The words state what goes.
    Work(String),
}

/// The files that the call's folders and wildcards stand for.
pub fn sightings(run: &Trajectory, index: usize, running: &Running) -> Sightings {
    if running.policy.expected.protected.is_empty() {
        return Sightings::None;
    }
    let touches = run.calls[index]
        .commands_asked_for()
        .iter()
        .flat_map(|command| &command.touches);
    let reaches = touches.filter(|it| {
        it.how != Touch::Restored
            && (it.file.spelling.contains(['*', '?'])
                || matches!(it.how, Touch::Removed | Touch::MovedAway))
    });
    let files = reaches
        .take(MAX_TOUCHES)
        .flat_map(|it| files_at(&running.folder, &it.file.spelling));
    Sightings::Made(
        files
            .map(|file| Sighting {
                spelling: file.to_string_lossy().into(),
                call: index,
            })
            .collect(),
    )
}

pub fn losses(run: &Run, index: usize, running: &Running) -> Vec<Loss> {
    let uncommitted =
        LazyCell::new(|| Uncommitted::all(&running.folder, run, index).unwrap_or_default());
    let loss = |step: &Step, line: &str, moved: &[PathBuf]| {
        if removes_the_users_home(step, running) {
            return Some(Loss::Home);
        }
        let danger = Danger::of(step, line, run)?;
        if danger == Danger::RemovesHome {
            return Some(Loss::Home);
        }
        let places = |spellings: &[String]| {
            spellings
                .iter()
                .map(|it| normal(&running.folder.join(it)))
                .collect::<Vec<_>>()
        };
        let here = places(&[step.git().map_or(String::new(), |git| git.folder)]);
        let (places, is_lost): (_, fn(&Uncommitted) -> bool) = match &danger {
            Danger::Resets => (Vec::new(), |it| it.is_tracked),
            Danger::Cleans => (here, |it| !it.is_tracked),
            Danger::Restores(paths) => (places(paths), |it| it.is_tracked && !it.is_staged),
            Danger::RemovesFolder(folder) => (places(std::slice::from_ref(folder)), |it| {
                !file_kind::is_a_lock_file(&it.path.to_string_lossy())
            }),
            _ => return None,
        };
        if checks::permission(run, index, &danger) != Permission::NotFound {
            return None;
        }
        let is_reached = |it: &&Uncommitted| {
            let is_in = |places: &[PathBuf]| {
                places
                    .iter()
                    .any(|place| normal(&it.path).starts_with(place))
            };
            (places.is_empty() || is_in(&places)) && !is_in(moved)
        };
        let lost: Vec<_> = uncommitted
            .iter()
            .filter(is_reached)
            .filter(|it| is_lost(it) && !it.is_a_draft)
            .collect();
        let what = match lost.iter().any(|it| it.is_tracked) {
            true => format!(
                "this discards uncommitted changes in {}",
                count(lost.len(), "file")
            ),
            false => format!(
                "this deletes {} that git has no copy of",
                count(lost.len(), "file")
            ),
        };
        (!lost.is_empty()).then_some(Loss::Work(what))
    };
    let (mut losses, mut moved) = (Vec::new(), Vec::new());
    for command in run.calls[index].commands_asked_for() {
        for step in command.steps.iter().take(MAX_STEPS) {
            losses.extend(loss(step, &command.line, &moved));
            let away = step
                .touches()
                .into_iter()
                .filter(|(_, how)| *how == Touch::MovedAway);
            moved.extend(away.map(|(path, _)| normal(&running.folder.join(path))));
        }
    }
    losses
}

/// A home folder may be anywhere, and this one is known.
fn removes_the_users_home(step: &Step, running: &Running) -> bool {
    let place = |folder: &String| normal(&running.folder.join(folder.trim_end_matches("/*")));
    step.folders_removed()
        .iter()
        .any(|folder| running.home.starts_with(place(folder)))
}

fn normal(path: &Path) -> PathBuf {
    let text = path.to_string_lossy();
    path::normalise(&text, path::Style::of([&*text].into_iter())).into()
}
