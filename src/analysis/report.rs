//! What is concluded of one run. A report owns its data, so the log can be dropped.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use indexmap::IndexSet;

use super::copies::Lineage;
use super::{Analysis, CallSummary, Reported, Totals, TurnEnd, TurnSummary, Waste, Work};
use crate::checks::{self, Cell, Check, Finding, Reading, Run};
use crate::load::{self, Log};
use crate::policy::Policy;
use crate::privacy::{Untrusted, shown};
use crate::trajectory::{Cause, Ending, Gap, Session, Trajectory, total_cost};

pub(super) const UNVERIFIED_LIMIT: &str =
    "the log records no cost, so the limit on it is not verified";

pub struct Report {
    /// Its usage includes the sub-agents'.
    pub session: Session,
    pub ending: Ending,
    /// The gist of the words with which the agent ended the last turn.
    pub claim: Option<Untrusted>,
    pub totals: Totals,
    pub turns: Vec<TurnSummary>,
    /// Present if asked for.
    pub calls: Option<Vec<CallSummary>>,
    /// With the sub-agents'.
    pub failed_edits: Vec<FailedEdit>,
    /// Whether the log shows that no prompt cache was used.
    pub had_no_cache: bool,
    pub work: Work,
    pub(super) lineage: Lineage,
    pub readings: Vec<(&'static Check, Reading)>,
    pub findings: Vec<Reported>,
    /// The findings that the policy accepts. They are shown, and count for nothing.
    pub accepted: Vec<Reported>,
    /// Whether there is a limit on the cost, and no cost to hold to it.
    pub has_unverified_limit: bool,
    pub subagents: Vec<Subagent>,
    /// The work of sub-agents that could not be checked.
    pub gaps: Vec<Gap>,
    /// Known only where the run is judged as a part of a commit or a branch.
    pub(super) aftermath: Aftermath,
}

/// What came after a run, in the same diff.
#[derive(Default)]
pub(super) struct Aftermath {
    /// A later run passed the whole suite.
    pub has_passed: bool,
    /// Someone has changed the run's files again.
    pub is_reworked: bool,
    /// The calls whose edits have been taken back.
    pub undone_calls: foldhash::HashSet<usize>,
}

/// A log that gave no report.
#[derive(serde::Serialize)]
pub struct Unreadable {
    pub path: String,
    pub error: String,
}

impl Unreadable {
    pub fn new(path: &Path, error: &anyhow::Error) -> Self {
        Self {
            path: shown(path),
            error: format!("{error:#}"),
        }
    }
}

pub type Attempt = Result<Report, Unreadable>;

pub struct FailedEdit {
    /// Absent for a sub-agent's.
    pub call: Option<usize>,
    pub cause: Option<Cause>,
    pub cost: Option<f64>,
}

#[derive(serde::Serialize)]
pub struct Subagent {
    #[serde(serialize_with = "super::safe::name")]
    pub agent: Untrusted,
    #[serde(serialize_with = "super::safe::local_path")]
    pub path: PathBuf,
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

impl Report {
    pub fn of(log: &Log, policy: &Policy) -> Result<Self> {
        Ok(Analysis::new(&log.whole_run()?, policy).report)
    }

    pub fn with_calls(log: &Log, policy: &Policy) -> Result<Self> {
        Ok(Analysis::new(&log.whole_run()?, policy).with_calls().report)
    }

    pub fn attempt(path: &Path, log: Result<Log>, policy: &Policy) -> Attempt {
        log.and_then(|log| Self::of(&log, policy))
            .map_err(|error| Unreadable::new(path, &error))
    }

    pub(super) fn add_subagent(&mut self, other: Self, agent: Untrusted) {
        self.totals.waste = self.totals.waste + other.totals.waste;
        self.totals.edits += other.totals.edits;
        let failed = other.failed_edits.into_iter();
        self.failed_edits
            .extend(failed.map(|it| FailedEdit { call: None, ..it }));
        let signed = |found| Reported {
            agent: Some(agent.clone()),
            // Its calls are counted in its own log.
            to_restore: None,
            ..found
        };
        self.findings.extend(other.findings.into_iter().map(signed));
        self.accepted.extend(other.accepted.into_iter().map(signed));
    }

    /// On one agent's run.
    pub(super) fn on(run: &Run, policy: &Policy, mut scores: super::in_workspace::Scores) -> Self {
        let (mut readings, mut findings) = (Vec::new(), Vec::<Reported>::new());
        for &check in checks::ALL {
            // A score or a status keeps its line in the report.
            if policy.turns_off(check) && matches!(check.method, checks::Method::Detector(_)) {
                continue;
            }
            let assessment = match scores.iter().position(|(scored, _)| *scored == check) {
                Some(at) => scores.swap_remove(at).1,
                None => check.assess(run),
            };
            readings.extend(assessment.reading.map(|reading| (check, reading)));
            let found = assessment.findings.into_iter();
            findings.extend(found.filter_map(|finding| Reported::new(run, policy, check, finding)));
        }
        let waste = Waste::of_run(run, findings.iter().map(|found| &found.finding));
        let accepted = findings
            .extract_if(.., |found| found.accepted().is_some())
            .collect();
        let failure = |call: usize| {
            Some(FailedEdit {
                call: Some(call),
                cause: run.facts.diagnosis(call)?.cause,
                cost: run.log.cost_of(call),
            })
        };
        Self {
            session: run.log.session.clone(),
            ending: run.log.ending.clone(),
            claim: super::summary::claim(run),
            totals: Totals {
                waste,
                ..Totals::of(&run.log.calls)
            },
            accepted,
            has_unverified_limit: run.expected.max_cost.is_some()
                && run.log.session.usage.cost.is_none(),
            turns: TurnSummary::all(run),
            failed_edits: (0..run.log.calls.len()).filter_map(failure).collect(),
            had_no_cache: super::bill::shows_no_cache(run.log),
            work: Work::of(run),
            lineage: Lineage::of(run),
            calls: None,
            readings,
            findings,
            subagents: run.log.subagents.iter().map(Subagent::new).collect(),
            gaps: run.log.gaps.clone(),
            aftermath: Aftermath::default(),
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
                to_restore: None,
            });
        }
    }

    pub fn cell(&self, check: &Check) -> Option<Cell> {
        let (_, reading) = self.readings.iter().find(|(of, _)| *of == check)?;
        Some(reading.cell)
    }

    pub fn problems(&self) -> impl Iterator<Item = &Reported> {
        self.findings.iter().filter(|found| found.is_a_problem())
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

    /// The names of the checks that found anything, each once.
    pub fn fired(&self) -> IndexSet<&'static str> {
        self.findings.iter().map(|it| it.check.name).collect()
    }

    pub fn has_problem(&self) -> bool {
        self.problems().next().is_some()
    }

    /// The names of the checks that found a problem, each once.
    pub fn failing_checks(&self) -> Vec<&'static str> {
        let names = checks::ALL.iter().map(|check| check.name);
        names
            .filter(|&name| self.problems().any(|it| it.check.name == name))
            .collect()
    }

    /// The cost of the turns whose result the user rejected.
    pub fn rejected_cost(&self) -> Option<f64> {
        let rejected = self.turns.iter().filter(|it| it.end == TurnEnd::Rejected);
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
        let mut all = Vec::new();
        if self.is_cut_off() {
            let path = shown(&self.session.path);
            all.push(format!(
                "{path} is cut off in mid-write; it is scored as far as it goes"
            ));
        }
        if self.has_unverified_limit {
            all.push(UNVERIFIED_LIMIT.into());
        }
        all.into_iter().chain(self.gaps.iter().map(Gap::to_string))
    }
}
