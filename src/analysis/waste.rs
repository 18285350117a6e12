//! What mistakes cost. A request with several calls counts with a share for each.

use std::ops::{Add, Range, Sub};

use foldhash::HashSet;
use strum::{EnumCount, IntoEnumIterator};

use crate::checks::{Finding, Run, Topic};
use crate::trajectory::{Action, Call, Outcome, total_cost};

/// The cost of the calls that failed, were cut off, were skipped or repeated a loop. Each call counts under one kind.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub struct Waste([Option<f64>; WasteKind::COUNT]);

#[derive(Clone, Copy, PartialEq, EnumCount, strum::EnumIter, strum::IntoStaticStr)]
#[strum(const_into_str)]
pub enum WasteKind {
    #[strum(serialize = "edits that failed")]
    FailedEdits,
    #[strum(serialize = "other repeats in a loop")]
    Repeats,
    #[strum(serialize = "edits that were cut off or skipped")]
    UnfinishedEdits,
    #[strum(serialize = "commands that failed")]
    Commands,
    #[strum(serialize = "other calls that failed")]
    Other,
}

impl Waste {
    pub fn of(run: &Run, calls: Range<usize>, repeats: &HashSet<usize>) -> Self {
        let mut waste = Self::default();
        for index in calls {
            let call = &run.log.calls[index];
            let kind = match call.action {
                Action::Edit(_) if call.outcome == Outcome::Failed => WasteKind::FailedEdits,
                _ if repeats.contains(&index) => WasteKind::Repeats,
                _ if !came_to_nothing(call) => continue,
                Action::Edit(_) => WasteKind::UnfinishedEdits,
                Action::Run(_) => WasteKind::Commands,
                _ => WasteKind::Other,
            };
            waste.0[kind as usize] = total_cost([waste.0[kind as usize], run.log.cost_of(index)]);
        }
        waste
    }

    /// Zero, and not unknown, in a priced run that wasted nothing.
    pub fn of_run<'a>(run: &Run, findings: impl Iterator<Item = &'a Finding>) -> Self {
        let repeats = findings.flat_map(|it| it.repeats.iter().copied()).collect();
        let is_priced = run.log.requests.iter().any(|it| it.usage.cost.is_some());
        Self::of(run, 0..run.log.calls.len(), &repeats)
            + Self([is_priced.then_some(0.0); WasteKind::COUNT])
    }

    pub fn total(self) -> Option<f64> {
        total_cost(self.0)
    }

    /// The kinds that cost anything, failed edits first.
    pub fn parts(self) -> Vec<(WasteKind, f64)> {
        let parts = WasteKind::iter().zip(self.0.map(Option::unwrap_or_default));
        parts.filter(|(_, cost)| *cost > 0.0).collect()
    }
}

impl Add for Waste {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|kind| {
            total_cost([self.0[kind], other.0[kind]])
        }))
    }
}

impl Sub for Waste {
    type Output = Self;

    fn sub(self, part: Self) -> Self {
        Self(std::array::from_fn(|kind| {
            Some((self.0[kind]? - part.0[kind].unwrap_or(0.0)).max(0.0))
        }))
    }
}

/// The cost of a loop's repeats, of a stretch without progress, or of a call that came to nothing.
pub fn of_finding(run: &Run, finding: &Finding) -> Option<f64> {
    let call = finding.call?;
    // The call of a finding about words is only the one before them.
    let is_about_words = matches!(finding.topic, Topic::Claim | Topic::Words);
    if !finding.repeats.is_empty() {
        total_cost(finding.repeats.iter().map(|&at| run.log.cost_of(at)))
    } else if let Some(last) = finding.last_call.filter(|&last| last > call) {
        run.log.cost_between(call + 1, last)
    } else if !is_about_words && came_to_nothing(&run.log.calls[call]) {
        run.log.cost_of(call)
    } else {
        None
    }
}

fn came_to_nothing(call: &Call) -> bool {
    matches!(
        call.outcome,
        Outcome::Failed | Outcome::Skipped | Outcome::Interrupted
    ) || call.is_cut_off()
}
