//! What the project's other sessions did while this one ran.

use foldhash::HashSet;
use jiff::Timestamp;

use super::activity::Activity;
use super::reach::Tie;
use crate::load::{self, Log};
use crate::sessions::{self, Found, Machine};
use crate::trajectory::Trajectory;
use crate::workspace::{ProjectPath, Workspace};

pub struct OtherSessions(Vec<Activity>);

impl OtherSessions {
    pub fn beside(run: &Trajectory, workspace: &Workspace, machine: &Machine) -> Self {
        let start = run.turns.iter().find_map(|turn| turn.started_at);
        let end = run.turns.iter().rev().find_map(|turn| turn.ended_at);
        let own_requests: HashSet<u64> = run.requests.iter().filter_map(|it| it.id).collect();
        let mut all = Vec::new();
        for found in sessions::list(&machine.roots()) {
            let overlaps = Some(found.modified) >= start && Some(found.started_at()) <= end;
            if overlaps && found.id != run.session.id.raw() {
                all.extend(activity_in(workspace, &found, &own_requests, machine));
            }
        }
        Self(all)
    }

    /// Whether one of them named the file in this period, or had a script running at its end.
    pub fn may_have_written(&self, path: &ProjectPath, from: Timestamp, until: Timestamp) -> bool {
        let mut writers = self.0.iter().flat_map(|it| it.writers_of(path));
        writers.any(|it| match it.tie {
            Tie::TestRunner | Tie::SideEffect => false,
            Tie::Script | Tie::Discards => it.was_under_way_at(until),
            Tie::Writes | Tie::Removes | Tie::Edits => it.had_started_by(until) && it.end >= from,
        })
    }
}

fn activity_in(
    workspace: &Workspace,
    found: &Found,
    copied: &HashSet<u64>,
    machine: &Machine,
) -> Option<Activity> {
    let theirs = Workspace::find(load::workspace_of(&found.path)?.raw(), machine)?;
    if theirs.root != workspace.root {
        return None;
    }
    let log = Log::open(&found.path).ok()?;
    Some(Activity::of(&log.whole_run().ok()?, &theirs, copied))
}
