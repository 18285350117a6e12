//! What a check is given.

use super::Expectations;
use crate::facts::{Ledger, OthersCall};
use crate::speech::Conversation;
use crate::trajectory::Trajectory;

/// One agent's run: the facts, the words, and what the user expects of it.
pub struct Run<'a> {
    ledger: Ledger<'a>,
    pub said: Conversation<'a>,
    pub expected: Expectations,
}

impl<'a> Run<'a> {
    /// `others` are the calls of the session's other agents that bear on this one.
    pub fn new(
        trajectory: &'a Trajectory<'a>,
        others: &[OthersCall<'a>],
        expected: Expectations,
    ) -> Self {
        Self {
            ledger: Ledger::new(trajectory, others, expected.test_cmd.as_deref()),
            said: Conversation::new(trajectory),
            expected,
        }
    }
}

impl<'a> std::ops::Deref for Run<'a> {
    type Target = Ledger<'a>;

    fn deref(&self) -> &Self::Target {
        &self.ledger
    }
}
