//! Which form a log has, told by its content alone.

use anyhow::{Result, ensure};

use crate::syntax::text::{find, head};
use crate::trajectory::Form;

pub const EXPECTED: &str = "expected <id>.messages.json or api_conversation_history.json";
/// The start of the message with which the SDK engine takes over a classic task.
pub const LEGACY_WARNING: &str = "Warning: this is a legacy conversation";

/// How much of a log's start holds the opening of its first message.
const OPENING_CHARS: usize = 2000;

pub fn form(text: &str) -> Result<Form> {
    let start = text.trim_start();
    ensure!(
        !start.trim_end_matches('\0').is_empty(),
        "the file is empty; if Cline is still starting, try again"
    );
    // A session's `messages` may be saved without what is around them.
    let opening = head(start, OPENING_CHARS);
    let is_sdks = opening.contains("\"<user_input mode=") && !opening.contains("\"<task>");
    Ok(if start.starts_with('[') && !is_sdks {
        Form::Task
    } else {
        Form::Messages
    })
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
