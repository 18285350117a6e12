//! The receipt's rows on how the work was tested: before the change, and since.

use crate::analysis::{VerificationSummary, Work};
use crate::facts::{Checked, Scope, VerificationResult};
use crate::privacy::shorten;
use crate::render::page::Span;
use crate::render::{BAD, DIM, GOOD, PLAIN, WARN, first_few};
use crate::syntax::shell::VerificationKind;

const FAILURES_SHOWN: usize = 3;

pub(super) fn rows(work: &Work) -> Vec<Vec<Span>> {
    let mut runs: Vec<&VerificationSummary> = Vec::from_iter(work.run_on_unchanged_code());
    runs.extend(work.failures().map(|(run, _)| run).take(FAILURES_SHOWN));
    runs.extend(work.passing_suite());
    let mut all = work.verifications.iter().filter(|it| !it.is_the_editors);
    runs.extend(all.clone().rfind(|it| it.kind == VerificationKind::Test));
    // Without a test, the last build or lint says more than a run that merely showed no error.
    if work.passing_suite().is_none() {
        let since = work
            .since_the_last_change()
            .filter(|it| it.verdict != VerificationResult::Unclear);
        runs.extend(since.max_by_key(|it| it.kind).or(all.next_back()));
    }
    runs.sort_by_key(|it| std::ptr::from_ref(*it));
    runs.dedup_by_key(|it| std::ptr::from_ref(*it));

    let mut rows = Vec::new();
    for run in runs {
        let when = if work.checked == Checked::NoCode {
            ""
        } else if work.since_the_last_change().any(|it| std::ptr::eq(it, run)) {
            "at end"
        } else if work
            .run_on_unchanged_code()
            .is_some_and(|it| std::ptr::eq(it, run))
        {
            "at start"
        } else {
            "mid-run"
        };
        let call = run
            .call
            .map(|call| format!("call {call}"))
            .unwrap_or_default();
        rows.push(vec![
            when.into(),
            result(run),
            Span(call, DIM),
            Span(run.subject.to_string(), DIM),
        ]);
        rows.extend(particulars(run).map(|it| vec![it.into()]));
    }
    if work.checked != Checked::NoCode && work.since_the_last_change().next().is_none() {
        let nothing = if work.later_command.is_some() {
            "no known test or build"
        } else {
            "nothing"
        };
        let at = work
            .last_change
            .map(|call| format!(", at call {call}"))
            .unwrap_or_default();
        rows.push(vec![Span(
            format!("{nothing} ran after the last change to code{at}"),
            WARN,
        )]);
    }
    rows
}

/// The result and the command of the last run of each kind, since the last change.
pub fn at_the_end(work: &Work) -> Vec<(Span, Span)> {
    let mut runs: Vec<&VerificationSummary> = Vec::from_iter(work.passing_suite());
    for run in work.since_the_last_change().rev() {
        let adds_little = run.kind == VerificationKind::Run && !runs.is_empty();
        if !adds_little && runs.iter().all(|it| it.kind != run.kind) {
            runs.push(run);
        }
    }
    let rows = runs.into_iter();
    rows.map(|run| (result(run), Span(run.subject.to_string(), DIM)))
        .collect()
}

fn result(run: &VerificationSummary) -> Span {
    let mut counts = Vec::new();
    for (count, word) in [
        (run.failed, "failed"),
        (run.passed, "passed"),
        (run.skipped, "skipped"),
        (run.left_out, "left out"),
    ] {
        if let Some(count @ 1..) = count {
            counts.push(format!("{count} {word}"));
        }
    }
    let mut counts = counts.join(", ");
    if run.scope == Some(Scope::Part) && run.left_out.unwrap_or(0) == 0 {
        counts += " (partial run)";
    }
    match run.verdict {
        VerificationResult::NothingRan => Span("no test ran".into(), WARN),
        VerificationResult::Unclear => Span("no result shown".into(), WARN),
        VerificationResult::Failed(_) if run.failed > Some(0) => Span(counts, BAD),
        VerificationResult::Failed(_) => Span("failed".into(), BAD),
        VerificationResult::Passed if run.kind == VerificationKind::Run => {
            Span("no error shown".into(), PLAIN)
        }
        VerificationResult::Passed if run.passed > Some(0) => Span(counts, GOOD),
        VerificationResult::Passed => Span("passed".into(), GOOD),
    }
}

/// The tests that failed, or else the error.
fn particulars(run: &VerificationSummary) -> Option<String> {
    let VerificationResult::Failed(failure) = &run.verdict else {
        return None;
    };
    if !run.failing.is_empty() {
        let names = first_few(run.failing.iter().map(|it| it.shortened(60)), 2);
        return Some(format!("failing: {}", names.join(", ")));
    }
    match failure.evidence(None) {
        "" => None,
        error => Some(format!("error: '{}'", shorten(error, 60))),
    }
}
