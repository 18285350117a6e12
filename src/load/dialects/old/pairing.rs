//! Finds the results in a classic user message, in each of their layouts, and the calls that they answer.

use std::collections::VecDeque;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::markers;
use crate::knowledge::tools::{self, ToolKind};
use crate::load::messages::{Piece, ToolResult};
use crate::syntax::text::starts_with_any;
use crate::trajectory::LogText;

const EXPANDED_END: &str = " content) Result:";
const HEADER_END: &str = "] Result:";

/// A text of the log that is being looked at, so that it is decoded only once.
pub struct Decoded<'log> {
    pub source: LogText<'log>,
    /// Of a file that was read, this may be only the opening.
    pub text: String,
}

impl<'log> Decoded<'log> {
    pub fn new(source: LogText<'log>) -> Self {
        let text = source.read().into_owned();
        let source = source.slice(0..text.len());
        Self { source, text }
    }

    /// Files are the largest part of a task, and stay undecoded until a check asks for one.
    fn result_of(tool: &str, source: LogText<'log>) -> Self {
        if tools::kind(tool) == Some(ToolKind::Read)
            && let Some(text) = source.opening()
            && !markers::tells_of_trouble(&text)
        {
            return Self { source, text };
        }
        Self::new(source)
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

/// A user message: the answers to calls, and its other blocks.
#[derive(Default)]
pub struct UserMessage<'log> {
    pub answers: Vec<Response<'log>>,
    pub blocks: Vec<Decoded<'log>>,
    pub has_image: bool,
}

impl<'log> UserMessage<'log> {
    pub fn new(pieces: Vec<Piece<'log>>) -> Self {
        let mut message = Self::default();
        let mut pieces = pieces.into_iter().peekable();
        while let Some(piece) = pieces.next() {
            match piece {
                Piece::Result(result) => {
                    message.answers.extend(Response::native(result));
                    message.has_image |= message.answers.last().is_some_and(|it| it.has_image);
                }
                Piece::Text(block) => message.add(block, || {
                    match pieces.next_if(|piece| matches!(piece, Piece::Text(_))) {
                        Some(Piece::Text(body)) => Some(body),
                        _ => None,
                    }
                }),
                Piece::Image => message.add_image(),
                Piece::Thought(_) | Piece::Call(_) | Piece::Item(_) | Piece::File(..) => {}
            }
        }
        message
    }

    /// The split layout has a result's header in one block, and its body in the `next`.
    pub fn add(&mut self, block: LogText<'log>, next: impl FnOnce() -> Option<LogText<'log>>) {
        match Response::starting_at(block, next) {
            Ok(answer) => self.answers.push(answer),
            Err(other) => self.blocks.push(other),
        }
    }

    pub fn add_image(&mut self) {
        self.has_image = true;
        if let Some(answer) = self.answers.last_mut() {
            answer.has_image = true;
        }
    }
}

/// A result or a skip notice.
pub struct Response<'log> {
    id: Option<&'log str>,
    /// Empty if the result has no header.
    tool: String,
    /// The header's words for the call: its tool and its path or command.
    description: String,
    pub body: Decoded<'log>,
    pub skipped: bool,
    pub has_image: bool,
}

impl<'log> Response<'log> {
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

    /// A result that only its place ties to a call of `tool`.
    pub fn to(tool: &str, body: Decoded<'log>) -> Self {
        Self {
            tool: tool.to_owned(),
            skipped: markers::is_skip_notice(&body.text),
            ..Self::bare(body)
        }
    }

    /// The tool that the header names, and its path or command.
    pub fn heading(&self) -> Option<(String, Option<String>)> {
        let (_, subject) = self.description.split_once(" for '").unzip();
        let subject = subject.and_then(|it| it.strip_suffix(HEADER_END)?.strip_suffix('\''));
        if self.description.is_empty() {
            return None;
        }
        Some((self.tool.clone(), subject.map(str::to_owned)))
    }

    pub fn has_header(&self) -> bool {
        !self.tool.is_empty()
    }

    /// The answer that starts in `block`, or else the block.
    fn starting_at(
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
        let Some((tool, end)) =
            header_tool(text).and_then(|tool| Some((tool, header_length(text)?)))
        else {
            return if markers::starts_like_a_result(text) {
                Ok(Self::bare(block))
            } else {
                Err(block)
            };
        };
        let (tool, description) = (tool.to_owned(), text[..end].to_owned());
        let body = match &text[end..] {
            "" => Decoded::result_of(&tool, next().unwrap_or("".into())),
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
    fn native(result: ToolResult<'log>) -> Option<Self> {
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

/// The tool, if the text starts as `[tool for '…'] Result:` does.
pub fn header_tool(text: &str) -> Option<&str> {
    let tool = tool_name(text)?;
    let is_header = starts_with_any(&text[1 + tool.len()..], &[HEADER_END, " for ", ": "]);
    is_header.then_some(if tool.starts_with("subagent") {
        "use_subagents"
    } else {
        tool
    })
}

/// A header may quote a command of many lines. Cline takes a `@/` in it for a mention, whose expansion swallows the bracket.
pub fn header_length(text: &str) -> Option<usize> {
    let end_of = |closer: &'static str| {
        let ends = text
            .match_indices(closer)
            .map(move |(at, _)| at + closer.len());
        ends.into_iter().find(|&end| {
            let rest = text[end..].strip_prefix(" Done").unwrap_or(&text[end..]);
            rest.is_empty() || rest.starts_with(['\r', '\n'])
        })
    };
    let line = text.lines().next()?;
    match line.ends_with(EXPANDED_END) {
        true => Some(line.len()),
        false => end_of(HEADER_END),
    }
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
    /// Those of all the calls, in order.
    pub tools: Vec<String>,
}

impl<'log> Waiting<'log> {
    pub fn add(&mut self, index: usize, tool: &str, id: Option<&'log str>) {
        let tool = if tools::is_mcp(tool) {
            "use_mcp_tool"
        } else {
            tool
        };
        self.tools.push(tool.to_owned());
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

    /// Each answer with its call, if one waits for it.
    pub fn pair(&mut self, answers: Vec<Response<'log>>) -> Vec<(Option<usize>, Response<'log>)> {
        let mut to_come: HashMap<String, usize> = HashMap::default();
        for answer in &answers {
            *to_come.entry(answer.tool.clone()).or_default() += 1;
        }
        let mut pairs: Vec<(Option<usize>, Response)> = Vec::new();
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
                None => pairs.push((self.take_call(&answer), answer)),
            }
        }
        pairs
    }

    fn take_call(&mut self, answer: &Response) -> Option<usize> {
        let queue = answer
            .id
            .and_then(|id| self.by_id.get_mut(id))
            .or(self.by_tool.get_mut(&answer.tool))?;
        std::iter::from_fn(|| queue.pop_front()).find(|&index| self.answered.insert(index))
    }
}
