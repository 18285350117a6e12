//! The trajectory in the making. Every format's reader tells it what happened, in order.

mod action;
mod edit;
mod heredoc;
mod input;
pub mod listing;
pub mod mentions;
mod powershell;
pub mod stops;

use std::borrow::Cow;
use std::sync::Arc;

use jiff::Timestamp;

pub use input::{Input, Parameter};

use crate::knowledge::tools::{self, ToolKind};
use crate::privacy::Untrusted;
use crate::syntax::text::{head, on_one_line};
use crate::trajectory::IMAGE;
use crate::trajectory::{
    Action, Call, LogText, Mode, Outcome, Read, Remark, Request, Thought, Trajectory, Turn, Usage,
    Voice, total_cost,
};

#[derive(Default)]
pub struct Builder<'log> {
    pub run: Trajectory<'log>,
    pub mode: Mode,
    model: Option<Arc<Untrusted>>,
}

impl<'log> Builder<'log> {
    /// The user speaks, which starts a turn. With no words, they only let the agent go on.
    pub fn add_user_words(&mut self, words: &str, time: Option<Timestamp>) {
        let words = words.trim();
        let current = self.run.turns.len().checked_sub(1);
        let has_reply = self.run.requests.last().map(|request| request.turn) == current;
        match self.run.turns.last_mut().filter(|_| !has_reply) {
            // One message may hold several blocks of the user's.
            Some(turn) if turn.words().is_empty() => turn.prompt = Some(words.into()),
            Some(turn) if words.is_empty() || turn.words() == words => {}
            _ => self.start_turn(Some(words.into()), time),
        }
    }

    /// The user sent their message again before the model had replied, perhaps edited.
    pub fn hear_again(&mut self, words: &str) {
        let (Some(turn), words) = (self.run.turns.last_mut(), words.trim()) else {
            return;
        };
        let mut earlier = turn.words().split_whitespace().take(100);
        let kept = earlier.clone().filter(|word| words.contains(word)).count();
        if earlier.next().is_some() && 2 * kept <= earlier.count() {
            turn.prompt = Some(format!("{}\n{words}", turn.words()).trim_end().into());
        } else {
            turn.prompt = Some(words.into());
        }
    }

    /// The user's message holds a picture. With no words, it must still not look like a bare resumption.
    pub fn note_image(&mut self) {
        if let Some(turn) = self.run.turns.last_mut() {
            turn.has_image = true;
            if turn.words().is_empty() {
                turn.prompt = Some(IMAGE.into());
            }
        }
    }

    pub fn attach(&mut self, files: impl IntoIterator<Item = Read<'log>>) {
        let turn = self.turn();
        self.run.turns[turn].attachments.extend(files);
    }

    pub fn start_turn(&mut self, prompt: Option<String>, started_at: Option<Timestamp>) {
        let (calls, remarks) = (self.run.calls.len(), self.run.remarks.len());
        self.run.turns.push(Turn {
            prompt,
            started_at,
            calls: calls..calls,
            remarks: remarks..remarks,
            ..Turn::default()
        });
    }

    /// The index of the current turn. A log that shows no prompt still has one.
    fn turn(&mut self) -> usize {
        if self.run.turns.is_empty() {
            self.start_turn(None, None);
        }
        self.run.turns.len() - 1
    }

    /// Something happened at this time, in the current turn.
    pub fn note_time(&mut self, time: Option<Timestamp>) {
        let turn = self.turn();
        self.run.turns[turn].take_in(time);
    }

    /// The model of the requests from here on.
    pub fn use_model(&mut self, name: &str) {
        if self.model.as_ref().is_none_or(|model| model.raw() != name) {
            self.model = Some(Untrusted::new(name).into());
        }
    }

    /// The model is asked, and its words and calls follow.
    pub fn request(&mut self, id: Option<u64>, time: Option<Timestamp>, usage: Usage) {
        self.note_time(time);
        let (turn, calls) = (self.turn(), self.run.calls.len());
        self.run.requests.push(Request {
            id,
            turn,
            time,
            model: self.model.clone(),
            mode: self.mode,
            usage,
            calls: calls..calls,
            ..Request::default()
        });
    }

    pub fn add_thoughts(&mut self, texts: impl IntoIterator<Item = LogText<'log>>) {
        for text in texts {
            let turn = self.turn();
            self.run.thoughts.push(Thought {
                text,
                turn,
                calls_before: self.run.calls.len(),
                remarks_before: self.run.remarks.len(),
            });
        }
    }

    pub fn add_remark(&mut self, voice: Voice, text: String) {
        let turn = self.turn();
        self.run.remarks.push(Remark {
            voice,
            text,
            position: self.run.remarks.len(),
            calls_before: self.run.calls.len(),
            turn,
            mode: self.mode,
        });
        self.run.turns[turn].remarks.end += 1;
    }

    /// Cline did not take the finishing call at `index`, so its words closed nothing.
    pub fn take_back_summary(&mut self, index: usize) {
        let mut beside = self
            .run
            .remarks
            .iter_mut()
            .rev()
            .take_while(|it| it.calls_before >= index);
        if let Some(summary) = beside.find(|it| matches!(it.voice, Voice::Summary { .. })) {
            summary.voice = Voice::Aside;
        }
    }

    /// Adds a call of the latest request, with no result yet, and returns its index.
    pub fn call(&mut self, tool: Cow<'log, str>, input: Input<'_, 'log>) -> usize {
        self.call_of_kind(tools::kind(&tool), tool, input)
    }

    pub fn call_of_kind(
        &mut self,
        kind: Option<ToolKind>,
        tool: Cow<'log, str>,
        input: Input<'_, 'log>,
    ) -> usize {
        let turn = self.turn();
        if self
            .run
            .requests
            .last()
            .is_none_or(|request| request.turn != turn)
        {
            self.request(None, None, Usage::default());
        }
        let spoken = |keys: [&str; 2]| keys.into_iter().find_map(|key| input.string(key));
        if kind == Some(ToolKind::Finish) {
            let verified = input.plain("verified").as_deref() == Some("true");
            let summary = spoken(["summary", "result"]).unwrap_or_default();
            self.add_remark(Voice::Summary { verified }, summary);
        } else if kind == Some(ToolKind::Converse) {
            self.add_remark(
                Voice::Question,
                spoken(["question", "response"]).unwrap_or_default(),
            );
        }
        let request = self.run.requests.len() - 1;
        self.run.requests[request].calls.end += 1;
        self.run.turns[turn].calls.end += 1;
        self.run.calls.push(Call {
            action: action::read(kind, &input),
            fingerprint: input.fingerprint(&tool),
            arguments: input.into_arguments(),
            tool,
            kind,
            outcome: Outcome::Unknown,
            error: None,
            response: Vec::new(),
            is_opaque: false,
            request,
            turn,
        });
        self.run.calls.len() - 1
    }

    /// Sums up. What the session already holds came from a side file, and stands in for what the requests lack.
    pub fn finish(self) -> Trajectory<'log> {
        let mut run = self.run;
        for request in &run.requests {
            let turn = &mut run.turns[request.turn];
            turn.cost = total_cost([turn.cost, request.usage.cost]);
            turn.take_in(request.time);
        }
        for call in &mut run.calls {
            if let Action::Run(commands) = &mut call.action {
                commands
                    .iter_mut()
                    .for_each(powershell::unwrap_standard_error);
            }
        }
        let session = &mut run.session;
        let spent: Usage = run.requests.iter().map(|request| request.usage).sum();
        session.usage = spent.or(session.usage);
        if let [only] = &mut run.turns[..] {
            only.cost = session.usage.cost;
        }
        session.model = busiest_model(&run.requests).or(session.model.take());
        let task = run.turns.iter().find_map(|turn| title(turn.words()));
        session.title = session.title.take().or(task);
        session.started_at = session
            .started_at
            .or(time_in_id(session.id.raw()))
            .or(run.turns.iter().find_map(|turn| turn.started_at));
        let summaries = run.calls.iter().filter(|call| {
            matches!(
                call.kind,
                Some(ToolKind::Compact | ToolKind::ProposeToCompact)
            )
        });
        session.compactions = session.compactions.max(summaries.count());
        session.ended_at = run.turns.iter().filter_map(|turn| turn.ended_at).max();
        run
    }
}

/// The model that made the most calls; of several such, the one with the most replies, and then the latest.
fn busiest_model(requests: &[Request]) -> Option<Untrusted> {
    let mut work: foldhash::HashMap<&str, (usize, usize, usize)> = foldhash::HashMap::default();
    for (index, request) in requests.iter().enumerate() {
        if let Some(model) = &request.model {
            let (calls, replies, latest) = work.entry(model.raw()).or_default();
            *calls += request.calls.len();
            *replies += 1;
            *latest = index;
        }
    }
    let (name, _) = work.into_iter().max_by_key(|(_, work)| *work)?;
    Some(Untrusted::new(name))
}

/// The opening words of a task, on one line.
pub fn title(task: &str) -> Option<Untrusted> {
    let title = on_one_line(head(task.trim_start(), 4000));
    if title.is_empty() {
        return None;
    }
    Some(title.into())
}

/// Cline's ids start with the time in milliseconds.
pub fn time_in_id(id: &str) -> Option<Timestamp> {
    let digits = id.split('_').next().filter(|digits| digits.len() == 13)?;
    timestamp(digits.parse().ok()?)
}

/// Only a time that a Cline run can have had, which keeps calendar sums on it in range.
pub fn timestamp(ms: i64) -> Option<Timestamp> {
    let is_plausible = (1_000_000_000_000..10_000_000_000_000).contains(&ms);
    if !is_plausible {
        return None;
    }
    Timestamp::from_millisecond(ms).ok()
}

pub fn parse_time(rfc_3339: &str) -> Option<Timestamp> {
    timestamp(rfc_3339.parse::<Timestamp>().ok()?.as_millisecond())
}

/// Only a cost that sums can be made of.
pub fn cost(dollars: Option<f64>) -> Option<f64> {
    dollars.filter(|dollars| (0.0..1e9).contains(dollars))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_is_credited_to_the_model_that_did_most() {
        for (replies, busiest) in [
            (&[("a", 1), ("a", 1), ("b", 1)][..], "a"),
            (&[("a", 0), ("a", 0), ("b", 3), ("a", 0)], "b"),
            (&[("a", 2), ("b", 3), ("a", 2), ("c", 1)], "a"),
            (&[("a", 0), ("a", 0), ("b", 0)], "a"),
            (&[("a", 1), ("b", 1)], "b"),
        ] {
            let mut builder = Builder::default();
            for &(model, calls) in replies {
                builder.use_model(model);
                builder.request(None, None, Usage::default());
                for _ in 0..calls {
                    builder.call("list_files".into(), Input::Named(Vec::new()));
                }
            }
            assert_eq!(builder.finish().session.model.unwrap().raw(), busiest);
        }
    }
}
