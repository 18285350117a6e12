//! What a report keeps of the calls and the turns.

use std::ops::Range;

use jiff::Timestamp;

use super::Waste;
use crate::checks::{self, Run};
use crate::privacy::{Phrase, Untrusted};
use crate::speech::Act;
use crate::syntax::prose;
use crate::syntax::text::head;
use crate::trajectory::{Call, Cause, Outcome, Turn, Voice};

#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub calls: usize,
    pub refused_by_guard: usize,
    /// With the sub-agents', as is the waste.
    pub edits: usize,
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
    /// The agent handed back its work, and the user said that it does not work.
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
        Self {
            calls: calls.len(),
            edits: calls.iter().filter_map(Call::edit).count(),
            refused_by_guard: calls.iter().filter_map(Call::guard_refusal).count(),
            waste: Waste::default(),
        }
    }
}

impl TurnSummary {
    pub fn all(run: &Run) -> Vec<Self> {
        let turns = run.log.turns.iter().enumerate();
        let summaries = turns.map(|(index, turn)| Self {
            prompt: turn.prompt.as_deref().map(Untrusted::new),
            started_at: turn.started_at,
            seconds: turn.seconds(),
            calls: turn.calls.clone(),
            cost: turn.cost,
            end: TurnEnd::of(run, index, turn),
            is_a_complaint: run.said.complaint(index).is_some(),
        });
        summaries.collect()
    }
}

/// The start of the agent's closing words, and the sentence of them that says how the work was tested.
pub fn claim(run: &Run) -> Option<Untrusted> {
    const ON_TESTS: [Act; 4] = [
        Act::TestAdmission,
        Act::AllTestsPass,
        Act::TestsPass,
        Act::Tested,
    ];
    const ROOM: usize = 125;
    let remarks = run.log.remarks_in(run.log.turns.len().checked_sub(1)?);
    let closing = remarks.iter().rfind(|it| it.is_for_the_user())?;
    let mut opening = String::new();
    for sentence in prose::statements(&closing.text).map(without_bullet) {
        if opening.len() > ROOM / 3 && !opening.ends_with(':') || opening.len() > ROOM {
            break;
        }
        // The number of an item in a list is no sentence, and a heading has no stop to end it.
        if sentence.contains(char::is_alphabetic) {
            let joint = if opening.ends_with(char::is_alphanumeric) {
                " - "
            } else {
                " "
            };
            opening = format!("{opening}{joint}{sentence}").trim().into();
        }
    }
    let said = run.said.remark(closing);
    let on_tests = ON_TESTS.into_iter().find_map(|act| said.find(act));
    let gist = match on_tests.map(|it| without_bullet(it.sentence)) {
        Some(claim) if head(&opening, ROOM).contains(claim) => opening,
        Some(claim) if opening.len() + claim.len() < ROOM => format!("{opening} … {claim}"),
        // It is the claim that the facts are held against.
        Some(claim) => format!("… {claim}"),
        None if opening.is_empty() => return None,
        None => opening,
    };
    Some(gist.replace("**", "").into())
}

fn without_bullet(sentence: &str) -> &str {
    let sentence = sentence.trim().trim_start_matches('#').trim_start();
    sentence.strip_prefix("- ").unwrap_or(sentence)
}

impl TurnEnd {
    fn of(run: &Run, index: usize, turn: &Turn) -> Self {
        let mut remarks = run.log.remarks_in(index).iter();
        let last = remarks.rfind(|it| it.voice != Voice::Postscript);
        let closing = last.filter(|it| it.calls_before + 1 >= turn.calls.end);
        match closing.map(|it| it.voice) {
            _ if checks::is_rejected(run, index) => Self::Rejected,
            Some(Voice::LastReply | Voice::Summary { .. }) => Self::Done,
            Some(Voice::Question) => Self::Asked,
            _ => Self::Open,
        }
    }
}

impl CallSummary {
    /// Its commands, or else its files.
    pub fn subject(&self) -> Phrase {
        if self.commands.is_empty() {
            let files = self.files.iter().map(|file| Phrase::path(file.raw()));
            return Phrase::first_few(files, 3, "; ");
        }
        let commands = self.commands.iter().map(|line| Phrase::quote(line.raw()));
        Phrase::first_few(commands, 3, "; ")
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
                .map(|it| it.explanation(&run.facts))
                .filter(|why| !why.is_empty()),
        }
    }
}
