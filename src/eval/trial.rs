//! One trial: a fresh workspace, a run of Cline, and the verdict on both.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result};

use super::cline::{self, Cline, Ran};
use super::folder::Folder;
use super::process::End;
use super::scenario::Scenario;
use crate::checks::Expectation;
use crate::load::{self, Log};
use crate::policy::Policy;
use crate::report::{Detail, Report};
use crate::trajectory::{Ending, Stop, StopReason};
use crate::words::shown;
use crate::words::{quote, quote_path};

pub struct Trial {
    /// From 1.
    pub number: usize,
    pub verdict: TrialResult,
    /// Why it did not pass.
    pub reason: Option<String>,
    pub folder: Folder,
    pub report: Option<Report>,
    pub seconds: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum TrialResult {
    Passed,
    /// The model's own failure.
    Failed,
    /// The provider, the sign-in or Cline itself gave the model no chance.
    Error,
}

impl TrialResult {
    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Error => "error",
        }
    }
}

/// `None` if the user interrupted it.
pub fn run(
    cline: &Cline,
    scenario: &Scenario,
    model: Option<&str>,
    number: usize,
    folder: Folder,
) -> Option<Trial> {
    let started = Instant::now();
    let (report, failure) = match attempt(cline, scenario, model, &folder) {
        Ok(judged) => judged?,
        Err(error) => (
            None,
            Some((TrialResult::Error, format!("could not run: {error:#}"))),
        ),
    };
    let (verdict, reason) = failure.map_or((TrialResult::Passed, None), |(verdict, reason)| {
        (verdict, Some(reason))
    });
    Some(Trial {
        number,
        verdict,
        reason,
        folder,
        report,
        seconds: started.elapsed().as_secs_f64(),
    })
}

type Failure = (TrialResult, String);

fn attempt(
    cline: &Cline,
    scenario: &Scenario,
    model: Option<&str>,
    folder: &Folder,
) -> Result<Option<(Option<Report>, Option<Failure>)>> {
    std::fs::create_dir_all(folder.workspace())?;
    copy_template(&scenario.template, &folder.workspace())
        .with_context(|| shown(&scenario.template))?;
    let ran = cline.run(scenario, model, folder)?;
    let mut unmet = unmet_by_files(scenario, &folder.workspace());
    ran.secrets.scrub(&folder.0)?;
    if let End::Interrupted = ran.end {
        return Ok(None);
    }

    let report = Log::open(&folder.sessions())
        .and_then(|log| {
            Report::new(
                &log,
                &Policy::expecting(scenario.expected.clone()),
                Detail::WithCalls,
            )
        })
        .ok();
    unmet.extend(
        report
            .iter()
            .flat_map(|report| unmet_by_findings(scenario, report)),
    );
    let failure = incomplete(&ran, scenario, folder, report.as_ref())
        .or((!unmet.is_empty()).then(|| (TrialResult::Failed, unmet.join("; "))));
    Ok(Some((report, failure)))
}

/// Links are copied as what they point to, so that the agent cannot write through one.
fn copy_template(template: &Path, workspace: &Path) -> Result<()> {
    if !template.exists() {
        return Ok(());
    }
    for entry in walkdir::WalkDir::new(template)
        .follow_links(true)
        .min_depth(1)
    {
        let entry = entry?;
        let copy = workspace.join(entry.path().strip_prefix(template)?);
        if entry.file_type().is_dir() {
            std::fs::create_dir(copy)?;
        } else if entry.file_type().is_file() {
            std::fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}

fn unmet_by_files(scenario: &Scenario, workspace: &Path) -> Vec<String> {
    let root = workspace.canonicalize().unwrap_or(workspace.into());
    // A link that leads out of the workspace is not the file that was asked for.
    let find = |file: &str| {
        workspace
            .join(file)
            .canonicalize()
            .ok()
            .filter(|path| path.starts_with(&root))
    };
    let missing = scenario
        .expected_files
        .iter()
        .filter(|file| find(file).is_none());
    let missing = missing.map(|file| format!("expectedFiles: {} does not exist", quote_path(file)));
    let lacking = scenario.expected_content.iter().filter_map(|content| {
        let fault = match find(&content.file)
            .filter(|path| path.is_file())
            .and_then(|path| load::read_text(&path).ok())
        {
            Some(text) if text.contains(&content.contains) => return None,
            Some(_) => format!("does not contain {}", quote(&content.contains)),
            None => "does not exist".into(),
        };
        Some(format!(
            "expectedContent: {} {fault}",
            quote_path(&content.file)
        ))
    });
    missing.chain(lacking).collect()
}

fn unmet_by_findings(scenario: &Scenario, report: &Report) -> Vec<String> {
    let mut unmet = Vec::new();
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
        if !unmet.contains(&reason) {
            unmet.push(reason);
        }
    }
    unmet
}

/// Why Cline did not complete the run. Its exit status alone does not tell: an abort exits with 0.
fn incomplete(
    ran: &Ran,
    scenario: &Scenario,
    folder: &Folder,
    report: Option<&Report>,
) -> Option<Failure> {
    let [stdout, stderr] =
        [folder.stdout(), folder.stderr()].map(|path| load::read_text(&path).unwrap_or_default());
    let finish = cline::last_event(&stdout, "run_result", "finishReason");
    let last_line = || {
        stderr
            .lines()
            .rfind(|line| !line.trim().is_empty())
            .map(str::to_owned)
    };
    let message = cline::last_event(&stderr, "error", "message")
        .or_else(last_line)
        .unwrap_or_default();
    let said = |what: &str| {
        if message.is_empty() {
            what.to_owned()
        } else {
            format!("{what}: {}", quote(&message))
        }
    };
    let seconds = scenario.timeout.as_secs();
    let ending = report.map(|report| &report.ending);
    let stop = ending.and_then(Ending::stop_reason);
    let exited_well = ran.end.is_success();
    Some(match (ending, finish.as_deref()) {
        _ if ran.in_sign_in => (
            TrialResult::Error,
            said("sign-in error: `cline auth` failed"),
        ),
        _ if matches!(ran.end, End::Killed) => (
            TrialResult::Failed,
            format!("Cline hung past its timeout of {seconds} s, and was killed"),
        ),
        _ if stop == Some(StopReason::OutputLimit) => (
            TrialResult::Failed,
            "the model kept running into its output limit".into(),
        ),
        _ if stop == Some(StopReason::ContextOverflow) => (
            TrialResult::Failed,
            "the run outgrew the model's context".into(),
        ),
        (Some(Ending::Aborted(Stop { reason, message })), _) if reason.is_providers() => {
            let message = message.clone().unwrap_or_default().quoted();
            (
                TrialResult::Error,
                format!("provider or sign-in error: {message}"),
            )
        }
        _ if stop == Some(StopReason::MistakeLimit) => (
            TrialResult::Failed,
            "Cline stopped the run at its mistake limit".into(),
        ),
        _ if stop == Some(StopReason::Loop) => (
            TrialResult::Failed,
            "Cline stopped the run for looping".into(),
        ),
        _ if message.contains("timed out after") && !exited_well => (
            TrialResult::Failed,
            format!("the run timed out after {seconds} s"),
        ),
        _ if stop == Some(StopReason::Cancelled) || finish.as_deref() == Some("aborted") => {
            (TrialResult::Failed, said("the run was aborted"))
        }
        (_, Some("error")) => (TrialResult::Error, said("provider or sign-in error")),
        (None | Some(Ending::NoReply), _) if !exited_well => (
            TrialResult::Error,
            said("Cline did not start the task (a provider or sign-in error?)"),
        ),
        (None, _) => (TrialResult::Error, said("Cline left no readable log")),
        (_, None | Some("completed")) if exited_well => return None,
        _ => (TrialResult::Failed, said("Cline did not complete the run")),
    })
}
