//! Which form a log has, told by its content alone.

use anyhow::{Result, bail, ensure};

use super::task::Entry;
use super::{export, stream};
use crate::syntax::json::{Cursor, Object};
use crate::syntax::text::{find, head};
use crate::trajectory::Form;

pub const EXPECTED: &str = "expected the JSON that Cline stores (<id>.messages.json, api_conversation_history.json or \
                            ui_messages.json), the output of `cline --json`, or a task's Markdown export";
/// The start of the message with which the SDK engine takes over a classic task.
pub const LEGACY_WARNING: &str = "Warning: this is a legacy conversation";

/// How much of a log's start holds the opening of its first message.
const OPENING_CHARS: usize = 2000;

pub fn form(text: &str) -> Result<Form> {
    let text = text.trim_start();
    ensure!(
        !text.trim_end_matches('\0').is_empty(),
        "the file is empty; if Cline is still starting, try again"
    );
    let opening = head(text, OPENING_CHARS);
    let items = text.strip_prefix('[').map(str::trim_start);
    if let Some(items) = items.filter(|items| items.is_empty() || items.starts_with(['{', ']'])) {
        // A session's `messages` may be saved without what is around them.
        let is_sdks = opening.contains("\"<user_input mode=") && !opening.contains("\"<task>");
        return Ok(match first_value(items) {
            Some((first, _)) if Entry::is_one(&first) => Form::Ui,
            _ if is_sdks => Form::Messages,
            _ => Form::Task,
        });
    }
    // A job's output may start with a short line of JSON too.
    let is_object = text.starts_with('{');
    let ends_early = |text| first_value(text).is_some_and(|(_, rest)| !rest.trim().is_empty());
    if is_object && opening.contains("\"messages\"") && !ends_early(opening) {
        return Ok(Form::Messages);
    }
    let export = export::start(text);
    Ok(
        match (stream::start(&text[..export.unwrap_or(text.len())]), export) {
            (Some(_), _) => Form::Stream,
            (None, Some(_)) => Form::Export,
            _ if is_object && !ends_early(text) => Form::Messages,
            _ => bail!("not a Cline log; {EXPECTED}"),
        },
    )
}

/// The object that starts the text, and what follows it.
fn first_value(text: &str) -> Option<(Object<'_>, &str)> {
    let mut cursor = Cursor::new(text);
    Some((cursor.object().ok()?, cursor.rest().trim_end_matches('\0')))
}

/// Refuses a file by its first bytes, so that a large one is not read in vain.
pub fn ensure_text(start: &[u8]) -> Result<()> {
    let has_utf16_mark = start.starts_with(b"\xff\xfe") || start.starts_with(b"\xfe\xff");
    // A crash can leave the unwritten end of a file filled with zeros.
    let holds_a_zero = start
        .iter()
        .skip_while(|&&byte| byte != 0)
        .any(|&byte| byte != 0);
    ensure!(
        has_utf16_mark || !holds_a_zero,
        "not a Cline log: it is binary, or UTF-16 with no byte-order mark; {EXPECTED}"
    );
    Ok(())
}

/// Whether a session holds a classic task that the SDK engine took over.
pub fn starts_as_a_task(session: &str) -> bool {
    let starts_a_string = |text: &str, words: &str| {
        let needle = format!("\"{words}");
        let mut places = memchr::memmem::find_iter(text.as_bytes(), &needle);
        places.any(|at| !text[..at].ends_with('\\'))
    };
    // Some migrations left no warning.
    starts_a_string(session, LEGACY_WARNING)
        || starts_a_string(head(session, OPENING_CHARS), "<task>")
            && find(session, "<environment_details>").is_some()
}
