use serde_json::json;

use crate::support::*;

#[test]
fn a_minimum_is_met_at_equality_and_a_score_that_does_not_apply_is_skipped() {
    let (home, log) = (Home::new(), example("patch-never-retried"));
    home.gate(&[
        &log,
        "--min-diff-coherence",
        "1",
        "--min-editor-recovery",
        "1",
    ])
    .exits(0)
    .prints(
        "[gate] diff_coherence: 1.0000 >= min 1.0000 -> PASS\n[gate] editor_recovery: n/a -> SKIP",
    )
    .prints("\nVERDICT: PASS");
    home.gate(&[&log, "--min-apply-recovery", "0.5"])
        .exits(1)
        .prints("0.0000 < min 0.5000 -> FAIL");
    home.gate(&[&log, "--min-editor-recovery", "1"])
        .exits(2)
        .prints("VERDICT: ERROR");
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
        ("run-timeout", "problem", 0),
        ("run-timeout", "note", 1),
        ("run-timeout", "stuck_loop,run_aborted", 1),
        ("loop-detected", "false_claim", 0),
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
