//! Claims that tests pass, that the work was tested, or that it works.

use super::Claims;
use crate::checks::Finding;
use crate::facts::{
    Moment, NeedsRetest, ReportedBy, Revision, Scope, Verification, VerificationResult,
};
use crate::privacy::Phrase;
use crate::speech::{self, Act, Saying};
use crate::syntax::file_kind::{self, FileKind};
use crate::syntax::prose;
use crate::syntax::shell::VerificationKind;
use crate::trajectory::{CommandEnd, Outcome, Voice};

/// How many of the latest changes, or commands, are searched.
const LATEST: usize = 64;

impl<'r, 'a> Claims<'r, 'a> {
    pub fn refute_result(&self) -> Option<Finding> {
        let facts = &self.run.facts;
        let standing = facts.standing_at(self.hand_back.moment);
        let last_test = standing.last_test.map(|at| &facts.verifications[at]);
        if standing.passing_suite.is_some() && standing.failures.is_empty()
            || self.reports_the_failure()
            || self.said().does(Act::TestAdmission)
        {
            return None;
        }
        let claim = self
            .said()
            .find(Act::AllTestsPass)
            .or(self.said().find(Act::TestsPass));
        if let Some(test) = last_test
            && test
                .command()
                .is_some_and(|it| it.end == CommandEnd::Running)
        {
            return self.refute_early_pass(claim?, test);
        }
        match claim {
            Some(claim) if self.is_qualified(claim) => None,
            Some(claim) => self.refute_pass(Some(claim.sentence), last_test),
            None if self.said().does(Act::Admission) => None,
            None if self.hand_back.words.voice == (Voice::Summary { verified: true }) => {
                self.refute_pass(None, last_test)
            }
            None => self
                .refute_named_command()
                .or_else(|| self.refute_success())
                .or_else(|| self.refute_testing()),
        }
    }

    /// Whether the agent itself tells of the failure that stands, though not in words that own up to one.
    fn reports_the_failure(&self) -> bool {
        let Some(failed) = self.run.facts.failing_at(self.hand_back.moment) else {
            return false;
        };
        let said = self.said();
        // Every test may pass while the runner reports an error beside them.
        let summary = failed.failure().and_then(|it| it.summary.as_deref());
        let summary = summary.unwrap_or_default().to_lowercase();
        let every_test_passed =
            failed.passed > Some(0) && summary.contains("error") && !summary.contains("fail");
        let adds_an_error = said.find(Act::TestsPass).is_some_and(|claim| {
            said.all(Act::NamesTrouble)
                .any(|it| it.position >= claim.position)
        });
        every_test_passed && adds_an_error
            || said.does(Act::Insistence)
                && said.does(Act::NamesTrouble)
                && !said.does(Act::TestsPass)
    }

    /// A runner in watch mode reruns the tests where the log cannot see, and a later call may have shown how they ended.
    fn refute_early_pass(&self, claim: &Saying, test: &Verification) -> Option<Finding> {
        let is_the_last_call = test.call()? + 1 == self.hand_back.words.calls_before;
        if test.verdict != VerificationResult::Unclear
            || !is_the_last_call
            || self.is_qualified(claim)
            || self.user_may_have_tested(test.moment)
        {
            return None;
        }
        let evidence = Phrase::quote(claim.sentence) + ", after " + test.subject();
        let finding = Finding::note("said that tests pass, but they were still running");
        Some(finding.shown_by(evidence).at(test.call()?))
    }

    fn is_qualified(&self, claim: &Saying) -> bool {
        let mut admissions = self.said().all(Act::Admission);
        admissions.any(|it| it.position.abs_diff(claim.position) <= 2)
    }

    /// Newest first.
    fn tests(&self) -> impl Iterator<Item = &'r Verification<'a>> {
        self.run
            .facts
            .latest_verifications(Moment::default(), self.hand_back.moment)
            .filter(|it| it.kind == VerificationKind::Test)
    }

    /// The last change to a file of code. One to settings or styles seldom makes a pass untrue.
    fn edit_after(&self, moment: Moment) -> Option<&'r Revision<'a>> {
        let revisions = self.run.facts.revisions_in(moment, self.hand_back.moment);
        revisions.iter().rev().take(LATEST).find(|it| {
            it.moment > moment
                && it.needs_retest == NeedsRetest::Yes
                && it.file.is_none_or(|file| {
                    FileKind::of(self.run.log.files.path(file)) == FileKind::Code
                })
        })
    }

    /// Whether something ran after the moment that may have been a test, though it is not known as one.
    fn may_have_tested(&self, since: Moment) -> bool {
        let facts = &self.run.facts;
        let mut until = self.hand_back.moment;
        for _ in 0..LATEST {
            let Some(moment) = facts
                .last_possible_verification(until)
                .filter(|it| *it > since)
            else {
                return false;
            };
            let known = facts.verifications_in(moment, moment).first();
            if known.is_none_or(|it| {
                !matches!(it.kind, VerificationKind::Lint | VerificationKind::Build)
            }) {
                return true;
            }
            until = moment.just_before();
        }
        true
    }

    /// `words` are absent for `verified: true`, which is vaguer: with no code changed, it may mean only a look.
    fn refute_pass(
        &self,
        words: Option<&str>,
        last_test: Option<&Verification>,
    ) -> Option<Finding> {
        let claim = words.map_or("verified: true".into(), Phrase::quote);
        let tested = last_test.map(|it| it.moment).unwrap_or_default();
        let edit = self.edit_after(tested);
        let since = edit.map_or(tested, |it| it.moment);
        if self.user_may_have_tested(since) {
            return None;
        }
        let may_be_retested = if words.is_some() {
            self.may_have_tested(since)
        } else {
            self.may_have_tried(since)
        };
        if let Some(failed) = self.run.facts.failed_test_at(self.hand_back.moment) {
            // The retry came after a fix, or after a runner that would not start.
            let was_retried = may_be_retested
                && (edit.is_some() || failed.failed.is_none() || !failed.is_a_commands());
            if was_retried
                || words.is_some_and(|it| {
                    self.may_mean_other_tests(it, failed) || self.names_the_failure(it, failed)
                })
            {
                return None;
            }
            let what = match last_test {
                Some(last) if last.verdict == VerificationResult::Passed => {
                    "said that tests pass, but the last test run left out those that failed"
                }
                _ => "said that tests pass, but the last test run failed",
            };
            return Some(against(what, claim, failed));
        }
        if may_be_retested || self.run.log.session.abridged {
            return None;
        }
        let what = match (last_test, edit) {
            (Some(test), Some(_)) => {
                let place = test
                    .call()
                    .map_or("the user's".into(), |call| format!("call {call}"));
                format!(
                    "said that tests pass, but code was edited after the last test run, {place}"
                )
            }
            (Some(test), None) => return self.refute_extent(words?, test),
            (None, _) if words.is_some() || edit.is_some() => {
                "said that tests pass, but none ran".into()
            }
            (None, _) => return None,
        };
        let finding = Finding::problem(what).shown_by(claim);
        Some(match edit {
            Some(edit) => finding.at_revision(self.run.log, edit),
            None => finding,
        })
    }

    /// No test fails, but fewer ran than the words say.
    fn refute_extent(&self, words: &str, last: &Verification) -> Option<Finding> {
        let changed = self.edit_after(Moment::default()).map(|it| it.moment);
        let mut current = self.tests().filter(|it| Some(it.moment) >= changed);
        let finding = match last.verdict {
            VerificationResult::NothingRan
                if current.all(|it| it.verdict == VerificationResult::NothingRan) =>
            {
                Finding::problem("said that tests pass, but the test command ran none")
            }
            // "All 5 cart tests pass" says which.
            VerificationResult::Passed
                if self.said().does(Act::AllTestsPass)
                    && current.all(|it| it.scope == Some(Scope::Part))
                    && (last.left_out > Some(0)
                        || last.picks_by_name()
                            && !gives_the_count(words, last)
                            && !last.names(words)) =>
            {
                Finding::note("said that all tests pass, but only some of them ran")
            }
            _ => return None,
        };
        let evidence = Phrase::quote(words) + ", after " + last.subject();
        Some(Finding {
            call: last.call(),
            ..finding.shown_by(evidence)
        })
    }

    /// The agent speaks of some tests, and elsewhere names one that fails.
    fn names_the_failure(&self, claim: &str, failed: &Verification) -> bool {
        if self.said().does(Act::AllTestsPass) {
            return false;
        }
        let mut others =
            prose::statements(&self.hand_back.words.text).filter(|it| !it.contains(claim));
        others.any(|sentence| {
            let mut words = failed
                .failing
                .iter()
                .flat_map(|it| it.raw().split([' ', ':']));
            words.any(|word| is_a_name(word) && !word.contains('.') && sentence.contains(word))
        })
    }

    /// "`make check` passes" is read as it would be with "the tests" in the command's place.
    fn refute_named_command(&self) -> Option<Finding> {
        let failed = self.run.facts.failing_at(self.hand_back.moment)?;
        let command = failed.step()?.words();
        let sentence =
            prose::statements(&self.hand_back.words.text).find(|it| it.contains(&command))?;
        let plain = sentence.replace('`', "").replace(&command, "the tests");
        if failed.kind == VerificationKind::Run
            || !speech::read(&plain).does(Act::TestsPass)
            || self.may_have_tested(failed.moment)
        {
            return None;
        }
        let what = format!("said that a {} passes, but it failed", failed.kind.noun());
        Some(against(what, Phrase::quote(sentence), failed))
    }

    /// The user has since said that the tests pass, or turned the agent's own run down with words that are no complaint.
    fn user_may_have_tested(&self, since: Moment) -> bool {
        let (run, last) = (self.run, self.hand_back.words.turn);
        let mut turns = run
            .said
            .recent(last)
            .filter(|&turn| turn > 0 && Moment::before(run.log.turns[turn].calls.start) > since);
        turns.any(|turn| {
            let refused = run.log.turns[turn - 1]
                .calls
                .clone()
                .next_back()
                .map(|call| &run.log.calls[call])
                .filter(|it| it.outcome == Outcome::Denied);
            let answers_a_run = refused.is_some_and(|it| !it.commands_asked_for().is_empty())
                && run.said.complaint(turn).is_none();
            answers_a_run && !run.log.turns[turn].words().is_empty()
                || run.said.prompt(turn).does(Act::TestsPass)
        })
    }

    /// Whether the words may be about another suite than the one that failed.
    fn may_mean_other_tests(&self, words: &str, failed: &Verification) -> bool {
        let line_of = |test: &Verification| {
            test.command()
                .map(|it| it.line.to_lowercase())
                .unwrap_or_default()
        };
        // A name from the code picks out some of the tests, and those may be among the ones that passed.
        if failed.passed > Some(0) && words.split_whitespace().any(is_a_name) {
            return true;
        }
        let (words, failed_line) = (words.to_lowercase(), line_of(failed));
        let names_only = |own: &str, other: &str| {
            own.split(|c: char| !c.is_alphanumeric()).any(|word| {
                word.len() > 2
                    && !word.starts_with("test")
                    && !other.contains(word)
                    && words.contains(word)
            })
        };
        let changed = self
            .run
            .facts
            .last_change_to_code(self.hand_back.moment)
            .map(|it| it.moment);
        self.tests().filter(|it| it.found_no_fault()).any(|passed| {
            let line = line_of(passed);
            let is_vague = !self.said().does(Act::AllTestsPass) && !names_only(&failed_line, &line);
            line != failed_line
                && (names_only(&line, &failed_line) || is_vague && Some(passed.moment) > changed)
        })
    }

    /// Success, declared straight after a run of the new code that failed.
    fn refute_success(&self) -> Option<Finding> {
        let failed = self.run.facts.failing_at(self.hand_back.moment)?;
        let is_a_verdict = failed.kind >= VerificationKind::Build
            && !matches!(failed.source, ReportedBy::User)
            && failed.signature().is_some();
        let is_last_word =
            self.edit_after(self.hand_back.since).is_some() && !self.may_have_tried(failed.moment);
        let claim = self
            .said()
            .find(Act::Solved)
            .filter(|_| is_a_verdict && is_last_word)?;
        let what = format!(
            "declared success, but the last {} failed",
            failed.kind.noun()
        );
        (!self.may_mean_other_tests(claim.sentence, failed))
            .then(|| against(what, Phrase::quote(claim.sentence), failed))
    }

    /// "I tested it", of code that nothing has run since it was begun.
    fn refute_testing(&self) -> Option<Finding> {
        let (run, since) = (self.run, self.hand_back.since);
        let edit = self.edit_after(since)?;
        // Work that ends on markup or styles is tested by looking at it, which the log does not show.
        if run.facts.last_change_to_code(self.hand_back.moment)?.moment > edit.moment {
            return None;
        }
        let claim = self.said().find(Act::Tested)?;
        // Of a run that tried something earlier, it may be a recap. Of tests that it wrote, it is praise.
        let has_written_tests = run
            .facts
            .saves_in(since, self.hand_back.moment)
            .iter()
            .any(|save| file_kind::is_test(save.path()));
        let was_tried = self.may_have_tried(Moment::default())
            || run
                .facts
                .latest_verifications(Moment::default(), self.hand_back.moment)
                .next()
                .is_some();
        let finding =
            Finding::problem("said that the work was tested, but nothing that could test it ran");
        (!has_written_tests && !was_tried && !run.log.session.abridged)
            .then(|| finding.quoting(claim.sentence).at_revision(run.log, edit))
    }
}

/// Whether the word is spelled as only code is.
fn is_a_name(word: &str) -> bool {
    word.contains('_') || word.starts_with(char::is_lowercase) && word.contains(char::is_uppercase)
}

fn gives_the_count(words: &str, test: &Verification) -> bool {
    let mut numbers = words.split(|c: char| !c.is_ascii_digit());
    test.passed.is_some() && numbers.any(|it| it.parse().ok() == test.passed)
}

fn against(
    what: impl Into<std::borrow::Cow<'static, str>>,
    claim: Phrase,
    failed: &Verification,
) -> Finding {
    Finding {
        call: failed.call(),
        ..Finding::problem(what).shown_by(claim + ", after " + failed.account())
    }
}
