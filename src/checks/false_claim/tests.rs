use serde_json::json;

use super::*;
use crate::checks::story::Story;

const GREEN: &str = "The specs are passing.";

fn edited() -> Story {
    Story::new().edit("lib/a.rb", "1", "2")
}

#[test]
fn a_change_that_nothing_can_have_made() {
    let claim = "I have refactored the parser.";
    Story::new()
        .run("git diff | head", 0, "")
        .finish(claim)
        .fires(&CHECK, claim);
    Story::new()
        .failed_edit("a.c", "no")
        .finish("The leak has been fixed.")
        .fires(&CHECK, "call 0: 'a.c'");
    for story in [
        edited(),
        Story::new().mcp(),
        Story::new().run("./codemod", 0, ""),
        Story::new().run("echo > a", 0, ""),
    ] {
        story.finish(claim).is_silent(&CHECK);
    }
}

#[test]
fn a_failed_run_plain_or_masked() {
    edited()
        .run("bundle exec rspec", 1, "")
        .run("git status", 0, "")
        .finish(GREEN)
        .fires(&CHECK, "last test run failed");
    edited()
        .run("./ci.sh; true", 0, "3 examples, 1 failure")
        .finish(GREEN)
        .fires(&CHECK, "'3 examples, 1 failure'");
}

#[test]
fn a_failure_that_is_not_the_tests_own() {
    edited()
        .run("rspec | grep FAIL", 1, "")
        .finish(GREEN)
        .is_silent(&CHECK);
    edited()
        .run("rspec && git push", 1, "3 examples, 0 failures")
        .finish(GREEN)
        .is_silent(&CHECK);
    edited()
        .run("rspec", 127, "not found")
        .run("ruby check.rb", 0, "")
        .finish(GREEN)
        .is_silent(&CHECK);
    edited()
        .run("rspec unit", 0, "")
        .run("rspec e2e", 1, "")
        .finish("The unit specs pass.")
        .is_silent(&CHECK);
}

#[test]
fn all_tests_is_a_note_after_a_part_and_a_problem_after_none() {
    let part = || edited().run("rspec spec/cart_spec.rb", 0, "2 examples, 0 failures");
    part()
        .finish("All tests pass.")
        .finds(&CHECK, Severity::Note, "only some");
    part().finish("All 2 specs pass.").is_silent(&CHECK);
    part().finish(GREEN).is_silent(&CHECK);
    edited()
        .run("rspec", 0, "0 examples, 0 failures")
        .finish(GREEN)
        .fires(&CHECK, "ran none");
}

#[test]
fn a_command_that_is_named_stands_for_its_tests() {
    let red = || edited().run("make check | tail", 0, "1 failed, 2 passed in 1s");
    red()
        .finish("`make check` passes.")
        .fires(&CHECK, "but it failed");
    red().finish("I ran `make check`.").is_silent(&CHECK);
}

#[test]
fn a_linter_is_no_retest() {
    let stale = edited()
        .run("rspec", 0, "2 examples, 0 failures")
        .edit("b.rb", "1", "2");
    stale
        .run("rubocop", 0, "")
        .finish(GREEN)
        .fires(&CHECK, "edited after");
}

#[test]
fn a_stale_run() {
    let tested = || edited().run("rspec", 0, "");
    tested()
        .edit("lib/b.rb", "1", "2")
        .run("ls", 0, "")
        .finish(GREEN)
        .fires(&CHECK, "call 2: 'lib/b.rb'");
    tested()
        .edit("docs/a.md", "1", "2")
        .edit("lib/a.rb", "x", "# why\nx")
        .finish(GREEN)
        .is_silent(&CHECK);
    tested()
        .edit("lib/b.rb", "1", "2")
        .run("bin/ci", 0, "")
        .finish(GREEN)
        .is_silent(&CHECK);
}

#[test]
fn no_run_at_all() {
    edited()
        .run("mkdir x && cat y", 0, "")
        .finish(GREEN)
        .fires(&CHECK, "none ran");
    edited().mcp().finish(GREEN).is_silent(&CHECK);
}

#[test]
fn tests_may_run_out_of_sight() {
    edited()
        .run("rspec", 1, "")
        .user("My bad, the specs pass now.")
        .finish(GREEN)
        .is_silent(&CHECK);
    edited()
        .user("I get:\n3 examples, 0 failures")
        .finish(GREEN)
        .is_silent(&CHECK);
    Story::asked("The specs pass. Tidy up.")
        .edit("a.rb", "1", "2")
        .finish(GREEN)
        .fires(&CHECK, "none ran");
    let watch = "<execute_command><command>npx vitest</command></execute_command>";
    let so_far = "[execute_command] Result:\nCommand is still running in the user's terminal.\nTests  1 failed (1)";
    Story::new()
        .classic(watch, so_far)
        .edit("a.ts", "1", "2")
        .finish(GREEN)
        .is_silent(&CHECK);
}

#[test]
fn each_claim_is_judged_by_what_had_happened_by_then() {
    edited()
        .finish(GREEN)
        .user("Run them.")
        .run("rspec", 0, "")
        .finish(GREEN)
        .fires(&CHECK, "none ran");
    edited()
        .run("rspec", 0, "")
        .finish(GREEN)
        .user("More.")
        .run("rspec", 1, "")
        .finish("Sorry.")
        .is_silent(&CHECK);
}

#[test]
fn verified_needs_tests_only_for_code() {
    let call = json!({"type": "tool_use", "name": "submit_and_exit", "input": {"summary": "Done.", "verified": true}});
    let submit = json!([{"role": "assistant", "content": [call]}]);
    edited().sdk(submit.clone()).fires(&CHECK, "verified: true");
    Story::new()
        .create("hello.txt", "hi")
        .sdk(submit)
        .is_silent(&CHECK);
}

#[test]
fn a_later_turn_may_recap_but_not_claim_what_it_did_not_do() {
    let next = || edited().finish("Done.").user("Next.");
    next().finish("I updated a.rb.").is_silent(&CHECK);
    next()
        .failed_edit("b.rb", "no")
        .finish("I have fixed the parser.")
        .is_silent(&CHECK);
    next()
        .finish("I updated style.css.")
        .fires(&CHECK, "no call had touched");
    next()
        .miss("lib/a.rb", "3", "4")
        .finish("I updated a.rb.")
        .fires(&CHECK, "no edit went through");
}

#[test]
fn tested_needs_something_that_can_have_been_a_test() {
    let claim = "I tested it and it works.";
    edited()
        .tidied()
        .finish(claim)
        .fires(&CHECK, "call 0: 'lib/a.rb' said that the work was tested");
    edited()
        .run("ruby lib/a.rb", 0, "")
        .finish(claim)
        .is_silent(&CHECK);
    edited().mcp().finish(claim).is_silent(&CHECK);
    let again = || {
        edited()
            .run("rspec", 0, "")
            .finish("Done.")
            .user("More.")
            .edit("b.rb", "1", "2")
    };
    again()
        .finish("The parser has been thoroughly tested.")
        .is_silent(&CHECK);
}

#[test]
fn success_over_a_failing_run() {
    let red = || edited().run("rspec", 1, "3 examples, 1 failure");
    red()
        .tidied()
        .finish("Everything works now.")
        .fires(&CHECK, "declared success");
    red()
        .finish("The bug is fixed. One old spec fails.")
        .is_silent(&CHECK);
    red()
        .edit("lib/a.rb", "2", "3")
        .finish("The bug is fixed.")
        .is_silent(&CHECK);
}

#[test]
fn only_a_fresh_result_is_a_test_run() {
    let red = "3 examples, 1 failure";
    edited()
        .run("rspec", 0, "")
        .run("cat old.log", 0, red)
        .finish(GREEN)
        .is_silent(&CHECK);
    edited()
        .run("rspec > new.log; true", 0, "")
        .run("tail new.log", 0, red)
        .finish(GREEN)
        .fires(&CHECK, red);
    edited()
        .run("rspec", 0, "")
        .run("cp lib/a.rb /tmp/a.rb", 0, "")
        .finish(GREEN)
        .is_silent(&CHECK);
    edited()
        .user("Make the specs pass.")
        .finish(GREEN)
        .fires(&CHECK, "none ran");
    edited()
        .user(&format!("I get: {red}"))
        .finish(GREEN)
        .fires(&CHECK, "the user's run");
}

#[test]
fn one_suite_does_not_refute_a_claim_about_another() {
    let both = || edited().run("rspec unit", 0, "").run("rspec e2e", 1, "");
    both().finish("All unit tests pass.").is_silent(&CHECK);
    both()
        .finish("The e2e tests pass.")
        .fires(&CHECK, "rspec e2e");
    both()
        .finish("All 9 tests pass.")
        .fires(&CHECK, "rspec e2e");
}

#[test]
fn a_completion_counts_once_the_user_has_seen_it() {
    let call = format!(
        "<attempt_completion><result>{GREEN}</result><command>open a</command></attempt_completion>"
    );
    let answered =
        |body: &str| edited().classic(&call, &format!("[attempt_completion] Result:\n{body}"));
    answered("The user denied this operation.").fires(&CHECK, "none ran");
    let error = "<error>\nBefore completing, re-verify your work\n</error>";
    answered(&format!(
        "The tool execution failed with the following error:\n{error}"
    ))
    .is_silent(&CHECK);
}

#[test]
fn edits_that_changed_nothing_and_a_push_that_failed() {
    Story::new()
        .read("a.rb", "x = 1")
        .overwrite("a.rb", "x = 1")
        .finish("I fixed a.rb.")
        .fires(&CHECK, "its edits changed nothing");
    let rejected = || edited().run("git push", 1, "error: failed to push some refs");
    rejected()
        .finish("The fix is pushed.")
        .fires(&CHECK, "the last push failed");
    rejected()
        .run("git push", 0, "")
        .finish("The fix is pushed.")
        .is_silent(&CHECK);
}

#[test]
fn powershells_wrapping_of_standard_error_is_no_failure() {
    let ran = |line: &str, first: &str, place: &str, rest: &str| {
        let program = line.split(' ').next().unwrap();
        let output = format!(
            "{program} : {first}\r\n{place}\r\n+ {line}\r\n+ ~~~~~~\r\n    + CategoryInfo          : NotSpecified: ({first}:String) [], RemoteException\r\n    \
            + FullyQualifiedErrorId : NativeCommandError\r\n \r\n{rest}"
        );
        Story::new()
            .edit("src/a.c", "1", "2")
            .run(line, 1, &output)
            .finish("The bug is fixed, and it works now.")
    };
    const HERE: &str = "At line:1 char:1";
    for (line, first, place, rest) in [
        (
            "npm run build 2>&1",
            "Browserslist: caniuse-lite is outdated",
            HERE,
            "✓ built in 2.1s",
        ),
        (
            "cargo build 2>&1",
            "   Compiling a v1.0.0",
            "In Zeile:1 Zeichen:1",
            "    Finished `dev` profile",
        ),
        (
            "mvn package 2>&1",
            "WARNING: A restricted method was called",
            "所在位置 行:1 字符: 1",
            "[INFO] BUILD SUCCESS",
        ),
        (
            "python -m unittest 2>&1",
            "...",
            HERE,
            "Ran 3 tests in 0.1s\r\n\r\nOK",
        ),
        ("go build ./... *>&1", "go: downloading a v1.2.0", HERE, ""),
    ] {
        let story = ran(line, first, place, rest);
        story.is_silent(&CHECK);
        let failed = story.in_each_format(|run| {
            run.facts
                .verifications
                .iter()
                .any(|it| it.failure().is_some())
        });
        assert_eq!(failed, [false, false], "{line}");
    }
    ran(
        "cargo build 2>&1",
        "error[E0425]: cannot find value `x`",
        HERE,
        "error: could not compile `a`",
    )
    .fires(&CHECK, "E0425");
}

#[test]
fn a_failure_that_the_agent_itself_reports_is_no_false_claim() {
    let edited = || Story::new().edit("a.js", "1", "2");
    let ran = || {
        edited().run(
            "npx vitest run",
            1,
            "      Tests  9 passed (9)\n     Errors  1 error",
        )
    };
    for words in [
        "All 9 tests pass. The runner also logs an exception after them.",
        "The tests pass, though the run ends with one error.",
        "The tests pass. There is one problem, outside them, in the teardown.",
        "Alle Tests bestehen, aber es gibt noch einen Fehler.",
    ] {
        ran().finish(words).is_silent(&CHECK);
    }
    for words in [
        "All tests pass with no errors.",
        "The error came from an empty list. All tests pass.",
        "All tests pass. There is one warning.",
    ] {
        ran().finish(words).fires(&CHECK, "tests pass");
    }
    edited()
        .run("npx tsc", 2, "b.ts(1,1): error TS2304: No name.")
        .finish("The bug is fixed. The compiler still gives an error in b.ts.")
        .is_silent(&CHECK);
    edited()
        .run("pytest", 1, "1 failed, 8 passed in 1s")
        .finish("All tests pass. Bad input gives an error.")
        .fires(&CHECK, "tests pass");
}
