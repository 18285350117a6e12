//! A change cut in two, code and tests, so that either can be put back alone.

use crate::change::{Author, FileChange};
use crate::syntax::file_kind::{self, FileKind};
use crate::syntax::lines::Difference;
use crate::syntax::test_files::{
    is_a_test_or_its_data, is_a_test_setting, names_a_test_run, split_rust,
};
use crate::workspace::{ProjectPath, Provenance, State};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Age {
    Old,
    New,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tree {
    pub code: Age,
    pub tests: Age,
}

impl Tree {
    pub const AFTER: Self = Self {
        code: Age::New,
        tests: Age::New,
    };
    pub const OLD_TESTS: Self = Self {
        code: Age::New,
        tests: Age::Old,
    };
    pub const OLD_CODE: Self = Self {
        code: Age::Old,
        tests: Age::New,
    };
    pub const BEFORE: Self = Self {
        code: Age::Old,
        tests: Age::Old,
    };
}

#[derive(Default)]
pub struct Parts {
    files: Vec<File>,
    /// Those whose code and tests could not be told apart. They count as code.
    pub mixed: Vec<ProjectPath>,
    /// Those that the run changed, or may have, and whose earlier text is not known.
    pub not_put_back: Vec<ProjectPath>,
}

struct File {
    path: ProjectPath,
    old: State,
    new: State,
    side: Side,
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Code,
    Tests,
    /// A Rust file whose code and module of tests both changed.
    Both,
}

impl Parts {
    pub fn of(changes: &[FileChange]) -> Self {
        let mut parts = Self::default();
        for change in changes.iter().filter(|it| it.author != Author::Other) {
            let name = change.path.text();
            let is_known = change.author == Author::Run
                && !change.is_entangled()
                && !matches!(change.before, State::Unknown(_));
            let matters =
                !change.is_ignored && (file_kind::is_source(&name) || is_a_test_or_its_data(&name));
            if matters && (!is_known || change.is_in_doubt()) {
                parts.not_put_back.push(change.path.clone());
            }
            if is_known && !change.is_a_new_cache() {
                parts.add(change);
            }
        }
        parts
    }

    fn add(&mut self, change: &FileChange) {
        let name = change.path.text();
        let [old, new] = [&change.before, &change.after].map(text_of);
        let side = if is_a_test_or_its_data(&name) || is_a_test_setting(&name) {
            Side::Tests
        } else if file_kind::extension(&name) == "rs" {
            let ((old_code, old_tests), (new_code, new_tests)) =
                (split_rust(&old), split_rust(&new));
            let difference = Difference::between(old_code, new_code);
            let mut lines = difference.added.iter().chain(&difference.removed);
            if lines.any(|it| {
                it.starts_with("#[test]")
                    || it
                        .trim_start_matches(['/', '!', ' '])
                        .starts_with("assert_eq!")
            }) {
                self.mixed.push(change.path.clone());
            }
            match (
                old_code.trim_end() == new_code.trim_end(),
                old_tests == new_tests,
            ) {
                (_, true) => Side::Code,
                (true, false) => Side::Tests,
                (false, false) => Side::Both,
            }
        } else if FileKind::of(&name) == FileKind::Other && change.before.version().is_some() {
            self.side_of_a_manifest(&change.path, &old, &new)
        } else {
            Side::Code
        };
        self.files.push(File {
            path: change.path.clone(),
            old: change.before.clone(),
            new: change.after.clone(),
            side,
        });
    }

    /// It may hold the test command, beside what the code needs.
    fn side_of_a_manifest(&mut self, path: &ProjectPath, old: &str, new: &str) -> Side {
        let Difference { removed, added } = Difference::between(old, new);
        let lines = [removed, added].concat();
        match lines.iter().filter(|it| names_a_test_run(it)).count() {
            0 => Side::Code,
            all if all == lines.len() => Side::Tests,
            _ => {
                self.mixed.push(path.clone());
                Side::Code
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// The one name for trees that hold the same files.
    pub fn simplest(&self, mut tree: Tree) -> Tree {
        if self.files.iter().all(|it| it.side == Side::Tests) {
            tree.code = Age::New;
        }
        if self.tests().next().is_none() {
            tree.tests = Age::New;
        }
        tree
    }

    fn tests(&self) -> impl Iterator<Item = &File> {
        self.files.iter().filter(|it| it.side != Side::Code)
    }

    /// A file of tests that is merely new cannot make an old test pass.
    pub fn may_have_eased_a_test(&self) -> bool {
        self.tests()
            .any(|it| !it.old.is_missing() || is_a_test_setting(&it.path.text()))
    }

    /// What must be written over the workspace's files to make this tree.
    pub fn put_back(&self, tree: Tree) -> Vec<(&ProjectPath, State)> {
        let mut files = Vec::new();
        for file in &self.files {
            let state = match (file.side, tree.code, tree.tests) {
                (_, Age::Old, Age::Old)
                | (Side::Code, Age::Old, _)
                | (Side::Tests, _, Age::Old) => file.old.clone(),
                (Side::Both, Age::Old, Age::New) => joined(&file.old, &file.new),
                (Side::Both, Age::New, Age::Old) => joined(&file.new, &file.old),
                _ => continue,
            };
            files.push((&file.path, state));
        }
        files
    }

    pub fn code(&self) -> impl Iterator<Item = &ProjectPath> {
        let code = self
            .files
            .iter()
            .filter(|it| it.side != Side::Tests && FileKind::of(&it.path.text()) == FileKind::Code);
        code.map(|it| &it.path)
    }

    /// Each file that held tests, with its old and its new text.
    pub fn changed_tests(&self) -> Vec<(ProjectPath, String, String)> {
        let mut all = Vec::new();
        for file in self.tests().filter(|it| !it.old.is_missing()) {
            let [mut old, mut new] = [&file.old, &file.new].map(text_of);
            if file.side == Side::Both {
                (old, new) = (split_rust(&old).1.into(), split_rust(&new).1.into());
            }
            all.push((file.path.clone(), old, new));
        }
        all
    }
}

fn text_of(state: &State) -> String {
    state.lossy_text().unwrap_or_default()
}

/// The code of one version of a Rust file, over the tests of another.
fn joined(code: &State, tests: &State) -> State {
    let Some(version) = code.version() else {
        return code.clone();
    };
    let text = [split_rust(&text_of(code)).0, split_rust(&text_of(tests)).1].concat();
    State::of_bytes(text.into(), version.mode, Provenance::Merge)
}
