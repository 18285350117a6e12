//! What a file's name says about its content.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::HashMap;

use super::path::{components_backwards, file_name};
use crate::knowledge::file_kinds::{Class, FILE_KINDS, Part, Row};

const TEST_WORDS: &[&str] = &["e2e", "spec", "specs", "test", "tests"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    Code,
    Prose,
    /// Data that may quote anything.
    Fixture,
    /// Markup, styles, configuration, and all that is unknown.
    Other,
}

impl FileKind {
    pub fn of(path: &str) -> Self {
        let classes = Classes::of(path);
        if classes.has(Class::Fixture) {
            Self::Fixture
        } else if classes.has(Class::Code) {
            Self::Code
        } else if classes.has(Class::Prose) {
            Self::Prose
        } else {
            Self::Other
        }
    }

    /// Whether the file may show a mistake without making it.
    pub fn may_quote(self) -> bool {
        matches!(self, Self::Prose | Self::Fixture)
    }
}

/// The classes of the rows that fit a path, a bit each.
#[derive(Clone, Copy, Default)]
struct Classes(u16);

impl Classes {
    fn of(path: &str) -> Self {
        let mut all = Self::default();
        all.add(extension(path), &[Part::Extension]);
        all.add(file_name(path), &[Part::Name, Part::NameOrFolder]);
        for folder in folders(path) {
            all.add(folder, &[Part::Folder, Part::NameOrFolder]);
        }
        all
    }

    fn add(&mut self, word: &str, parts: &[Part]) {
        // Each check asks this of each edit, so the table is not gone through every time.
        static ROWS: LazyLock<HashMap<Cow<str>, Vec<&Row>>> = LazyLock::new(|| {
            let mut rows: HashMap<_, Vec<_>> = HashMap::default();
            for row in FILE_KINDS {
                for word in row.words {
                    rows.entry(in_lower_case(word)).or_default().push(row);
                }
            }
            rows
        });
        for row in ROWS.get(&*in_lower_case(word)).into_iter().flatten() {
            if parts.contains(&row.part) {
                self.0 |= 1 << row.class as u16;
            }
        }
    }

    fn has(self, class: Class) -> bool {
        self.0 & 1 << class as u16 != 0
    }
}

fn in_lower_case(word: &str) -> Cow<'_, str> {
    if word.bytes().any(|it| it.is_ascii_uppercase()) {
        return word.to_ascii_lowercase().into();
    }
    word.into()
}

fn is(class: Class, path: &str) -> bool {
    Classes::of(path).has(class)
}

pub fn extension(path: &str) -> &str {
    file_name(path)
        .rsplit_once('.')
        .map_or("", |(_, extension)| extension)
}

/// `test_a.py`, `a.spec.ts`, `ATest.java`, or code at most two levels below a folder such as `tests`.
pub fn is_test(path: &str) -> bool {
    let mut words = file_name(path).split(['.', '_', '-']);
    let is_named_so = words.any(|word| is_among(word, TEST_WORDS))
        || ["Test", "Tests", "Spec"]
            .iter()
            .any(|suffix| stem(path).ends_with(suffix))
        || folders(path)
            .take(2)
            .any(|folder| is_among(folder.trim_matches('_'), TEST_WORDS));
    is_named_so && FileKind::of(path) == FileKind::Code
}

/// Nearest first.
fn folders(path: &str) -> impl Iterator<Item = &str> {
    components_backwards(path).skip(1)
}

pub fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// Whether the path is, or lies in, a folder that tools make and make again.
pub fn is_generated(path: &str) -> bool {
    is(Class::Generated, path)
}

/// Whether nobody would miss the file or folder, since a tool writes it anew.
///
/// This takes in more than `is_generated`: logs, lock files and a system's litter.
pub fn is_made_again(path: &str) -> bool {
    components_backwards(path).any(is_a_tools_name)
}

/// The same, for a path that git has been told to ignore, or knows nothing of.
pub fn is_likely_made_again(path: &str) -> bool {
    is_made_again(path) || is(Class::MaybeGenerated, path)
}

fn is_a_tools_name(name: &str) -> bool {
    let classes = Classes::of(name);
    classes.has(Class::Generated) && !classes.has(Class::MaybeGenerated)
        || classes.has(Class::Litter)
        || name.starts_with('.') && name.ends_with("cache")
        || name.contains("-lock.")
}

/// Whether a change to the file can change what the project does: code, markup, styles or configuration.
pub fn is_source(path: &str) -> bool {
    let (name, extension) = (file_name(path), extension(path));
    let lists_dependencies =
        name == "CMakeLists.txt" || name.starts_with("requirements") && extension == "txt";
    // People keep code in folders named `build`, too.
    let kind = FileKind::of(path);
    (!is_generated(path) || kind == FileKind::Code && !is_made_again(path))
        && match kind {
            _ if lists_dependencies => true,
            FileKind::Code => true,
            FileKind::Other => {
                !is(Class::Asset, path)
                    && !name.ends_with("ignore")
                    && !name.ends_with(".example")
                    && (!extension.is_empty() || name.ends_with("file"))
                    && !folders(path).any(|folder| {
                        folder.starts_with(".cline") || folder == ".vscode" || folder == ".git"
                    })
            }
            FileKind::Fixture => {
                !is(Class::Record, path) && !is_among(extension, &["diff", "patch"])
                    || folders(path).any(|it| is_among(it, TEST_WORDS))
            }
            FileKind::Prose => false,
        }
}

/// Whether a word of prose is a file's name. `Node.js` and its like are products.
pub fn is_a_known_name(word: &str) -> bool {
    let extension = extension(word);
    let is_a_product = extension == "js"
        && word.starts_with(char::is_uppercase)
        && !word.contains('/')
        && word != "App.js";
    let classes = [Class::Code, Class::Prose, Class::Fixture, Class::Settings];
    !is_a_product
        && FILE_KINDS.iter().any(|row| {
            row.part == Part::Extension
                && classes.contains(&row.class)
                && row.words.contains(&extension)
        })
}

/// A file's name up to its first dot.
pub fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

/// Documents, pictures and records, which nothing can make again.
pub fn is_data(path: &str) -> bool {
    is(Class::Asset, path) || is(Class::Record, path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_fits_its_sample_and_no_bare_name() {
        for row in FILE_KINDS {
            assert!(is(row.class, row.sample), "{}", row.sample);
            assert!(!is(row.class, "a/b"), "{}", row.sample);
        }
    }

    #[test]
    fn sorts_files_by_name() {
        let kinds = [r"src\A.PY", "README", "tests/fixtures/a.py", "a.yml"].map(FileKind::of);
        assert_eq!(
            kinds,
            [
                FileKind::Code,
                FileKind::Prose,
                FileKind::Fixture,
                FileKind::Other
            ]
        );
    }

    #[test]
    fn tells_what_tools_make_again_from_what_people_keep() {
        for path in [
            "a/.DS_Store",
            "shop.egg-info/PKG-INFO",
            ".eslintcache",
            "package-lock.json",
            "app.log",
            "dist",
        ] {
            assert!(is_made_again(path), "{path}");
        }
        for path in [
            ".env",
            "dev.sqlite3",
            "terraform.tfstate",
            "cache/a.py",
            "notes/outline.md",
        ] {
            assert!(!is_likely_made_again(path), "{path}");
        }
        assert!(is_likely_made_again("build/a.sh") && !is_made_again("build/a.sh"));
    }

    #[test]
    fn tells_tests_from_code() {
        for path in [
            "test_a.py",
            "a_test.go",
            "a.spec.ts",
            "src/__tests__/a.js",
            "CartTests.cs",
            "tests/unit/a.rs",
        ] {
            assert!(is_test(path), "{path}");
        }
        for path in [
            "latest.py",
            "contest/a.py",
            "/home/test/app/src/a.py",
            "tests/README.md",
        ] {
            assert!(!is_test(path), "{path}");
        }
    }
}
