//! `/undo` and `/fork` start a new session with copies of another's turns. Over many runs, each counts once.

use foldhash::HashSet;

use super::{Report, Totals, Waste};
use crate::checks::Run;
use crate::trajectory::Usage;

#[derive(Default)]
pub struct Lineage {
    requests: Vec<u64>,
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
        let inherited = run.log.requests[..run.log.inherited]
            .iter()
            .map(|request| Inherited {
                id: request.id,
                turn: request.turn,
                calls_end: request.calls.end,
                usage: request.usage,
                totals: Totals {
                    waste: Waste::of(run, request.calls.clone(), &HashSet::default()),
                    ..Totals::of(&run.log.calls[request.calls.clone()])
                },
            });
        Self {
            requests: run.log.requests.iter().filter_map(|it| it.id).collect(),
            inherited: inherited.collect(),
        }
    }
}

/// Takes out of each report what an older one among them holds too.
pub fn count_once(reports: &mut [Report]) {
    if reports
        .iter()
        .all(|report| report.lineage.inherited.is_empty())
    {
        return;
    }
    let mut oldest_first: Vec<&mut Report> = reports.iter_mut().collect();
    oldest_first.sort_by_key(|report| (report.session.started_at, report.lineage.inherited.len()));
    let mut seen = HashSet::default();
    for report in oldest_first {
        let Lineage {
            requests,
            inherited,
        } = std::mem::take(&mut report.lineage);
        let copies = inherited
            .iter()
            .take_while(|it| it.id.is_some_and(|id| seen.contains(&id)));
        copies.clone().for_each(|copy| report.leave_out(copy));
        if let Some(last) = copies.last() {
            let is_own = |call: Option<usize>, turn: Option<usize>| {
                call.map_or(turn.is_none_or(|turn| turn > last.turn), |call| {
                    call >= last.calls_end
                })
            };
            report.findings.retain(|found| {
                found.agent.is_some()
                    || is_own(
                        found.finding.last_call.or(found.finding.call),
                        found.finding.turn,
                    )
            });
            report
                .failed_edits
                .retain(|failure| failure.call >= last.calls_end);
            report
                .turns
                .iter_mut()
                .take(last.turn + 1)
                .for_each(|turn| turn.cost = None);
        }
        seen.extend(requests);
    }
}

impl Report {
    fn leave_out(&mut self, copy: &Inherited) {
        self.session.usage = self.session.usage - copy.usage;
        self.totals.edits -= copy.totals.edits;
        self.totals.failed_edits -= copy.totals.failed_edits;
        self.totals.waste = self.totals.waste - copy.totals.waste;
    }
}
