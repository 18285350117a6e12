//! What test runners, builders and linters print about their own result. A new runner is a row or two, or none:
//! a summary that only counts, such as `1 failed, 2 passed`, needs just the words at the end of this file.
//! Its name, by which a command is known as a test run, is a row in `programs.rs`.
//!
//! A pattern must fit a whole line. A space stands for any white space, `*` for any text, `{n}` for a number and
//! `{name}` for the name of a test. `{passed}`, `{failed}`, `{skipped}` and `{total}` are counts.

use self::Says::*;
use super::programs::Words;

pub struct Row {
    pub says: Says,
    pub pattern: &'static str,
    #[cfg_attr(not(test), expect(dead_code))]
    pub sample: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Says {
    /// A summary, with the counts that its pattern names.
    Counts,
    /// The tests failed, whatever the counts and the exit code.
    Failed,
    /// Every test passed, which is also true of none.
    AllPassed,
    /// No test failed. Only a total shows that any ran.
    NoneFailed,
    /// The tests of one package or task passed, and are not counted.
    GroupPassed,
    NoneRan,
    /// On a terminal the summary is drawn again and again, from this line...
    Redraws,
    /// ...until this one comes.
    Ends,
    OnePassed,
    OneFailed,
    OneSkipped,
    /// A build, a linter or a task runner gave up.
    JobFailed,
    /// It finished, or a server came up.
    JobPassed,
    /// It found fault with a line of code.
    Diagnostic,
    /// The line only looks like one of a later row.
    Nothing,
}

#[rustfmt::skip]
const fn row(says: Says, pattern: &'static str, sample: &'static str) -> Row {
    Row { says, pattern, sample }
}

/// The first row that fits counts.
#[rustfmt::skip]
pub const ROWS: &[Row] = &[
    // pytest, unittest and tox
    row(OneFailed, "FAILED {name} - *", "FAILED tests/test_a.py::test_b - KeyError: 'c'"),
    row(Nothing, "FAILED (*", "FAILED (failures=1)"),
    row(OneFailed, "FAILED {path}", "FAILED tests/test_a.py::test_b"),
    row(OneFailed, "ERROR {path} - *", "ERROR tests/test_a.py::test_b - OSError"),
    row(OneFailed, "ERROR {path}", "ERROR tests/test_a.py::test_b"),
    row(Failed, "FAIL Required test coverage*", "FAIL Required test coverage of 90% not reached."),
    row(Failed, "!* Interrupted: *", "!!!! Interrupted: 1 error during collection !!!!"),
    row(Failed, "!* KeyboardInterrupt !*", "!!!! KeyboardInterrupt !!!!"),
    row(NoneRan, "*no tests ran*", "=== no tests ran in 0.02s ==="),
    row(Counts, "Ran {total} test* in *", "Ran 2 tests in 0.121s"),
    row(Failed, "ERROR: * (unittest.loader.*", "ERROR: test_a (unittest.loader._FailedTest.test_a)"),
    row(OneFailed, "FAIL: {case}", "FAIL: test_add (test_calc.T.test_add)"),
    row(OneFailed, "ERROR: {case}", "ERROR: test_add (test_calc.T.test_add)"),
    row(NoneFailed, "OK", "OK"),
    row(NoneFailed, "OK (expected failures={n})", "OK (expected failures=1)"),
    row(Failed, "evaluation failed :(*", "evaluation failed :( (2.1 seconds)"),
    // Jest, Vitest, Mocha, Node, Bun, Deno and Karma
    row(Redraws, "Test Suites: *", "Test Suites: 1 passed, 1 of 2 total"),
    row(Ends, "Ran all test suites*", "Ran all test suites."),
    row(Failed, "● Test suite failed to run", "● Test suite failed to run"),
    row(Failed, "FAIL *.test.*", "FAIL src/a.test.ts > adds"),
    row(Failed, "FAIL *.spec.*", "FAIL src/a.spec.ts"),
    row(Failed, "*overage*threshold*not met*", "Jest: \"global\" coverage threshold for lines (90%) not met: 75%"),
    row(Failed, "*overage*does not meet*threshold*", "ERROR: Coverage for lines (50%) does not meet global threshold (90%)"),
    row(Failed, "*⎯ Unhandled Error*", "⎯⎯⎯ Unhandled Errors ⎯⎯⎯"),
    row(Failed, "*⎯ Failed *", "⎯⎯⎯ Failed Suites 1 ⎯⎯⎯"),
    row(Failed, "Exception during run:*", "Exception during run: /a/calc.js:2"),
    row(Failed, "error: Test failed*", "error: Test failed"),
    row(OneFailed, "✕ {name}", "✕ adds (33 ms)"),
    row(OneFailed, "× {name}", "× adds 85ms"),
    row(OneFailed, "(fail) {name}", "(fail) adds [0.20ms]"),
    row(NoneRan, "*No test* found*", "No tests found, exiting with code 0"),
    row(NoneRan, "Error: no test specified", "Error: no test specified"),
    row(Counts, "TOTAL: {failed} FAILED, {passed} SUCCESS", "TOTAL: 1 FAILED, 2 SUCCESS"),
    // TAP, as Node, Bats and Perl print it
    row(OneSkipped, "*ok {n} *# SKIP*", "ok 1 - adds # SKIP"),
    row(OneSkipped, "*ok {n} *# skip*", "ok 1 adds # skip later"),
    row(OneSkipped, "*ok {n} *# TODO*", "not ok 1 - adds # TODO later"),
    row(OneFailed, "not ok {n} - {name}", "not ok 1 - adds"),
    row(OneFailed, "not ok {n} {name}", "not ok 1 adds"),
    row(Failed, "not ok {n}", "not ok 1"),
    row(OnePassed, "ok {n}*", "ok 2 zero"),
    row(Counts, "1..{planned}", "1..2"),
    row(Failed, "Bail out!*", "Bail out! No database"),
    row(Counts, "Files={n}, Tests={total}, *", "Files=1, Tests=2,  1 wallclock secs"),
    row(NoneFailed, "Result: PASS", "Result: PASS"),
    row(Failed, "Result: FAIL", "Result: FAIL"),
    row(NoneRan, "Result: NOTESTS", "Result: NOTESTS"),
    row(Failed, "# Looks like you*", "# Looks like you failed 1 test of 2."),
    // Cargo and Go
    row(OneFailed, "test {name} ... FAILED", "test tests::adds ... FAILED"),
    row(OneFailed, "{name} ... FAILED (*", "adds ... FAILED (52ms)"),
    row(Failed, "error: *test failed*", "error: test failed, to rerun pass `--lib`"),
    row(Failed, "error: {n} target* failed*", "error: 1 target failed:"),
    row(OneFailed, "--- FAIL: {name}", "--- FAIL: TestAdd (0.00s)"),
    row(OnePassed, "--- PASS: *", "--- PASS: TestAdd (0.00s)"),
    row(OneSkipped, "--- SKIP: *", "--- SKIP: TestAdd (0.00s)"),
    row(Failed, "FAIL\t*", "FAIL\tcalc [build failed]"),
    row(NoneRan, "*[no test*]", "ok  \tcalc\t0.021s [no tests to run]"),
    row(GroupPassed, "ok \t*", "ok  \tcalc\t(cached)"),
    // Maven, Gradle and .NET
    row(OneFailed, "{name} Time elapsed: * <<< FAILURE!", "adds(CalcTest)  Time elapsed: 0.001 s  <<< FAILURE!"),
    row(OneFailed, "{name} Time elapsed: * <<< ERROR!", "CalcTest.adds -- Time elapsed: 0.001 s <<< ERROR!"),
    row(NoneRan, "No tests to run*", "No tests to run."),
    row(NoneRan, "Tests are skipped.", "Tests are skipped."),
    row(JobFailed, "*[Help {n}]*", "-> [Help 1]"),
    row(NoneRan, "> Task *:test NO-SOURCE", "> Task :test NO-SOURCE"),
    row(NoneRan, "> Task *:test SKIPPED", "> Task :app:test SKIPPED"),
    row(Failed, "> Task *:test FAILED", "> Task :test FAILED"),
    row(JobFailed, "> Task * FAILED", "> Task :compileJava FAILED"),
    row(GroupPassed, "> Task *:test", "> Task :test"),
    row(GroupPassed, "> Task *:test *", "> Task :test UP-TO-DATE"),
    row(OneFailed, "{method} FAILED", "CalcTest > adds FAILED"),
    row(OneFailed, "Failed {name} [*s]", "Failed Calc.Tests.Adds [12 ms]"),
    row(Failed, "Test Run Failed.", "Test Run Failed."),
    row(Failed, "*est run was aborted*", "The active test run was aborted."),
    row(AllPassed, "Test Run Successful.", "Test Run Successful."),
    row(NoneRan, "No test is available*", "No test is available in calc.dll."),
    row(NoneRan, "No test matches*", "No test matches the given testcase filter"),
    // GoogleTest, CTest, Catch2 and XCTest
    row(Counts, "[ PASSED ] {passed} test*", "[  PASSED  ] 2 tests."),
    row(Counts, "[ SKIPPED ] {skipped} test*", "[  SKIPPED ] 2 tests, listed below:"),
    row(Counts, "[ FAILED ] {failed} test*", "[  FAILED  ] 1 test, listed below:"),
    row(OneFailed, "[ FAILED ] {name}", "[  FAILED  ] Calc.Adds (0 ms)"),
    row(Nothing, "{n} FAILED TEST*", "1 FAILED TEST"),
    row(Counts, "{n}% tests passed, {failed} tests failed out of {total}", "100% tests passed, 0 tests failed out of 5"),
    row(OnePassed, "{n}/{n} Test #{n}: * Passed *", "1/2 Test #1: adds ....   Passed    0.00 sec"),
    row(OneSkipped, "{n} - * (Skipped)", "1 - adds (Skipped)"),
    row(OneFailed, "{n} - {name} (Failed)", "1 - adds (Failed)"),
    row(Counts, "All tests passed (* in {passed} test case*", "All tests passed (4 assertions in 2 test cases)"),
    row(Failed, "Test Suite 'All tests' failed*", "Test Suite 'All tests' failed at 10:00."),
    row(AllPassed, "Test Suite 'All tests' passed*", "Test Suite 'All tests' passed at 10:00."),
    // PHPUnit, RSpec, testthat and Dart
    row(NoneFailed, "OK, but *", "OK, but incomplete, skipped, or risky tests!"),
    row(Failed, "FAILURES!*", "FAILURES!"),
    row(Failed, "ERRORS!", "ERRORS!"),
    row(NoneRan, "No tests executed!", "No tests executed!"),
    row(OneFailed, "{n}) {path}", "1) CalcTest::testAdd"),
    row(OneFailed, "rspec ./{name}", "rspec ./spec/a_spec.rb:4 # Calc adds"),
    row(Failed, "*error* occurred outside of examples*", "0 examples, 0 failures, 1 error occurred outside of examples"),
    row(Failed, "Error: Test failures", "Error: Test failures"),
    row(Failed, "*: Some tests failed.", "00:03 +4 -1: Some tests failed."),
    row(Counts, "* +{passed}*: All tests passed!", "00:03 +5 ~1: All tests passed!"),
    // Scripts and Makefiles
    row(AllPassed, "All tests passed*", "All tests passed"),
    row(AllPassed, "All tests successful.", "All tests successful."),
    row(NoneRan, "*make*: Nothing to be done for *", "make: Nothing to be done for 'test'."),
    row(NoneRan, "*make*: * is up to date.", "make: 'test' is up to date."),
    row(Failed, "*make*test] Error {n}*", "make: *** [Makefile:4: test] Error 1 (ignored)"),
    row(Failed, "*make*check] Error {n}*", "make: *** [Makefile:4: check] Error 1"),
    row(JobFailed, "*make*: {stars} *", "gmake[1]: *** [Makefile:83: all] Error 2"),
    // Task runners
    row(JobFailed, "npm ERR!*", "npm ERR! code 2"),
    row(JobFailed, "npm error*", "npm error code 1"),
    row(JobFailed, "*ELIFECYCLE*", "ELIFECYCLE  Command failed with exit code 1."),
    row(JobFailed, "*ERR_PNPM_*", "ERR_PNPM_RECURSIVE_FAIL"),
    row(JobFailed, "error Command failed*", "error Command failed with exit code 1."),
    row(JobFailed, "rake aborted!", "rake aborted!"),
    row(JobFailed, "error: Recipe * failed*", "error: Recipe `test` failed on line 2 with exit code 1"),
    row(JobFailed, "Execution halted", "Execution halted"),
    row(JobFailed, "*app crashed*", "[nodemon] app crashed - waiting for file changes"),
    // Builders and linters
    row(JobFailed, "*BUILD FAIL*", "BUILD FAILED in 7s"),
    row(JobFailed, "*Build FAILED*", "Build FAILED."),
    row(JobFailed, "*Build failed*", "✗ Build failed in 1.2s"),
    row(JobFailed, "*Failed to compile*", "Failed to compile."),
    row(JobFailed, "*could not compile*", "error: could not compile `calc` (lib)"),
    row(JobFailed, "*Compilation failed*", "Compilation failed in require at t/a.t line 2."),
    row(JobFailed, "*failed to solve*", "ERROR: failed to solve: process did not complete"),
    row(JobFailed, "*error during build*", "error during build:"),
    row(JobPassed, "✖ {n} problem* (0 errors*", "✖ 1 problem (0 errors, 1 warning)"),
    row(JobFailed, "✖ {n} problem*", "✖ 1 problem (1 error, 0 warnings)"),
    row(JobFailed, "ESLint found too many warnings*", "ESLint found too many warnings (maximum: 0)."),
    row(JobPassed, "Found {n} error* 0 remaining).", "Found 2 errors (2 fixed, 0 remaining)."),
    row(JobFailed, "Found {some} error*", "Found 2 errors in 1 file"),
    row(JobFailed, "{some} error*, {n} warning*", "1 error, 0 warnings, 0 informations"),
    row(JobFailed, "{some} error", "1 error"),
    row(JobFailed, "{some} errors", "2 errors"),
    row(JobPassed, "0 errors, {n} warning*", "0 errors, 1 warning, 0 informations"),
    row(JobPassed, "*Found 0 errors*", "Found 0 errors. Watching for file changes."),
    row(JobPassed, "*BUILD SUCCESS*", "BUILD SUCCESSFUL in 3s"),
    row(JobPassed, "*Build succeeded*", "Build succeeded."),
    row(JobPassed, "*ompiled successfully*", "webpack compiled successfully"),
    row(JobPassed, "*✓ Compiled*", "✓ Compiled /page in 1s"),
    row(JobPassed, "*built in {n}*", "✓ built in 313ms"),
    row(JobPassed, "Finished *target(s) in *", "Finished `dev` profile [unoptimized] target(s) in 1.41s"),
    row(JobPassed, "* naming to *", "=> => naming to docker.io/library/shop:latest 0.0s"),
    row(JobPassed, "[100%] Built target *", "[100%] Built target calc"),
    row(JobPassed, "*All checks passed*", "All checks passed!"),
    row(JobPassed, "*no issues found*", "Success: no issues found in 1 source file"),
    row(Nothing, "*:{n}:*warning*", "calc.c:2:9: warning: unused variable"),
    row(Nothing, "*:{n}: note: *", "calc.c:2:16: note: declared here"),
    row(Diagnostic, "{place}: *", "./calc.go:4:13: undefined: c"),
    row(Diagnostic, "error[E{n}]*", "error[E0425]: cannot find value `c`"),
    row(Diagnostic, "*error TS{n}*", "calc.ts(2,3): error TS2322: Type 'number'"),
    row(Diagnostic, "*SyntaxError: *", "E   SyntaxError: invalid syntax"),
    row(Diagnostic, "vet: *", "vet: ./calc.go:4:13: undefined: c"),
    row(Diagnostic, "*^ SC{n} *", "^--^ SC2086 (info): Double quote"),
    row(Diagnostic, "*-- SC{n} *", "^-- SC2086 (info): Double quote"),
    row(Diagnostic, "*/wiki/SC{n} *", "https://example.com/wiki/SC2086 -- Double quote"),
    // Servers
    row(JobPassed, "*eady in {n}*", "VITE v5  ready in 320 ms"),
    row(JobPassed, "*istening on*", "Listening on port 3000"),
    row(JobPassed, "*startup complete*", "INFO:     Application startup complete."),
    row(JobPassed, "*Running on http*", "* Running on http://127.0.0.1:5000"),
    row(JobPassed, "*HTTP/1.1\" 200*", "\"GET / HTTP/1.1\" 200 OK"),
];

/// What the marks in a pattern stand for, as regular expressions.
pub const MARKS: &[(&str, &str)] = &[
    ("n", r"\d+"),
    ("some", r"[1-9]\d*"),
    ("passed", r"(?<passed>\d+)"),
    ("failed", r"(?<failed>\d+)"),
    ("skipped", r"(?<skipped>\d+)"),
    ("total", r"(?<total>\d+)"),
    ("planned", r"(?<planned>\d+)"),
    ("name", r"(?<name>.+?)"),
    // Names of a narrower form, for lines that a program's own log could otherwise fit.
    ("path", r"(?<name>\S+::.+?)"),
    ("case", r"(?<name>test\w* \([\w.]+\)).*"),
    ("method", r"(?<name>\S+ > .+?)"),
    ("place", r"\S+\.\w+:\d+:\d+"),
    ("stars", r"\*\*\*"),
];

/// What a word in a summary says about the number beside it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    Passed,
    Failed,
    Errors,
    Skipped,
    LeftOut,
    Tests,
    /// It counts something larger or smaller than tests.
    Groups,
    /// It changes nothing.
    Filler,
}

#[rustfmt::skip]
pub const VOCABULARY: &[(Meaning, Words)] = &[
    (Meaning::Passed, "pass passed passes passing succeeded success successes successful ok"),
    (Meaning::Failed, "fail failed failing fails failure failures"),
    (Meaning::Errors, "aborted broken canceled cancelled crashed crashing error errored errors invalid"),
    (Meaning::Skipped, "disabled ignored incomplete omissions pending pendings skip skipped skips todo"),
    (Meaning::LeftOut, "deselected excluded filtered"),
    (Meaning::Tests, "case cases completed doctest doctests example examples run runs scenario scenarios spec specs test tests total"),
    (Meaning::Groups, "assertion assertions containers feature features file files snapshot snapshots started step steps subtest subtests suite suites"),
    (Meaning::Filler, "all and executed finished flaky found in measured notifications of out rerun result results slow"),
    (Meaning::Filler, "seconds seed summary unexpected warn warning warnings with xfailed xpassed"),
];

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::runner_line;

    #[test]
    fn each_sample_fits_its_own_row_first() {
        for row in ROWS {
            let found = runner_line::read(row.sample).map(|it| it.row.pattern);
            assert_eq!(found, Some(row.pattern), "{}", row.sample);
        }
    }
}
