//! `compare` and `corpus`.

use insta::assert_snapshot;
use serde_json::json;

use crate::support::*;

#[test]
fn rows_keep_their_order_and_an_unreadable_log_costs_only_its_own() {
    let (task, clean) = (repo("examples/logs/1790000000000"), example("clean"));
    let ran = Home::new().run(&[
        "compare",
        &task,
        "absent",
        &clean,
        "--test-cmd",
        "unittest",
        "--details",
        "--format",
        "json",
    ]);
    let result = ran.exits(2).tells("absent").json();
    assert_eq!(
        [
            column(&result["runs"], "clean"),
            column(&result["unreadable"], "path")
        ],
        ["false true", "absent"]
    );
    assert_eq!(
        result["runs"][1]["test_cmd"],
        json!({"status": "ran", "success": true})
    );
    assert!(result["runs"][0].get("calls").is_none());
}

/// The table skips the work that only notes and causes need.
#[test]
fn the_table_counts_the_problems_of_the_full_report() {
    let home = Home::new();
    let folders = [repo("examples/logs"), repo("tests/fixtures/recorded")];
    let mut counted = 0;
    for folder in folders {
        let table = home.run(&["compare", &folder]).exits(0).stdout;
        let full = home.json(&["compare", &folder, "--format", "json"]);
        let rows = table.lines().skip(2);
        for (row, run) in at_least_one(rows.zip(full["runs"].as_array().unwrap())) {
            let findings = run["findings"].as_array().unwrap().iter();
            let problems = findings.filter(|it| it["severity"] == "problem").count();
            let count = row.split(" (").next().unwrap().split_whitespace().last();
            assert_eq!(count, Some(problems.to_string().as_str()), "{row}");
            counted += problems;
        }
    }
    assert!(counted > 0);
}

#[test]
fn labels_give_a_row_its_name_and_expected_tools() {
    let home = Home::new();
    home.write("logs/a.json", read(example("clean")));
    home.write(
        "logs/labels.json",
        r#"{"a.json": {"display": "First", "expected_tools": ["editor", "skills"]}}"#,
    );
    assert_snapshot!(home.screen(&["compare", "./logs/a.json", "--labels", "logs/labels.json"]));
}

#[test]
fn our_own_corpus_matches_and_is_built_in() {
    let home = Home::new();
    let on_disk = home
        .run(&["corpus", &repo("examples/corpus.json")])
        .exits(0)
        .prints("6/6 items match");
    let built_in = Ran::of(&mut home.command(CORPUS), "").exits(0);
    assert_eq!(built_in.stdout, on_disk.stdout);
}

#[test]
fn a_manifest_may_name_its_logs_from_a_folder_above_it() {
    let home = Home::new();
    home.write("~/package/examples/corpus/a.json", read(example("clean")));
    let labels = json!({"examples/corpus/a.json": {"kind": "clean"}});
    let manifest = home.write("~/package/examples/corpus/corpus.json", labels.to_string());
    Ran::of(home.command(CORPUS).args([&manifest, "--details"]), "")
        .exits(0)
        .prints("1/1 items match");
}

#[test]
fn each_kind_of_label_can_mismatch_and_a_bad_manifest_is_refused() {
    let home = Home::new();
    home.write("a.json", read(example("placeholder")));
    let corpus = |manifest: serde_json::Value| {
        home.run(&[
            "corpus",
            &home.write("set/corpus.json", manifest.to_string()),
        ])
    };
    for (label, complaint) in [
        (
            json!({"scorers": {"edit_format": {"expected_cell": "0/100"}}}),
            "edit_format is 100/100",
        ),
        (
            json!({"scorers": {"edit_format": {"score_is_none": true}}}),
            "score_is_none",
        ),
        (
            json!({"expected_failure_labels": ["blind_rewrite"]}),
            "no finding for blind_rewrite",
        ),
        (json!({"evidence_tokens": ["other.py"]}), "'other.py'"),
        (json!({"kind": "clean"}), "elided_code found a problem"),
    ] {
        corpus(json!({"a.json": label})).exits(1).prints(complaint);
    }
    corpus(json!({"absent.json": {}}))
        .exits(2)
        .tells("absent.json");
    corpus(json!({"a.json": {"expected_failure_labels": ["typo"]}}))
        .exits(2)
        .tells("'typo'");
    corpus(json!({})).exits(2).tells("no log");
}
