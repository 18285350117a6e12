//! One bank on a Hindsight server, and the calls that it answers.

use std::fmt;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::recall::{self, Memory};
use super::{Origin, SessionRecord, Settings};
use crate::http::{Reply, Server};
use crate::privacy::{masked, quote};

const REFLECT_MISSION: &str = "You are the long-term memory of a coding agent. Help it with what it \
    has learnt of each project, and with how its user likes to work.";
const RETAIN_MISSION: &str = "Keep decisions, preferences, facts about the code, and what did and did \
    not work. What the log verified outranks what the assistant said. Keep a claim that is marked \
    false only as a false claim.";
const MISSION_TIMEOUT: Duration = Duration::from_secs(1);
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

pub struct Bank<'a> {
    settings: &'a Settings,
    server: Server,
    id: String,
    /// When whoever waits for us gives up.
    deadline: Option<Instant>,
}

impl<'a> Bank<'a> {
    pub fn new(settings: &'a Settings, origin: Origin) -> Result<Self> {
        Ok(Self {
            settings,
            server: settings.server()?,
            id: settings.bank(origin),
            deadline: None,
        })
    }

    pub(super) fn until(self, deadline: Option<Instant>) -> Self {
        Self { deadline, ..self }
    }

    /// The block for the model, unless nothing is remembered. `earlier` is the talk so far, a turn each.
    pub fn recall(
        &self,
        words: &str,
        earlier: &[String],
        session: Option<&str>,
    ) -> Result<Option<String>> {
        let settings = self.settings;
        let mut body = json!({
            "query": recall::query(words, earlier, settings),
            "max_tokens": settings.recall_max_tokens,
            "budget": settings.recall_budget,
        });
        if !settings.recall_types.is_empty() {
            body["types"] = json!(settings.recall_types);
        }
        let reply = self.send(
            "POST",
            "/memories/recall",
            Some(&body),
            settings.recall_timeout(),
        )?;
        // A wrong address gives 404 too, but does not speak of the bank.
        let detail = reply.body["detail"].as_str().unwrap_or_default();
        if reply.status == 404 && detail.starts_with("Bank ") {
            return Ok(None);
        }
        let results = &self.accepted(reply)?["results"];
        let mut memories = Vec::<Memory>::deserialize(results)
            .ok()
            .with_context(|| self.unknown_answer())?;
        // The model already sees this session's own earlier turns.
        memories.retain(|memory| session.is_none() || memory.document_id.as_deref() != session);
        Ok(recall::block(&memories, settings))
    }

    /// A document of the same id is replaced.
    pub fn retain(&self, record: &SessionRecord) -> Result<()> {
        let settings = self.settings;

        let mut metadata = json!({"task_id": record.id, "project": record.project, "status": record.end.to_string()});
        for (key, value) in &settings.retain_metadata {
            let template = value.as_str().map_or(value.to_string(), str::to_owned);
            metadata[key] = record.fill_in(&template).into();
        }
        let tags: Vec<String> = settings
            .retain_tags
            .iter()
            .map(|tag| record.fill_in(tag))
            .collect();
        let mut item = json!({
            "content": record.text,
            "document_id": record.id,
            "metadata": metadata,
            "context": masked(&settings.retain_context),
            "tags": tags,
        });
        if let Some(time) = record.time {
            item["timestamp"] = time.to_string().into();
        }
        let body = json!({"items": [item], "async": true});
        let reply = self.send("POST", "/memories", Some(&body), settings.retain_timeout())?;
        ensure!(
            self.accepted(reply)?["success"] == true,
            self.unknown_answer()
        );
        Ok(())
    }

    /// Gives the bank the user's missions, or ours where it has none. It works without, so this may fail.
    pub fn set_missions(&self) {
        let Ok(config) = self.send("GET", "/config", None, MISSION_TIMEOUT) else {
            return;
        };
        if !config.is_success() && config.status != 404 {
            return;
        }
        let mut updates = Map::new();
        for (key, of_user, ours) in [
            (
                "reflect_mission",
                &self.settings.bank_mission,
                REFLECT_MISSION,
            ),
            (
                "retain_mission",
                &self.settings.retain_mission,
                RETAIN_MISSION,
            ),
        ] {
            let stored = config.body["overrides"][key].as_str();
            let wanted = of_user
                .as_deref()
                .map(masked)
                .unwrap_or(stored.unwrap_or(ours).into());
            if !wanted.trim().is_empty() && stored != Some(&wanted) {
                updates.insert(key.into(), wanted.into());
            }
        }
        if !updates.is_empty() {
            let _ = self.send(
                "PATCH",
                "/config",
                Some(&json!({"updates": updates})),
                MISSION_TIMEOUT,
            );
        }
    }

    fn send(
        &self,
        method: &str,
        path: &str,
        body: Option<&Value>,
        timeout: Duration,
    ) -> Result<Reply> {
        let left = self
            .deadline
            .map(|it| it.saturating_duration_since(Instant::now()));
        let path = format!(
            "/v1/default/banks/{}{path}",
            utf8_percent_encode(&self.id, RESERVED)
        );
        self.server
            .send(method, &path, body, timeout.min(left.unwrap_or(timeout)))
    }

    fn accepted(&self, reply: Reply) -> Result<Value> {
        let hint = match reply.status {
            401 | 403 => "; set HINDSIGHT_API_TOKEN to a token for it",
            _ => "",
        };
        ensure!(
            reply.is_success(),
            "{}: {}{hint}",
            self.server.url,
            reply.complaint()
        );
        Ok(reply.body)
    }

    fn unknown_answer(&self) -> String {
        format!(
            "{}: the answer is not a Hindsight server's",
            self.server.url
        )
    }
}

impl fmt::Display for Bank<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "bank {} at {}", quote(&self.id), self.server.url)
    }
}
