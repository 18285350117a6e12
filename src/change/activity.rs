//! When each call of a run was under way, and which files it can have written.

use std::path::PathBuf;

use foldhash::{HashMap, HashSet};
use jiff::{SignedDuration, Timestamp};

use super::reach::{self, Tie};
use crate::syntax::path::{file_name, join};
use crate::syntax::shell::Step;
use crate::syntax::wildcards::Wildcards;
use crate::trajectory::{Action, Call, Delegation, Ending, Trajectory};
use crate::workspace::{ProjectPath, Workspace};

/// The kernel stamps a file from a coarse clock, which lags by up to this.
const TICK: SignedDuration = SignedDuration::from_millis(16);
/// A file system that keeps no fractions of a second may round by this much.
const ROUNDING: SignedDuration = SignedDuration::from_secs(2);
/// A call with no result may have been cut off at any time. It is taken to have lasted this long.
const UNANSWERED: SignedDuration = SignedDuration::from_secs(1);

/// A call from its start to its result, with any wait for approval.
#[derive(Clone, Copy)]
pub struct Writer {
    /// The lead's call that was under way.
    pub call: usize,
    pub start: Timestamp,
    pub end: Timestamp,
    pub tie: Tie,
}

#[derive(Default)]
pub struct Activity {
    by_place: HashMap<ProjectPath, Vec<Writer>>,
    by_pattern: Vec<(Wildcards, Writer)>,
    anywhere: Vec<Writer>,
    /// For each place that a command moved or copied something to, where that came from.
    sources: HashMap<ProjectPath, PathBuf>,
    /// When the log of a run that is still going, or was killed, stops. It may lack calls after that.
    pub unlogged_after: Option<Timestamp>,
}

impl Writer {
    pub fn had_started_by(&self, time: Timestamp) -> bool {
        let lag = if time.subsec_nanosecond() == 0 {
            ROUNDING
        } else {
            TICK
        };
        self.start.duration_since(time) <= lag
    }

    /// Git keeps whole seconds.
    pub fn may_have_made_a_commit_at(&self, time: Timestamp) -> bool {
        self.start.duration_since(time) < SignedDuration::from_secs(1) + TICK && time <= self.end
    }

    pub fn was_under_way_at(&self, time: Timestamp) -> bool {
        self.had_started_by(time) && time.duration_since(self.end) <= TICK
    }
}

impl Activity {
    /// Leaves out the requests with these ids, which `/undo` and `/fork` copy from one session to another.
    pub fn of(lead: &Trajectory, workspace: &Workspace, copied: &HashSet<u64>) -> Self {
        let mut activity = Self::default();
        for agent in std::iter::once(lead).chain(&lead.subagents) {
            for (index, call) in agent.calls.iter().enumerate() {
                if agent.requests[call.request]
                    .id
                    .is_some_and(|id| copied.contains(&id))
                {
                    continue;
                }
                let (start, end) = period(agent, call);
                let leads_call = match std::ptr::eq(agent, lead) {
                    true => index,
                    false => calls_before(lead, start).saturating_sub(1),
                };
                let writer = Writer {
                    call: leads_call,
                    start,
                    end,
                    tie: Tie::Script,
                };
                activity.add_call(lead, call, writer, workspace);
            }
        }
        if matches!(lead.ending, Ending::Running | Ending::CutOff) {
            activity.unlogged_after = lead
                .turns
                .last()
                .and_then(|turn| turn.ended_at.or(turn.started_at));
        }
        activity
    }

    fn add_call(&mut self, lead: &Trajectory, call: &Call, writer: Writer, workspace: &Workspace) {
        match &call.action {
            Action::Edit(edit) if call.outcome.may_have_run() => {
                for file in edit.files() {
                    self.add_place(
                        &file.spelling,
                        Writer {
                            tie: Tie::Edits,
                            ..writer
                        },
                        workspace,
                    );
                }
            }
            Action::External if call.outcome.may_have_run() => self.anywhere.push(writer),
            // A sub-agent's own calls say more, if its log is there.
            Action::Delegate(kind) if *kind == Delegation::Unlogged || !lead.gaps.is_empty() => {
                self.anywhere.push(writer);
            }
            _ => {}
        }
        let steps = || call.commands().flat_map(|command| &command.steps);
        if let Some(tie) = steps().filter_map(reach::beyond_its_places).max() {
            self.anywhere.push(Writer { tie, ..writer });
        }
        for step in steps() {
            for (place, tie) in reach::places(step) {
                self.add_place(&place, Writer { tie, ..writer }, workspace);
            }
            self.add_sources(step.git().as_ref().unwrap_or(step), workspace);
        }
    }

    fn add_place(&mut self, spelling: &str, writer: Writer, workspace: &Workspace) {
        let Some(place) = workspace.place_of(spelling) else {
            return;
        };
        // A write to a link goes to its target.
        let target = dunce::canonicalize(&place)
            .ok()
            .filter(|it| *it != place && writer.tie != Tie::Removes);
        for place in target.iter().chain([&place]) {
            let Some(path) = ProjectPath::below(&workspace.root, place) else {
                continue;
            };
            if writer.tie != Tie::Edits
                && spelling.contains(['*', '?', '['])
                && let Ok(pattern) = path.text().parse()
            {
                self.by_pattern.push((pattern, writer));
            }
            self.by_place.entry(path).or_default().push(writer);
        }
    }

    fn add_sources(&mut self, step: &Step, workspace: &Workspace) {
        let Some((sources, target)) = step.transfer() else {
            return;
        };
        let target = join(&step.folder, target);
        for source in sources {
            let Some(place) = workspace.place_of(&join(&step.folder, source)) else {
                continue;
            };
            for arrival in [join(&target, file_name(source)), target.clone()] {
                if let Some(path) = workspace.path_of(&arrival) {
                    self.sources.insert(path, place.clone());
                }
            }
        }
    }

    /// The calls that can have written the file, in the order of the run.
    pub fn writers_of(&self, path: &ProjectPath) -> Vec<Writer> {
        let mut writers = self.anywhere.clone();
        for place in [path.clone(), ProjectPath::default()]
            .into_iter()
            .chain(path.folders())
        {
            writers.extend(self.by_place.get(&place).into_iter().flatten());
        }
        let text = path.text();
        let fitting = self
            .by_pattern
            .iter()
            .filter(|(pattern, _)| pattern.covers(&text));
        writers.extend(fitting.map(|(_, writer)| writer));
        writers.sort_by_key(|it| (it.call, it.start, it.tie));
        writers
    }

    /// Where a command brought the file from, alone or with its folder.
    pub fn source_of(&self, path: &ProjectPath) -> Option<PathBuf> {
        if let Some(source) = self.sources.get(path) {
            return Some(source.clone());
        }
        path.folders()
            .find_map(|folder| Some(path.within(&folder)?.on_disk(self.sources.get(&folder)?)))
    }

    /// The calls, the lead's or a sub-agent's, that started a program during this call of the lead's.
    pub fn programs_during(&self, call: usize) -> impl Iterator<Item = &Writer> {
        self.anywhere.iter().filter(move |it| it.call == call)
    }

    /// Whether a call may have written files that the log does not name.
    pub fn has_a_script(&self) -> bool {
        self.anywhere.iter().any(|it| it.tie == Tie::Script)
    }
}

/// A call with no time lies before every file's.
fn period(agent: &Trajectory, call: &Call) -> (Timestamp, Timestamp) {
    let request = &agent.requests[call.request];
    let Some(start) = request.time else {
        return (Timestamp::MIN, Timestamp::MIN);
    };
    if call.is_unanswered() {
        return (start, start.checked_add(UNANSWERED).unwrap_or(start));
    }
    let next = agent
        .requests
        .get(call.request + 1)
        .filter(|it| it.turn == call.turn);
    let next_sign = next
        .and_then(|it| it.time)
        .or(agent.turns[call.turn].ended_at);
    (start, request.answered_at.or(next_sign).unwrap_or(start))
}

pub fn calls_before(run: &Trajectory, time: Timestamp) -> usize {
    run.calls
        .partition_point(|call| run.requests[call.request].time <= Some(time))
}
