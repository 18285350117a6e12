//! What a classic result says about its call. A marker counts only at the start, because files quote them.

use super::classic_pairing::Answer;
use super::facts::first_line;
use crate::syntax::json::Object;
use crate::trajectory::{Action, Call, Command, Exit, LogText, Outcome};

const AMENDED: &str = "The user made the following updates to your content:";
const SAVED: [&str; 3] = [
    "The content was successfully saved to ",
    AMENDED,
    "Successfully applied patch",
];
const DENIED: &str = "The user denied this ";
const FAILED: &str = "The tool execution failed with the following error:";
const INTERRUPTED: &str = "Task was interrupted before this tool call could be completed.";
const NO_RESULT: [&str; 2] = ["(tool did not return anything)", "result missing"];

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

const COMMAND_FAILED: [&str; 2] = [
    "Command failed with exit code",
    "Command terminated by signal",
];
const COMMAND_UNFINISHED: [&str; 6] = [
    "Command is still running",
    "Command is running in the background",
    "Command timed out after",
    "Command execution timed out after",
    "Command cancelled.",
    "Command was cancelled by the user.",
];

fn starts_with_any(text: &str, markers: &[&str]) -> bool {
    markers.iter().any(|marker| text.starts_with(marker))
}

pub fn says_saved(body: &str) -> bool {
    starts_with_any(body, &SAVED)
}

/// For results that came with images or feedback, which have no header.
pub fn starts_like_a_result(text: &str) -> bool {
    let others = [
        DENIED,
        FAILED,
        INTERRUPTED,
        "Command executed",
        "The browser action has been",
        "Successfully read image",
        "<answer>",
    ];
    [&SAVED[..], &COMMAND_FAILED, &COMMAND_UNFINISHED, &others]
        .iter()
        .any(|markers| starts_with_any(text, markers))
}

/// `body` is the text of `answer.body`.
pub fn apply<'log>(call: &mut Call<'log>, answer: &Answer<'log>, body: &str) {
    let error = body
        .strip_prefix(FAILED)
        .map(|rest| rest.trim_start().trim_start_matches("<error>").trim_start());
    let reason = error.map(reason);
    call.outcome = match reason.as_deref() {
        _ if answer.skipped => Outcome::Skipped,
        Some(reason) if REFUSALS.iter().any(|sign| reason.contains(sign)) => Outcome::Denied,
        Some(reason) if reason.starts_with(DEFERRED) => Outcome::Interrupted,
        Some(reason) if starts_with_any(reason, &UNCAPTURED) => Outcome::Ok,
        Some(_) => Outcome::Failed,
        None if body.starts_with(DENIED) => Outcome::Denied,
        None if body.starts_with(INTERRUPTED) => Outcome::Interrupted,
        None if starts_with_any(body, &NO_RESULT) || call.edit().is_some() && !says_saved(body) => {
            Outcome::Unknown
        }
        None => Outcome::Ok,
    };
    if matches!(call.outcome, Outcome::Failed | Outcome::Denied) {
        call.error = Some(reason.unwrap_or_else(|| first_line(body)));
    }
    let mut is_comparable =
        !answer.has_image && matches!(call.outcome, Outcome::Ok | Outcome::Failed);
    match (&mut call.action, call.outcome) {
        (Action::Edit(edit), Outcome::Ok) => {
            edit.amended = body.starts_with(AMENDED);
            edit.accepted(body);
        }
        (Action::Edit(edit), Outcome::Failed) => edit.rejected(error.unwrap_or_default()),
        (Action::Read(reads), Outcome::Ok) if !body.starts_with("[DUPLICATE READ]") => {
            if let Some(read) = reads.first_mut() {
                read.content = Some(answer.body.clone());
            }
        }
        (Action::Run(commands), Outcome::Ok) => {
            if let Some(command) = commands.first_mut() {
                call.outcome = read_command(command, &answer.body, body);
                call.error = command.exit.error().map(str::to_owned);
                is_comparable &= command.output.is_some();
            }
        }
        _ => {}
    }
    if is_comparable {
        call.response = vec![answer.body.clone()];
    }
}

/// An error's first line, with the message taken out of a serialised exception.
fn reason(error: &str) -> String {
    let line = error.lines().next().unwrap_or_default();
    let exception = line.find(": {").and_then(|at| {
        Some((
            &line[..at],
            Object::parse(&line[at + 2..]).string("message")?,
        ))
    });
    match exception {
        Some((action, message)) => first_line(&format!("{action}: {message}")),
        None if line == "The SEARCH block:" && error.contains("...is malformatted") => {
            "A SEARCH block is malformed.".into()
        }
        None if line == "The SEARCH block:" => {
            "A SEARCH block does not match anything in the file.".into()
        }
        None => first_line(line),
    }
}

fn read_command<'log>(command: &mut Command<'log>, text: &LogText<'log>, body: &str) -> Outcome {
    let (status, output) = body.split_once('\n').unwrap_or((body, ""));
    let output = output.strip_prefix("Output:\n").unwrap_or(output);
    let (exit, outcome) = if status.starts_with("Command executed successfully") {
        (Exit::Success, Outcome::Ok)
    } else if starts_with_any(status, &COMMAND_FAILED) {
        (Exit::Failure(first_line(status)), Outcome::Failed)
    } else if starts_with_any(status, &COMMAND_UNFINISHED) {
        (Exit::Running, Outcome::Unknown)
    } else if status.starts_with("The user has provided feedback") {
        return Outcome::Ok;
    } else {
        (Exit::Unknown, Outcome::Unknown)
    };
    let is_lost = status.starts_with(FAILED)
        || starts_with_any(output, &UNCAPTURED)
        || output.is_empty() && exit == Exit::Unknown;
    command.output = (!is_lost).then(|| text.after(body.len() - output.len()));
    command.exit = exit;
    outcome
}
