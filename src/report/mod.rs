//! Runs every check on a session, and draws conclusions from one report or many.
//!
//! A report owns its data, so the log can be dropped.

pub mod corpus;
pub mod gate;
pub mod history;
pub mod live;
mod summary;
mod team;
pub mod transcript;
mod waste;

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;

pub use summary::{CallSummary, Totals, TurnEnd, TurnSummary};
pub use team::{Gap, Subagent, Team};

use crate::checks::{
    self, Advice, Cell, Check, Depth, Expectation, Finding, Reading, Run, Severity,
};
use crate::load::Log;
use crate::policy::{Policy, Waived};
use crate::privacy::{Phrase, Untrusted, shown};
use crate::trajectory::{Cause, Ending, Session, total_cost};

const UNVERIFIED_LIMIT: &str = "the log records no cost, so the limit on it is not verified";

pub struct Report {
    /// Its usage includes the sub-agents'.
    pub session: Session,
    pub ending: Ending,
    pub totals: Totals,
    pub turns: Vec<TurnSummary>,
    /// Present if asked for.
    pub calls: Option<Vec<CallSummary>>,
    /// The cause and the cost of each, if asked for.
    pub failed_edits: Vec<(Option<Cause>, Option<f64>)>,
    pub readings: Vec<(&'static Check, Reading)>,
    pub findings: Vec<Reported>,
    /// The findings that the policy accepts. They are shown, and count for nothing.
    pub accepted: Vec<Reported>,
    /// Whether there is a limit on the cost, and no cost to hold to it.
    pub has_unverified_limit: bool,
    pub subagents: Vec<Subagent>,
    /// The work of sub-agents that could not be checked.
    pub gaps: Vec<Gap>,
}

pub struct Reported {
    pub check: &'static Check,
    /// Absent for the log that was named.
    pub agent: Option<Untrusted>,
    pub finding: Finding,
    /// What the calls cost that it shows to be wasted.
    pub cost: Option<f64>,
    pub waived: Option<Waived>,
}

/// A log that gave no report.
pub struct Unreadable {
    pub path: String,
    pub error: String,
}

pub type Attempt = Result<Report, Unreadable>;

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    WithCalls,
    /// No calls, but why each failed edit failed.
    WithCauses,
    WithoutCalls,
    /// Enough for a table of scores and counts of problems.
    Counts,
}

impl Detail {
    fn depth(self) -> Depth {
        match self {
            Self::Counts => Depth::Counts,
            Self::WithCalls | Self::WithCauses | Self::WithoutCalls => Depth::Full,
        }
    }
}

impl Report {
    pub fn new(log: &Log, policy: &Policy, detail: Detail) -> Result<Self> {
        let lead = log.trajectory(None)?;
        let logs = log.subagents(&lead);
        let team = Team::new(lead, &logs);
        let run = Run::new(team.lead(), &policy.expected).with_depth(detail.depth());
        let mut report = Self::of_one(&run, policy, detail);
        drop(run);
        for other in team.others_with_work_of_their_own() {
            let expected = policy.expected.of_a_subagent();
            let own = Self::of_one(&Run::new(other, &expected), policy, Detail::WithoutCalls);
            report.add_subagent(own, Subagent::new(other).agent);
        }
        Ok(Self {
            subagents: team.subagents(),
            gaps: team.gaps,
            ..report
        })
    }

    pub fn attempt(path: &Path, log: Result<Log>, policy: &Policy, detail: Detail) -> Attempt {
        let report = log.and_then(|log| Self::new(&log, policy, detail));
        report.map_err(|error| Unreadable {
            path: shown(path),
            error: format!("{error:#}"),
        })
    }

    fn add_subagent(&mut self, other: Self, agent: Untrusted) {
        self.totals.wasted_cost = total_cost([self.totals.wasted_cost, other.totals.wasted_cost]);
        let signed = |found| Reported {
            agent: Some(agent.clone()),
            ..found
        };
        self.findings.extend(other.findings.into_iter().map(signed));
        self.accepted.extend(other.accepted.into_iter().map(signed));
    }

    fn of_one(run: &Run, policy: &Policy, detail: Detail) -> Self {
        let (mut readings, mut findings) = (Vec::new(), Vec::new());
        for (check, assessment) in checks::assess_all(run) {
            readings.extend(assessment.reading.map(|reading| (check, reading)));
            let found = assessment.findings.into_iter();
            findings.extend(found.filter_map(|finding| Reported::new(run, policy, check, finding)));
        }
        let wasted_cost = waste::of_run(run, findings.iter().map(|found| &found.finding));
        let accepted = findings
            .extract_if(.., |found| found.accepted().is_some())
            .collect();
        let failure = |index| Some((run.diagnosis(index)?.cause, run.cost_of(index)));
        let calls = || {
            (0..run.calls.len())
                .map(|index| CallSummary::new(run, index))
                .collect()
        };
        Self {
            session: run.session.clone(),
            ending: run.ending.clone(),
            totals: Totals {
                wasted_cost,
                ..Totals::new(run)
            },
            accepted,
            has_unverified_limit: run.expected.max_cost.is_some()
                && run.session.usage.cost.is_none(),
            turns: TurnSummary::all(run),
            failed_edits: (0..run.calls.len())
                .take_while(|_| detail == Detail::WithCauses)
                .filter_map(failure)
                .collect(),
            calls: (detail == Detail::WithCalls).then(calls),
            readings,
            findings,
            subagents: Vec::new(),
            gaps: Vec::new(),
        }
    }

    /// For the report on a masked copy, in which the secrets that the run exposed can no longer be seen.
    pub fn take_secrets_from(
        &mut self,
        original: &Self,
        mut adapt: impl FnMut(&Finding) -> Finding,
    ) {
        let is_about_a_secret = |found: &Reported| found.check == checks::SECRET_EXPOSED;
        self.findings.retain(|found| !is_about_a_secret(found));
        for found in original.findings.iter().filter(|it| is_about_a_secret(it)) {
            self.findings.push(Reported {
                check: found.check,
                agent: found.agent.clone(),
                finding: adapt(&found.finding),
                cost: None,
                waived: None,
            });
        }
    }

    pub fn cell(&self, check: &Check) -> Option<Cell> {
        let (_, reading) = self.readings.iter().find(|(of, _)| *of == check)?;
        Some(reading.cell)
    }

    pub fn problems(&self) -> impl Iterator<Item = &Reported> {
        self.findings
            .iter()
            .filter(|found| found.finding.severity == Severity::Problem)
    }

    /// The findings of the log that was named, at their call and at each repeat of it.
    pub fn findings_by_call(&self) -> HashMap<usize, Vec<&Reported>> {
        let mut pinned: HashMap<usize, Vec<&Reported>> = HashMap::new();
        for found in self.findings.iter().filter(|found| found.agent.is_none()) {
            for &call in found.finding.call.iter().chain(&found.finding.repeats) {
                pinned.entry(call).or_default().push(found);
            }
        }
        pinned
    }

    pub fn has_problem(&self) -> bool {
        self.problems().next().is_some()
    }

    /// The checks that found a problem, each once.
    pub fn failing_checks(&self) -> Vec<&'static Check> {
        let fails = |check: &&Check| self.problems().any(|found| found.check == *check);
        checks::ALL.iter().copied().filter(fails).collect()
    }

    /// Without the pauses between turns.
    pub fn seconds_at_work(&self) -> Option<f64> {
        self.turns
            .iter()
            .filter_map(|turn| turn.seconds)
            .reduce(|sum, it| sum + it)
    }

    /// The cost of the turns whose result the user rejected.
    pub fn rejected_cost(&self) -> Option<f64> {
        let rejected = self
            .turns
            .iter()
            .filter(|turn| turn.end == TurnEnd::Rejected);
        total_cost(rejected.map(|turn| turn.cost))
    }

    pub fn is_clean(&self) -> bool {
        self.totals.calls > 0 && self.findings.is_empty() && self.accepted.is_empty()
    }

    pub fn is_cut_off(&self) -> bool {
        self.ending == Ending::CutOff
    }

    /// What was not read, or not checked.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let path = self.is_cut_off().then(|| shown(&self.session.path));
        let cut_off = path
            .map(|path| format!("{path} is cut off in mid-write; it is scored as far as it goes"));
        let unverified = self
            .has_unverified_limit
            .then(|| UNVERIFIED_LIMIT.to_owned());
        cut_off
            .into_iter()
            .chain(unverified)
            .chain(self.gaps.iter().map(Gap::to_string))
    }
}

impl Reported {
    /// `None` if the policy turns the check off.
    pub fn new(
        run: &Run,
        policy: &Policy,
        check: &'static Check,
        finding: Finding,
    ) -> Option<Self> {
        let finding = policy.graded(check, finding)?;
        let is_priced =
            check != checks::RUN_ABORTED && check.expectation() != Some(Expectation::Budget);
        Some(Self {
            check,
            agent: None,
            cost: waste::of_finding(run, &finding).filter(|_| is_priced),
            waived: policy.waived(check, &finding, run.session.workspace()),
            finding,
        })
    }

    /// What the chosen checks find, and the policy neither turns off nor accepts.
    pub fn open_in(run: &Run, policy: &Policy, is_chosen: impl Fn(&Check) -> bool) -> Vec<Self> {
        let mut all = Vec::new();
        for &check in checks::ALL.iter().filter(|check| is_chosen(check)) {
            let findings = check.assess(run).findings.into_iter();
            all.extend(findings.filter_map(|finding| Self::new(run, policy, check, finding)));
        }
        all.retain(|found| found.accepted().is_none());
        all
    }

    /// The policy's reason.
    pub fn accepted(&self) -> Option<&Untrusted> {
        match &self.waived {
            Some(Waived::Accepted(reason)) => Some(reason),
            Some(Waived::Expired(_)) | None => None,
        }
    }

    /// What the policy says of it, if anything.
    pub fn waiver(&self) -> Option<Phrase> {
        Some(match self.waived.as_ref()? {
            Waived::Accepted(reason) => {
                Phrase::from("accepted: ") + Phrase::from(reason.shortened(300))
            }
            Waived::Expired(last_day) => format!("its waiver expired after {last_day}").into(),
        })
    }

    /// What to tell the agent, unless the fault was not its own.
    pub fn advice(&self) -> Option<&'static str> {
        match self.finding.advice {
            Advice::Usual => Some(self.check.advice),
            Advice::Instead(advice) => Some(advice),
            Advice::ForUser(_) => None,
        }
    }

    /// What the user can do where there is nothing to tell the agent.
    pub fn remedy(&self) -> Option<&'static str> {
        match self.finding.advice {
            Advice::ForUser(remedy) => Some(remedy),
            Advice::Usual | Advice::Instead(_) => None,
        }
    }

    pub fn tells_why_an_edit_failed(&self) -> bool {
        self.finding.topic == checks::Topic::FailedEdit
    }

    /// The line, for a list that mixes checks.
    pub fn named_line(&self) -> Phrase {
        Phrase::from(self.check.name) + ": " + self.line()
    }

    /// The message, then where to look.
    pub fn line(&self) -> Phrase {
        self.line_in(None)
    }

    pub fn line_in(&self, turn: Option<usize>) -> Phrase {
        let agent = self
            .agent
            .as_ref()
            .map(|agent| Phrase::from("sub-agent ") + Phrase::quote(agent.raw()));
        let line = match Phrase::join(agent.into_iter().chain([self.finding.place_in(turn)]), ", ")
        {
            place if place.is_empty() => self.finding.message(),
            place => self.finding.message() + " (" + place + ")",
        };
        Phrase::join([line].into_iter().chain(self.waiver()), "; ")
    }
}
