//! What a report keeps of the calls and the turns.

use std::ops::Range;

use jiff::Timestamp;

use super::Waste;
use crate::checks::{self, Run};
use crate::privacy::{Phrase, Untrusted};
use crate::trajectory::{Call, Cause, Outcome, Turn, Voice};

#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub calls: usize,
    pub edits: usize,
    pub failed_edits: usize,
    pub refused_by_guard: usize,
    /// With the sub-agents'.
    pub waste: Waste,
}

pub struct TurnSummary {
    pub prompt: Option<Untrusted>,
    pub started_at: Option<Timestamp>,
    pub seconds: Option<f64>,
    pub calls: Range<usize>,
    pub cost: Option<f64>,
    pub end: TurnEnd,
    /// Whether the prompt says or shows that earlier work is broken or not done.
    pub is_a_complaint: bool,
}

#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr, serde::Serialize)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[serde(into = "&str")]
pub enum TurnEnd {
    /// The agent handed back its work.
    Done,
    /// So it did, and the user said that it does not work.
    Rejected,
    Asked,
    /// The user spoke, or the log ends, before any of those.
    #[strum(serialize = "interrupted")]
    Open,
}

pub struct CallSummary {
    pub tool: Untrusted,
    pub outcome: Outcome,
    pub files: Vec<Untrusted>,
    pub commands: Vec<Untrusted>,
    pub error: Option<Untrusted>,
    pub turn: usize,
    pub time: Option<Timestamp>,
    pub cost: Option<f64>,
    pub cause: Option<Cause>,
    /// Why an edit failed, in words.
    pub why: Option<Phrase>,
}

impl Totals {
    pub fn of(calls: &[Call]) -> Self {
        let edits = || calls.iter().filter(|call| call.edit().is_some());
        Self {
            calls: calls.len(),
            edits: edits().count(),
            failed_edits: edits()
                .filter(|call| call.outcome == Outcome::Failed)
                .count(),
            refused_by_guard: calls.iter().filter_map(Call::guard_refusal).count(),
            waste: Waste::default(),
        }
    }
}

impl TurnSummary {
    pub fn all(run: &Run) -> Vec<Self> {
        let summary = |(index, turn): (usize, &Turn)| {
            let last_words = run
                .log
                .remarks_in(index)
                .iter()
                .rfind(|it| it.voice != Voice::Postscript);
            let end = match last_words
                .filter(|it| it.calls_before + 1 >= turn.calls.end)
                .map(|it| it.voice)
            {
                _ if checks::is_rejected(run, index) => TurnEnd::Rejected,
                Some(Voice::LastReply | Voice::Summary { .. }) => TurnEnd::Done,
                Some(Voice::Question) => TurnEnd::Asked,
                _ => TurnEnd::Open,
            };
            Self {
                prompt: turn.prompt.as_deref().map(Untrusted::new),
                started_at: turn.started_at,
                seconds: turn.seconds(),
                calls: turn.calls.clone(),
                cost: turn.cost,
                end,
                is_a_complaint: run.said.complaint(index).is_some(),
            }
        };
        run.log.turns.iter().enumerate().map(summary).collect()
    }
}

impl CallSummary {
    /// Its commands, or else its files.
    pub fn subject(&self) -> Phrase {
        match &self.commands[..] {
            [] => Phrase::first_few(
                self.files.iter().map(|file| Phrase::path(file.raw())),
                3,
                "; ",
            ),
            commands => Phrase::first_few(
                commands.iter().map(|line| Phrase::quote(line.raw())),
                3,
                "; ",
            ),
        }
    }

    pub fn new(run: &Run, index: usize) -> Self {
        let call = &run.log.calls[index];
        let diagnosis = run.facts.diagnosis(index);
        let commands = call.commands_asked_for().iter();
        Self {
            tool: Untrusted::new(&call.tool),
            outcome: call.outcome,
            files: call
                .files()
                .iter()
                .map(|file| Untrusted::new(&file.spelling))
                .collect(),
            commands: commands
                .map(|command| Untrusted::new(&command.line))
                .collect(),
            error: call.error.clone(),
            turn: call.turn,
            time: run.log.time_of(index),
            cost: run.log.cost_of(index),
            cause: diagnosis.and_then(|it| it.cause),
            why: diagnosis
                .map(|it| it.explanation())
                .filter(|why| !why.is_empty()),
        }
    }
}
