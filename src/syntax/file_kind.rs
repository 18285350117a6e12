//! What a file's name says about its content.

use super::path::{components_backwards, file_name};

#[rustfmt::skip]
const CODE: &[&str] = &[
    "astro", "bash", "bat", "c", "cc", "cjs", "clj", "cmd", "cpp", "cs", "cts", "cxx", "dart", "erl", "ex", "exs",
    "fs", "go", "groovy", "h", "hpp", "hs", "java", "jl", "js", "jsx", "kt", "kts", "lua", "m", "mjs", "ml", "mts",
    "php", "pl", "ps1", "py", "r", "rb", "rs", "scala", "sh", "sol", "sql", "svelte", "swift", "ts", "tsx", "vb",
    "vue", "zig", "zsh",
];
const PROSE: &[&str] = &[
    "adoc", "log", "markdown", "md", "mdc", "mdx", "org", "rst", "tex", "txt",
];
const PROSE_NAMES: &[&str] = &[
    "authors",
    "changelog",
    "license",
    "notes",
    "notice",
    "readme",
    "todo",
];
const FIXTURES: &[&str] = &[
    "csv", "diff", "golden", "ipynb", "jsonl", "patch", "psv", "snap", "tsv",
];
const FIXTURE_FOLDERS: &[&str] = &[
    "__fixtures__",
    "__snapshots__",
    "fixture",
    "fixtures",
    "snapshots",
    "testdata",
];
#[rustfmt::skip]
const GENERATED: &[&str] = &[
    ".cache", ".mypy_cache", ".next", ".pytest_cache", ".ruff_cache", ".venv", ".vite", "__pycache__", "build",
    "coverage", "dist", "node_modules", "target", "venv",
];
#[rustfmt::skip]
const OF_TOOLS: &[&str] = &[
    ".angular", ".build", ".coverage", ".dart_tool", ".docusaurus", ".DS_Store", ".eggs", ".expo", ".gradle",
    ".hypothesis", ".ipynb_checkpoints", ".nox", ".nuxt", ".nyc_output", ".output", ".pnpm-store", ".stack-work",
    ".svelte-kit", ".terraform", ".tox", ".turbo", ".vs", "_build", "_site", "bower_components", "CMakeFiles",
    "coverage.xml", "DerivedData", "desktop.ini", "dist-newstyle", "htmlcov", "next-env.d.ts",
    "playwright-report", "Pods", "storybook-static", "test-results", "Thumbs.db", "zig-out",
];
const OF_TOOLS_AND_PEOPLE: &[&str] = &["build", "coverage", "obj", "out", "target"];
#[rustfmt::skip]
const EXTENSIONS_OF_TOOLS: &[&str] = &[
    "a", "aux", "dll", "dylib", "egg-info", "exe", "gcda", "gcno", "lock", "log", "orig", "pdb", "pyd", "pyo", "rej",
    "so", "tsbuildinfo", "whl",
];
#[rustfmt::skip]
const ASSETS: &[&str] = &["db", "docx", "drawio", "gif", "gz", "ico", "jpeg", "jpg", "mmd", "pdf", "png", "puml", "sqlite", "svg", "webp", "xlsx", "zip"];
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
        let extension = extension(path);
        if is_among(extension, FIXTURES)
            || folders(path).any(|folder| is_among(folder, FIXTURE_FOLDERS))
        {
            Self::Fixture
        } else if is_among(extension, CODE) {
            Self::Code
        } else if is_among(extension, PROSE)
            || extension == "clinerules"
            || is_among(file_name(path), PROSE_NAMES)
        {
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

pub fn extension(path: &str) -> &str {
    file_name(path)
        .rsplit_once('.')
        .map_or("", |(_, extension)| extension)
}

/// `test_a.py`, `a.spec.ts`, `ATest.java`, or code at most two levels below a folder such as `tests`.
pub fn is_test(path: &str) -> bool {
    let has_test_word = |name: &str| {
        name.split(['.', '_', '-'])
            .any(|word| is_among(word, TEST_WORDS))
    };
    let stem = stem(path);
    let is_named_so = has_test_word(file_name(path))
        || ["Test", "Tests", "Spec"]
            .iter()
            .any(|suffix| stem.ends_with(suffix))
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
    components_backwards(path).any(|name| is_among(name, GENERATED))
        || is_among(
            extension(path),
            &["pyc", "o", "class", "bak", "tmp", "pid", "out"],
        )
}

/// Whether nobody would miss the file or folder, since a tool writes it anew.
///
/// This takes in more than `is_generated`: logs, lock files and a system's litter.
pub fn is_made_again(path: &str) -> bool {
    components_backwards(path).any(is_a_tools_name)
}

/// The same, for a path that git has been told to ignore, or knows nothing of.
pub fn is_likely_made_again(path: &str) -> bool {
    components_backwards(path)
        .any(|name| is_a_tools_name(name) || is_among(name, OF_TOOLS_AND_PEOPLE))
}

fn is_a_tools_name(name: &str) -> bool {
    is_generated(name) && !is_among(name, OF_TOOLS_AND_PEOPLE)
        || is_among(name, OF_TOOLS)
        || is_among(extension(name), EXTENSIONS_OF_TOOLS)
        || name.starts_with('.') && name.ends_with("cache")
        || name.contains("-lock.")
}

/// Whether a change to the file can change what the project does: code, markup, styles or configuration.
pub fn is_source(path: &str) -> bool {
    let (name, extension) = (file_name(path), extension(path));
    let lists_dependencies =
        name == "CMakeLists.txt" || name.starts_with("requirements") && extension == "txt";
    !is_generated(path)
        && match FileKind::of(path) {
            _ if lists_dependencies => true,
            FileKind::Code => true,
            FileKind::Other => {
                !is_among(extension, ASSETS)
                    && !name.ends_with("ignore")
                    && !name.ends_with(".example")
                    && (!extension.is_empty() || name.ends_with("file"))
                    && !folders(path).any(|folder| {
                        folder.starts_with(".cline") || folder == ".vscode" || folder == ".git"
                    })
            }
            FileKind::Prose | FileKind::Fixture => false,
        }
}

/// Whether a word of prose is a file's name. `Node.js` and its like are products.
pub fn is_a_known_name(word: &str) -> bool {
    const OTHERS: &[&str] = &[
        "cfg", "conf", "css", "env", "gradle", "html", "ini", "json", "lock", "scss", "toml",
        "xml", "yaml", "yml",
    ];
    let extension = extension(word);
    let is_a_product = extension == "js"
        && word.starts_with(char::is_uppercase)
        && !word.contains('/')
        && word != "App.js";
    !is_a_product
        && [CODE, PROSE, FIXTURES, OTHERS]
            .iter()
            .any(|known| known.contains(&extension))
}

/// A file's name up to its first dot.
pub fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or_default()
}

/// Documents, pictures and records, which nothing can make again.
pub fn is_data(path: &str) -> bool {
    is_among(extension(path), ASSETS)
        || is_among(
            extension(path),
            &["csv", "jsonl", "mp3", "mp4", "parquet", "tsv", "wav"],
        )
}

#[cfg(test)]
mod tests {
    use super::*;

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
