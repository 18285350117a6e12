//! A finding as the policy grades it, with its check and its cost.

use super::waste;
use crate::checks::{self, Advice, Check, Expectation, Finding, Run};
use crate::policy::{Policy, Waived};
use crate::privacy::{Phrase, Untrusted};

pub struct Reported {
    pub check: &'static Check,
    /// Absent for the log that was named.
    pub agent: Option<Untrusted>,
    pub finding: Finding,
    /// What the calls cost that it shows to be wasted.
    pub cost: Option<f64>,
    pub waived: Option<Waived>,
    /// For damage, the file's path in the project, if `restore` has a chance of giving it back.
    pub to_restore: Option<Untrusted>,
}

impl Reported {
    /// `None` if the policy turns the check off.
    pub fn new(
        run: &Run,
        policy: &Policy,
        check: &'static Check,
        finding: Finding,
    ) -> Option<Self> {
        let finding = in_one_turn(run, policy.graded(check, finding)?);
        let is_priced = check != checks::RUN_ABORTED
            && check != checks::SECRET_EXPOSED
            && check.expectation() != Some(Expectation::Budget);
        Some(Self {
            check,
            agent: None,
            cost: waste::of_finding(run, &finding).filter(|_| is_priced),
            waived: policy.waived(check, &finding, run.log.session.workspace()),
            to_restore: to_restore(run, &finding),
            finding,
        })
    }

    /// What the chosen checks find, and the policy neither turns off nor accepts.
    pub fn open_in(run: &Run, policy: &Policy, is_chosen: impl Fn(&Check) -> bool) -> Vec<Self> {
        let mut all = Vec::new();
        for &check in checks::ALL
            .iter()
            .filter(|check| is_chosen(check) && !policy.turns_off(check))
        {
            let findings = check.assess(run).findings.into_iter();
            all.extend(findings.filter_map(|finding| Self::new(run, policy, check, finding)));
        }
        all.retain(|found| found.accepted().is_none());
        all
    }

    pub fn is_a_problem(&self) -> bool {
        self.finding.severity == checks::Severity::Problem
    }

    /// What happened, as a whole clause.
    pub fn what(&self) -> String {
        match self.finding.topic {
            checks::Topic::Claim if self.agent.is_some() => {
                format!("a sub-agent {}", self.finding.what)
            }
            checks::Topic::Claim => format!("the agent {}", self.finding.what),
            _ => self.finding.what.to_string(),
        }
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

    /// A note asks for nothing, unless only the user can help.
    pub fn calls_for_a_fix(&self) -> bool {
        self.is_a_problem() || self.remedy().is_some()
    }

    /// What the user can do about it now.
    pub fn fix(&self) -> &'static str {
        self.remedy().unwrap_or(self.check.fix)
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
        let line = match self.place_in(None) {
            place if place.is_empty() => self.finding.message(),
            place => self.finding.message() + " (" + place + ")",
        };
        Phrase::join([line].into_iter().chain(self.waiver()), "; ")
    }

    pub fn place_in(&self, turn: Option<usize>) -> Phrase {
        let agent = self
            .agent
            .as_ref()
            .map(|agent| Phrase::from("sub-agent ") + Phrase::quote(agent.raw()));
        Phrase::join(agent.into_iter().chain([self.finding.place_in(turn)]), ", ")
    }
}

/// A check may name the last call before some words, or before the end, though that is of an earlier turn.
fn in_one_turn(run: &Run, mut finding: Finding) -> Finding {
    let Some((call, turn)) = finding.call.zip(finding.turn) else {
        return finding;
    };
    let calls = &run.log.turns[turn].calls;
    if call < calls.start && finding.last_call.is_none() {
        let beside_its_words = finding.remark.map(|at| run.log.remarks[at].calls_before);
        finding.call = beside_its_words.filter(|it| calls.contains(it));
    } else {
        finding.turn = Some(run.log.calls[call].turn);
    }
    finding
}

fn to_restore(run: &Run, finding: &Finding) -> Option<Untrusted> {
    if finding.topic != checks::Topic::Damage {
        return None;
    }
    let file = run.log.file_spelled(finding.file.as_ref()?.raw())?;
    let is_kept = !run.log.session.checkpoints.is_empty()
        || run.facts.known_version(finding.call?, file).is_some();
    is_kept.then(|| Untrusted::new(run.log.path_in_project(file)))
}
