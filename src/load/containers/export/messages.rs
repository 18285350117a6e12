//! Cuts an export into its messages, leaving whole any other export that it quotes.

use std::ops::Range;

use crate::knowledge::tools;
use crate::load::dialects::old::{NO_TOOL_USED, TASK_OPENINGS, header_tool};
use crate::load::messages::Role;
use crate::syntax::text::rfind;

const RULE: &str = "\n\n---";
const BEFORE_ROLE: &str = "\n\n**";
const ROLE_LINES: [(Role, &str); 2] = [
    (Role::User, "User:**\n"),
    (Role::Assistant, "Assistant:**\n"),
];
const DETAILS: &str = "\n<environment_details>\n";
const DETAILS_END: &str = "\n</environment_details>";

/// `text` starts with the words of the first message, which are those of `first`.
pub fn split(text: &str, first: Role) -> Vec<(Role, &str)> {
    let parts = parts(text, first);
    let quote_ends = quote_ends(text, &parts);
    let mut messages: Vec<(Role, Range<usize>)> = Vec::new();
    let mut index = 0;
    while let Some((role, part)) = parts.get(index) {
        let last = quote_ends[index];
        let end = parts[last].1.end;
        match messages.last_mut() {
            // Roles alternate, so this role line is content, unless someone took a message out.
            Some((before, message))
                if before == role && !is_whole(*role, &text[message.clone()]) =>
            {
                message.end = end
            }
            _ => messages.push((*role, part.start..end)),
        }
        index = last + 1;
    }
    let words = |(role, at): (Role, Range<usize>)| match at.end == text.len() {
        true => (role, text[at].trim_end_matches('\n')),
        false => (role, &text[at]),
    };
    messages.into_iter().map(words).collect()
}

/// The text between all that looks like a separator. People remove the rules, and join tasks with none between.
fn parts(text: &str, first: Role) -> Vec<(Role, Range<usize>)> {
    let mut parts = vec![(first, 0..text.len())];
    for at in memchr::memmem::find_iter(text.as_bytes(), BEFORE_ROLE) {
        let rest = &text[at + BEFORE_ROLE.len()..];
        let opened = |(role, line): &(Role, &str)| Some((*role, rest.strip_prefix(line)?));
        let (Some((role, words)), Some((role_before, before))) =
            (ROLE_LINES.iter().find_map(opened), parts.last_mut())
        else {
            continue;
        };
        let words = words.strip_prefix('\n').unwrap_or(words);
        let is_clines =
            role == Role::User && (words.starts_with(NO_TOOL_USED) || header_tool(words).is_some());
        let above = &text[before.start.min(at)..at];
        before.end = before.start
            + match above
                .strip_suffix(RULE)
                .or(above.strip_suffix("---").filter(|it| it.is_empty()))
            {
                Some(above) => above.len(),
                None if is_whole(*role_before, above)
                    || is_clines && *role_before == Role::Assistant =>
                {
                    above.len()
                }
                None => continue,
            };
        parts.push((role, text.len() - words.len()..text.len()));
    }
    parts
}

/// Whether a message plainly ends here: on the editor's state, on a finished call, or on an interruption.
fn is_whole(role: Role, message: &str) -> bool {
    let last = message.trim_end().rsplit('\n').next().unwrap_or_default();
    let closed = last.strip_prefix("</").and_then(|it| it.strip_suffix('>'));
    match role {
        Role::User => last == DETAILS_END.trim_start(),
        Role::Assistant => {
            closed.is_some_and(tools::is_classic) || last.starts_with("[Response interrupted by ")
        }
    }
}

/// For each part, the last of the export that it starts to quote, or else itself. A quote with no sure end is none.
fn quote_ends(text: &str, parts: &[(Role, Range<usize>)]) -> Vec<usize> {
    let mut ends: Vec<usize> = (0..parts.len()).collect();
    let mut open = Vec::new();
    for (index, (role, part)) in parts.iter().enumerate() {
        let part = &text[part.clone()];
        let opening = TASK_OPENINGS.iter().filter_map(|it| rfind(part, it)).max();
        let (role, last_words) = match opening {
            Some(at) if *role == Role::User => {
                open.push(index);
                (Role::User, &part[at..])
            }
            _ => (*role, part),
        };
        for first in std::iter::from_fn(|| open.pop()).take(quotes_ended(role, last_words)) {
            ends[first] = index;
        }
    }
    ends
}

/// Each message that quotes this part ends with the editor's state. A user's has one of its own, and a reply none.
fn quotes_ended(role: Role, part: &str) -> usize {
    if !part.trim_end().ends_with(DETAILS_END) {
        return 0;
    }
    // A resumed task has the state once more.
    let since_resumed = &part[rfind(part, "\n[TASK RESUMPTION] ").unwrap_or(0)..];
    let states = since_resumed.matches(DETAILS).count();
    states.saturating_sub(usize::from(role == Role::User))
}
