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

/// A line's letters and digits, which a formatter leaves alone.
pub fn alphanumerics_only(line: &str) -> String {
    let mut alphanumerics_only = line.to_owned();
    alphanumerics_only.retain(char::is_alphanumeric);
    alphanumerics_only
}

fn is_in_a_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub fn holds_word(text: &str, word: &str) -> bool {
    !word.is_empty()
        && text.match_indices(word).any(|(at, _)| {
            !text[..at].ends_with(is_in_a_name)
                && !text[at + word.len()..].starts_with(is_in_a_name)
        })
}

/// Whether code calls or renders the name. In its own file, a call on some other object is none.
pub fn calls(text: &str, name: &str, is_own_file: bool) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), name).any(|at| {
        let (before, after) = (&text[..at], &text[at + name.len()..]);
        let line = &before[before.rfind('\n').map_or(0, |it| it + 1)..];
        let is_on_another =
            before.ends_with('.') && !before.ends_with("this.") && !before.ends_with("self.");
        let is_used =
            after.starts_with('(') || before.ends_with('<') && !after.starts_with(is_in_a_name);
        is_used
            && !before.ends_with(is_in_a_name)
            && comment(line).is_none()
            && !(is_own_file && is_on_another)
    })
}

/// Whether the line may take the name from a file with this stem. A quoted source with no slash is a package.
pub fn imports(line: &str, name: &str, stem: &str) -> bool {
    let takes_it = holds_word(line, name)
        || line.starts_with("} from ")
        || line.contains(" * as ")
        || line.contains("require(");
    is_an_import(line)
        && takes_it
        && holds_word(line, stem)
        && (line.contains('/') || !line.contains(['"', '\'']))
}

fn is_an_import(line: &str) -> bool {
    [
        "import ", "from ", "} from ", "use ", "pub use ", "export {", "export *",
    ]
    .iter()
    .any(|start| line.starts_with(start))
        || line.contains("require(")
}

/// The names that a file imports, or binds to any value.
pub fn bound_names(text: &str) -> impl Iterator<Item = &str> {
    let binding = |line| match line {
        _ if is_an_import(line) || !str::contains(line, [' ', '(']) => Some(line),
        _ => Some(str::split_once(line, '=')?.0).filter(|it| !it.contains('(')),
    };
    code_lines(text)
        .filter_map(binding)
        .flat_map(|it| it.split(|c: char| !is_in_a_name(c)))
}

/// The strings and the numbers on a line, without their quotes.
pub fn literals(line: &str) -> impl Iterator<Item = &str> {
    let found = super::pattern!(r#""([^"]+)"|'([^']+)'|\b(\d[\d.]*)\b"#).captures_iter(line);
    found.filter_map(|groups| Some(groups.iter().skip(1).flatten().next()?.as_str()))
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
