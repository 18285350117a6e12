//! What a check is given.

use std::cell::OnceCell;

use super::Expectations;
use super::evidence::aftermath::Aftermath;
use super::evidence::diagnosis::{self, Diagnosis};
use super::evidence::test_runs::{self, TestRun};
use crate::trajectory::{FileHistory, Trajectory};

/// How much of what the checks can tell is wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Full,
    /// The scores, and how many problems each check finds. Notes and causes may be missing.
    Counts,
}

/// A trajectory, with the evidence that several checks share, each part worked out when first needed.
pub struct Run<'a> {
    trajectory: &'a Trajectory<'a>,
    pub expected: &'a Expectations,
    pub depth: Depth,
    test_runs: OnceCell<Vec<TestRun<'a>>>,
    aftermath: OnceCell<Aftermath<'a>>,
    history: OnceCell<FileHistory<'a>>,
}

impl<'a> Run<'a> {
    pub fn new(trajectory: &'a Trajectory<'a>, expected: &'a Expectations) -> Self {
        Self {
            trajectory,
            expected,
            depth: Depth::Full,
            test_runs: OnceCell::new(),
            aftermath: OnceCell::new(),
            history: OnceCell::new(),
        }
    }

    pub fn with_depth(self, depth: Depth) -> Self {
        Self { depth, ..self }
    }

    /// For borrowing that outlives this `Run`.
    pub fn trajectory(&self) -> &'a Trajectory<'a> {
        self.trajectory
    }

    pub fn history(&self) -> &FileHistory<'a> {
        self.history
            .get_or_init(|| FileHistory::new(self.trajectory))
    }

    /// Why the call at `index` failed, if it is an edit that did.
    pub fn diagnosis(&self, index: usize) -> Option<Diagnosis<'a>> {
        diagnosis::diagnose(self.trajectory, || self.history(), index)
    }

    /// The test runs in the calls before the one at `index`.
    pub fn test_runs_before(&self, index: usize) -> &[TestRun<'a>] {
        let all = self
            .test_runs
            .get_or_init(|| test_runs::all(self.trajectory, self.expected.test_cmd.as_deref()));
        &all[..all.partition_point(|test| test.calls_before <= index)]
    }

    /// A failed run in the last call before `index` that ran tests. One call's commands run at the same time.
    pub fn failing_before(&self, index: usize) -> Option<&TestRun<'a>> {
        const MAX_COMMANDS: usize = 32;
        let tests = self.test_runs_before(index);
        let last = tests.last()?;
        let mut last_runs = tests.iter().rev().take(MAX_COMMANDS).take_while(|test| {
            test.call() == last.call() && test.calls_before == last.calls_before
        });
        last_runs.find(|test| test.result.failure().is_some())
    }

    pub(super) fn aftermath(&self) -> &Aftermath<'a> {
        self.aftermath
            .get_or_init(|| Aftermath::new(self.trajectory))
    }
}

impl<'a> std::ops::Deref for Run<'a> {
    type Target = Trajectory<'a>;

    fn deref(&self) -> &Self::Target {
        self.trajectory
    }
}
