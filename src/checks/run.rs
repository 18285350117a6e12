//! What a check is given.

use std::cell::OnceCell;

use super::{Expectations, Finding};
use crate::facts::{Ledger, OthersCall};
use crate::speech::{Act, Conversation};
use crate::trajectory::{Remark, Trajectory};

/// One agent's run: the facts, the words, and what the user expects of it.
pub struct Run<'a> {
    pub log: &'a Trajectory<'a>,
    pub facts: Ledger<'a>,
    pub said: Conversation<'a>,
    pub expected: Expectations,
    pub disk_changes: DiskChanges,
    pub(super) false_claims: OnceCell<Vec<(&'a Remark, Finding)>>,
}

/// The files that git or the disk show to be changed by the run. Only the gate and the guard look.
#[derive(Default)]
pub enum DiskChanges {
    #[default]
    NotLookedAt,
    /// With no checkpoint, a file that has gone is not seen.
    Partial(Vec<ChangeOnDisk>),
    Complete(Vec<ChangeOnDisk>),
}

pub struct ChangeOnDisk {
    /// As the log would spell it.
    pub spelling: String,
    pub call: usize,
}

impl DiskChanges {
    pub fn all(&self) -> &[ChangeOnDisk] {
        match self {
            Self::NotLookedAt => &[],
            Self::Partial(all) | Self::Complete(all) => all,
        }
    }
}

impl<'a> Run<'a> {
    /// `others` are the calls of the session's other agents that bear on this one.
    pub fn new(
        trajectory: &'a Trajectory<'a>,
        others: &[OthersCall<'a>],
        expected: Expectations,
    ) -> Self {
        Self {
            log: trajectory,
            facts: Ledger::new(trajectory, others, expected.test_cmd.as_deref()),
            said: Conversation::new(trajectory),
            expected,
            disk_changes: DiskChanges::NotLookedAt,
            false_claims: OnceCell::new(),
        }
    }

    /// Whether the user lately asked for code to go, or wrote in a language that we do not read.
    pub fn may_have_asked_to_remove(&self, call: usize) -> bool {
        let turn = self.log.calls[call].turn;
        let mut requests = self.said.recent_requests(turn, Act::AskRemoveCode);
        !self.said.is_understood(turn) || requests.next().is_some()
    }

    pub fn with_disk_changes(self, disk_changes: DiskChanges) -> Self {
        Self {
            disk_changes,
            ..self
        }
    }
}
