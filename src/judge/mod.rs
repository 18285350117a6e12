//! A model's opinion on whether an edit rewrites more than it needs. No score or gate depends on it.

mod agreement;
mod answer;
mod cache;
mod chat;
pub mod gold;
mod item;

use anyhow::{Result, ensure};

pub use agreement::Agreement;
pub use answer::{Answer, JudgeVerdict};
pub use cache::Cache;
pub use chat::Model;
pub use item::Item;

/// After so many edits that the server failed on, the rest are not tried.
const MAX_FAILURES_IN_A_ROW: usize = 3;

/// An edit, with an answer for each draw.
pub struct Judged {
    pub item: Item,
    pub answers: Vec<Answer>,
}

pub struct Judge {
    pub model: Model,
    pub cache: Cache,
    /// Whether to ask for what the cache lacks.
    pub may_ask: bool,
    pub failures: usize,
    failures_in_a_row: usize,
}

impl Judge {
    pub fn new(model: Model, cache: Cache, may_ask: bool) -> Self {
        Self {
            model,
            cache,
            may_ask,
            failures: 0,
            failures_in_a_row: 0,
        }
    }

    pub fn answer(&mut self, item: &Item, draw: usize) -> Result<Answer> {
        let request = match &item.text {
            Ok(text) => self.model.request(text),
            Err(reason) => return Ok(Answer::none(*reason)),
        };
        let key = Cache::key(&request, draw);
        match self.cache.get(&key) {
            // What gave no verdict is asked again, since the model may have more room by now.
            Some(known) if known.verdict.is_some() || !self.may_ask => return Ok(known.clone()),
            None if !self.may_ask => return Ok(Answer::none("the cache has no answer")),
            _ => {}
        }
        match self.model.ask(&request)? {
            Ok(answer) => {
                self.failures_in_a_row = 0;
                self.cache.add(key, &answer)?;
                Ok(answer)
            }
            Err(chat::Outage(reason)) => {
                self.failures += 1;
                self.failures_in_a_row += 1;
                ensure!(
                    self.failures_in_a_row < MAX_FAILURES_IN_A_ROW,
                    "the server keeps failing: {reason}"
                );
                Ok(Answer::none(format!("the server failed: {reason}")))
            }
        }
    }
}

impl Judged {
    /// The answer to the first draw.
    pub fn answer(&self) -> &Answer {
        &self.answers[0]
    }

    /// Whether two draws gave different verdicts.
    pub fn flips(&self) -> bool {
        let mut verdicts = self.answers.iter().filter_map(|it| it.verdict);
        let first = verdicts.next();
        verdicts.any(|it| Some(it) != first)
    }
}
