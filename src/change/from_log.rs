//! A run's change as the log alone shows it, for a user who is not in the workspace.

use std::ops::Range;

use super::log_view::state_of;
use super::{Author, Caveat, FileChange};
use crate::facts::{ChangeStatus, Ledger};
use crate::syntax::path;
use crate::trajectory::{Content, FileId};
use crate::workspace::{ProjectPath, State, Unknown};

/// `None` if it lies outside the session's folder.
pub fn path_of(run: &Ledger, file: FileId) -> Option<ProjectPath> {
    let spelling = path::normalise(run.log.path_in_project(file), path::Style::Unix);
    if path::is_absolute(&spelling) {
        return None;
    }
    ProjectPath::new(&spelling)
}

pub fn files(run: &Ledger, calls: Range<usize>) -> Vec<FileChange> {
    let mut files = Vec::new();
    for change in run.net_changes(calls).filter(|it| !it.came_and_went()) {
        let Some(path) = path_of(run, change.file) else {
            continue;
        };
        let before = if change.may_have_existed {
            State::Unknown(Unknown::NotShown)
        } else {
            state(&change.before)
        };
        let file = FileChange {
            calls: change.calls.clone(),
            ..FileChange::new(path, Author::Run, before, state(&change.after))
        };
        let ChangeStatus::Moved { from } = change.status else {
            files.push(file);
            continue;
        };
        let from = path_of(run, from);
        let is_restorable = from.is_some() && file.before.version().is_some();
        if let Some(path) = from.clone() {
            files.push(FileChange {
                path,
                after: State::Missing,
                ..file.clone()
            });
        }
        files.push(FileChange {
            before: State::Missing,
            caveat: (!is_restorable).then_some(Caveat::OnlyCopy),
            moved_from: from,
            ..file
        });
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files
}

fn state(content: &Content) -> State {
    state_of(content, &State::Missing).unwrap_or(State::Unknown(Unknown::NotShown))
}
