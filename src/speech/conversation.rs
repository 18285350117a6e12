//! The messages of a run, each read once, and what they come to together.

use std::cell::OnceCell;
use std::ops::Range;

use foldhash::HashMap;

use super::{Act, Saying, Utterance};
use crate::syntax::failure;
use crate::syntax::likeness::likeness;
use crate::syntax::tally::Tally;
use crate::syntax::text::{contains_any, head};
use crate::trajectory::{Remark, Trajectory, Voice};

/// A complaint comes first. Further down lie pasted plans and reviews.
const OPENING_SENTENCES: usize = 5;
/// A pasted terminal session may take a while to reach its error.
const PASTE_CHARS: usize = 1500;
/// Shorter messages, such as "go on", are repeated with no complaint.
const MIN_REPEAT_BYTES: usize = 24;
/// Longer ones are pastes, which start alike.
const MAX_REPEAT_BYTES: usize = 400;
const REPEAT_LIKENESS: f64 = 0.8;
#[rustfmt::skip]
const SHELL_ERRORS: &[&str] = &[
    "command not found", "is not recognized as", "cannot find the path", "No such file or directory", "Uncaught ",
    "Failed to load resource", "net::ERR_", "Unhandled Runtime Error",
    // How the editor copies an entry of its list of problems.
    "\"startLineNumber\":",
];

pub struct Conversation<'a> {
    run: &'a Trajectory<'a>,
    prompts: Vec<OnceCell<Utterance<'a>>>,
    remarks: Vec<OnceCell<Utterance<'a>>>,
    complaints: OnceCell<Vec<Option<Complaint>>>,
    /// The first turn in which each request was made, and the first whose words we do not read.
    firsts: OnceCell<HashMap<Option<Act>, usize>>,
}

/// How a message says or shows that earlier work is broken or not done.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Complaint {
    Words,
    /// The words say "still", or say again what the last message said.
    Insistence,
    /// A pasted error, or the editor's.
    Error,
    Image,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Permission {
    /// We read the user's words, and found no such request.
    NotFound,
    /// The user wrote in a language that we do not read.
    Unknown,
    Given,
}

impl<'a> Conversation<'a> {
    pub fn new(run: &'a Trajectory<'a>) -> Self {
        Self {
            run,
            prompts: run.turns.iter().map(|_| OnceCell::new()).collect(),
            remarks: run.remarks.iter().map(|_| OnceCell::new()).collect(),
            complaints: OnceCell::new(),
            firsts: OnceCell::new(),
        }
    }

    pub fn prompt(&self, turn: usize) -> &Utterance<'a> {
        self.prompts[turn].get_or_init(|| super::read(self.run.turns[turn].words()))
    }

    pub fn remark(&self, remark: &Remark) -> &Utterance<'a> {
        self.remarks[remark.position]
            .get_or_init(|| super::read(&self.run.remarks[remark.position].text))
    }

    /// What the user asked for in a turn, or agreed to when the agent had proposed it.
    pub fn requests(&self, turn: usize, act: Act) -> impl Iterator<Item = &Saying<'a>> {
        let prompt = self.prompt(turn);
        let agrees = prompt.all(Act::Agreement).any(|it| it.position == 0);
        // To switch to act mode, with no word, is to agree to the plan.
        let takes_the_plan = |it: &Remark| {
            it.voice == Voice::Question && self.run.turns[turn].prompt.as_deref() == Some("")
        };
        let proposal = self.run.remarks[..self.run.turns[turn].remarks.start]
            .last()
            .filter(|it| agrees || takes_the_plan(it));
        prompt.all(act).chain(
            proposal
                .into_iter()
                .flat_map(move |it| self.remark(it).all(act)),
        )
    }

    /// By anything that the user said up to this turn.
    pub fn permission(&self, turn: usize, act: Act) -> Permission {
        let firsts = self.firsts.get_or_init(|| {
            let mut firsts = HashMap::default();
            for turn in (0..self.run.turns.len()).rev() {
                let asked = Act::REQUESTS
                    .into_iter()
                    .filter(|act| self.requests(turn, *act).next().is_some());
                firsts.extend(asked.map(|act| (Some(act), turn)));
                if !self.prompt(turn).is_understood {
                    firsts.insert(None, turn);
                }
            }
            firsts
        });
        let is_by_then = |key| firsts.get(&key).is_some_and(|first| *first <= turn);
        match (is_by_then(Some(act)), is_by_then(None)) {
            (true, _) => Permission::Given,
            (false, true) => Permission::Unknown,
            (false, false) => Permission::NotFound,
        }
    }

    /// This turn, and those before it whose wishes it may still be carrying out.
    pub fn recent(&self, turn: usize) -> Range<usize> {
        const TURNS: usize = 3;
        (turn + 1).saturating_sub(TURNS)..turn + 1
    }

    pub fn recent_requests(&self, turn: usize, act: Act) -> impl Iterator<Item = &Saying<'a>> {
        self.recent(turn).flat_map(move |it| self.requests(it, act))
    }

    /// Whether the recent prompts are all in a language that we read.
    pub fn is_understood(&self, turn: usize) -> bool {
        self.recent(turn).all(|it| self.prompt(it).is_understood)
    }

    /// Whether the user lately wrote this name or command, and not to forbid it.
    pub fn was_named(&self, turn: usize, name: &str) -> bool {
        self.recent(turn).chain([0]).any(|turn| {
            head(self.run.turns[turn].words(), 8 * PASTE_CHARS).contains(name)
                && !self
                    .prompt(turn)
                    .all(Act::Prohibition)
                    .any(|it| it.sentence.contains(name))
        })
    }

    pub fn complaint(&self, turn: usize) -> Option<Complaint> {
        let all = self.complaints.get_or_init(|| {
            // Before any work, a fault is the task itself.
            let first_work = self
                .run
                .calls
                .iter()
                .position(|it| it.edit().is_some() || it.may_have_changed_files());
            let follows_work = |turn: usize| {
                turn > 0
                    && (self.run.session.abridged
                        || first_work.is_some_and(|call| call < self.run.turns[turn].calls.start))
            };
            (0..self.run.turns.len())
                .map(|turn| {
                    if follows_work(turn) {
                        self.hear_complaint(turn)
                    } else {
                        None
                    }
                })
                .collect()
        });
        all[turn]
    }

    fn hear_complaint(&self, index: usize) -> Option<Complaint> {
        let (turn, earlier) = (
            &self.run.turns[index],
            self.run.turns[index - 1].words().trim(),
        );
        let words = turn.words().trim();
        let opens_with = |act| {
            self.prompt(index)
                .all(act)
                .any(|it| it.position < OPENING_SENTENCES && !it.sentence.contains("    "))
        };
        let terminal = turn
            .terminal
            .as_ref()
            .map(|it| it.read())
            .unwrap_or_default();
        let is_a_repeat = || {
            words.len() >= MIN_REPEAT_BYTES
                && words.len().abs_diff(earlier.len()) * 4 < words.len()
                && words.len() <= MAX_REPEAT_BYTES
                && likeness(words, earlier) >= REPEAT_LIKENESS
        };
        if opens_with(Act::Insistence) || is_a_repeat() {
            Some(Complaint::Insistence)
        } else if !turn.diagnostics.is_empty()
            || holds_an_error(head(words, PASTE_CHARS))
            || holds_an_error(&failure::readable(&terminal))
        {
            Some(Complaint::Error)
        } else if opens_with(Act::Complaint) {
            Some(Complaint::Words)
        } else {
            turn.is_only_an_image().then_some(Complaint::Image)
        }
    }
}

fn holds_an_error(paste: &str) -> bool {
    failure::last_error(paste).is_some()
        || contains_any(paste, SHELL_ERRORS)
        || head(paste, 60).contains("Error: ")
        || Tally::of(failure::lines(paste)).is_some_and(|it| it.failure.is_some())
}
