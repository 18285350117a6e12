//! Gathers messages into a trajectory, passing each to the reader for its dialect.

use std::borrow::Cow;
use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::value::RawValue;

use super::classic::Classic;
use super::document::Document;
use super::facts::{time_in_id, timestamp, title, usage, workspace_in_prompt};
use super::message::Message;
use super::sdk::Sdk;
use super::{action, locate};
use crate::syntax::json::Json;
use crate::trajectory::tools::{self, Kind};
use crate::trajectory::{Ending, Format, Mode, Trajectory, Turn, Voice};
use crate::words::head;

/// The start of the message with which the SDK engine takes over a classic task.
pub const LEGACY_WARNING: &str = "Warning: this is a legacy conversation";

pub struct Transcript<'log> {
    draft: Draft<'log>,
    /// Present as long as the messages are in the classic dialect.
    classic: Option<Classic<'log>>,
    sdk: Sdk<'log>,
    model_info: Option<Json<'log>>,
    replied: bool,
}

/// The trajectory so far, and where in it the readers stand.
#[derive(Default)]
pub struct Draft<'log> {
    pub log: &'log str,
    pub run: Trajectory<'log>,
    pub mode: Mode,
    time_ms: Option<i64>,
}

impl<'log> Transcript<'log> {
    pub fn new(text: &'log str) -> Self {
        let is_task = text.trim_start().starts_with('[');
        let is_resumed = !is_task && starts_as_a_classic_task(text);
        let mut draft = Draft {
            log: text,
            ..Draft::default()
        };
        draft.run.session.abridged = is_resumed;
        let classic = (is_task || is_resumed).then(Classic::default);
        Self {
            draft,
            classic,
            sdk: Sdk::default(),
            model_info: None,
            replied: false,
        }
    }

    pub fn push(&mut self, message: Message<'log>) {
        let draft = &mut self.draft;
        draft.time_ms = message.ts.and_then(Json::scalar);
        let session = &mut draft.run.session;
        session.started_at = session.started_at.or_else(|| timestamp(draft.time_ms?));
        session.usage = session.usage + message.metrics.map(usage).unwrap_or_default();
        self.model_info = message.model_info.or(self.model_info);
        let from_model = message.role.map(Json::raw) == Some(r#""assistant""#);
        self.replied |= from_model;
        match (&mut self.classic, from_model) {
            (Some(classic), true) => classic.read_assistant(draft, message),
            (Some(classic), false) => classic.read_user(draft, message),
            (None, true) => self.sdk.read_assistant(draft, message),
            (None, false) => self.sdk.read_user(draft, message),
        }
        if draft.run.session.abridged {
            self.classic.take_if(|classic| classic.handed_over);
        }
    }

    pub fn finish(self, document: &Document, path: &Path) -> Result<Trajectory<'log>> {
        let is_roo = self.classic.as_ref().is_some_and(|classic| classic.is_roo);
        ensure!(
            !is_roo,
            "this is a Roo Code log, whose tools differ; clinescope reads only Cline's"
        );
        let mut run = self.draft.run;
        run.ending = match document.format {
            _ if document.cut_off => Ending::CutOff,
            _ if !self.replied => Ending::NoReply,
            Format::Messages => self.sdk.ending(&run.calls),
            Format::Task => Ending::Normal,
        };
        let (header, session) = (&document.header, &mut run.session);
        let origin = header.object("origin");
        session.id = header
            .string("sessionId")
            .unwrap_or_else(|| locate::id_from_path(path));
        session.path = path.into();
        session.format = document.format;
        session.source = origin.string("source");
        session.lead = origin.string("parentThreadId");
        session.started_at = time_in_id(&session.id).or(session.started_at);
        session.model = self
            .model_info
            .and_then(|info| info.object().first_of(&["id", "modelId"])?.string());
        session.title = run
            .turns
            .iter()
            .find(|turn| turn.voice == Voice::User)
            .and_then(|turn| title(&turn.text));
        session.workspace = session
            .workspace
            .take()
            .or_else(|| workspace_in_prompt(header));
        Ok(run)
    }
}

impl<'log> Draft<'log> {
    pub fn say(&mut self, voice: Voice, text: String) {
        self.run.turns.push(Turn {
            voice,
            text,
            calls_before: self.run.calls.len(),
            mode: self.mode,
        });
    }

    /// Adds a call that has no result yet, and returns its index.
    pub fn call(&mut self, tool: Cow<'log, str>, input: Option<Cow<'log, RawValue>>) -> usize {
        let input = input.unwrap_or(Cow::Borrowed(RawValue::NULL));
        let spoken = |keys: &[&str]| {
            Json(&input)
                .object()
                .first_of(keys)
                .and_then(Json::string)
                .unwrap_or_default()
        };
        match tools::kind(&tool) {
            Some(Kind::Finish) => {
                let verified = Json(&input).get("verified").and_then(Json::scalar) == Some(true);
                self.say(Voice::Summary { verified }, spoken(&["summary", "result"]));
            }
            Some(Kind::Converse) => self.say(Voice::Aside, spoken(&["question", "response"])),
            _ => {}
        }
        self.run.calls.push(action::call(tool, input, self.time_ms));
        self.run.calls.len() - 1
    }
}

/// Whether an SDK log holds a classic task that the SDK engine took over.
fn starts_as_a_classic_task(log: &str) -> bool {
    let starts_a_string = |text: &str, words: &str| {
        memchr::memmem::find_iter(text.as_bytes(), &format!("\"{words}"))
            .any(|at| !text[..at].ends_with('\\'))
    };
    // Some migrations left no warning.
    starts_a_string(log, LEGACY_WARNING)
        || starts_a_string(head(log, 2000), "<task>")
            && starts_a_string(log, "<environment_details>")
}
