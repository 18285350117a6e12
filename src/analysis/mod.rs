//! One analysed run, which every command takes, and what is concluded from one report or many.

pub mod bill;
pub mod branch;
pub mod contribution;
pub mod copies;
pub mod corpus;
pub mod diff;
pub mod digest;
pub mod digest_cache;
pub mod gate;
pub mod history;
pub mod in_workspace;
pub mod live;
pub mod protected;
mod report;
mod reported;
mod safe;
mod summary;
pub mod transcript;
mod verdict;
mod waste;
mod work;

use foldhash::{HashMap, HashSet};

pub use report::{Attempt, Report, Subagent, Unreadable};
pub use reported::Reported;
pub use summary::{CallSummary, Totals, TurnEnd, TurnSummary};
pub use waste::Waste;
pub use work::{Basis, ChangedFile, EffectSummary, VerificationSummary, Work};

use crate::checks::{self, Assessment, Expectations, Run};
use crate::facts::{Ledger, OthersCall};
use crate::policy::Policy;
use crate::trajectory::{FileId, Trajectory};

/// A run's facts, and the report on them.
pub struct Analysis<'a> {
    pub run: Run<'a>,
    /// Those with work of their own.
    pub subagents: Vec<Run<'a>>,
    pub report: Report,
}

impl<'a> Analysis<'a> {
    pub fn new(lead: &'a Trajectory<'a>, policy: &Policy) -> Self {
        Self::with_scores(lead, policy, Vec::new())
    }

    pub fn with_scores(
        lead: &'a Trajectory<'a>,
        policy: &Policy,
        mut scores: in_workspace::Scores,
    ) -> Self {
        /// In bytes. For a smaller log, a second thread costs more than it saves.
        const LARGE_LOG: usize = 512 << 10;
        let make_run = || with_its_subagents(lead, policy.expected.clone());
        if lead.bytes < LARGE_LOG || policy.turns_off(checks::SECRET_EXPOSED) {
            return Self::of(make_run(), policy, scores);
        }
        let mut findings = Vec::new();
        // The ledger stays on this thread, where it can reuse the memory that loading freed.
        let run = std::thread::scope(|scope| {
            scope.spawn(|| findings = checks::secrets_in(lead));
            make_run()
        });
        let secrets = Assessment {
            reading: None,
            findings,
        };
        scores.push((checks::SECRET_EXPOSED, secrets.with_turns(lead)));
        Self::of(run, policy, scores)
    }

    /// `scores` are those that have been taken already.
    pub fn of(run: Run<'a>, policy: &Policy, scores: in_workspace::Scores) -> Self {
        let lead = run.log;
        let mut report = Report::on(&run, policy, scores);
        let last_edits = last_edits(lead);
        let of_subagent = |agent: &'a Trajectory<'a>| {
            // Another agent may have mended what this one left.
            let files: HashSet<FileId> = agent
                .edits()
                .flat_map(|(.., edit)| edit.files())
                .map(|file| file.id)
                .collect();
            let mut later: Vec<OthersCall> = files
                .iter()
                .filter_map(|file| last_edits.get(file))
                .filter(|(by, _)| !std::ptr::eq(*by, agent))
                .map(|(_, call)| *call)
                .collect();
            later.sort_by_key(|it| (it.time, std::ptr::from_ref(it.call)));
            later.dedup_by_key(|it| std::ptr::from_ref(it.call));
            Run::new(agent, &later, policy.expected.of_a_subagent())
        };
        let subagents: Vec<Run> = lead
            .subagents_with_work_of_their_own()
            .map(of_subagent)
            .collect();
        for agent in &subagents {
            report.add_subagent(
                Report::on(agent, policy, Vec::new()),
                Subagent::new(agent.log).agent,
            );
        }
        Self {
            run,
            subagents,
            report,
        }
    }

    /// Adds a summary of each call to the report.
    pub fn with_calls(mut self) -> Self {
        let calls = (0..self.run.log.calls.len()).map(|it| CallSummary::new(&self.run, it));
        self.report.calls = Some(calls.collect());
        self
    }
}

/// The lead's run, whose ledger has what its sub-agents changed and tried.
pub fn with_its_subagents<'a>(lead: &'a Trajectory<'a>, expected: Expectations) -> Run<'a> {
    Run::new(lead, &calls_of_subagents(lead), expected)
}

/// That ledger alone, where no check is to run.
pub fn ledger<'a>(lead: &'a Trajectory<'a>) -> Ledger<'a> {
    Ledger::new(lead, &calls_of_subagents(lead), None)
}

fn calls_of_subagents<'a>(lead: &'a Trajectory<'a>) -> Vec<OthersCall<'a>> {
    let subagents = lead.subagents_with_work_of_their_own();
    subagents.flat_map(calls_of).collect()
}

fn calls_of<'a>(agent: &'a Trajectory<'a>) -> impl Iterator<Item = OthersCall<'a>> {
    agent
        .calls
        .iter()
        .enumerate()
        .map(|(index, call)| OthersCall {
            time: agent.time_of(index),
            call,
        })
}

/// The last accepted edit of each file in a session with sub-agents, and whose it was.
fn last_edits<'a>(
    lead: &'a Trajectory<'a>,
) -> HashMap<FileId, (&'a Trajectory<'a>, OthersCall<'a>)> {
    let mut last: HashMap<FileId, (&Trajectory, OthersCall)> = HashMap::default();
    if lead.subagents.is_empty() {
        return last;
    }
    for agent in lead.subagents.iter().chain([lead]) {
        for other in calls_of(agent) {
            let edit = other.call.accepted_edit();
            for file in edit.into_iter().flat_map(|edit| edit.files()) {
                let known = last.get(&file.id).and_then(|(_, known)| known.time);
                if other.time.is_none() || known <= other.time {
                    last.insert(file.id, (agent, other));
                }
            }
        }
    }
    last
}
