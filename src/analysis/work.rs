//! What a report keeps of the ledger: what changed, what was checked, and what else was done.

use crate::checks::{self, Run};
use crate::facts::{
    self, ChangeStatus, Checked, Checklist, EffectKind, EffectOutcome, Moment, Verification,
    VerificationResult,
};
use crate::privacy::{Phrase, Untrusted, masked, secrets};
use crate::syntax::file_kind;
use crate::syntax::shell::VerificationKind;

/// Where the changes come from.
#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Workspace,
    Log,
}

pub struct Work {
    pub checked: Checked,
    pub basis: Basis,
    pub changes: Vec<ChangedFile>,
    /// The files that the run may or may not have changed.
    pub in_doubt: Vec<Untrusted>,
    /// The code that someone has changed since.
    pub changed_after_the_run: Vec<Untrusted>,
    /// The user's own tests, fixtures and test settings that the run altered.
    pub altered_tests: Vec<Untrusted>,
    pub trials: Vec<VerificationSummary>,
    pub(super) standing: facts::Standing,
    pub effects: Vec<EffectSummary>,
    /// The call that last changed code.
    pub last_change: Option<usize>,
    /// The last call after that which ran something that is not known as a test, a build or a run of the project.
    pub later_command: Option<usize>,
    /// How many commands changed files without naming them.
    pub unnamed_changes: usize,
    /// Whether nothing was tried after the last of those.
    pub ends_on_an_unnamed_change: bool,
    /// The agent's last, if steps of it are open.
    pub checklist: Option<Checklist>,
}

#[derive(serde::Serialize)]
pub struct ChangedFile {
    /// From the workspace.
    #[serde(serialize_with = "super::safe::path")]
    pub path: Untrusted,
    pub status: ChangeStatus,
    #[serde(serialize_with = "super::safe::optional_path")]
    pub moved_from: Option<Untrusted>,
    pub added: Option<usize>,
    pub removed: Option<usize>,
    pub edits: usize,
    #[serde(skip)]
    pub is_code: bool,
    #[serde(skip)]
    pub came_and_went: bool,
}

pub struct VerificationSummary {
    pub call: Option<usize>,
    pub kind: VerificationKind,
    pub source: &'static str,
    pub is_the_editors: bool,
    pub scope: Option<facts::Scope>,
    pub command: Option<Untrusted>,
    pub subject: Phrase,
    pub verdict: VerificationResult,
    pub passed: Option<u32>,
    pub failed: Option<u32>,
    pub skipped: Option<u32>,
    pub left_out: Option<u32>,
    /// The names of the tests that failed.
    pub failing: std::sync::Arc<[Untrusted]>,
}

#[derive(serde::Serialize)]
pub struct EffectSummary {
    pub kind: EffectKind,
    pub call: usize,
    pub outcome: EffectOutcome,
    /// Where it pushed to, or what it installed.
    #[serde(skip)]
    pub objects: Vec<Untrusted>,
    /// For a commit, the files in it that held the user's own uncommitted work.
    #[serde(skip)]
    pub users_files: Vec<Untrusted>,
}

impl Work {
    pub fn of(run: &Run) -> Self {
        let changed = run
            .facts
            .last_change_to_code(Moment::END)
            .map(|it| it.moment);
        let (mut changes, mut altered_tests) = (Vec::new(), Vec::new());
        for change in run.facts.net_changes(0..run.log.calls.len()) {
            let file = ChangedFile::of(run, &change);
            if checks::alters_tests(run, &change) {
                altered_tests.push(file.path.clone());
            }
            changes.push(file);
        }
        let on_disk = run.log.on_disk.as_ref();
        let changed_since = on_disk.iter().flat_map(|it| &it.changed_since);
        Self {
            checked: run.facts.standing.checked,
            basis: if on_disk.is_some() {
                Basis::Workspace
            } else {
                Basis::Log
            },
            changes,
            in_doubt: on_disk
                .iter()
                .flat_map(|it| &it.in_doubt)
                .map(|it| Untrusted::new(it))
                .collect(),
            changed_after_the_run: changed_since
                .filter(|it| file_kind::is_source(it))
                .map(|it| Untrusted::new(it))
                .collect(),
            altered_tests,
            trials: run
                .facts
                .verifications
                .iter()
                .map(VerificationSummary::of)
                .collect(),
            standing: run.facts.standing.clone(),
            effects: run.facts.effects.iter().map(EffectSummary::of).collect(),
            last_change: changed.and_then(Moment::latest_call),
            later_command: run
                .facts
                .last_possible_verification(Moment::END)
                .filter(|it| Some(*it) > changed)
                .and_then(Moment::latest_call),
            unnamed_changes: run
                .facts
                .revisions
                .iter()
                .filter(|it| it.file.is_none())
                .count(),
            ends_on_an_unnamed_change: ends_on_an_unnamed_change(run),
            checklist: Checklist::latest(run.log, 0..run.log.calls.len())
                .filter(|it| !it.open.is_empty()),
        }
    }
}

fn ends_on_an_unnamed_change(run: &Run) -> bool {
    let unnamed = run.facts.revisions.iter().rfind(|it| it.file.is_none());
    let last = unnamed
        .map(|it| it.moment)
        .max(run.facts.unknown_scripts.last().copied());
    last.is_some_and(|moment| !is_tried_after(run, moment))
}

/// A script that writes is no trial of what it wrote.
fn is_tried_after(run: &Run, moment: Moment) -> bool {
    run.facts
        .latest_verifications(moment, Moment::END)
        .any(|it| it.moment > moment || it.kind != VerificationKind::Run)
}

impl ChangedFile {
    fn of(run: &Run, change: &facts::NetChange) -> Self {
        let path = |file| Untrusted::new(run.log.path_in_project(file));
        Self {
            path: path(change.file),
            status: change.status,
            moved_from: match change.status {
                ChangeStatus::Moved { from } => Some(path(from)),
                _ => None,
            },
            added: change.added,
            removed: change.removed,
            edits: change.edits,
            came_and_went: change.came_and_went(),
            is_code: run
                .facts
                .revisions_until(Moment::END, change.file)
                .any(|it| it.needs_retest == facts::NeedsRetest::Yes),
        }
    }
}

impl VerificationSummary {
    fn of(trial: &Verification) -> Self {
        Self {
            call: trial.call(),
            kind: trial.kind,
            source: trial.source.name(),
            is_the_editors: trial.is_the_editors(),
            scope: trial.scope,
            command: trial.command().map(|it| Untrusted::new(&it.line)),
            subject: trial.subject(),
            verdict: trial.verdict.clone(),
            passed: trial.passed,
            failed: trial.failed,
            skipped: trial.skipped,
            left_out: trial.left_out,
            failing: trial.failing.clone(),
        }
    }
}

impl EffectSummary {
    fn of(effect: &facts::Effect) -> Self {
        // A secret may be known only by the flag before it.
        let words = masked(&effect.step.args.join(" "));
        let objects = words
            .split(' ')
            .filter(|word| !word.starts_with('-') && *word != secrets::MASK)
            .skip_while(|word| !["push", "install", "i", "add", "get", "require"].contains(word))
            .skip(1);
        Self {
            kind: effect.kind,
            call: effect.moment.call,
            outcome: effect.outcome,
            objects: objects.take(20).map(Untrusted::new).collect(),
            users_files: effect
                .users_files
                .iter()
                .map(|it| Untrusted::new(it))
                .collect(),
        }
    }
}
