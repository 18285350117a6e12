//! The rules file. Cline's logs are the memory, and only the checks' fixed sentences go into it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use jiff::Timestamp;
use rayon::prelude::*;

use super::own_file::{self, Language, Owner};
use super::records::{self, Records};
use super::{CLINE_FOLDER, RULES_FOLDER, Scope};
use crate::analysis::{Report, Reported, copies};
use crate::checks::Reach;
use crate::load::Log;
use crate::policy::Policy;
use crate::privacy::shown;
use crate::sessions::{self, Machine};

pub const DEFAULT_MIN_RUNS: usize = 2;
pub(super) const FILE_NAME: &str = "clinescope-lessons.md";
const LATEST_SESSIONS: usize = 50;

/// What the latest sessions of a scope have to teach.
pub struct Lessons<'a> {
    scope: &'a Scope,
    machine: &'a Machine,
    runs: Vec<RunLessons>,
}

struct RunLessons {
    started_at: Option<Timestamp>,
    sentences: BTreeSet<&'static str>,
}

/// When each sentence was first written, in milliseconds.
type FirstWritten = BTreeMap<String, i64>;

/// How often a lesson's problem occurred, before and since it was written.
pub struct Effect {
    pub lesson: String,
    pub before: Occurrences,
    pub since: Occurrences,
}

#[derive(Default)]
pub struct Occurrences {
    pub with_problem: usize,
    pub runs: usize,
}

pub enum Stored {
    Written,
    Unchanged,
    Removed,
    Absent,
}

impl<'a> Lessons<'a> {
    pub fn learn(scope: &'a Scope, machine: &'a Machine) -> Self {
        let roots = machine.roots();
        let (logs, policy) = match scope {
            Scope::Project(folder) => (
                sessions::latest_in(&roots, folder, LATEST_SESSIONS),
                Policy::of_folder(folder).unwrap_or_default(),
            ),
            Scope::Global => {
                let latest = sessions::list(&roots).into_iter().take(LATEST_SESSIONS);
                (latest.map(|found| found.path).collect(), Policy::default())
            }
        };
        let mut reports: Vec<Report> = logs
            .par_iter()
            .filter_map(|log| Report::of(&Log::open(log).ok()?, &policy).ok())
            .collect();
        copies::count_once(&mut reports);
        let runs = reports.iter().map(|report| RunLessons {
            started_at: report.session.started_at,
            sentences: report.findings.iter().flat_map(lessons_in).collect(),
        });
        Self {
            scope,
            machine,
            runs: runs.collect(),
        }
    }

    pub fn sessions(&self) -> usize {
        self.runs.len()
    }

    /// Most frequent first. `None` when there is nothing to say.
    pub fn text(&self, min_runs: usize) -> Option<String> {
        let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
        for sentence in self.runs.iter().flat_map(|run| &run.sentences) {
            *counts.entry(sentence).or_default() += 1;
        }
        let mut recurring: Vec<_> = counts
            .into_iter()
            .filter(|&(_, runs)| runs >= min_runs)
            .collect();
        if recurring.is_empty() {
            return None;
        }
        recurring.sort_by_key(|&(_, runs)| Reverse(runs));
        let lessons: String = recurring
            .iter()
            .map(|(sentence, _)| format!("- {sentence}\n"))
            .collect();
        let body = format!(
            "# Lessons from clinescope\n\nEarlier runs went wrong where they broke these rules.\n\n{lessons}\n"
        );
        Some(own_file::sealed(&body, Language::Markdown))
    }

    pub fn store(&self, path: &Path, min_runs: usize) -> Result<Stored> {
        let records = Records::of(self.scope, self.machine);
        let _lock = records.lock();
        Ok(match (own_file::owner(path), self.text(min_runs)) {
            (Owner::User | Owner::EditedByUser, _) => bail!(
                "{} holds text of your own, so it was left alone; move your text elsewhere and delete the file",
                shown(path)
            ),
            (Owner::Nobody, None) => Stored::Absent,
            (Owner::Us(_), None) => own_file::remove(path).map(|()| Stored::Removed)?,
            (Owner::Us(old), Some(new)) if old == new => Stored::Unchanged,
            (_, Some(new)) => {
                let (known, now) = (self.first_written(path), Timestamp::now().as_millisecond());
                own_file::write(path, &new, Language::Markdown)?;
                records.write(&record_name(path), &dated(&new, &known, now));
                Stored::Written
            }
        })
    }

    /// For each lesson in the stored file.
    pub fn effects(&self, path: &Path) -> Vec<Effect> {
        let mut effects = Vec::new();
        for (lesson, written) in self.first_written(path) {
            let (mut before, mut since) = <(Occurrences, Occurrences)>::default();
            for run in &self.runs {
                let is_later = run
                    .started_at
                    .is_some_and(|it| it.as_millisecond() > written);
                let side = if is_later { &mut since } else { &mut before };
                side.runs += 1;
                side.with_problem += usize::from(run.sentences.contains(&*lesson));
            }
            effects.push(Effect {
                lesson,
                before,
                since,
            });
        }
        effects
    }

    /// A sentence with no record is as old as the file.
    fn first_written(&self, path: &Path) -> FirstWritten {
        let Owner::Us(text) = own_file::owner(path) else {
            return FirstWritten::new();
        };
        let modified = path.metadata().and_then(|file| file.modified()).ok();
        let modified: Timestamp = modified
            .and_then(|it| it.try_into().ok())
            .unwrap_or_default();
        let known: FirstWritten = Records::of(self.scope, self.machine)
            .read(&record_name(path))
            .unwrap_or_default();
        dated(&text, &known, modified.as_millisecond())
    }
}

/// Each lesson in a file's text, with its known date or else the default.
fn dated(text: &str, known: &FirstWritten, default: i64) -> FirstWritten {
    let lessons = text.lines().filter_map(|line| line.strip_prefix("- "));
    lessons
        .map(|it| (it.to_owned(), known.get(it).copied().unwrap_or(default)))
        .collect()
}

fn record_name(path: &Path) -> String {
    format!("lessons-{}", records::key(path))
}

/// The check's advice, and the finding's own. A note counts only if its check usually gives notes.
fn lessons_in(found: &Reported) -> Vec<&'static str> {
    let is_teachable =
        found.check.reach != Reach::Report && found.finding.severity >= found.check.usual;
    match found.advice() {
        Some(own) if is_teachable => vec![found.check.advice, own],
        _ => Vec::new(),
    }
}

/// One file, or two where the CLI and the extension look in different places.
pub fn paths(scope: &Scope, machine: &Machine) -> Vec<PathBuf> {
    let folders = match scope {
        Scope::Global => machine
            .global_folders()
            .iter()
            .map(|it| it.join("Rules"))
            .collect(),
        Scope::Project(project) if project.join(RULES_FOLDER).is_file() => {
            vec![project.join(CLINE_FOLDER).join("rules")]
        }
        Scope::Project(project) => vec![project.join(RULES_FOLDER)],
    };
    folders.iter().map(|it| it.join(FILE_NAME)).collect()
}
