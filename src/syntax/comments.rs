//! Whether an edit changed only comments. Where that is in doubt, it changed code.

use super::file_kind::{extension, is_among};
use super::text::contains_any;
use crate::knowledge::file_kinds::COMMENT_MARKS;

/// Comments that tools obey.
const DIRECTIVES: &[&str] = &[
    "#!",
    "//go:",
    "// +build",
    "@ts-",
    "<reference",
    "@jest-",
    "@vitest-",
    ">>>",
];

pub fn are_all_that_differs(path: &str, old: &str, new: &str) -> bool {
    statements(path, old).eq(statements(path, new))
}

/// The lines that are neither blank nor comments. Indentation is kept, since it may carry meaning.
fn statements<'t>(path: &str, text: &'t str) -> impl Iterator<Item = &'t str> {
    let row = COMMENT_MARKS
        .iter()
        .find(|(_, extensions)| is_among(extension(path), extensions));
    let (mark, block) = match row {
        None => ("//", Some(("/*", "*/"))),
        Some((mark, _)) if extension(path) == "py" => (*mark, Some(("\"\"\"", "\"\"\""))),
        Some((mark, _)) => (*mark, None),
    };
    let (mut previous, mut closer) = (None::<&str>, None);
    text.lines().map(str::trim_end).filter(move |line| {
        let mut rest = line.trim();
        // A Python string is a docstring only at the start, or straight after the head of a block.
        let may_open = row.is_none() || previous.is_none_or(|it| it.ends_with(':'));
        if let Some((start, end)) = block
            && closer.is_none()
            && may_open
            && let Some(inside) = rest.strip_prefix(start)
        {
            (closer, rest) = (Some(end), inside);
        }
        if let Some(end) = closer {
            let after = rest.split_once(end).map(|(_, after)| after.trim());
            if after.is_some() {
                closer = None;
            }
            rest = after.unwrap_or_default();
        }
        let counts = !rest.is_empty() && !rest.starts_with(mark) || contains_any(line, DIRECTIVES);
        if counts {
            previous = Some(line);
        }
        counts
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mark_is_a_comment_only_in_its_own_languages() {
        for (mark, extensions) in COMMENT_MARKS {
            let (path, new) = (format!("a.{}", extensions[0]), format!("{mark} why\nx"));
            assert!(are_all_that_differs(&path, "x", &new), "{path}");
            assert!(!are_all_that_differs("a.c", "x", &new), "{mark}");
        }
    }

    #[test]
    fn what_only_looks_like_a_comment_is_code() {
        for (path, old, new, expected) in [
            ("a.h", "#define MAX 1", "#define MAX 2", false),
            ("a.c", "/* a */ x = 1;", "/* a */ x = 2;", false),
            ("a.c", "* a", "* b", false),
            ("a.go", "x", "//go:build never\nx", false),
            (
                "a.py",
                "q = (\n\"\"\"a\"\"\")",
                "q = (\n\"\"\"b\"\"\")",
                false,
            ),
            ("a.py", "if a:\n  b\nc", "if a:\n  b\n  c", false),
            (
                "a.py",
                "def f():\n  x",
                "def f():\n  \"\"\"Why.\n  So.\"\"\"\n  x",
                true,
            ),
            ("a.js", "x", "/**\n * Why.\n */\nx", true),
        ] {
            assert_eq!(are_all_that_differs(path, old, new), expected, "{new}");
        }
    }
}
