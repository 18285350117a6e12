//! What a path says about a file. A new kind of file is one row, or one word in a row.

use self::Class::*;
use self::Part::*;

pub struct Row {
    pub class: Class,
    pub part: Part,
    /// In any case.
    pub words: &'static [&'static str],
    #[cfg_attr(not(test), expect(dead_code))]
    pub sample: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Code,
    Prose,
    /// Data for tests, which may quote anything.
    Fixture,
    /// Markup, styles and configuration.
    Settings,
    /// Documents, pictures and databases.
    Asset,
    /// Recordings and tables.
    Record,
    /// A build or a package manager writes it, and writes it again.
    Generated,
    /// Logs, lock files and the litter of tools and systems, which nobody would miss.
    Litter,
    /// Tools write folders of this name, and so do people.
    MaybeGenerated,
}

/// Where in a path a row's words are looked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Extension,
    Name,
    Folder,
    NameOrFolder,
}

#[rustfmt::skip]
const fn row(class: Class, part: Part, sample: &'static str, words: &'static [&'static str]) -> Row {
    Row { class, part, words, sample }
}

#[rustfmt::skip]
pub const FILE_KINDS: &[Row] = &[
    row(Code, Extension, "a.c", &["c", "cc", "cpp", "cs", "cxx", "fs", "go", "h", "hpp", "m", "rs", "swift", "vb", "zig"]),
    row(Code, Extension, "a.TS", &["astro", "cjs", "cts", "dart", "js", "jsx", "mjs", "mts", "svelte", "ts", "tsx", "vue"]),
    row(Code, Extension, "a.kt", &["clj", "erl", "ex", "exs", "groovy", "hs", "java", "kt", "kts", "ml", "scala", "sol", "sql"]),
    row(Code, Extension, "a.py", &["bash", "bat", "cmd", "jl", "lua", "php", "pl", "pm", "t", "bats", "ps1", "py", "r", "rb", "sh", "zsh"]),
    row(Prose, Extension, "a.md", &["adoc", "clinerules", "log", "markdown", "md", "mdc", "mdx", "org", "rst", "tex", "txt"]),
    row(Prose, Name, "a/README", &["authors", "changelog", "license", "notes", "notice", "readme", "todo"]),
    row(Fixture, Extension, "a.snap", &["csv", "diff", "golden", "ipynb", "jsonl", "patch", "psv", "snap", "tsv"]),
    row(Fixture, Folder, "testdata/a.go", &["__fixtures__", "__snapshots__", "fixture", "fixtures", "snapshots", "testdata"]),
    row(Settings, Extension, "a.toml", &["cfg", "conf", "css", "env", "gradle", "html", "ini", "json", "lock", "scss", "toml", "xml", "yaml", "yml"]),
    row(Asset, Extension, "a.png", &["db", "docx", "drawio", "gif", "gz", "ico", "jpeg", "jpg", "mmd", "pdf", "png", "puml", "sqlite", "svg", "webp", "xlsx", "zip"]),
    row(Record, Extension, "a.wav", &["csv", "jsonl", "mp3", "mp4", "parquet", "tsv", "wav"]),
    row(Generated, Extension, "a.pyc", &["bak", "class", "o", "out", "pid", "pyc", "tmp"]),
    row(Generated, NameOrFolder, ".venv/a.py", &[".cache", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".venv", "__pycache__", "venv"]),
    row(Generated, NameOrFolder, "dist", &[".next", ".vite", "build", "coverage", "dist", "node_modules", "target"]),
    row(MaybeGenerated, NameOrFolder, "out/a", &["build", "coverage", "obj", "out", "target"]),
    row(Litter, Extension, "a.so", &["a", "aux", "dll", "dylib", "egg-info", "exe", "gcda", "gcno", "lock", "log", "orig", "pdb", "pyd", "pyo", "rej", "so", "tsbuildinfo", "whl"]),
    row(Litter, NameOrFolder, "a/.DS_Store", &[".DS_Store", ".vs", "desktop.ini", "Thumbs.db"]),
    row(Litter, NameOrFolder, ".tox/a", &[".coverage", ".eggs", ".hypothesis", ".ipynb_checkpoints", ".nox", ".tox", "coverage.xml", "htmlcov"]),
    row(Litter, NameOrFolder, ".nuxt/a", &[".angular", ".docusaurus", ".expo", ".nuxt", ".nyc_output", ".output", ".pnpm-store", ".svelte-kit", ".turbo"]),
    row(Litter, NameOrFolder, "_site/a", &["_site", "bower_components", "next-env.d.ts", "playwright-report", "storybook-static", "test-results"]),
    row(Litter, NameOrFolder, "Pods/a", &[".build", ".dart_tool", ".gradle", ".stack-work", ".terraform", "_build", "CMakeFiles", "DerivedData", "dist-newstyle", "Pods", "zig-out"]),
];

/// What starts a comment that runs to the end of its line, by extension. Any other code has `//` and `/* */`.
#[rustfmt::skip]
pub const COMMENT_MARKS: &[(&str, &[&str])] = &[
    ("#", &["bash", "bats", "ex", "exs", "jl", "pl", "pm", "ps1", "py", "r", "rb", "sh", "t", "zsh"]),
    ("--", &["hs", "lua", "sql"]),
    (";", &["clj"]),
    ("%", &["erl"]),
    ("'", &["vb"]),
    ("::", &["bat", "cmd"]),
];
