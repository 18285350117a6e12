//! Whether a test run was of the whole suite, or of a part.

use foldhash::HashMap;

use super::{ReportedBy, Verification, VerificationResult};
use crate::facts::{ChangedBy, NeedsRetest, Revision};
use crate::syntax::file_kind;
use crate::syntax::path;
use crate::syntax::shell::{self, Selection, Step, Touch, VerificationKind};
use crate::trajectory::{ChangeKind, Trajectory};

/// How many changed files are looked at, to see whether a folder holds them all.
const MAX_FILES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Whole,
    Part,
}

pub fn mark(
    run: &Trajectory,
    revisions: &[Revision],
    test_cmd: Option<&str>,
    all: &mut [Verification],
) {
    let users: Vec<Selection> = shell::parse(test_cmd.unwrap_or_default())
        .iter()
        .map(Step::selection)
        .collect();
    let mut revisions = revisions.iter().peekable();
    let mut changed = indexmap::IndexSet::new();
    // For each tool and folder, the most tests that a whole run has had.
    let mut largest: HashMap<(String, String), u32> = HashMap::default();
    for test in all
        .iter_mut()
        .filter(|it| it.kind == VerificationKind::Test)
    {
        while let Some(revision) = revisions.next_if(|it| it.moment <= test.moment) {
            let path = revision.file.map_or("", |it| run.path_in_project(it));
            if revision.needs_retest == NeedsRetest::Yes
                && !path.is_empty()
                && changed.len() < MAX_FILES
            {
                changed.insert(path);
            } else if revision.needs_retest == NeedsRetest::No
                && is_a_removal(revision)
                && file_kind::is_test(path)
                && changed.contains(path)
            {
                // The suite has lost only a test that the run itself had made.
                largest.clear();
            }
        }
        let ReportedBy::Command(_, Some(step)) = test.source else {
            continue;
        };
        test.selection = step.selection();
        test.folder = folder_in_project(run, step);
        let is_the_users = users.contains(&test.selection);
        let misses_a_change =
            !test.folder.is_empty() && changed.iter().any(|it| !path::is_within(it, &test.folder));
        if !is_the_users
            && (test.selection.is_narrowed || test.left_out > Some(0) || misses_a_change)
        {
            // The operands of a program that is not known as a runner may mean anything.
            if step.verification_kind() == Some(VerificationKind::Test) || test.left_out > Some(0) {
                test.scope = Some(Scope::Part);
            }
            continue;
        }
        test.scope = Some(Scope::Whole);
        if let Some(ran) = test.ran {
            let most = largest
                .entry((test.selection.tool.clone(), test.folder.clone()))
                .or_default();
            if ran < *most && test.verdict == VerificationResult::Passed {
                test.scope = Some(Scope::Part);
                test.left_out = Some(*most - ran);
            }
            *most = ran.max(*most);
        }
    }
}

fn is_a_removal(revision: &Revision) -> bool {
    match revision.changed_by {
        ChangedBy::Edit(_, change) => change.kind == ChangeKind::Delete,
        ChangedBy::Touch(how) | ChangedBy::FolderOrGlob(how) => how == Touch::Removed,
        ChangedBy::Program => false,
    }
}

/// Empty for the project's root, and for a folder from which the whole suite is run, such as `build` or `tests`.
fn folder_in_project(run: &Trajectory, step: &Step) -> String {
    let folder = match run.session.workspace() {
        Some(root) => path::below(&path::join(root, &step.folder), root).unwrap_or_default(),
        None if path::is_absolute(&step.folder) => String::new(),
        None => step.folder.clone(),
    };
    if file_kind::is_generated(&folder)
        || folder.contains(['$', '~'])
        || ["test", "tests", "."].contains(&&*folder)
    {
        return String::new();
    }
    folder
}
