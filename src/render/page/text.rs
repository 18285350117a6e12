//! A page as coloured text, fitted to a terminal or left whole for a pipe.

use std::borrow::Cow;

use textwrap::{Options, WordSplitter};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{Align, Block, Column, Detail, Entry, Item, Page, Span};
use crate::render::{BOLD, DIM};

/// The width of an entry's name. The Python tool's is the same.
const NAME: usize = 15;
/// The width of a detail's label, with the space after it.
const LABEL: usize = 5;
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
            Block::Gap => "\n".into(),
            Block::Command(label, line) => format!("{} {line}\n", DIM.style(label)),
            Block::List(items) => items.iter().map(|it| item(it, width)).collect(),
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

fn item(item: &Item, width: Option<usize>) -> String {
    let margin = " ".repeat(NAME + 1);
    let lead = |label: &str| format!("{margin}{}", DIM.style(format!("{label:LABEL$}")));
    let detail = |detail: &Detail| match detail {
        Detail::Text("", text) => hanging(&margin, margin.len(), text, &margin, width),
        Detail::Text(label, text) => {
            let indent = " ".repeat(margin.len() + LABEL);
            hanging(&lead(label), indent.len(), text, &indent, width)
        }
        Detail::Command(label, line) => format!("{}{line}\n", lead(label)),
    };
    entry(&item.entry, width) + &item.details.iter().map(detail).collect::<String>()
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
    let cell = |((span, (_, align)), &width): ((&Span, &Column), &usize)| {
        let text = cut(&span.0, width);
        let padding = " ".repeat(width.saturating_sub(text.width()));
        match align {
            Align::Right => padding + &painted(span, &text),
            Align::Left | Align::Fit | Align::Filter(_) => painted(span, &text) + &padding,
        }
    };
    let line = |row: &Vec<Span>| {
        let cells: Vec<String> = row.iter().zip(columns).zip(&widths).map(cell).collect();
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
