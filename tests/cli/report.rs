use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn recorded_runs_have_their_outcomes_and_findings() {
    let home = Home::new();
    for (name, expected) in at_least_one(read_json(recorded("expected.json")).as_object().unwrap())
    {
        let report = home.json(&[&recorded(name)]);
        let findings = report["findings"].as_array().unwrap().iter();
        let findings: Vec<_> = findings
            .map(|found| format!("{}:{}", found["check"], found["severity"]).replace('"', ""))
            .collect();
        assert_eq!(
            json!({"outcomes": column(&report["calls"], "outcome"), "findings": findings.join(" ")}),
            *expected,
            "{name}"
        );
    }
}

#[test]
fn diff_coherence_agrees_with_the_real_cline() {
    let home = Home::new();
    for line in at_least_one(read(repo("tests/fixtures/patches.jsonl")).lines()) {
        let case: Value = serde_json::from_str(line).unwrap();
        let report = home.report(&one_call("apply_patch", case["input"].clone(), Value::Null));
        assert_eq!(
            report["scores"]["diff_coherence"] == 1.0,
            case["wellformed"],
            "{}",
            case["name"]
        );
    }
}

#[test]
fn every_input_shape_names_its_files_and_commands() {
    let home = Home::new();
    let reads = home.json(&[&recorded("shapes-read-files")]);
    let calls = reads["calls"].as_array().unwrap().iter();
    let read = calls.filter(|call| call["tool"] == "read_files" && call["outcome"] == "ok");
    let names_it: Vec<bool> = read
        .map(|call| call["files"][0].to_string().ends_with("clamp.c\""))
        .collect();
    assert!(
        names_it.len() >= 10 && !names_it.contains(&false),
        "{names_it:?}"
    );
    let mut ran = home
        .run(&[&recorded("shapes-run-commands"), "--verbose"])
        .prints("echo 'd e' f");
    for letter in "abcghijklnor".chars() {
        ran = ran.prints(&format!("'echo {letter}'"));
    }
}

#[test]
fn a_sub_agents_findings_carry_its_name_until_the_lead_mends_the_file() {
    let home = Home::new();
    home.copy(&recorded("subagent-failed-edit"), "run");
    let report = home.json(&["run"]);
    assert_eq!(
        (
            &report["findings"][0]["agent"],
            &report["findings"][0]["call"]
        ),
        (&report["subagents"][0]["agent"], &json!(0))
    );
    assert_eq!(
        (
            &report["scores"]["editor_recovery"],
            &report["session"]["input_tokens"]
        ),
        (&Value::Null, &json!(28509))
    );

    let path = report["session"]["path"].as_str().unwrap();
    let mut lead = read_json(home.path(path));
    let mut mend = one_call(
        "editor",
        json!({"path": "cart.py", "old_text": "+", "new_text": "*"}),
        json!({"success": true}),
    );
    lead["messages"]
        .as_array_mut()
        .unwrap()
        .append(mend["messages"].as_array_mut().unwrap());
    home.write(path, lead.to_string());
    assert!(!column(&home.json(&["run"])["findings"], "check").contains("editor_recovery"));
}

#[test]
fn only_a_run_with_calls_and_no_finding_is_clean() {
    let home = Home::new();
    assert!(
        home.run(&[&example("clean"), "--advice"])
            .exits(0)
            .stdout
            .ends_with("\nclean run - nothing to fix\n")
    );
    home.run(&[&recorded("run-timeout")])
        .exits(0)
        .omits("clean run");
    let chat = json!({"version": 1, "messages": [message("user", &["Hi"]), message("assistant", &["Hello"])]});
    assert_eq!(home.report(&chat)["clean"], false);
    assert_snapshot!(home.screen(&["log.json"]));
}

#[test]
fn expectations_show_in_json() {
    let flags = [
        "--test-cmd",
        "unittest",
        "--expected",
        "apply_patch",
        "read_fils",
        "--expected-input",
        "apply_patch",
        "path=shipping.py",
    ];
    let report = Home::new()
        .run(&[&["--demo", "--format", "json"], &flags[..]].concat())
        .tells("did you mean 'read_files'?")
        .json();
    assert_eq!(
        (
            &report["scores"]["tool_selection"],
            &report["scores"]["tool_input"]
        ),
        (&json!(0.5), &json!(1.0))
    );
    assert_eq!(
        (&report["cline_verdict"], &report["test_cmd"]["status"]),
        (&json!("applied"), &json!("ran"))
    );
}

#[test]
fn wrong_usage_exits_2() {
    for flags in [
        &["--nope"][..],
        &["--test-cmd", " "],
        &["--expected-input", "editor", "path"],
        &["--expected", "editor", "log.json"],
    ] {
        assert_eq!(
            Home::new()
                .run(&[&["--demo"], flags].concat())
                .exits(2)
                .stdout,
            ""
        );
    }
}

#[test]
fn colour_is_for_terminals_unless_asked_for() {
    let mut home = Home::new();
    home.run(&["--demo"]).omits("\x1b");
    home.vars.push(("NO_COLOR", "1".into()));
    home.run(&["--demo", "--color", "always"])
        .prints("\x1b[31m");
}

#[test]
fn text_from_a_log_stays_text_in_every_format() {
    let home = Home::new();
    home.write("a.messages.json", hostile_log().to_string());
    for command in [
        &["a.messages.json", "--verbose", "--advice"][..],
        &["compare", "a.messages.json"],
        &["history", "."],
    ] {
        for format in ["text", "json", "markdown"] {
            let ran = home
                .run(&[command, &["--format", format]].concat())
                .exits(0)
                .omits("\nclean run");
            assert!(
                !ran.stdout.contains(['\x1b', '\u{9b}', '\u{202e}']),
                "{}",
                ran.stdout
            );
            assert!(
                format != "markdown"
                    || !ran.stdout.contains("<b>") && ran.stdout.contains("&#124;"),
                "{}",
                ran.stdout
            );
        }
    }
    // With colour on, nothing strips escape sequences on the way out.
    home.run(&["a.messages.json", "--verbose", "--color", "always"])
        .omits("\x1b[2J")
        .prints(r"\u{1b}[2J");
}

#[test]
fn a_closed_pipe_ends_quietly_and_keeps_the_verdict() {
    for (args, code) in [(&["-"][..], 0), (&["gate", "-", "--fail-on", "problem"], 1)] {
        let home = Home::new();
        let mut child = home.command(CLINESCOPE).args(args).spawn().unwrap();
        drop(child.stdout.take());
        std::io::Write::write_all(
            &mut child.stdin.take().unwrap(),
            read(example("placeholder")).as_bytes(),
        )
        .unwrap();
        assert_eq!(Ran::wait(child).exits(code).stderr, "");
    }
}

#[test]
fn tools_are_listed_sorted_and_completions_know_every_flag() {
    let home = Home::new();
    assert!(
        home.run(&["--list-tools"])
            .prints("editor\n")
            .prints("write_to_file\n")
            .stdout
            .lines()
            .is_sorted()
    );
    for shell in ["bash", "zsh", "fish", "powershell"] {
        home.run(&["completions", shell])
            .exits(0)
            .prints("min-edit-format");
    }
}

#[test]
fn advice_holds_only_what_to_paste_and_the_limits_follow_it() {
    assert_snapshot!(Home::new().screen(&["--demo"]));
}

#[test]
fn the_note_on_patches_names_the_edit_tools_that_were_used() {
    let home = Home::new();
    home.copy(&repo("examples/logs/1790000000000"), "1790000000000");
    assert_snapshot!(home.screen(&["1790000000000"]));
}
