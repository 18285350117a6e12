//! The kinds of phrase. Each is a section of a language's file.

use std::ops::BitOr;

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Class {
    /// Means nothing, and hides the shorter phrases inside it: "drop shadow", "no problem".
    Neutral,
    /// Starts a new clause.
    But,
    Not,
    /// "Do not", as an order.
    Forbid,
    /// Makes a statement a plan, a condition, advice or hearsay.
    Hedge,
    /// "Some", "most".
    Part,
    /// "All", "every".
    Whole,

    Tests,
    Pass,
    Tested,
    /// Verbs that by themselves say that files were changed.
    Changed,
    /// Verbs that say so only of code or of a file: "added", "wrote".
    Made,
    /// "I have", "has been".
    Doer,
    Code,
    /// What an agent writes in its reply and not in a file: "the plan", "below".
    Reply,
    Solved,
    Pushed,
    Deployed,
    Done,
    Fails,
    /// "Could not", "untested".
    Shortfall,
    /// Words that leave a step to the user, or for later.
    Left,
    /// "Let me", "I will".
    Announce,
    /// What may be announced.
    Deed,
    Already,
    /// "Instead", "another way".
    Detour,
    StandIn,

    /// Complains by itself.
    Complaint,
    /// Complains once it is denied.
    Works,
    /// Complains once it is seen, or is still there.
    Trouble,
    Still,
    Seen,
    /// Makes a trouble a supposed one, in a wish.
    Suppose,
    Yes,

    Remove,
    Rework,
    Undo,
    StartOver,
    Skip,
    Edit,
    ReadOnly,
    Anything,
    /// Uncommitted changes.
    Work,
    Untracked,
    /// Git's.
    History,
    Project,
    Folder,
    Database,
    ForcePush,
    RewriteHistory,
    Push,
    Hooks,
    Warnings,
    /// Makes a verb part of something to build: "a button that".
    Feature,

    /// Opens a comment that stands for code.
    Rest,
    /// Closes one.
    Kept,
    /// Opens one that needs only a piece of code to follow.
    Elision,
    Piece,
    Example,
    /// What a placeholder's comment says is missing.
    RealThing,
    /// Addresses an agent.
    ToAgents,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Classes(u128);

impl Classes {
    pub fn has(self, any: impl Into<Self>) -> bool {
        self.0 & any.into().0 != 0
    }

    pub fn only(self, these: Self) -> Self {
        Self(self.0 & these.0)
    }
}

impl From<Class> for Classes {
    fn from(class: Class) -> Self {
        Self(1 << class as u8)
    }
}

impl<T: Into<Classes>> BitOr<T> for Classes {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl BitOr for Class {
    type Output = Classes;

    fn bitor(self, other: Self) -> Classes {
        Classes::from(self) | other
    }
}
