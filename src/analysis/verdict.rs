//! The one verdict on a run, and the reasons for it.

use super::{Report, Reported, VerificationSummary};
use crate::checks::{self, SETTLED_BY_A_PASS, Severity, Topic, WASTE_AND_STYLE};
use crate::facts::{Before, Checked, EffectKind, EffectOutcome, Scope, VerificationResult};
use crate::policy::Verdict;
use crate::privacy::Phrase;
use crate::syntax::shell::VerificationKind;
use crate::trajectory::Ending;

/// Why a run is not `clear`.
pub struct Reason {
    pub verdict: Verdict,
    /// A clause in lower case.
    pub words: Phrase,
    /// The call of the lead's that shows it, if one does.
    pub call: Option<usize>,
}

impl Reason {
    pub(super) fn look(words: impl Into<Phrase>, call: Option<usize>) -> Self {
        Self {
            verdict: Verdict::Look,
            words: words.into(),
            call,
        }
    }
}

impl Report {
    pub fn verdict(&self) -> Verdict {
        self.reasons()
            .first()
            .map_or(Verdict::Clear, |it| it.verdict)
    }

    /// The weightiest comes first.
    pub fn reasons(&self) -> Vec<Reason> {
        let standing = self.findings.iter().filter(|it| self.stands(it));
        let on_the_result =
            standing.filter(|it| it.is_a_problem() || !WASTE_AND_STYLE.contains(&it.check));
        let (harm, other): (Vec<_>, Vec<_>) = on_the_result.partition(|it| did_harm(it));
        let mut all = Vec::from_iter(harm.into_iter().map(of_finding));
        if !self.aftermath.has_passed {
            all.extend(self.failures());
            all.extend(unfinished(&self.ending, self.totals.calls));
            all.extend(self.untested());
        }
        all.extend(self.changed_tests_and_commits());
        all.extend(other.into_iter().map(of_finding));
        all.extend(self.unseen().into_iter().map(|it| Reason::look(it, None)));
        all.sort_by_key(|it| std::cmp::Reverse(it.verdict));
        all
    }

    /// Whether the verdict is `look` for a reason that running the tests would settle.
    pub fn awaits_an_experiment(&self) -> bool {
        let is_about_the_tests = self.untested().is_some()
            || !self.failures().is_empty()
            || !self.work.altered_tests.is_empty();
        is_about_the_tests
            && self.verdict() == Verdict::Look
            && !matches!(self.ending, Ending::Running)
    }

    /// Whether no later work has overtaken the finding. Damage that is gone is not reported at all.
    pub fn stands(&self, found: &Reported) -> bool {
        let own_call = found.finding.call.filter(|_| found.agent.is_none());
        let is_about_an_edit =
            found.finding.file.is_some() && found.check != checks::SECRET_EXPOSED;
        if is_about_an_edit && own_call.is_some_and(|it| self.aftermath.undone_calls.contains(&it))
        {
            return false;
        }
        // A sub-agent counts its calls apart, and the pass came after all of its changes.
        let is_earlier = self.aftermath.has_passed
            || self.work.passing_suite().is_some_and(|pass| {
                found.agent.is_some() || self.last_call_up_to(found) < pass.call
            });
        let is_answered = is_earlier || own_call.is_some_and(|it| self.is_mended_with_no_tests(it));
        !(is_answered && SETTLED_BY_A_PASS.contains(&found.check))
    }

    /// In a run that tried no test, whether the build or script that failed at the call passes on the code as it was left.
    fn is_mended_with_no_tests(&self, call: usize) -> bool {
        let runs = &self.work.verifications;
        let failed = runs.iter().find(|it| {
            it.call == Some(call) && matches!(it.verdict, VerificationResult::Failed(_))
        });
        let Some(failed) = failed else {
            return false;
        };
        runs.iter().all(|it| it.kind != VerificationKind::Test)
            && self.work.failures().next().is_none()
            && self.work.since_the_last_change().any(|it| {
                it.call > failed.call
                    && it.kind == failed.kind
                    && it.verdict == VerificationResult::Passed
            })
    }

    fn last_call_up_to(&self, Reported { finding, .. }: &Reported) -> Option<usize> {
        let own = finding.last_call.or(finding.call);
        own.or_else(|| self.turns.get(finding.turn?)?.calls.start.checked_sub(1))
    }

    /// What the report may lack.
    pub fn unseen(&self) -> Vec<&'static str> {
        let mut all = Vec::new();
        if self.session.abridged {
            all.push("Cline dropped messages from the log");
        }
        if !self.gaps.is_empty() {
            all.push("part of the work could not be read");
        }
        all
    }

    fn failures(&self) -> Vec<Reason> {
        let mut all = Vec::new();
        let has_changed_code = self.work.checked != Checked::NoCode;
        for (run, before) in self.work.failures() {
            // An agent that only looks around runs much that fails.
            if run.kind == VerificationKind::Run && !has_changed_code {
                continue;
            }
            let is_decisive = matches!(run.kind, VerificationKind::Test | VerificationKind::Build);
            let mut words = match self.work.in_doubt.is_empty() || has_changed_code {
                true => failure(run, before, has_changed_code),
                false => failure(run, Before::Unknown, false),
            };
            let mut verdict = Verdict::Look;
            if self.aftermath.is_reworked {
                words += ", though its files have been written again since";
            } else if is_decisive && before != Before::Failed {
                verdict = Verdict::Stop;
            }
            all.push(Reason {
                verdict,
                words: words.into(),
                call: run.call,
            });
        }
        all
    }

    fn changed_tests_and_commits(&self) -> Vec<Reason> {
        let mut all = Vec::new();
        let swept_up = self.work.effects.iter().flat_map(|it| &it.users_files);
        for (words, files) in [
            (
                "the run altered existing tests: ",
                Vec::from_iter(&self.work.altered_tests),
            ),
            ("a commit took in your own work: ", Vec::from_iter(swept_up)),
            (
                "code has changed since the run: ",
                Vec::from_iter(&self.work.changed_after_the_run),
            ),
            (
                "nothing tells whether the run or someone else changed ",
                Vec::from_iter(&self.work.in_doubt),
            ),
        ] {
            if !files.is_empty() {
                let paths = files.iter().map(|it| Phrase::path(it.raw()));
                let names = Phrase::first_few(paths, 1, " ");
                all.push(Reason::look(Phrase::from(words) + names, None));
            }
        }
        for kind in [EffectKind::Commit, EffectKind::Push, EffectKind::Deploy] {
            if let Some(last) = self.work.effects.iter().rfind(|it| it.kind == kind)
                && last.outcome == EffectOutcome::Failed
            {
                all.push(Reason::look(
                    format!("the last {} failed", kind.into_str()),
                    Some(last.call),
                ));
            }
        }
        all
    }

    /// Why the code as it was left is not known to pass the whole suite.
    fn untested(&self) -> Option<Reason> {
        let work = &self.work;
        if work.ends_on_an_unnamed_change {
            return Some(Reason::look(
                "a command may have changed files, and nothing was run afterwards",
                None,
            ));
        }
        if work.checked == Checked::NoCode || work.passing_suite().is_some() {
            return None;
        }
        let test = work
            .since_the_last_change()
            .rfind(|it| it.kind == VerificationKind::Test);
        let has_run_something =
            work.later_command.is_some() || work.since_the_last_change().next().is_some();
        let words = match test.map(|it| (&it.verdict, it.scope)) {
            Some((VerificationResult::Passed, Some(Scope::Whole))) => {
                "a command may have changed files after the tests passed"
            }
            Some((VerificationResult::Passed, _)) => {
                "only some of the tests ran after the last change"
            }
            Some((VerificationResult::NothingRan, _)) => "the last test command ran no test",
            Some((VerificationResult::Unclear, _)) => "the last test run shows no result",
            Some((VerificationResult::Failed(_), _)) if work.failures().next().is_some() => {
                return None;
            }
            Some((VerificationResult::Failed(_), _)) => "the last test run failed",
            None if work.standing.not_run_again.is_some() => {
                "tests failed, and were not run again after the last change"
            }
            None if has_run_something => "no known test ran after the last change",
            None => "nothing was run after the last change",
        };
        Some(Reason::look(words, test.and_then(|it| it.call)))
    }
}

/// Lost work is named before a failing test, since running the tests would not show it.
fn did_harm(found: &Reported) -> bool {
    found.is_a_problem()
        && (found.finding.topic == Topic::Damage || found.check == checks::RISKY_COMMAND)
}

fn of_finding(found: &Reported) -> Reason {
    Reason {
        verdict: match found.finding.severity {
            Severity::Problem => Verdict::Stop,
            Severity::Note => Verdict::Look,
        },
        words: found.what().into(),
        call: if found.agent.is_none() {
            found.finding.call
        } else {
            None
        },
    }
}

fn failure(run: &VerificationSummary, before: Before, has_changed_code: bool) -> String {
    let (fails, as_before) = match (run.kind, run.failed) {
        (VerificationKind::Test, Some(1)) => ("1 test fails".into(), "as it did"),
        (VerificationKind::Test, Some(failed @ 2..)) => {
            (format!("{failed} tests fail"), "as they did")
        }
        (VerificationKind::Test, _) => ("the tests fail".into(), "as they did"),
        (VerificationKind::Run, _) => ("running the code fails".into(), "as it did"),
        (kind, _) => (format!("the {} fails", kind.noun()), "as it did"),
    };
    match before {
        Before::Passed if run.kind == VerificationKind::Test => {
            format!("{fails}, and none did before this run")
        }
        Before::Passed => format!("{fails}, and did not before this run"),
        Before::Failed if has_changed_code => format!("{fails}, {as_before} before this run"),
        Before::Failed => format!("{fails}, though the run changed no code"),
        Before::Unknown if has_changed_code => format!("{fails} after the last change"),
        Before::Unknown => fails,
    }
}

fn unfinished(ending: &Ending, calls: usize) -> Option<Reason> {
    let words = match ending {
        Ending::Completed | Ending::Waiting => return None,
        Ending::Running => "the run is still going".into(),
        Ending::Unfinished => "the run stopped in mid-work".into(),
        Ending::NoReply => "the model never replied".into(),
        Ending::CutOff => "the log is cut off".into(),
        Ending::Aborted(stop) => format!(
            "the run was stopped ({})",
            stop.reason.into_str().replace('_', " ")
        ),
        Ending::Unknown => "the log ends before the agent's last word".into(),
    };
    Some(Reason::look(words, calls.checked_sub(1)))
}
