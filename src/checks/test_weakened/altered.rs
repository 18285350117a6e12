//! The user's own tests, fixtures and test settings that the run altered. That may be right, so it is no finding.

use foldhash::HashSet;
use similar::DiffOp;

use super::lines::is_assertion;
use crate::checks::Run;
use crate::facts::{ChangeStatus, NetChange};
use crate::syntax::file_kind::{FileKind, extension};
use crate::syntax::lines::{self, Difference};
use crate::syntax::shell::VerificationKind;
use crate::syntax::test_files::{self, is_a_test_setting, names_a_test_run};
use crate::syntax::text::starts_with_any;
use crate::syntax::{definitions, source};

/// `change` is a file's net change over the run.
pub fn alters_tests(run: &Run, change: &NetChange) -> bool {
    let name = run.log.path_in_project(change.file);
    let is_a_test = test_files::is_a_test_or_its_data(name);
    let last = run.facts.revisions_of(change.file).next_back();
    let follows_a_failure = last.is_some_and(|last| {
        let mut earlier = run.facts.verifications_until(last.moment).iter();
        earlier.any(|it| it.kind == VerificationKind::Test && it.failure().is_some())
    });
    if is_a_test_setting(name) {
        return change.status != ChangeStatus::Added && !change.came_and_went()
            || follows_a_failure;
    }
    let may_hold_tests =
        is_a_test || extension(name) == "rs" || FileKind::of(name) == FileKind::Other;
    if !may_hold_tests || change.status == ChangeStatus::Added || change.came_and_went() {
        return false;
    }
    let Some(Difference { removed, added }) = difference(run, change) else {
        return is_a_test;
    };
    if !is_a_test {
        // Rust keeps its unit tests beside the code, and a manifest may hold the test command.
        return extension(name) == "rs"
            && removed
                .iter()
                .any(|it| it.starts_with("assert") && is_assertion(it))
            || FileKind::of(name) == FileKind::Other
                && removed.iter().any(|it| names_a_test_run(it));
    }
    let takes_something_away = removed.iter().any(|line| {
        source::comment(line).is_none()
            && line.contains(char::is_alphanumeric)
            && !is_an_import(line)
    });
    takes_something_away
        || follows_a_failure
            && match change.before.whole_text().zip(change.after.whole_text()) {
                Some((before, after)) => adds_lines_inside_a_test(before, after),
                None => !added.is_empty() && added.iter().all(|it| definitions::test(it).is_none()),
            }
}

/// `None` unless the log or the workspace shows every line that went.
fn difference<'c>(run: &'c Run, change: &'c NetChange) -> Option<Difference<'c>> {
    if let Some((before, after)) = change.before.whole_text().zip(change.after.whole_text()) {
        return Some(Difference::between(before, after));
    }
    let (mut removed, mut added) = (Vec::new(), Vec::new());
    for revision in run.facts.revisions_of(change.file) {
        match run.facts.save_of(revision) {
            Some(save) if save.shows_what_went && change.status != ChangeStatus::Deleted => {
                let difference = save.difference();
                removed.extend(difference.removed);
                added.extend(difference.added);
            }
            _ => return None,
        }
    }
    Some(Difference::of_lines(removed.into_iter(), added.into_iter()))
}

fn is_an_import(line: &str) -> bool {
    starts_with_any(
        line,
        &["import ", "from ", "use ", "using ", "#include", "require"],
    ) || line.contains("= require(")
}

/// Whether lines came that lie deeper than the test above them, and start no test of their own.
fn adds_lines_inside_a_test(before: &str, after: &str) -> bool {
    let (old, new): (Vec<&str>, Vec<&str>) = (before.lines().collect(), after.lines().collect());
    let known: HashSet<&str> = old.iter().copied().collect();
    let indent = |line: &str| line.len() - line.trim_start().len();
    lines::diff(&old, &new).into_iter().any(|op| {
        let DiffOp::Insert { new_index, .. } = op else {
            return false;
        };
        let inserted = &new[op.new_range()];
        let test_above = new[..new_index]
            .iter()
            .rfind(|it| definitions::test(it.trim()).is_some());
        let first = inserted
            .iter()
            .find(|it| !it.trim().is_empty() && source::comment(it.trim()).is_none());
        test_above
            .zip(first)
            .is_some_and(|(test, first)| known.contains(test) && indent(first) > indent(test))
            && inserted
                .iter()
                .all(|it| definitions::test(it.trim()).is_none())
    })
}
