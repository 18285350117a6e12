//! What `verify` found, for people and as JSON.

use serde_json::json;

use super::page::{Field, Page, Span};
use super::{BAD, BOLD, GOOD, PLAIN, json, show, verdict_style};
use crate::policy::Verdict;
use crate::privacy::{Excerpt, Phrase, Room, shorten, shorten_start};
use crate::verify::{Age, Doubt, Findings, Outcome, Stage, TestResult, TestRun, Tree};
use crate::words::count;
use crate::workspace::ProjectPath;

const NAMES_SHOWN: usize = 10;
const FILES_SHOWN: usize = 3;
const ROOM: Room = Room {
    lines: 30,
    line_chars: 200,
};
const KEYS: [(&str, Tree); 4] = [
    ("after", Tree::AFTER),
    ("old_tests", Tree::OLD_TESTS),
    ("old_code", Tree::OLD_CODE),
    ("before", Tree::BEFORE),
];

pub fn page(findings: &Findings) -> Page {
    let mut page = Page::default();
    let (verdict, lead) = match findings.outcome {
        Outcome::Unclear(_) => (Verdict::Look, "Unclear"),
        Outcome::Broken => (Verdict::Stop, "Do not commit"),
        Outcome::FailingBefore | Outcome::TestsChanged => (Verdict::Look, "Look first"),
        Outcome::Untested => (Verdict::Look, "Untested"),
        Outcome::Tested => (Verdict::Clear, "Tested"),
    };
    page.banner(Span(
        format!("{lead}: {}.", reason(findings)),
        verdict_style(verdict),
    ));
    let runs = findings.runs.iter();
    page.fields(vec![
        Field::of_lines("command", [shorten(&findings.command, 200)]),
        Field::new(
            "ran",
            runs.flat_map(|(tree, run)| rows(*tree, run)).collect(),
        ),
    ]);
    let notes = notes(findings);
    if !notes.is_empty() {
        page.gap();
        page.lines(notes);
    }
    if findings.outcome == Outcome::TestsChanged {
        add_changed_tests(&mut page, findings);
    }
    page
}

fn reason(findings: &Findings) -> &'static str {
    let after = findings.run(Tree::AFTER).map(|it| it.result);
    match findings.outcome {
        Outcome::Unclear(Doubt::NoTestRan) => "nothing shows that a test ran on the new code",
        Outcome::Unclear(Doubt::TimedOut) => "time ran out; --timeout gives the tests longer",
        Outcome::Unclear(Doubt::OtherCode) => {
            "the tests do not load the changed package's code; if they use a build of it, put the build in the command"
        }
        Outcome::Unclear(Doubt::NotPutBack) => {
            "a part of the change could not be put back; try --base"
        }
        Outcome::Broken if after == Some(TestResult::FailedToStart) => {
            "the test command fails, and did not fail so before the change"
        }
        Outcome::Broken => "a test fails that is not shown to have failed before the change",
        Outcome::FailingBefore => "tests fail, and each of them failed before the change too",
        Outcome::TestsChanged => "the tests pass only because some of them were changed",
        Outcome::Untested if findings.parts.is_empty() => {
            "the tests pass, and there is no change to try"
        }
        Outcome::Untested => "the tests pass, and would pass without the change too",
        Outcome::Tested => "the tests pass, and fail without the change",
    }
}

fn label(tree: Tree) -> &'static str {
    match (tree.code, tree.tests) {
        (Age::New, Age::New) => "new code, new tests",
        (Age::New, Age::Old) => "new code, old tests",
        (Age::Old, Age::New) => "old code, new tests",
        (Age::Old, Age::Old) => "old code, old tests",
    }
}

pub fn stage(stage: Stage) -> String {
    match stage {
        Stage::Copying => "copying the workspace".into(),
        Stage::Running(tree) => label(tree).into(),
        Stage::Repeating(tree) => format!("{}, once more", label(tree)),
        Stage::CheckingTheCopy => "checking that the tests load the copy's code".into(),
    }
}

fn rows(tree: Tree, run: &TestRun) -> Vec<Vec<Span>> {
    let (words, style) = match (run.result, run.passed, run.failed) {
        (TestResult::Passed, Some(passed), _) => (format!("{passed} passed"), GOOD),
        (TestResult::Passed, ..) => ("passed".into(), GOOD),
        (TestResult::PassedSilently, ..) => ("exit 0, with no count of tests".into(), PLAIN),
        (TestResult::Failed, _, Some(failed @ 1..)) => (format!("{failed} failed"), BAD),
        (TestResult::Failed | TestResult::FailedToStart, ..) => ("failed".into(), BAD),
        (TestResult::NothingRan, ..) => ("no test ran".into(), PLAIN),
        (TestResult::TimedOut, ..) => ("stopped".into(), PLAIN),
    };
    let mut rows = vec![vec![
        label(tree).into(),
        Span(words, style),
        format!("{:.1} s", run.seconds).into(),
    ]];
    let names = super::first_few(run.failing.iter().map(|it| shorten(it, 200)), NAMES_SHOWN);
    rows.extend(names.into_iter().map(|it| vec![format!("  {it}").into()]));
    if let Some(error) = &run.error
        && run.failing.is_empty()
        && !run.has_passed()
    {
        rows.push(vec![format!("  {}", shorten(error, 200)).into()]);
    }
    rows
}

fn notes(findings: &Findings) -> Vec<String> {
    let mut notes = Vec::new();
    let named: Vec<&String> = findings.flaky.iter().filter(|it| !it.is_empty()).collect();
    if !named.is_empty() {
        let names = Phrase::first_few(named.iter().map(|it| Phrase::name(it)), NAMES_SHOWN, ", ");
        notes.push(format!("Flaky, and blamed on nobody: {names}."));
    } else if !findings.flaky.is_empty() {
        notes.push(
            "The command is flaky: it failed once, and then passed. That is blamed on nobody."
                .into(),
        );
    }
    for (files, words) in [
        (
            &findings.parts.mixed,
            "Code and tests could not be told apart, and count as code, in",
        ),
        (
            &findings.parts.not_put_back,
            "The earlier text is not known, and was not put back, of",
        ),
    ] {
        if !files.is_empty() {
            let paths = files.iter().map(|it| Phrase::path(&it.text()));
            let names = Phrase::first_few(paths, NAMES_SHOWN, ", ");
            notes.push(format!("{words} {names}."));
        }
    }
    notes
}

/// The files that hold a failing test come first.
fn add_changed_tests(page: &mut Page, findings: &Findings) {
    let failing = findings
        .run(Tree::OLD_TESTS)
        .map_or(&[][..], |it| &it.failing);
    let mut files = findings.parts.changed_tests();
    files.sort_by_key(|(path, old, _)| !failing.iter().any(|name| holds_the_test(path, old, name)));
    for (path, old, new) in files.iter().take(FILES_SHOWN) {
        page.gap();
        page.line(Span(shorten_start(&path.text(), 200), BOLD));
        show::add_diff(page, Excerpt::diff(old, new, None, ROOM));
    }
    if files.len() > FILES_SHOWN {
        page.line(format!(
            "and {}",
            count(files.len() - FILES_SHOWN, "more file")
        ));
    }
}

fn holds_the_test(path: &ProjectPath, text: &str, name: &str) -> bool {
    let own_name = name.rsplit([':', '.', '>']).next().unwrap_or(name).trim();
    name.contains(&*path.text()) || text.contains(own_name)
}

pub fn json(findings: &Findings) -> String {
    let outcome: &str = findings.outcome.into();
    let mut verify = json!({"outcome": outcome, "reason": reason(findings)});
    let mut runs = json!({});
    for (key, tree) in KEYS {
        let run = findings.run(tree);
        verify[key] = json!(run.map(|it| result(it, findings.outcome)));
        if let Some(run) = run {
            let failing: Vec<String> = run.failing.iter().map(|it| shorten(it, 300)).collect();
            runs[key] = json!({"passed": run.passed, "failed": run.failed, "failing": failing, "seconds": run.seconds});
        }
    }
    verify["command"] = json!(shorten(&findings.command, 1000));
    verify["runs"] = runs;
    verify["notes"] = json!(notes(findings));
    json::document(json!({"verify": verify}))
}

fn result(run: &TestRun, outcome: Outcome) -> &'static str {
    match run.result {
        TestResult::PassedSilently | TestResult::FailedToStart
            if outcome == Outcome::Unclear(Doubt::NoTestRan) =>
        {
            "unclear"
        }
        TestResult::Passed | TestResult::PassedSilently => "passed",
        TestResult::Failed | TestResult::FailedToStart => "failed",
        TestResult::NothingRan | TestResult::TimedOut => "unclear",
    }
}
