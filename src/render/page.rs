//! Headings, lines and tables that can be shown in a terminal or as Markdown.

use std::fmt::Write;

use owo_colors::Style;

use super::{BOLD, DIM, PLAIN};

#[derive(Default)]
pub struct Page(Vec<Block>);

enum Block {
    Heading(String),
    Line(Span),
    Table(Table),
}

pub struct Table {
    columns: Vec<(&'static str, Align)>,
    rows: Vec<Vec<Span>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Align {
    Left,
    Right,
}

/// Text on one line, with control characters already escaped.
pub struct Span(pub String, pub Style);

impl<T: ToString> From<T> for Span {
    fn from(text: T) -> Self {
        Self(text.to_string(), PLAIN)
    }
}

impl Page {
    pub fn heading(&mut self, text: impl Into<String>) {
        self.0.push(Block::Heading(text.into()));
    }

    pub fn line(&mut self, line: impl Into<Span>) {
        self.0.push(Block::Line(line.into()));
    }

    /// A table with no rows is left out.
    pub fn table(
        &mut self,
        columns: &[(&'static str, Align)],
        rows: impl IntoIterator<Item = Vec<Span>>,
    ) {
        let table = Table {
            columns: columns.to_vec(),
            rows: rows.into_iter().collect(),
        };
        if !table.rows.is_empty() {
            self.0.push(Block::Table(table));
        }
    }

    pub fn text(&self) -> String {
        let blocks = self
            .0
            .iter()
            .enumerate()
            .map(|(position, block)| match block {
                Block::Heading(text) => format!(
                    "{}{}\n",
                    if position > 0 { "\n" } else { "" },
                    BOLD.style(text)
                ),
                Block::Line(Span(text, style)) => format!("{}\n", style.style(text)),
                Block::Table(table) => table.text(),
            });
        blocks.collect()
    }

    pub fn markdown(&self) -> String {
        let blocks = self
            .0
            .iter()
            .enumerate()
            .map(|(position, block)| match block {
                Block::Heading(text) => {
                    format!(
                        "{} {}\n",
                        if position > 0 { "###" } else { "##" },
                        escape(text.trim_matches(['=', ' ']))
                    )
                }
                Block::Line(Span(text, _)) => format!("{}\n", escape(text.trim_start())),
                Block::Table(table) => table.markdown(),
            });
        blocks.collect::<Vec<_>>().join("\n")
    }
}

impl Table {
    fn text(&self) -> String {
        let header: Vec<Span> = self
            .columns
            .iter()
            .map(|(name, _)| Span(name.to_string(), DIM))
            .collect();
        let rows = || [&header].into_iter().chain(&self.rows);
        let width = |column: usize| {
            rows()
                .map(|row| row[column].0.chars().count())
                .max()
                .unwrap_or(0)
        };
        let widths: Vec<usize> = (0..self.columns.len()).map(width).collect();
        let mut out = String::new();
        for row in rows() {
            let mut line = String::new();
            for ((Span(text, style), (_, align)), width) in
                row.iter().zip(&self.columns).zip(&widths)
            {
                let padding = " ".repeat(width - text.chars().count());
                let text = if text.is_empty() {
                    String::new()
                } else {
                    style.style(text).to_string()
                };
                let _ = match align {
                    Align::Left => write!(line, "{text}{padding}  "),
                    Align::Right => write!(line, "{padding}{text}  "),
                };
            }
            let _ = writeln!(out, "{}", line.trim_end());
        }
        out
    }

    fn markdown(&self) -> String {
        let row = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let header = row(self.columns.iter().map(|(name, _)| escape(name)).collect());
        let rule = row(self
            .columns
            .iter()
            .map(|(_, align)| if *align == Align::Left { "---" } else { "--:" }.into())
            .collect());
        let body = self
            .rows
            .iter()
            .map(|cells| row(cells.iter().map(|cell| escape(cell.0.trim())).collect()));
        [header, rule].into_iter().chain(body).collect()
    }
}

/// Text that stays text: no markup, HTML, cell border, link, mention or issue reference.
fn escape(text: &str) -> String {
    const ZERO_WIDTH_SPACE: &str = "&#8203;";
    let mut out = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
        match c {
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '&' => out += "&amp;",
            '|' => out += "&#124;",
            '_' if before.ends_with(char::is_alphanumeric)
                && after.starts_with(char::is_alphanumeric) =>
            {
                out.push(c)
            }
            '\\' | '`' | '*' | '_' | '[' | ']' | '~' | '$' => out.extend(['\\', c]),
            '@' | '#' => out += &format!("\\{c}{ZERO_WIDTH_SPACE}"),
            ':' if after.starts_with("//") => out += &format!(":{ZERO_WIDTH_SPACE}"),
            '.' if before.ends_with("www") => out += &format!("{ZERO_WIDTH_SPACE}."),
            _ => out.push(c),
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_leaves_names_alone_and_disarms_the_rest() {
        assert_eq!(escape("false_claim in a.py"), "false_claim in a.py");
        assert_eq!(
            escape(r"\|<b>_x_ ![](http://e) @me"),
            r"\\&#124;&lt;b&gt;\_x\_ !\[\](http:&#8203;//e) \@&#8203;me"
        );
    }

    #[test]
    fn columns_line_up_by_characters() {
        let mut page = Page::default();
        page.table(
            &[("a", Align::Left), ("b", Align::Right)],
            [vec!["ää".into(), 100.into()]],
        );
        assert_eq!(
            anstream::adapter::strip_str(&page.text()).to_string(),
            "a     b\nää  100\n"
        );
    }
}
