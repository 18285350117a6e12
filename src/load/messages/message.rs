//! One message, with its content still undecoded.

use jiff::Timestamp;

use super::Blocks;
use crate::load::builder::timestamp;
use crate::syntax::json::{Cursor, Flaw, Json, Object};

#[derive(Default)]
pub struct Message<'a> {
    pub id: Option<Json<'a>>,
    role: Option<Json<'a>>,
    pub content: Blocks<'a>,
    ts: Option<Json<'a>>,
    metadata: Option<Json<'a>>,
    pub model_info: Object<'a>,
    pub metrics: Object<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    User,
    Assistant,
}

impl<'a> Message<'a> {
    pub(super) fn read(cursor: &mut Cursor<'a>) -> Result<Self, Flaw> {
        let mut message = Self::default();
        cursor.members(|cursor, key| {
            match &*key {
                "id" => message.id = cursor.optional()?,
                "role" => message.role = cursor.optional()?,
                "content" => message.content = Blocks::read(cursor)?,
                "ts" | "createdAt" => message.ts = cursor.optional()?,
                "metadata" => message.metadata = cursor.optional()?,
                "modelInfo" => message.model_info = cursor.opened()?.1,
                "metrics" => message.metrics = cursor.opened()?.1,
                _ => _ = cursor.value()?,
            }
            Ok(())
        })?;
        Ok(message)
    }

    pub fn role(&self) -> Option<Role> {
        match self.role?.raw() {
            r#""user""# | r#""tool""# => Some(Role::User),
            r#""assistant""# => Some(Role::Assistant),
            _ => None,
        }
    }

    pub fn metadata(&self) -> Object<'a> {
        self.metadata.map(Json::object).unwrap_or_default()
    }

    pub fn forget_time(&mut self) {
        self.ts = None;
    }

    pub fn time(&self) -> Option<Timestamp> {
        timestamp(self.ts?.scalar()?)
    }
}
