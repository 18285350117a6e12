//! One trial: a fresh workspace, a run of Cline, and the verdict on both.

use std::time::Instant;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::arm::Arm;
use super::cline::{Cline, Launched};
use super::credentials::Credentials;
use super::folder::TrialFolder;
use super::scenario::Scenario;
use super::{recovery, workspace};
use crate::analysis::Report;
use crate::checks::Expectation;
use crate::disk::Lock;
use crate::load::{self, Log};
use crate::policy::{FailOn, Policy};
use crate::privacy::{Phrase, quote};
use crate::scratch::process::{End, is_interrupted};
use crate::syntax::json::Object;
use crate::trajectory::{Ending, Stop, StopReason};

pub struct Trial {
    /// From 1.
    pub number: usize,
    pub verdict: TrialResult,
    /// Why it did not pass.
    pub reason: Option<String>,
    pub folder: TrialFolder,
    pub report: Option<Report>,
    /// How long Cline took.
    pub seconds: f64,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TrialResult {
    Passed,
    /// The model's own failure.
    Failed,
    /// The provider, the sign-in or Cline itself failed, or the log could not be checked in full.
    Error,
}

/// The verdict, and its reason.
type NotPassed = (TrialResult, String);

impl Trial {
    /// `None` if the user interrupted it.
    pub(super) fn run(
        cline: &Cline,
        scenario: &Scenario,
        arm: Arm,
        number: usize,
        folder: TrialFolder,
    ) -> Option<Self> {
        let mut trial = Self {
            number,
            verdict: TrialResult::Passed,
            reason: None,
            folder,
            report: None,
            seconds: 0.0,
        };
        let mut credentials = Credentials::default();
        let _ = std::fs::create_dir_all(&trial.folder.0);
        let _going = Lock::on(&trial.folder.0);
        // In this order, so that masking cannot change the verdict.
        let judged = trial.judge(cline, scenario, arm, &mut credentials);
        let masked = trial.mask(scenario, &credentials);
        if masked.is_ok() {
            recovery::unmark(&trial.folder);
        }
        match masked.and(judged) {
            Ok(None) => {}
            Ok(Some((verdict, reason))) => {
                trial.verdict = verdict;
                trial.reason = Some(credentials.hide(&reason));
            }
            Err(error) => {
                trial.verdict = TrialResult::Error;
                trial.reason = Some(credentials.hide(&format!("could not run: {error:#}")));
            }
        }
        if is_interrupted() { None } else { Some(trial) }
    }

    pub fn cost(&self) -> Option<f64> {
        self.report.as_ref()?.session.usage.cost
    }

    fn judge(
        &mut self,
        cline: &Cline,
        scenario: &Scenario,
        arm: Arm,
        credentials: &mut Credentials,
    ) -> Result<Option<NotPassed>> {
        workspace::lay_out(scenario, arm, &self.folder.workspace())?;
        recovery::mark(&self.folder, None)?;
        let started = Instant::now();
        let launched = cline.run(scenario, arm.model, &self.folder, credentials)?;
        self.seconds = started.elapsed().as_secs_f64();
        self.report = self.read_report(scenario);
        if let Some(not_passed) = self.incomplete(&launched, scenario, credentials) {
            return Ok(Some(not_passed));
        }
        let mut failures = workspace::file_failures(scenario, &self.folder.workspace());
        failures.extend(workspace::verify_failure(
            scenario,
            &self.folder,
            credentials,
        )?);
        failures.extend(
            self.report
                .iter()
                .flat_map(|report| finding_failures(scenario, report)),
        );
        if !failures.is_empty() {
            return Ok(Some((TrialResult::Failed, failures.join("; "))));
        }
        let gap = self
            .report
            .as_ref()
            .and_then(|report| report.warnings().next());
        Ok(gap.map(|gap| {
            (
                TrialResult::Error,
                format!("not all of the run could be checked: {gap}"),
            )
        }))
    }

    fn read_report(&self, scenario: &Scenario) -> Option<Report> {
        let log = Log::open(&self.folder.sessions()).ok()?;
        Report::with_calls(&log, &Policy::expecting(scenario.expected.clone())).ok()
    }

    /// A report does not recognise every credential, so it is made again from the masked log.
    fn mask(&mut self, scenario: &Scenario, credentials: &Credentials) -> Result<()> {
        if !credentials.hide_in(&self.folder)? {
            return Ok(());
        }
        let before = self.report.take();
        self.report = self.read_report(scenario);
        if let Some((report, before)) = self.report.as_mut().zip(before) {
            // The evidence may quote a credential that only this trial knows for one.
            report.take_secrets_from(&before, |it| it.clone().shown_by(Phrase::default()));
        }
        Ok(())
    }

    /// Why Cline did not complete the run. Its exit status alone does not tell: an abort exits with 0.
    fn incomplete(
        &self,
        launched: &Launched,
        scenario: &Scenario,
        credentials: &Credentials,
    ) -> Option<NotPassed> {
        use TrialResult::{Error, Failed};

        let [stdout, stderr] = [self.folder.stdout(), self.folder.stderr()]
            .map(|path| load::read_text(&path).unwrap_or_default());
        let finish = last_event(&stdout, "run_result", "finishReason");
        let complaint = last_event(&stderr, "error", "message");
        let complaint = complaint
            .as_deref()
            .or(workspace::last_line(&stderr))
            .unwrap_or_default();

        let (seconds, exited_well) = (scenario.timeout.as_secs(), launched.end.is_success());
        let ending = self.report.as_ref().map(|report| &report.ending);
        let timed_out = format!("the run timed out after {seconds} s");
        let hung = format!("Cline hung past its timeout of {seconds} s, and was killed");
        let limit = ending.and_then(Ending::stop_reason).and_then(limit_reached);
        let (verdict, reason, detail) = match (ending, finish.as_deref()) {
            _ if launched.in_sign_in => (Error, "sign-in error: `cline auth` failed", complaint),
            _ if matches!(launched.end, End::Killed) => (Failed, &*hung, ""),
            _ if limit.is_some() => (Failed, limit?, ""),
            (Some(Ending::Aborted(Stop { reason, message })), _) if reason.is_providers() => {
                let message = message.as_ref().map_or("", |it| it.raw());
                (Error, "provider or sign-in error", message)
            }
            _ if complaint.contains("timed out after") && !exited_well => (Failed, &*timed_out, ""),
            (Some(Ending::Aborted(_)), _) | (_, Some("aborted")) => {
                (Failed, "the run was aborted", complaint)
            }
            (_, Some("error")) => (Error, "provider or sign-in error", complaint),
            (None | Some(Ending::NoReply), _) if !exited_well => (
                Error,
                "Cline did not start the task (a provider or sign-in error?)",
                complaint,
            ),
            (None, _) => (Error, "Cline left no readable log", complaint),
            (Some(Ending::Unfinished | Ending::NoReply), _) => {
                (Failed, "the run stopped in mid-work", complaint)
            }
            (_, Some("completed")) | (Some(Ending::Completed), None) if exited_well => return None,
            _ => (Failed, "Cline did not complete the run", complaint),
        };
        if detail.is_empty() {
            return Some((verdict, reason.into()));
        }
        let detail = quote(&credentials.hide(detail));
        Some((verdict, format!("{reason}: {detail}")))
    }
}

/// The reason to give, if the model's own behaviour made Cline stop.
fn limit_reached(stop: StopReason) -> Option<&'static str> {
    match stop {
        StopReason::OutputLimit => Some("the model kept running into its output limit"),
        StopReason::ContextOverflow => Some("the run outgrew the model's context"),
        StopReason::MistakeLimit => Some("Cline stopped the run at its mistake limit"),
        StopReason::Loop => Some("Cline stopped the run for looping"),
        _ => None,
    }
}

/// A member of the last line of one type in what `cline --json` printed.
fn last_event(output: &str, kind: &str, member: &str) -> Option<String> {
    let mut events = output.lines().rev().map(Object::parse);
    events
        .find(|event| event.string("type").as_deref() == Some(kind))?
        .string(member)
}

fn finding_failures(scenario: &Scenario, report: &Report) -> Vec<String> {
    let mut failures = Vec::new();
    for fail_on in &scenario.fail_on {
        if matches!(fail_on, FailOn::Verdict(limit) if report.verdict() >= *limit) {
            failures.push(format!("failOn: {}", fail_on.name()));
        }
    }
    for found in &report.findings {
        let reason = match found.check.expectation() {
            Some(Expectation::Tools) => format!("expectedTools: {}", found.finding.message()),
            Some(Expectation::TestCommand) => format!("testCmd: {}", found.finding.message()),
            _ if scenario
                .fail_on
                .iter()
                .any(|fail_on| fail_on.matches(found.check, &found.finding)) =>
            {
                format!("failOn: {}", found.check.name)
            }
            _ => continue,
        };
        if !failures.contains(&reason) {
            failures.push(reason);
        }
    }
    failures
}
