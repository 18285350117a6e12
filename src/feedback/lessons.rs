//! The rules file. Cline's logs are the memory, and only the checks' fixed sentences go into it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, bail};
use rayon::prelude::*;

use super::own_file::{self, Owner, Syntax};
use super::{CLINE_FOLDER, GLOBAL_FOLDER, RULES_FOLDER, Scope};
use crate::checks::{Expectations, Reach};
use crate::load::Log;

use crate::report::{Detail, Report, Reported};
use crate::sessions::{self, Found, Machine};
use crate::words::shown;

pub const DEFAULT_MIN_RUNS: usize = 2;
const LATEST_SESSIONS: usize = 50;
const FILE_NAME: &str = "clinescope-lessons.md";

pub struct Lessons {
    pub sessions: usize,
    /// Most frequent first.
    sentences: Vec<&'static str>,
}

pub enum Stored {
    Written,
    Unchanged,
    Removed,
    Absent,
}

impl Lessons {
    pub fn learn(scope: &Scope, machine: &Machine, min_runs: usize) -> Self {
        let in_scope = |found: &Found| match scope {
            Scope::Project(folder) => found.ran_in(folder),
            Scope::Global => true,
        };
        let latest: Vec<Found> = sessions::list(&machine.roots())
            .into_iter()
            .filter(in_scope)
            .take(LATEST_SESSIONS)
            .collect();
        let teachable = |found: &Found| {
            let report = Report::new(
                &Log::open(&found.path).ok()?,
                &Expectations::default(),
                Detail::WithoutCalls,
            )
            .ok()?;
            Some(report.findings.iter().flat_map(lessons_in).collect())
        };
        let runs: Vec<BTreeSet<&str>> = latest.par_iter().filter_map(teachable).collect();
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        runs.iter()
            .flatten()
            .for_each(|sentence| *counts.entry(sentence).or_default() += 1);
        let mut sentences: Vec<&str> = counts
            .keys()
            .copied()
            .filter(|it| counts[it] >= min_runs)
            .collect();
        sentences.sort_by_key(|sentence| Reverse(counts[sentence]));
        Self {
            sessions: runs.len(),
            sentences,
        }
    }

    /// `None` when there is nothing to say.
    pub fn text(&self) -> Option<String> {
        let lessons: String = self
            .sentences
            .iter()
            .map(|sentence| format!("- {sentence}\n"))
            .collect();
        let body = format!(
            "# Lessons from clinescope\n\nEarlier runs went wrong where they broke these rules.\n\n{lessons}\n"
        );
        (!self.sentences.is_empty()).then(|| own_file::sealed(&body, Syntax::Markdown))
    }

    pub fn store(&self, scope: &Scope, machine: &Machine) -> Result<Stored> {
        let path = path(scope, machine);
        Ok(match (own_file::owner(&path), self.text()) {
            (Owner::User | Owner::UsThenUser, _) => {
                bail!(
                    "{} holds text of your own, so it was left alone; move your text elsewhere and delete the file",
                    shown(&path)
                )
            }
            (Owner::Nobody, None) => Stored::Absent,
            (Owner::Us(_), None) => own_file::remove(&path).map(|()| Stored::Removed)?,
            (Owner::Us(old), Some(new)) if old == new => Stored::Unchanged,
            (_, Some(new)) => {
                own_file::write(&path, &new, Syntax::Markdown).map(|()| Stored::Written)?
            }
        })
    }
}

/// The check's advice, and the finding's own. A note counts only where the check is one of notes.
fn lessons_in(found: &Reported) -> impl Iterator<Item = &'static str> {
    let is_teachable =
        found.check.reach != Reach::Report && found.finding.severity >= found.check.usual;
    let advice = found.advice().filter(|_| is_teachable);
    advice.into_iter().flat_map(|own| [found.check.advice, own])
}

pub fn path(scope: &Scope, machine: &Machine) -> PathBuf {
    let folder = match scope {
        Scope::Global => machine.home.join(GLOBAL_FOLDER).join("Rules"),
        Scope::Project(project) if project.join(RULES_FOLDER).is_file() => {
            project.join(CLINE_FOLDER).join("rules")
        }
        Scope::Project(project) => project.join(RULES_FOLDER),
    };
    folder.join(FILE_NAME)
}

/// Removes the file if it is wholly ours, and says whether it did.
pub fn remove(scope: &Scope, machine: &Machine) -> Result<bool> {
    let path = path(scope, machine);
    match own_file::owner(&path) {
        Owner::Us(_) => own_file::remove(&path).map(|()| true),
        _ => Ok(false),
    }
}
