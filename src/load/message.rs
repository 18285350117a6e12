//! One message, as both formats write it. Any field may be missing or of another type.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Deserializer, Error, MapAccess, SeqAccess, Visitor};

use crate::syntax::json::Json;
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
#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
pub struct Block<'a> {
    #[serde(rename = "type")]
    kind: Option<Json<'a>>,
    text: Option<Json<'a>>,
    pub id: Option<Json<'a>>,
    pub name: Option<Json<'a>>,
    pub input: Option<Json<'a>>,
    pub tool_use_id: Option<Json<'a>>,
    #[serde(default)]
    pub content: Content<'a>,
    pub is_error: Option<Json<'a>>,
    pub result: Option<Json<'a>>,
    pub error: Option<Json<'a>>,
    pub success: Option<Json<'a>>,
}

pub enum Piece<'a> {
    Text(LogText<'a>),
    Image,
    Call(Box<Block<'a>>),
    Result(Box<Block<'a>>),
    /// An entry in the result of a call with several commands or files.
    Item(Box<Block<'a>>),
}

impl<'a> Content<'a> {
    /// Thinking, and blocks of unknown types, are left out.
    pub fn pieces(self) -> impl Iterator<Item = Piece<'a>> {
        let (list, single) = match self {
            Self::List(list) => (list, None),
            single => (Vec::new(), Some(single)),
        };
        list.into_iter().chain(single).filter_map(|content| match content {
            Self::Text(text) => Some(Piece::Text(LogText::Plain(text))),
            Self::Block(block) => match block.kind.map(Json::raw) {
                Some(r#""text""#) => block.text.filter(|text| text.is_text()).map(|text| Piece::Text(text.into())),
                Some(r#""image""#) => Some(Piece::Image),
                Some(r#""tool_use""#) => Some(Piece::Call(block)),
                Some(r#""tool_result""#) => Some(Piece::Result(block)),
                _ => block.success.is_some().then_some(Piece::Item(block)),
            },
            Self::Nothing | Self::List(_) => None,
        })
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

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        Box::deserialize(MapAccessDeserializer::new(map)).map(Content::Block)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose()).collect::<Result<_, _>>().map(Content::List)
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
