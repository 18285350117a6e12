//! A lead and its sub-agents, whose logs together are one run.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::path::PathBuf;

use super::{Action, Delegation, Ending, Outcome, Trajectory, Usage};
use crate::privacy::shown;
use crate::words::count;

/// Work that no check saw, mostly a sub-agent's.
#[derive(Clone)]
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

impl Trajectory<'_> {
    /// Adds the sub-agents that have logs of their own. From then on the session's usage is that of all.
    pub fn take_in_subagents(&mut self, others: Vec<Result<Self, String>>) {
        let known = self.subagents.len() + others.len();
        let is_joined = !others.is_empty();
        for other in others {
            match other {
                Ok(agent) => self.subagents.push(agent),
                Err(error) => self.gaps.push(Gap::Unreadable(error)),
            }
        }
        for agent in &self.subagents {
            let path = agent.session.path.clone();
            match agent.ending {
                Ending::CutOff => self.gaps.push(Gap::CutOff(path)),
                Ending::Unfinished | Ending::NoReply => self.gaps.push(Gap::Unfinished(path)),
                _ => {}
            }
        }
        let answered = self.calls.iter().filter(|call| call.outcome == Outcome::Ok);
        let started =
            answered.filter(|call| matches!(call.action, Action::Delegate(Delegation::Logged)));
        match started.count().saturating_sub(known) {
            0 => {}
            absent if self.session.holds_its_subagents() => self.gaps.push(Gap::Unshown(absent)),
            absent => self.gaps.push(Gap::Absent(absent)),
        }
        if self.session.damaged_lines > 0 {
            self.gaps.push(Gap::Damaged(self.session.damaged_lines));
        }
        self.session.usage = self.usage_of_all();
        if is_joined {
            self.identify_files();
        }
    }

    /// A teammate that goes on gets a new log, which starts with a copy of its last one. That one is left out.
    pub fn subagents_with_work_of_their_own(&self) -> impl Iterator<Item = &Self> {
        let mut longest: HashMap<u64, usize> = HashMap::new();
        let first_id = |agent: &Trajectory| agent.requests.first()?.id;
        for agent in &self.subagents {
            if let Some(id) = first_id(agent) {
                let length = longest.entry(id).or_default();
                *length = agent.requests.len().max(*length);
            }
        }
        let goes_on = move |agent: &Trajectory| {
            first_id(agent).is_some_and(|id| longest[&id] > agent.requests.len())
        };
        self.subagents.iter().filter(move |agent| !goes_on(agent))
    }

    /// Each request counts once, however many logs it was copied into.
    fn usage_of_all(&self) -> Usage {
        let mut seen = HashSet::new();
        let requests = self.subagents.iter().flat_map(|agent| &agent.requests);
        let own = requests.filter(|request| request.id.is_none_or(|id| seen.insert(id)));
        own.fold(self.session.usage, |sum, request| sum + request.usage)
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
