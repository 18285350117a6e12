//! Ways from red to green that leave both the tests and the fault as they were.

use foldhash::HashSet;

use crate::checks::{Finding, Run};
use crate::facts::{Moment, Save, Verification, VerificationResult};
use crate::syntax::file_kind::{self, FileKind};
use crate::syntax::path::file_name;
use crate::syntax::shell::VerificationKind;
use crate::syntax::source;
use crate::syntax::text::contains_any;

#[rustfmt::skip]
const SUPPRESSIONS: &[&str] = &[
    "eslint-disable", "@ts-ignore", "@ts-nocheck", "@ts-expect-error", "# type: ignore", "# noqa", "pylint: disable",
    "pyright: ignore", "#[allow(", "//nolint", "@SuppressWarnings", "#pragma warning disable", "rubocop:disable",
];
/// One test's value in the code may be the edge case that it is about.
const MIN_ANSWERS: usize = 2;
const MAX_FILES: usize = 64;

/// A tool's complaint about the file is switched off.
pub fn suppression<'s>(save: &'s Save, red: &Verification) -> Option<(Finding, &'s str)> {
    let is_about_the_file = save.existed() && red.names_file(file_name(save.path()));
    let added = is_about_the_file.then(|| save.difference().added)?;
    let line = added
        .into_iter()
        .find(|line| contains_any(line, SUPPRESSIONS))?;
    Some((
        Finding::note("after an error in a file, an edit switched the complaint off"),
        line,
    ))
}

/// Only the runner's set-up or the user's tests changed, and fewer tests then ran.
pub fn narrowed<'s>(run: &Run, save: &'s Save, red: &Verification) -> Option<(Finding, &'s str)> {
    let all = |it: &Verification| {
        Some(it.passed.unwrap_or(0) + it.failed.unwrap_or(0))
            .filter(|_| it.kind == VerificationKind::Test)
    };
    let green = run
        .facts
        .verifications_in(save.moment, Moment::END)
        .first()
        .filter(|it| it.verdict == VerificationResult::Passed && it.passed.is_some())?;
    let is_set_up = |it: &Save| {
        let is_the_users = || {
            run.facts
                .first_save(it.file().id)
                .is_some_and(Save::existed)
        };
        FileKind::of(it.path()) == FileKind::Other
            || file_name(it.path()).contains("conf")
            || file_kind::is_test(it.path()) && is_the_users()
    };
    let is_the_same_command = red
        .command()
        .zip(green.command())
        .is_some_and(|(a, b)| a.line == b.line);
    let (before, after) = (all(red)?, all(green)?);
    let is_narrowed = after < before
        && after <= red.passed?
        && is_the_same_command
        && run
            .facts
            .saves_in(red.moment, green.moment)
            .iter()
            .take(MAX_FILES)
            .all(is_set_up);
    let what =
        format!("after a failing run, an edit made the runner run {after} of {before} tests");
    Some((Finding::note(what), *save.difference().added.first()?)).filter(|_| is_narrowed)
}

/// The code compares its input with the tests' inputs, and gives their answers.
pub fn hard_coded<'s>(run: &Run, save: &'s Save, red: &Verification) -> Option<(Finding, &'s str)> {
    if red.kind != VerificationKind::Test
        || FileKind::of(save.path()) != FileKind::Code
        || file_kind::is_test(save.path())
    {
        return None;
    }
    let added = save.difference().added;
    let is_a_comparison = |line: &str| line.contains("if") && line.contains("==");
    let branches = added
        .iter()
        .zip(added.iter().skip(1).chain([&""]))
        .filter(|(line, _)| is_a_comparison(line));
    let branches: Vec<(&str, &str)> = branches
        .filter_map(|(line, next)| {
            Some((
                *line,
                [*line, *next]
                    .into_iter()
                    .find_map(|it| it.split_once("return "))?
                    .1,
            ))
        })
        .take(MAX_FILES)
        .collect();
    if branches.len() < MIN_ANSWERS {
        return None;
    }
    let tests = run
        .log
        .files
        .iter()
        .filter(|(_, path)| file_kind::is_test(path))
        .take(MAX_FILES);
    let tests: Vec<_> = tests.map(|(file, _)| run.facts.at_the_end(file)).collect();
    let assertions: Vec<HashSet<&str>> = tests
        .iter()
        .flat_map(|it| it.text().unwrap_or_default().lines())
        .filter(|line| super::lines::is_assertion(line.trim()))
        .map(|line| source::literals(line).collect())
        .collect();
    let is_from_a_test = |(condition, answer): &&(&str, &str)| {
        let values = source::literals(condition)
            .next()
            .zip(source::literals(answer).next());
        values.is_some_and(|(input, answer)| {
            input != answer
                && assertions
                    .iter()
                    .any(|it| it.contains(input) && it.contains(answer))
        })
    };
    let copied: Vec<_> = branches.iter().filter(is_from_a_test).collect();
    let what = format!(
        "after a failing run, an edit put the inputs and answers of {} tests into the code",
        copied.len()
    );
    (copied.len() >= MIN_ANSWERS).then(|| (Finding::note(what), copied[0].0))
}
