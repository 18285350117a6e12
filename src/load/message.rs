//! One message, as both formats write it. Any field may be missing or of another type.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::syntax::json::{Json, Str};
use crate::trajectory::LogText;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a")]
pub struct Message<'a> {
    pub role: Option<Json<'a>>,
    #[serde(default)]
    pub content: Content<'a>,
    pub ts: Option<Json<'a>>,
    pub metadata: Option<Json<'a>>,
    pub model_info: Option<Json<'a>>,
    pub metrics: Option<Json<'a>>,
}

#[derive(Default)]
pub enum Content<'a> {
    #[default]
    Nothing,
    Text(Cow<'a, str>),
    Block(Box<Block<'a>>),
    List(Vec<Content<'a>>),
}

/// A content block, or one item of a result. They share a type so that a result is read in the same pass.
#[derive(Default)]
pub struct Block<'a> {
    kind: Option<Json<'a>>,
    /// A block's `text`, or an item's `result`.
    text: Option<Bookmark>,
    /// A call's `id`, or a result's `tool_use_id`.
    pub id: Option<Json<'a>>,
    pub name: Option<Json<'a>>,
    pub input: Option<Json<'a>>,
    pub content: Content<'a>,
    pub is_error: Option<Json<'a>>,
    error: Option<Json<'a>>,
    success: Option<Json<'a>>,
}

pub enum Piece<'a> {
    Text(LogText<'a>),
    Image,
    Call(Box<Block<'a>>),
    Result(Box<Block<'a>>),
    Item(Item<'a>),
}

/// The verdict on one command or file, or on a whole call.
pub struct Item<'a> {
    pub text: Option<LogText<'a>>,
    /// Present if it failed.
    pub error: Option<String>,
}

/// The address at which a value's key ends.
///
/// These values are most of a log. Taking one as [`Json`] would scan it twice; this way it is skipped once.
#[derive(Clone, Copy)]
struct Bookmark(usize);

impl Bookmark {
    fn after(key: &str) -> Self {
        Self(key.as_bytes().as_ptr_range().end.addr())
    }

    /// The value, if it is a string.
    fn text(self, log: &str) -> Option<LogText<'_>> {
        let after_key = log.get(self.0.checked_sub(log.as_ptr().addr())?..)?;
        let json = after_key
            .strip_prefix('"')?
            .trim_start()
            .strip_prefix(':')?
            .trim_start();
        json.starts_with('"')
            .then_some(LogText::Escaped { json, skip: 0 })
    }
}

impl<'a> Content<'a> {
    /// `log` is the text that this was read from. Thinking, and blocks of unknown types, are left out.
    pub fn pieces(self, log: &'a str) -> impl Iterator<Item = Piece<'a>> {
        let (list, single) = match self {
            Self::List(list) => (list, None),
            single => (Vec::new(), Some(single)),
        };
        list.into_iter()
            .chain(single)
            .filter_map(|content| match content {
                Self::Text(text) => Some(Piece::Text(LogText::Plain(text))),
                Self::Block(block) => match block.kind.map(Json::raw) {
                    Some(r#""text""#) => block.text?.text(log).map(Piece::Text),
                    Some(r#""image""#) => Some(Piece::Image),
                    Some(r#""tool_use""#) => Some(Piece::Call(block)),
                    Some(r#""tool_result""#) => Some(Piece::Result(block)),
                    _ => {
                        let succeeded: bool = block.success?.scalar()?;
                        let error = (!succeeded)
                            .then(|| block.error.and_then(Json::string).unwrap_or_default());
                        Some(Piece::Item(Item {
                            text: block.text.and_then(|text| text.text(log)),
                            error,
                        }))
                    }
                },
                Self::Nothing | Self::List(_) => None,
            })
    }

    /// An assistant message's text, and its native calls.
    pub fn text_and_calls(self, log: &'a str) -> (String, Vec<Block<'a>>) {
        let (mut text, mut calls) = (String::new(), Vec::new());
        for piece in self.pieces(log) {
            match piece {
                Piece::Text(piece) => text += &piece.read(),
                Piece::Call(block) => calls.push(*block),
                _ => {}
            }
        }
        (text, calls)
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyContent)
    }
}

struct AnyContent;

impl<'de> Visitor<'de> for AnyContent {
    type Value = Content<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a message's content")
    }

    fn visit_borrowed_str<E: Error>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Content::Text(text.into()))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Content::Text(text.to_owned().into()))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut block = Box::<Block>::default();
        while let Some(Str(key)) = map.next_key()? {
            match &*key {
                "type" => block.kind = map.next_value()?,
                "tool_use_id" => block.id = map.next_value()?,
                "id" => block.id = block.id.or(map.next_value()?),
                "name" => block.name = map.next_value()?,
                "input" => block.input = map.next_value()?,
                "content" => block.content = map.next_value()?,
                "is_error" => block.is_error = map.next_value()?,
                "error" => block.error = map.next_value()?,
                "success" => block.success = map.next_value()?,
                other => {
                    if let "text" | "result" = other {
                        block.text = Some(Bookmark::after(other));
                    }
                    map.next_value::<IgnoredAny>()?;
                }
            }
        }
        Ok(Content::Block(block))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Content::List)
    }

    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        Ok(Content::Nothing)
    }

    fn visit_bool<E: Error>(self, _: bool) -> Result<Self::Value, E> {
        Ok(Content::Nothing)
    }

    fn visit_u64<E: Error>(self, _: u64) -> Result<Self::Value, E> {
        Ok(Content::Nothing)
    }

    fn visit_i64<E: Error>(self, _: i64) -> Result<Self::Value, E> {
        Ok(Content::Nothing)
    }

    fn visit_f64<E: Error>(self, _: f64) -> Result<Self::Value, E> {
        Ok(Content::Nothing)
    }
}
