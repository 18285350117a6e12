//! A scratch copy of the workspace and its repository, from which nothing leads back to them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use rayon::prelude::*;
use walkdir::WalkDir;

use super::redirect::Redirect;
use crate::disk::{self, Access};
use crate::privacy::shown;
use crate::scratch::{PrivateFolder, process};
use crate::sessions;
use crate::syntax::{file_kind, path};
use crate::workspace::{Mode, ProjectPath, State, Workspace, clock};

/// In bytes. A larger file is copied unread.
const MAX_REDIRECTED: u64 = 4 << 20;

pub struct Copy {
    folder: PrivateFolder,
    pub root: PathBuf,
    pub redirect: Redirect,
    entries: Vec<Entry>,
    /// When each file was copied. One that has another time now was changed by a test run.
    copied: HashMap<PathBuf, Option<Timestamp>>,
}

struct Entry {
    source: PathBuf,
    place: PathBuf,
    kind: Kind,
    /// In bytes. Only a file has any.
    size: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Folder,
    Link,
    /// The project's own. It gets a new time, so that nothing that was built from the original is taken for current.
    Source,
    /// Dependencies and what was built. It keeps its time.
    Ignored,
    Repository,
}

impl Copy {
    /// Lists what is to be copied, and refuses if there is no room for it.
    pub fn plan(workspace: &Workspace) -> Result<Self> {
        let folder = PrivateFolder::new()?;
        let scratch = dunce::canonicalize(folder.path())?;
        ensure!(
            !scratch.starts_with(&workspace.root),
            "the temporary folder lies in the workspace; set TMPDIR to one outside it"
        );
        // Some tools name a project after its folder.
        let root = scratch
            .join("copy")
            .join(workspace.root.file_name().unwrap_or_default());
        let mut copy = Self {
            redirect: Redirect::new(&workspace.root, &root),
            folder,
            root,
            entries: Vec::new(),
            copied: HashMap::default(),
        };
        copy.list_working_files(workspace)?;
        copy.list_repository(&workspace.root)?;
        let needed: u64 = copy.entries.iter().map(|it| it.size).sum();
        let free = fs4::available_space(&scratch)?;
        ensure!(
            needed < free,
            "the copy needs {} MB, and {} has {} MB free; set TMPDIR to a folder with more room",
            needed >> 20,
            shown(scratch.parent().unwrap_or(&scratch)),
            free >> 20
        );
        Ok(copy)
    }

    /// For files of our own, beside the copy.
    pub fn scratch(&self) -> &Path {
        self.folder.path()
    }

    fn list_working_files(&mut self, workspace: &Workspace) -> Result<()> {
        let root = &workspace.root;
        let tree = workspace
            .own_repository()
            .map(|it| it.working_tree())
            .transpose()?;
        let ignored: Option<HashSet<PathBuf>> =
            tree.map(|it| it.ignored.iter().map(|path| path.on_disk(root)).collect());
        let walk = WalkDir::new(root)
            .into_iter()
            .filter_entry(|it| it.depth() != 1 || it.file_name() != ".git");
        for entry in walk {
            let entry = entry.context("cannot copy the workspace")?;
            let source = entry.path();
            let below = source.strip_prefix(root)?;
            let is_ignored = match &ignored {
                Some(ignored) => source
                    .ancestors()
                    .take(entry.depth())
                    .any(|it| ignored.contains(it)),
                None => file_kind::is_generated(&below.to_string_lossy()),
            };
            let kind = match entry.file_type() {
                kind if kind.is_dir() => Kind::Folder,
                kind if kind.is_symlink() => Kind::Link,
                kind if !kind.is_file() || points_to_another_repository(source, root) => continue,
                _ if is_ignored => Kind::Ignored,
                _ => Kind::Source,
            };
            self.entries
                .push(Entry::new(&entry, self.root.join(below), kind)?);
        }
        Ok(())
    }

    /// A worktree or a submodule gets a whole repository of its own, in place of the file that points to one.
    fn list_repository(&mut self, root: &Path) -> Result<()> {
        let Some(shared) = sessions::git_folder(root) else {
            return Ok(());
        };
        let own = dunce::canonicalize(sessions::own_git_folder(root))?;
        let mut entries = indexmap::IndexMap::new();
        for folder in [shared, own] {
            let is_wanted = |it: &walkdir::DirEntry| {
                it.depth() != 1
                    || !["worktrees", "commondir", "gitdir"]
                        .iter()
                        .any(|name| it.file_name() == *name)
            };
            for entry in WalkDir::new(&folder).into_iter().filter_entry(is_wanted) {
                let entry = entry.context("cannot copy the repository")?;
                let kind = match entry.file_type() {
                    kind if kind.is_dir() => Kind::Folder,
                    kind if kind.is_file() => Kind::Repository,
                    _ => continue,
                };
                let below = entry.path().strip_prefix(&folder)?;
                let place = self.root.join(".git").join(below);
                entries.insert(place.clone(), Entry::new(&entry, place, kind)?);
            }
        }
        self.entries.extend(entries.into_values());
        Ok(())
    }

    /// Makes the copy what the workspace is, but for these files. Only what differs from that is copied again.
    pub fn reset(&mut self, files: &[(&ProjectPath, State)]) -> Result<()> {
        self.remove_what_changed()?;
        for entry in self.entries.iter().filter(|it| it.kind == Kind::Folder) {
            fs::create_dir_all(&entry.place)?;
        }
        let now = SystemTime::now();
        let missing = self
            .entries
            .par_iter()
            .filter(|it| it.kind != Kind::Folder && !self.copied.contains_key(&it.place));
        let copied: Result<Vec<_>> = missing
            .map(|entry| {
                ensure!(!process::is_interrupted(), "interrupted");
                self.copy(entry, now)
                    .with_context(|| format!("cannot copy {}", shown(&entry.source)))?;
                Ok((entry.place.clone(), clock::last_change(&entry.place)))
            })
            .collect();
        self.copied.extend(copied?);
        // A file may have to give way to a folder, so all go first.
        for (path, _) in files {
            self.remove(path);
        }
        files
            .iter()
            .try_for_each(|(path, state)| self.write(path, state))
    }

    fn remove_what_changed(&mut self) -> Result<()> {
        let folders: HashSet<&Path> = self
            .entries
            .iter()
            .filter(|it| it.kind == Kind::Folder)
            .map(|it| &*it.place)
            .collect();
        let mut intact = HashMap::default();
        let mut walk = WalkDir::new(&self.root).into_iter();
        while let Some(entry) = walk.next() {
            let Ok(entry) = entry else { continue };
            let (place, changed) = (entry.path(), clock::last_change(entry.path()));
            if !entry.file_type().is_dir() && self.copied.get(place) == Some(&changed) {
                intact.insert(place.to_owned(), changed);
            } else if !entry.file_type().is_dir() {
                fs::remove_file(place)?;
            } else if !folders.contains(place) {
                walk.skip_current_dir();
                fs::remove_dir_all(place)?;
            }
        }
        self.copied = intact;
        Ok(())
    }

    fn copy(&self, entry: &Entry, now: SystemTime) -> Result<()> {
        let (source, place) = (&entry.source, &entry.place);
        if entry.kind == Kind::Link {
            let target = self.target_of_link(source, &source.read_link()?);
            return Ok(disk::link(&target, place)?);
        }
        let facts = source.metadata()?;
        match self.redirected_text(entry)? {
            Some(text) => {
                fs::write(place, text)?;
                fs::set_permissions(place, facts.permissions())?;
            }
            // This makes a reflink, where the file system has them.
            None => drop(fs::copy(source, place)?),
        }
        let time = if entry.kind == Kind::Source {
            now
        } else {
            facts.modified()?
        };
        // Unix sets the time of a file that is open for reading, and Windows of one that is open for writing.
        let opened = File::options().read(true).write(cfg!(windows)).open(place);
        if !facts.permissions().readonly() || opened.is_ok() {
            opened?.set_modified(time)?;
        }
        Ok(())
    }

    fn redirected_text(&self, entry: &Entry) -> Result<Option<Vec<u8>>> {
        let is_read = match entry.kind {
            Kind::Source => self.redirect.is_unmistakable(),
            Kind::Repository => {
                entry.place.ends_with("config") || entry.place.ends_with("config.worktree")
            }
            _ => true,
        };
        if !is_read || entry.size > MAX_REDIRECTED {
            return Ok(None);
        }
        let text = fs::read(&entry.source)?;
        if entry.place.parent() == Some(&self.root.join(".git")) {
            // Git is to take the folder above for its working tree.
            let lines = text.split_inclusive(|byte| *byte == b'\n');
            let kept = lines.filter(|it| {
                !it.trim_ascii_start().starts_with(b"worktree =")
                    && it.trim_ascii() != b"bare = true"
            });
            return Ok(Some(kept.flatten().copied().collect()));
        }
        if memchr::memchr(0, &text).is_some() {
            return Ok(None);
        }
        Ok(self.redirect.text(&text))
    }

    /// A link into the workspace leads into the copy, and any other leads where it did.
    fn target_of_link(&self, link: &Path, target: &Path) -> PathBuf {
        let whole = link.parent().unwrap_or(link).join(target);
        let whole = PathBuf::from(path::normalise(&whole.to_string_lossy(), path::Style::Unix));
        let real = dunce::canonicalize(link).ok();
        match self.redirect.place(&whole) {
            Some(_)
                if target.is_relative()
                    && !target
                        .components()
                        .any(|it| Some(it.as_os_str()) == self.root.file_name()) =>
            {
                target.into()
            }
            Some(place) => place,
            None => real
                .and_then(|it| self.redirect.place(&it))
                .unwrap_or(whole),
        }
    }

    /// A folder that is left empty goes too, since Python would take it for a package.
    fn remove(&mut self, path: &ProjectPath) {
        if path.lies_behind_a_link(&self.root) {
            return;
        }
        let place = path.on_disk(&self.root);
        let _ = fs::remove_file(&place);
        self.copied.remove(&place);
        let _ = path
            .folders()
            .try_for_each(|folder| fs::remove_dir(folder.on_disk(&self.root)));
    }

    fn write(&self, path: &ProjectPath, state: &State) -> Result<()> {
        let Some(version) = state.version() else {
            return Ok(());
        };
        let place = path.on_disk(&self.root);
        ensure!(
            !path.lies_behind_a_link(&self.root),
            "{} lies behind a link",
            shown(path.text().as_ref().as_ref())
        );
        fs::create_dir_all(place.parent().unwrap_or(&self.root))?;
        let text = version.text()?;
        if version.is_link() {
            let target = String::from_utf8_lossy(&text.unwrap_or_default()).into_owned();
            return Ok(disk::link(
                self.redirect.word(target.as_ref()).as_ref(),
                &place,
            )?);
        }
        let access = if version.mode == Mode::Executable {
            Access::Program
        } else {
            Access::Usual
        };
        match text.and_then(|it| self.redirect.text(&it)) {
            Some(redirected) if self.redirect.is_unmistakable() => {
                Ok(disk::create(&place, &redirected, access)?)
            }
            _ => disk::create_with(&place, access, |file| version.copy_to(file).map(drop)),
        }
    }

    /// The project's own files in the copy.
    pub fn sources(&self) -> impl Iterator<Item = ProjectPath> {
        let own = self.entries.iter().filter(|it| it.kind == Kind::Source);
        own.filter_map(|it| ProjectPath::below(&self.root, &it.place))
    }
}

impl Entry {
    fn new(source: &walkdir::DirEntry, place: PathBuf, kind: Kind) -> Result<Self> {
        let facts = source.metadata()?;
        Ok(Self {
            source: source.path().into(),
            place,
            kind,
            size: if facts.is_file() { facts.len() } else { 0 },
        })
    }
}

/// The `.git` file of a submodule or a worktree, if it leads out of the workspace.
fn points_to_another_repository(file: &Path, root: &Path) -> bool {
    file.ends_with(".git")
        && file
            .parent()
            .and_then(|it| dunce::canonicalize(sessions::own_git_folder(it)).ok())
            .is_none_or(|it| !it.starts_with(root))
}
