//! What an output shows of a trial, where no failing status decides.

use super::VerificationResult;
use crate::facts::{Execution, Fate};
use crate::syntax::failure;
use crate::syntax::shell::{Link, Step, VerificationKind};
use crate::syntax::tally::{self, Tally};
use crate::trajectory::{Command, CommandEnd};

/// An error this near the end of the output is the program's last word, whatever its exit code.
const LAST_LINES: usize = 3;

pub fn without_a_failing_status(
    execution: &Execution,
    at: usize,
    kind: VerificationKind,
    output: &str,
) -> VerificationResult {
    let (command, fate) = (execution.command, execution.fate(at));
    let step = &command.steps[at];
    if fate == Fate::Succeeded {
        // A client succeeds when the server answers with an error, and a script may catch its own.
        let last_word = failure::lines(output)
            .rev()
            .take(LAST_LINES)
            .find(|line| failure::states_an_error(line));
        return match last_word {
            Some(error) if kind == VerificationKind::Run => VerificationResult::failed_on(error),
            _ if step.opens_a_page() => VerificationResult::Unclear,
            _ if kind == VerificationKind::Test
                && failure::lines(output).any(tally::says_that_none_ran) =>
            {
                VerificationResult::Unclear
            }
            _ => VerificationResult::Passed,
        };
    }
    let has_ended = matches!(command.end, CommandEnd::Success | CommandEnd::Unknown)
        && step.then != Link::Background
        && fate != Fate::Failed;
    let is_filtered = filters(command, at).any(Step::picks_lines);
    let mut own_lines = failure::lines(output)
        .filter(|line| line.contains(char::is_alphanumeric) && !command.line.contains(line));
    let is_a_runner = kind == VerificationKind::Test && !step.runs_a_script();
    let has_passed = match kind {
        _ if !has_ended || is_filtered || !step.redirects.is_empty() || step.opens_a_page() => {
            false
        }
        // Such a tool is silent when all is well, or says so. A package manager first repeats the script.
        VerificationKind::Build | VerificationKind::Lint if command.end == CommandEnd::Success => {
            own_lines
                .rfind(|line| !line.starts_with(['>', '$']))
                .is_none_or(failure::closes_a_sound_build)
        }
        _ if is_a_runner || filters(command, at).any(|it| it.keeps_the_first().is_some()) => false,
        _ => own_lines.next().is_some(),
    };
    match stated_in(output) {
        // A runner that says nothing of its tests may not have got to them. Gradle's only word for them is this.
        Some(VerificationResult::Passed) if is_a_runner && !output.contains("BUILD SUCCESS") => {
            VerificationResult::Unclear
        }
        Some(stated) => stated,
        None if has_passed => VerificationResult::Passed,
        None => VerificationResult::Unclear,
    }
}

/// The steps that a step's output goes through.
fn filters<'c>(command: &'c Command, at: usize) -> impl Iterator<Item = &'c Step> {
    let pairs = command.steps[at..].windows(2);
    pairs
        .take_while(|pair| pair[0].then == Link::Pipe)
        .map(|pair| &pair[1])
}

/// For a step with no status: whether a failure may have been filtered out, or came after the good news.
pub fn may_hide_a_failure(command: &Command, at: usize, output: &str) -> bool {
    let hides = |filter: &Step| {
        filter.picks_good_news()
            || filter
                .keeps_the_first()
                .is_some_and(|kept| output.lines().count() >= kept)
    };
    let is_good_news =
        |line: &str| failure::states_a_success(line) || Tally::of([line].into_iter()).is_some();
    let mut last_words = failure::lines(output)
        .rev()
        .take(LAST_LINES)
        .take_while(|line| !is_good_news(line));
    filters(command, at).any(hides) || last_words.any(failure::states_an_error)
}

/// What the output says in so many words.
pub fn stated_in(output: &str) -> Option<VerificationResult> {
    match failure::last_error(output) {
        Some(error) => Some(VerificationResult::failed_on(error)),
        None => failure::lines(output)
            .any(failure::states_a_success)
            .then_some(VerificationResult::Passed),
    }
}
