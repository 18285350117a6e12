//! The patch that `diff_coherence`, `cline_verdict` and `diff_minimality` all judge.

use crate::syntax::{Fault, Part};
use crate::trajectory::{Call, Edit, EditTool, Trajectory};

pub struct FirstPatch<'a> {
    pub index: usize,
    pub call: &'a Call<'a>,
    pub edit: &'a Edit<'a>,
}

impl<'a> FirstPatch<'a> {
    pub fn of(run: &'a Trajectory<'a>) -> Option<Self> {
        let (index, call, edit) = run
            .edits()
            .find(|(.., edit)| edit.tool == EditTool::Patch)?;
        Some(Self { index, call, edit })
    }

    /// A fault that leaves nothing to grade.
    pub fn fatal_fault(&self) -> Option<&Fault> {
        self.edit
            .faults
            .iter()
            .find(|fault| fault.part == Part::Whole)
    }
}
