//! One undo in the store: both versions of each file, and a list that says which is which.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use bstr::{ByteSlice, ByteVec};
use jiff::Timestamp;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use serde::{Deserialize, Serialize};

use super::plan::{Left, Plan, Replacement};
use super::write;
use crate::disk::{self, Access};
use crate::privacy::shown;
use crate::workspace::{Mode, ProjectPath, State, clock};

const VERSION: u32 = 1;
const LIST: &str = "entry.json";
/// A file's name need not be text, so it is stored as in a URL.
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');

pub struct Entry {
    folder: PathBuf,
    list: List,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Undo,
    Redo,
}

/// Which change was taken back.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    pub session: String,
    pub turn: Option<usize>,
}

#[derive(Serialize, Deserialize)]
struct List {
    version: u32,
    project: String,
    #[serde(flatten)]
    scope: Scope,
    is_redone: bool,
    files: Vec<File>,
    /// The folders that the run made, which go when they are empty.
    folders_of_the_run: Vec<Folder>,
    /// Likewise for a redo.
    folders_of_the_undo: Vec<String>,
}

/// A side is absent if the file is not there.
#[derive(Serialize, Deserialize)]
struct File {
    path: String,
    replaced: Option<Saved>,
    written: Option<Saved>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Saved {
    /// Its fingerprint, and the name of its copy in the entry.
    id: String,
    pub mode: Mode,
    /// Unix's bits, if they are known. Else `access` decides.
    pub permissions: Option<u32>,
    pub access: Access,
}

#[derive(Serialize, Deserialize)]
struct Folder {
    path: String,
    permissions: Option<u32>,
}

/// One step of writing, which is whole or not done at all.
pub(super) enum Operation<'e> {
    Replace(ProjectPath, Option<&'e Saved>, Option<&'e Saved>),
    RemoveIfEmpty(ProjectPath),
    MakeFolder(ProjectPath, Option<u32>),
}

impl Entry {
    /// Copies both versions of each file into `folder`. A file that has changed since the plan was made moves to `plan.left`.
    pub(super) fn save(
        folder: PathBuf,
        root: &Path,
        scope: Scope,
        started: Option<Timestamp>,
        plan: &mut Plan,
    ) -> Result<Self> {
        let mut entry = Self {
            folder,
            list: List {
                version: VERSION,
                project: encoded(&Vec::from_path_lossy(root)),
                scope,
                is_redone: false,
                files: Vec::new(),
                folders_of_the_run: Vec::new(),
                folders_of_the_undo: Vec::new(),
            },
        };
        for replacement in std::mem::take(&mut plan.replacements) {
            let place = replacement.path.on_disk(root);
            if !State::on_disk(root, &replacement.path).is_same_as(&replacement.present) {
                plan.left.push((replacement.path, Left::ChangedSince(None)));
                continue;
            }
            let file = entry
                .save_file(&replacement, &place)
                .with_context(|| format!("cannot save {}", shown(&place)))?;
            entry.list.files.push(file);
            entry.note_folders(root, &replacement, started);
            plan.replacements.push(replacement);
        }
        entry.write_list()?;
        Ok(entry)
    }

    fn save_file(&self, replacement: &Replacement, place: &Path) -> Result<File> {
        let present_mode = replacement
            .present
            .version()
            .map(|it| it.mode)
            .filter(|it| *it != Mode::Link);
        let permissions = present_mode.and_then(|_| disk::permissions(place));
        let new_permissions = match replacement.target.version().map(|it| it.mode) {
            mode if mode == present_mode => permissions,
            // Whoever may read it may run it.
            Some(Mode::Executable) => permissions.map(|bits| bits | (bits & 0o444) >> 2),
            _ => permissions.map(|bits| bits & !0o111),
        };
        let replaced = self.save_version(&replacement.present, permissions, Access::Usual)?;
        if let Some(saved) = &replaced {
            // This may soon be the only copy.
            fs::File::options()
                .write(true)
                .open(self.copy_of(saved))?
                .sync_all()?;
        }
        Ok(File {
            path: encoded(replacement.path.bytes()),
            replaced,
            written: self.save_version(&replacement.target, new_permissions, replacement.access)?,
        })
    }

    fn save_version(
        &self,
        state: &State,
        permissions: Option<u32>,
        access: Access,
    ) -> Result<Option<Saved>> {
        let Some(version) = state.version() else {
            return Ok(None);
        };
        let saved = Saved {
            id: version.fingerprint()?,
            mode: version.mode,
            permissions,
            access,
        };
        let copy = self.copy_of(&saved);
        if !copy.exists() {
            version.copy_to(&mut disk::open_new(&copy, Access::Owner)?)?;
        }
        self.state_of(Some(&saved))
            .context("it changed as it was copied")?;
        Ok(Some(saved))
    }

    fn note_folders(&mut self, root: &Path, replacement: &Replacement, started: Option<Timestamp>) {
        for folder in replacement.path.folders() {
            let (place, path) = (folder.on_disk(root), encoded(folder.bytes()));
            if !place.symlink_metadata().is_ok_and(|it| it.is_dir()) {
                if !self.list.folders_of_the_undo.contains(&path) {
                    self.list.folders_of_the_undo.push(path);
                }
                continue;
            }
            let is_older = clock::birth(&place).is_some_and(|born| Some(born) < started);
            let was_there_before = is_older && clock::last_move(&place) < started;
            let known = &mut self.list.folders_of_the_run;
            if !was_there_before && known.iter().all(|it| it.path != path) {
                let permissions = disk::permissions(&place);
                known.push(Folder { path, permissions });
            }
        }
    }

    fn write_list(&self) -> Result<()> {
        let path = self.folder.join(LIST);
        disk::put(
            &path,
            &serde_json::to_vec_pretty(&self.list)?,
            Access::Owner,
        )?;
        Ok(fs::File::options().write(true).open(path)?.sync_all()?)
    }

    /// `None` if the entry was never finished, in which case no file was written either.
    pub(super) fn open(folder: &Path) -> Result<Option<Self>> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let Ok(bytes) = fs::read(folder.join(LIST)) else {
            return Ok(None);
        };
        let damaged = || format!("{} is damaged", shown(&folder.join(LIST)));
        let Versioned { version } = serde_json::from_slice(&bytes).with_context(damaged)?;
        ensure!(
            version <= VERSION,
            "a newer clinescope wrote {}",
            shown(folder)
        );
        let list = serde_json::from_slice(&bytes).with_context(damaged)?;
        Ok(Some(Self {
            folder: folder.into(),
            list,
        }))
    }

    #[cfg(all(test, unix))]
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn root(&self) -> PathBuf {
        let bytes: Vec<u8> = percent_decode_str(&self.list.project).collect();
        bytes.to_path_lossy().into_owned()
    }

    pub fn scope(&self) -> &Scope {
        &self.list.scope
    }

    pub fn is_redone(&self) -> bool {
        self.list.is_redone
    }

    pub fn mark_as_redone(&mut self) -> Result<()> {
        self.list.is_redone = true;
        self.write_list()
    }

    pub(super) fn copy_of(&self, saved: &Saved) -> PathBuf {
        self.folder.join(&saved.id)
    }

    /// `None` if the copy is not what it should be.
    fn state_of(&self, saved: Option<&Saved>) -> Option<State> {
        let Some(saved) = saved else {
            return Some(State::Missing);
        };
        let mut version = State::on_disk(&self.folder, &ProjectPath::new(&saved.id)?)
            .version()?
            .clone();
        version.mode = saved.mode;
        (version.fingerprint().ok()? == saved.id).then_some(State::File(version))
    }

    /// Each file with what it is expected to be, and what it is to become.
    fn files(
        &self,
        direction: Direction,
    ) -> impl Iterator<Item = (ProjectPath, Option<&Saved>, Option<&Saved>)> {
        self.list.files.iter().filter_map(move |file| {
            let path = decoded(&file.path)?;
            let (replaced, written) = (file.replaced.as_ref(), file.written.as_ref());
            Some(match direction {
                Direction::Undo => (path, replaced, written),
                Direction::Redo => (path, written, replaced),
            })
        })
    }

    /// What [`Self::carry_out`] would do now.
    pub fn plan(&self, direction: Direction) -> Plan {
        let (root, mut plan) = (self.root(), Plan::default());
        for (path, from, to) in self.files(direction) {
            let present = State::on_disk(&root, &path);
            if is(&present, to) {
                continue;
            }
            match self.state_of(to) {
                Some(target) if is(&present, from) => plan.add(Replacement {
                    path,
                    present,
                    target,
                    access: to.map_or(Access::Usual, |it| it.access),
                    caveat: None,
                    keeps_others_work: false,
                }),
                Some(_) => plan
                    .left
                    .push((path, Left::ChangedSince(to.map(|it| self.copy_of(it))))),
                None => plan.left.push((path, Left::Damaged)),
            }
        }
        plan
    }

    /// Removals come first, since a file may have to give way to a folder, or a folder to a file.
    pub(super) fn operations(&self, direction: Direction) -> Vec<Operation<'_>> {
        let (mut removals, mut writes) = (Vec::new(), Vec::new());
        for (path, from, to) in self.files(direction) {
            match to {
                None => removals.push(Operation::Replace(path, from, to)),
                Some(_) => writes.push(Operation::Replace(path, from, to)),
            }
        }
        let of_the_run = self.list.folders_of_the_run.iter();
        let of_the_run = of_the_run.filter_map(|it| Some((decoded(&it.path)?, it.permissions)));
        let of_the_undo = self
            .list
            .folders_of_the_undo
            .iter()
            .filter_map(|it| decoded(it));
        let (mut emptied, mut made): (Vec<_>, Vec<_>) = match direction {
            Direction::Undo => (of_the_run.map(|(path, _)| path).collect(), Vec::new()),
            Direction::Redo => (of_the_undo.collect(), of_the_run.collect()),
        };
        emptied.sort();
        made.sort();
        let mut operations = removals;
        operations.extend(emptied.into_iter().rev().map(Operation::RemoveIfEmpty));
        for (path, permissions) in made {
            operations.push(Operation::MakeFolder(path, permissions));
        }
        operations.extend(writes);
        operations
    }

    /// Writes the files, and gives those that it had to leave.
    pub fn carry_out(&self, direction: Direction) -> Vec<(ProjectPath, Left)> {
        let root = self.root();
        for (path, ..) in self.files(direction) {
            write::remove_half_written(&root, &path);
        }
        let operations = self.operations(direction);
        operations
            .into_iter()
            .filter_map(|it| self.perform(&root, it))
            .collect()
    }

    pub(super) fn perform(&self, root: &Path, operation: Operation) -> Option<(ProjectPath, Left)> {
        let (path, from, to) = match operation {
            Operation::Replace(path, from, to) => (path, from, to),
            Operation::RemoveIfEmpty(path) => {
                return write::remove_if_empty(root, &path).ok().and(None);
            }
            Operation::MakeFolder(path, permissions) => {
                return write::make_folder(root, &path, permissions).ok().and(None);
            }
        };
        let present = State::on_disk(root, &path);
        let result = match to {
            _ if is(&present, to) => return None,
            _ if !is(&present, from) => {
                return Some((path, Left::ChangedSince(to.map(|it| self.copy_of(it)))));
            }
            Some(_) if self.state_of(to).is_none() => {
                return Some((path, Left::Damaged));
            }
            Some(saved) => write::file(root, &path, &self.copy_of(saved), saved),
            None => fs::remove_file(path.on_disk(root)),
        };
        result
            .err()
            .map(|error| (path, Left::Failed(error.to_string())))
    }
}

fn is(state: &State, saved: Option<&Saved>) -> bool {
    match (state, saved) {
        (State::File(version), Some(saved)) => {
            version.mode == saved.mode && version.fingerprint().is_ok_and(|id| id == saved.id)
        }
        (state, saved) => state.is_missing() && saved.is_none(),
    }
}

fn encoded(path: &[u8]) -> String {
    percent_encode(path, ESCAPED).to_string()
}

fn decoded(path: &str) -> Option<ProjectPath> {
    ProjectPath::new(percent_decode_str(path).collect::<Vec<u8>>())
}
