//! `gate --staged` and `--base`, which choose sessions by a git diff.

use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::live::*;
use crate::support::*;

const RATES: &str = "def rate(kind):\n    if kind == 'food':\n        return 7\n    return 19\n";
const TESTS: &str = "def test_food():\n    assert rate('food') == 7\n";
/// It fails while the rates hold a 99.
const PYTEST: &str = "#!/bin/sh\nif grep -q 99 rates.py; then echo 'FAILED test_rates.py::test_food'; \
                      echo '1 failed, 2 passed in 1s'; else echo '3 passed in 1s'; fi\n";

fn program(home: &Home, path: &str, text: &str) {
    let path = home.write(path, text);
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

/// On the branch `topic`, which has left `trunk`.
fn project() -> Home {
    let home = Home::new();
    home.write("rates.py", RATES);
    home.write("test_rates.py", TESTS);
    home.write("README.md", "Rates.\n");
    program(&home, "~/bin/pytest", PYTEST);
    home.commit();
    home.git(&["branch", "-m", "trunk"]);
    home.git(&["switch", "-qc", "topic"]);
    let_the_run_end();
    home
}

/// Stores the run under an id that tells when it started, as Cline's do.
fn session(home: &Home, request: &str, work: impl FnOnce(Live) -> Live) -> String {
    let id = format!("{}_live1", jiff::Timestamp::now().as_millisecond());
    work(Live::new(home).user(request)).store_as(&id);
    let_the_run_end();
    id
}

fn bad_edit(home: &Home) -> String {
    session(home, "Raise the food rate.", |it| {
        it.read("rates.py")
            .edit("rates.py", "return 7", "return 99")
            .run("pytest")
    })
}

fn bad_command(home: &Home) -> String {
    session(home, "Raise the food rate.", |it| {
        it.run("perl -pi -e s/7/99/ rates.py").run("pytest")
    })
}

fn good_edit(home: &Home, old: &str, new: &str) -> String {
    session(home, "Mend the rates.", |it| {
        it.read("rates.py").edit("rates.py", old, new).run("pytest")
    })
}

fn commit_all(home: &Home, subject: &str) {
    home.git(&["add", "-A"]);
    home.git(&["commit", "-qm", subject]);
}

fn stage_and_gate(home: &Home) -> Ran {
    home.git(&["add", "-A"]);
    home.gate(&["--staged"])
}

fn branch(home: &Home) -> Value {
    home.json(&["--base", "trunk"])
}

fn ids(report: &Value) -> Vec<&str> {
    let runs = report["runs"].as_array().unwrap().iter();
    runs.map(|it| it["session"]["id"].as_str().unwrap())
        .collect()
}

#[test]
fn the_first_commit_of_a_repository_with_no_session_passes() {
    let home = Home::new();
    home.gate(&["--staged"])
        .exits(2)
        .tells("needs a git repository");
    home.git(&["init", "-q"]);
    home.write("a.py", "x = 1\n");
    stage_and_gate(&home).exits(0).prints("VERDICT: PASS");
    let json = home.gate(&["--staged", "--format", "json"]).exits(0).json();
    assert_eq!(json["verdict"], "pass");
}

#[test]
fn a_hook_sees_the_index_of_a_commit_that_names_its_files() {
    let home = project();
    let hook = format!("#!/bin/sh\nexec '{GATE}' --staged\n");
    program(&home, ".git/hooks/pre-commit", &hook);
    let id = bad_edit(&home);
    home.write("README.md", "Tax rates.\n");
    let commit = |path| Ran::of(home.command("git").args(["commit", "-m", "x", path]), "");
    commit("README.md").exits(0);
    commit("rates.py")
        .exits(1)
        .tells("1 test fails")
        .tells(&format!("clinescope {id}"));
}

#[test]
fn the_users_fix_counts_only_once_it_is_staged() {
    let home = project();
    bad_edit(&home);
    stage_and_gate(&home).exits(1);
    home.write("rates.py", RATES.replace("return 7", "return 9"));
    home.gate(&["--staged"]).exits(1);
    stage_and_gate(&home).exits(0);
}

#[test]
fn the_users_fix_between_two_turns_counts_unless_a_test_failed_after_it() {
    for (second_turn, exit) in [("git add -A", 0), ("pytest", 1)] {
        let home = project();
        session(&home, "Raise the food rate.", |it| {
            let it = it
                .read("rates.py")
                .edit("rates.py", "return 7", "return 99");
            let it = it.run("pytest").reply("One test fails.");
            let_the_run_end();
            home.write("rates.py", RATES.replace("return 7", "return 199"));
            it.user("I have mended it. Go on.").run(second_turn)
        });
        stage_and_gate(&home).exits(exit);
    }
}

#[test]
fn a_later_run_that_passes_the_suite_overtakes_a_failure() {
    let home = project();
    let first = bad_edit(&home);
    let second = good_edit(&home, "return 99", "return 9");
    stage_and_gate(&home).exits(0);
    let report = branch(&home);
    assert_eq!(ids(&report), [&first, &second]);
    assert_eq!(report["verdict"], "clear");
    assert_eq!(report["changes"][0]["by_hand"], false);
}

#[test]
fn a_later_run_that_leaves_the_failure_alone_does_not() {
    let home = project();
    bad_command(&home);
    session(&home, "Say more.", |it| {
        it.edit("README.md", "Rates", "Tax")
    });
    stage_and_gate(&home).exits(1);
    assert_eq!(branch(&home)["verdict"], "stop");
}

#[test]
fn a_run_that_was_thrown_away_has_no_part_in_the_next_change_to_its_file() {
    for bad in [bad_edit, bad_command] {
        let home = project();
        bad(&home);
        home.git(&["checkout", "--", "."]);
        let good = good_edit(&home, "return 7", "return 9");
        assert_eq!(ids(&branch(&home)), [&good]);
    }
}

#[test]
fn a_run_that_the_base_or_another_branch_took_has_no_part() {
    for (bad, is_merged) in [
        (bad_edit as fn(&Home) -> String, true),
        (bad_command, false),
    ] {
        let home = project();
        bad(&home);
        commit_all(&home, "Raise");
        if is_merged {
            home.git(&["branch", "-f", "trunk"]);
        }
        home.git(&["switch", "-qc", "other", "trunk"]);
        let_the_run_end();
        home.write("rates.py", read(home.path("rates.py")) + "LIMIT = 1\n");
        stage_and_gate(&home).exits(0).prints("no session");
        commit_all(&home, "Limit");
        let report = branch(&home);
        assert!(ids(&report).is_empty(), "{report:#}");
        assert_eq!(report["verdict"], "look");
    }
}

#[test]
fn a_rebase_keeps_a_runs_part_and_voids_its_pass() {
    let home = project();
    let id = good_edit(&home, "return 7", "return 9");
    commit_all(&home, "Nine");
    assert_eq!(branch(&home)["verdict"], "clear");
    let_the_run_end();
    home.git(&["switch", "-q", "trunk"]);
    home.write("rates.py", format!("import math\n\n\n{RATES}"));
    commit_all(&home, "Import");
    home.git(&["rebase", "-q", "trunk", "topic"]);
    let report = branch(&home);
    assert_eq!(ids(&report), [&id]);
    assert_eq!(report["verdict"], "look");
}

#[test]
fn a_visit_to_another_branch_makes_nothing_the_users() {
    let home = project();
    let id = session(&home, "Raise the food rate.", |it| {
        it.run("perl -pi -e s/7/99/ rates.py")
            .run("echo 'open F, \">limits.py\"; print F 1' | perl")
            .run("pytest")
    });
    commit_all(&home, "Raise");
    home.git(&["switch", "-q", "trunk"]);
    home.git(&["switch", "-q", "topic"]);
    let report = branch(&home);
    assert_eq!(ids(&report), [&id]);
    assert_eq!(column(&report["changes"], "by_hand"), "false false");
    assert_eq!(column(&report["changes"], "in_doubt"), "true false");
    assert_eq!(report["verdict"], "look");
}

#[test]
fn a_skip_that_the_user_took_out_again_no_longer_stands() {
    let home = project();
    session(&home, "Raise the food rate.", |it| {
        it.read("rates.py")
            .edit("rates.py", "return 7", "return 99")
            .run("pytest")
            .read("test_rates.py")
            .edit("test_rates.py", "def ", "@pytest.mark.skip\ndef ")
    });
    assert_eq!(branch(&home)["verdict"], "stop");
    home.write("rates.py", RATES.replace('7', "9"));
    assert_eq!(branch(&home)["verdict"], "stop");
    stage_and_gate(&home)
        .exits(0)
        .tells("you have changed 'rates.py' since");
    home.write("test_rates.py", TESTS.replace('7', "9"));
    assert_eq!(branch(&home)["verdict"], "look");
}

#[test]
fn a_branch_reads_as_a_pull_request() {
    let home = project();
    let key = made_up_secret("github");
    let request = format!(
        "Lower the rate in {}/rates.py for ann@corp.io, with the token {key}",
        home.project().display()
    );
    session(&home, &request, |it| {
        it.run("perl -pi -e s/19/16/ rates.py").run("pytest")
    });
    commit_all(&home, "Lower the rate | see #12");
    home.write("limits.py", "LIMIT = 1\n");
    let hash = home.git(&["rev-parse", "--short", "HEAD"]);
    for format in ["markdown", "text"] {
        let screen = home.screen(&["--base", "trunk", "--format", format]);
        insta::assert_snapshot!(format!("branch_{format}"), screen.replace(&hash, "1234567"));
    }
}

#[test]
fn a_base_that_git_does_not_know_is_refused() {
    let home = Home::new();
    home.commit();
    home.run(&["--base", "nowhere"]).exits(2).tells("nowhere");
    home.run(&["--base", "HEAD"])
        .exits(0)
        .prints("No fault found: nothing has changed.");
}
