//! A page as coloured text, fitted to a terminal or left whole for a pipe.

use std::borrow::Cow;

use textwrap::{Options, WordSplitter};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{Align, Block, Column, Detail, Entry, Field, Item, Page, Span};
use crate::render::{BOLD, DIM};

/// The width of an entry's name. The Python tool's is the same.
const NAME: usize = 15;
/// The width of a detail's label, with the space after it.
const LABEL: usize = 5;
/// The width of a field's label, likewise.
const FIELD: usize = 9;
const GUTTER: &str = "  ";
/// No column is cut to less.
const NARROWEST: usize = 8;

impl Page {
    /// With a `width`, long lines are wrapped and long cells are cut.
    pub fn text(&self, width: Option<usize>) -> String {
        let block = |(position, block): (usize, &Block)| match block {
            Block::Heading(text) => {
                let gap = if position > 0 { "\n" } else { "" };
                hanging(gap, 0, &Span(text.clone(), BOLD), GUTTER, width)
            }
            Block::Line(line) => {
                let indent = line.0.len() - line.0.trim_start().len();
                hanging("", 0, line, &" ".repeat(indent.max(2)), width)
            }
            Block::Banner(Span(text, style)) => {
                hanging("", 0, &Span(text.clone(), style.bold()), GUTTER, width)
            }
            Block::Gap => "\n".into(),
            Block::Command(label, line) => format!("{} {line}\n", DIM.style(label)),
            Block::Fields(fields) => {
                "\n".to_owned() + &fields.iter().map(|it| field(it, width)).collect::<String>()
            }
            Block::Items(items) => items.iter().map(|it| item(it, width)).collect(),
            Block::Quote(lines) => lines.iter().map(|line| quoted(line, width)).collect(),
            Block::Table(columns, rows) => table(columns, rows, width),
            Block::Entries(_, entries) => entries.iter().map(|it| entry(it, width)).collect(),
        };
        self.0.iter().enumerate().map(block).collect()
    }
}

fn painted(Span(_, style): &Span, text: &str) -> String {
    if text.is_empty() || style.is_plain() {
        text.to_owned()
    } else {
        style.style(text).to_string()
    }
}

/// `text` after a `lead` of `lead_width` columns. Later lines are indented, so a log's words never start one.
fn hanging(
    lead: &str,
    lead_width: usize,
    text: &Span,
    indent: &str,
    width: Option<usize>,
) -> String {
    let blank = " ".repeat(lead_width);
    let lines = match width.filter(|&width| lead_width + text.0.width() > width) {
        Some(width) => {
            let options = Options::new(width)
                .initial_indent(&blank)
                .subsequent_indent(indent);
            textwrap::wrap(&text.0, options.word_splitter(WordSplitter::NoHyphenation))
        }
        None => vec![Cow::Owned(blank.clone() + &text.0)],
    };
    let line = |(position, line): (usize, &Cow<str>)| match position {
        0 => format!(
            "{lead}{}",
            painted(text, line.get(lead_width..).unwrap_or_default())
        ),
        _ => painted(text, line),
    };
    lines
        .iter()
        .enumerate()
        .map(|it| line(it).trim_end().to_owned() + "\n")
        .collect()
}

fn entry(Entry { name, value, text }: &Entry, width: Option<usize>) -> String {
    let padding = " ".repeat(NAME.saturating_sub(name.0.len()) + 1);
    let lead = painted(name, &name.0) + &padding + &painted(value, &value.0);
    let joint = match &*value.0 {
        "" => "",
        label if label.ends_with(':') => " ",
        _ => "   ",
    };
    let lead_width = name.0.len() + padding.len() + value.0.len() + joint.len();
    hanging(
        &(lead + joint),
        lead_width,
        text,
        &" ".repeat(NAME + 1),
        width,
    )
}

fn field(field: &Field, width: Option<usize>) -> String {
    let mut widths = Vec::new();
    for row in field.rows.iter().filter(|row| row.len() > 1) {
        widths.resize(row.len().max(widths.len()), 0);
        for (cell, widest) in row.iter().zip(&mut widths) {
            *widest = cell.0.width().max(*widest);
        }
    }
    let needed =
        FIELD + widths.iter().sum::<usize>() + GUTTER.len() * widths.len().saturating_sub(1);
    for _ in width.unwrap_or(needed)..needed {
        if let Some(widest) = widths.iter_mut().max().filter(|it| **it > NARROWEST) {
            *widest -= 1;
        }
    }
    let margin = " ".repeat(FIELD);
    let mut lead = format!(
        "{}{}",
        BOLD.style(field.label),
        margin.get(field.label.len()..).unwrap_or(" ")
    );
    let mut text = String::new();
    for row in &field.rows {
        if let [only] = &row[..] {
            text += &hanging(&lead, FIELD, only, &(margin.clone() + GUTTER), width);
        } else {
            let cells = row.iter().zip(&widths).filter(|(_, width)| **width > 0);
            let cells: Vec<String> = cells
                .map(|(span, &width)| cell(span, Align::Left, width))
                .collect();
            text += &format!("{lead}{}\n", cells.join(GUTTER).trim_end());
        }
        lead.clone_from(&margin);
    }
    text
}

fn item(item: &Item, width: Option<usize>) -> String {
    let mut text = String::new();
    if !item.shares_heading {
        let [name, tag] = [&item.name, &item.tag].map(|it| painted(it, &it.0));
        text = format!("\n{name}{GUTTER}{tag}\n");
    }
    text += &hanging(GUTTER, GUTTER.len(), &item.text, GUTTER, width);
    let indent = " ".repeat(GUTTER.len() + LABEL);
    for (label, detail) in &item.details {
        let lead = format!("{GUTTER}{}", DIM.style(format!("{label:LABEL$}")));
        text += &match detail {
            Detail::Text(words) | Detail::Link(words, _) => {
                hanging(&lead, indent.len(), &words.into(), &indent, width)
            }
            Detail::Command(line) => format!("{lead}{line}\n"),
        };
    }
    text
}

fn cell(span: &Span, align: Align, width: usize) -> String {
    let text = cut(&span.0, width);
    let padding = " ".repeat(width.saturating_sub(text.width()));
    match align {
        Align::Right => padding + &painted(span, &text),
        Align::Left | Align::Fit | Align::Filter(_) => painted(span, &text) + &padding,
    }
}

fn quoted(line: &Span, width: Option<usize>) -> String {
    let margin = format!("  {} ", DIM.style("│"));
    let lines = match width.filter(|&width| line.0.width() + 4 > width) {
        Some(width) => textwrap::wrap(
            &line.0,
            Options::new(width.saturating_sub(4))
                .subsequent_indent("↪ ")
                .word_splitter(WordSplitter::NoHyphenation),
        ),
        None => vec![Cow::from(&line.0)],
    };
    let row = |text: &Cow<str>| {
        format!("{margin}{}", painted(line, text))
            .trim_end()
            .to_owned()
            + "\n"
    };
    lines.iter().map(row).collect()
}

fn table(columns: &[Column], rows: &[Vec<Span>], width: Option<usize>) -> String {
    let header: Vec<Span> = columns
        .iter()
        .map(|(name, _)| Span(name.to_string(), DIM))
        .collect();
    let rows = || [&header].into_iter().chain(rows);
    let widest = |column: usize| rows().map(|row| row[column].0.width()).max().unwrap_or(0);
    let mut widths: Vec<usize> = (0..columns.len()).map(widest).collect();
    let needed = widths.iter().sum::<usize>() + GUTTER.len() * (columns.len() - 1);
    for _ in width.unwrap_or(needed)..needed {
        // The last column tells most, so it gives way last.
        let share = |&at: &usize| widths[at] * if at + 1 == columns.len() { 1 } else { 2 };
        let may_shrink = |&at: &usize| columns[at].1 == Align::Fit && widths[at] > NARROWEST;
        match (0..columns.len()).filter(may_shrink).max_by_key(share) {
            Some(column) => widths[column] -= 1,
            None => break,
        }
    }
    let line = |row: &Vec<Span>| {
        let cells = row.iter().zip(columns).zip(&widths);
        let cells =
            Vec::from_iter(cells.map(|((span, column), &width)| cell(span, column.1, width)));
        cells.join(GUTTER).trim_end().to_owned() + "\n"
    };
    rows().map(line).collect()
}

/// To so many columns.
pub fn cut(text: &str, width: usize) -> Cow<'_, str> {
    if text.len() <= width || text.width() <= width {
        return text.into();
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used < width
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_characters_are_fitted_by_their_columns() {
        let mut page = Page::default();
        let words = "地图是空白的 ".repeat(20);
        page.table(
            &[("n", Align::Right), ("said", Align::Fit)],
            [vec![1.into(), words.as_str().into()]],
        );
        page.entries(["", "", ""], vec![Entry::continued(&words)]);
        page.quote([words.as_str().into()]);
        let plain = |width| anstream::adapter::strip_str(&page.text(width)).to_string();
        assert_eq!(plain(Some(41)).lines().map(str::width).max(), Some(41));
        assert_eq!(plain(None).lines().count(), 4);
    }
}
