//! Lines of source code, in no language in particular.

const COMMENT_OPENERS: [&str; 9] = ["{/*", "<!--", "/*", "//", "(*", "-- ", "#", "; ", "% "];

/// The words of a line that is nothing but a comment.
pub fn comment(line: &str) -> Option<&str> {
    let line = line.trim();
    if line.starts_with(char::is_alphanumeric) || line.starts_with("#[") {
        return None;
    }
    let inside = COMMENT_OPENERS
        .iter()
        .find_map(|opener| line.strip_prefix(opener))?;
    let inside = ["*/}", "-->", "*/", "*)"]
        .iter()
        .find_map(|end| inside.strip_suffix(end))
        .unwrap_or(inside);
    Some(inside.trim_matches(['/', '*', '#', ' ', '\t']))
}

/// The trimmed lines that are neither blank nor comments.
pub fn code_lines(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && comment(line).is_none())
}

/// The number and the text of a line as a read shows it: `12 | text`.
pub fn numbered(line: &str) -> Option<(u64, &str)> {
    let line = line.trim_start();
    let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = line[..line.len() - rest.len()].parse().ok()?;
    let text = rest.strip_prefix(" |")?;
    Some((
        number,
        text.strip_prefix(' ').or(text.is_empty().then_some(""))?,
    ))
}

/// Whether `before`, the text ahead of some line, leaves a multi-line string, heredoc or block comment open.
pub fn ends_inside_literal(before: &str) -> bool {
    let opens_last = |open: &str, close: &str| before.rfind(open) > before.rfind(close);
    ["\"\"\"", "'''", "`"]
        .iter()
        .any(|quote| before.matches(quote).count() % 2 == 1)
        || before.lines().any(|line| line.trim_end().ends_with("\"\\"))
        || [
            ("/*", "*/"),
            ("<!--", "-->"),
            ("r#\"", "\"#"),
            ("R\"(", ")\""),
        ]
        .iter()
        .any(|(a, b)| opens_last(a, b))
        || super::pattern!(r#"(?m)<<[-~<]?['"]?[A-Z_]{2,}['"]?|@['"]$|:\s*[|>][-+]?$"#)
            .is_match(before)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_comments_of_many_languages() {
        for line in [
            "// hi",
            "  # hi",
            "/** hi */",
            "{/* hi */}",
            "<!-- hi -->",
            "-- hi",
        ] {
            assert_eq!(comment(line), Some("hi"), "{line}");
        }
        assert_eq!(["x // hi", "#[ignore]", "--flag"].map(comment), [None; 3]);
    }

    #[test]
    fn reads_a_line_number_prefix() {
        assert_eq!(
            [" 9 |   x", "10 |", "1 || x", "a | b"].map(numbered),
            [Some((9, "  x")), Some((10, "")), None, None]
        );
    }
}
