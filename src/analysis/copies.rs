//! `/undo` and `/fork` start a new session with copies of another's turns. Over many runs, each counts once.

use foldhash::HashSet;

use super::digest::Digest;
use super::{Report, Reported, Totals, Waste};
use crate::checks::Run;
use crate::trajectory::Usage;

/// A session's requests, by which its copies of another session are found.
#[derive(Default)]
pub struct Lineage {
    pub requests: Vec<u64>,
    /// The first requests, which are older than the session.
    inherited: Vec<Inherited>,
}

struct Inherited {
    id: Option<u64>,
    turn: usize,
    calls_end: usize,
    usage: Usage,
    totals: Totals,
}

impl Lineage {
    pub fn of(run: &Run) -> Self {
        let requests = &run.log.requests;
        let inherited = requests[..run.log.inherited].iter().map(|it| Inherited {
            id: it.id,
            turn: it.turn,
            calls_end: it.calls.end,
            usage: it.usage,
            totals: Totals {
                waste: Waste::of(run, it.calls.clone(), &HashSet::default()),
                ..Totals::of(&run.log.calls[it.calls.clone()])
            },
        });
        Self {
            requests: requests.iter().filter_map(|it| it.id).collect(),
            inherited: inherited.collect(),
        }
    }
}

/// Takes out of each report what an older one among them holds too.
pub fn count_once(reports: &mut [Report]) {
    count_once_beside(reports.iter_mut().collect(), [].into_iter());
}

/// `originals` are further runs, which hold no copies themselves.
pub fn count_once_beside<'d>(
    mut oldest_first: Vec<&mut Report>,
    originals: impl Iterator<Item = &'d Digest>,
) {
    if !oldest_first.iter().any(|it| it.holds_copies()) {
        return;
    }
    oldest_first.sort_by_key(|report| (report.session.started_at, report.lineage.inherited.len()));
    let mut seen: HashSet<u64> = originals
        .flat_map(|it| it.requests.iter().copied())
        .collect();
    for report in oldest_first {
        let lineage = std::mem::take(&mut report.lineage);
        let inherited = lineage.inherited.iter();
        let copies = inherited.take_while(|it| it.id.is_some_and(|id| seen.contains(&id)));
        copies.clone().for_each(|copy| report.leave_out(copy));
        if let Some(last) = copies.last() {
            report.findings.retain(|it| comes_after(it, last));
            report
                .failed_edits
                .retain(|it| it.call.is_none_or(|call| call >= last.calls_end));
            for turn in report.turns.iter_mut().take(last.turn + 1) {
                turn.cost = None;
            }
        }
        seen.extend(lineage.requests);
    }
}

fn comes_after(found: &Reported, last_copy: &Inherited) -> bool {
    match found.finding.last_call.or(found.finding.call) {
        _ if found.agent.is_some() => true,
        Some(call) => call >= last_copy.calls_end,
        None => found.finding.turn.is_none_or(|turn| turn > last_copy.turn),
    }
}

impl Report {
    pub fn holds_copies(&self) -> bool {
        !self.lineage.inherited.is_empty()
    }

    fn leave_out(&mut self, copy: &Inherited) {
        self.session.usage = self.session.usage - copy.usage;
        self.totals.edits -= copy.totals.edits;
        self.totals.waste = self.totals.waste - copy.totals.waste;
    }
}
