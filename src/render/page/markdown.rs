//! A page as Markdown. It is meant for others to read, so it names no home folder and no e-mail address.

use std::path::Path;

use super::{Align, Block, Detail, Entry, Field, Item, Page, Span};
use crate::privacy::personal;
use crate::syntax::text::{fence_for, tail};

impl Page {
    pub fn markdown(&self) -> String {
        let block = |(position, block): (usize, &Block)| match block {
            Block::Heading(text) => {
                let level = if position > 0 { "###" } else { "##" };
                format!("{level} {}\n", escape(text.trim_matches(['=', ' ', ':'])))
            }
            Block::Line(Span(text, _)) => format!("{}\n", escape(text.trim_start())),
            Block::Banner(Span(text, _)) => format!("**{}**\n", escape(text)),
            Block::Gap => String::new(),
            Block::Command(label, line) => format!("{} {}\n", label.trim(), code(line)),
            Block::Fields(fields) => fields.iter().map(field).collect(),
            Block::Items(items) => items.iter().map(item).collect(),
            Block::Quote(lines) => lines
                .iter()
                .map(|Span(text, _)| format!("    {}\n", impersonal(text)))
                .collect(),
            Block::Table(columns, rows) => {
                let rows = rows
                    .iter()
                    .map(|cells| cells.iter().map(|cell| &*cell.0).collect());
                table(columns, rows)
            }
            Block::Entries(names, entries) => {
                let columns = names.map(|name| (name, Align::Left));
                table(&columns, entries.iter().map(Entry::cells))
            }
        };
        let blocks = self
            .0
            .iter()
            .enumerate()
            .map(block)
            .filter(|text| !text.is_empty());
        blocks.collect::<Vec<_>>().join("\n")
    }
}

impl Entry {
    fn cells(&self) -> Vec<&str> {
        vec![&self.name.0, &self.value.0, &self.text.0]
    }
}

fn field(Field { label, rows }: &Field) -> String {
    let mut lines = Vec::new();
    for row in rows {
        let cells = row
            .iter()
            .map(|cell| cell.0.trim())
            .filter(|it| !it.is_empty());
        lines.push(escape(&Vec::from_iter(cells).join(" · ")));
    }
    match &lines[..] {
        [only] => format!("- **{label}** {only}\n"),
        _ => format!("- **{label}**\n  - {}\n", lines.join("\n  - ")),
    }
}

fn item(item: &Item) -> String {
    let tag = item.tag.0.split_whitespace().collect::<Vec<_>>().join(" ");
    let [name, tag, text] = [item.name.0.trim(), &tag, &item.text.0].map(escape);
    let mut lines = format!("- **{name}** ({tag}) {text}\n");
    for (label, detail) in &item.details {
        let detail = match detail {
            Detail::Text(words) | Detail::Link(words, _) => escape(words),
            Detail::Command(line) => code(line),
        };
        lines += &format!("  - {label}: {detail}\n");
    }
    lines
}

fn impersonal(text: &str) -> String {
    let own = dirs::home_dir();
    let mut text = personal::without_homes(text, own.as_deref().and_then(Path::to_str));
    while let Some(address) = first_address(&text) {
        text.replace_range(address, "(e-mail address)");
    }
    text
}

fn first_address(text: &str) -> Option<std::ops::Range<usize>> {
    personal::email_addresses(text).next()
}

fn code(line: &str) -> String {
    let line = &impersonal(line);
    match fence_for(line, 1).as_str() {
        "`" => format!("`{line}`"),
        fence => format!("{fence} {line} {fence}"),
    }
}

fn table<'a>(columns: &[(&str, Align)], rows: impl Iterator<Item = Vec<&'a str>>) -> String {
    let row = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let header = row(columns.iter().map(|(name, _)| escape(name)).collect());
    let rule = |(_, align): &(_, Align)| if *align == Align::Right { "--:" } else { "---" }.into();
    let cell = |text: &str| escape(&text.trim().replace("  ", " "));
    let body = rows.map(|cells| row(cells.into_iter().map(cell).collect()));
    [header, row(columns.iter().map(rule).collect())]
        .into_iter()
        .chain(body)
        .collect()
}

/// Text that stays text: no markup, HTML, cell border, link, mention or issue reference.
fn escape(text: &str) -> String {
    const ZERO_WIDTH_SPACE: &str = "&#8203;";
    let text = impersonal(text);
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
            '-' if tail(before, 2).eq_ignore_ascii_case("GH")
                && after.starts_with(char::is_numeric) =>
            {
                out += &format!("-{ZERO_WIDTH_SPACE}")
            }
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
    fn markdown_names_no_issue_and_no_home() {
        assert_eq!(escape("GH-12, gh-pages"), "GH-&#8203;12, gh-pages");
        assert_eq!(escape("in /Users/ann/shop"), r"in \~/shop");
        assert_eq!(escape("ask ann@corp.io."), "ask (e-mail address).");
        assert_eq!(code("cat /home/ann/a"), "`cat ~/a`");
    }

    #[test]
    fn columns_line_up_by_characters() {
        let mut page = Page::default();
        page.table(
            &[("a", Align::Left), ("b", Align::Right)],
            [vec!["ää".into(), 100.into()]],
        );
        assert_eq!(
            anstream::adapter::strip_str(&page.text(None)).to_string(),
            "a     b\nää  100\n"
        );
    }
}
