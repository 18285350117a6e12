//! One agent's events, gathered into the replies and results that a stored session would hold.

use jiff::Timestamp;

use crate::load::builder::{Builder, stops};
use crate::load::messages::{Blocks, Piece, ToolResult, ToolUse};
use crate::load::session::{self, RunStatus, SessionReader};
use crate::syntax::json::{Cursor, Json, Object};
use crate::trajectory::{Ending, LogText, StopReason, Usage};

#[derive(Default)]
pub struct Agent<'log> {
    pub builder: Builder<'log>,
    reader: SessionReader<'log>,
    iteration: Iteration<'log>,
    /// Cline gives a stop for a loop the same reason as any other.
    is_looping: bool,
    ending: Option<Ending>,
}

/// One request, and the calls that its reply made.
#[derive(Default)]
struct Iteration<'log> {
    time: Option<Timestamp>,
    usage: Option<Usage>,
    prose: String,
    calls: Vec<ToolUse<'log>>,
    results: Vec<(ToolResult<'log>, Option<Timestamp>)>,
}

impl<'log> Agent<'log> {
    pub fn read(&mut self, event: &Object<'log>, time: Option<Timestamp>) {
        let word = |key| event.get(key).and_then(Json::text).unwrap_or_default();
        let id = event.get("toolCallId").map(Json::raw);
        let iteration = &mut self.iteration;
        match (&*word("type"), &*word("contentType")) {
            ("iteration_start", _) => {
                self.close_iteration();
                // The message that sent the model back to work is not shown.
                self.reader.send_back(&mut self.builder);
                self.builder.tick(time);
                self.ending = None;
            }
            ("usage", _) => {
                iteration.usage = Some(iteration.usage.unwrap_or_default() + session::usage(event));
                iteration.time = time;
            }
            ("content_end", "text") => iteration.prose += &word("text"),
            ("content_start", "tool") => {
                iteration.time = iteration.time.or(time);
                let input = event.get("input").unwrap_or(Json::NULL);
                iteration.calls.push(ToolUse {
                    id,
                    name: word("toolName"),
                    input: input.into(),
                });
            }
            ("content_end", "tool") => iteration.results.push((result(event, id), time)),
            ("error", _) => {
                let message = event.object("error").string("message").unwrap_or_default();
                self.is_looping |= message.contains("consecutive identical calls");
            }
            ("done", _) => self.end(event.string("reason"), event.string("text"), time),
            _ => {}
        }
    }

    fn close_iteration(&mut self) {
        let Iteration {
            time,
            usage,
            prose,
            calls,
            results,
        } = std::mem::take(&mut self.iteration);
        if usage.is_none() && prose.is_empty() && calls.is_empty() {
            return;
        }
        self.builder.request(None, time, usage.unwrap_or_default());
        self.reader.read_reply(&mut self.builder, prose, calls);
        for (result, time) in results {
            self.reader.read_result(&mut self.builder, result, time);
        }
    }

    pub fn end(&mut self, reason: Option<String>, text: Option<String>, time: Option<Timestamp>) {
        self.close_iteration();
        self.builder.tick(time);
        let by_last_messages = || {
            self.reader
                .ending(&self.builder.run, Some(RunStatus::Cancelled))
        };
        self.ending = Some(match reason.as_deref() {
            Some("completed") => Ending::Completed,
            Some("error") => stops::provider_error(&text.unwrap_or_default()),
            Some("mistake_limit") => Ending::aborted(StopReason::MistakeLimit),
            _ if self.is_looping => Ending::aborted(StopReason::Loop),
            _ => Ending::aborted(
                by_last_messages()
                    .stop_reason()
                    .unwrap_or(StopReason::Cancelled),
            ),
        });
    }

    pub fn has_ended(&self) -> bool {
        self.ending.is_some()
    }

    /// A new run starts, on a prompt that is not shown.
    pub fn start_again(&mut self) {
        self.builder.start_turn(None, None);
        (self.reader, self.is_looping, self.ending) = Default::default();
    }

    /// `unended` is how a run ends that has no last event.
    pub fn finish(mut self, unended: Ending) -> Builder<'log> {
        self.close_iteration();
        self.builder.run.ending = self.ending.unwrap_or(unended);
        self.builder
    }
}

/// A session stores a list of verdicts as it is, and any other output as text.
fn result<'log>(event: &Object<'log>, id: Option<&'log str>) -> ToolResult<'log> {
    let error = event.get("error");
    let output = event.get("output").or(error).unwrap_or(Json::NULL);
    let listed = output
        .raw()
        .starts_with('[')
        .then(|| Blocks::read(&mut Cursor::new(output.raw())).ok());
    let text = || Piece::Text(LogText::escaped(output).unwrap_or(output.raw().into()));
    ToolResult {
        id,
        content: listed.flatten().unwrap_or_else(|| Blocks(vec![text()])),
        is_error: error.map(|_| true),
    }
}
