//! Runs every check on a session, and draws conclusions from one report or many.
//!
//! A report owns its data, so the log can be dropped, and all text in it is safe to print.

pub mod corpus;
pub mod gate;
pub mod history;

use std::path::Path;

use anyhow::Result;

use crate::checks::{self, Blame, Cell, Check, Expectations, Finding, Reading, Run, Severity};
use crate::load::{self, Log};
use crate::trajectory::{Call, Ending, Outcome, Session, Trajectory};
use crate::words::{shorten, shorten_start};

pub struct Report {
    /// Its usage includes the sub-agents'.
    pub session: Session,
    pub ending: Ending,
    pub totals: Totals,
    /// Present if asked for.
    pub calls: Option<Vec<CallSummary>>,
    pub readings: Vec<(&'static Check, Reading)>,
    pub findings: Vec<Reported>,
    pub subagents: Vec<Subagent>,
    /// The errors of sub-agents' logs that could not be read.
    pub unread: Vec<String>,
}

#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub calls: usize,
    pub edits: usize,
    pub failed_edits: usize,
}

pub struct CallSummary {
    pub tool: String,
    pub outcome: Outcome,
    pub files: Vec<String>,
    pub commands: Vec<String>,
    pub error: Option<String>,
}

pub struct Reported {
    pub check: &'static Check,
    /// Absent for the log that was named.
    pub agent: Option<String>,
    pub finding: Finding,
}

pub struct Subagent {
    pub agent: String,
    pub path: String,
}

/// A log that gave no report.
pub struct Unreadable {
    pub path: String,
    pub error: String,
}

pub type Attempt = Result<Report, Unreadable>;

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    WithCalls,
    WithoutCalls,
}

impl Report {
    pub fn new(log: &Log, expected: &Expectations, detail: Detail) -> Result<Self> {
        let lead = log.trajectory(None)?;
        let mut unread = Vec::new();
        let mut note_unread = |error: anyhow::Error| unread.push(format!("{error:#}"));
        let paths = log.subagent_paths(&lead);
        let logs: Vec<Log> = paths
            .iter()
            .filter_map(|path| Log::open(path).map_err(&mut note_unread).ok())
            .collect();
        let others: Vec<_> = logs
            .iter()
            .filter_map(|log| {
                log.trajectory(lead.session.workspace.as_deref())
                    .map_err(&mut note_unread)
                    .ok()
            })
            .collect();
        let mut agents: Vec<Trajectory> = [lead].into_iter().chain(others).collect();
        if agents.len() > 1 {
            Trajectory::link(&mut agents);
        }

        let mut report = Self {
            unread,
            ..Self::of_one(&agents[0], expected, detail)
        };
        for other in &agents[1..] {
            // What the user expects is expected of the run as a whole.
            report.add_subagent(Self::of_one(
                other,
                &Expectations::default(),
                Detail::WithoutCalls,
            ));
        }
        Ok(report)
    }

    pub fn attempt(
        path: &Path,
        log: Result<Log>,
        expected: &Expectations,
        detail: Detail,
    ) -> Attempt {
        log.and_then(|log| Self::new(&log, expected, detail))
            .map_err(|error| Unreadable {
                path: load::shown(path),
                error: format!("{error:#}"),
            })
    }

    fn of_one(trajectory: &Trajectory, expected: &Expectations, detail: Detail) -> Self {
        let run = Run::new(trajectory, expected);
        let (mut readings, mut findings) = (Vec::new(), Vec::new());
        for &check in checks::ALL {
            let assessment = check.assess(&run);
            readings.extend(assessment.reading.map(|reading| (check, reading)));
            findings.extend(assessment.findings.into_iter().map(|finding| Reported {
                check,
                agent: None,
                finding,
            }));
        }
        let failed_edits = run
            .edits()
            .filter(|(_, call, _)| call.outcome == Outcome::Failed)
            .count();
        Self {
            session: printable(&run.session),
            ending: run.ending.clone(),
            totals: Totals {
                calls: run.calls.len(),
                edits: run.edits().count(),
                failed_edits,
            },
            calls: (detail == Detail::WithCalls)
                .then(|| run.calls.iter().map(CallSummary::new).collect()),
            readings,
            findings,
            subagents: Vec::new(),
            unread: Vec::new(),
        }
    }

    fn add_subagent(&mut self, other: Self) {
        let agent = shorten(&load::id_from_path(&other.session.path), 100);
        self.session.usage = self.session.usage + other.session.usage;
        self.findings
            .extend(other.findings.into_iter().map(|found| Reported {
                agent: Some(agent.clone()),
                ..found
            }));
        self.subagents.push(Subagent {
            agent,
            path: load::shown(&other.session.path),
        });
    }

    pub fn cell(&self, check: &Check) -> Option<Cell> {
        self.readings
            .iter()
            .find(|(of, _)| *of == check)
            .map(|(_, reading)| reading.cell)
    }

    pub fn problems(&self) -> impl Iterator<Item = &Reported> {
        self.findings
            .iter()
            .filter(|found| found.finding.severity == Severity::Problem)
    }

    pub fn has_problem(&self) -> bool {
        self.problems().next().is_some()
    }

    /// The checks that found a problem, each once.
    pub fn failing_checks(&self) -> Vec<&'static Check> {
        checks::ALL
            .iter()
            .copied()
            .filter(|&check| self.problems().any(|found| found.check == check))
            .collect()
    }

    pub fn is_clean(&self) -> bool {
        self.totals.calls > 0 && self.findings.is_empty()
    }

    pub fn is_cut_off(&self) -> bool {
        self.ending == Ending::CutOff
    }

    /// What was not read.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let path = self.is_cut_off().then(|| load::shown(&self.session.path));
        let cut_off = path.map(|path| {
            format!("{path} is cut off in mid-write; it is scored up to its last whole message")
        });
        cut_off.into_iter().chain(
            self.unread
                .iter()
                .map(|error| format!("a sub-agent's log was left out: {error}")),
        )
    }
}

impl Reported {
    pub fn advice(&self) -> Option<&'static str> {
        (self.finding.blame == Blame::Agent).then_some(self.check.advice)
    }

    /// The line, for a list that mixes checks.
    pub fn named_line(&self) -> String {
        format!("{}: {}", self.check.name, self.line())
    }

    /// The message, then where to look.
    pub fn line(&self) -> String {
        let agent = self
            .agent
            .as_ref()
            .map(|agent| format!("sub-agent '{agent}'"));
        let place = Some(self.finding.place()).filter(|place| !place.is_empty());
        match agent
            .into_iter()
            .chain(place)
            .collect::<Vec<_>>()
            .join(", ")
            .as_str()
        {
            "" => self.finding.message(),
            place => format!("{} ({place})", self.finding.message()),
        }
    }
}

impl CallSummary {
    fn new(call: &Call) -> Self {
        Self {
            tool: shorten(&call.tool, 100),
            outcome: call.outcome,
            files: call
                .files()
                .iter()
                .map(|file| shorten_start(&file.spelling, 1000))
                .collect(),
            commands: call
                .commands_asked_for()
                .iter()
                .map(|command| shorten(&command.line, 100))
                .collect(),
            error: call.error.as_deref().map(|error| shorten(error, 300)),
        }
    }
}

/// The session with all that came from the log escaped.
fn printable(session: &Session) -> Session {
    let safe = |text: &Option<String>, max| text.as_deref().map(|text| shorten(text, max));
    Session {
        id: shorten(&session.id, 200),
        source: safe(&session.source, 60),
        title: safe(&session.title, 200),
        model: safe(&session.model, 100),
        workspace: safe(&session.workspace, 1000),
        ..session.clone()
    }
}
