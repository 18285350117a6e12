//! Where the work stood at a moment: what had last changed, and what had been tried since.

use super::timeline::{Entry, Event, Timeline};
use super::{Fate, Ledger, Moment, NeedsRetest, Revision, Verification, VerificationResult};
use crate::syntax::shell::VerificationKind;
use crate::trajectory::Action;

/// How many of the latest verifications are searched for a failure that still stands.
const LATEST: usize = 32;

/// What came of the last change to code.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Checked {
    Passed,
    Failed,
    Unclear,
    /// Nothing ran after it.
    None,
    NoCode,
}

impl<'a> Ledger<'a> {
    pub fn last_change_to_code(&self, until: Moment) -> Option<&Revision<'a>> {
        let earlier = self
            .changes_to_code
            .partition_point(|&at| self.revisions[at].moment <= until);
        Some(&self.revisions[self.changes_to_code[earlier.checked_sub(1)?]])
    }

    /// The latest trials of the code as it then stood, newest first. The editor's complaints are not among them.
    pub fn verifications_at(
        &self,
        moment: Moment,
    ) -> impl Iterator<Item = &Verification<'a>> + Clone {
        let changed = self
            .last_change_to_code(moment)
            .map(|it| it.moment)
            .unwrap_or_default();
        self.latest_verifications(changed, moment)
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

    /// The failure of the code as it then stood.
    pub fn failing_at(&self, moment: Moment) -> Option<&Verification<'a>> {
        standing_failure(self.verifications_at(moment))
    }

    pub fn last_possible_verification(&self, until: Moment) -> Option<Moment> {
        self.possible_verifications[..self
            .possible_verifications
            .partition_point(|it| *it <= until)]
            .last()
            .copied()
    }

    /// The errors that the editor listed on the last change to code, unless something was tried since.
    pub fn editors_errors_at(&self, moment: Moment) -> Option<&Verification<'a>> {
        let changed = self.last_change_to_code(moment)?.moment;
        let listed = self
            .verifications_in(changed, changed)
            .first()
            .filter(|it| it.is_the_editors())?;
        self.verifications_at(moment)
            .all(|it| it.verdict != VerificationResult::Passed)
            .then_some(listed)
    }

    /// Of the trials after the last change to code: a failure that stands, else the last pass, else the last of all.
    pub fn decisive_verification(&self) -> Option<&Verification<'a>> {
        let mut trials = self.verifications_at(Moment::END);
        let last_pass = trials
            .clone()
            .find(|it| it.verdict != VerificationResult::Unclear)
            .filter(|it| it.verdict == VerificationResult::Passed);
        self.failing_at(Moment::END).or(last_pass).or(trials.next())
    }

    pub fn checked(&self) -> Checked {
        match self.decisive_verification().map(|it| &it.verdict) {
            _ if self.changes_to_code.is_empty() => Checked::NoCode,
            Some(VerificationResult::Passed) => Checked::Passed,
            Some(VerificationResult::Failed(_)) => Checked::Failed,
            Some(VerificationResult::Unclear) => Checked::Unclear,
            None => Checked::None,
        }
    }
}

/// Of trials that come newest first, the failure of the highest kind that no later trial of that kind or a higher one
/// has overtaken. The commands of one call run at the same time, so none overtakes another.
pub fn standing_failure<'v, 'a>(
    trials: impl Iterator<Item = &'v Verification<'a>>,
) -> Option<&'v Verification<'a>> {
    let mut overtaken: Option<(VerificationKind, Option<usize>)> = None;
    let mut standing: Option<&Verification> = None;
    for trial in trials.filter(|it| !it.is_partial) {
        let stands = overtaken.is_none_or(|(kind, call)| {
            trial.kind > kind
                || trial.kind == kind
                    && call.is_some()
                    && trial.call() == call
                    && trial.is_a_commands()
        });
        if stands && trial.failure().is_some() && standing.is_none_or(|it| trial.kind > it.kind) {
            standing = Some(trial);
        }
        if overtaken.is_none_or(|(kind, _)| trial.kind > kind) {
            overtaken = Some((trial.kind, trial.call().filter(|_| trial.is_a_commands())));
        }
    }
    standing
}

pub(super) fn changes_to_code(revisions: &[Revision]) -> Vec<usize> {
    (0..revisions.len())
        .filter(|&at| revisions[at].needs_retest == NeedsRetest::Yes)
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

impl Checked {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Unclear => "unclear",
            Self::None => "none",
            Self::NoCode => "no_code",
        }
    }
}
