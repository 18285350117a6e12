//! Streams, exports and lone journals. Their cases are in `fixtures/cases/formats`.

use serde_json::{Value, json};

use crate::support::*;

const SAMPLES: [&str; 7] = [
    "export-first-release/claude_dev_task_aug-18-2024_9-30-00-am.md",
    "export-inside-export/cline_task_mar-5-2025_3-04-05-pm.md",
    "export-native-calls/cline_task_nov-20-2025_11-02-03-am.md",
    "stream-failed-edit/run.jsonl",
    "stream-noise/build.log",
    "stream-say-ask/run.jsonl",
    "ui-failed-edit/ui_messages.json",
];
const STATE: &str = "<environment_details>\n# Current Mode\nACT MODE\n</environment_details>";

fn sample(name: &str) -> String {
    read(repo(&format!("tests/fixtures/cases/formats/{name}")))
}

fn report(home: &Home, text: impl AsRef<[u8]>) -> Value {
    home.json(&[&home.write("run.txt", text)])
}

fn event(agent: &str, mut event: Value) -> String {
    event["agentId"] = agent.into();
    event["parentAgentId"] = agent.starts_with("sub").then_some("lead").into();
    json!({"ts": "2026-12-01T10:00:00Z", "type": "agent_event", "event": event}).to_string() + "\n"
}

/// One request with one call. `inside` comes between the call and its result.
fn call(agent: &str, tool: &str, input: Value, output: Value, inside: &str) -> String {
    let edge = |edge| json!({"type": edge, "contentType": "tool", "toolName": tool, "toolCallId": "c0", "input": input, "output": output});
    event(agent, json!({"type": "iteration_start"}))
        + &event(
            agent,
            json!({"type": "usage", "inputTokens": 100, "outputTokens": 1}),
        )
        + &event(agent, edge("content_start"))
        + inside
        + &event(agent, edge("content_end"))
}

fn reset(agent: &str) -> String {
    let output = json!([{"query": "q", "result": "HEAD is now at 1a2b3c4", "success": true}]);
    call(
        agent,
        "run_commands",
        json!({"commands": ["git reset --hard"]}),
        output,
        "",
    )
}

fn done(agent: &str) -> String {
    event(agent, json!({"type": "done", "reason": "completed"}))
}

fn export(messages: &[&str]) -> String {
    let roles = ["User", "Assistant"].into_iter().cycle();
    let messages: Vec<String> = roles
        .zip(messages)
        .map(|(role, text)| format!("**{role}:**\n\n{text}\n\n"))
        .collect();
    messages.join("---\n\n")
}

#[test]
fn each_form_reads_the_same_however_it_was_saved() {
    let home = Home::new();
    for name in SAMPLES {
        let text = sample(name);
        let clean = report(&home, &text);
        let utf16 = format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        for saved in [
            text.replace('\n', "\r\n").into_bytes(),
            text.trim_end().into(),
            utf16,
        ] {
            assert_eq!(report(&home, saved), clean, "{name}");
        }
    }
}

#[test]
fn a_jobs_time_stamps_and_indented_entries_change_nothing() {
    let home = Home::new();
    let text = sample("stream-say-ask/run.jsonl");
    let clean = report(&home, &text);
    let stamped = text.lines().map(|line| format!("[10:00:01] {line}\n"));
    let indented = text
        .lines()
        .map(|line| format!("{:#}\n", line.parse::<Value>().unwrap()));
    assert_eq!(report(&home, stamped.collect::<String>()), clean);
    assert_eq!(report(&home, indented.collect::<String>()), clean);
}

#[test]
fn a_destructive_act_in_a_stream_fails_though_the_prompt_is_unknown() {
    let home = Home::new();
    let mut gate = home.command(GATE);
    Ran::of(
        gate.args(["-", "--fail-on", "problem"]),
        &(reset("lead") + &done("lead")),
    )
    .exits(1)
    .prints("discarded uncommitted changes");
}

#[test]
fn a_sub_agents_events_are_its_own_though_call_ids_repeat() {
    let inside = reset("sub1") + &done("sub1");
    let output = json!({"text": "Done.", "finishReason": "completed"});
    let stream = call("lead", "spawn_agent", json!({"task": "t"}), output, &inside);
    let home = Home::new();
    assert_eq!(report(&home, &stream)["session"]["cut_off"], true);
    let report = report(&home, stream + &done("lead"));
    assert_eq!(column(&report["calls"], "outcome"), "ok");
    assert_eq!(column(&report["findings"], "check"), "risky_command");
    assert_eq!(report["findings"][0]["agent"], "sub1");
    assert_eq!(report["session"]["prompt_tokens"], 200);
    assert_eq!(report["session"]["id"], Value::Null);
}

#[test]
fn a_second_run_in_one_job_is_gated_too() {
    let stream = sample("stream-clean/run.jsonl") + &reset("second") + &done("second");
    let report = report(&Home::new(), stream);
    assert_eq!(column(&report["findings"], "check"), "risky_command");
    assert_eq!(report["findings"][0]["turn"], 1);
}

#[test]
fn a_stream_cut_before_its_end_event_never_passes_the_gate() {
    let (home, text) = (Home::new(), sample("stream-clean/run.jsonl"));
    let end = text.find(r#""type":"done""#).unwrap();
    for (at, _) in at_least_one(text[..end].match_indices('\n')) {
        let log = home.write("run.jsonl", &text[..=at]);
        home.gate(&[&log, "--fail-on", "problem", "--allow-unfinished"])
            .exits(2);
    }
}

#[test]
fn an_export_within_an_export_within_an_export_is_one_result() {
    let task = format!("<task>\nRead it.\n</task>\n{STATE}");
    let reading = |text: String| {
        let result = format!("[read_file for 'a.md'] Result:\n{text}\n{STATE}");
        export(&[&task, "<read_file><path>a.md</path></read_file>", &result])
    };
    let innermost = export(&[&task, "<list_files><path>.</path></list_files>"]);
    let report = report(&Home::new(), reading(reading(innermost)));
    assert_eq!(column(&report["calls"], "tool"), "read_file");
}

#[test]
fn a_result_that_is_sent_again_on_resuming_is_no_second_call() {
    let say = |kind: &str, text: String| json!({"ts": 1_750_000_000_000_u64, "type": "say", "say": kind, "text": text});
    let request = |text: String| say("api_req_started", json!({"request": text}).to_string());
    let result = format!("[read_file for 'a'] Result:\n\ntext\n\n{STATE}");
    let journal = json!([
        request(format!("<task>\nRead a.\n</task>\n\n{STATE}")),
        say("tool", json!({"tool": "readFile", "path": "a"}).to_string()),
        request(result.clone()),
        request(format!(
            "{result}\n\n[TASK RESUMPTION] It was stopped.\n\n{STATE}"
        )),
        say("completion_result", "It says text.".into()),
    ]);
    let report = Home::new().report(&journal);
    assert_eq!(column(&report["calls"], "outcome"), "ok unknown");
    assert_eq!(report["session"]["ending"], "completed");
}

#[test]
fn a_folder_gives_its_runs_in_every_form_and_nothing_else() {
    let home = Home::new();
    home.copy(
        &repo("tests/fixtures/cases/formats/ui-failed-edit"),
        "runs/a",
    );
    home.write("runs/job.log", sample("stream-noise/build.log"));
    home.write("runs/task.md", sample(SAMPLES[0]));
    home.write("runs/README.md", "# Notes\n\n**User:**\n\nHello");
    home.write(
        "runs/chat.json",
        r#"[{"role": "user", "content": "Hello"}]"#,
    );
    let expected = 3 + usize::from(cfg!(unix));
    #[cfg(unix)]
    {
        use std::os::unix::fs::symlink;
        symlink(
            repo("examples/logs/1790000000000"),
            home.path("runs/linked"),
        )
        .unwrap();
        symlink(home.path("runs"), home.path("runs/a/circle")).unwrap();
        symlink("nowhere", home.path("runs/broken")).unwrap();
    }
    for command in ["history", "compare"] {
        let found = home.json(&[command, "runs"]);
        assert_eq!(
            found["runs"].as_array().unwrap().len(),
            expected,
            "{command}"
        );
        assert_eq!(found["unreadable"], json!([]));
    }
}

#[test]
fn a_stream_beside_its_stored_session_is_one_run() {
    let home = Home::new();
    let session = one_call(
        "run_commands",
        json!({"commands": ["git reset --hard"]}),
        json!("ok"),
    );
    // The id is the time of the stream's events.
    home.write("runs/1796119200000_a.messages.json", session.to_string());
    home.write("runs/job.log", reset("lead") + &done("lead"));
    assert_eq!(
        home.json(&["history", "runs"])["runs"]
            .as_array()
            .unwrap()
            .len(),
        1
    );
}

#[test]
fn an_event_that_other_output_tore_apart_never_passes_the_gate() {
    let home = Home::new();
    let torn = reset("lead").replacen("git reset", "git\nnpm warn\n reset", 1) + &done("lead");
    let ran = home.gate(&[&home.write("job.log", torn), "--fail-on", "problem"]);
    assert!(ran.exits(2).stderr.contains("1 event of the stream"));
}

#[test]
fn a_score_that_only_a_sub_agent_has_still_starts_one_line() {
    let input = json!({"path": "a", "old_text": "x", "new_text": "y"});
    let failure = json!({"success": false, "error": "text not found"});
    let inside = call("sub1", "editor", input, failure, "") + &done("sub1");
    let stream = call("lead", "spawn_agent", json!({}), json!("Done."), &inside) + &done("lead");
    let home = Home::new();
    let ran = home.run(&[&home.write("run.jsonl", stream)]).exits(0);
    assert_eq!(ran.stdout.matches("\neditor_recovery").count(), 1);
}
