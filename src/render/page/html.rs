//! A page as HTML.

use maud::{Markup, html};
use owo_colors::Style;

use super::{Align, Block, Detail, Page, Span};
use crate::render::{BAD, DIM, GOOD, WARN};

impl Page {
    pub fn html(&self) -> Markup {
        self.markup(Some(0))
    }

    /// As part of a page that has its title already.
    pub fn html_below(&self) -> Markup {
        self.markup(None)
    }

    fn markup(&self, title: Option<usize>) -> Markup {
        html! { @for (position, block) in self.0.iter().enumerate() {
            @match block {
                Block::Heading(text) if Some(position) == title => header { h1 { (text) } },
                Block::Heading(text) => h2.later { (text) },
                Block::Line(line) => p.line.indented[line.0.starts_with("    ")] { (span(line)) },
                Block::Gap => {},
                Block::Command(label, line) => p.line { (label) " " (command(line)) },
                Block::Banner(Span(text, style)) => p class={ "verdict " (class(style).unwrap_or_default()) } { (text) },
                Block::Fields(fields) => dl.list { @for field in fields {
                    dt { (field.label) }
                    dd { @for row in &field.rows { div { @for cell in row.iter().filter(|it| !it.0.is_empty()) { (span(cell)) " " } } } }
                } },
                Block::Items(items) => ul.findings { @for item in items { li {
                    div { b { (item.name.0.trim()) } " " span class={ "tag " (class(&item.tag.1).unwrap_or_default()) } { (item.tag.0) } }
                    div { (span(&item.text)) }
                    @for (label, detail) in &item.details { .detail { span.muted { (label) } " " @match detail {
                        Detail::Text(words) => span { (words) },
                        Detail::Link(words, id) => a href={ "#" (id) } { (words) },
                        Detail::Command(line) => (command(line)),
                    } } }
                } } },
                Block::Quote(lines) => pre { @for line in lines { (span(line)) "\n" } },
                Block::Table(columns, rows) => .scroll { table.sortable {
                    thead { tr { @for (name, align) in columns { th.n[*align == Align::Right] { (name) } } } }
                    tbody { @for row in rows { tr {
                        @for (cell, (_, align)) in row.iter().zip(columns) { td.n[*align == Align::Right].wide[*align == Align::Fit] {
                            @if let Align::Filter(name) = align { button type="button" data-filter=(choice(name, unquoted(&cell.0))) disabled { (unquoted(&cell.0)) } }
                            @else { (span(cell)) }
                        } }
                    } } }
                } },
                Block::Entries(_, entries) => @for entry in entries {
                    p.line { b { (span(&entry.name)) } " " (span(&entry.value)) " " (span(&entry.text)) }
                },
            }
        } }
    }
}

/// What a control, or a cell that sets it, asks of a row. A row has each that it fits on a line of `data-fits`.
pub fn choice(filter: &str, value: impl std::fmt::Display) -> String {
    format!("{filter}: {value}")
}

/// The page's script shows the button.
pub fn command(line: &str) -> Markup {
    html! { span.command { code { (line) } button.copy type="button" hidden { "Copy" } } }
}

fn span(Span(text, style): &Span) -> Markup {
    html! { span class=[class(style)] { (text) } }
}

fn class(style: &Style) -> Option<&'static str> {
    let classes = [(BAD, "bad"), (WARN, "warn"), (GOOD, "good"), (DIM, "muted")];
    let (_, class) = classes.into_iter().find(|(known, _)| known == style)?;
    Some(class)
}

fn unquoted(text: &str) -> &str {
    text.strip_prefix('\'')
        .and_then(|it| it.strip_suffix('\''))
        .unwrap_or(text)
}
