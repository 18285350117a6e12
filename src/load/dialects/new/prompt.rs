//! Who spoke in the user's place. Neither the role, the wrapper nor the metadata tells alone.

use crate::load::builder::mentions;
use crate::syntax::text::{self, starts_with_any};
use crate::trajectory::{GUARD_MESSAGE, Mode};

/// The start of the message with which the new engine takes over a task of the old.
pub const LEGACY_WARNING: &str = "Warning: this is a legacy conversation";

const REMINDERS: [&str; 4] = [
    "[SYSTEM]",
    "<hook_context",
    "Your previous response was cut off",
    LEGACY_WARNING,
];
const TEAM_NEWS: &str = "System-delivered teammate async run updates:";
const RESUMPTION: &str = "[TASK RESUMPTION] Please continue where you left off.";
const GO_AHEAD: &str =
    "The user approved switching to act mode. Continue with the approved plan now.";

pub enum Speaker<'a> {
    /// With no words if they only resumed the task or switched modes.
    User { words: &'a str, mode: Option<Mode> },
    /// Cline or a hook sends the model back to work.
    Reminder,
    /// The guard does, in a message that Cline stores as the user's.
    Guard(&'a str),
    /// Cline passes on what teammates did.
    News,
}

/// `is_marked` is what the metadata says, which also marks what the user types in mid-run.
pub fn speaker(text: &str, is_marked: bool) -> Speaker<'_> {
    let (mode, words) = match user_input(text) {
        Some((mode, words)) => (Some(mode), words),
        None if is_marked => return Speaker::Reminder,
        None => (None, text),
    };
    match words.trim() {
        words if starts_with_any(words, &REMINDERS) => Speaker::Reminder,
        words if words.starts_with(GUARD_MESSAGE) => Speaker::Guard(words),
        words if words.starts_with(TEAM_NEWS) => Speaker::News,
        GO_AHEAD => Speaker::User {
            words: "",
            mode: Some(Mode::Act),
        },
        RESUMPTION => Speaker::User { words: "", mode },
        words => Speaker::User {
            words: &words[..attachments_start(words)],
            mode,
        },
    }
}

/// The extension appends attached files to the words.
pub fn attachments_start(words: &str) -> usize {
    let below_a_pointer = |pointer| Some(pointer + text::find(&words[pointer..], mentions::FILE)?);
    text::find(words, mentions::POINTER)
        .and_then(below_a_pointer)
        .unwrap_or(words.len())
}

/// The mode and the words of a prompt in the SDK's wrapping.
fn user_input(text: &str) -> Option<(Mode, &str)> {
    if !text.starts_with('<') {
        return None;
    }
    let (_, tag) = text.split_once("<user_input mode=\"")?;
    let (mode, rest) = tag.split_once("\">")?;
    let words = rest
        .rsplit_once("</user_input>")
        .map_or(rest, |(words, _)| words);
    let words = words
        .split_once("</mode_notice>")
        .map_or(words, |(_, words)| words);
    Some((
        if mode == "plan" {
            Mode::Plan
        } else {
            Mode::Act
        },
        words,
    ))
}
