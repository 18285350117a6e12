//! Turns, times and costs.

use serde_json::{Value, json};

use crate::support::*;

const START: u64 = 1_790_000_000_000;
const READ: &str = "<read_file><path>a</path></read_file>";
const FINISH: &str = "<attempt_completion><result>Done</result></attempt_completion>";

fn entry(kind: &str, second: u64, text: Value) -> Value {
    json!({"ts": START + 1000 * second, "type": "say", "say": kind, "text": text.to_string()})
}

fn task_report(history: &[Value], journal: &[Value]) -> Value {
    let home = Home::new();
    home.write(
        "task/api_conversation_history.json",
        json!(history).to_string(),
    );
    home.write("task/ui_messages.json", json!(journal).to_string());
    home.json(&["task"])
}

fn sum(list: &Value) -> f64 {
    list.as_array()
        .unwrap()
        .iter()
        .filter_map(|item| item["cost"].as_f64())
        .sum()
}

#[test]
fn a_turn_has_its_words_calls_time_and_cost() {
    let history = [
        message("user", &["<task>\nOne\n</task>"]),
        message("assistant", &[&format!("{READ}{FINISH}")]),
        message(
            "user",
            &[
                "[attempt_completion] Result:",
                "<feedback>\nTwo\n</feedback>",
            ],
        ),
        message("assistant", &[FINISH]),
    ];
    let mut journal = [
        entry("api_req_started", 0, json!({"cost": 1.0})),
        entry("completion_result", 5, json!("")),
        entry("user_feedback", 600, json!("")),
        entry("api_req_started", 601, json!({"cost": 0.25})),
        entry("completion_result", 604, json!("")),
        entry("resume_completed_task", 9000, json!("")),
    ];
    journal[3]["modelInfo"] = json!({"modelId": "second"});
    let report = task_report(&history, &journal);
    let turns = ["prompt", "first_call", "call_count", "seconds", "cost"]
        .map(|key| column(&report["turns"], key));
    assert_eq!(turns, ["One Two", "0 2", "2 1", "5.0 3.0", "1.0 0.25"]);
    assert_eq!(
        ["turn", "cost"].map(|key| column(&report["calls"], key)),
        ["0 0 1", "0.5 0.5 0.25"]
    );
    let session = ["started_at", "seconds", "model", "ending"].map(|key| &report["session"][key]);
    assert_eq!(
        json!(session),
        json!(["2026-09-21T14:13:20Z", 604.0, "second", "completed"])
    );
}

#[test]
fn far_more_requests_than_replies_make_a_history_abridged() {
    let history = [
        message("user", &["<task>x</task>"]),
        message("assistant", &[FINISH]),
    ];
    let abridged = |requests| {
        let journal: Vec<_> = (0..requests)
            .map(|at| entry("api_req_started", at, json!({})))
            .collect();
        task_report(&history, &journal)["session"]["abridged"].clone()
    };
    assert_eq!([abridged(3), abridged(20)], [false, true]);
}

#[test]
fn a_long_history_is_abridged_by_a_few_lost_replies_but_not_by_retries() {
    let mut history = vec![message("user", &["<task>x</task>"])];
    for _ in 1..20 {
        history.push(message("assistant", &[READ]));
        history.push(message("user", &["[read_file] Result:\nx"]));
    }
    history.push(message("assistant", &[FINISH]));
    let abridged = |first_requests: Value| {
        let first = (0..6).map(|at| entry("api_req_started", at, first_requests.clone()));
        let held = (6..26).map(|at| entry("api_req_started", at, json!({"tokensOut": 9})));
        task_report(&history, &Vec::from_iter(first.chain(held)))["session"]["abridged"].clone()
    };
    assert_eq!(abridged(json!({"tokensOut": 9})), true);
    assert_eq!(abridged(json!({})), false);
    assert_eq!(
        abridged(json!({"tokensOut": 9, "cancelReason": "streaming_failed"})),
        false
    );
}

/// With retries, restores, sub-agents, dropped messages, and with and without the entries' positions.
#[test]
fn the_turns_of_any_task_add_up_to_its_cost() {
    let mut rng = fastrand::Rng::with_seed(11);
    for _ in 0..40 {
        let (mut history, mut journal) = (vec![message("user", &["<task>x</task>"])], Vec::new());
        let (has_positions, mut spent) = (rng.bool(), 0.0);
        for second in 0..rng.u64(1..25) {
            let kind = rng.choice([
                "api_req_started",
                "api_req_started",
                "deleted_api_reqs",
                "subagent_usage",
            ]);
            let cost = f64::from(rng.u8(..)) / 64.0;
            spent += cost;
            journal.push(entry(kind.unwrap(), second, json!({"cost": cost})));
            if has_positions {
                let position = history.len() as i64 - 2 + rng.choice([0, 0, 0, -2, 2]).unwrap();
                journal.last_mut().unwrap()["conversationHistoryIndex"] = position.into();
            }
            if rng.u8(..4) > 0 {
                let answer = rng
                    .choice(["[read_file] Result:\nx", "<feedback>More</feedback>"])
                    .unwrap();
                history.extend([message("assistant", &[READ]), message("user", &[answer])]);
            }
        }
        let report = task_report(&history, &journal);
        assert_eq!(
            [
                sum(&report["turns"]),
                report["session"]["cost"].as_f64().unwrap()
            ],
            [spent; 2]
        );
        assert!(sum(&report["calls"]) <= spent);
    }
}

#[test]
fn the_turns_of_any_session_add_up_to_its_cost() {
    let (home, mut rng) = (Home::new(), fastrand::Rng::with_seed(11));
    for _ in 0..20 {
        let (mut messages, mut spent) = (Vec::new(), 0.0);
        for _ in 0..rng.usize(1..20) {
            messages.extend(rng.bool().then(|| message("user", &["More"])));
            let calls = vec![json!({"type": "tool_use", "name": "skills"}); rng.usize(..3)];
            let cost = f64::from(rng.u8(..)) / 64.0;
            spent += cost;
            messages
                .push(json!({"role": "assistant", "content": calls, "metrics": {"cost": cost}}));
        }
        let report = home.report(&json!({"version": 1, "messages": messages}));
        assert_eq!(
            [
                sum(&report["turns"]),
                report["session"]["cost"].as_f64().unwrap()
            ],
            [spent; 2]
        );
    }
}
