//! What Cline sends to a hook, recast as a log of one call so that the usual loader and checks apply.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Log, text};
use crate::trajectory::tools::{self, ToolKind};

pub struct HookPayload(Value);

impl HookPayload {
    /// Empty if there is none or it is broken, as after Ctrl-C.
    pub fn read(reader: impl std::io::Read) -> Self {
        Self(
            text::decode_log(reader, 0)
                .ok()
                .and_then(|text| serde_json::from_str(&text).ok())
                .unwrap_or_default(),
        )
    }

    pub fn session_id(&self) -> Option<&str> {
        self.0["sessionContext"]["rootSessionId"].as_str()
    }

    pub fn workspace(&self) -> Option<&str> {
        self.0["workspaceRoots"][0].as_str()
    }

    /// The call that just ran, if it was an edit. `postToolUse.success` is true even for failures, so it is ignored.
    pub fn edit(&self) -> Option<Result<Log>> {
        let (cli, extension) = (&self.0["tool_result"], &self.0["postToolUse"]);
        let (name, input, output) = match cli {
            Value::Null => (
                &extension["toolName"],
                &extension["parameters"],
                &extension["result"],
            ),
            _ => (&cli["name"], &cli["input"], &cli["output"]),
        };
        if !matches!(tools::kind(name.as_str()?)?, ToolKind::Edit(_)) {
            return None;
        }
        let messages = json!([
            {"role": "assistant", "content": [{"type": "tool_use", "id": "call", "name": name, "input": input}]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "call", "content": output}]},
        ]);
        let is_classic = output.as_str().is_some_and(|text| !text.starts_with('{'));
        let log = if is_classic {
            json!([{"role": "user", "content": "<task></task>"}, messages[0], messages[1]])
        } else {
            json!({"version": 1, "messages": messages})
        };
        Some(Log::from_reader("hook payload", log.to_string().as_bytes()))
    }
}
