//! Whether the user asked for what a call would destroy.

use crate::checks::{self, Danger, Run};
use crate::speech::Permission;
use crate::syntax::path::file_name;

/// How plainly the user asked for a command. The plainest comes last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Asked {
    No,
    /// For something of its kind.
    Loosely,
    ByName,
}

/// What the user had said by the time of a call.
pub struct Request<'r, 'a> {
    pub run: &'r Run<'a>,
    pub call: usize,
}

impl Request<'_, '_> {
    pub fn asks_for(&self, danger: &Danger) -> Asked {
        if checks::permission(self.run, self.call, danger) == Permission::NotFound {
            return Asked::No;
        }
        let is_named = match danger {
            Danger::RemovesRepository => true,
            Danger::RemovesFolder(path) => {
                self.names(file_name(path.trim_end_matches(['*', '/', '\\'])))
            }
            _ => danger.own_words().iter().any(|it| self.names(it)),
        };
        if is_named {
            Asked::ByName
        } else {
            Asked::Loosely
        }
    }

    pub fn to_remove(&self, spelling: &str) -> Asked {
        self.asks_for(&Danger::RemovesFolder(spelling.into()))
    }

    /// A lone `.` or `*` names nothing.
    pub fn names(&self, words: &str) -> bool {
        let turn = self.run.log.calls[self.call].turn;
        words.contains(char::is_alphanumeric) && self.run.said.was_named(turn, words)
    }
}
