//! File identity: two spellings of a path are one file.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::{Trajectory, moves};
use crate::syntax::path::{self, Style};
use crate::syntax::text::head;

#[derive(Debug)]
pub struct File {
    /// As the model wrote it.
    pub spelling: String,
    pub id: FileId,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(usize);

#[derive(Default)]
pub struct Files {
    /// The normal path of each file in a run.
    paths: Numbered,
    /// How each was first written.
    spellings: Vec<String>,
}

impl File {
    /// The id is settled by [`Trajectory::identify_files`], once all paths and the workspace are known.
    pub fn new(spelling: impl Into<String>) -> Self {
        Self {
            spelling: spelling.into(),
            id: FileId::default(),
        }
    }
}

impl FileId {
    pub fn number(self) -> impl std::fmt::Display {
        self.0
    }
}

impl Files {
    pub fn path(&self, id: FileId) -> &str {
        &self.paths[id.0]
    }

    /// As it was first written.
    pub fn spelling(&self, id: FileId) -> &str {
        &self.spellings[id.0]
    }

    /// Those with this name, in any folder and any case.
    pub fn named(&self, name: &str) -> impl Iterator<Item = FileId> {
        self.iter()
            .filter(move |(_, it)| path::file_name(it).eq_ignore_ascii_case(name))
            .map(|(id, _)| id)
    }

    pub(super) fn add(&mut self, path: String, spelling: String) -> FileId {
        let (id, is_new) = self.paths.insert_full(path);
        if is_new {
            self.spellings.push(spelling);
        }
        FileId(id)
    }

    pub fn with_path(&self, path: &str) -> Option<FileId> {
        self.paths.get_index_of(path).map(FileId)
    }

    pub fn iter(&self) -> impl Iterator<Item = (FileId, &str)> {
        self.paths
            .iter()
            .enumerate()
            .map(|(id, path)| (FileId(id), path.as_str()))
    }
}

impl Trajectory<'_> {
    pub fn identify_files(&mut self) {
        // First an id for each spelling, so that each is resolved only once.
        let mut spellings = Numbered::default();
        self.for_each_file(|file| {
            let known = spellings.get_index_of(&file.spelling);
            file.id =
                FileId(known.unwrap_or_else(|| spellings.insert_full(file.spelling.clone()).0));
        });
        let spellings = Vec::from_iter(spellings);
        let mut files = Files::default();
        let resolved = resolve(&spellings, self.session.workspace());
        let named = resolved.into_iter().zip(spellings);
        let ids = Vec::from_iter(named.map(|(path, spelling)| files.add(path, spelling)));
        self.for_each_file(|file| file.id = ids[file.id.0]);
        moves::follow(&mut self.calls, &mut files);
        for agent in &mut self.subagents {
            moves::follow(&mut agent.calls, &mut files);
        }
        self.files = Arc::new(files);
        for agent in &mut self.subagents {
            agent.files = self.files.clone();
        }
    }

    pub fn normal_path(&self, spelling: &str) -> String {
        resolve(&[spelling.to_owned()], self.session.workspace()).concat()
    }

    /// For showing: as it was written, less the workspace.
    pub fn path_in_project(&self, id: FileId) -> &str {
        let spelling = &self.files.spellings[id.0];
        let root = self
            .session
            .workspace()
            .filter(|root| path::is_absolute(spelling) && path::is_within(spelling, root));
        let rest = root.and_then(|root| spelling.get(root.len()..)?.strip_prefix(['/', '\\']));
        rest.unwrap_or(spelling)
    }

    fn for_each_file(&mut self, mut visit: impl FnMut(&mut File)) {
        self.for_each_own_file(&mut visit);
        for agent in &mut self.subagents {
            agent.for_each_own_file(&mut visit);
        }
    }

    fn for_each_own_file(&mut self, mut visit: impl FnMut(&mut File)) {
        for call in &mut self.calls {
            call.for_each_file(&mut visit);
        }
        for read in self.turns.iter_mut().flat_map(|turn| &mut turn.attachments) {
            visit(&mut read.file);
        }
        let diagnosed = self.turns.iter_mut().flat_map(|turn| &mut turn.diagnostics);
        diagnosed.for_each(|it| visit(&mut it.file));
        self.changed_outside
            .iter_mut()
            .for_each(|(_, file)| visit(file));
        if let Some(on_disk) = &mut self.on_disk {
            on_disk.files_mut().for_each(visit);
        }
    }
}

/// Distinct texts, each with the number of those that came before it.
type Numbered = IndexSet<String, RandomState>;

fn resolve(spellings: &[String], workspace: Option<&str>) -> Vec<String> {
    let workspace = workspace.map(|workspace| head(workspace, path::MAX_CHARS));
    let style = Style::of(spellings.iter().map(String::as_str).chain(workspace));
    let normal = |spelling: &String| {
        path::normalise(&path::join(workspace.unwrap_or(""), spelling.trim()), style)
    };
    let paths: Vec<String> = spellings.iter().map(normal).collect();
    if paths.iter().all(|path| path::is_absolute(path)) {
        return paths;
    }
    // With no workspace, a relative path is the absolute one that ends like it. Backwards, an ending is a prefix.
    let backwards = |path: &str| path.bytes().rev().collect::<Vec<u8>>();
    let absolute: BTreeMap<_, _> = paths
        .iter()
        .filter(|p| path::is_absolute(p))
        .map(|p| (backwards(p), p))
        .collect();
    let completed = |path: &String| {
        let ending = backwards(&format!("/{}", path.trim_start_matches("../")));
        let matches = absolute
            .range(ending.clone()..)
            .take(16)
            .take_while(|(key, _)| key.starts_with(&ending));
        matches
            .map(|(_, path)| *path)
            .min_by_key(|path| path.len())
            .unwrap_or(path)
            .clone()
    };
    paths.iter().map(completed).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolved(spellings: &[&str], workspace: Option<&str>) -> Vec<String> {
        resolve(
            &spellings.iter().map(|&s| s.into()).collect::<Vec<_>>(),
            workspace,
        )
    }

    #[test]
    fn resolves_against_the_workspace() {
        assert_eq!(
            resolved(&[r".\Src\A.py", "/c/w/src/a.py"], Some(r"C:\w")),
            ["c:/w/src/a.py"; 2]
        );
        assert_eq!(
            resolved(&["A.py", "/w/src/a.py"], Some("/w")),
            ["/w/A.py", "/w/src/a.py"]
        );
    }

    #[test]
    fn without_one_a_relative_path_matches_an_ending() {
        let paths = resolved(
            &["a.py", "/w/sub/a.py", "/w/a.py", "b.py", "/w/ab.py"],
            None,
        );
        assert_eq!(
            paths,
            ["/w/a.py", "/w/sub/a.py", "/w/a.py", "b.py", "/w/ab.py"]
        );
    }
}
