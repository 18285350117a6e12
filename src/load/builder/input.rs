//! A call's input while it is being understood: JSON, or named stretches of a reply.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use crate::syntax::json::{Json, Object};
use crate::trajectory::{Arguments, LogText};

pub enum Input<'a, 'log> {
    Json(Json<'log>, Object<'log>),
    Tags {
        reply: &'a LogText<'log>,
        /// The reply, decoded.
        text: &'a str,
        values: Vec<(&'a str, Range<usize>)>,
    },
}

impl<'log> From<Json<'log>> for Input<'_, 'log> {
    fn from(json: Json<'log>) -> Self {
        Self::Json(json, json.object())
    }
}

impl<'log> Input<'_, 'log> {
    /// The value, if it is text.
    pub fn string(&self, key: &str) -> Option<String> {
        match self {
            Self::Json(_, members) => members.string(key),
            Self::Tags { text, values, .. } => {
                let (_, range) = values.iter().find(|(name, _)| *name == key)?;
                Some(text[range.clone()].to_owned())
            }
        }
    }

    /// The value as text, whatever its type.
    pub fn plain(&self, key: &str) -> Option<String> {
        match self {
            Self::Json(_, members) => members.get(key).map(Json::plain),
            Self::Tags { .. } => self.string(key),
        }
    }

    pub fn has(&self, key: &str) -> bool {
        match self {
            Self::Json(_, members) => members.get(key).is_some(),
            Self::Tags { values, .. } => values.iter().any(|(name, _)| *name == key),
        }
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Self::Json(_, members) => members.0.is_empty(),
            Self::Tags { values, .. } => values.is_empty(),
        }
    }

    pub fn fingerprint(&self, tool: &str) -> u64 {
        let hash = |key: &str, value: &str| match key {
            "task_progress" => 0,
            _ => BuildHasherDefault::<DefaultHasher>::default().hash_one((tool, key, value)),
        };
        let add = |sum: u64, (key, value)| sum.wrapping_add(hash(key, value));
        match self {
            Self::Json(whole, members) if members.0.is_empty() => hash("", whole.raw()),
            Self::Json(_, members) => {
                let members = members.0.iter().map(|(key, value)| (&**key, value.raw()));
                members.fold(0, add)
            }
            Self::Tags { text, values, .. } => {
                let values = values.iter().map(|(key, at)| (*key, &text[at.clone()]));
                values.fold(hash("", ""), add)
            }
        }
    }

    pub fn into_arguments(self) -> Arguments<'log> {
        match self {
            Self::Json(json, _) => Arguments::Json(json),
            Self::Tags { reply, values, .. } => {
                let tag = |(name, range): (&str, _)| (name.to_owned(), reply.slice(range));
                Arguments::Tags(values.into_iter().map(tag).collect())
            }
        }
    }
}
