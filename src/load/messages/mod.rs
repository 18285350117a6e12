//! Messages as JSON, which sessions and tasks have in common. Any field may be missing or of another type.

mod content;
pub mod document;
pub mod relay;

use jiff::Timestamp;
use serde::Deserialize;

pub use content::{Blocks, Item, Piece, ToolResult, ToolUse};

use super::builder::timestamp;
use crate::syntax::json::Json;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a")]
pub struct Message<'a> {
    pub id: Option<Json<'a>>,
    role: Option<Json<'a>>,
    #[serde(default)]
    pub content: Blocks<'a>,
    #[serde(alias = "createdAt")]
    ts: Option<Json<'a>>,
    pub metadata: Option<Json<'a>>,
    pub model_info: Option<Json<'a>>,
    pub metrics: Option<Json<'a>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    User,
    Assistant,
}

impl Message<'_> {
    pub fn role(&self) -> Option<Role> {
        match self.role?.raw() {
            r#""user""# | r#""tool""# => Some(Role::User),
            r#""assistant""# => Some(Role::Assistant),
            _ => None,
        }
    }

    pub fn time(&self) -> Option<Timestamp> {
        timestamp(self.ts?.scalar()?)
    }
}
