//! One model of a page, which is drawn as text, Markdown or HTML.

mod html;
mod markdown;
mod text;

use owo_colors::Style;

use super::PLAIN;

#[derive(Default)]
pub struct Page(Vec<Block>);

enum Block {
    Heading(String),
    Line(Span),
    Gap,
    /// Lines of a log, set off from ours.
    Quote(Vec<Span>),
    Table(Vec<Column>, Vec<Vec<Span>>),
    /// With the names of an entry's three parts.
    Entries([&'static str; 3], Vec<Entry>),
}

pub type Column = (&'static str, Align);

#[derive(Clone, Copy, PartialEq)]
pub enum Align {
    Left,
    Right,
    /// To the left, and cut where the terminal is too narrow.
    Fit,
}

/// Text on one line, with control characters already escaped.
pub struct Span(pub String, pub Style);

/// A line that starts with a name, for people and for `grep`.
pub struct Entry {
    pub name: Span,
    pub value: Span,
    pub text: Span,
}

impl<T: ToString> From<T> for Span {
    fn from(text: T) -> Self {
        Self(text.to_string(), PLAIN)
    }
}

impl Entry {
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

    pub fn entries(&mut self, names: [&'static str; 3], entries: Vec<Entry>) {
        if !entries.is_empty() {
            self.0.push(Block::Entries(names, entries));
        }
    }
}
