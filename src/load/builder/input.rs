//! A call's input while it is being understood: JSON, or named texts.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use crate::knowledge::tools;
use crate::syntax::json::{Json, Object};
use crate::trajectory::{Arguments, LogText};

#[expect(
    clippy::large_enum_variant,
    reason = "a box would cost every call an allocation"
)]
pub enum Input<'a, 'log> {
    Json(Json<'log>, Object<'log>),
    Named(Vec<Parameter<'a, 'log>>),
}

pub struct Parameter<'a, 'log> {
    pub name: &'a str,
    /// The value, decoded.
    pub text: Cow<'a, str>,
    pub stored: LogText<'log>,
}

impl<'a, 'log> Parameter<'a, 'log> {
    pub fn new(name: &'a str, stored: LogText<'log>) -> Self {
        let text = stored.read().into_owned().into();
        Self { name, text, stored }
    }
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
            Self::Named(values) => Some(values.iter().find(|it| it.name == key)?.text.to_string()),
        }
    }

    /// The value as text, whatever its type.
    pub fn plain(&self, key: &str) -> Option<String> {
        match self {
            Self::Json(_, members) => members.get(key).map(Json::plain),
            Self::Named(_) => self.string(key),
        }
    }

    pub fn has(&self, key: &str) -> bool {
        match self {
            Self::Json(_, members) => members.get(key).is_some(),
            Self::Named(values) => values.iter().any(|it| it.name == key),
        }
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Self::Json(_, members) => members.0.is_empty(),
            Self::Named(values) => values.is_empty(),
        }
    }

    pub fn fingerprint(&self, tool: &str) -> u64 {
        let hash = |key: &str, value: &str| match key {
            tools::CHECKLIST => 0,
            _ => FixedState::default().hash_one((tool, key, value)),
        };
        let add = |sum: u64, (key, value)| sum.wrapping_add(hash(key, value));
        match self {
            Self::Json(whole, members) if members.0.is_empty() => hash("", whole.raw()),
            Self::Json(_, members) => {
                let members = members.0.iter().map(|(key, value)| (&**key, value.raw()));
                members.fold(0, add)
            }
            Self::Named(values) => {
                let values = values.iter().map(|it| (it.name, &*it.text));
                values.fold(hash("", ""), add)
            }
        }
    }

    pub fn into_arguments(self) -> Arguments<'log> {
        match self {
            Self::Json(json, _) => Arguments::Json(json),
            Self::Named(values) => {
                let tag = |it: Parameter<'_, 'log>| (it.name.to_owned(), it.stored);
                Arguments::Tags(values.into_iter().map(tag).collect())
            }
        }
    }
}
