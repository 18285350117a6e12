//! A page as Markdown. It is meant for others to read, so it names no home folder.

use std::path::Path;

use super::{Align, Block, Detail, Entry, Item, Page, Span};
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
            Block::Gap => String::new(),
            Block::Command(label, line) => format!("{label} {}\n", code(line)),
            Block::List(items) => items.iter().map(item).collect(),
            Block::Quote(lines) => lines
                .iter()
                .map(|Span(text, _)| format!("    {}\n", without_homes(text)))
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

fn item(Item { entry, details }: &Item) -> String {
    let (indent, name) = match entry.name.0.trim() {
        "" => ("  ", String::new()),
        name => ("", format!("**{}** ", escape(name))),
    };
    let words = format!("{} {}", entry.value.0.trim(), entry.text.0);
    let detail = |detail: &Detail| match detail {
        Detail::Text("", text) => format!("{indent}  - {}\n", escape(&text.0)),
        Detail::Text(label, text) => format!("{indent}  - {label}: {}\n", escape(&text.0)),
        Detail::Command(label, line) => format!("{indent}  - {label}: {}\n", code(line)),
    };
    format!("{indent}- {name}{}\n", escape(words.trim()))
        + &details.iter().map(detail).collect::<String>()
}

fn without_homes(text: &str) -> String {
    let own = dirs::home_dir();
    personal::without_homes(text, own.as_deref().and_then(Path::to_str))
}

fn code(line: &str) -> String {
    let line = &without_homes(line);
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
    let text = without_homes(text);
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
