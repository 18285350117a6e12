//! Long-term memory in a Hindsight server: what a run is reminded of, and what is kept of it.

mod bank;
mod in_run;
mod recall;
mod session_record;
mod settings;

pub use bank::Bank;
pub use in_run::{HookMemory, LastError};
pub use session_record::{KnownElsewhere, SessionEnd, SessionRecord};
pub use settings::{Origin, Settings};

use crate::privacy::{masked, shorten};
use crate::syntax::pattern;
use crate::syntax::text::head;

/// The start of a message as it may leave the machine: masked, on one line, and less any recalled block.
fn outgoing(text: &str, max_chars: usize) -> String {
    /// Enough that a secret at the edge of what is sent is still seen whole.
    const MARGIN: usize = 8192;
    let block = pattern!(
        r"(?s)<hindsight_memories>.*?</hindsight_memories>",
        r"|<relevant_memories>.*?</relevant_memories>",
    );
    let own = match text.contains("_memories>") {
        true => block.replace_all(text, ""),
        false => text.into(),
    };
    let safe = masked(head(own.trim(), max_chars.saturating_add(MARGIN)));
    let words: Vec<&str> = safe.split_whitespace().collect();
    shorten(&words.join(" "), max_chars)
}
