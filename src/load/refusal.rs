//! Turning away what is no Cline log.

use anyhow::{Result, ensure};

pub const EXPECTED: &str = "expected the JSON that Cline stores (<id>.messages.json, api_conversation_history.json or \
                            ui_messages.json), the output of `cline --json`, or a task's Markdown export";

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
