//! What follows from a log, in any language: each file's versions and net change, what was tried, and what else was done.
//!
//! All of it is worked out once, in one pass, before any check runs.

mod changes;
mod diagnosis;
mod effects;
mod execution;
mod hand_backs;
mod overtaking;
mod queries;
mod retest;
mod revisions;
mod save;
mod standing;
mod stashes;
#[cfg(test)]
mod tests;
mod timeline;
mod verifications;
mod versions;

use std::cell::RefCell;

use foldhash::HashMap;

pub use changes::{ChangeStatus, NetChange};
pub use diagnosis::{Diagnosis, Mismatch, RealLine, TELLING_LEN};
pub use effects::{Effect, EffectKind, EffectOutcome};
pub use execution::{Execution, Fate};
pub use hand_backs::{Checklist, HandBack};
pub use retest::NeedsRetest;
pub use revisions::{ChangedBy, Revision};
pub use save::{Outline, Save};
pub use standing::{Before, Checked, Standing};
pub use timeline::{Actor, Moment, OthersCall};
pub use verifications::{ReportedBy, Scope, Verification, VerificationResult};
pub use versions::Versions;

use self::stashes::Stashes;
use self::timeline::Timeline;
use crate::syntax::shell::VerificationKind;
use crate::trajectory::{Call, Content, FileId, Trajectory};

/// Each list is in the order of the run.
pub struct Ledger<'a> {
    pub log: &'a Trajectory<'a>,
    pub versions: Versions<'a>,
    pub revisions: Vec<Revision<'a>>,
    /// The agent's own.
    pub saves: Vec<Save<'a>>,
    /// When a script ran whose text is not known, and the workspace does not show what it changed.
    pub unknown_scripts: Vec<Moment>,
    pub executions: Vec<Execution<'a>>,
    pub verifications: Vec<Verification<'a>>,
    /// As the run left it.
    pub standing: Standing,
    pub effects: Vec<Effect<'a>>,
    pub hand_backs: Vec<HandBack<'a>>,
    /// The first call that may have changed a file...
    pub first_work: Option<usize>,
    /// ...and the first that may have done so without naming it.
    pub first_unseen_work: Option<usize>,
    /// When anything ran that may have tried the work, whether or not it is known for that.
    possible_verifications: Vec<Moment>,
    diagnoses: HashMap<usize, Diagnosis<'a>>,
    /// Positions among the revisions.
    by_file: HashMap<FileId, Vec<usize>>,
    changes_to_code: Vec<usize>,
    possible_changes: Vec<usize>,
    /// The positions of the test runs among the verifications.
    tests: Vec<usize>,
    /// What ran while the work was put away with `git stash`.
    stashed_verifications: Vec<Verification<'a>>,
    /// For each verification, the failures that are open after it.
    open_failures: Vec<Vec<overtaking::Open>>,
    ends: RefCell<HashMap<FileId, Content>>,
}

impl<'a> Ledger<'a> {
    /// `test_cmd` is what the user calls their test command.
    pub fn new(
        trajectory: &'a Trajectory<'a>,
        others: &[OthersCall<'a>],
        test_cmd: Option<&str>,
    ) -> Self {
        let timeline = Timeline::new(trajectory, others);
        let stashes = Stashes::of(&timeline);
        let files = revisions::follow(trajectory, &timeline, &stashes);
        let mut by_file: HashMap<FileId, Vec<usize>> = HashMap::default();
        for (at, revision) in files.revisions.iter().enumerate() {
            if let Some(file) = revision.file {
                by_file.entry(file).or_default().push(at);
            }
        }
        let (verifications, stashed_verifications) =
            verifications::all(trajectory, &timeline, &stashes, &files.revisions, test_cmd);
        let calls = &trajectory.calls;
        let commits = trajectory
            .on_disk
            .as_ref()
            .map_or(&[][..], |it| &it.commits);
        let mut ledger = Self {
            log: trajectory,
            tests: (0..verifications.len())
                .filter(|&at| verifications[at].kind == VerificationKind::Test)
                .collect(),
            verifications,
            stashed_verifications,
            open_failures: Vec::new(),
            standing: Standing::default(),
            first_work: calls.iter().position(Call::may_have_changed_files),
            first_unseen_work: calls
                .iter()
                .position(|it| it.edit().is_none() && it.may_have_changed_files()),
            possible_verifications: standing::possible_verifications(&timeline),
            effects: effects::all(&timeline.executions, commits),
            hand_backs: hand_backs::all(trajectory, &timeline),
            changes_to_code: standing::changes(&files.revisions, NeedsRetest::Yes),
            possible_changes: standing::changes(&files.revisions, NeedsRetest::Maybe),
            executions: timeline.executions,
            versions: files.versions,
            revisions: files.revisions,
            saves: files.saves,
            unknown_scripts: files.unknown_scripts,
            diagnoses: files.diagnoses,
            by_file,
            ends: RefCell::default(),
        };
        ledger.open_failures = overtaking::open_after_each(&ledger);
        ledger.standing = ledger.standing_at(Moment::END);
        ledger
    }

    /// Why the call failed, if it is an edit that did.
    pub fn diagnosis(&self, call: usize) -> Option<&Diagnosis<'a>> {
        self.diagnoses.get(&call)
    }
}
