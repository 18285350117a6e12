//! What a report keeps of the calls and the turns.

use std::ops::Range;

use jiff::Timestamp;

use crate::checks::Run;
use crate::trajectory::{Cause, Outcome, Turn};
use crate::words::{Phrase, Untrusted};

#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub calls: usize,
    pub edits: usize,
    pub failed_edits: usize,
}

pub struct TurnSummary {
    pub prompt: Option<Untrusted>,
    pub started_at: Option<Timestamp>,
    pub seconds: Option<f64>,
    pub calls: Range<usize>,
    pub cost: Option<f64>,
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
    pub fn new(run: &Run) -> Self {
        let failed = run
            .edits()
            .filter(|(_, call, _)| call.outcome == Outcome::Failed);
        Self {
            calls: run.calls.len(),
            edits: run.edits().count(),
            failed_edits: failed.count(),
        }
    }
}

impl TurnSummary {
    pub fn new(turn: &Turn) -> Self {
        Self {
            prompt: turn.prompt.as_deref().map(Untrusted::new),
            started_at: turn.started_at,
            seconds: turn.seconds(),
            calls: turn.calls.clone(),
            cost: turn.cost,
        }
    }
}

impl CallSummary {
    pub fn new(run: &Run, index: usize) -> Self {
        let call = &run.calls[index];
        let diagnosis = run.diagnosis(index);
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
            time: run.time_of(index),
            cost: run.cost_of(index),
            cause: diagnosis.as_ref().and_then(|it| it.cause),
            why: diagnosis
                .map(|it| it.explanation())
                .filter(|why| !why.is_empty()),
        }
    }
}
