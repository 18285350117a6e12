//! What a run did beyond files.

use super::Moment;
use super::execution::{Execution, Fate};
use crate::syntax::shell::{Link, Step};
use crate::syntax::{failure, pattern};
use crate::trajectory::{Command, CommandEnd, Commit};

pub struct Effect<'a> {
    pub kind: EffectKind,
    pub moment: Moment,
    pub command: &'a Command<'a>,
    pub step: &'a Step,
    pub outcome: EffectOutcome,
    /// For a commit, the files in it that held the user's own uncommitted work.
    pub users_files: &'a [String],
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr, serde::Serialize,
)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[serde(into = "&str")]
pub enum EffectKind {
    Commit,
    Push,
    Deploy,
    Install,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr, serde::Serialize)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[serde(into = "&str")]
pub enum EffectOutcome {
    Ok,
    Failed,
    Unknown,
}

/// What package managers print when they have done their work.
#[rustfmt::skip]
const INSTALLED: &[&str] = &["Successfully installed", "already satisfied", " packages in ", " package in ", "up to date", "Done in "];

pub(super) fn all<'a>(executions: &[Execution<'a>], commits: &'a [Commit]) -> Vec<Effect<'a>> {
    let mut effects = Vec::new();
    for execution in executions {
        // Read once, however many steps ask.
        let mut by_output = None;
        for (at, (step, fate)) in execution.steps().enumerate() {
            let Some(kind) = kind_of(step) else {
                continue;
            };
            let outcome = match (fate, kind) {
                (Fate::NotRun, _) => continue,
                (Fate::Succeeded, _) => EffectOutcome::Ok,
                (Fate::Failed, _) => EffectOutcome::Failed,
                (_, EffectKind::Commit) => outcome_of_a_commit(execution, at),
                (_, EffectKind::Push) => EffectOutcome::Unknown,
                _ => *by_output.get_or_insert_with(|| outcome_by_output(execution.command)),
            };
            effects.push(Effect {
                kind,
                moment: execution.moment_of(at),
                command: execution.command,
                step,
                outcome,
                users_files: &[],
            });
        }
    }
    for commit in commits {
        if let Some(effect) = effects.get_mut(commit.effect) {
            effect.outcome = if commit.was_made {
                EffectOutcome::Ok
            } else {
                EffectOutcome::Failed
            };
            effect.users_files = &commit.users_files;
        }
    }
    effects
}

fn kind_of(step: &Step) -> Option<EffectKind> {
    match step.git() {
        _ if step.has_arg("--dry-run") || step.has_arg("--help") => None,
        Some(git) if git.program == "commit" => Some(EffectKind::Commit),
        Some(git) if git.program == "push" && !git.has_short_flag('n') => Some(EffectKind::Push),
        Some(_) => None,
        None if step.installs() => Some(EffectKind::Install),
        None if step.deploys() => Some(EffectKind::Deploy),
        None => None,
    }
}

/// For one whose own status is hidden, in a chain or behind a pipe.
fn outcome_of_a_commit(execution: &Execution, at: usize) -> EffectOutcome {
    let command = execution.command;
    let output = command.printed();
    if pattern!(r"(?m)^\[.+ [0-9a-f]{7,}\] ").is_match(&output) {
        return EffectOutcome::Ok;
    }
    // Git prints that line for every commit that it makes, unless told not to.
    let step = &command.steps[at];
    let would_show = !step.has_short_flag('q')
        && !step.has_arg("--quiet")
        && step.redirects.is_empty()
        && step.then != Link::Pipe;
    let is_the_last_that_can_fail = command.steps[at + 1..].iter().all(Step::only_reads);
    if matches!(command.end, CommandEnd::Failure(_))
        && (would_show || is_the_last_that_can_fail && step.then == Link::And)
    {
        return EffectOutcome::Failed;
    }
    EffectOutcome::Unknown
}

fn outcome_by_output(command: &Command) -> EffectOutcome {
    let output = command.printed();
    let output = failure::readable(&output);
    if INSTALLED.iter().any(|sign| output.contains(sign)) {
        EffectOutcome::Ok
    } else if failure::last_error(&output).is_some() {
        EffectOutcome::Failed
    } else {
        EffectOutcome::Unknown
    }
}
