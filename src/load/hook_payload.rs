//! What Cline sends to a hook or a plugin, recast as logs so that the usual loader and checks apply.

use std::io::{BufRead, Read};

use anyhow::Result;
use serde_json::{Value, json};

use super::{Log, text};

pub struct HookPayload(Value);

impl HookPayload {
    /// Empty if there is none or it is broken, as after Ctrl-C.
    pub fn read(reader: impl Read) -> Self {
        let text = text::decode_log(reader, 0).unwrap_or_default();
        Self(serde_json::from_str(&text).unwrap_or_default())
    }

    /// Our plugins send a payload on one line, then the messages so far.
    pub fn read_with_log(mut reader: impl BufRead) -> Result<(Self, Log)> {
        let mut line = Vec::new();
        reader.read_until(b'\n', &mut line)?;
        Ok((
            Self::read(&line[..]),
            Log::from_reader("the running session", reader)?,
        ))
    }

    pub fn to_json(&self) -> String {
        self.0.to_string()
    }

    /// The SDK engine of the extension sends an id that names no log.
    pub fn session_id(&self) -> Option<&str> {
        let of_the_cli = self.0["sessionContext"]["rootSessionId"].as_str();
        let id = of_the_cli.or(self.0["taskId"].as_str())?;
        (!id.is_empty() && !id.contains(['/', '\\', '.', ':'])).then_some(id)
    }

    pub fn workspace(&self) -> Option<&str> {
        self.0["workspaceRoots"][0].as_str()
    }

    pub fn is_from_subagent(&self) -> bool {
        self.0["parent_agent_id"].is_string()
    }

    pub fn ends_a_turn(&self) -> bool {
        self.0["turn_ended"] == true
    }

    pub fn is_from_extension(&self) -> bool {
        self.0.is_object() && self.0.get("sessionContext").is_none()
    }

    /// Its ids give it away.
    pub fn is_from_extensions_new_engine(&self) -> bool {
        self.is_from_extension() && self.session_id().is_some_and(|id| id.starts_with("conv_"))
    }

    /// The user's words, as the extension tells of them. The CLI tells only of its own reminders.
    pub fn prompt(&self) -> Option<String> {
        let places = [
            "/userPromptSubmit/prompt",
            "/taskStart/taskMetadata/initialTask",
        ];
        let text = places
            .iter()
            .find_map(|place| self.0.pointer(place)?.as_str());
        if !self.is_from_extension() {
            return None;
        }
        let text = text?;
        let log = json!({"version": 1, "messages": [{"role": "user", "content": text}]});
        let log = Log::from_reader("hook payload", log.to_string().as_bytes()).ok()?;
        log.trajectory(None).ok()?.turns.pop()?.prompt
    }

    pub fn closing_words(&self) -> Option<&str> {
        let words = self.0["taskComplete"]["taskMetadata"]["result"].as_str();
        words.filter(|words| !words.trim().is_empty())
    }

    /// A log of the one call that just ran, or is about to.
    ///
    /// `postToolUse.success` is true even for failures, so it is ignored.
    pub fn call(&self) -> Option<Log> {
        let cli = self.0.get("tool_result").or(self.0.get("tool_call"));
        let extension = self.0.get("postToolUse").unwrap_or(&self.0["preToolUse"]);
        let (name, input, output) = match cli {
            Some(cli) => (&cli["name"], &cli["input"], &cli["output"]),
            None => (
                &extension["toolName"],
                &extension["parameters"],
                &extension["result"],
            ),
        };
        let call =
            json!({"type": "tool_use", "id": "call", "name": name.as_str()?, "input": input});
        // Hooks also hear of a call that was refused, with only an error for its output.
        let is_error = output.get("error").is_some() && output.get("success").is_none();
        let result = json!({"type": "tool_result", "tool_use_id": "call", "content": output, "is_error": is_error.then_some(true)});
        let mut messages = vec![json!({"role": "assistant", "content": [call]})];
        // That is all that the extension's SDK engine tells of a result.
        let is_told = output.as_str().map_or(!output.is_null(), |text| {
            !text.starts_with("[object Object]")
        });
        if is_told {
            messages.push(json!({"role": "user", "content": [result]}));
        }
        let log = if cli.is_none()
            && output
                .as_str()
                .is_some_and(|text| is_told && !text.starts_with('{'))
        {
            messages.insert(0, json!({"role": "user", "content": "<task></task>"}));
            json!(messages)
        } else {
            json!({"version": 1, "messages": messages})
        };
        Log::from_reader("hook payload", log.to_string().as_bytes()).ok()
    }
}
