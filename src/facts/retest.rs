//! Whether a change, or a program that may have made one, calls for another test.

use super::{Moment, Save, Versions};
use crate::syntax::file_kind::{self, FileKind};
use crate::syntax::shell::{self, Step, VerificationKind};
use crate::syntax::{comments, path, script};
use crate::trajectory::{Change, ChangeKind, Content, FileId, Trajectory};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NeedsRetest {
    /// Documents, comments, scratch files, and what tools generate.
    No,
    Maybe,
    Yes,
}

pub fn after_a_change_to(run: &Trajectory, file: FileId) -> NeedsRetest {
    if run.is_in_project(file) && file_kind::is_source(run.path_in_project(file)) {
        return NeedsRetest::Yes;
    }
    NeedsRetest::No
}

pub fn after_a_save(
    run: &Trajectory,
    save: &Save,
    before: &Content,
    after: &Content,
) -> NeedsRetest {
    let (change, file) = (save.change, save.file().id);
    let stays_in_place = change.file.id == file && change.kind != ChangeKind::Delete;
    if after_a_change_to(run, file) == NeedsRetest::No
        || save.changed_nothing()
        || stays_in_place && leaves_the_statements(change, before, after)
    {
        return NeedsRetest::No;
    }
    NeedsRetest::Yes
}

/// Whether only comments and blank lines changed.
fn leaves_the_statements(change: &Change, before: &Content, after: &Content) -> bool {
    let is_same = |old, new| comments::are_all_that_differs(&change.file.spelling, old, new);
    match before.whole_text().zip(after.whole_text()) {
        _ if FileKind::of(&change.file.spelling) != FileKind::Code || change.hunks.is_empty() => {
            false
        }
        Some((old, new)) if change.kind.is_whole() => is_same(old, new),
        _ => !change.kind.is_whole() && change.splices().all(|it| is_same(it.old, it.new)),
    }
}

/// For the files that a step may change without naming them. `None` if it runs a script that the log does not show.
pub fn after_a_program(
    run: &Trajectory,
    versions: &Versions,
    step: &Step,
    moment: Moment,
) -> Option<NeedsRetest> {
    if step.applies_a_patch() {
        Some(NeedsRetest::Yes)
    } else if step.changes_unnamed_files() || script_may_write(run, versions, step, moment)? {
        Some(NeedsRetest::Maybe)
    } else {
        Some(NeedsRetest::No)
    }
}

fn script_may_write(
    run: &Trajectory,
    versions: &Versions,
    step: &Step,
    moment: Moment,
) -> Option<bool> {
    let is_a_test = step.verification_kind() == Some(VerificationKind::Test);
    if is_a_test || step.is_housekeeping() || step.edits_in_place() {
        return Some(false);
    }
    if !step.runs_a_script() {
        let mut texts = step.heredoc.iter().map(|it| &it.text).chain(&step.args);
        return Some(step.is_an_interpreter() && texts.any(|text| script::may_write(text)));
    }
    let name = if step.is_an_interpreter() {
        step.operands().next().unwrap_or_default()
    } else {
        &step.program
    };
    let content = versions.at(moment, run.file_spelled(&path::join(&step.folder, name))?);
    let text = content.whole_text()?;
    if file_kind::extension(name).ends_with("sh") {
        return Some(shell::parse(text).iter().any(|it| !it.touches().is_empty()));
    }
    Some(script::may_write(text))
}
