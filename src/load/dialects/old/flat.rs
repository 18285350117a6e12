//! A user message whose blocks were joined into one text, as in an export or a journal's request.
//!
//! Nothing marks the borders, and files quote every marker. So a result starts only where a call waits for one.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use super::environment::Environment;
use super::markers::{self, TASK_OPENINGS};
use super::pairing::{self, Decoded, Response, UserMessage};
use crate::knowledge::tools::{self, ToolKind};
use crate::syntax::text::{head, lines_with_offsets, starts_with_any};
use crate::trajectory::IMAGE;
use crate::trajectory::LogText;

/// The starts of blocks that Cline adds after the results.
const ADDITIONS: [&str; 7] = [
    "[TASK RESUMPTION] ",
    "[The user has switched to",
    "The user provided the following feedback:",
    "New instructions for task continuation:",
    "New message to respond to with plan_mode",
    "<explicit_instructions type=",
    "<hook_context",
];
/// A to-do reminder may follow any result, and opens with blank lines.
const REMINDERS: [&str; 7] = [
    "# TODO LIST UPDATE REQUIRED",
    "# TODO LIST RECOMMENDED",
    "# TODO LIST CREATION REQUIRED",
    "# TODO LIST \nYou've made ",
    "# Todo List (Optional",
    "# task_progress RECOMMENDED",
    "# task_progress List (Optional",
];
/// A skip notice names the call, which may be a long command.
const NOTICE_CHARS: usize = 2000;

/// What a block is, by its first line.
enum Opening<'a> {
    /// `[tool for '…'] Result:`, of this length.
    Header(usize),
    /// A line such as `[Tool Result]`, of this length, above the result of a native call of the tool.
    Label(usize, &'a str),
    Image,
    Words,
}

/// `waiting` are the tools of the calls that the message may answer, in order.
pub fn user_message<'log>(text: LogText<'log>, joint: &str, waiting: &[&str]) -> UserMessage<'log> {
    let whole = Decoded::new(text);
    let openings = openings(&whole.text, joint, waiting);
    let ends = openings
        .iter()
        .skip(1)
        .map(|(at, _)| at.saturating_sub(joint.len()));
    let mut message = UserMessage::default();
    for ((start, opening), end) in openings.iter().zip(ends.chain([whole.text.len()])) {
        let (block, details) = without_details(&whole.text, *start..end.max(*start), joint);
        let after = |length: usize| {
            let rest = whole
                .text
                .get(block.start + length..block.end)
                .unwrap_or_default();
            let rest = rest
                .strip_prefix(joint)
                .or(rest.strip_prefix('\n'))
                .unwrap_or(rest);
            whole.source.slice(block.end - rest.len()..block.end)
        };
        match *opening {
            Opening::Header(length) => {
                let header = whole.source.slice(block.start..block.start + length);
                message.add(header, || Some(after(length)));
            }
            Opening::Label(length, tool) => {
                message
                    .answers
                    .push(Response::to(tool, Decoded::new(after(length))));
            }
            Opening::Image => {
                message.add_image();
                message.add(after(IMAGE.len()), || None);
            }
            Opening::Words => message.add(whole.source.slice(block), || None),
        }
        message
            .blocks
            .extend(details.map(|details| whole.slice(details)));
    }
    message
}

/// For each result with a header, its tool and its path or command.
pub fn results_in(text: &str, joint: &str, waiting: &[&str]) -> Vec<(String, Option<String>)> {
    let message = user_message(text.into(), joint, waiting);
    message
        .answers
        .iter()
        .filter_map(Response::heading)
        .collect()
}

/// A block, and the editor's state if that follows it.
fn without_details(
    text: &str,
    block: Range<usize>,
    joint: &str,
) -> (Range<usize>, Option<Range<usize>>) {
    match Environment::at_end_of(&text[block.clone()]) {
        Some(at) => {
            let words = &text[block.start..block.start + at];
            let length = words.strip_suffix(joint).unwrap_or(words).len();
            (
                block.start..block.start + length,
                Some(block.start + at..block.end),
            )
        }
        None => (block, None),
    }
}

/// Where each block starts. The first starts the text.
fn openings<'a>(text: &'a str, joint: &str, waiting: &[&'a str]) -> Vec<(usize, Opening<'a>)> {
    let mut expected = Awaited::new(waiting);
    let mut openings = Vec::new();
    let mut resume_at = 0;
    for (at, line) in lines_with_offsets(text) {
        let rest = &text[at..];
        if at > 0 && starts_with_any(rest, &TASK_OPENINGS) {
            // An export that was read holds every marker there is.
            break;
        }
        if at < resume_at || at > 0 && !text[..at].ends_with(joint) {
            continue;
        }
        let line = line.trim_end();
        if starts_with_any(rest.trim_start_matches('\t'), &REMINDERS) {
            let blank = text[..at].len() - text[..at].trim_end_matches('\n').len();
            openings.push((at - blank.saturating_sub(joint.len() + 1), Opening::Words));
            continue;
        }
        let opening = match line {
            IMAGE => Some(Opening::Image),
            _ if starts_with_any(line.trim_start_matches('\t'), &ADDITIONS) => Some(Opening::Words),
            _ => expected.answer(line, rest, at == 0),
        };
        if let Some(Opening::Header(length)) = opening {
            resume_at = at + length;
        }
        openings.extend(opening.map(|opening| (at, opening)));
    }
    if openings.first().is_none_or(|(at, _)| *at > 0) {
        openings.insert(0, (0, Opening::Words));
    }
    openings
}

/// The answers that may still come.
struct Awaited<'a> {
    /// Version 1 answered in the order of the calls, with a completion last.
    in_order: VecDeque<&'a str>,
    by_tool: HashMap<&'a str, usize>,
    last_header: &'a str,
    /// Once a search for a header's end has failed, every later one would.
    has_headers: bool,
}

impl<'a> Awaited<'a> {
    fn new(waiting: &[&'a str]) -> Self {
        let mut in_order = waiting.to_vec();
        in_order.sort_by_key(|tool| tools::kind(tool) == Some(ToolKind::Finish));
        let mut by_tool = HashMap::new();
        for tool in waiting {
            *by_tool.entry(*tool).or_default() += 1;
        }
        Self {
            in_order: in_order.into(),
            by_tool,
            last_header: "",
            has_headers: true,
        }
    }

    /// The answer that starts with `line`, the first of `rest`, if one is due.
    fn answer(&mut self, line: &str, rest: &'a str, is_first: bool) -> Option<Opening<'a>> {
        if !line.starts_with('[') {
            let is_notice = starts_with_any(line, &["Tool ", "Skipping tool "])
                && markers::is_skip_notice(head(rest, NOTICE_CHARS));
            return (is_notice && !self.by_tool.is_empty()).then_some(Opening::Words);
        }
        if !is_label(line) {
            return self.header(rest, is_first).map(Opening::Header);
        }
        let body = rest[line.len()..].strip_prefix('\n').unwrap_or_default();
        if line.starts_with("[Tool") && self.is_due(body) {
            // The header below says more, and starts the block.
            return Some(Opening::Words);
        }
        let tool = loop {
            let tool = self.in_order.pop_front()?;
            if self.take(tool) {
                break tool;
            }
        };
        Some(Opening::Label(line.len(), tool))
    }

    fn is_due(&self, rest: &str) -> bool {
        pairing::header_tool(rest).is_some_and(|tool| self.by_tool.get(tool) > Some(&0))
    }

    fn header(&mut self, rest: &'a str, is_first: bool) -> Option<usize> {
        if !self.has_headers {
            return None;
        }
        let tool = pairing::header_tool(rest)?;
        // An edit can get a second result.
        let is_second = matches!(tools::kind(tool), Some(ToolKind::Edit(_)))
            && !self.last_header.is_empty()
            && rest.starts_with(self.last_header);
        if !(self.take(tool) || is_first || is_second) {
            return None;
        }
        let length = pairing::header_length(rest);
        self.has_headers = length.is_some();
        self.last_header = &rest[..length?];
        length
    }

    fn take(&mut self, tool: &str) -> bool {
        let count = self.by_tool.get_mut(tool).filter(|count| **count > 0);
        count.map(|count| *count -= 1).is_some()
    }
}

/// `[Tool]`, `[Tool Result]`, `[read_file]` or `[read_file Result]`, each perhaps with ` (Error)`.
fn is_label(line: &str) -> bool {
    let Some(name) = line.strip_prefix('[').and_then(|it| it.strip_suffix(']')) else {
        return false;
    };
    let name = name
        .trim_end_matches(" (Error)")
        .trim_end_matches(" Result");
    name == "Tool" || tools::is_classic(name)
}
