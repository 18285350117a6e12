//! `clinescope compare`: runs side by side.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use super::Exit;
use super::log_argument;
use super::options::{ConfigFlags, ExpectedFlags, Format};
use super::output::{self, Progress};
use crate::analysis::corpus::{self, Label};
use crate::analysis::{Attempt, Report};
use crate::load::{self, Log};
use crate::policy::Policy;
use crate::render::{self, compare::Row};

#[derive(clap::Args)]
#[command(after_help = "Exit codes: 0; 2 if a log could not be read (the other rows still print).")]
pub struct CompareArgs {
    /// Log files, session ids, or folders, of which every log is compared
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// A corpus manifest, for each log's `display` name and `expected_tools`
    #[arg(long, value_name = "MANIFEST")]
    labels: Option<PathBuf>,
    /// The form of the table
    #[arg(long, aliases = ["f", "fo", "for"], default_value = "text", value_parser = Format::with(&[]))]
    format: Format,
    /// The Python tool's flag for the table that is always printed here
    #[arg(long, hide = true)]
    details: bool,
    #[command(flatten)]
    expected: ExpectedFlags,
    #[command(flatten)]
    config: ConfigFlags,
}

pub fn run(args: CompareArgs) -> Result<Exit> {
    let policies = args
        .config
        .under(Policy::expecting(args.expected.resolve()?))?;
    let entries = match &args.labels {
        Some(manifest) => corpus::read(manifest)?,
        None => Vec::new(),
    };
    let labels: HashMap<_, _> = entries
        .iter()
        .filter_map(|entry| Some((entry.log.canonicalize().ok()?, &entry.label)))
        .collect();
    let paths = log_argument::with_folders_opened(args.logs)?;
    let mut logs = Vec::new();
    for path in &paths {
        let label = path.canonicalize().ok().and_then(|it| labels.get(&it));
        logs.push((path.as_path(), label.copied()));
    }

    let (mut names, mut runs, mut unreadable) = (Vec::new(), Vec::new(), Vec::new());
    for (name, attempt) in score_all(&logs, policies.named(), log_argument::open) {
        match attempt {
            Ok(report) => {
                names.push(name);
                runs.push(report);
            }
            Err(log) => unreadable.push(log),
        }
    }
    let rows: Vec<Row> = names
        .into_iter()
        .zip(&runs)
        .map(|(name, report)| Row { name, report })
        .collect();
    args.format.print(
        || render::compare::page(&rows),
        || render::json::runs(&runs, &unreadable, None),
    )?;
    Ok(if unreadable.is_empty() {
        Exit::Success
    } else {
        Exit::Trouble
    })
}

/// Each log's name and report, in the order given. Says on standard error what could not be read.
pub fn score_all(
    logs: &[(&Path, Option<&Label>)],
    policy: &Policy,
    open: fn(&Path) -> Result<Log>,
) -> Vec<(String, Attempt)> {
    let progress = Progress::new(logs.len());
    let score = |&(log, label): &(&Path, Option<&Label>)| {
        let mut policy = policy.clone();
        if let Some(tools) = label.and_then(|label| label.expected_tools.as_ref()) {
            policy.expected.tools = tools.iter().cloned().collect();
        }
        let attempt = Report::attempt(log, open(log), &policy);
        progress.advance();
        let name = label.and_then(|label| label.display.clone());
        (name.unwrap_or_else(|| load::id_from_path(log)), attempt)
    };
    let scored: Vec<_> = logs.par_iter().map(score).collect();
    drop(progress);
    for (_, attempt) in &scored {
        match attempt {
            Ok(report) => output::warn_of_unread_parts(report),
            Err(log) => output::error(&log.error),
        }
    }
    scored
}
