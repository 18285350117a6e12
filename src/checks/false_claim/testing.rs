//! Claims that tests pass, that the work was tested, or that it works.

use super::Claims;
use crate::checks::Finding;
use crate::facts::{
    Moment, ReportedBy, Revision, Verification, VerificationResult, standing_failure,
};
use crate::privacy::Phrase;
use crate::speech::{Act, Saying};
use crate::syntax::file_kind::{self, FileKind};
use crate::syntax::shell::VerificationKind;
use crate::trajectory::{CommandEnd, Outcome, Voice};

impl<'r, 'a> Claims<'r, 'a> {
    pub fn refute_result(&self) -> Option<Finding> {
        let last_test = self.tests().next();
        // A runner in watch mode reruns the tests out of the log's sight.
        if last_test
            .and_then(Verification::command)
            .is_some_and(|it| it.end == CommandEnd::Running)
        {
            return None;
        }
        let is_sound = last_test.is_some_and(|test| {
            test.verdict == VerificationResult::Passed && self.edit_after(test.moment).is_none()
        });
        if is_sound && self.run.facts.failing_at(self.hand_back.moment).is_none()
            || self.said().does(Act::TestAdmission)
        {
            return None;
        }
        let is_qualified = |claim: &Saying| {
            self.said()
                .all(Act::Admission)
                .any(|it| it.position.abs_diff(claim.position) <= 2)
        };
        match self.said().find(Act::TestsPass) {
            Some(claim) if is_qualified(claim) => None,
            Some(claim) => self.refute_pass(Some(claim.sentence)),
            None if self.said().does(Act::Admission) => None,
            None if self.hand_back.words.voice == (Voice::Summary { verified: true }) => {
                self.refute_pass(None)
            }
            None => self.refute_success().or_else(|| self.refute_testing()),
        }
    }

    /// Newest first.
    fn tests(&self) -> impl Iterator<Item = &'r Verification<'a>> {
        self.run
            .facts
            .latest_verifications(Moment::default(), self.hand_back.moment)
            .filter(|it| it.kind == VerificationKind::Test)
    }

    fn edit_after(&self, moment: Moment) -> Option<&'r Revision<'a>> {
        let is_code = |it: &&Revision| {
            it.file
                .is_none_or(|file| FileKind::of(self.run.log.files.path(file)) == FileKind::Code)
        };
        self.run
            .facts
            .last_change_to_code(self.hand_back.moment)
            .filter(|it| it.moment > moment)
            .filter(is_code)
    }

    /// `words` are absent for `verified: true`, which is vaguer: with no code changed, it may mean only a look.
    fn refute_pass(&self, words: Option<&str>) -> Option<Finding> {
        let claim = words.map_or("verified: true".into(), Phrase::quote);
        let last_test = self.tests().next();
        let since = last_test.map(|it| it.moment).unwrap_or_default();
        let (edit, may_be_retested) = (self.edit_after(since), self.may_have_tried(since));
        if self.user_may_have_tested(since.max(edit.map(|it| it.moment).unwrap_or_default())) {
            return None;
        }
        if let Some(failed) = standing_failure(self.tests()) {
            // The retry came after a fix, or after a runner that would not start.
            let was_retried = may_be_retested
                && (edit.is_some() || failed.failed.is_none() || !failed.is_a_commands());
            let is_about_others =
                words.is_some_and(|words| self.may_mean_other_tests(words, failed));
            return (!was_retried && !is_about_others).then(|| {
                against(
                    "said that tests pass, but the last test run failed",
                    claim,
                    failed,
                )
            });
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
            (None, _) if words.is_some() || edit.is_some() => {
                "said that tests pass, but none ran".into()
            }
            _ => return None,
        };
        let finding = Finding::problem(what).shown_by(claim);
        Some(match edit {
            Some(edit) => finding.at_revision(self.run.log, edit),
            None => finding,
        })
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
        let is_a_name = |word: &str| {
            word.contains('_')
                || word.starts_with(char::is_lowercase) && word.contains(char::is_uppercase)
        };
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
        self.tests()
            .filter(|it| it.verdict == VerificationResult::Passed)
            .any(|passed| {
                let line = line_of(passed);
                let is_vague =
                    !self.said().does(Act::AllTestsPass) && !names_only(&failed_line, &line);
                line != failed_line
                    && (names_only(&line, &failed_line)
                        || is_vague && Some(passed.moment) > changed)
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
