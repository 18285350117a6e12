//! What a report keeps of the ledger: what changed, what was checked, and what else was done.

use crate::checks::{self, Run};
use crate::facts::{
    self, Before, ChangeStatus, Checked, Checklist, EffectKind, EffectOutcome, Moment,
    Verification, VerificationResult,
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
    pub verifications: Vec<VerificationSummary>,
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
        let facts = &run.facts;
        let changed = facts.last_change_to_code(Moment::END).map(|it| it.moment);
        let last_run = facts.last_possible_verification(Moment::END);
        let (mut changes, mut altered_tests) = (Vec::new(), Vec::new());
        for change in facts.net_changes(0..run.log.calls.len()) {
            let file = ChangedFile::of(run, &change);
            if checks::alters_tests(run, &change) {
                altered_tests.push(file.path.clone());
            }
            changes.push(file);
        }
        let on_disk = run.log.on_disk.as_ref();
        let changed_since = on_disk.iter().flat_map(|it| &it.changed_since);
        Self {
            checked: facts.standing.checked,
            basis: if on_disk.is_some() {
                Basis::Workspace
            } else {
                Basis::Log
            },
            changes,
            in_doubt: untrusted(on_disk.iter().flat_map(|it| &it.in_doubt)),
            changed_after_the_run: untrusted(changed_since.filter(|it| file_kind::is_source(it))),
            altered_tests,
            verifications: Vec::from_iter(facts.verifications.iter().map(VerificationSummary::of)),
            standing: facts.standing.clone(),
            effects: facts.effects.iter().map(EffectSummary::of).collect(),
            last_change: changed.and_then(Moment::latest_call),
            later_command: last_run
                .filter(|it| Some(*it) > changed)
                .and_then(Moment::latest_call),
            unnamed_changes: facts.unnamed_changes().count(),
            ends_on_an_unnamed_change: ends_on_an_unnamed_change(run),
            checklist: Checklist::latest(run.log, 0..run.log.calls.len())
                .filter(|it| !it.open.is_empty()),
        }
    }

    /// The runs whose failure stands.
    pub fn failures(&self) -> impl Iterator<Item = (&VerificationSummary, Before)> {
        self.standing
            .failures
            .iter()
            .map(|it| (&self.verifications[it.at], it.before))
    }

    pub fn run_on_unchanged_code(&self) -> Option<&VerificationSummary> {
        self.verifications.get(self.standing.on_unchanged_code?)
    }

    /// The pass of the whole suite on the code as it was left.
    pub fn passing_suite(&self) -> Option<&VerificationSummary> {
        self.verifications.get(self.standing.passing_suite?)
    }

    pub fn since_the_last_change(&self) -> impl DoubleEndedIterator<Item = &VerificationSummary> {
        self.verifications[self.standing.first_current..]
            .iter()
            .filter(|it| !it.is_the_editors)
    }
}

fn untrusted<'p>(paths: impl IntoIterator<Item = &'p String>) -> Vec<Untrusted> {
    paths.into_iter().map(|it| Untrusted::new(it)).collect()
}

fn ends_on_an_unnamed_change(run: &Run) -> bool {
    let unnamed = run.facts.unnamed_changes().next_back();
    let last = unnamed
        .map(|it| it.moment)
        .max(run.facts.unknown_scripts.last().copied());
    last.is_some_and(|moment| !is_tried_after(run, moment))
}

/// A script that writes is no test of what it wrote.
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
                .revisions_of(change.file)
                .any(|it| it.needs_retest == facts::NeedsRetest::Yes),
        }
    }
}

impl VerificationSummary {
    fn of(run: &Verification) -> Self {
        Self {
            call: run.call(),
            kind: run.kind,
            source: run.source.name(),
            is_the_editors: run.is_the_editors(),
            scope: run.scope,
            command: run.command().map(|it| Untrusted::new(&it.line)),
            subject: run.subject(),
            verdict: run.verdict.clone(),
            passed: run.passed,
            failed: run.failed,
            skipped: run.skipped,
            left_out: run.left_out,
            failing: run.failing.clone(),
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
            users_files: untrusted(effect.users_files),
        }
    }
}
