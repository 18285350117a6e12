//! A classic task that the SDK engine took over.

use crate::load::messages::{Message, OPENING_CHARS, Piece, Role};
use crate::syntax::text::{find, head};

/// The start of the message with which the SDK engine takes over a classic task.
pub const LEGACY_WARNING: &str = "Warning: this is a legacy conversation";

/// Whether a session opens with the messages of a classic task that the SDK engine took over.
pub fn starts_as_a_task(first: &Message, session: &str) -> bool {
    let starts_a_string = |text: &str, words: &str| {
        let needle = format!("\"{words}");
        let mut places = memchr::memmem::find_iter(text.as_bytes(), &needle);
        places.any(|at| !text[..at].ends_with('\\'))
    };
    // Some migrations left no warning.
    let opens_as_one = || {
        starts_a_string(head(session, OPENING_CHARS), "<task>")
            && find(session, "<environment_details>").is_some()
    };
    !takes_over(first) && (opens_as_one() || starts_a_string(session, LEGACY_WARNING))
}

/// Whether this is the SDK engine's first message in a task that it took over.
pub fn takes_over(message: &Message) -> bool {
    let is_sdks = |piece: &Piece| match piece {
        Piece::Text(text) => {
            let text = text.read();
            text.starts_with(LEGACY_WARNING)
                || text.starts_with("<user_input mode=")
                || text.starts_with("<mode_notice>")
        }
        _ => false,
    };
    message.role() == Some(Role::User) && message.content.0.iter().any(is_sdks)
}
