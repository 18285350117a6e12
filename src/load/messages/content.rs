//! A message's content, read in the same pass as the message, with its long texts left undecoded.

use std::borrow::Cow;

use crate::load::builder::Input;
use crate::syntax::json::{Cursor, Flaw, Json, Object, Shape};
use crate::trajectory::LogText;

/// Cline nests content two deep.
const MAX_DEPTH: usize = 16;

/// Blocks of unknown types are left out.
#[derive(Default)]
pub struct Blocks<'a>(pub Vec<Piece<'a>>);

pub enum Piece<'a> {
    Text(LogText<'a>),
    Thought(LogText<'a>),
    Image,
    /// A file that the user attached, with its path.
    File(String, LogText<'a>),
    Call(Box<ToolUse<'a>>),
    Result(ToolResult<'a>),
    Item(ResultItem<'a>),
}

pub struct ToolUse<'a> {
    pub id: Option<&'a str>,
    pub name: Cow<'a, str>,
    pub input: Input<'a, 'a>,
}

pub struct ToolResult<'a> {
    pub id: Option<&'a str>,
    pub content: Blocks<'a>,
    pub is_error: Option<bool>,
}

/// The verdict on one command or file, or on a whole call.
pub struct ResultItem<'a> {
    pub text: Option<LogText<'a>>,
    /// Present if it failed.
    pub error: Option<String>,
}

impl<'a> Blocks<'a> {
    /// From a text, a block, or a list of those.
    pub fn read(cursor: &mut Cursor<'a>) -> Result<Self, Flaw> {
        let mut blocks = Self::default();
        blocks.add(cursor, 0).map(|()| blocks)
    }

    fn add(&mut self, cursor: &mut Cursor<'a>, depth: usize) -> Result<(), Flaw> {
        let piece = match cursor.shape()? {
            Shape::List if depth < MAX_DEPTH => {
                return cursor.items(|cursor| self.add(cursor, depth + 1));
            }
            Shape::Object if depth < MAX_DEPTH => Members::read(cursor, depth)?.piece(),
            _ => LogText::escaped(cursor.value()?).map(Piece::Text),
        };
        self.0.extend(piece);
        Ok(())
    }

    pub fn thoughts(&self) -> impl Iterator<Item = LogText<'a>> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Thought(text) => Some(text.clone()),
            _ => None,
        })
    }

    /// An assistant message's text, and its native calls.
    pub fn text_and_calls(self) -> (LogText<'a>, Vec<ToolUse<'a>>) {
        let is_a_call = |piece: &&Piece| matches!(piece, Piece::Call(_));
        let mut calls = Vec::with_capacity(self.0.iter().filter(is_a_call).count());
        let mut texts = Vec::new();
        for piece in self.0 {
            match piece {
                Piece::Text(text) => texts.push(text),
                Piece::Call(call) => calls.push(*call),
                _ => {}
            }
        }
        (LogText::join(texts, ""), calls)
    }
}

/// The members that a content block or an item of a result may have, as stored or as a plugin sees them.
#[derive(Default)]
struct Members<'a> {
    kind: Option<Json<'a>>,
    /// A block's `text`, or an item's `result`.
    text: Option<Json<'a>>,
    /// A call's `id`, or a result's `tool_use_id`.
    id: Option<Json<'a>>,
    /// A call's tool, or an attachment's path.
    name: Option<Json<'a>>,
    input: Option<(Json<'a>, Object<'a>)>,
    content: Blocks<'a>,
    is_error: Option<Json<'a>>,
    error: Option<Json<'a>>,
    success: Option<Json<'a>>,
}

impl<'a> Members<'a> {
    fn read(cursor: &mut Cursor<'a>, depth: usize) -> Result<Self, Flaw> {
        let mut block = Self::default();
        cursor.members(|cursor, key| {
            match &*key {
                "type" => block.kind = cursor.optional()?,
                "text" | "thinking" | "result" => block.text = cursor.optional()?,
                "tool_use_id" | "toolCallId" => block.id = cursor.optional()?,
                "id" => block.id = block.id.or(cursor.optional()?),
                "name" | "toolName" | "path" => block.name = cursor.optional()?,
                "input" => block.input = Some(cursor.opened()?),
                "content" | "output" => block.content.add(cursor, depth + 1)?,
                "is_error" | "isError" => block.is_error = cursor.optional()?,
                "error" => block.error = cursor.optional()?,
                "success" => block.success = cursor.optional()?,
                _ => _ = cursor.value()?,
            }
            Ok(())
        })?;
        Ok(block)
    }

    fn piece(self) -> Option<Piece<'a>> {
        let (id, text) = (self.id.map(Json::raw), self.text.and_then(LogText::escaped));
        Some(match self.kind.map(Json::raw) {
            Some(r#""text""#) => Piece::Text(text?),
            Some(r#""thinking""# | r#""reasoning""#) => Piece::Thought(text?),
            Some(r#""image""#) => Piece::Image,
            Some(r#""file""#) => Piece::File(self.name?.string()?, self.content.text_and_calls().0),
            Some(r#""tool_use""# | r#""tool-call""#) => Piece::Call(Box::new(ToolUse {
                id,
                name: self.name.and_then(Json::text).unwrap_or_default(),
                input: self.input.map_or(Json::NULL.into(), |(whole, members)| {
                    Input::Json(whole, members)
                }),
            })),
            Some(r#""tool_result""# | r#""tool-result""#) => Piece::Result(ToolResult {
                id,
                content: self.content,
                is_error: self.is_error.and_then(Json::scalar),
            }),
            // A stored refusal is this object as text.
            None if self.success.is_none() => {
                Piece::Text(format!(r#"{{"error":{}}}"#, self.error?.raw()).into())
            }
            _ => {
                let succeeded: bool = self.success?.scalar()?;
                let error =
                    (!succeeded).then(|| self.error.and_then(Json::string).unwrap_or_default());
                Piece::Item(ResultItem { text, error })
            }
        })
    }
}
