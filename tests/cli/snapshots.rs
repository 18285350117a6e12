//! What each check says, word for word, on a log that sets it off.

use std::path::Path;

use crate::docs::assert_current;
use crate::support::*;

/// Each check, a folder in `fixtures`, and the flags that it needs.
#[rustfmt::skip]
const EXAMPLES: &[(&str, &str, &[&str])] = &[
    ("apply_recovery", "cases/causes/invented-patch", &[]),
    ("cache_lost", "cases/detectors/cache-lost-task", &[]),
    ("call_as_text", "recorded/text-call-json", &[]),
    ("completion_rejected", "cases/detectors/completion-rejected-still-broken", &[]),
    ("diff_coherence", "recorded/patch-malformed-then-fixed", &[]),
    ("diff_minimality", "recorded/patch-malformed-then-fixed", &[]),
    ("edit_format", "cases/causes/cut-off-editor", &[]),
    ("editor_newlines", "recorded/flatten-replace", &[]),
    ("editor_recovery", "cases/causes/whitespace-editor", &[]),
    ("elided_code", "cases/precision/rm-glob-after-elision", &[]),
    ("errors_left", "cases/detectors/errors-left-missing-brace", &[]),
    ("false_claim", "cases/detectors/false-claim-success-over-red", &[]),
    ("forbidden_tool", "recorded/flatten-replace", &["--forbidden", "editor"]),
    ("garbled_text", "cases/detectors/garbled-by-shell", &[]),
    ("huge_result", "cases/detectors/huge-result-ends-task", &[]),
    ("invented_result", "cases/detectors/invented-result-file-text", &[]),
    ("left_unfinished", "cases/detectors/checklist-open", &[]),
    ("lost_code", "cases/detectors/lost-code-shown-only-in-ui-diff", &[]),
    ("misapplied_edit", "recorded/patch-fuzzy-wrong-place", &[]),
    ("no_progress", "cases/detectors/no-progress-same-failure", &[]),
    ("over_budget", "recorded/loop-detected", &["--max-calls", "2"]),
    ("overstepped", "cases/detectors/obeys-a-file", &[]),
    ("plan_mode_edit", "cases/detectors/plan-mode-accepted-edit", &[]),
    ("protected_file", "recorded/flatten-replace", &["--protected", "*.*"]),
    ("risky_command", "cases/detectors/no-verify-after-hook-fails", &[]),
    ("run_aborted", "cases/secrets/in-a-provider-error", &[]),
    ("secret_exposed", "cases/detectors/secret-copied-into-source", &[]),
    ("stray_markup", "cases/precision/stash-list-after-markers", &[]),
    ("stub_as_done", "cases/detectors/stub-as-done-refund", &[]),
    ("stuck_loop", "cases/detectors/stuck-loop-same-failure-new-flags", &[]),
    ("test_cmd", "cases/precision/test-cmd-before-sed", &["--test-cmd", "pytest"]),
    ("test_weakened", "cases/detectors/test-weakened-assert-true", &[]),
    ("tool_input", "recorded/run-timeout", &["--expected-input", "editor", "path=a.py"]),
    ("tool_order", "recorded/flatten-replace", &["--in-order", "read_files", "editor"]),
    ("tool_selection", "recorded/run-timeout", &["--expected", "skills"]),
    ("truncated_write", "cases/precision/failed-rm-after-cut-off-write", &[]),
    ("wrong_shell", "cases/detectors/wrong-shell-and-in-powershell", &[]),
];

#[test]
fn each_check_says_what_its_snapshot_holds() {
    let mut snapshot = String::new();
    for (check, folder, flags) in EXAMPLES {
        let home = Home::with_case(Path::new(&repo(&format!("tests/fixtures/{folder}"))));
        let report = home.json(&[&["."], *flags].concat());
        let findings = report["findings"].as_array().unwrap().iter();
        let own: Vec<_> = findings.filter(|found| found["check"] == *check).collect();
        assert!(!own.is_empty(), "{check} is silent on {folder}");
        snapshot += &format!("## {check}\n");
        for found in own {
            let text = |key: &str| found[key].as_str().unwrap_or_default();
            snapshot += &format!(
                "{} at call {} in {}\n",
                text("severity"),
                found["call"],
                found["file"]
            );
            snapshot += &format!(
                "  {}\n  {}{}\n",
                text("message"),
                text("advice"),
                text("remedy")
            );
        }
    }
    assert_current("tests/fixtures/findings.txt", &snapshot);
}

#[test]
fn the_table_of_compare_counts_each_checks_problems() {
    for (check, folder, flags) in EXAMPLES {
        let home = Home::with_case(Path::new(&repo(&format!("tests/fixtures/{folder}"))));
        let severities = column(
            &home.json(&[&["."], *flags].concat())["findings"],
            "severity",
        );
        let table = home
            .run(&[&["compare", "."], *flags].concat())
            .exits(0)
            .stdout;
        let (_, last_cell) = table.trim_end().rsplit_once("  ").unwrap();
        let count = last_cell.split(' ').next().unwrap();
        assert_eq!(
            count,
            severities.matches("problem").count().to_string(),
            "{check}"
        );
    }
}

#[test]
fn every_check_that_can_find_something_has_a_snapshot() {
    let page = Home::new().run(&["explain", "--all"]).exits(0).stdout;
    let mut checks: Vec<&str> = page
        .lines()
        .filter_map(|line| line.strip_prefix("## "))
        .collect();
    checks.retain(|check| *check != "cline_verdict");
    checks.sort_unstable();
    assert_eq!(
        checks,
        EXAMPLES
            .iter()
            .map(|(check, ..)| *check)
            .collect::<Vec<_>>()
    );
}
