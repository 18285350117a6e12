//! What a run did beyond files.

use super::Moment;
use super::execution::{Execution, Fate};
use crate::syntax::failure;
use crate::syntax::shell::Step;
use crate::trajectory::Command;

pub struct Effect<'a> {
    pub kind: EffectKind,
    pub moment: Moment,
    pub command: &'a Command<'a>,
    pub step: &'a Step,
    pub outcome: EffectOutcome,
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

pub(super) fn all<'a>(executions: &[Execution<'a>]) -> Vec<Effect<'a>> {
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
                (_, EffectKind::Commit | EffectKind::Push) => EffectOutcome::Unknown,
                _ => *by_output.get_or_insert_with(|| outcome_by_output(execution.command)),
            };
            effects.push(Effect {
                kind,
                moment: execution.moment_of(at),
                command: execution.command,
                step,
                outcome,
            });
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
