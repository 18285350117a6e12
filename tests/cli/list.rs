//! `list`, and what `history` says of money.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::*;

/// On 21 September, 3 October and 14 October 2026.
fn with_sessions() -> Home {
    let home = Home::new();
    bad_day().store(&home, "1790000000000_a", "completed");
    let formula = Script::default().user("=SUM(A1);@cmd");
    formula
        .read("docs/Map.md", "x")
        .reply("Nothing odd.")
        .store(&home, "1791000000000_b", "completed");
    let long = (0..6).fold(Script::default().user("Look."), |script, n| {
        script.run(&format!("echo {n}"), "ok")
    });
    long.reply("Seen.")
        .store(&home, "1792000000000_c", "completed");
    home
}

fn ids(found: &Value) -> String {
    let runs = found["runs"].as_array().unwrap().iter();
    runs.map(|run| &run["session"]["id"].as_str().unwrap()[14..])
        .collect()
}

#[test]
fn sorts_the_largest_first_and_then_limits() {
    let home = with_sessions();
    for (order, expected) in [
        ("started", "cb"),
        ("cost", "ca"),
        ("calls", "ca"),
        ("problems", "ac"),
    ] {
        assert_eq!(
            ids(&home.json(&["list", "--sort", order, "--limit", "2"])),
            expected,
            "{order}"
        );
    }
}

#[test]
fn list_and_history_take_the_same_filters() {
    let home = with_sessions();
    for (flag, value, expected) in [
        ("--until", "2026-10-03", "ba"),
        ("--since", "2026-10-04", "c"),
        ("--check", "completion_rejected", "a"),
        ("--file", "map.py", "a"),
        ("--file", "./SRC/Map.py", "a"),
        ("--file", "/src/map.py", "a"),
        ("--file", r"docs\map.md", "b"),
        ("--grep", "STILL BLANK", "a"),
        ("--grep", "nothing odd", "b"),
    ] {
        for command in ["list", "history"] {
            assert_eq!(
                ids(&home.json(&[command, flag, value])),
                expected,
                "{flag} {value}"
            );
        }
    }
    home.run(&["list", "--grep", "import os"]).exits(2);
}

#[test]
fn a_limit_leaves_older_logs_unread() {
    let home = with_sessions();
    home.write(
        "~/.cline/data/sessions/1780000000000_x/1780000000000_x.messages.json",
        "broken",
    );
    assert_eq!(
        home.json(&["list", "--limit", "3"])["unreadable"],
        json!([])
    );
    assert!(
        home.run(&["list"])
            .exits(0)
            .stderr
            .contains("1780000000000_x")
    );
}

#[test]
fn a_csv_cell_never_runs_as_a_formula() {
    with_sessions()
        .run(&["list", "--format", "csv"])
        .exits(0)
        .prints(",2.0000,1,0,'=SUM(A1);'@cmd,");
}

#[test]
fn history_says_where_the_money_went() {
    let home = with_sessions();
    assert_snapshot!(home.screen(&["history"]));
    assert_snapshot!(home.screen(&["history", "--by", "month", "--format", "csv"]));
}

#[test]
fn a_trend_is_called_only_beyond_chance() {
    let home = Home::new();
    let store = |n: u64, script: Script| {
        script.store(&home, &format!("{}_x", 1_790_000_000_000 + n), "completed")
    };
    let fine = || {
        Script::default()
            .user("Look.")
            .run("ls", "a")
            .reply("Seen.")
    };
    (0..3).for_each(|n| store(n, if n == 0 { bad_day() } else { fine() }));
    (3..6).for_each(|n| store(n, fine()));
    home.run(&["history"])
        .prints("no clear change: 0% (0/3) of the later runs, 33% (1/3) of the earlier");
    (1..3).for_each(|n| store(n, bad_day()));
    home.run(&["history"]).prints("getting better");
}

#[test]
fn a_stop_for_want_of_credit_is_not_held_against_the_model() {
    let home = with_sessions();
    let stop = json!({"role": "assistant", "content": "402 Insufficient credits", "metadata": {"displayRole": "error"}});
    let log = json!({"version": 1, "messages": [message("user", &["Go."]), stop]});
    home.write(
        "~/.cline/data/sessions/1793000000000_d/1793000000000_d.messages.json",
        log.to_string(),
    );
    assert_snapshot!(home.screen(&["history", "--by", "model"]));
}
