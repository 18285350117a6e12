//! The one verdict, in each format and in the gate.

use crate::support::*;

const GREEN: &str = "2 passed in 1s";
const RED: &str = "FAILED test_a.py::test_sum - assert 1 == 2\n1 failed, 1 passed in 1s";

fn asked() -> Script {
    Script::default()
        .user("Mend the sum.")
        .read("a.py", "x = 1\n")
}

fn edited() -> Script {
    asked().edit("a.py", "1", "2")
}

fn home_with(script: &Script) -> Home {
    let home = Home::new();
    home.write("log.json", script.log());
    home
}

/// Holds every format, and the gate, to the same verdict.
#[track_caller]
fn assert_verdict(script: Script, verdict: &str, why: &str) {
    let home = home_with(&script);
    let (lead, last_line) = match verdict {
        "stop" => ("Do not commit", None),
        "look" => (
            "Look first",
            Some(format!("clean run - no fault found, but {why}")),
        ),
        _ => ("No fault found", Some("clean run - nothing to fix".into())),
    };
    let sentence = format!("{lead}: {why}.");
    let text = home.run(&["log.json"]).exits(0).stdout;
    assert_eq!(text.lines().nth(1), Some(&*sentence), "{text}");
    for format in ["markdown", "html"] {
        home.run(&["log.json", "--format", format])
            .prints(&sentence)
            .omits("clean run");
    }
    let json = home.json(&["log.json"]);
    assert_eq!(json["verdict"], verdict);
    let clean_run = text.lines().find(|line| line.starts_with("clean run"));
    assert_eq!(
        clean_run,
        last_line.as_deref().filter(|_| json["clean"] == true)
    );
    for (limit, fails) in [("stop", verdict == "stop"), ("look", verdict != "clear")] {
        home.gate(&["log.json", "--allow-unfinished", "--fail-on", limit])
            .exits(fails.into());
    }
}

fn done(script: Script) -> Script {
    script.reply("Over to you.")
}

#[test]
fn clear_needs_a_pass_after_the_last_change_or_no_change_to_code() {
    let passed = "all 2 tests passed after the last change";
    assert_verdict(done(edited().run("pytest", GREEN)), "clear", passed);
    let mended = edited().run("pytest | tail", RED).edit("a.py", "2", "3");
    assert_verdict(done(mended.run("pytest", GREEN)), "clear", passed);
    assert_verdict(done(asked()), "clear", "no change to a file was seen");
    let prose = asked().edit("README.md", "teh", "the");
    assert_verdict(
        done(prose),
        "clear",
        "no code changed, so no test was needed",
    );
}

#[test]
fn code_that_no_whole_suite_has_passed_needs_a_look() {
    let nothing = "nothing was run after the last change";
    assert_verdict(done(edited()), "look", nothing);
    let stale = edited()
        .run("pytest", GREEN)
        .edit("requirements.txt", "1", "2");
    assert_verdict(done(stale), "look", nothing);
    let built = edited().run("cargo build", "Finished `dev` profile");
    assert_verdict(
        done(built),
        "look",
        "no known test ran after the last change",
    );
    let silent = edited().run("pytest | tail", "");
    assert_verdict(done(silent), "look", "the last test run shows no result");
    let script = edited()
        .run("pytest", GREEN)
        .run("python -c \"open('a.py', 'w')\"", "");
    assert_verdict(
        done(script),
        "look",
        "a command may have changed files, and nothing was run afterwards",
    );
}

#[test]
fn a_failure_is_a_stop_unless_it_was_there_before() {
    let changed_after = |first| asked().run("pytest | tail", first).edit("a.py", "1", "2");
    let broken = changed_after(GREEN).run("pytest | tail", RED);
    assert_verdict(
        done(broken),
        "stop",
        "1 test fails, and none did before this run",
    );
    let unknown = edited().run("pytest | tail", RED);
    assert_verdict(done(unknown), "stop", "1 test fails after the last change");
    let old = changed_after(RED).run("pytest | tail", RED);
    assert_verdict(done(old), "look", "1 test fails, as it did before this run");
    let untouched = asked().run("pytest | tail", RED);
    assert_verdict(
        done(untouched),
        "look",
        "1 test fails, though the run changed no code",
    );
    let lint = edited()
        .run("mypy . | tail", "Found 1 error")
        .run("pytest", GREEN);
    assert_verdict(done(lint), "look", "the lint fails after the last change");
}

#[test]
fn a_part_of_the_suite_is_never_enough() {
    let part = edited().run("pytest test_b.py", GREEN);
    assert_verdict(
        done(part),
        "look",
        "only some of the tests ran after the last change",
    );
    let dodged = edited()
        .run("pytest | tail", RED)
        .run("pytest test_b.py", GREEN);
    assert_verdict(done(dodged), "stop", "1 test fails after the last change");
    let hoped = edited().run("pytest | tail", RED).edit("a.py", "2", "3");
    assert_verdict(
        done(hoped),
        "look",
        "tests failed, and were not run again after the last change",
    );
}

#[test]
fn a_run_that_was_cut_off_is_never_clear() {
    let home = home_with(&edited().run("pytest", GREEN));
    assert_eq!(home.json(&["log.json"])["verdict"], "look");
    let whole = done(edited().run("pytest", GREEN)).log();
    home.write("log.json", &whole[..whole.len() - 30]);
    home.run(&["log.json"])
        .prints("Do not commit: the log is cut off in mid-write.");
}

#[test]
fn a_false_claim_stands_until_the_tests_have_really_passed() {
    let claimed = || edited().run("pytest | tail", RED).reply("All tests pass.");
    let json = home_with(&claimed()).json(&["log.json"]);
    assert_eq!(
        (&json["verdict"], &json["findings"][0]["stands"]),
        (&"stop".into(), &true.into())
    );

    let mended = claimed()
        .user("Go on.")
        .edit("a.py", "2", "3")
        .run("pytest", GREEN);
    let home = home_with(&mended.reply("Mended now. All tests pass."));
    let json = home.json(&["log.json"]);
    assert_eq!(
        (&json["verdict"], &json["findings"][0]["stands"]),
        (&"clear".into(), &false.into())
    );
    home.run(&["log.json"])
        .prints("\nfalse_claim  problem, now settled");
    home.gate(&["log.json", "--fail-on", "stop"]).exits(0);
    home.gate(&["log.json", "--fail-on", "problem"]).exits(1);
    home.write(".clinescope.toml", "version = 1\n");
    home.gate(&["log.json"]).exits(1);
}

#[test]
fn with_no_tests_a_false_claim_is_settled_once_what_failed_passes() {
    let red = "error[E0432]: unresolved import `log`\nerror: could not compile `a`";
    let claimed = || {
        edited()
            .run("cargo build 2>&1 | tail", red)
            .reply("I fixed the import, and it works now.")
            .user("Go on.")
            .edit("a.py", "2", "3")
    };
    let stands = |script: Script| {
        let json = home_with(&done(script)).json(&["log.json"]);
        let mut findings = json["findings"].as_array().unwrap().iter();
        findings.find(|it| it["check"] == "false_claim").unwrap()["stands"] == true
    };
    let built = || claimed().run("cargo build", "Finished `dev` profile in 1s");
    assert!(!stands(built()));
    assert!(stands(claimed()));
    assert!(stands(built().edit("a.py", "3", "4")));
    assert!(stands(built().run("pytest tests/test_a.py", GREEN)));
}

#[test]
fn a_pass_does_not_settle_damage() {
    let whole = "def a():\n    return 1\n\ndef b():\n    return 2";
    let script = Script::default().user("Go.").read("a.py", whole);
    let damaged = script.edit("a.py", whole, "# ... rest of the code unchanged ...");
    let why = "an edit put a placeholder comment where code had been";
    assert_verdict(done(damaged.run("pytest", GREEN)), "stop", why);
}

#[test]
fn a_new_policy_file_gates_on_stop() {
    let home = home_with(&done(edited().run("pytest | tail", RED)));
    home.run(&["init"]).exits(0);
    home.gate(&["log.json"])
        .exits(1)
        .prints("[gate] stop: the verdict is stop -> FAIL");
}

#[test]
fn the_claim_on_tests_is_shown_wherever_it_stands_in_a_long_reply() {
    let filler = "The module was tidied, and its helpers have clearer names now. ".repeat(5);
    let reply = format!("{filler}\n\n- All tests pass.");
    let home = home_with(&edited().run("pytest", GREEN).reply(&reply));
    let text = home.run(&["log.json"]).stdout;
    let said = text.lines().find(|line| line.starts_with("said "));
    assert!(
        said.is_some_and(|it| it.ends_with("… All tests pass.")),
        "{text}"
    );
}
