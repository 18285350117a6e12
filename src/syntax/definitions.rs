//! What a file defines: functions, types, tests and keys. Told line by line, in no exact grammar.

use foldhash::HashSet;

use super::file_kind::{FileKind, extension, is_among};
use super::source;

#[rustfmt::skip]
const MODIFIERS: &[&str] = &[
    "abstract", "async", "data", "declare", "default", "export", "extern", "final", "inline", "internal", "local",
    "open", "override", "partial", "private", "protected", "pub", "pub(crate)", "pub(super)", "public", "sealed",
    "static", "suspend", "unsafe", "virtual",
];
#[rustfmt::skip]
const KEYWORDS: &[&str] = &[
    "class", "contract", "def", "defp", "enum", "fn", "fun", "func", "function", "function*", "interface", "module",
    "struct", "sub", "trait", "type",
];
/// Words before a bracket that start no method.
#[rustfmt::skip]
const CONTROL: &[&str] = &[
    "await", "catch", "constructor", "else", "for", "foreach", "function", "if", "lock", "match", "new", "return",
    "switch", "synchronized", "try", "using", "when", "while", "with",
];
const TEST_CALLS: [&str; 4] = ["it(", "test(", "it ", "test "];

/// The names, each once, in the order of the file.
pub fn names<'a>(lines: impl Iterator<Item = &'a str>, path: &str) -> Vec<&'a str> {
    let extension = extension(path);
    let name_in: fn(&str) -> Option<&str> = match FileKind::of(path) {
        FileKind::Prose | FileKind::Fixture => return Vec::new(),
        FileKind::Code => in_code,
        _ if is_among(extension, &["htm", "html"]) => in_code,
        _ if is_among(
            extension,
            &[
                "cfg",
                "env",
                "ini",
                "json",
                "properties",
                "toml",
                "yaml",
                "yml",
            ],
        ) =>
        {
            key
        }
        _ => return Vec::new(),
    };
    let mut seen = HashSet::default();
    let names = lines.filter_map(name_in);
    names.filter(|name| seen.insert(*name)).collect()
}

/// The function or class that starts on this line, in a language where a second of that name replaces the first or is an error.
pub fn unique_name<'a>(line: &'a str, path: &str) -> Option<&'a str> {
    let (mut keyword, mut after) = first_word(line);
    while matches!(keyword, "export" | "default" | "async") {
        (keyword, after) = first_word(after);
    }
    let languages = ["cjs", "go", "js", "jsx", "mjs", "php", "py", "ts", "tsx"];
    if !matches!(keyword, "def" | "class" | "function" | "func")
        || !line.trim_end().ends_with([':', '{', '('])
        || !is_among(extension(path), &languages)
    {
        return None;
    }
    identifier(after).filter(|name| !["_", "init"].contains(name))
}

/// The name of the test that starts on this line.
pub fn test(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let is_named_so = |name: &&str| name.starts_with("test") || name.starts_with("Test");
    test_call(line).or_else(|| in_code(line).filter(is_named_so))
}

fn test_call(line: &str) -> Option<&str> {
    let rest = TEST_CALLS.iter().find_map(|call| line.strip_prefix(call))?;
    let quote = rest.chars().next().filter(|c| "'\"`".contains(*c))?;
    Some(rest[1..].split_once(quote)?.0)
}

fn in_code(line: &str) -> Option<&str> {
    let mut rest = line.trim_ascii();
    let (mut first, mut after) = first_word(rest);
    while !after.is_empty() && MODIFIERS.contains(&first) {
        rest = after;
        (first, after) = first_word(rest);
    }
    if KEYWORDS.contains(&first) {
        // Go puts a method's receiver before its name.
        if first == "func" && after.starts_with('(') {
            after = after.split_once(") ")?.1;
        }
        let name = identifier(after.trim_start_matches("self."))?;
        // Prose in a docstring may start with such a word too.
        let follows = after[after.find(name)? + name.len()..].trim_start();
        let is_declared = !follows.starts_with(char::is_alphabetic)
            || ["extends ", "implements ", "struct", "interface", "is "]
                .iter()
                .any(|it| follows.starts_with(it));
        return is_declared.then_some(name);
    }
    if matches!(first, "const" | "let" | "var") {
        let (_, value) = after.split_once("= ")?;
        let is_function = value.starts_with("function")
            || value.starts_with(['(', 'a']) && value.contains(") =>");
        if is_function || line.starts_with("export ") {
            return identifier(after);
        }
        return None;
    }
    test_call(rest).or_else(|| method(rest, rest.len() < line.trim_ascii().len()))
}

fn first_word(line: &str) -> (&str, &str) {
    let space = line.bytes().position(|byte| byte == b' ');
    space.map_or((line, ""), |at| (&line[..at], &line[at + 1..]))
}

/// `name(…) {`, with or without a type before it. After a modifier and a type, the brace may be on the next line.
fn method(line: &str, has_modifier: bool) -> Option<&str> {
    let (before, after) = line.split_once('(')?;
    let has_a_type = before.trim_end().contains(' ')
        && before
            .chars()
            .all(|c| c.is_alphanumeric() || " _<>[],?".contains(c));
    let opens_a_body = line.ends_with('{') || has_modifier && has_a_type && line.ends_with(')');
    let is_signature = after.contains(')') && !after.contains(['"', '\'']) && !after.contains("=>");
    let mut words = before.split_whitespace();
    if !opens_a_body
        || !is_signature
        || after.contains("function")
        || before.contains(['=', '.', '}'])
        || words.any(|word| CONTROL.contains(&word))
    {
        return None;
    }
    identifier(before.trim_end().rsplit([' ', '*', '&', ':']).next()?)
}

fn identifier(text: &str) -> Option<&str> {
    let end = text.find(|c: char| !c.is_alphanumeric() && !"_$".contains(c));
    let name = &text[..end.unwrap_or(text.len())];
    // Every class has its `__init__`, so such a name says nothing of what was kept.
    (!name.is_empty() && !name.starts_with("__")).then_some(name)
}

fn key(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let (key, _) = match line.strip_prefix('"') {
        Some(quoted) => quoted.split_once("\":")?,
        None if source::comment(line).is_some() => return None,
        None => line.split_once([':', '='])?,
    };
    let key = key.trim_end();
    let is_key = line.starts_with('"')
        || key
            .chars()
            .all(|c| c.is_alphanumeric() || "_-.".contains(c));
    (is_key && !key.is_empty()).then_some(key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_what_each_kind_of_file_defines() {
        for (path, text, defined) in [
            (
                "a.py",
                "class A(B):\n  async def b(self):\n  def __init__(self):\n  type of the thing",
                "A b",
            ),
            (
                "a.ts",
                "export const a = 1;\nconst b = async (x) => {\nconst n = 2;\n  c(x): void {\n  if (x) {",
                "a b c",
            ),
            (
                "a.js",
                "export default function A() {\nit('adds', () => {\nuse(function () {",
                "A adds",
            ),
            ("a.go", "func (s *S) Run() {\ntype S struct {", "Run S"),
            (
                "A.java",
                "public static int max(int a) {\n} else if (a) {",
                "max",
            ),
            ("a.rs", "pub(crate) fn a() {\nfor x in y() {", "a"),
            ("a.json", "{\n \"a\": {\n  \"b c\": 1", "a b c"),
            ("a.yml", "# no: 1\nimage: x\n- run this: now", "image"),
            ("a.md", "def a():", ""),
        ] {
            assert_eq!(names(text.lines(), path).join(" "), defined, "{path}");
        }
    }
}
