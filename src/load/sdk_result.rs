//! What a result in the SDK dialect says about its call.

use std::borrow::Cow;

use super::facts::first_line;
use super::message::{Item, Piece};
use crate::syntax::json::{Json, Object, mend_half_emoji};
use crate::trajectory::{Action, Call, Exit, LogText, Mode, Outcome};

const DENIALS: [&str; 6] = [
    "requires approval",
    "NOT a tool or system failure",
    "denied by user",
    "was not approved",
    "is disabled by policy",
    "blocked in plan mode",
];

pub fn apply<'log>(
    call: &mut Call<'log>,
    result: impl Iterator<Item = Piece<'log>>,
    is_error: Option<bool>,
    mode: Mode,
) {
    let mut items = Vec::new();
    // Plain text on an edit, with no flag beside it, tells nothing.
    let mut has_verdict = is_error.is_some() || call.edit().is_none();
    let mut has_image = false;
    for piece in result {
        match piece {
            Piece::Item(item) => {
                has_verdict = true;
                items.push(item);
            }
            Piece::Text(text) => {
                let encoded = encoded_items(&text.read(), &call.action);
                has_verdict |= encoded.is_some();
                items.extend(encoded.unwrap_or_else(|| {
                    vec![Item {
                        text: Some(text),
                        error: None,
                    }]
                }));
            }
            _ => has_image = true,
        }
    }

    let rejection = (is_error == Some(true) && items.iter().all(|item| item.error.is_none()))
        .then(|| rejection(&items));
    let error = rejection
        .as_ref()
        .or_else(|| items.iter().find_map(|item| item.error.as_ref()));
    call.outcome = match error {
        Some(_)
            if rejection
                .as_ref()
                .is_some_and(|reason| is_denial(call, reason, mode)) =>
        {
            Outcome::Denied
        }
        Some(_) => Outcome::Failed,
        None if has_verdict => Outcome::Ok,
        None => Outcome::Unknown,
    };
    call.error = error.map(|error| first_line(error));
    match (&mut call.action, call.outcome, error) {
        (Action::Edit(edit), Outcome::Ok, _) => {
            edit.accepted(
                &items
                    .first()
                    .and_then(|item| item.text.as_ref())
                    .map(LogText::read)
                    .unwrap_or_default(),
            );
        }
        (Action::Edit(edit), Outcome::Failed, Some(error)) => edit.rejected(error),
        (Action::Read(reads), ..) if rejection.is_none() && reads.len() == items.len() => {
            for (read, item) in reads
                .iter_mut()
                .zip(&items)
                .filter(|(_, item)| item.error.is_none())
            {
                read.content = item.text.clone();
            }
        }
        // A rejected call ran nothing, unless the log follows Cline's contract and flags every failure so.
        (Action::Run(commands), ..)
            if rejection
                .as_ref()
                .is_none_or(|reason| reason.contains("Command exited")) =>
        {
            for (index, command) in commands.iter_mut().enumerate() {
                let Some(item) = items.get(index).or(items.last()) else {
                    break;
                };
                command.exit = exit(item.error.as_ref().or(rejection.as_ref()));
                command.output = item.text.clone().filter(|_| index < items.len());
            }
        }
        _ => {}
    }
    // A read image is an item with no text.
    if !has_image
        && items
            .iter()
            .all(|item| item.text.is_some() || item.error.is_some())
    {
        let pieces = |item: Item<'log>| {
            item.error
                .map(|error| LogText::Plain(error.into()))
                .into_iter()
                .chain(item.text)
        };
        call.response = items.into_iter().flat_map(pieces).collect();
        call.response.shrink_to_fit();
    }
}

/// The verdicts in a string that holds JSON, as edits and sub-agents return them.
fn encoded_items<'log>(text: &str, action: &Action) -> Option<Vec<Item<'log>>> {
    if !text.starts_with(['{', '[']) {
        return None;
    }
    let mut json = text.to_owned();
    mend_half_emoji(&mut json);
    let item = |verdict: Object| {
        let plain = |key| {
            verdict
                .string(key)
                .map(|text| LogText::Plain(Cow::Owned(text)))
        };
        if let Action::Delegate = action {
            let failed = verdict.string("finishReason")? == "error";
            return Some(Item {
                text: plain("text"),
                error: failed.then(|| verdict.string("text").unwrap_or_default()),
            });
        }
        // Any file or MCP server may hold JSON with a `success` of its own.
        let is_clines = matches!(action, Action::Edit(_)) || verdict.get("query").is_some();
        let succeeded: bool = verdict.scalar("success").filter(|_| is_clines)?;
        Some(Item {
            text: plain("result"),
            error: (!succeeded).then(|| verdict.string("error").unwrap_or_default()),
        })
    };
    if json.starts_with('{') {
        return Some(vec![item(Object::parse(&json))?]);
    }
    Json::parse(&json)?
        .list()?
        .into_iter()
        .map(|verdict| item(verdict.object()))
        .collect()
}

/// Why Cline refused a call: `{"error": …}`, or plain text.
fn rejection(items: &[Item]) -> String {
    let text: String = items
        .iter()
        .flat_map(|item| &item.text)
        .map(LogText::read)
        .collect();
    Object::parse(&text).string("error").unwrap_or(text)
}

fn is_denial(call: &Call, reason: &str, mode: Mode) -> bool {
    // Plan mode refuses an edit by not offering the tool.
    mode == Mode::Plan && call.edit().is_some() && reason.contains("AI_NoSuchToolError")
        || DENIALS.iter().any(|sign| reason.contains(sign))
}

fn exit(error: Option<&String>) -> Exit {
    match error.map(|error| first_line(error)) {
        None => Exit::Success,
        Some(error) if error.starts_with("Command failed: Command ") => Exit::Stopped(error),
        Some(error) => Exit::Failure(error),
    }
}
