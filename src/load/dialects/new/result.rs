//! What a result of the new engine says about its call.

use std::borrow::Cow;

use smallvec::SmallVec;

use crate::knowledge::tools::ToolKind;
use crate::load::builder::{cost, listing};
use crate::load::messages::{Piece, ResultItem, ToolResult};
use crate::privacy::Untrusted;
use crate::syntax::json::{Json, Object, mend_half_emoji};
use crate::syntax::text::{contains_any, first_line, starts_with_any};
use crate::trajectory::{
    Action, Arguments, Call, Command, CommandEnd, GUARD_REFUSAL, Listing, LogText, Mode, Outcome,
    Read, Usage,
};

/// Refusals, on any tool.
#[rustfmt::skip]
const DENIALS: &[&str] = &[
    "requires approval", "NOT a tool or system failure", "denied by user", "was not approved", "is disabled by policy",
    "blocked in plan mode", "The user denied this", "User denied the tool", "User rejected the tool",
    "rejected by the user", "blocked by a runtime hook", "Task cancelled", "Task cleared", "Task switched",
    "Mode changed", "Superseded by an edited message", "cancelled because the user sent", GUARD_REFUSAL,
];
/// The agent's own faults. On a built-in tool, any other rejection is someone's refusal in their own words.
#[rustfmt::skip]
const FAULTS: &[&str] = &[
    "✖", "Invalid input", "invalid JSON arguments", "AI_NoSuchToolError", "rejected before execution",
    "requires at least one command", "Editor input too large", "Editor operation failed", "apply_patch failed",
    "Command exited", "Command failed",
];

/// Starts of a command's output that overrule its stored verdict.
const STILL_RUNNING: [&str; 3] = [
    "[Command is still running",
    "The user chose to proceed while the command",
    "The command was still starting or running",
];
const END_UNSEEN: [&str; 2] = [
    "[Command completion could not be observed",
    "[Terminal closed while the command was running",
];
/// Stands for a result that was lost when the new engine took over a task.
const LOST: &str = "[migration] Tool result missing";
const OLD_SCREEN: &str = "The command's output could not be captured";

/// Nearly every result has just one.
type Items<'log> = SmallVec<[ResultItem<'log>; 1]>;

/// Returns the user's words, if the result holds any.
pub fn apply<'log>(call: &mut Call<'log>, result: ToolResult<'log>, mode: Mode) -> Option<String> {
    let mut items = Items::new();
    // Plain text on an edit, with no flag beside it, tells nothing.
    let mut has_verdict = result.is_error.is_some() || call.edit().is_none();
    for piece in result.content.0 {
        match piece {
            Piece::Item(item) => {
                has_verdict = true;
                items.push(item);
            }
            Piece::Text(text) => {
                let decoded = text.read();
                if decoded.starts_with(LOST) {
                    call.is_opaque = true;
                    call.response = vec![text.clone()];
                    return None;
                }
                let is_missing = call.tool == "skills"
                    && decoded.starts_with("Skill \"")
                    && decoded.contains("\" not found.");
                let error = is_missing.then(|| decoded.to_string());
                let encoded = encoded_items(decoded, &call.action);
                has_verdict |= encoded.is_some();
                match encoded {
                    Some(encoded) => items.extend(encoded),
                    None => items.push(ResultItem {
                        text: if is_missing { None } else { Some(text) },
                        error,
                    }),
                }
            }
            _ => call.is_opaque = true,
        }
    }
    // A read image is an item with no text.
    call.is_opaque |= items
        .iter()
        .any(|item| item.text.is_none() && item.error.is_none());

    let is_rejected =
        result.is_error == Some(true) && items.iter().all(|item| item.error.is_none());
    if is_rejected {
        reject(call, &items, mode);
    } else if has_verdict {
        answer(call, &items);
    }
    let texts = |item: ResultItem<'log>| item.error.map(LogText::from).into_iter().chain(item.text);
    call.response = Vec::with_capacity(items.len());
    call.response.extend(items.into_iter().flat_map(texts));
    call.response.shrink_to_fit();
    users_words(call)
}

/// Cline refused the whole call, with `{"error": …}` or plain text.
fn reject<'log>(call: &mut Call<'log>, items: &[ResultItem<'log>], mode: Mode) {
    let text: String = items
        .iter()
        .flat_map(|item| &item.text)
        .map(LogText::read)
        .collect();
    let structured = Object::parse(&text).string("error");
    let is_built_in = matches!(
        call.kind,
        Some(ToolKind::Read | ToolKind::Edit(_) | ToolKind::Run)
    );
    let reason = structured.as_ref().unwrap_or(&text);
    let is_denied = contains_any(reason, DENIALS)
        || is_built_in && structured.is_some() && !contains_any(reason, FAULTS)
        // Plan mode refuses an edit by not offering the tool.
        || call.edit().is_some() && (mode == Mode::Plan && reason.contains("AI_NoSuchToolError") || reason.contains("switch_to_act_mode"));
    call.outcome = if is_denied {
        Outcome::Denied
    } else {
        Outcome::Failed
    };
    call.error = Some(Untrusted::new(first_line(reason)));
    match &mut call.action {
        Action::Edit(edit) if !is_denied => edit.rejected(reason),
        // A rejected call ran nothing, unless the log follows Cline's contract and flags every failure so.
        Action::Run(commands) if reason.contains("Command exited") => {
            for command in commands {
                command.end = CommandEnd::Failure(Untrusted::new(first_line(reason)));
                command.output = items.first().and_then(|item| item.text.clone());
            }
        }
        _ => {}
    }
}

/// The tool ran, and gave a verdict on each item.
fn answer<'log>(call: &mut Call<'log>, items: &[ResultItem<'log>]) {
    let error = items.iter().find_map(|item| item.error.as_deref());
    call.outcome = if error.is_some() {
        Outcome::Failed
    } else {
        Outcome::Ok
    };
    call.error = error.map(|error| Untrusted::new(first_line(error)));
    match (&mut call.action, error) {
        (Action::Edit(edit), Some(error)) => edit.rejected(error),
        (Action::Edit(edit), None) => {
            let text = items.first().and_then(|item| item.text.as_ref());
            edit.accepted(&text.map(LogText::read).unwrap_or_default());
        }
        (Action::Read(reads), _) if reads.len() == items.len() => {
            show_files(reads, items, &call.arguments)
        }
        (Action::Run(commands), _) if !commands.is_empty() && !items.is_empty() => {
            for (index, command) in commands.iter_mut().enumerate() {
                let item = &items[index.min(items.len() - 1)];
                command.output = items
                    .get(index)
                    .and_then(|it| it.text.clone())
                    .map(LogText::decoded_once);
                end_command(command, item.error.as_deref());
                call.is_opaque |= command.output.is_none();
            }
            call.error = commands
                .iter()
                .find_map(|command| command.end.error())
                .cloned();
            if call.error.is_none() {
                let all_ended = commands
                    .iter()
                    .all(|command| command.end == CommandEnd::Success);
                call.outcome = if all_ended {
                    Outcome::Ok
                } else {
                    Outcome::Unknown
                };
            }
        }
        _ => {}
    }
}

fn show_files<'log>(reads: &mut [Read<'log>], items: &[ResultItem<'log>], arguments: &Arguments) {
    // A range that starts further down shows in the line numbers, but one that ends early does not.
    let may_end_early = matches!(arguments, Arguments::Json(json) if json.raw().contains("end_line"))
        && arguments
            .values("end_line")
            .iter()
            .any(|line| line != "null");
    let parse = if may_end_early {
        listing::of_range
    } else {
        listing::of_file
    };
    for (read, item) in reads.iter_mut().zip(items) {
        if item.error.is_none() {
            read.content = item.text.clone().map(|text| Listing { text, parse });
        }
    }
}

fn end_command(command: &mut Command, error: Option<&str>) {
    let output = command
        .output
        .as_ref()
        .map(LogText::read)
        .unwrap_or_default();
    let reason = |error| Untrusted::new(first_line(error));
    command.end = match error {
        _ if starts_with_any(&output, &STILL_RUNNING) => CommandEnd::Running,
        _ if starts_with_any(&output, &END_UNSEEN) => CommandEnd::Unknown,
        None => CommandEnd::Success,
        Some(error) if error.starts_with("Command failed: Command ") => {
            CommandEnd::Stopped(reason(error))
        }
        Some(error) => CommandEnd::Failure(reason(error)),
    };
    if output.starts_with(OLD_SCREEN) {
        command.output = None;
    }
}

/// The answer to a question, or the feedback that came with a refusal.
fn users_words(call: &Call) -> Option<String> {
    let text = || call.response.iter().map(LogText::read).collect::<String>();
    match call.outcome {
        Outcome::Ok if call.kind == Some(ToolKind::Converse) => Some(text()),
        Outcome::Denied => {
            let reason = Object::parse(&text()).string("error")?;
            let (_, feedback) = reason.split_once("<feedback>")?;
            Some(feedback.rsplit_once("</feedback>")?.0.to_owned())
        }
        _ => None,
    }
}

/// The verdicts in a string that holds JSON, as edits and sub-agents return them.
fn encoded_items<'log>(text: Cow<str>, action: &Action) -> Option<Items<'log>> {
    if !text.starts_with(['{', '[']) {
        return None;
    }
    let mut json = text.into_owned();
    mend_half_emoji(&mut json);
    let item = |verdict: Object| {
        if matches!(action, Action::External) && verdict.scalar("isError") == Some(true) {
            let blocks = verdict.get("content").map(Json::items).unwrap_or_default();
            let words: Vec<String> = blocks
                .iter()
                .filter_map(|it| it.get("text")?.string())
                .collect();
            let (text, error) = (None, Some(words.join("\n")));
            return Some(ResultItem { text, error });
        }
        let (text, error, failed) = match action {
            Action::Delegate(_) => ("text", "text", verdict.string("finishReason")? == "error"),
            // Any file or MCP server may hold JSON with a `success` of its own.
            _ if !matches!(action, Action::Edit(_)) && verdict.get("query").is_none() => {
                return None;
            }
            _ => ("result", "error", !verdict.scalar::<bool>("success")?),
        };
        Some(ResultItem {
            text: verdict.string(text).map(LogText::from),
            error: failed.then(|| verdict.string(error).unwrap_or_default()),
        })
    };
    if json.starts_with('{') {
        return Some([item(Object::parse(&json))?].into());
    }
    let verdicts = Json::parse(&json)?.list()?;
    verdicts
        .into_iter()
        .map(|verdict| item(verdict.object()))
        .collect()
}

/// One request's figures, or their sum.
pub fn usage(metrics: &Object) -> Usage {
    let usage = Usage {
        input_tokens: metrics.scalar("inputTokens"),
        cache_tokens: None,
        cache_read_tokens: metrics.scalar("cacheReadTokens"),
        cache_write_tokens: metrics.scalar("cacheWriteTokens"),
        output_tokens: metrics.scalar("outputTokens"),
        cost: cost(metrics.scalar("cost")),
    };
    // The input includes what was cached, except with a few providers, where it can be too small to.
    let cache_tokens = usage
        .through_cache()
        .filter(|&cached| cached > usage.input_tokens.unwrap_or(0));
    Usage {
        cache_tokens,
        ..usage
    }
}
