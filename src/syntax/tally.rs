//! The summaries that test runners print.

use super::prose::mentions_any;
use super::text::{contains_any, starts_with_any};

/// Longer than any runner's summary line.
const MAX_LEN: usize = 240;

const PASSED: &[&str] = &["pass", "passed", "passing"];
const FAILED: &[&str] = &["fail", "failed", "failing", "failure", "failures"];
const ERRORS: &[&str] = &["error", "errors"];
const TOTALS: &[&str] = &[
    "test", "tests", "examples", "example", "specs", "spec", "runs",
];
/// All else that a summary line says. A line with any other word is no summary.
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "assertions", "cancelled", "completed", "deselected", "did", "duration", "elapsed", "files", "filtered", "finished",
    "flaky", "ignored", "in", "incomplete", "info", "m", "measured", "ms", "not", "of", "ok", "out", "pending", "rerun",
    "result", "run", "s", "sec", "seconds", "skipped", "skips", "slow", "subtest", "subtests", "succeeded", "suites",
    "summary", "time", "todo", "total", "warning", "warnings", "xfailed", "xpassed",
];

/// What the summaries in an output add up to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    pub passed: Option<u32>,
    pub failed: Option<u32>,
    /// The last line that reports a failure.
    pub failure: Option<String>,
}

#[derive(Default)]
struct Counts {
    passed: Option<u32>,
    failed: Option<u32>,
    /// Of files or suites, and not of tests.
    are_groups: bool,
}

impl Tally {
    /// `None` if no line is a summary. `lines` are trimmed, and free of colour codes.
    pub fn of<'a>(lines: impl Iterator<Item = &'a str>) -> Option<Self> {
        let (mut tally, mut ran, mut previous) = (None::<Self>, None, "");
        for line in lines.filter(|line| (2..=MAX_LEN).contains(&line.len())) {
            // unittest gives the count, and the verdict on a later line.
            let counts = match ran.take() {
                Some(all) if line.starts_with("OK") => Some(Counts {
                    passed: Some(u32::saturating_sub(all, skipped_by_unittest(line))),
                    failed: Some(0),
                    ..Counts::default()
                }),
                Some(all) if line.starts_with("FAILED (") => counts(line).map(|it| Counts {
                    passed: Some(u32::saturating_sub(all, it.failed.unwrap_or(0))),
                    ..it
                }),
                _ => counts(line),
            };
            ran = line
                .strip_prefix("Ran ")
                .and_then(|rest| rest.split(' ').next()?.parse().ok());
            // Go lists its packages, and closes on this word if any failed.
            let closes_gos_list = line == "FAIL"
                && previous.contains('\t')
                && starts_with_any(previous, &["ok ", "? "]);
            previous = line;
            let has_failed = counts.as_ref().map_or_else(
                || closes_gos_list || marks_a_failure(line),
                |it| it.failed > Some(0),
            );
            if counts.is_none() && !has_failed && !marks_a_pass(line) {
                continue;
            }
            let tally = tally.get_or_insert_default();
            if has_failed {
                tally.failure = Some(line.trim_matches(['=', ' ']).to_owned());
            }
            // Maven gives each class's figures, and then their sum.
            let is_a_sum = line.contains("Tests run: ") && !line.contains("Time elapsed");
            match counts.filter(|it| !it.are_groups) {
                Some(sum) if is_a_sum => (tally.passed, tally.failed) = (sum.passed, sum.failed),
                Some(more) => {
                    (tally.passed, tally.failed) = (
                        add(tally.passed, more.passed),
                        add(tally.failed, more.failed),
                    )
                }
                None => {}
            }
        }
        tally
    }

    /// Whether no test ran at all.
    pub fn is_empty(&self) -> bool {
        self.failure.is_none() && self.passed == Some(0)
    }
}

/// Whether a runner that gave no count of passes or failures says that it had nothing to run.
pub fn says_that_none_ran(line: &str) -> bool {
    mentions_any(
        line,
        &[
            "no test",
            "tests are skipped",
            ":test no-source",
            ":test skipped",
        ],
    ) || line.len() <= MAX_LEN
        && contains_any(line, &[" skipped", " deselected", " pending"])
        && counts(&format!("{line}, 0 passed")).is_some()
}

fn skipped_by_unittest(verdict: &str) -> u32 {
    let count = verdict
        .split_once("skipped=")
        .and_then(|(_, rest)| rest.split([',', ')']).next()?.parse().ok());
    count.unwrap_or(0)
}

fn add(a: Option<u32>, b: Option<u32>) -> Option<u32> {
    a.into_iter().chain(b).reduce(u32::saturating_add)
}

fn counts(line: &str) -> Option<Counts> {
    if !line.contains(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let own = ["[INFO] ", "[ERROR] ", "[WARNING] "]
        .iter()
        .find_map(|it| line.strip_prefix(it))
        .unwrap_or(line);
    // Maven and dotnet go on to name the class or the assembly.
    let own = [", Time elapsed", ", Duration"]
        .iter()
        .fold(own, |own, end| own.split(end).next().unwrap_or(own));
    let lower = own.to_ascii_lowercase();
    let words: Vec<&str> = lower
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '.' && c != '%')
        .map(|it| it.trim_matches('.'))
        .filter(|it| !it.is_empty())
        .collect();
    let is_a_figure = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_digit())
            && FILLERS
                .iter()
                .chain(&["", "%"])
                .any(|it| *it == word.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.'))
    };
    let is_known = |word: &&str| {
        is_a_figure(word)
            || [PASSED, FAILED, ERRORS, TOTALS, FILLERS]
                .iter()
                .any(|it| it.contains(word))
    };
    if !words.iter().all(is_known) {
        return None;
    }
    // `Failures: 2` and `fail 2`, or else `2 failed` and `2 tests failed`.
    let count = |names: &[&str]| {
        let places = (0..words.len()).filter(|&at| names.contains(&words[at]));
        let number = |at: usize| {
            let is_a_label = [":", "="]
                .iter()
                .any(|sign| lower.contains(&format!("{}{sign}", words[at])))
                || words.len() == 2 && at == 0;
            let before = words[..at]
                .iter()
                .rev()
                .find(|it| !["test", "tests"].contains(it));
            (if is_a_label {
                words.get(at + 1)
            } else {
                before
            })?
            .parse::<u32>()
            .ok()
        };
        places.filter_map(number).reduce(u32::saturating_add)
    };
    let (passed, failures, errors) = (count(PASSED), count(FAILED), count(ERRORS));
    // A compiler counts errors too.
    let is_a_runners = passed.is_some()
        || failures.is_some()
        || words.contains(&"in")
        || ["errors", "failed"].contains(words.first()?) && words.len() > 2
        || words[0] == "ok";
    let failed = add(failures, errors);
    let total = count(&["run"]).or(count(TOTALS).filter(|_| failed.is_some() || words[0] == "ok"));
    let not_passed = add(failed, count(&["pending", "skipped", "skips"]));
    let of_the_total = total.map(|all| all.saturating_sub(not_passed.unwrap_or(0)));
    (is_a_runners && (passed.or(failed).or(total)).is_some()).then(|| Counts {
        passed: passed.or(of_the_total.filter(|_| {
            !lower.contains('%') && !lower.starts_with("tests:") || lower.contains("assertions")
        })),
        failed,
        are_groups: words.contains(&"suites") || words.contains(&"files"),
    })
}

/// For runners that print no count.
fn marks_a_failure(line: &str) -> bool {
    let named = line
        .strip_prefix("FAIL")
        .filter(|it| it.starts_with([' ', '\t']));
    line.ends_with(": Some tests failed.")
        || starts_with_any(
            line,
            &[
                "--- FAIL: ",
                "Test Run Failed.",
                "Test Suite 'All tests' failed",
                "Suite result: FAILED",
            ],
        )
        || starts_with_any(line, &["FAILED ", "ERROR "]) && line.contains(".py::")
        || named.is_some_and(|it| {
            it.ends_with(['s', ']']) && it.contains('\t') || contains_any(it, &[".test.", ".spec."])
        })
        || line.starts_with("> Task ") && line.ends_with(":test FAILED")
        || line.starts_with("make")
            && contains_any(line, &["test] Error", "tests] Error", "check] Error"])
}

fn marks_a_pass(line: &str) -> bool {
    line.starts_with("ok ") && line.contains('\t') && !line.ends_with("[no tests to run]")
        || line.ends_with(": All tests passed!")
        || starts_with_any(
            line,
            &[
                "Test Run Successful.",
                "Test Suite 'All tests' passed",
                "Suite result: ok",
            ],
        )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(output: &str) -> Option<Tally> {
        let plain = anstream::adapter::strip_str(output).to_string();
        Tally::of(plain.lines().map(str::trim))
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
            (
                "ok  \ta\t0.1s\nFAIL",
                "?   \tb\t[no test files]\nok  \ta\t0.1s",
            ),
            (
                "00:03 +4 -1: Some tests failed.",
                "00:03 +5: All tests passed!",
            ),
            (
                "Test Suite 'All tests' failed at 10:00.",
                "Test Suite 'All tests' passed at 10:00.",
            ),
            (
                "Suite result: FAILED. 3 passed; 1 failed",
                "Suite result: ok. 4 passed; 0 failed",
            ),
            ("5 examples, 1 failure", "5 examples, 0 failures"),
            (
                "make: *** [Makefile:4: test] Error 1",
                "OK (3 tests, 5 assertions)",
            ),
        ] {
            assert!(summary(red).is_some_and(|it| it.failure.is_some()), "{red}");
            assert!(
                summary(green).is_some_and(|it| it.failure.is_none() && !it.is_empty()),
                "{green}"
            );
        }
    }

    #[test]
    fn counts_tests_and_not_their_files() {
        for (output, passed, failed) in [
            (
                "Test Suites: 1 failed, 1 total\nTests: 4 failed, 11 passed, 15 total",
                11,
                4,
            ),
            (
                "test result: ok. 2 passed; 0 failed\ntest result: FAILED. 1 passed; 1 failed",
                3,
                1,
            ),
            ("Ran 5 tests in 0.1s\n\nFAILED (failures=1, errors=1)", 3, 2),
            (
                "Tests run: 2, Failures: 1, Errors: 0, Time elapsed: 1 s\nTests run: 5, Failures: 1, Errors: 0",
                4,
                1,
            ),
            ("  2 passing (9ms)\n  1 failing", 2, 1),
        ] {
            let tally = summary(output).unwrap();
            assert_eq!(
                (tally.passed, tally.failed),
                (Some(passed), Some(failed)),
                "{output}"
            );
        }
    }

    #[test]
    fn other_output_is_no_summary() {
        let output = "OK\nFAIL\nFound 2 errors in 1 file\n1 error\n3 failed logins\nnotes.md:4:1 failed, 2 passed\nmake: *** [all] Error 1";
        assert_eq!(summary(output), None);
    }
}
