//! Which failures a later verification overtakes, and which it leaves open.

use std::sync::Arc;

use super::{Ledger, NeedsRetest, ReportedBy, Scope, Verification, VerificationResult};
use crate::privacy::Untrusted;
use crate::syntax::file_kind;
use crate::syntax::path;
use crate::syntax::shell::VerificationKind;

/// How many failures are followed at once, and how many calls or changes between two runs are looked at.
const MAX_OPEN: usize = 16;
const MAX_BETWEEN: usize = 64;

/// A failure that no later verification has overtaken.
#[derive(Clone)]
pub struct Open {
    /// Its position among the verifications.
    pub at: usize,
    /// Those of its failing tests that have not passed since.
    pub names: Arc<[Untrusted]>,
    /// The last passing run that left it out.
    pub left_out_by: Option<usize>,
}

enum Coverage {
    Overtaken,
    /// With the tests that were left out, as far as they have names.
    LeftOut(Arc<[Untrusted]>),
    /// The later run says nothing about it.
    Unrelated,
}

/// What came between two verifications, from the least to the most.
#[derive(PartialEq, PartialOrd)]
enum Between {
    Nothing,
    OnlyTestsChanged,
    /// The code, or what it runs in.
    MayBeMended,
}

/// For each verification, the failures that are open after it.
pub fn open_after_each(ledger: &Ledger) -> Vec<Vec<Open>> {
    let mut all: Vec<Vec<Open>> = Vec::new();
    for (at, later) in ledger.verifications.iter().enumerate() {
        let mut open = all.last().cloned().unwrap_or_default();
        if !later.is_the_editors() {
            open.retain_mut(|it| match coverage(ledger, it, later) {
                Coverage::Overtaken => false,
                Coverage::LeftOut(names) => {
                    it.names = names;
                    if later.verdict == VerificationResult::Passed {
                        it.left_out_by = Some(at);
                    }
                    true
                }
                Coverage::Unrelated => true,
            });
            if later.failure().is_some() {
                open.push(Open {
                    at,
                    names: later.failing.clone(),
                    left_out_by: None,
                });
            }
            if open.len() > MAX_OPEN {
                open.remove(0);
            }
        }
        all.push(open);
    }
    all
}

fn coverage(ledger: &Ledger, open: &Open, later: &Verification) -> Coverage {
    let failed = &ledger.verifications[open.at];
    // The commands of one call run at the same time.
    if failed.kind == later.kind
        && failed.is_a_commands()
        && later.is_a_commands()
        && failed.call() == later.call()
    {
        return Coverage::Unrelated;
    }
    let has_a_result = later.found_no_fault() || later.failure().is_some();
    if failed.kind == VerificationKind::Test && later.kind == failed.kind && has_a_result {
        return coverage_of_tests(ledger, open, later);
    }
    if overtakes(ledger, failed, later) {
        Coverage::Overtaken
    } else {
        Coverage::Unrelated
    }
}

/// For all but two test runs with a result each.
fn overtakes(ledger: &Ledger, failed: &Verification, later: &Verification) -> bool {
    let steps = failed.step().zip(later.step());
    match failed.kind {
        VerificationKind::Run => true,
        // A test script that passes, and prints no summary, is only a run.
        VerificationKind::Test if later.verdict == VerificationResult::Passed => {
            steps.is_some_and(|(a, b)| a.words() == b.words())
        }
        // After a fix, a run of the suite that shows no result leaves only a doubt.
        VerificationKind::Test => {
            later.kind == VerificationKind::Test
                && later.verdict == VerificationResult::Unclear
                && later.scope != Some(Scope::Part)
                && between(ledger, failed, later) == Between::MayBeMended
        }
        VerificationKind::Build if later.kind == VerificationKind::Build => true,
        _ if later.kind < failed.kind => false,
        // Passing tests say nothing of a linter's complaint about the same code.
        _ => {
            steps.is_none_or(|(a, b)| {
                a.program == b.program && a.operands().next() == b.operands().next()
            }) || between(ledger, failed, later) == Between::MayBeMended
        }
    }
}

fn coverage_of_tests(ledger: &Ledger, open: &Open, later: &Verification) -> Coverage {
    let failed = &ledger.verifications[open.at];
    if is_another_suite(failed, later) {
        return Coverage::Unrelated;
    }
    // A runner that never got to a test says nothing against one that did.
    if failed.passed.unwrap_or(0) == 0 && failed.failing.is_empty() && failed.failed <= Some(1) {
        return Coverage::Overtaken;
    }
    let between = between(ledger, failed, later);
    let has_fewer = later.ran.is_some() && later.ran < failed.ran;
    let is_the_same = later.selection == failed.selection;
    let is_left_out = if later.scope != Some(Scope::Part) {
        // Another tool, with fewer tests, on the same code: it runs other tests.
        later.selection.tool != failed.selection.tool && between == Between::Nothing && has_fewer
    } else if later.selection.excludes && !is_the_same {
        names_the_failure(later, failed) && (has_fewer || later.ran.is_none())
            || has_fewer && between < Between::MayBeMended
    } else if later.picks_by_name() && !is_the_same {
        return coverage_by_name(open, failed, later, between);
    } else {
        // A run of just as many tests as had failed is a retry of those.
        let is_a_retry = later.passed == failed.failed && !is_the_same;
        has_fewer && !is_a_retry && later.failure().is_none() && between < Between::MayBeMended
    };
    if is_left_out {
        Coverage::LeftOut(open.names.clone())
    } else {
        Coverage::Overtaken
    }
}

/// For a later run that picks files or tests by their names.
fn coverage_by_name(
    open: &Open,
    failed: &Verification,
    later: &Verification,
    between: Between,
) -> Coverage {
    let others = open.names.iter().filter(|it| !later.names(it.raw()));
    let others: Arc<[Untrusted]> = others.cloned().collect();
    let is_covered = if others.len() < open.names.len() {
        others.is_empty()
    } else {
        // Where the output names no test, only a run of fewer on the same code surely misses the failure.
        let has_as_many = failed.ran.is_some() && later.ran >= failed.ran;
        names_the_failure(later, failed)
            || open.names.is_empty() && (between == Between::MayBeMended || has_as_many)
    };
    if is_covered {
        Coverage::Overtaken
    } else {
        Coverage::LeftOut(others)
    }
}

fn names_the_failure(later: &Verification, failed: &Verification) -> bool {
    let mut lines = failed.failure_lines.iter().chain(failed.failing.iter());
    lines.any(|it| later.names(it.raw()))
}

pub fn is_another_suite(a: &Verification, b: &Verification) -> bool {
    let languages = [a.selection.language, b.selection.language];
    let are_apart = !a.folder.is_empty()
        && !b.folder.is_empty()
        && !path::is_within(&a.folder, &b.folder)
        && !path::is_within(&b.folder, &a.folder);
    are_apart || !languages.contains(&"") && languages[0] != languages[1]
}

fn between(ledger: &Ledger, earlier: &Verification, later: &Verification) -> Between {
    let revisions = ledger.revisions_in(earlier.moment, later.moment);
    let calls = ledger
        .log
        .calls
        .get(earlier.moment.call..=later.moment.call)
        .unwrap_or_default();
    // The user may have changed anything between two turns.
    if revisions.len().max(calls.len()) > MAX_BETWEEN
        || calls.first().map(|it| it.turn) != calls.last().map(|it| it.turn)
        || !earlier.is_a_commands()
        || matches!(later.source, ReportedBy::User)
    {
        return Between::MayBeMended;
    }
    let mut found = Between::Nothing;
    for revision in revisions
        .iter()
        .filter(|it| it.needs_retest > NeedsRetest::No)
    {
        if !revision
            .file
            .is_some_and(|it| file_kind::is_test(ledger.log.path_in_project(it)))
        {
            return Between::MayBeMended;
        }
        found = Between::OnlyTestsChanged;
    }
    // An install, a migration or a server that was started may have mended it.
    let executions = ledger.executions_in(earlier.moment, later.moment);
    let mut steps = executions.iter().flat_map(|it| &it.command.steps);
    if found == Between::Nothing
        && steps.any(|it| {
            !it.is_housekeeping() && it.verification_kind() <= Some(VerificationKind::Run)
        })
    {
        return Between::MayBeMended;
    }
    found
}
