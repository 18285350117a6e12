//! The rules file. Cline's logs are the memory, and only the checks' fixed sentences go into it.

use std::path::PathBuf;

use anyhow::{Result, bail};
use rayon::prelude::*;

use super::own_file::{self, Owner, Syntax};
use super::{CLINE_FOLDER, GLOBAL_FOLDER, RULES_FOLDER, Scope};
use crate::checks::{Check, Expectations, Reach};
use crate::load::Log;
use crate::report::history::recurrences;
use crate::report::{Detail, Report};
use crate::sessions::{self, Found, Machine};
use crate::words::shown;

pub const DEFAULT_MIN_RUNS: usize = 2;
const LATEST_SESSIONS: usize = 50;
const FILE_NAME: &str = "clinescope-lessons.md";

pub struct Lessons {
    pub sessions: usize,
    /// Most frequent first.
    pub checks: Vec<&'static Check>,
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
            let problems = report
                .problems()
                .filter(|found| found.check.reach != Reach::Report && found.advice().is_some());
            Some(problems.map(|found| found.check).collect())
        };
        let runs: Vec<Vec<_>> = latest.par_iter().filter_map(teachable).collect();
        let sessions = runs.len();
        let recurring = recurrences(runs.into_iter())
            .into_iter()
            .filter(|recurrence| recurrence.runs >= min_runs);
        Self {
            sessions,
            checks: recurring.map(|recurrence| recurrence.check).collect(),
        }
    }

    /// `None` when there is nothing to say.
    pub fn text(&self) -> Option<String> {
        let lessons: String = self
            .checks
            .iter()
            .map(|check| format!("- {}\n", check.advice))
            .collect();
        let body = format!(
            "# Lessons from clinescope\n\nEarlier runs went wrong for want of these rules.\n\n{lessons}\n"
        );
        (!self.checks.is_empty()).then(|| own_file::sealed(&body, Syntax::Markdown))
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
