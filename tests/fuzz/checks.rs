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
    for log in [sdk, classic] {
        clinescope::fuzzing::reports(log.to_string().as_bytes());
    }
});
