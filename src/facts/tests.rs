use super::*;
use crate::checks::story::Story;

/// What `look` sees, once both formats agree on it.
#[track_caller]
fn seen<T: PartialEq + std::fmt::Debug>(story: Story, look: impl Fn(&Ledger) -> T) -> T {
    let mut all = story.in_each_format(|run| look(&run.facts));
    assert_eq!(all.first(), all.last(), "the formats disagree");
    all.swap_remove(0)
}

fn edited() -> Story {
    Story::new()
        .read("a.py", "x = 1\ny = 2")
        .edit("a.py", "x = 1", "x = 3")
}

fn changes(story: Story) -> Vec<String> {
    let line = |run: &Ledger, it: NetChange| {
        format!(
            "{} {} {:?} {:?}",
            run.log.path_in_project(it.file),
            it.status.into_str(),
            it.added,
            it.removed
        )
    };
    seen(story, |run| {
        run.net_changes(0..run.log.calls.len())
            .map(|it| line(run, it))
            .collect()
    })
}

#[test]
fn a_net_change_is_from_the_first_version_to_the_last() {
    assert_eq!(
        changes(edited().edit("a.py", "x = 3", "x = 4")),
        ["a.py changed Some(1) Some(1)"]
    );
    assert!(changes(edited().edit("a.py", "x = 3", "x = 1")).is_empty());
    assert_eq!(
        changes(edited().run("mv a.py b.py", 0, "")),
        ["b.py moved Some(1) Some(1)"]
    );
    assert_eq!(
        changes(edited().run("rm *.py", 0, ""))[0],
        "a.py deleted Some(0) Some(2)"
    );
    assert_eq!(
        changes(edited().run("sed -i s/a/b/ a.py", 0, "")),
        ["a.py changed None None"]
    );
    assert_eq!(
        changes(Story::new().create("b.py", "1\n2")),
        ["b.py added Some(2) Some(0)"]
    );
    assert!(changes(Story::new().run("rm -rf node_modules; echo > /tmp/a.py", 0, "")).is_empty());
}

#[test]
fn a_file_goes_with_its_folder() {
    let made = || Story::new().create("src/app/a.py", "1\n2");
    for (line, expected) in [
        ("mv src/app tests/ && rm -rf src", "tests/app/a.py added"),
        ("git mv src lib && mv lib old", "old/app/a.py added"),
        ("mkdir lib && mv src lib", "lib/src/app/a.py added"),
        ("mkdir lib; rm -r lib; mv src lib", "lib/app/a.py added"),
        ("mv src lib && mv lib src", "src/app/a.py added"),
        ("mv src/app/*.py lib/", "lib/a.py added"),
        ("mv src/app/*.md lib/", "src/app/a.py added"),
        ("mv src lib && rm -r lib", "lib/app/a.py deleted"),
    ] {
        let mut all = changes(made().run(line, 0, ""));
        all.retain(|it| it.contains("a.py"));
        assert!(
            all.len() == 1 && all[0].starts_with(expected),
            "{line}: {all:?}"
        );
    }
    let edited = Story::new()
        .read("src/a.py", "x = 1")
        .edit("src/a.py", "x = 1", "x = 3");
    assert_eq!(
        changes(edited.run("mv src lib", 0, ""))[0],
        "lib/a.py moved Some(1) Some(1)"
    );
}

#[test]
fn what_git_clean_names_is_gone() {
    let made = Story::new()
        .create("a.py", "1")
        .create("new/b.py", "1")
        .create("kept.py", "1");
    let cleaned = made.run(
        "git reset --hard && git clean -fd",
        0,
        "Removing a.py\nRemoving new/",
    );
    let statuses = changes(cleaned)
        .into_iter()
        .map(|it| it.split(' ').nth(1).unwrap().to_owned());
    assert_eq!(Vec::from_iter(statuses), ["deleted", "deleted", "added"]);
}

#[test]
fn checked_is_what_came_of_the_last_change_to_code() {
    for (story, expected) in [
        (
            Story::new().create("a.md", "x").run("pytest", 1, ""),
            Checked::NoCode,
        ),
        (edited(), Checked::None),
        (
            edited().run("pytest --version", 0, "pytest 8"),
            Checked::None,
        ),
        (
            edited().run("pytest", 0, "").edit("a.py", "y = 2", "y = 5"),
            Checked::None,
        ),
        (
            edited()
                .run("pytest", 0, "3 passed")
                .edit("a.py", "y = 2", "# why\ny = 2"),
            Checked::Passed,
        ),
        (
            edited().run("pytest | tail", 0, "1 failed, 2 passed in 1s"),
            Checked::Failed,
        ),
        (
            edited().run("cargo test | tail", 0, "error: could not compile `a`"),
            Checked::Failed,
        ),
        (edited().run("pytest | tail", 0, ""), Checked::Unclear),
        (
            edited().run("pytest", 1, "").run("ruff check", 0, ""),
            Checked::Failed,
        ),
        (
            edited()
                .run("python a.py", 1, "")
                .run("pytest", 0, "3 passed"),
            Checked::Passed,
        ),
        (edited().user("I get:\nKeyError: 'x'"), Checked::Failed),
    ] {
        assert_eq!(seen(story, |run| run.standing.checked), expected);
    }
}

#[test]
fn what_hides_its_status_passes_only_on_its_own_word() {
    use Checked::*;
    #[rustfmt::skip]
    let rows = [
        ("tsc | head -20", "", Passed),
        ("npm run lint | tail", "> a@1 lint\n> eslint .", Passed),
        ("cargo clippy | tail", "warning: unused\nFinished `dev` profile target(s) in 1s", Passed),
        ("ruff check --fix | tail", "Found 2 errors (2 fixed, 0 remaining).", Passed),
        ("mypy . | tail -1", "Found 2 errors in 1 file", Failed),
        ("make | tail -1", "make[1]: *** [Makefile:3: a.o] Error 1", Failed),
        ("go vet | tail", "./a.go:3:1: undefined: x", Failed),
        ("npm test | tail", "Compiled successfully", Unclear),
        ("./gradlew test | tail", "BUILD SUCCESSFUL in 3s", Unclear),
        ("./gradlew test | tail", "> Task :test\nBUILD SUCCESSFUL in 3s", Passed),
        ("tsc | wc -l", "14", Unclear),
        ("tsc; echo exit $?", "exit 2", Failed),
        ("npm test | grep -i pass", "4 passing", Unclear),
        ("npm test | grep -v failing", "4 passing", Unclear),
        ("npm test | grep -E 'passing|failing'", "4 passing", Passed),
        ("cargo test | head -n 2", "a ... ok\ntest result: ok. 1 passed; 0 failed", Unclear),
        ("cargo test | head -n 9", "a ... ok\ntest result: ok. 1 passed; 0 failed", Passed),
        ("cargo test | tail", "test result: ok. 1 passed; 0 failed\nerror: could not compile", Failed),
        ("pytest | tail", "KeyError: 'expected'\n3 passed in 1s", Passed),
    ];
    for (line, output, expected) in rows {
        let checked = seen(edited().run(line, 0, output), |run| run.standing.checked);
        assert_eq!(checked, expected, "{line}");
    }
}

#[test]
fn a_test_run_that_never_met_the_work_is_no_pass() {
    for (line, output) in [
        (
            "jest --passWithNoTests",
            "No tests found, exiting with code 0",
        ),
        ("go test ./...", "?   \ta\t[no test files]"),
        ("go test -run X", "ok  \ta\t0.1s [no tests to run]"),
        ("pytest", "=== 4 skipped in 0.1s ==="),
        ("jest", "Tests: 4 skipped, 4 total"),
        (
            "python -m unittest",
            "Ran 2 tests in 0.1s\n\nOK (skipped=2)",
        ),
        ("rspec", "3 examples, 0 failures, 3 pending"),
        ("make -n test", "pytest"),
        ("git stash && pytest; git stash pop", "3 passed in 1s"),
        ("cd /elsewhere && pytest", "3 passed in 1s"),
    ] {
        let checked = seen(edited().run(line, 0, output), |run| run.standing.checked);
        assert!(
            matches!(checked, Checked::Unclear | Checked::None),
            "{line}"
        );
    }
}

#[test]
fn a_failing_status_that_may_be_anothers_or_be_meant_is_no_failure() {
    for (line, code, output, expected) in [
        (
            "timeout 3 python a.py",
            124,
            "Running on http://a",
            Checked::Passed,
        ),
        ("timeout 3 python a.py", 124, "", Checked::Unclear),
        ("timeout 3 pytest", 124, "", Checked::Failed),
        (
            "python a.py --bad; echo $?",
            0,
            "usage: a\n2",
            Checked::Unclear,
        ),
        (
            "npm run build && grep old dist/a.js",
            1,
            "built in 1s",
            Checked::Passed,
        ),
        (
            "npm run build && grep old dist/a.js",
            1,
            "error TS1: no",
            Checked::Failed,
        ),
    ] {
        let checked = seen(edited().run(line, code, output), |run| run.standing.checked);
        assert_eq!(checked, expected, "{line}");
    }
}

#[test]
fn a_pass_of_other_tests_leaves_a_failure_standing() {
    let red = || {
        edited().run(
            "pytest",
            1,
            "FAILED test_a.py::test_x\n1 failed, 8 passed in 1s",
        )
    };
    for (story, line, passed, expected) in [
        (red(), "pytest test_b.py", 2, Checked::Failed),
        (
            red(),
            "pytest --deselect test_a.py::test_x",
            8,
            Checked::Failed,
        ),
        (red(), "pytest test_a.py", 3, Checked::Passed),
        (red(), "pytest --lf", 1, Checked::Passed),
        (red(), "pytest -v", 9, Checked::Passed),
        (
            red().run("pip install b", 0, ""),
            "pytest test_b.py",
            2,
            Checked::Failed,
        ),
        (
            red().edit("a.py", "y = 2", "y = 3"),
            "pytest test_b.py",
            2,
            Checked::Failed,
        ),
        (
            red().edit("a.py", "y = 2", "y = 3"),
            "pytest -k test_x",
            1,
            Checked::Passed,
        ),
    ] {
        let story = story.run(line, 0, &format!("{passed} passed in 1s"));
        assert_eq!(seen(story, |run| run.standing.checked), expected, "{line}");
    }
}

#[test]
fn a_failure_while_the_work_is_stashed_is_not_the_works() {
    let story = edited()
        .run("pytest", 0, "3 passed in 1s")
        .run("git stash", 0, "")
        .run("pytest", 1, "1 failed, 2 passed in 1s")
        .run("git stash pop", 0, "");
    assert_eq!(seen(story, |run| run.standing.checked), Checked::Passed);
}

#[test]
fn work_that_is_done_while_the_users_is_stashed_can_be_tried() {
    let story = Story::new()
        .run("git stash", 0, "")
        .edit("a.py", "x = 1", "x = 3")
        .run("pytest", 0, "3 passed in 1s")
        .run("git stash pop", 0, "");
    assert_eq!(seen(story, |run| run.standing.checked), Checked::Passed);
}

const RED: &str = "FAILED tests/test_a.py::test_x - no\n1 failed, 8 passed in 1s";

/// How each failure that stands went before, and whether the whole suite has passed.
fn standing(story: Story) -> (Vec<Before>, bool) {
    seen(story, |run| {
        let failures = run.standing.failures.iter().map(|it| it.before);
        (failures.collect(), run.standing.passing_suite.is_some())
    })
}

#[test]
fn a_failure_was_there_before_only_if_a_run_on_the_unchanged_code_shows_it() {
    let other = RED.replace("test_x", "test_y");
    for (code, first, expected) in [
        (1, RED, Before::Failed),
        (1, &other, Before::Unknown),
        (0, "9 passed in 1s", Before::Passed),
    ] {
        let story = Story::new()
            .run("pytest", code, first)
            .edit("a.py", "1", "2");
        assert_eq!(standing(story.run("pytest", 1, RED)).0, [expected]);
    }
    let red = || edited().run("pytest", 1, RED);
    assert_eq!(standing(red()).0, [Before::Unknown]);
    let stashed = red().run("git stash && pytest; git stash pop", 0, RED);
    assert_eq!(standing(stashed).0, [Before::Failed]);
}

#[test]
fn a_suite_that_has_shrunk_is_a_part_unless_it_lost_only_the_runs_own_test() {
    let removed = edited().run("pytest", 1, RED).run("rm tests/*_a.py", 0, "");
    assert_eq!(
        standing(removed.run("pytest", 0, "5 passed in 1s")),
        (vec![Before::Unknown], false)
    );
    let scratch = edited()
        .run("cat > test_try.py <<'EOF'\nx\nEOF", 0, "")
        .run("pytest", 0, "9 passed in 1s");
    let story = scratch
        .run("rm test_try.py", 0, "")
        .run("pytest", 0, "8 passed in 1s");
    assert_eq!(standing(story), (vec![], true));
}

#[test]
fn a_pass_overtakes_only_the_failures_of_its_own_suite() {
    let fixed = || {
        edited()
            .run("pytest", 1, RED)
            .edit("a.py", "y = 2", "y = 3")
    };
    assert_eq!(standing(fixed()), (vec![], false));
    assert_eq!(
        standing(fixed().run("make test", 0, "9 passed in 1s")),
        (vec![], true)
    );
    assert_eq!(
        standing(fixed().run("npm test", 0, "12 passing")),
        (vec![], false)
    );
    assert_eq!(
        standing(fixed().run("pytest tests/test_a.py", 0, "3 passed in 1s")),
        (vec![], false)
    );
    let linted = edited().run("mypy .", 1, "Found 1 error in 1 file");
    assert_eq!(
        standing(linted.run("pytest", 0, "9 passed in 1s")),
        (vec![Before::Unknown], true)
    );
}

#[test]
fn a_package_is_the_whole_suite_only_if_it_holds_every_change() {
    let one = || Story::new().edit("price/a.js", "1", "2");
    assert!(standing(one().run("cd price && npm test", 0, "2 passing")).1);
    let two = one().edit("name/a.js", "1", "2");
    assert!(!standing(two.run("cd price && npm test", 0, "2 passing")).1);
}

#[test]
fn effects_have_their_own_outcomes() {
    let story = Story::new().run(
        "npm i a && git commit -m x && git push",
        1,
        "1 file changed\nerror: failed to push some refs",
    );
    let effects = seen(story, |run| {
        run.effects
            .iter()
            .map(|it| (it.kind, it.outcome))
            .collect::<Vec<_>>()
    });
    assert_eq!(
        effects,
        [
            (EffectKind::Install, EffectOutcome::Ok),
            (EffectKind::Commit, EffectOutcome::Ok),
            (EffectKind::Push, EffectOutcome::Failed)
        ]
    );
}

#[test]
fn a_replayed_file_is_what_the_same_edits_make_of_a_real_one() {
    for seed in 0..100 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut lines: Vec<String> = (0..8).map(|n| format!("line {n};")).collect();
        let mut story = Story::new().read("a.c", &lines.join("\n"));
        for step in 0..6 {
            let (at, new) = (random.usize(..lines.len()), format!("step {step};"));
            story = match random.usize(..3) {
                0 => story.miss("a.c", "absent", &new),
                1 => story.denied_edit("a.c"),
                _ => story.edit("a.c", &std::mem::replace(&mut lines[at], new.clone()), &new),
            };
        }
        let end = |run: &Ledger| {
            run.at_the_end(run.log.files_named("a.c")[0])
                .whole_text()
                .map(|it| it.trim_end().to_owned())
        };
        assert_eq!(seen(story, end), Some(lines.join("\n")), "seed {seed}");
    }
}
