//! What a test runner's output adds up to. Each line is read by a row of the runners' table, or else as counts.

use super::counts::{Counts, meaning, sum};
use super::runner_line::{self, Line};
use super::text::head;
use crate::knowledge::runners::{Meaning, Says, VOCABULARY};

const MAX_NAMES: usize = 50;
const MAX_NAME_CHARS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    pub passed: Option<u32>,
    /// With those that ended in an error.
    pub failed: Option<u32>,
    pub skipped: Option<u32>,
    /// By a filter on the command line.
    pub left_out: Option<u32>,
    /// How many passed or failed. An error may be a file's, or a test's second result, and is not among them.
    pub ran: Option<u32>,
    /// The names of the first tests that failed.
    pub failing: Vec<String>,
    /// The last summary that reports a failure, or else the last line that does.
    pub failure: Option<String>,
    /// Whether a test is shown to have passed.
    pub shows_a_pass: bool,
    /// Whether it states a zero, or that every test was skipped.
    pub shows_that_none_ran: bool,
    /// Whether it has more than lines about single tests, which say nothing of those to come.
    pub has_a_summary: bool,
    /// Whether it counts something in words that are not understood, or its counts fall short of its total.
    pub is_doubtful: bool,
}

#[derive(Default)]
struct Reader<'a> {
    summaries: Counts,
    /// The same, as far as they are sure not to be drawn again.
    ended: Counts,
    /// Of lines about one test each.
    singles: Counts,
    /// How many tests TAP announced.
    planned: Option<u32>,
    said: Vec<Says>,
    failing: Vec<String>,
    failed_summary: Option<&'a str>,
    failed_line: Option<&'a str>,
    is_doubtful: bool,
}

impl Tally {
    /// `None` if no line is a test runner's. `lines` are trimmed, and free of colour codes.
    pub fn of<'a>(lines: impl Iterator<Item = &'a str>) -> Option<Self> {
        let mut reader = Reader::default();
        let mut previous = "";
        for line in lines.map(without_prefix) {
            reader.read(line);
            // Some runners give each count a line, and one of those may be in a word that is not known.
            for (one, other) in [(line, previous), (previous, line)] {
                reader.is_doubtful |= is_an_unknown_count(one)
                    && (one.ends_with("ed") || Counts::of(other).is_some());
            }
            previous = line;
        }
        let tally = reader.finish();
        let is_a_runners = tally.failure.is_some()
            || tally.shows_a_pass
            || tally.shows_that_none_ran
            || tally.failed.is_some();
        if is_a_runners { Some(tally) } else { None }
    }
}

impl<'a> Reader<'a> {
    fn read(&mut self, line: &'a str) {
        match runner_line::read_if(line, is_about_tests) {
            Some(row) => self.read_row(line, &row),
            // Go closes its list of packages on this word, if any failed.
            _ if line == "FAIL" && self.said.contains(&Says::GroupPassed) => {
                self.failed_line = Some(line)
            }
            _ => match Counts::of(line) {
                Some(counts) => self.read_counts(line, counts),
                None => self.is_doubtful |= may_count_failures(line),
            },
        }
    }

    fn read_row(&mut self, line: &'a str, row: &Line) {
        let says = row.row.says;
        if !self.said.contains(&says) {
            self.said.push(says);
        }
        match says {
            Says::Counts => {
                self.planned = row.count("planned").or(self.planned);
                let counts = Counts {
                    passed: row.count("passed"),
                    failed: row.count("failed"),
                    skipped: row.count("skipped"),
                    total: row.count("total"),
                    ..Counts::default()
                };
                self.read_counts(line, counts);
            }
            Says::Redraws => {
                self.summaries = self.ended;
                self.read_counts(line, Counts::of(line).unwrap_or_default());
            }
            Says::Ends => self.ended = self.summaries,
            Says::OnePassed => self.singles.passed = sum(self.singles.passed, Some(1)),
            Says::OneSkipped => self.singles.skipped = sum(self.singles.skipped, Some(1)),
            Says::Failed | Says::OneFailed => self.failed_line = Some(line),
            _ => {}
        }
        if let Some(name) = row.name().map(without_duration)
            && self.failing.len() < MAX_NAMES
            && !self.failing.iter().any(|it| it == name)
        {
            self.failing.push(name.to_owned());
        }
    }

    fn read_counts(&mut self, line: &'a str, counts: Counts) {
        self.is_doubtful |= counts.has_unknown && !counts.are_groups;
        // A compiler counts errors too, but gives no time and follows no summary.
        let is_a_runners = counts
            .passed
            .or(counts.failed)
            .or(counts.skipped)
            .or(counts.left_out)
            .or(counts.total)
            .is_some()
            || counts.errors.is_some()
                && (line.starts_with("FAILED")
                    || line.contains(" in ")
                        && line.contains('.')
                        && !counts.has_unknown
                        && !line.starts_with("Found")
                    || self.summaries.passed.is_some());
        if !is_a_runners {
            return;
        }
        if sum(counts.failed, counts.errors) > Some(0) {
            self.failed_summary = Some(line);
        }
        if !counts.are_groups {
            self.summaries.add(&counts);
        }
    }

    fn finish(self) -> Tally {
        let Self {
            summaries,
            singles,
            said,
            ..
        } = &self;
        let skipped = summaries.skipped.or(singles.skipped);
        let named = u32::try_from(self.failing.len()).ok().filter(|&it| it > 0);
        let failed = sum(summaries.failed, summaries.errors).or(named);
        let passed = summaries
            .passed
            .or(self.rest_of_the_total())
            .or(singles.passed);
        let failure = self.failed_summary.or(self.failed_line);
        let is_zero = passed.or(summaries.total).or(self.planned) == Some(0);
        let is_all_skipped = passed.is_none()
            && sum(skipped, summaries.left_out) > Some(0)
            && summaries.failed.is_none();
        let has_no_count = passed.is_none() && !is_zero && !is_all_skipped;
        let shows_a_pass = passed > Some(0)
            || has_no_count && said.contains(&Says::GroupPassed)
            || has_no_count && said.contains(&Says::AllPassed) && !said.contains(&Says::NoneRan);
        let counted = sum(singles.passed, sum(singles.skipped, named));
        Tally {
            passed,
            failed,
            skipped,
            left_out: summaries.left_out,
            ran: passed.and(sum(passed, summaries.failed)),
            failure: failure.map(|it| it.trim_matches(['=', ' ']).to_owned()),
            shows_a_pass,
            shows_that_none_ran: !shows_a_pass
                && (is_zero || is_all_skipped || said.contains(&Says::NoneRan)),
            has_a_summary: summaries.passed.or(summaries.total).is_some()
                || self.planned.is_some() && self.planned <= counted
                || said.contains(&Says::GroupPassed)
                || said.contains(&Says::AllPassed),
            is_doubtful: self.is_doubtful
                || summaries.total > sum(sum(passed, failed), sum(skipped, summaries.left_out)),
            failing: self.failing,
        }
    }

    /// `5 examples, 1 failure` leaves four that passed, unless a word that is not understood takes some away.
    fn rest_of_the_total(&self) -> Option<u32> {
        let counts = &self.summaries;
        let failed = sum(counts.failed, counts.errors);
        let has_a_verdict =
            failed.is_some() || counts.says_ok || self.said.contains(&Says::NoneFailed);
        if !has_a_verdict || counts.has_unknown {
            return None;
        }
        let skipped = counts.skipped.or(self.singles.skipped);
        let others = sum(failed, sum(skipped, counts.left_out));
        Some(counts.total?.saturating_sub(others.unwrap_or(0)))
    }
}

/// `1 exploded`, or `Exploded: 1`.
fn is_an_unknown_count(line: &str) -> bool {
    let Some((a, b)) = line.trim_start_matches(['#', ' ']).split_once(' ') else {
        return false;
    };
    [(a, b), (b.trim(), a.trim_end_matches(':'))]
        .iter()
        .any(|(number, word)| {
            number.parse::<u32>().is_ok_and(|it| it > 0)
                && word.chars().all(|c| c.is_alphabetic() || c == ' ')
                && word.matches(' ').count() < 2
                && meaning(&word.to_lowercase()).is_none()
        })
}

fn is_about_tests(says: Says) -> bool {
    !matches!(
        says,
        Says::JobFailed | Says::JobPassed | Says::Diagnostic | Says::Nothing
    )
}

/// Less what Maven, sbt, pnpm, Turborepo and Compose put before each line of a job.
pub fn without_prefix(line: &str) -> &str {
    let tags = [
        "[INFO]",
        "[WARNING]",
        "[ERROR]",
        "[info]",
        "[error]",
        "[doctest]",
    ];
    if let Some(rest) = tags.iter().find_map(|tag| line.strip_prefix(tag)) {
        return rest.trim_start();
    }
    // The job's name is one word: `web test: `, `web:test: `, `web-1 | `.
    let Some((job, rest)) = line.split_once(' ') else {
        return line;
    };
    let after_the_joint = match (job.strip_suffix(":test:"), job.strip_suffix("-1")) {
        _ if rest.starts_with("test: ") => Some((job, &rest["test: ".len()..])),
        (Some(job), _) => Some((job, rest)),
        (_, Some(job)) => rest.trim_start().strip_prefix("| ").map(|rest| (job, rest)),
        (None, None) => None,
    };
    if let Some((job, rest)) = after_the_joint
        && job.len() > 1
    {
        return rest.trim_start();
    }
    line
}

fn without_duration(name: &str) -> &str {
    let duration = super::pattern!(r"(?: --|\s+[(\[]?[\d.]+ ?[mµ]?s[)\]]?)$");
    let end = duration.find(name).map_or(name.len(), |it| it.start());
    head(&name[..end], MAX_NAME_CHARS)
}

/// Whether a number other than zero stands at most one word from a word for failure.
pub fn may_count_failures(line: &str) -> bool {
    if !line.contains(|c: char| c.is_ascii_digit()) {
        return false;
    }
    let line = line.to_ascii_lowercase();
    let mut rows = VOCABULARY
        .iter()
        .filter(|(meaning, _)| *meaning == Meaning::Failed);
    if !rows.any(|(_, words)| words.split_ascii_whitespace().any(|it| line.contains(it))) {
        return false;
    }
    let words: Vec<&str> = line
        .split([' ', '\t', ',', '=', '(', ')'])
        .map(|it| it.trim_end_matches([':', '.', '!']))
        .filter(|it| !it.is_empty())
        .collect();
    (0..words.len()).any(|at| {
        let mut near = words[at.saturating_sub(2)..words.len().min(at + 2)].iter();
        meaning(words[at]) == Some(Meaning::Failed)
            && (at == 0 || words[at - 1] != "0")
            && words.get(at + 1) != Some(&"0")
            && near.any(|it| it.parse::<u32>().is_ok_and(|it| it > 0))
    })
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
            ("ℹ fail 2", "# pass 2\n# fail 0"),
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
                summary(green).is_some_and(|it| it.failure.is_none() && it.shows_a_pass),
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
    fn counts_that_are_not_understood_raise_a_doubt() {
        for output in [
            "Total: 2\nPassed: 1\nSkipped: 0",
            "1 interrupted\na.spec.ts:3:1 › adds\n1 passed (1.2s)",
            "Ok: 1\nFail: 0\nTimeout: 1",
            "2 scenarios (1 undefined, 1 passed)",
            "3 passed\nTest run with 2 tests failed after a while",
        ] {
            assert!(summary(output).unwrap().is_doubtful, "{output}");
        }
    }

    #[test]
    fn a_zero_or_all_skipped_is_no_pass() {
        for output in [
            "2 tests, 0 failures, 2 excluded",
            "2 Tests 0 Failures 2 Ignored\nOK",
            "All 0 tests passed.",
            "1..1\nok 1 adds # skip later",
            "--- SKIP: TestA (0.00s)\nPASS\nok  \ta\t0.1s",
            "Test Suite 'All tests' passed\nExecuted 2 tests, with 2 tests skipped and 0 failures (0 unexpected) in 0.1 (0.2) seconds",
            "100% tests passed, 0 tests failed out of 1\n1 - adds (Skipped)",
        ] {
            let tally = summary(output).unwrap();
            assert!(tally.shows_that_none_ran && !tally.shows_a_pass, "{output}");
        }
    }

    #[test]
    fn keeps_names_and_counts_and_takes_only_the_last_drawing_of_a_summary() {
        let output = "✕ adds (33 ms)\nTest Suites: 0 of 1 total\nTests: 1 passed, 1 total\n\
                      Test Suites: 1 failed, 1 total\nTests: 1 failed, 3 skipped, 2 passed, 6 total";
        let tally = summary(output).unwrap();
        assert_eq!(tally.failing, ["adds"]);
        assert_eq!(
            [tally.passed, tally.failed, tally.skipped],
            [2, 1, 3].map(Some)
        );
        assert_eq!(
            summary("4 passed, 6 deselected in 1s").unwrap().left_out,
            Some(6)
        );
    }

    #[test]
    fn other_output_is_no_summary() {
        let output = "OK\nFAIL\nFound 2 errors in 1 file\n1 error\n3 failed logins\nnotes.md:4:1 failed, 2 passed\nmake: *** [all] Error 1\nerrors: 3";
        assert_eq!(summary(output), None);
    }
}
