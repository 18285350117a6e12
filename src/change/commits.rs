//! What came of the run's `git commit`s, by git's own record.

use super::evidence::Evidence;
use crate::facts::{EffectKind, EffectOutcome};
use crate::trajectory::Commit;
use crate::workspace::ProjectPath;

/// Leaves out each commit of which git can say nothing. `others` are the files that someone else changed meanwhile.
pub fn of(evidence: &Evidence, others: &[&ProjectPath]) -> Vec<Commit> {
    let effects = evidence.run.effects.iter().enumerate();
    let tried: Vec<_> = effects
        .filter(|(_, it)| it.kind == EffectKind::Commit && it.outcome != EffectOutcome::Failed)
        .collect();
    if tried.is_empty() {
        return Vec::new();
    }
    let Some(repository) = evidence.workspace.own_repository() else {
        return Vec::new();
    };
    let first = evidence.run.log.session.checkpoints.first();
    let head_then = first
        .and_then(|it| repository.head_at(it))
        .unwrap_or_default();
    let Some(mut made) = repository.reflog_of_commits(evidence.marks[0].time, &head_then) else {
        return Vec::new();
    };
    let mut commits = Vec::new();
    // Git keeps whole seconds, so a commit may fit two calls. One that is tried again succeeds the last time.
    for (position, effect) in tried.into_iter().rev() {
        let folder = effect
            .step
            .git()
            .and_then(|git| evidence.workspace.place_of(&git.folder));
        if folder.as_deref().and_then(crate::sessions::git_root) != Some(&evidence.workspace.root) {
            continue;
        }
        let mut during = evidence.activity.programs_during(effect.moment.call);
        let found = during.find_map(|call| {
            made.iter()
                .position(|(_, time)| call.may_have_made_a_commit_at(*time))
        });
        let mut users_files = found
            .map(|at| repository.files_in(&made.remove(at).0))
            .unwrap_or_default();
        users_files
            .retain(|it| others.contains(&it) || evidence.was_uncommitted(&evidence.marks[0], it));
        commits.push(Commit {
            effect: position,
            was_made: found.is_some(),
            users_files: users_files
                .iter()
                .map(|it| evidence.workspace.spelling_of(it))
                .collect(),
        });
    }
    commits
}
