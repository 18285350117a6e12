//! What a classic result says about its call.

use std::borrow::Cow;

use super::markers::{self, FAILED};
use super::pairing::{Decoded, Response};
use super::saved;
use crate::knowledge::tools::{self, ToolKind};
use crate::load::builder::{listing, mentions};
use crate::privacy::Untrusted;
use crate::syntax::json::Object;
use crate::syntax::text::{contains_any, first_line, starts_with_any};
use crate::trajectory::{Action, Call, Command, CommandEnd, Listing, Outcome};

/// Errors that are the user's settings at work.
const REFUSALS: [&str; 3] = [
    "is not available in PLAN MODE",
    "blocked by the .clineignore",
    "blocked by CLINE_COMMAND_PERMISSIONS",
];
const DEFERRED: &str = "Before completing, re-verify your work";
const UNCAPTURED: [&str; 2] = [
    "The command ran successfully, but we couldn't capture its output",
    "The command's output could not be captured",
];
const FEEDBACK: &str = "The user provided the following feedback:";

pub fn apply<'log>(call: &mut Call<'log>, answer: &Response<'log>) {
    let undone = match call.edit().map(|_| mentions::undone(&answer.body.text)) {
        Some(Cow::Owned(text)) => Some(Decoded::new(text.into())),
        _ => None,
    };
    let body = undone.as_ref().unwrap_or(&answer.body);
    let text = body.text.trim_start_matches(['\r', '\n']);
    let mut error = error_in(text);
    if error.is_none() && tools::is_mcp(&call.tool) {
        error = text.strip_prefix("Error:\n");
    }
    let reason = error.map(reason);
    call.outcome = match reason.as_deref() {
        _ if answer.skipped => Outcome::Skipped,
        Some(reason) if contains_any(reason, &REFUSALS) => Outcome::Denied,
        Some(reason) if reason.starts_with(DEFERRED) => Outcome::Interrupted,
        Some(reason) if starts_with_any(reason, &UNCAPTURED) => Outcome::Ok,
        Some(_) => Outcome::Failed,
        None if text.starts_with(markers::DENIED) => Outcome::Denied,
        None if text.starts_with(markers::INTERRUPTED) => Outcome::Interrupted,
        None if starts_with_any(text, &markers::NO_RESULT) => Outcome::Unknown,
        None if call.edit().is_some() && !markers::says_saved(text) => Outcome::Unknown,
        None => Outcome::Ok,
    };
    if matches!(call.outcome, Outcome::Failed | Outcome::Denied) {
        call.error = Some(Untrusted::new(
            reason.as_deref().unwrap_or(first_line(text)),
        ));
    }
    call.response = vec![body.source.clone()];
    call.is_opaque = answer.has_image || !matches!(call.outcome, Outcome::Ok | Outcome::Failed);
    match (&mut call.action, call.outcome) {
        (Action::Edit(edit), Outcome::Ok) => saved::read_accepted(edit, body),
        (Action::Edit(edit), Outcome::Failed) => {
            saved::read_rejected(edit, error.unwrap_or_default(), body)
        }
        (Action::Read(reads), Outcome::Ok)
            if !text.starts_with("[DUPLICATE READ]") && !answer.has_image =>
        {
            if let Some(read) = reads.first_mut() {
                read.content = Some(Listing {
                    text: body.source.clone(),
                    parse: listing::of_file,
                });
            }
        }
        (Action::Run(commands), Outcome::Ok)
            if !starts_with_any(text, &markers::COMPLETION_ANSWERED) =>
        {
            if let Some(command) = commands.first_mut() {
                call.outcome = read_command(command, body);
                call.error = command.end.error().cloned();
                call.is_opaque |= command.output.is_none();
            }
        }
        _ => {}
    }
}

/// Whether Cline sent a completion back to be checked, before the user saw it.
pub fn defers(body: &str) -> bool {
    error_in(body).is_some_and(|error| error.starts_with(DEFERRED))
}

/// Only some results can hold the user's words. A file or a command's output may merely look so.
pub fn may_hold_users_words(call: &Call, body: &str) -> bool {
    match call.kind {
        _ if call.outcome == Outcome::Denied => true,
        Some(ToolKind::Finish | ToolKind::Converse) => true,
        Some(ToolKind::Run) => {
            starts_with_any(body, &markers::COMMAND_UNFINISHED) && body.contains(FEEDBACK)
        }
        _ => false,
    }
}

fn error_in(body: &str) -> Option<&str> {
    match body.strip_prefix(FAILED) {
        Some(rest) => Some(rest.trim_start().trim_start_matches("<error>").trim_start()),
        None => starts_with_any(body, &markers::BARE_ERRORS).then_some(body),
    }
}

/// An error's first line, with the message taken out of a serialised exception.
fn reason(error: &str) -> String {
    let line = first_line(error);
    let exception = line.find(": {").and_then(|at| {
        let message = Object::parse(&line[at + 2..]).string("message")?;
        Some(format!("{}: {}", &line[..at], first_line(&message)))
    });
    exception.unwrap_or_else(|| match line {
        "The SEARCH block:" if error.contains("...is malformatted") => {
            "A SEARCH block is malformed.".into()
        }
        "The SEARCH block:" => "A SEARCH block does not match anything in the file.".into(),
        _ => line.into(),
    })
}

fn read_command<'log>(command: &mut Command<'log>, body: &Decoded<'log>) -> Outcome {
    let text = body.text.trim_start();
    let (status, output) = text.split_once('\n').unwrap_or((text, ""));
    let output = output.strip_prefix("Output:\n").unwrap_or(output);
    let (end, outcome) = if status.starts_with(markers::COMMAND_SUCCEEDED) {
        (CommandEnd::Success, Outcome::Ok)
    } else if starts_with_any(status, &markers::COMMAND_FAILED) {
        (
            CommandEnd::Failure(Untrusted::new(status.trim_end())),
            Outcome::Failed,
        )
    } else if starts_with_any(status, &markers::COMMAND_UNFINISHED) {
        (CommandEnd::Running, Outcome::Unknown)
    } else {
        (CommandEnd::Unknown, Outcome::Unknown)
    };
    let is_lost = status.starts_with(FAILED)
        || starts_with_any(output, &UNCAPTURED)
        || output.is_empty() && end == CommandEnd::Unknown;
    let length = body.text.len();
    if !is_lost {
        command.output = Some(
            body.source
                .slice(length - output.len()..length)
                .decoded_once(),
        );
    }
    command.end = end;
    outcome
}
