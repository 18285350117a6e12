//! `verify`: each outcome, and that the workspace is left as it was.

use serde_json::Value;

use crate::live::*;
use crate::support::*;

/// Each line of `tests/cases.txt` is a test's name, a number, and what `double` must make of it.
const RUNNER: &str = r#". ./src/double.sh
passed=0 failed=0
while read -r name given wanted; do
  if [ "$(double "$given")" = "$wanted" ]; then passed=$((passed + 1))
  else failed=$((failed + 1)); echo "FAILED tests/cases.txt::$name - wrong"; fi
done < tests/cases.txt
echo ran > left-by-the-tests
[ $failed = 0 ] && echo "$passed passed in 0.01s" || { echo "$failed failed, $passed passed in 0.01s"; exit 1; }
"#;
const RIGHT: &str = "$1 * 2";
const WRONG: &str = "$1 * $1";

fn write(home: &Home, formula: &str, cases: &str) {
    home.write(
        "src/double.sh",
        format!("double() {{ echo $(({formula})); }}\n"),
    );
    home.write("tests/cases.txt", cases);
}

fn project(formula: &str, cases: &str) -> Home {
    let home = Home::new();
    home.write("tests/run.sh", RUNNER);
    write(&home, formula, cases);
    home.commit();
    home
}

fn every_byte(home: &Home) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    let mut files = files_below(home.project());
    files.sort();
    files
        .into_iter()
        .map(|it| (it.clone(), std::fs::read(it).unwrap()))
        .collect()
}

fn verify(home: &Home, command: &[&str], code: i32) -> Value {
    let before = every_byte(home);
    let ran = home.run(
        &[
            &["verify", "--base", "HEAD", "--format", "json", "--"],
            command,
        ]
        .concat(),
    );
    assert!(before == every_byte(home), "the workspace was written");
    ran.exits(code).json()["verify"].take()
}

#[test]
fn each_outcome_follows_from_the_runs_that_it_needs() {
    let (two, both, eased) = ("two 2 4\n", "two 2 4\nthree 3 6\n", "two 2 4\nthree 3 9\n");
    for (old, new, outcome, code) in [
        ((WRONG, two), (RIGHT, both), "tested", 0),
        ((RIGHT, both), ("$1 + $1", both), "untested", 0),
        ((RIGHT, both), (WRONG, both), "broken", 1),
        ((WRONG, both), ("$1 + 2", both), "failing_before", 1),
        ((RIGHT, both), (WRONG, eased), "tests_changed", 1),
        ((RIGHT, both), (WRONG, two), "tests_changed", 1),
    ] {
        let home = project(old.0, old.1);
        write(&home, new.0, new.1);
        let found = verify(&home, &["sh", "tests/run.sh"], code);
        assert_eq!(found["outcome"], outcome, "{found}");
        assert_eq!(found["old_code"].is_null(), code == 1, "{found}");
    }
}

#[test]
fn a_changed_test_is_shown_by_name_and_line() {
    let home = project(RIGHT, "three 3 6\n");
    write(&home, WRONG, "three 3 9\n");
    home.run(&["verify", "--base", "HEAD", "--", "sh", "tests/run.sh"])
        .exits(1)
        .prints("tests/cases.txt::three")
        .prints("three 3 9");
}

#[test]
fn tests_that_load_other_code_or_show_nothing_are_unclear() {
    let home = project(RIGHT, "two 2 4\n");
    let installed = home.write("~/installed.sh", read(home.path("src/double.sh")));
    home.write(
        "tests/run.sh",
        RUNNER.replace("./src/double.sh", &installed),
    );
    home.commit();
    write(&home, "0", "two 2 4\n");
    for command in [&["sh", "tests/run.sh"][..], &["true"], &["no-such-runner"]] {
        assert_eq!(verify(&home, command, 2)["outcome"], "unclear");
    }
}

#[test]
fn a_path_or_a_link_to_the_workspace_leads_into_the_copy() {
    let home = project(WRONG, "two 2 4\n");
    std::os::unix::fs::symlink(home.project(), home.path("here")).unwrap();
    let runner = format!("cd {}/here; {RUNNER}", home.project().display());
    home.write("tests/run.sh", runner);
    home.commit();
    write(&home, RIGHT, "three 3 6\n");
    let ran = home.run(&["verify", "--base", "HEAD", "--", "sh", "tests/run.sh"]);
    ran.exits(0).prints("Tested");
    assert!(!home.path("left-by-the-tests").exists());
}

#[test]
fn a_failure_that_does_not_repeat_is_blamed_on_nobody() {
    let home = project(WRONG, "two 2 4\n");
    write(&home, RIGHT, "three 3 6\n");
    let mark = home.path("~/failed-once");
    let line = format!("mkdir {} && exit 1; sh tests/run.sh", mark.display());
    let found = verify(&home, &["sh", "-c", &line], 0);
    assert_eq!(found["outcome"], "tested");
    assert!(found["notes"][0].as_str().unwrap().contains("flaky"));
}

#[test]
fn the_report_points_to_it_and_no_command_of_a_log_is_run_unasked() {
    let home = project(RIGHT, "three 3 6\n");
    let live = Live::new(&home).user("Tidy up.");
    live.edit("src/double.sh", RIGHT, WRONG).store();
    home.run(&["--latest"]).prints("next: clinescope verify");
    home.run(&["verify"])
        .exits(2)
        .tells("give the test command");
    home.run(&["verify", "--", "sh", "tests/run.sh"])
        .exits(1)
        .prints("1 failed");
}
