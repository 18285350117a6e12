use serde_json::{Value, json};

use crate::support::*;

/// The first two ran in the week of 2026-09-21, the others in the next.
fn with_history() -> Home {
    let home = Home::new();
    home.add_session("1790000001000_a", "edit-never-retried", ".");
    home.add_session("1790000002000_b", "patch-never-retried", "~/project-two");
    home.add_session("1790600003000_c", "clean", "sub");
    home.add_session("1790600004000_d", "placeholder", ".");
    home
}

#[test]
fn sums_up_checks_models_and_weeks() {
    let history = with_history().json(&["history"]);
    assert_eq!(
        history["checks"][0],
        json!({"check": "false_claim", "runs": 2, "findings": 2})
    );
    assert_eq!(
        ["model", "runs", "failed_edits"].map(|key| column(&history["models"], key)),
        ["scripted scripted-gpt", "3 1", "1 1"]
    );
    assert_eq!(
        ["week", "runs_with_problem"].map(|key| column(&history["weeks"], key)),
        ["2026-09-21 2026-09-28", "2 1"]
    );
}

#[test]
fn a_kept_digest_changes_no_output_and_gives_way_to_any_change() {
    let mut home = with_history();
    let cache = home.path("~/cache/clinescope/history-1.txt");
    home.vars
        .push(("XDG_CACHE_HOME", home.path("~/cache").display().to_string()));
    home.vars
        .push(("LOCALAPPDATA", home.path("~/cache").display().to_string()));
    let key = made_up_secret("github");
    home.add_session("1790600005000_e", "clean", &key);
    // Files that were only just written are not kept.
    std::thread::sleep(std::time::Duration::from_millis(2100));
    let first = home.screen(&["history", "--all"]);
    let kept = read(&cache);
    assert_eq!(kept.lines().count(), 4);
    assert!(!kept.contains(&key));
    let again = home.run(&["history", "--all", "--debug"]).exits(0);
    assert_eq!(home.portable(&again.stdout), first);
    assert_eq!(again.stderr.matches("in the form Messages").count(), 1);

    home.write(
        "~/cache/clinescope/history-1.txt",
        kept.replace("\"edits\":", "\"edits\":9"),
    );
    assert_eq!(home.screen(&["history", "--all"]), first);
    home.write(
        ".clinescope.toml",
        "version = 1\n[severity]\nelided_code = \"off\"\n",
    );
    assert!(first.contains("elided_code"));
    home.run(&["history"]).exits(0).omits("elided_code");
    home.add_session("1790000002000_b", "clean", "~/project-two");
    home.run(&["history"]).exits(0).omits("apply_recovery");
}

fn sum(list: &Value, key: &str) -> f64 {
    let items = list.as_array().unwrap().iter();
    items.filter_map(|it| it[key].as_f64()).sum()
}

#[test]
fn over_every_recorded_log_the_parts_add_up_and_each_call_is_in_its_turn() {
    let folders = [repo("tests/fixtures"), repo("examples/logs")];
    let history = Home::new().json(&["history", &folders[0], &folders[1], "--by", "project"]);
    let total = &history["total"];
    for key in [
        "runs",
        "runs_with_problem",
        "edits",
        "failed_edits",
        "cost",
        "wasted_cost",
    ] {
        for groups in ["models", "groups"] {
            let rest = total[key].as_f64().unwrap() - sum(&history[groups], key);
            assert!(rest.abs() < 1e-6, "{key} of {groups}");
        }
    }
    assert_eq!(
        sum(&history["causes"], "edits"),
        total["failed_edits"].as_f64().unwrap()
    );
    for run in at_least_one(history["runs"].as_array().unwrap()) {
        let findings = run["findings"].as_array().unwrap().iter();
        for found in findings.filter(|it| it["agent"].is_null() && !it["call"].is_null()) {
            let turn = &run["turns"][found["turn"].as_u64().unwrap() as usize];
            let first = turn["first_call"].as_u64().unwrap_or(0);
            let calls = first..first + turn["call_count"].as_u64().unwrap();
            assert!(calls.contains(&found["call"].as_u64().unwrap()), "{found}");
        }
    }
}

#[test]
fn a_header_names_only_a_few_folders() {
    let [a, b, c] = ["loop-detected", "run-timeout", "mistake-limit"].map(recorded);
    Home::new()
        .run(&["history", &a, &b, &c])
        .prints("and 1 more");
}

#[test]
fn filters_apply_before_the_limit() {
    let home = with_history();
    let ids = |flags: &[&str]| -> String {
        let runs = home.json(&[&["history"], flags].concat())["runs"].take();
        runs.as_array()
            .unwrap()
            .iter()
            .map(|run| &run["session"]["id"].as_str().unwrap()[14..])
            .collect()
    };
    assert_eq!(ids(&["--here"]), "dca");
    assert_eq!(ids(&["--since", "2026-09-25"]), "dc");
    assert_eq!(ids(&["--model", "GPT", "--limit", "1"]), "b");
    home.run(&["history", "--model", "none"])
        .exits(2)
        .tells("filters");
}

#[test]
fn a_broken_log_is_listed_and_stops_nothing() {
    let home = with_history();
    home.write("~/.cline/data/sessions/1_x/1_x.messages.json", "");
    let screen = home
        .run(&["history"])
        .exits(0)
        .prints("4 runs")
        .prints("1_x.messages.json\n  the file is empty")
        .stdout;
    assert!(
        screen.lines().all(|line| line.chars().count() <= 80),
        "{screen}"
    );
    home.run(&["history", "../.cline/data/sessions/1_x"])
        .exits(2);
}

#[test]
fn below_a_folder_a_sub_agent_belongs_to_its_lead_and_no_log_counts_twice() {
    let folders = [recorded(""), recorded("run-timeout")];
    let history = Home::new().json(&["history", &folders[0], &folders[1]]);
    assert_eq!(
        history["runs"].as_array().unwrap().len(),
        read_json(recorded("expected.json"))
            .as_object()
            .unwrap()
            .len()
    );
}
