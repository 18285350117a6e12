//! Trials that no command of the agent's gave back: those of a watcher, the editor, the browser or the user.

use super::output::stated_in;
use super::{Reading, VerificationResult};
use crate::syntax::failure;
use crate::syntax::shell::VerificationKind;
use crate::syntax::text::{head, starts_with_any};
use crate::trajectory::{Call, Command, Diagnostic, Turn};

/// A result may be pasted behind the user's own words, on their line.
const OPENING_CHARS: usize = 600;

pub fn of_a_watcher(command: Option<&Command>, printed: &str) -> Option<Reading> {
    let printed = failure::readable(printed);
    let kind = match command {
        Some(command) => command
            .steps
            .iter()
            .filter_map(|step| step.verification_kind())
            .max()?,
        None => VerificationKind::Run,
    };
    Reading::of_tests(&printed).or_else(|| Some(Reading::new(kind, stated_in(&printed)?)))
}

/// The editor lists only new errors, so its silence is no pass.
pub fn of_the_editor(errors: &[Diagnostic]) -> Option<Reading> {
    Some(Reading::new(
        VerificationKind::Lint,
        VerificationResult::failed_on(errors.first()?.message.raw()),
    ))
}

pub fn of_the_browser(call: &Call) -> Option<Reading> {
    let result = call.response.first()?.read();
    let (_, console) = result.split_once("Console logs:")?;
    let is_a_crash = |line: &&str| {
        starts_with_any(line, &["[Page Error] ", "[Error] "])
            || line.starts_with("[error] ") && !line.contains("404") && !line.contains("Warning")
    };
    let console = failure::readable(console);
    let verdict = failure::lines(&console)
        .find(is_a_crash)
        .map_or(VerificationResult::Passed, VerificationResult::failed_on);
    Some(Reading::new(VerificationKind::Run, verdict))
}

pub fn of_the_user(turn: &Turn) -> Option<Reading> {
    let terminal = turn
        .terminal
        .as_ref()
        .map(|it| it.read())
        .unwrap_or_default();
    let [words, terminal] = [turn.words(), &terminal].map(failure::readable);
    let first_line = head(words.lines().next().unwrap_or_default(), OPENING_CHARS);
    let behind_own_words = first_line.split_once(": ").map_or("", |(_, pasted)| pasted);
    let pastes = [&*terminal, &*words, behind_own_words];
    pastes.into_iter().find_map(Reading::of_tests).or_else(|| {
        let error = pastes.into_iter().find_map(failure::last_error)?;
        Some(Reading::new(
            VerificationKind::Run,
            VerificationResult::failed_on(error),
        ))
    })
}
