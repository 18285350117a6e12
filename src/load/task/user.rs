//! The user's words and attachments in a classic message. Nothing is escaped, so the words may quote any tag.

use jiff::Timestamp;

use super::pairing::Decoded;
use crate::load::builder::Builder;
use crate::syntax::text::{self, starts_with_any};
use crate::trajectory::{File, Listing, Read};

const TAGS: [&str; 4] = ["task", "feedback", "answer", "user_message"];
/// Blocks that show that the user acted, even without words.
const ACTS: [&str; 2] = ["[TASK RESUMPTION]", "[The user has switched to"];
const ATTACHMENT: &str = "<file_content path=\"";
const ATTACHMENT_END: &str = "\n</file_content>";

/// Starts a turn if the block shows the user taking one, and says whether it did.
pub fn read<'log>(
    builder: &mut Builder<'log>,
    block: &Decoded<'log>,
    time: Option<Timestamp>,
) -> bool {
    let acted = || starts_with_any(&block.text, &ACTS).then_some(("", block.text.len()));
    let Some((words, end)) = tagged(&block.text).or_else(acted) else {
        return false;
    };
    builder.hear(words, time);
    if let Some(turn) = builder.run.turns.last_mut() {
        turn.attachments.extend(attachments(block, end));
    }
    true
}

/// The words in the tag that opens first, and where they end.
fn tagged(block: &str) -> Option<(&str, usize)> {
    let opening = |tag| Some((text::find(block, &format!("<{tag}>"))?, tag));
    let (at, tag) = TAGS.into_iter().filter_map(opening).min()?;
    let (start, closer) = (at + tag.len() + 2, format!("</{tag}>"));
    let rest = &block[start..];
    let first = text::find(rest, &closer)?;
    let attached = text::find(&rest[first..], ATTACHMENT).map_or(rest.len(), |at| first + at);
    let on_its_own_line = text::rfind(&rest[..attached], &format!("\n{closer}"));
    let length = on_its_own_line.or(text::rfind(&rest[..attached], &closer))?;
    Some((&rest[..length], start + length))
}

fn attachments<'log>(block: &Decoded<'log>, mut from: usize) -> impl Iterator<Item = Read<'log>> {
    std::iter::from_fn(move || {
        let path_start = from + text::find(&block.text[from..], ATTACHMENT)? + ATTACHMENT.len();
        let (path, rest) = block.text[path_start..].split_once("\">\n")?;
        let start = block.text.len() - rest.len();
        from = start + text::find(rest, ATTACHMENT_END)?;
        let is_shown = !rest.starts_with("Error fetching content");
        Some(Read {
            file: File::new(path),
            content: is_shown.then(|| Listing::bare(block.source.slice(start..from))),
        })
    })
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
