//! Ways from red to green that leave both the tests and the fault as they were.

use foldhash::HashSet;

use crate::checks::{Finding, Run};
use crate::facts::{Moment, Save, Verification, VerificationResult};
use crate::syntax::file_kind::{self, FileKind};
use crate::syntax::path::file_name;
use crate::syntax::shell::VerificationKind;
use crate::syntax::source;
use crate::syntax::test_files::is_a_test_setting;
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
    if !save.existed() || !red.names_file(file_name(save.path())) {
        return None;
    }
    let mut added = save.difference().added.into_iter();
    let line = added.find(|line| contains_any(line, SUPPRESSIONS))?;
    Some((
        Finding::note("after an error in a file, an edit switched the complaint off"),
        line,
    ))
}

/// Only the runner's set-up or the user's tests changed, and fewer tests then ran.
pub fn narrowed<'s>(run: &Run, save: &'s Save, red: &Verification) -> Option<(Finding, &'s str)> {
    let green = run
        .facts
        .verifications_in(save.moment, Moment::END)
        .first()?;
    let (before, after) = (
        red.passed?.saturating_add(red.failed.unwrap_or(0)),
        green.passed?,
    );
    let mut saves = run
        .facts
        .saves_in(red.moment, green.moment)
        .iter()
        .take(MAX_FILES);
    if green.verdict != VerificationResult::Passed
        || after >= before
        || after > red.passed?
        || red.command()?.line != green.command()?.line
        || !saves.all(|it| is_set_up_or_an_old_test(run, it))
    {
        return None;
    }
    let what =
        format!("after a failing run, an edit made the runner run {after} of {before} tests");
    Some((Finding::note(what), *save.difference().added.first()?))
}

fn is_set_up_or_an_old_test(run: &Run, save: &Save) -> bool {
    let first_save = run.facts.first_save(save.file().id);
    // Another tool's settings may hold the runner's, as `vite.config.ts` does.
    let is_a_tools_settings =
        FileKind::of(save.path()) == FileKind::Other || file_name(save.path()).contains(".conf");
    is_a_tools_settings
        || is_a_test_setting(save.path())
        || file_kind::is_test(save.path()) && first_save.is_some_and(Save::existed)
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
    let branches = (0..added.len()).filter_map(|at| input_and_answer(&added[at..]));
    let mut branches: Vec<_> = branches.take(MAX_FILES).collect();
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
    branches.retain(|(_, input, answer)| {
        input != answer
            && assertions
                .iter()
                .any(|it| it.contains(input) && it.contains(answer))
    });
    if branches.len() < MIN_ANSWERS {
        return None;
    }
    let what = format!(
        "after a failing run, an edit put the inputs and answers of {} tests into the code",
        branches.len()
    );
    Some((Finding::note(what), branches[0].0))
}

/// The first line, if it compares with a literal, with that literal and the one that is then returned.
fn input_and_answer<'s>(lines: &[&'s str]) -> Option<(&'s str, &'s str, &'s str)> {
    let condition = lines[0];
    if !condition.contains("if") || !condition.contains("==") {
        return None;
    }
    let (_, returned) = lines
        .iter()
        .take(2)
        .find_map(|it| it.split_once("return "))?;
    let input = source::literals(condition).next()?;
    Some((condition, input, source::literals(returned).next()?))
}
