#![no_main]

//! Puts arbitrary text into every place of a well-formed log, which the loader's own target seldom reaches.

use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut parts = text.split('\u{1}').cycle();
    let mut next = || parts.next().unwrap_or_default();
    let (path, old, new, command, output, words) = (next(), next(), next(), next(), next(), next());
    let say = |role, content| json!({"role": role, "content": content});
    let call = |name, input| {
        say(
            "assistant",
            json!([{"type": "tool_use", "name": name, "input": input}]),
        )
    };
    let result = |content| say("user", json!([{"type": "tool_result", "content": content}]));
    let sdk = json!({"version": 1, "messages": [
        say("user", json!(words)),
        say("assistant", json!(words)),
        call("run_commands", json!([command])),
        result(json!({"result": output, "success": text.len() % 2 == 0})),
        call("editor", json!({"path": path, "old_text": old, "new_text": new})),
        result(json!({"result": output, "success": true})),
        say("assistant", json!(words)),
    ]});
    let classic = json!([
        say("user", json!(old)),
        say("assistant", json!(new)),
        say("user", json!([command, output]))
    ]);
    let export = format!(
        "**User:**\n\n<task>{words}\n\n---\n\n**Assistant:**\n\n{new}\n\n---\n\n**User:**\n\n{output}"
    );
    let entry = |kind, text| json!({"ts": 1, "type": "say", "say": kind, "text": text});
    let request = |text| entry("api_req_started", json!({"request": text}).to_string());
    let edit = json!({"tool": "editedExistingFile", "path": path, "content": new});
    let ui = json!([
        request(words),
        entry("tool", edit.to_string()),
        entry(old, command.into()),
        request(output)
    ]);
    let event = |edge| {
        json!({"type": "agent_event", "event": {
            "type": edge, "contentType": "tool", "toolName": old, "input": {"path": path, "commands": command}, "output": output,
        }})
    };
    let stream = format!(
        "{}\n{words}\n{}",
        event("content_start"),
        event("content_end")
    );
    for log in [
        sdk.to_string(),
        classic.to_string(),
        export,
        ui.to_string(),
        stream,
    ] {
        clinescope::fuzzing::reports(log.as_bytes());
    }
});
