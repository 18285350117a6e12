//! Finds the results in a classic user message, in each of their layouts, and the calls that they answer.

use std::collections::{HashMap, HashSet, VecDeque};

use super::classic_result;
use super::message::{Block, Piece};
use crate::syntax::json::Json;
use crate::trajectory::LogText;

const HEADER_END: &str = "] Result:";
const SKIP_NOTICES: [(&str, &str); 3] = [
    ("Tool [", "not executed"),
    (
        "Tool was interrupted and not executed",
        "rejecting a previous tool",
    ),
    ("Skipping tool ", "rejecting a previous tool"),
];

/// A result or a skip notice.
pub struct Answer<'log> {
    id: Option<&'log str>,
    /// Empty if the result has no header.
    tool: String,
    /// The header's words for the call: its tool and its path or command.
    description: String,
    pub body: LogText<'log>,
    pub skipped: bool,
    pub has_image: bool,
}

impl<'log> Answer<'log> {
    fn bare(body: LogText<'log>) -> Self {
        Self {
            id: None,
            tool: String::new(),
            description: String::new(),
            body,
            skipped: false,
            has_image: false,
        }
    }

    /// The answer that starts in `block`, whose text is `text`. The split layout has its body in the next block.
    pub fn starting_at(
        block: &LogText<'log>,
        text: &str,
        next: impl FnOnce() -> Option<LogText<'log>>,
    ) -> Option<Self> {
        if SKIP_NOTICES
            .iter()
            .any(|(start, words)| text.starts_with(start) && text.contains(words))
        {
            let tool = tool_name(&text[text.find('[')?..])?.to_owned();
            return Some(Self {
                tool,
                skipped: true,
                ..Self::bare(block.clone())
            });
        }
        let Some((tool, end)) = header(text) else {
            return classic_result::starts_like_a_result(text).then(|| Self::bare(block.clone()));
        };
        let body = match &text[end..] {
            "" => next().unwrap_or(LogText::Plain("".into())),
            rest => block.after(text.len() - rest.trim_start_matches([' ', '\r', '\n']).len()),
        };
        Some(Self {
            tool: tool.to_owned(),
            description: text[..end].to_owned(),
            ..Self::bare(body)
        })
    }

    /// `None` for the placeholder that Cline adds beside a result that it wrote as plain text.
    pub fn native(block: Block<'log>, log: &'log str) -> Option<Self> {
        let (mut texts, mut has_image) = (Vec::new(), false);
        for piece in block.content.pieces(log) {
            match piece {
                Piece::Text(text) => texts.push(text),
                _ => has_image = true,
            }
        }
        let whole = match <[_; 1]>::try_from(texts) {
            Ok([text]) => text,
            Err(texts) => LogText::Plain(
                texts
                    .iter()
                    .map(LogText::read)
                    .collect::<Vec<_>>()
                    .join("\n")
                    .into(),
            ),
        };
        let text = whole.read();
        let headed = Self::starting_at(&whole, &text, || None);
        if headed.is_none() && text.len() < 100 && text.contains("result missing") {
            return None;
        }
        Some(Self {
            id: block.id.map(Json::raw),
            has_image,
            ..headed.unwrap_or_else(|| Self::bare(whole))
        })
    }
}

/// The tool in `[tool for '…'] Result:`, and where that header ends.
fn header(text: &str) -> Option<(&str, usize)> {
    let tool = tool_name(text)?;
    let rest = &text[1 + tool.len()..];
    let is_header = [HEADER_END, " for ", ": "]
        .iter()
        .any(|start| rest.starts_with(start));
    let mut ends = text
        .match_indices(HEADER_END)
        .map(|(at, _)| at + HEADER_END.len())
        .take_while(|_| is_header);
    let end = ends.find(|&end| {
        matches!(&text[end..], "" | " Done") || text[end..].starts_with(['\r', '\n'])
    })?;
    Some((
        if tool.starts_with("subagent") {
            "use_subagents"
        } else {
            tool
        },
        end,
    ))
}

fn tool_name(text: &str) -> Option<&str> {
    text.strip_prefix('[')?.split([' ', ']', ':']).next()
}

/// The calls of the last assistant message, as they wait for their answers.
#[derive(Default)]
pub struct Waiting<'log> {
    by_id: HashMap<&'log str, VecDeque<usize>>,
    /// Every call also waits under the empty name, for a result with no header.
    by_tool: HashMap<String, VecDeque<usize>>,
    answered: HashSet<usize>,
}

impl<'log> Waiting<'log> {
    pub fn add(&mut self, index: usize, tool: &str, id: Option<&'log str>) {
        let tool = if tool.contains("0mcp0") {
            "use_mcp_tool"
        } else {
            tool
        };
        for name in [tool, ""] {
            self.by_tool
                .entry(name.to_owned())
                .or_default()
                .push_back(index);
        }
        if let Some(id) = id {
            self.by_id.entry(id).or_default().push_back(index);
        }
    }

    pub fn pair(&mut self, answers: Vec<Answer<'log>>) -> Vec<(usize, Answer<'log>)> {
        let mut to_come: HashMap<String, usize> = HashMap::new();
        for answer in &answers {
            *to_come.entry(answer.tool.clone()).or_default() += 1;
        }
        let mut pairs: Vec<(usize, Answer)> = Vec::new();
        for answer in answers {
            let to_come = to_come
                .get_mut(&answer.tool)
                .map_or(0, |count| std::mem::replace(count, *count - 1));
            let is_spare = to_come > self.by_tool.get(&answer.tool).map_or(0, VecDeque::len);
            // A call can get two results. The first stands, unless the second says that the file was saved.
            match pairs.last_mut().filter(|(_, last)| {
                is_spare && !answer.skipped && last.description == answer.description
            }) {
                Some((_, first)) if classic_result::says_saved(&answer.body.read()) => {
                    *first = answer
                }
                Some(_) => {}
                None => pairs.extend(self.take_call(&answer).map(|index| (index, answer))),
            }
        }
        pairs
    }

    fn take_call(&mut self, answer: &Answer) -> Option<usize> {
        let queue = answer
            .id
            .and_then(|id| self.by_id.get_mut(id))
            .or(self.by_tool.get_mut(&answer.tool))?;
        std::iter::from_fn(|| queue.pop_front()).find(|&index| self.answered.insert(index))
    }
}
