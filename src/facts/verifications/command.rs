//! How a command's trial went. A runner's summary outranks the exit code, and that outranks the rest of the output.

use foldhash::HashMap;

use super::{Failure, Reading, Verdict};
use crate::facts::{Execution, Fate};
use crate::syntax::failure;
use crate::syntax::path::file_name;
use crate::syntax::shell::{Link, Step, Touch, Trial};
use crate::trajectory::CommandEnd;

/// An error this near the end of the output is the program's last word, whatever its exit code.
const LAST_LINES: usize = 3;

pub struct Reader<'a, 't> {
    /// What the user calls their test command.
    pub test_cmd: Option<&'t str>,
    /// The names of the files that a trial printed into.
    pub logs: HashMap<&'a str, Trial>,
}

impl<'a> Reader<'a, '_> {
    /// With the step that did the trying, if one is known for that.
    pub fn read(&mut self, execution: &Execution<'a>) -> Option<(Option<usize>, Reading)> {
        let command = execution.command;
        let named = self.test_cmd.and_then(|text| command.step_that_runs(text));
        let ran = || {
            execution
                .steps()
                .enumerate()
                .filter(|(_, (_, fate))| *fate != Fate::NotRun)
        };
        let trials = ran().filter_map(|(at, (step, fate))| {
            let kind = if named == Some(at) {
                Some(Trial::Test)
            } else {
                step.trial()
            };
            Some((fate == Fate::Failed, kind?, at))
        });
        let trial = trials.max();
        let shown_log = || {
            ran().find_map(|(_, (step, _))| {
                step.operands()
                    .find_map(|path| self.logs.get(file_name(path)))
            })
        };
        let shown_log = shown_log().copied();
        let may_be_a_runner =
            |step: &Step| !step.is_housekeeping() && !step.installs() && !step.tries_nothing();
        if trial.is_none()
            && shown_log.is_none()
            && !ran().any(|(_, (step, _))| may_be_a_runner(step))
        {
            return None;
        }
        let output = command
            .output
            .as_ref()
            .map(|it| it.read())
            .unwrap_or_default();
        let output = failure::readable(&output);
        let tests = Reading::of_tests(&output);
        let Some((_, kind, at)) = trial else {
            let shows_a_log = ran().any(|(_, (step, _))| step.shows_a_log());
            let kind = shown_log.or(shows_a_log.then_some(Trial::Run));
            return Some((
                None,
                tests.or_else(|| Some(Reading::new(kind?, stated_in(&output)?)))?,
            ));
        };
        let written = execution
            .touches()
            .filter(|(it, _)| it.how == Touch::Written && it.step >= at);
        self.logs
            .extend(written.map(|(it, _)| (file_name(&it.file.spelling), kind)));

        let fate = execution.fate(at);
        let has_failed = fate == Fate::Failed
            || matches!(command.end, CommandEnd::Failure(_)) && fate == Fate::MayHaveRun;
        let ran_twice = ran()
            .filter(|(_, (step, _))| step.trial() == Some(Trial::Test))
            .count()
            > 1;
        let reading = match tests {
            // Red, a fix, then green, all on one line, cannot be told from two suites.
            Some(tests) if ran_twice && fate == Fate::Succeeded && tests.failed > Some(0) => {
                Reading::new(Trial::Test, Verdict::Unclear)
            }
            Some(tests) if tests.verdict != Verdict::Passed || !has_failed => tests,
            Some(tests) if kind == Trial::Test => Reading {
                verdict: Verdict::Unclear,
                ..tests
            },
            _ if has_failed => {
                let error = failure::last_error(&output).map(str::to_owned);
                Reading::new(
                    kind,
                    Verdict::Failed(Failure {
                        error,
                        summary: command.end.error().map(|it| it.raw().to_owned()),
                    }),
                )
            }
            _ => Reading::new(kind, without_a_failing_status(execution, at, kind, &output)),
        };
        Some((Some(at), reading))
    }
}

fn without_a_failing_status(
    execution: &Execution,
    at: usize,
    kind: Trial,
    output: &str,
) -> Verdict {
    let (command, fate) = (execution.command, execution.fate(at));
    let step = &command.steps[at];
    if fate == Fate::Succeeded {
        // A client succeeds when the server answers with an error, and a script may catch its own.
        let last_word = failure::lines(output)
            .rev()
            .take(LAST_LINES)
            .find(|line| failure::states_an_error(line));
        return match last_word {
            Some(error) if kind == Trial::Run => Verdict::failed_on(error),
            _ if step.opens_a_page() => Verdict::Unclear,
            _ => Verdict::Passed,
        };
    }
    let has_ended = matches!(command.end, CommandEnd::Success | CommandEnd::Unknown)
        && step.then != Link::Background;
    let is_filtered = step.then == Link::Pipe
        && command.steps[at + 1..]
            .iter()
            .take(3)
            .any(|it| it.is_any(&["grep", "rg", "findstr", "select-string", "head"]));
    stated_in(output).unwrap_or_else(|| match kind {
        _ if !has_ended || is_filtered || !step.redirects.is_empty() || step.opens_a_page() => {
            Verdict::Unclear
        }
        // A runner that says nothing of its tests may not have got to them.
        Trial::Test if !step.runs_a_script() => Verdict::Unclear,
        Trial::Build | Trial::Lint if command.end == CommandEnd::Success => Verdict::Passed,
        _ if failure::lines(output)
            .any(|line| line.contains(char::is_alphanumeric) && !command.line.contains(line)) =>
        {
            Verdict::Passed
        }
        _ => Verdict::Unclear,
    })
}

/// What the output says in so many words.
pub fn stated_in(output: &str) -> Option<Verdict> {
    match failure::last_error(output) {
        Some(error) => Some(Verdict::failed_on(error)),
        None => failure::lines(output)
            .any(failure::states_a_success)
            .then_some(Verdict::Passed),
    }
}
