//! One agent's events, gathered into the replies and results that a stored session would hold.

use jiff::Timestamp;

use crate::load::builder::{Builder, stops};
use crate::load::dialects::new::{self, Attendance, RunStatus, SessionReader, provider};
use crate::load::messages::{Blocks, Piece, ToolResult, ToolUse};
use crate::syntax::json::{Cursor, Json, Object};
use crate::trajectory::{Ending, LogText, StopReason, Usage};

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
    /// The start and the end of each tool that the provider ran.
    activities: Vec<(Object<'log>, Object<'log>)>,
    prose: String,
    calls: Vec<ToolUse<'log>>,
    results: Vec<(ToolResult<'log>, Option<Timestamp>)>,
}

impl Default for Agent<'_> {
    fn default() -> Self {
        Self {
            builder: Builder::default(),
            // `--json` has no way to ask the user.
            reader: SessionReader::new(Attendance::Unattended),
            iteration: Iteration::default(),
            is_looping: false,
            ending: None,
        }
    }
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
                self.builder.note_time(time);
                self.ending = None;
            }
            ("usage", _) => {
                iteration.usage = Some(iteration.usage.unwrap_or_default() + new::usage(event));
                iteration.time = time;
            }
            ("content_end", "reasoning") => {
                let text = event.get("reasoning");
                self.builder.add_thoughts(text.and_then(LogText::escaped));
            }
            ("content_end", "text") => iteration.prose += &word("text"),
            ("content_start", "tool") if word("execution") == "provider" => {
                iteration.time = iteration.time.or(time);
                iteration
                    .activities
                    .push((event.clone(), Object::default()));
            }
            ("content_end", "tool") if word("execution") == "provider" => {
                let mut latest = iteration.activities.iter_mut().rev().take(100);
                if let Some((_, end)) =
                    latest.find(|(start, _)| start.get("toolCallId").map(Json::raw) == id)
                {
                    *end = event.clone();
                }
            }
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
                // No `done` follows.
                if event.scalar("recoverable") == Some(false) && !self.is_looping {
                    self.end(Some("error".into()), Some(message), time);
                }
            }
            ("notice", _) if word("reason") == "auto_compaction" => {
                let is_done =
                    event.object("metadata").string("phase").as_deref() == Some("completed");
                self.builder.run.session.compactions += usize::from(is_done);
            }
            ("done", _) => self.end(event.string("reason"), event.string("text"), time),
            _ => {}
        }
    }

    fn close_iteration(&mut self) {
        let Iteration {
            time,
            usage,
            activities,
            prose,
            calls,
            results,
        } = std::mem::take(&mut self.iteration);
        if usage.is_none() && prose.is_empty() && calls.is_empty() && activities.is_empty() {
            return;
        }
        self.builder.request(None, time, usage.unwrap_or_default());
        for (start, end) in activities {
            let index = provider::add_call(&mut self.builder, &start);
            provider::add_result(&mut self.builder.run.calls[index], &end);
        }
        self.reader.read_reply(&mut self.builder, prose, calls);
        for (result, time) in results {
            self.reader.read_result(&mut self.builder, result, time);
        }
    }

    pub fn end(&mut self, reason: Option<String>, text: Option<String>, time: Option<Timestamp>) {
        self.close_iteration();
        self.builder.note_time(time);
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
        self.reader = SessionReader::new(Attendance::Unattended);
        (self.is_looping, self.ending) = Default::default();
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
