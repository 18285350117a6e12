//! One model of a page, which is drawn as text, Markdown or HTML.

mod html;
mod markdown;
mod text;

use owo_colors::Style;

pub use html::{choice, command};
pub use text::cut;

use super::PLAIN;

#[derive(Default)]
pub struct Page(Vec<Block>);

enum Block {
    Heading(String),
    Line(Span),
    /// The line that a reader must not miss.
    Banner(Span),
    Gap,
    /// With the words that lead to it.
    Command(&'static str, String),
    /// Lines of a log, set off from ours.
    Quote(Vec<Span>),
    Table(Vec<Column>, Vec<Vec<Span>>),
    /// With the names of an entry's three parts.
    Entries([&'static str; 3], Vec<Entry>),
    Fields(Vec<Field>),
    Items(Vec<Item>),
}

pub type Column = (&'static str, Align);

#[derive(Clone, Copy, PartialEq)]
pub enum Align {
    Left,
    Right,
    /// To the left, and cut where the terminal is too narrow.
    Fit,
    /// To the left. On a page, a click on a cell sets the filter of this name.
    Filter(&'static str),
}

/// Text on one line, with control characters already escaped.
pub struct Span(pub String, pub Style);

/// A line that starts with a name, for people and for `grep`.
pub struct Entry {
    pub name: Span,
    pub value: Span,
    pub text: Span,
}

/// A label, with one fact a row beside it. A row of one cell is wrapped. Rows of several are lined up, and cut.
pub struct Field {
    pub label: &'static str,
    pub rows: Vec<Vec<Span>>,
}

/// A heading of a name and a tag, over a sentence and its details.
pub struct Item {
    pub name: Span,
    pub tag: Span,
    /// Whether it goes under the heading of the item before, so that the name starts only one line.
    pub shares_heading: bool,
    pub text: Span,
    pub details: Vec<(&'static str, Detail)>,
}

pub enum Detail {
    Text(String),
    /// With the id of a place on the same HTML page.
    Link(String, String),
    /// To be copied, so it is never wrapped.
    Command(String),
}

impl<T: ToString> From<T> for Span {
    fn from(text: T) -> Self {
        Self(text.to_string(), PLAIN)
    }
}

impl Field {
    pub fn new(label: &'static str, rows: Vec<Vec<Span>>) -> Self {
        Self { label, rows }
    }

    /// With one cell in each row.
    pub fn of_lines(label: &'static str, lines: impl IntoIterator<Item = impl Into<Span>>) -> Self {
        Self::new(label, lines.into_iter().map(|it| vec![it.into()]).collect())
    }
}

impl Entry {
    pub fn new(name: impl Into<Span>, text: impl Into<Span>) -> Self {
        Self {
            name: name.into(),
            ..Self::continued(text)
        }
    }

    /// More about the entry above.
    pub fn continued(text: impl Into<Span>) -> Self {
        Self {
            name: "".into(),
            value: "".into(),
            text: text.into(),
        }
    }
}

/// Lists with nothing in them are left out.
impl Page {
    pub fn heading(&mut self, text: impl Into<String>) {
        self.0.push(Block::Heading(text.into()));
    }

    pub fn line(&mut self, line: impl Into<Span>) {
        self.0.push(Block::Line(line.into()));
    }

    pub fn lines(&mut self, lines: impl IntoIterator<Item = impl Into<Span>>) {
        lines.into_iter().for_each(|line| self.line(line));
    }

    pub fn gap(&mut self) {
        self.0.push(Block::Gap);
    }

    pub fn quote(&mut self, lines: impl IntoIterator<Item = Span>) {
        self.0.push(Block::Quote(lines.into_iter().collect()));
    }

    pub fn table(&mut self, columns: &[Column], rows: impl IntoIterator<Item = Vec<Span>>) {
        let rows: Vec<_> = rows.into_iter().collect();
        if !rows.is_empty() {
            self.0.push(Block::Table(columns.to_vec(), rows));
        }
    }

    pub fn banner(&mut self, line: Span) {
        self.0.push(Block::Banner(line));
    }

    pub fn fields(&mut self, mut fields: Vec<Field>) {
        fields.retain(|field| !field.rows.is_empty());
        if !fields.is_empty() {
            self.0.push(Block::Fields(fields));
        }
    }

    pub fn items(&mut self, items: Vec<Item>) {
        if !items.is_empty() {
            self.0.push(Block::Items(items));
        }
    }

    pub fn command(&mut self, label: &'static str, line: String) {
        self.0.push(Block::Command(label, line));
    }

    pub fn entries(&mut self, names: [&'static str; 3], entries: Vec<Entry>) {
        if !entries.is_empty() {
            self.0.push(Block::Entries(names, entries));
        }
    }
}
