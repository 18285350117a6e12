//! Which files, and which parts of a file, belong to the tests.

use super::file_kind::{self, FileKind, is_among};
use super::{path, pattern};

const FOLDERS: &[&str] = &[
    "__fixtures__",
    "__mocks__",
    "__snapshots__",
    "__tests__",
    "e2e",
    "fixtures",
    "spec",
    "t",
    "test",
    "testdata",
    "tests",
];

/// A test, or a fixture, a snapshot or a helper that lies with the tests.
pub fn is_a_test_or_its_data(name: &str) -> bool {
    let mut folders = path::components_backwards(name).skip(1);
    let is_about_them = FileKind::of(name) == FileKind::Prose
        && file_kind::stem(name).eq_ignore_ascii_case("readme");
    file_kind::is_test(name)
        || file_kind::extension(name) == "snap"
        || folders.any(|it| is_among(it, FOLDERS)) && !is_about_them
}

pub fn is_a_test_setting(name: &str) -> bool {
    let settings = pattern!(
        r"^(?:conftest\.py|pytest\.ini|tox\.ini|noxfile\.py|\.mocharc.*|\.rspec|phpunit\.xml.*|nextest\.toml",
        r"|(?:jest|vitest|karma|playwright|cypress|ava)\.(?:conf|config|setup)\..*)$",
    );
    settings.is_match(path::file_name(name))
}

/// For a line of a manifest or a Makefile.
pub fn names_a_test_run(line: &str) -> bool {
    pattern!(r#"^"test[\w:-]*":|\b(?:addopts|testpaths|pytest|unittest|jest|vitest|mocha|rspec|ctest|(?:go|cargo|npm) test)\b(?:$|[ .]|\s*=\s*["'\[])"#).is_match(line)
}

/// A Rust file's code, and the module of tests that ends it. That is empty if there is none.
pub fn split_rust(text: &str) -> (&str, &str) {
    let Some(start) =
        pattern!(r"(?m)^#\[cfg\(test\)\]\s*(?:#\[.*\]\s*)*(?:pub )?mod \w+ \{").find(text)
    else {
        return (text, "");
    };
    let module = &text[start.start()..];
    let closes_at_the_end = module
        .find("\n}")
        .is_some_and(|at| module[at + 2..].trim().is_empty());
    if closes_at_the_end {
        text.split_at(start.start())
    } else {
        (text, "")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rust_file_is_split_only_where_its_tests_end_it() {
        let tests = "#[cfg(test)]\nmod tests {\n    fn a() {\n    }\n}\n";
        assert_eq!(
            split_rust(&format!("fn f() {{}}\n{tests}")),
            ("fn f() {}\n", tests)
        );
        assert_eq!(split_rust(&format!("{tests}fn f() {{}}\n")).1, "");
    }
}
