//! Test runners: the commands that start them, and the summaries that they print.

use super::shell::Step;
use super::text::contains_any;
use super::{file_kind, pattern, prose};

/// Longer than any runner's summary line.
const MAX_SUMMARY_LEN: usize = 240;

#[rustfmt::skip]
const RUNNERS: &[&str] = &[
    "ava", "ctest", "invoke-pester", "jasmine", "jest", "mocha", "nose2", "nosetests", "phpunit", "py.test",
    "pytest", "rspec", "unittest", "vitest",
];

/// Whether the step runs tests.
pub fn is_runner(step: &Step) -> bool {
    let lists_only = [
        "--version",
        "--help",
        "--collect-only",
        "--co",
        "--no-run",
        "--list",
        "--listTests",
        "-DskipTests",
    ];
    if lists_only.iter().any(|flag| step.has_arg(flag)) {
        return false;
    }
    let is_test_task = |task: &str| {
        task.split([':', '-', '_'])
            .any(|word| word == "test" || word == "tests")
    };
    let mut operands = step.operands().filter(|arg| !arg.starts_with('+'));
    match step
        .program
        .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
    {
        "npm" | "pnpm" | "yarn" | "bun" => operands
            .find(|arg| !matches!(*arg, "run" | "run-script"))
            .is_some_and(|script| {
                script == "t" || is_test_task(script) || RUNNERS.contains(&script)
            }),
        "cargo" | "go" | "dotnet" | "deno" | "mix" | "swift" | "flutter" | "dart"
        | "playwright" | "rails" => {
            matches!(operands.next(), Some("test" | "nextest"))
        }
        "make" | "just" | "rake" | "mvn" | "mvnw" | "gradle" | "gradlew" | "sbt" => {
            !step.has_arg("-x")
                && operands
                    .any(|task| is_test_task(task) || ["check", "verify", "spec"].contains(&task))
        }
        "node" if step.has_arg("--test") => true,
        "python" | "py" | "node" | "ruby" => operands
            .next()
            .is_some_and(|target| RUNNERS.contains(&target) || file_kind::is_test(target)),
        _ => RUNNERS.contains(&step.program.as_str()),
    }
}

/// What the summaries in a command's output say.
#[derive(Debug, Default, PartialEq)]
pub struct Summary {
    /// The last line that reports failed tests.
    pub failure: Option<String>,
    pub some_passed: bool,
}

pub fn summary(output: &str) -> Summary {
    let failed = || {
        pattern!(
            r"^(?:",
            r"(?:=+ )?(?:\d+ \w+, )*[1-9]\d* failed(?:, \d+ (?:subtests? )?\w+)*(?: in [\d.]+ ?s.*)?$", // pytest
            r"|(?:FAILED|ERROR) \S+\.py::\S",           // pytest -qq
            r"|[1-9]\d* fail$|[1-9]\d* tests? failed$", // bun, ava
            r"|FAILED \| \d+ passed",                   // deno
            r"|Errors +[1-9]\d* errors?$",              // vitest
            r"|(?:=+ )?(?:\d+ \w+, )*[1-9]\d* errors?(?:, \d+ \w+)* in [\d.]+s(?: \(.*\))?(?: =+)?$",
            r"|FAILED \((?:failures|errors)=", // unittest
            r"|test result: FAILED\.|Summary \[.*\] .* [1-9]\d* failed", // cargo, nextest
            r"|FAIL\s+\S+\s+(?:[\d.]+s|\[\w+ failed\])$|--- FAIL: \w", // go
            r"|(?:Tests|Test Suites|Test Files):? +(?:\d+ \w+, )*[1-9]\d* failed", // jest, vitest
            r"|FAIL +\S+\.(?:test|spec)\.[cm]?[jt]sx?\b",
            r"|[1-9]\d* failing$",   // mocha
            r"|[#ℹ] fail [1-9]\d*$", // node
            r"|(?:\[\w+\] )?Tests(?: run)?: \d+,.* (?:Failures|Errors): [1-9]", // maven, phpunit
            r"|\d+ tests? completed, [1-9]\d* failed|> Task \S*:test FAILED", // gradle
            r"|Failed! +- Failed:|Test Run Failed\.|Test summary: .*failed: [1-9]", // dotnet
            r"|\d+ (?:examples?|specs?|tests?|runs), .*\b[1-9]\d* (?:failure|error)", // rspec and its like
            r"|\d+% tests passed, [1-9]",                                             // ctest
            r"|make(?:\[\d+\])?: \*\*\* \[(?:.*: )?(?:tests?|check)\] Error \d+$",
            r")",
        )
    };
    let passed = || {
        pattern!(
            r"^(?:",
            r"(?:=+ )?(?:0 failed, )?\d+ passed(?:, \d+ (?:subtests? )?\w+)*(?: in [\d.]+ ?s.*)?$",
            r"|0 fail$|\d+ tests? passed$|ok \| \d+ passed",
            r"|test result: ok\.|Summary \[.*\] .* passed",
            r"|ok\s+\S+\s+(?:[\d.]+s|\(cached\))",
            r"|Tests:? +(?:\d+ \w+, )*\d+ passed",
            r"|\d+ passing\b",
            r"|[#ℹ] fail 0$",
            r"|(?:\[\w+\] )?Tests run: \d+, Failures: 0|OK \(\d+ tests?,",
            r"|Passed! +- Failed:|Test Run Successful\.|Test summary: .*failed: 0",
            r"|\d+ (?:examples?|specs?|tests?|runs), .*\b0 failures",
            r"|100% tests passed",
            r")",
        )
    };
    // Most output has no summary, and is spared the rest.
    if !contains_any(
        output,
        &[
            "ail", "AIL", "ass", "rror", "RROR", "ok ", "ok\t", "ok.", "OK", "uccess",
        ],
    ) {
        return Summary::default();
    }
    let output = anstream::adapter::strip_str(output).to_string();
    let mut summary = Summary::default();
    let mut after_unittest_count = false;
    for line in output.split(['\n', '\r']).map(str::trim) {
        if line.len() > MAX_SUMMARY_LEN
            || !prose::mentions_any(line, &["fail", "pass", "error", "ok", "ran ", "success"])
        {
            continue;
        }
        if failed().is_match(line) {
            summary.failure = Some(line.trim_matches(['=', ' ']).to_owned());
        } else if after_unittest_count && line.starts_with("OK") || passed().is_match(line) {
            summary.some_passed = true;
        }
        after_unittest_count = line.starts_with("Ran ");
    }
    summary
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::shell::parse;

    #[test]
    fn knows_the_commands_that_run_tests() {
        let runs = |line: &str| parse(line).iter().any(is_runner);
        for line in [
            "cd api && python3.12 -B -m pytest -q",
            "python -m unittest",
            "cargo +nightly test",
            "go test ./...",
            "npx vitest run",
            "node --test",
            "npm run test:unit",
            "pnpm test",
            "yarn jest",
            "./mvnw -q verify",
            r".\gradlew.bat :app:test",
            "dotnet test",
            "bundle exec rspec",
            "make check",
            "python test_cart.py",
        ] {
            assert!(runs(line), "{line}");
        }
        for line in [
            "pip install pytest",
            "npm install jest",
            "cat test_a.py",
            "pytest --version",
            "cargo build",
            "test -f a",
        ] {
            assert!(!runs(line), "{line}");
        }
    }

    #[test]
    fn reads_each_runners_summary() {
        for (red, green) in [
            (
                "\x1b[31m=== 1 failed, 2 passed in 0.12s ===\x1b[0m",
                "3 passed, 1 xfailed in 0.1s",
            ),
            ("=== 2 errors in 0.30s ===", "12 passed"),
            (
                "Ran 2 tests in 0.1s\n\nFAILED (errors=1)",
                "Ran 2 tests in 0.1s\r\n\r\nOK (skipped=1)",
            ),
            (
                "test result: FAILED. 1 passed; 1 failed",
                "test result: ok. 2 passed; 0 failed",
            ),
            (
                "FAIL\texample.com/a\t0.01s",
                "ok  \texample.com/a\t(cached)",
            ),
            (
                "Tests:       4 failed, 11 passed, 15 total",
                "Tests:       1 skipped, 14 passed, 15 total",
            ),
            ("  Tests  1 failed | 2 passed (3)", "  Tests  3 passed (3)"),
            ("  2 passing (9ms)\n  1 failing", "  3 passing (9ms)"),
            ("ℹ fail 2", "# fail 0"),
            (
                " 1 pass\n 1 fail\nRan 2 tests across 1 file.",
                " 2 pass\n 0 fail",
            ),
            (
                "FAILED | 1 passed | 1 failed (27ms)",
                "ok | 2 passed | 0 failed (37ms)",
            ),
            ("  1 test failed", "  2 tests passed"),
            (
                "2 failed, 1 passed, 1 subtests passed in 0.03s",
                "2 passed, 2 subtests passed in 0.01s",
            ),
            ("FAILED tests/a.py::test_b - KeyError", "1 passed in 1s"),
            (
                " Tests  2 passed (2)\n Errors  1 error",
                " Tests  2 passed (2)",
            ),
            (
                "[ERROR] Tests run: 5, Failures: 0, Errors: 1",
                "[INFO] Tests run: 5, Failures: 0, Errors: 0",
            ),
            (
                "5 tests completed, 1 failed",
                "100% tests passed, 0 tests failed out of 5",
            ),
            (
                "Failed!  - Failed:     1, Passed: 2",
                "Passed!  - Failed:     0, Passed: 3",
            ),
            ("5 examples, 1 failure", "5 examples, 0 failures"),
            (
                "make: *** [Makefile:4: test] Error 1",
                "OK (3 tests, 5 assertions)",
            ),
        ] {
            assert!(summary(red).failure.is_some(), "{red}");
            assert_eq!(
                summary(green),
                Summary {
                    failure: None,
                    some_passed: true
                },
                "{green}"
            );
        }
    }

    #[test]
    fn other_output_is_no_summary() {
        let output = "OK\nFound 2 errors in 1 file\n3 failed logins\nnotes.md:4:1 failed, 2 passed\nmake: *** [all] Error 1";
        assert_eq!(summary(output), Summary::default());
    }
}
