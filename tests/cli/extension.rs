//! The classic extension's layouts and side files.

use serde_json::{Value, json};

use crate::support::*;

const SAVED: &str = "The content was successfully saved to a.";
const FAILED: &str = "The tool execution failed with the following error:\n<error>\nError reading file: {\"message\":\"Gone\"}\n</error>";
const READ: &str = "<read_file><path>a</path></read_file>";
const WRITE: &str = "<write_to_file><path>a</path><content>x</content></write_to_file>";
const RUN: &str = "<execute_command><command>x</command></execute_command>";

fn task(assistant: Value, user: Value) -> Value {
    json!([
        message("user", &["<task>\nTidy up\n</task>"]),
        assistant,
        user
    ])
}

fn outcomes(assistant: &str, results: &[&str]) -> String {
    column(
        &Home::new().report(&task(
            message("assistant", &[assistant]),
            message("user", results),
        ))["calls"],
        "outcome",
    )
}

#[test]
fn results_are_read_in_every_layout() {
    let header = "[write_to_file for 'a]\n''] Result:";
    assert_eq!(outcomes(WRITE, &[header, SAVED]), "ok");
    assert_eq!(
        outcomes(WRITE, &["", &format!("{header}\n{FAILED}")]),
        "failed"
    );
    assert_eq!(
        outcomes(
            WRITE,
            &[
                "The user denied this operation.",
                "The user provided the following feedback:"
            ]
        ),
        "denied"
    );
    assert_eq!(
        outcomes(WRITE, &["[TASK RESUMPTION] This task was interrupted"]),
        "unknown"
    );
    assert_eq!(
        outcomes(
            WRITE,
            &[
                header,
                "Task was interrupted before this tool call could be completed."
            ]
        ),
        "unknown"
    );
    assert_eq!(
        outcomes(
            WRITE,
            &[
                header,
                &FAILED.replace("Error reading", "Tool 'x' is not available in PLAN MODE")
            ]
        ),
        "denied"
    );
}

#[test]
fn a_marker_inside_a_file_is_no_outcome() {
    assert_eq!(
        outcomes(
            READ,
            &["[read_file for 'a'] Result:", &format!("# Notes\n{FAILED}")]
        ),
        "ok"
    );
    assert_eq!(
        outcomes(
            &format!("{READ}{WRITE}"),
            &[
                "[read_file for 'a'] Result:",
                &format!("[write_to_file] Result:\n{SAVED}")
            ]
        ),
        "ok unknown"
    );
}

#[test]
fn a_long_answer_to_a_read_counts_to_its_end() {
    let words = "and so on ".repeat(100);
    let report = |result: &str| {
        let results = message("user", &["[read_file for 'a'] Result:", result]);
        Home::new().report(&task(message("assistant", &[READ]), results))
    };
    let blocked = FAILED.replace("Gone", &format!("{words}blocked by the .clineignore"));
    assert_eq!(column(&report(&blocked)["calls"], "outcome"), "denied");
    let denied = format!("The user denied this operation. {words}<feedback>No</feedback>");
    assert_eq!(report(&denied)["turns"].as_array().unwrap().len(), 2);

    let home = Home::new();
    let file = message(
        "user",
        &["[read_file for 'a'] Result:", &format!("{words}\nthe end")],
    );
    let log = home.write(
        "task.json",
        task(message("assistant", &[READ]), file).to_string(),
    );
    home.run(&["show", &log, "0"]).prints("the end");
}

#[test]
fn each_call_gets_the_first_unused_result_or_skip_notice_of_its_tool() {
    let results = [
        "Tool [write_to_file] was not executed because a tool has already been used in this message.",
        &format!("[read_file for 'a'] Result:\n{FAILED}"),
        "[read_file for 'a'] Result:\ntext",
        "Skipping tool due to user rejecting a previous tool. [execute_command for 'x']",
    ];
    assert_eq!(
        outcomes(&[READ, WRITE, READ, RUN].concat(), &results),
        "failed skipped ok skipped"
    );
}

#[test]
fn of_two_results_the_first_stands_unless_the_second_says_saved() {
    let [failed, saved] =
        [FAILED, SAVED].map(|body| format!("[write_to_file for 'a'] Result:\n{body}"));
    assert_eq!(
        [
            outcomes(WRITE, &[&failed, &saved]),
            outcomes(WRITE, &[&saved, &failed])
        ],
        ["ok", "ok"]
    );
    assert_eq!(outcomes(&WRITE.repeat(2), &[&failed, &saved]), "failed ok");
}

#[test]
fn a_command_without_an_exit_code_is_unknown() {
    let bodies = [
        "Command executed.\nOutput:\nx",
        "Command executed successfully (exit code 0).",
        "Command failed with exit code 2.",
    ];
    assert_eq!(
        bodies.map(|body| outcomes(RUN, &["[execute_command for 'x'] Result:", body])),
        ["unknown", "ok", "failed"]
    );
}

#[test]
fn native_calls_pair_by_id_or_by_name() {
    let call =
        |id| json!({"type": "tool_use", "id": id, "name": "read_file", "input": {"path": id}});
    let assistant = json!({"role": "assistant", "content": [{"type": "thinking", "thinking": WRITE}, call("a"), call("b"), call("c")]});
    let user = json!({"role": "user", "content": [
        {"type": "tool_result", "tool_use_id": "a", "content": "result missing"},
        {"type": "tool_result", "tool_use_id": "b", "content": [{"type": "text", "text": FAILED}]},
        {"type": "text", "text": "[read_file for 'a'] Result:\ntext"},
    ]});
    let calls = &Home::new().report(&task(assistant, user))["calls"];
    assert_eq!(
        (column(calls, "outcome").as_str(), &calls[1]["error"]),
        ("ok failed unknown", &json!("Error reading file: Gone"))
    );
}

#[test]
fn a_resumed_task_is_read_as_xml_only_up_to_the_hand_over() {
    for hand_over in [
        "Warning: this is a legacy conversation.",
        "<user_input mode=\"act\">Go on</user_input>",
    ] {
        let mut log = one_call(
            "editor",
            json!({"path": "a", "new_text": "x"}),
            json!({"success": true}),
        );
        let start = message("user", &["<task>x</task>", "<environment_details>"]);
        let classic = [
            start,
            message("assistant", &[WRITE]),
            message("user", &["[write_to_file] Result:", FAILED]),
            message("user", &[hand_over]),
        ];
        log["messages"].as_array_mut().unwrap().splice(..0, classic);
        log["messages"]
            .as_array_mut()
            .unwrap()
            .push(message("assistant", &[READ]));
        let report = Home::new().report(&log);
        assert_eq!(
            [
                column(&report["calls"], "outcome"),
                column(&report["findings"], "check")
            ],
            ["failed ok", "call_as_text"]
        );
    }
}

#[test]
fn side_files_add_facts_and_a_broken_one_costs_only_those() {
    let home = Home::new();
    home.copy(
        &repo("examples/logs/1790000000000"),
        "root/tasks/1790000000000",
    );
    let beside = |name: &str, content: String| {
        home.write(&format!("root/tasks/1790000000000/{name}"), content)
    };
    let spent = |kind, cost| json!({"type": "say", "say": kind, "text": json!({"tokensIn": 10, "cacheReads": 100, "cost": cost}).to_string()});
    let ask = |kind, text| json!({"type": "ask", "ask": kind, "text": text});
    let entries = [
        spent("api_req_started", 0.5),
        spent("deleted_api_reqs", 0.25),
        ask("api_req_failed", "No credit"),
        ask("resume_task", ""),
    ];
    beside("ui_messages.json", json!(entries).to_string());
    beside(
        "task_metadata.json",
        json!({"model_usage": [{"model_id": "old"}, {"model_id": "new"}]}).to_string(),
    );
    home.write(
        "root/state/taskHistory.json",
        json!([{"id": "1790000000000", "modelId": "listed", "totalCost": 9.0}]).to_string(),
    );
    let facts = || {
        let report = home.json(&["--vscode", "--path", "root"]);
        json!([
            (["model", "input_tokens", "cache_tokens", "cost"].map(|key| &report["session"][key])),
            column(&report["findings"], "check")
        ])
    };
    assert_eq!(
        facts(),
        json!([
            ["new", 20, 200, 0.75],
            "edit_format truncated_write run_aborted"
        ])
    );

    beside("ui_messages.json", String::new());
    beside("task_metadata.json", "{".into());
    assert_eq!(
        facts(),
        json!([["listed", null, null, 9.0], "edit_format truncated_write"])
    );
}
