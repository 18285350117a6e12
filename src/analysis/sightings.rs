//! What the gate learns from git and the disk, in the terms that the checks take.

use std::path::Path;

use crate::checks::{Expectations, POLICY_FILE, Sighting, Sightings};
use crate::syntax::file_kind;
use crate::syntax::path::file_name;
use crate::workspace::{Doer, Unseen, Workspace};

pub struct Look {
    pub sightings: Sightings,
    /// The policy file as the run found it, if the run changed it. Empty if there was none.
    pub policy_before: Option<String>,
    /// A protected file that has gone, with nothing to tell whether the run took it.
    pub unexplained: Option<String>,
    pub is_from_the_last_commit: bool,
}

pub fn look(workspace: &Workspace, expected: &Expectations) -> Result<Look, Unseen> {
    let start = workspace.as_found_by(0)?;
    let root = workspace.root().to_string_lossy();
    let whole = |path: &str| format!("{root}/{path}");
    let policy_file = expected
        .project
        .as_ref()
        .and_then(|it| dunce::canonicalize(it.policy_file.as_ref()?).ok());
    let is_the_policy = |path: &str| policy_file.as_deref() == Some(Path::new(&whole(path)));
    let is_protected = |path: &str| {
        expected
            .protected
            .iter()
            .any(|it| it.covers(&whole(path), Some(&root), expected.root()))
    };
    let is_watched =
        |path: &str| is_protected(path) || is_the_policy(path) || file_name(path) == POLICY_FILE;
    // A folder that tools generate is large, and is searched only if a pattern names it.
    let is_searched = |path: &str| {
        let is_named = || {
            expected
                .protected
                .iter()
                .any(|it| it.text.contains(file_name(path)))
        };
        file_name(path) != ".git" && !file_kind::is_generated(file_name(path)) || is_named()
    };
    let changes = workspace.changes_since(&start);
    let by_git = changes.iter().filter_map(|change| match change.doer {
        Doer::TheRun(call) => Some((change.path.clone(), call)),
        Doer::Another | Doer::Unknown => None,
    });
    let mut changed: Vec<(String, usize)> = by_git
        .chain(workspace.touched_in_the_run(&start, is_searched, is_watched))
        .collect();
    changed.sort();
    changed.dedup();
    let policy_before = changed
        .iter()
        .find(|(path, _)| is_the_policy(path))
        .map(|(path, _)| {
            let bytes = workspace
                .read(&start, path)
                .and_then(|it| it.bytes)
                .unwrap_or_default();
            String::from_utf8_lossy(&bytes).into()
        });
    let sighting = |(path, call): (String, usize)| Sighting {
        spelling: workspace.spelling_of(&path),
        call,
    };
    Ok(Look {
        sightings: Sightings::Made(changed.into_iter().map(sighting).collect()),
        policy_before,
        unexplained: changes
            .into_iter()
            .find(|it| it.doer == Doer::Unknown && is_watched(&it.path))
            .map(|it| it.path),
        is_from_the_last_commit: start.is_only_head,
    })
}
