//! Messages as the CLI and the extension's SDK engine write them: native calls, paired by id.

use std::borrow::Cow;
use std::collections::{HashMap, VecDeque};

use super::facts::provider_error;
use super::message::{Block, Message, Piece};
use super::sdk_result;
use super::transcript::Draft;
use crate::syntax::json::Json;
use crate::trajectory::tools::{self, Kind};
use crate::trajectory::{Call, Ending, Mode, Outcome, Voice};

/// Cline stops a run after this many turns in a row with a rejected call.
const MISTAKE_LIMIT: usize = 3;
/// Cline stops a run at the last of this many identical calls.
const LOOP_LIMIT: usize = 5;
const INJECTED: [&str; 3] = [
    "[SYSTEM]",
    "<hook_context",
    "Your previous response was cut off",
];

#[derive(Default)]
pub struct Sdk<'log> {
    /// Ids can repeat, so each has a queue of calls.
    unanswered: HashMap<&'log str, VecDeque<usize>>,
    /// How the run ends if no further message comes.
    ending: Ending,
    mistakes_in_a_row: usize,
    turn_has_mistake: bool,
}

impl<'log> Sdk<'log> {
    pub fn read_assistant(&mut self, draft: &mut Draft<'log>, message: Message<'log>) {
        let (prose, calls) = message.content.text_and_calls(draft.log);
        if message
            .metadata
            .and_then(|metadata| metadata.get("displayRole")?.text())
            .as_deref()
            == Some("error")
        {
            self.ending = provider_error(&prose);
            return;
        }
        if !std::mem::take(&mut self.turn_has_mistake) {
            self.mistakes_in_a_row = 0;
        }
        self.ending = if calls.is_empty() {
            Ending::Normal
        } else {
            Ending::Unfinished
        };
        if !prose.is_empty() {
            draft.say(
                if calls.is_empty() {
                    Voice::LastReply
                } else {
                    Voice::Aside
                },
                prose,
            );
        }
        for block in calls {
            let tool = block.name.and_then(Json::text).unwrap_or_default();
            let index = draft.call(tool, block.input.map(|input| Cow::Borrowed(input.0)));
            self.unanswered
                .entry(block.id.map_or("", Json::raw))
                .or_default()
                .push_back(index);
        }
    }

    pub fn read_user(&mut self, draft: &mut Draft<'log>, message: Message<'log>) {
        let metadata = message.metadata.map(Json::object).unwrap_or_default();
        let injected = metadata.scalar("userRunSpan") == Some(0)
            || metadata.string("displayRole").as_deref() == Some("system");
        for piece in message.content.pieces(draft.log) {
            match piece {
                Piece::Result(block) => self.read_result(draft, *block),
                Piece::Text(text) => self.read_words(draft, &text.read(), injected),
                _ => {}
            }
        }
    }

    fn read_words(&mut self, draft: &mut Draft, text: &str, injected: bool) {
        if injected || INJECTED.iter().any(|start| text.starts_with(start)) {
            // Cline sent the model back to work, so its reply closed nothing.
            if let Some(turn) = draft
                .run
                .turns
                .last_mut()
                .filter(|turn| turn.voice == Voice::LastReply)
            {
                turn.voice = Voice::Reply;
            }
            return;
        }
        let (mode, words) = user_input(text).unwrap_or((draft.mode, text));
        draft.mode = mode;
        draft.say(Voice::User, words.to_owned());
        (self.ending, self.mistakes_in_a_row) = (Ending::Unfinished, 0);
    }

    fn read_result(&mut self, draft: &mut Draft<'log>, block: Block<'log>) {
        let id = block.id.map_or("", Json::raw);
        let Some(mut queue) = self.unanswered.remove(id) else {
            return;
        };
        let Some(index) = queue.pop_front() else {
            return;
        };
        if !queue.is_empty() {
            self.unanswered.insert(id, queue);
        }
        let is_error = block.is_error.and_then(Json::scalar);
        if is_error == Some(true) && !std::mem::replace(&mut self.turn_has_mistake, true) {
            self.mistakes_in_a_row += 1;
        }
        let call = &mut draft.run.calls[index];
        sdk_result::apply(call, block.content.pieces(draft.log), is_error, draft.mode);
        match tools::kind(&call.tool).filter(|_| call.outcome == Outcome::Ok) {
            Some(Kind::Finish) => self.ending = Ending::Normal,
            Some(Kind::Converse) => {
                let answer = call.response.iter().map(|text| text.read()).collect();
                draft.say(Voice::User, answer);
            }
            _ => {}
        }
    }

    pub fn ending(self, calls: &[Call]) -> Ending {
        let is_loop = calls
            .last_chunk::<LOOP_LIMIT>()
            .is_some_and(|[earlier @ .., last]| {
                last.outcome == Outcome::Unknown
                    && earlier
                        .iter()
                        .all(|call| call.arguments.fingerprint == last.arguments.fingerprint)
            });
        match self.ending {
            Ending::Unfinished if is_loop => Ending::LoopStop,
            Ending::Unfinished
                if self.turn_has_mistake && self.mistakes_in_a_row >= MISTAKE_LIMIT =>
            {
                Ending::MistakeLimit
            }
            ending => ending,
        }
    }
}

/// The mode and the words of a prompt in the SDK's wrapping.
pub fn user_input(text: &str) -> Option<(Mode, &str)> {
    let (mode, rest) = text
        .split_once("<user_input mode=\"")
        .filter(|_| text.starts_with('<'))?
        .1
        .split_once("\">")?;
    let words = rest
        .rsplit_once("</user_input>")
        .map_or(rest, |(words, _)| words);
    Some((
        if mode == "plan" {
            Mode::Plan
        } else {
            Mode::Act
        },
        words,
    ))
}
