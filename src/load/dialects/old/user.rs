//! The user's words and attachments in a classic message. Nothing is escaped, so the words may quote any tag.

use jiff::Timestamp;

use super::pairing::Decoded;
use super::saved;
use crate::load::builder::{Builder, mentions};
use crate::syntax::text::{self, starts_with_any};

const TAGS: [&str; 4] = ["task", "feedback", "answer", "user_message"];
/// Blocks that show that the user acted, even without words.
const ACTS: [&str; 2] = ["[TASK RESUMPTION]", "[The user has switched to"];

/// Listens to one message, which starts one turn at most.
pub struct Hearing {
    time: Option<Timestamp>,
    pub has_heard: bool,
}

impl Hearing {
    pub fn new(time: Option<Timestamp>) -> Self {
        Self {
            time,
            has_heard: false,
        }
    }

    /// Takes in the block, if it shows the user taking a turn.
    pub fn read<'log>(&mut self, builder: &mut Builder<'log>, block: &Decoded<'log>) {
        let acted = || starts_with_any(&block.text, &ACTS).then_some(("", block.text.len()));
        let Some((words, end)) = tagged(&block.text).or_else(acted) else {
            return;
        };
        match std::mem::replace(&mut self.has_heard, true) {
            true => builder.hear_again(words),
            false => builder.add_user_words(words, self.time),
        }
        builder.attach(mentions::attachments(&block.text, &block.source, end));
        let attached = |tag: &str| {
            let start =
                end + text::find(&block.text[end..], &format!("<{tag}>\n"))? + tag.len() + 3;
            Some(start..start + text::find(&block.text[start..], &format!("</{tag}>"))?)
        };
        if let Some(turn) = builder.run.turns.last_mut() {
            let listed = attached("workspace_diagnostics").map_or("", |at| &block.text[at]);
            turn.diagnostics.extend(saved::diagnostics(listed));
            turn.terminal = attached("terminal_output")
                .map(|at| block.source.slice(at))
                .or(turn.terminal.take());
        }
    }
}

/// The words in the tag that opens first, and where they end.
fn tagged(block: &str) -> Option<(&str, usize)> {
    let opening = |tag| Some((text::find(block, &format!("<{tag}>"))?, tag));
    let (at, tag) = TAGS.into_iter().filter_map(opening).min()?;
    let (start, closer) = (at + tag.len() + 2, format!("</{tag}>"));
    let rest = &block[start..];
    let first = text::find(rest, &closer)?;
    let attached = text::find(&rest[first..], mentions::FILE).map_or(rest.len(), |at| first + at);
    let on_its_own_line = text::rfind(&rest[..attached], &format!("\n{closer}"));
    let length = on_its_own_line.or(text::rfind(&rest[..attached], &closer))?;
    Some((&rest[..length], start + length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_outer_tag_ends_at_its_last_close_before_an_attachment() {
        let block =
            "<task>\na </task> <answer>b</answer>\n</task>\n<file_content path=\"c\">\n</task>";
        assert_eq!(tagged(block).unwrap().0, "\na </task> <answer>b</answer>");
    }
}
