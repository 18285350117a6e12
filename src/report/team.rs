//! A lead and its sub-agents, whose logs together are one run.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::path::PathBuf;

use anyhow::Result;

use crate::load::{self, Log};
use crate::privacy::{Untrusted, shown};
use crate::trajectory::{Action, Delegation, Ending, Outcome, Trajectory, Usage};
use crate::words::count;

pub struct Team<'log> {
    /// The lead comes first. Its usage is that of all.
    agents: Vec<Trajectory<'log>>,
    pub gaps: Vec<Gap>,
}

pub struct Subagent {
    pub agent: Untrusted,
    pub path: PathBuf,
}

/// Work that no check saw, mostly a sub-agent's.
pub enum Gap {
    /// With the error.
    Unreadable(String),
    CutOff(PathBuf),
    /// It stops in mid-work.
    Unfinished(PathBuf),
    /// How many logs are not there.
    Absent(usize),
    /// How many sub-agents a stream has no events of.
    Unshown(usize),
    /// How many lines of a stream could not be read.
    Damaged(usize),
}

impl<'log> Team<'log> {
    pub fn new(mut lead: Trajectory<'log>, logs: &'log [Result<Log>]) -> Self {
        let within = std::mem::take(&mut lead.subagents);
        let known = within.len() + logs.len();
        let (mut agents, mut gaps) = (vec![lead], Vec::new());
        agents.extend(within);
        for log in logs {
            let read = match log {
                Ok(log) => log
                    .trajectory(agents[0].session.workspace())
                    .map_err(|error| format!("{error:#}")),
                Err(error) => Err(format!("{error:#}")),
            };
            match read {
                Ok(agent) => agents.push(agent),
                Err(error) => gaps.push(Gap::Unreadable(error)),
            }
        }
        for agent in &agents[1..] {
            let path = agent.session.path.clone();
            match agent.ending {
                Ending::CutOff => gaps.push(Gap::CutOff(path)),
                Ending::Unfinished | Ending::NoReply => gaps.push(Gap::Unfinished(path)),
                _ => {}
            }
        }
        let calls = agents[0]
            .calls
            .iter()
            .filter(|call| call.outcome == Outcome::Ok);
        let started =
            calls.filter(|call| matches!(call.action, Action::Delegate(Delegation::Logged)));
        let absent = started.count().saturating_sub(known);
        gaps.extend(
            (absent > 0).then_some(match agents[0].session.holds_its_subagents() {
                true => Gap::Unshown(absent),
                false => Gap::Absent(absent),
            }),
        );
        let damaged = agents[0].session.damaged_lines;
        gaps.extend((damaged > 0).then_some(Gap::Damaged(damaged)));
        if agents.len() > 1 {
            Trajectory::link(&mut agents);
        }
        let mut team = Self { agents, gaps };
        team.agents[0].session.usage = team.usage();
        team
    }

    pub fn lead(&self) -> &Trajectory<'log> {
        &self.agents[0]
    }

    pub fn subagents(&self) -> Vec<Subagent> {
        self.agents[1..].iter().map(Subagent::new).collect()
    }

    /// A teammate that goes on gets a new log, which starts with a copy of its last one. That one is left out.
    pub fn others_with_work_of_their_own(&self) -> impl Iterator<Item = &Trajectory<'log>> {
        let mut longest: HashMap<u64, usize> = HashMap::new();
        let first_id = |agent: &Trajectory| agent.requests.first()?.id;
        for agent in &self.agents[1..] {
            if let Some(id) = first_id(agent) {
                let length = longest.entry(id).or_default();
                *length = agent.requests.len().max(*length);
            }
        }
        let goes_on = move |agent: &Trajectory| {
            first_id(agent).is_some_and(|id| longest[&id] > agent.requests.len())
        };
        self.agents[1..].iter().filter(move |agent| !goes_on(agent))
    }

    /// Each request counts once, however many logs it was copied into.
    fn usage(&self) -> Usage {
        let mut seen = HashSet::new();
        let requests = self.agents[1..].iter().flat_map(|agent| &agent.requests);
        let own = requests.filter(|request| request.id.is_none_or(|id| seen.insert(id)));
        own.fold(self.lead().session.usage, |sum, request| {
            sum + request.usage
        })
    }
}

impl Subagent {
    pub fn new(agent: &Trajectory) -> Self {
        let path = agent.session.path.clone();
        Self {
            agent: match agent.session.holds_its_subagents() {
                true => agent.session.id.clone(),
                false => load::id_from_path(&path).into(),
            },
            path,
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable(error) => write!(f, "a sub-agent's log was left out: {error}"),
            Self::CutOff(path) => write!(f, "a sub-agent's log is cut off: {}", shown(path)),
            Self::Unfinished(path) => {
                write!(f, "a sub-agent's log stops in mid-work: {}", shown(path))
            }
            Self::Unshown(agents) => write!(
                f,
                "the stream does not show the work of {}; check the stored session instead",
                count(*agents, "sub-agent")
            ),
            Self::Damaged(lines) => write!(
                f,
                "{} of the stream could not be read; keep Cline's standard output apart from other output",
                count(*lines, "event")
            ),
            Self::Absent(logs) => write!(
                f,
                "{} should lie beside this one; keep the session's folder whole",
                count(*logs, "sub-agent log")
            ),
        }
    }
}
