//! Small, pure parsers. Each takes any text, never fails, and runs in linear time.

pub mod comments;
pub mod counts;
pub mod definitions;
pub mod failure;
pub mod file_kind;
pub mod garbling;
pub mod hunk;
pub mod json;
pub mod likeness;
pub mod lines;
pub mod patch;
pub mod path;
pub mod path_pattern;
pub mod prose;
pub mod runner_line;
pub mod script;
pub mod search_replace;
pub mod shell;
pub mod source;
pub mod sql;
pub mod tally;
pub mod test_files;
pub mod text;
pub mod wildcards;
pub mod written_call;
pub mod xml_calls;

#[cfg(test)]
mod properties;

/// A `&Regex` made of these pieces, compiled on first use: most runs need none, and start-up matters.
macro_rules! pattern {
    ($($piece:expr),+ $(,)?) => {{
        static PATTERN: std::sync::LazyLock<regex_lite::Regex> = std::sync::LazyLock::new(|| {
            regex_lite::Regex::new(&[$($piece),+].concat()).expect("the pattern is a constant")
        });
        &*PATTERN
    }};
}
pub(crate) use pattern;

/// Why the text of an edit is malformed.
#[derive(Debug, PartialEq)]
pub struct Fault {
    pub part: Part,
    /// Counted from 1, in the edit's own text.
    pub line: Option<usize>,
    pub reason: String,
    /// The line at fault, as it was written.
    pub text: String,
}

/// What a fault spoils. All but `Whole` are parts of a patch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Whole,
    AddBodies,
    UpdateHunks,
    MovePlacement,
    ActionList,
}

impl Fault {
    pub fn whole(reason: impl Into<String>) -> Self {
        Self {
            part: Part::Whole,
            line: None,
            reason: reason.into(),
            text: String::new(),
        }
    }
}
