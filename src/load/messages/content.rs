//! A message's content, read in the same pass as the message, with its long texts left undecoded.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::syntax::json::{Json, Str};
use crate::trajectory::LogText;

/// Thinking, and blocks of unknown types, are left out.
#[derive(Default)]
pub struct Blocks<'a>(pub Vec<Piece<'a>>);

pub enum Piece<'a> {
    Text(LogText<'a>),
    Image,
    Call(ToolUse<'a>),
    Result(ToolResult<'a>),
    Item(Item<'a>),
}

pub struct ToolUse<'a> {
    pub id: Option<&'a str>,
    pub name: Cow<'a, str>,
    pub input: Json<'a>,
}

pub struct ToolResult<'a> {
    pub id: Option<&'a str>,
    pub content: Blocks<'a>,
    pub is_error: Option<bool>,
}

/// The verdict on one command or file, or on a whole call.
pub struct Item<'a> {
    pub text: Option<LogText<'a>>,
    /// Present if it failed.
    pub error: Option<String>,
}

impl<'a> Blocks<'a> {
    /// An assistant message's text, and its native calls.
    pub fn text_and_calls(self) -> (LogText<'a>, Vec<ToolUse<'a>>) {
        let (mut texts, mut calls) = (Vec::new(), Vec::new());
        for piece in self.0 {
            match piece {
                Piece::Text(text) => texts.push(text),
                Piece::Call(call) => calls.push(call),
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
    name: Option<Json<'a>>,
    input: Option<Json<'a>>,
    content: Blocks<'a>,
    is_error: Option<Json<'a>>,
    error: Option<Json<'a>>,
    success: Option<Json<'a>>,
}

impl<'a> Members<'a> {
    fn piece(self) -> Option<Piece<'a>> {
        let (id, text) = (self.id.map(Json::raw), self.text.and_then(LogText::escaped));
        Some(match self.kind.map(Json::raw) {
            Some(r#""text""#) => Piece::Text(text?),
            Some(r#""image""#) => Piece::Image,
            Some(r#""tool_use""# | r#""tool-call""#) => Piece::Call(ToolUse {
                id,
                name: self.name.and_then(Json::text).unwrap_or_default(),
                input: self.input.unwrap_or(Json::NULL),
            }),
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
                Piece::Item(Item { text, error })
            }
        })
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Blocks<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyContent)
    }
}

struct AnyContent;

impl<'de> Visitor<'de> for AnyContent {
    type Value = Blocks<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a message's content")
    }

    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Blocks(vec![Piece::Text(text.into())]))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Blocks(vec![Piece::Text(text.to_owned().into())]))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut block = Members::default();
        while let Some(Str(key)) = map.next_key()? {
            match &*key {
                "type" => block.kind = map.next_value()?,
                "text" | "result" => block.text = map.next_value()?,
                "tool_use_id" | "toolCallId" => block.id = map.next_value()?,
                "id" => block.id = block.id.or(map.next_value()?),
                "name" | "toolName" => block.name = map.next_value()?,
                "input" => block.input = map.next_value()?,
                "content" | "output" => block.content = map.next_value()?,
                "is_error" | "isError" => block.is_error = map.next_value()?,
                "error" => block.error = map.next_value()?,
                "success" => block.success = map.next_value()?,
                _ => drop(map.next_value::<IgnoredAny>()?),
            }
        }
        Ok(Blocks(
            block.piece().map_or(Vec::new(), |piece| vec![piece]),
        ))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut all: Blocks = list.next_element()?.unwrap_or_default();
        while let Some(Blocks(more)) = list.next_element()? {
            all.0.extend(more);
        }
        Ok(all)
    }

    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        Ok(Blocks::default())
    }

    fn visit_bool<E: Error>(self, _: bool) -> Result<Self::Value, E> {
        self.visit_unit()
    }

    fn visit_u64<E: Error>(self, _: u64) -> Result<Self::Value, E> {
        self.visit_unit()
    }

    fn visit_i64<E: Error>(self, _: i64) -> Result<Self::Value, E> {
        self.visit_unit()
    }

    fn visit_f64<E: Error>(self, _: f64) -> Result<Self::Value, E> {
        self.visit_unit()
    }
}
