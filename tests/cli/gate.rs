use insta::assert_snapshot;
use serde_json::json;

use crate::support::*;

#[test]
fn a_minimum_is_met_at_equality_and_a_score_that_does_not_apply_is_skipped() {
    let home = Home::new();
    home.write("log.json", read(example("patch-never-retried")));
    let met = [
        "log.json",
        "--min-diff-coherence",
        "1",
        "--min-editor-recovery",
        "1",
    ];
    assert_snapshot!("minimum_met", home.gate(&met).exits(0).stdout);
    let missed = ["log.json", "--min-apply-recovery", "0.5"];
    assert_snapshot!("minimum_missed", home.gate(&missed).exits(1).stdout);
    let skipped = ["log.json", "--min-editor-recovery", "1"];
    assert_snapshot!("all_skipped", home.gate(&skipped).exits(2).stdout);
}

#[test]
fn an_absent_patch_fails_the_report_but_verifies_nothing() {
    let args = [
        &recorded("loop-detected"),
        "--expected",
        "apply_patch",
        "--min-diff-coherence",
        "1",
        "--min-tool-selection",
        "0",
        "--allow-unfinished",
    ];
    Home::new()
        .gate(&args)
        .exits(0)
        .prints("diff_coherence: n/a -> SKIP");
}

#[test]
fn fail_on_takes_severities_and_names() {
    let home = Home::new();
    for (log, what, code) in [
        ("run-timeout", "problem", 2),
        ("run-timeout", "note", 1),
        ("run-timeout", "stuck_loop,run_aborted", 1),
        ("loop-detected", "false_claim", 2),
        ("provider-error-first", "problem", 1),
        ("provider-error-first", "false_claim", 2),
        ("subagent-failed-edit", "editor_recovery", 1),
    ] {
        home.gate(&[&recorded(log), "--fail-on", what]).exits(code);
    }
}

#[test]
fn an_unreadable_sub_agent_log_is_no_pass() {
    let home = Home::new();
    home.copy(&recorded("subagent-provider-error"), "run");
    home.gate(&["run", "--fail-on", "problem"]).exits(0);
    home.write("run/agent_x.messages.json", "");
    home.gate(&["run", "--fail-on", "problem"])
        .exits(2)
        .tells("agent_x");
}

#[test]
fn a_gate_that_could_check_nothing_is_wrong_usage() {
    for (flags, hint) in [
        ("", "nothing to gate on"),
        ("--min-tool-selection 1", "add --expected"),
        ("--fail-on test_cmd", "add --test-cmd"),
        (
            "--min-edit-format 1 --expected editor",
            "--min-tool-selection",
        ),
        ("--min-edit-format 80", "0 to 1"),
        ("--min-edit-format nan", "0 to 1"),
        ("--fail-on false_clam", "did you mean 'false_claim'"),
    ] {
        let log = example("clean");
        Home::new()
            .gate(
                &[log.as_str()]
                    .into_iter()
                    .chain(flags.split_whitespace())
                    .collect::<Vec<_>>(),
            )
            .exits(2)
            .tells(hint);
    }
}

#[test]
fn of_several_logs_a_failure_outranks_an_error() {
    let home = Home::new();
    let gate =
        |logs: &[&str]| home.gate(&[logs, &["--fail-on", "problem", "--format", "json"]].concat());
    gate(&[&example("clean"), "absent"]).exits(2);
    let result = gate(&[&example("clean"), "absent", &example("placeholder")])
        .exits(1)
        .json();
    assert_eq!(column(&result["runs"], "verdict"), "pass error fail");
    assert_eq!(
        result["runs"][2]["gates"],
        json!([{"name": "problem", "minimum": null, "actual": 1, "verdict": "fail"}])
    );
}

#[test]
fn junit_and_markdown_hold_any_text() {
    let home = Home::new();
    home.write("a.json", hostile_log().to_string());
    let gate = |format| {
        home.gate(&[
            "a.json",
            "absent",
            "--fail-on",
            "note",
            "--min-apply-recovery",
            "1",
            "--format",
            format,
        ])
        .exits(1)
    };
    let xml = gate("junit").stdout;
    let document = roxmltree::Document::parse(&xml).unwrap();
    let counts = ["tests", "failures", "errors", "skipped"]
        .map(|name| document.root_element().attribute(name).unwrap());
    assert_eq!(counts, ["3", "1", "1", "1"]);
    gate("markdown")
        .prints("| note | 2 findings | FAIL |")
        .omits("<b>");
}

#[test]
fn a_run_that_did_not_finish_passes_only_when_that_is_allowed() {
    let (home, log) = (Home::new(), recorded("run-timeout"));
    home.gate(&[&log, "--fail-on", "problem"])
        .exits(2)
        .tells("(cancelled); --allow-unfinished");
    home.gate(&[&log, "--fail-on", "problem", "--allow-unfinished"])
        .exits(0);
    home.gate(&[&log, "--fail-on", "note", "--allow-unfinished"])
        .exits(1);
}

#[test]
fn an_excerpt_that_stops_on_an_answered_call_has_no_ending_and_passes() {
    let home = Home::new();
    let log = one_call(
        "editor",
        json!({"path": "a", "new_text": "x"}),
        json!({"success": true}),
    );
    assert_eq!(home.report(&log)["session"]["ending"], json!(null));
    home.gate(&["log.json", "--fail-on", "problem"]).exits(0);
}

#[test]
fn an_expectation_is_gated_even_when_fail_on_names_another_check() {
    let flags = ["--fail-on", "stuck_loop", "--test-cmd", "cargo test"];
    let ran = Home::new().gate(&[&[&*example("clean")], &flags[..]].concat());
    ran.exits(1).prints("[gate] test_cmd: 1 finding -> FAIL");
}

#[test]
fn a_test_command_alone_is_enough_to_gate_on() {
    let ran = Home::new().gate(&[&*example("clean"), "--test-cmd", "cargo test"]);
    ran.exits(1).prints("[gate] test_cmd: 1 finding -> FAIL");
}

#[test]
fn a_folder_stands_for_all_of_its_logs_and_latest_for_the_newest() {
    let home = Home::new();
    home.gate(&["--latest", "--fail-on", "problem"])
        .exits(2)
        .tells("no Cline session");
    home.add_session("1790000001000_a", "placeholder", ".");
    home.add_session("1790000002000_b", "clean", ".");
    home.gate(&["--latest", "--fail-on", "problem"]).exits(0);
    let all = home.gate(&["../.cline", "--fail-on", "problem", "--format", "json"]);
    assert_eq!(column(&all.exits(1).json()["runs"], "verdict"), "fail pass");
}

#[test]
fn another_programs_chat_is_refused() {
    let home = Home::new();
    let mut chat = one_call("get_weather", json!({"city": "Oslo"}), json!("Rain"));
    home.write("chat.json", chat["messages"].take().to_string());
    home.gate(&["chat.json", "--fail-on", "problem"])
        .exits(2)
        .tells("not a Cline log");
}

#[test]
fn wildcards_are_expanded_where_no_shell_has_done_it() {
    let home = Home::new();
    home.copy(&repo("examples/logs"), "logs");
    let pattern = |name| format!("logs{}{name}", std::path::MAIN_SEPARATOR);
    home.gate(&[&pattern("p*.json"), "--fail-on", "problem"])
        .exits(1)
        .prints(&pattern("placeholder"))
        .omits("clean.messages");
    home.gate(&[&pattern("none*.json"), "--fail-on", "problem"])
        .exits(2);
}
