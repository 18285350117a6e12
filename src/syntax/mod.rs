//! Small, pure parsers. Each takes any text, never fails, and runs in linear time.

pub mod file_kind;
pub mod json;
pub mod patch;
pub mod path;
pub mod prose;
pub mod search_replace;
pub mod shell;
pub mod source;
pub mod test_run;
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

/// Text that an edit took out, and what it put in its place.
#[derive(Debug, Default, PartialEq)]
pub struct Splice {
    pub old: String,
    pub new: String,
}

/// The splices that an edit places together, by one match against the file.
pub type Hunk = Vec<Splice>;

/// Why the text of an edit is malformed.
#[derive(Debug, PartialEq)]
pub struct Fault {
    pub part: Part,
    /// Counted from 1, in the edit's own text.
    pub line: Option<usize>,
    pub reason: String,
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
        }
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.reason),
            None => f.write_str(&self.reason),
        }
    }
}

fn push_line(text: &mut String, line: &str) {
    text.push_str(line);
    text.push('\n');
}
