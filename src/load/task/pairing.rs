//! Finds the results in a classic user message, in each of their layouts, and the calls that they answer.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::Range;

use super::markers;
use crate::load::messages::{Piece, ToolResult};
use crate::trajectory::LogText;

const HEADER_END: &str = "] Result:";

/// A text of the log that is being looked at, so that it is decoded only once.
pub struct Decoded<'log> {
    pub source: LogText<'log>,
    pub text: String,
}

impl<'log> Decoded<'log> {
    pub fn new(source: LogText<'log>) -> Self {
        let text = source.read().into_owned();
        let source = source.slice(0..text.len());
        Self { source, text }
    }

    pub fn slice(&self, part: Range<usize>) -> Self {
        Self {
            source: self.source.slice(part.clone()),
            text: self.text[part].to_owned(),
        }
    }

    fn after(mut self, bytes: usize) -> Self {
        self.source = self.source.slice(bytes..self.text.len());
        self.text.drain(..bytes);
        self
    }
}

/// A result or a skip notice.
pub struct Answer<'log> {
    id: Option<&'log str>,
    /// Empty if the result has no header.
    tool: String,
    /// The header's words for the call: its tool and its path or command.
    description: String,
    pub body: Decoded<'log>,
    pub skipped: bool,
    pub has_image: bool,
}

impl<'log> Answer<'log> {
    fn bare(body: Decoded<'log>) -> Self {
        Self {
            id: None,
            tool: String::new(),
            description: String::new(),
            body,
            skipped: false,
            has_image: false,
        }
    }

    pub fn has_header(&self) -> bool {
        !self.tool.is_empty()
    }

    /// The answer that starts in `block`, or else the block. The split layout has its body in the next block.
    pub fn starting_at(
        block: LogText<'log>,
        next: impl FnOnce() -> Option<LogText<'log>>,
    ) -> Result<Self, Decoded<'log>> {
        let block = Decoded::new(block);
        let text = &block.text;
        if markers::is_skip_notice(text) {
            let tool = text.find('[').and_then(|at| tool_name(&text[at..]));
            let tool = tool.unwrap_or_default().to_owned();
            return Ok(Self {
                tool,
                skipped: true,
                ..Self::bare(block)
            });
        }
        let Some((tool, end)) = header(text) else {
            return if markers::starts_like_a_result(text) {
                Ok(Self::bare(block))
            } else {
                Err(block)
            };
        };
        let (tool, description) = (tool.to_owned(), text[..end].to_owned());
        let body = match &text[end..] {
            "" => Decoded::new(next().unwrap_or("".into())),
            rest => {
                let rest = rest.trim_start_matches(' ');
                let body = rest
                    .strip_prefix("\r\n")
                    .or(rest.strip_prefix('\n'))
                    .unwrap_or(rest);
                let start = text.len() - body.len();
                block.after(start)
            }
        };
        Ok(Self {
            tool,
            description,
            ..Self::bare(body)
        })
    }

    /// `None` for the placeholder that Cline adds beside a result that it wrote as plain text.
    pub fn native(result: ToolResult<'log>) -> Option<Self> {
        let (mut texts, mut has_image) = (Vec::new(), false);
        for piece in result.content.0 {
            match piece {
                Piece::Text(text) => texts.push(text),
                _ => has_image = true,
            }
        }
        let answer = match Self::starting_at(LogText::join(texts, "\n"), || None) {
            Ok(answer) => answer,
            Err(body) if body.text.len() < 100 && body.text.contains("result missing") => {
                return None;
            }
            Err(body) => Self::bare(body),
        };
        Some(Self {
            id: result.id,
            has_image,
            ..answer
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
                Some((_, first)) if markers::says_saved(&answer.body.text) => *first = answer,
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
