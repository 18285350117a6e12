//! The one answer to "was the work tested?", for any moment of the run.

use super::overtaking::{Open, is_another_suite};
use super::timeline::{Entry, Event, Timeline};
use super::{Fate, Ledger, Moment, NeedsRetest, Revision, Scope, Verification, VerificationResult};
use crate::syntax::shell::VerificationKind;
use crate::trajectory::Action;

/// How many verifications are searched, where a search could otherwise go through the whole run.
const LATEST: usize = 32;

/// Each number is a position among the ledger's verifications.
#[derive(Clone, Default)]
pub struct Standing {
    pub checked: Checked,
    /// The strongest kind first, and then the latest.
    pub failures: Vec<StandingFailure>,
    /// A test run that failed before the last change to code, and that nothing has overtaken.
    pub not_run_again: Option<usize>,
    /// The last test run before any code changed.
    pub on_unchanged_code: Option<usize>,
    pub last_test: Option<usize>,
    /// The pass of the whole suite, if nothing may have changed since and no test is left failing.
    pub passing_suite: Option<usize>,
    /// The one that decides `checked`.
    pub decisive: Option<usize>,
    /// Those from here on came after the last change to code.
    pub first_current: usize,
}

#[derive(Clone)]
pub struct StandingFailure {
    pub at: usize,
    pub before: Before,
}

/// How what fails now went on the unchanged code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Before {
    Passed,
    Failed,
    Unknown,
}

/// What came of the last change to code.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Checked {
    Passed,
    Failed,
    Unclear,
    /// Nothing ran after it.
    None,
    #[default]
    NoCode,
}

impl<'a> Ledger<'a> {
    pub fn standing_at(&self, moment: Moment) -> Standing {
        let all = self.verifications_until(moment);
        let changed = self.last_change_to_code(moment).map(|it| it.moment);
        let first_current = all.partition_point(|it| is_before(it, changed));
        let mut standing = Standing {
            first_current,
            on_unchanged_code: self.last_test_among(self.count_on_unchanged_code().min(all.len())),
            last_test: self.last_test_among(all.len()),
            ..Standing::default()
        };
        let open_now = self.open_failures[..all.len()].last();
        for open in open_now.into_iter().flatten().rev() {
            if open.left_out_by.unwrap_or(open.at) >= first_current {
                standing.failures.push(StandingFailure {
                    at: open.at,
                    before: self.before(open),
                });
            } else if all[open.at].kind == VerificationKind::Test {
                standing.not_run_again.get_or_insert(open.at);
            }
        }
        standing
            .failures
            .sort_by_key(|it| std::cmp::Reverse(all[it.at].kind));

        let current = (first_current..all.len()).rev().take(LATEST);
        let mut current = current.filter(|&at| !all[at].is_the_editors());
        let mut passes = current
            .clone()
            .filter(|&at| all[at].verdict == VerificationResult::Passed);
        let failure = standing.failures.first().map(|it| it.at);
        standing.decisive = failure.or(passes.clone().next()).or(current.next());
        if standing.failed_test(all).is_none() {
            let may_have_changed = self.last_possible_change(moment).map(|it| it.moment);
            standing.passing_suite = passes.find(|&at| {
                all[at].scope == Some(Scope::Whole) && !is_before(&all[at], may_have_changed)
            });
        }
        standing.checked = match standing.decisive.map(|at| &all[at].verdict) {
            _ if changed.is_none() => Checked::NoCode,
            Some(VerificationResult::Passed) => Checked::Passed,
            Some(VerificationResult::Failed(_)) => Checked::Failed,
            Some(VerificationResult::Unclear) => Checked::Unclear,
            Some(VerificationResult::NothingRan) | None => Checked::None,
        };
        standing
    }

    /// The strongest failure that stands at the moment.
    pub fn failing_at(&self, moment: Moment) -> Option<&Verification<'a>> {
        Some(&self.verifications[self.standing_at(moment).failures.first()?.at])
    }

    /// A test run that has failed and has not been overtaken, even if code has changed since.
    pub fn failed_test_at(&self, moment: Moment) -> Option<&Verification<'a>> {
        Some(&self.verifications[self.standing_at(moment).failed_test(&self.verifications)?])
    }

    /// Among the first so many verifications.
    fn last_test_among(&self, count: usize) -> Option<usize> {
        self.tests[..self.tests.partition_point(|&at| at < count)]
            .last()
            .copied()
    }

    fn count_on_unchanged_code(&self) -> usize {
        let first = self
            .possible_changes
            .first()
            .map(|&at| self.revisions[at].moment);
        self.verifications
            .partition_point(|it| first.is_none_or(|first| it.moment < first))
    }

    /// Only a run on the unchanged code can show that a failure was there before.
    fn before(&self, open: &Open) -> Before {
        let (failed, unchanged) = (&self.verifications[open.at], self.count_on_unchanged_code());
        if open.at < unchanged {
            return Before::Failed;
        }
        let stashed = self.stashed_verifications.iter().rev().take(LATEST);
        let earlier = self.verifications[..unchanged].iter().rev().take(LATEST);
        let mut earlier: Vec<_> = stashed.chain(earlier).collect();
        earlier.retain(|it| {
            it.kind == failed.kind && it.is_a_commands() && !is_another_suite(it, failed)
        });
        let have_all_failed = match &open.names[..] {
            [] => earlier
                .iter()
                .any(|it| it.signature().is_some() && it.signature() == failed.signature()),
            names => {
                names.iter().all(|name| earlier.iter().any(|it| it.failing.contains(name)))
                    // Some may have failed that the output does not name.
                    && (failed.failed <= u32::try_from(failed.failing.len()).ok() || earlier.iter().any(|it| it.failed >= failed.failed))
            }
        };
        if have_all_failed {
            Before::Failed
        } else if earlier.iter().any(|it| {
            it.verdict == VerificationResult::Passed
                && (it.scope == Some(Scope::Whole)
                    || it.step().is_some()
                        && it.step().map(|it| it.words()) == failed.step().map(|it| it.words()))
        }) {
            Before::Passed
        } else {
            Before::Unknown
        }
    }

    pub fn last_change_to_code(&self, until: Moment) -> Option<&Revision<'a>> {
        self.last_revision_among(&self.changes_to_code, until)
    }

    pub fn code_changes_after(&self, moment: Moment) -> bool {
        self.last_change_to_code(Moment::END)
            .is_some_and(|it| it.moment > moment)
    }

    /// It may be a command that does not say what it changes.
    pub fn last_possible_change(&self, until: Moment) -> Option<&Revision<'a>> {
        self.last_revision_among(&self.possible_changes, until)
    }

    fn last_revision_among(&self, positions: &[usize], until: Moment) -> Option<&Revision<'a>> {
        let earlier = positions.partition_point(|&at| self.revisions[at].moment <= until);
        Some(&self.revisions[*positions[..earlier].last()?])
    }

    /// Newest first.
    pub fn latest_verifications(
        &self,
        after: Moment,
        until: Moment,
    ) -> impl Iterator<Item = &Verification<'a>> + Clone {
        let latest = self
            .verifications_in(after, until)
            .iter()
            .rev()
            .take(LATEST);
        latest.filter(|it| !it.is_the_editors())
    }

    pub fn last_possible_verification(&self, until: Moment) -> Option<Moment> {
        let all = &self.possible_verifications;
        all[..all.partition_point(|it| *it <= until)]
            .last()
            .copied()
    }

    /// The errors that the editor listed on the last change to code, unless something has passed since.
    pub fn editors_errors_at(&self, moment: Moment) -> Option<&Verification<'a>> {
        let changed = self.last_change_to_code(moment)?.moment;
        if self
            .latest_verifications(changed, moment)
            .any(Verification::found_no_fault)
        {
            return None;
        }
        self.verifications_in(changed, changed)
            .first()
            .filter(|it| it.is_the_editors())
    }
}

impl Standing {
    fn failed_test(&self, all: &[Verification]) -> Option<usize> {
        let mut failures = self.failures.iter().map(|it| it.at);
        failures
            .find(|&at| all[at].kind == VerificationKind::Test)
            .or(self.not_run_again)
    }
}

/// A linter that mends a file has checked it too. A script that writes a file has not.
fn is_before(verification: &Verification, change: Option<Moment>) -> bool {
    let moment = Some(verification.moment);
    moment < change
        || moment == change
            && verification.kind == VerificationKind::Run
            && verification.failure().is_none()
}

/// The positions of the revisions that need a test at least this surely.
pub(super) fn changes(revisions: &[Revision], at_least: NeedsRetest) -> Vec<usize> {
    (0..revisions.len())
        .filter(|&at| revisions[at].needs_retest >= at_least)
        .collect()
}

pub(super) fn possible_verifications(timeline: &Timeline) -> Vec<Moment> {
    let of_entry = |entry: &Entry| match entry.event {
        Event::Call(call)
            if matches!(call.action, Action::Delegate(_) | Action::External)
                && call.may_have_changed_files() =>
        {
            Some(entry.moment)
        }
        Event::Command(at) => {
            let execution = &timeline.executions[at];
            let mut steps = execution.steps();
            let last = steps.rposition(|(step, fate)| fate != Fate::NotRun && step.may_verify())?;
            Some(execution.moment_of(last))
        }
        _ => None,
    };
    timeline.entries.iter().filter_map(of_entry).collect()
}
