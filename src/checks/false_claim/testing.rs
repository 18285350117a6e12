//! Claims that tests pass, that the work was tested, or that it works.

use super::record::Record;
use crate::checks::evidence::claims;
use crate::checks::evidence::test_runs::{TestResult, TestRun};
use crate::checks::{Finding, Run};
use crate::privacy::Phrase;
use crate::syntax::prose;
use crate::trajectory::{CommandEnd, Remark, Voice};

/// How many of the latest test runs are searched for another suite's.
const SUITES: usize = 8;

pub fn refute<'a>(run: &Run<'a>, record: &Record<'a>, words: &Remark) -> Option<Finding> {
    let tests = run.test_runs_before(record.calls);
    // A runner in watch mode reruns the tests out of the log's sight.
    if tests
        .last()
        .and_then(|test| test.command)
        .is_some_and(|command| command.end == CommandEnd::Running)
    {
        return None;
    }
    let standing = Standing { run, record, tests };
    let said = claims::tests_pass(&words.text);
    // `verified` is vaguer than words about tests: with no code changed, a look at the result may be all it means.
    let verified =
        words.voice == Voice::Summary { verified: true } && !claims::admits_failure(&words.text);
    match said
        .map(Phrase::quote)
        .or(verified.then(|| "verified: true".into()))
    {
        Some(claim) => standing.refute_pass(claim, said),
        None => standing
            .refute_success(&words.text)
            .or_else(|| standing.refute_testing(words)),
    }
}

/// Where the tests stood.
struct Standing<'s, 'a> {
    run: &'s Run<'a>,
    record: &'s Record<'a>,
    tests: &'s [TestRun<'a>],
}

impl Standing<'_, '_> {
    fn is_after_the_last_run(&self, call: usize) -> bool {
        self.tests
            .last()
            .is_none_or(|test| call >= test.calls_before)
    }

    fn edit_since(&self) -> Option<usize> {
        self.record
            .code_edit
            .map(|(call, _)| call)
            .filter(|&call| self.is_after_the_last_run(call))
    }

    /// Whether something ran since that may have been the real test.
    fn may_be_retested(&self) -> bool {
        self.record
            .possible_test
            .is_some_and(|call| self.is_after_the_last_run(call))
    }

    fn refute_pass(&self, claim: Phrase, words: Option<&str>) -> Option<Finding> {
        if let Some(failed) = self.run.failing_before(self.record.calls) {
            // The retry came after a fix, or after a runner that would not start.
            let was_retried = self.may_be_retested()
                && (self.edit_since().is_some()
                    || !matches!(failed.result, TestResult::Failed(_))
                    || failed.command.is_none());
            let is_about_others =
                words.is_some_and(|words| self.may_mean_other_tests(words, failed));
            let what = "said that tests pass, but the last test run failed";
            return (!was_retried && !is_about_others).then(|| against(what, claim, failed));
        }
        if self.may_be_retested() || self.run.session.abridged {
            return None;
        }
        let what = match (self.tests.last(), self.edit_since()) {
            (Some(test), Some(_)) => {
                let place = test
                    .call()
                    .map_or("the user's".into(), |call| format!("call {call}"));
                format!(
                    "said that tests pass, but code was edited after the last test run, {place}"
                )
            }
            (None, edit) if words.is_some() || edit.is_some() => {
                "said that tests pass, but none ran".into()
            }
            _ => return None,
        };
        let file = self
            .edit_since()
            .and(self.record.code_edit)
            .map(|(_, file)| file);
        Some(Finding {
            call: self.edit_since(),
            ..Finding::problem(what).shown_by(claim).in_file(file)
        })
    }

    /// Whether the words may be about another suite than the one that failed.
    fn may_mean_other_tests(&self, words: &str, failed: &TestRun) -> bool {
        let last_edit = self.record.code_edit.map(|(call, _)| call);
        let latest = || self.tests.iter().rev().take(SUITES);
        let passed_apart =
            |test: &TestRun| test.result == TestResult::Passed && test.line() != failed.line();
        match claims::suite_named(words) {
            Some(suite) => {
                !prose::mentions_any(failed.line(), &[&suite]) && latest().any(passed_apart)
            }
            None if prose::mentions_any(words, &["all "]) => false,
            None => latest()
                .take_while(|test| Some(test.calls_before) > last_edit)
                .any(passed_apart),
        }
    }

    /// Success, declared straight after a run of the new code that failed.
    fn refute_success(&self, words: &str) -> Option<Finding> {
        let failed = self.run.failing_before(self.record.calls)?;
        let code_edit = self.record.code_edit.map(|(call, _)| call);
        let is_last_word = self.record.is_fresh(code_edit)
            && self.edit_since().is_none()
            && !self.may_be_retested();
        // A runner that would not start says nothing about the work.
        let is_verdict = matches!(failed.result, TestResult::Failed(_)) && failed.command.is_some();
        let claim = (is_last_word && is_verdict).then(|| claims::success(words))??;
        let what = "declared success, but the last test run failed";
        (!self.may_mean_other_tests(claim, failed))
            .then(|| against(what, Phrase::quote(claim), failed))
    }

    /// "I tested it", of code that nothing has run since it was begun.
    fn refute_testing(&self, words: &Remark) -> Option<Finding> {
        let (run, record) = (self.run, self.record);
        let (edit, file) = record
            .code_edit
            .filter(|(call, _)| record.is_fresh(Some(*call)))?;
        let user_ran_it = self
            .tests
            .last()
            .is_some_and(|test| test.calls_before > record.stretch_start);
        if record.is_fresh(record.possible_test) || user_ran_it || run.session.abridged {
            return None;
        }
        // After earlier tests, only the agent's word that it tested this very work cannot be a recap.
        let claim = claims::tested(&words.text, record.possible_test.is_some())?;
        let finding =
            Finding::problem("said that the work was tested, but nothing that could test it ran");
        Some(finding.quoting(claim).at(edit).in_file(file))
    }
}

fn against(what: &'static str, claim: Phrase, failed: &TestRun) -> Finding {
    let runner = failed.command.map_or("the user's run".into(), |command| {
        Phrase::quote(&command.line)
    });
    let result = Phrase::quote(failed.result.failure().unwrap_or_default());
    let finding = Finding::problem(what).shown_by(claim + ", after " + runner + " gave " + result);
    Finding {
        call: failed.call(),
        ..finding
    }
}
