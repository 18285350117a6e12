//! Writing into the project, never through a link and never half a file.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use bstr::ByteSlice;

use super::entry::Saved;
use crate::disk::{self, Access};
use crate::workspace::{Mode, ProjectPath};

/// A file is written under this name beside its place, and then renamed. The name is fixed, so that one left by a crash is found.
const HALF_WRITTEN: &str = ".clinescope-undo.tmp";

pub fn file(root: &Path, path: &ProjectPath, copy: &Path, saved: &Saved) -> io::Result<()> {
    ensure_no_link_above(root, path)?;
    let place = path.on_disk(root);
    let draft = place.with_file_name(HALF_WRITTEN);
    fs::create_dir_all(place.parent().unwrap_or(root))?;
    if place.symlink_metadata().is_ok_and(|it| it.is_dir()) {
        fs::remove_dir(&place)?;
    }
    let result = write_draft(&draft, copy, saved).and_then(|()| fs::rename(&draft, &place));
    if result.is_err() {
        let _ = fs::remove_file(draft);
    }
    result
}

fn write_draft(draft: &Path, copy: &Path, saved: &Saved) -> io::Result<()> {
    if saved.mode == Mode::Link {
        return disk::link(&fs::read(copy)?.to_path_lossy(), draft);
    }
    let access = if saved.permissions.is_some() {
        Access::Owner
    } else {
        saved.access
    };
    io::copy(&mut File::open(copy)?, &mut disk::open_new(draft, access)?)?;
    saved
        .permissions
        .map_or(Ok(()), |bits| disk::set_permissions(draft, bits))
}

pub fn remove_half_written(root: &Path, path: &ProjectPath) {
    if ensure_no_link_above(root, path).is_ok() {
        let _ = fs::remove_file(path.on_disk(root).with_file_name(HALF_WRITTEN));
    }
}

pub fn remove_if_empty(root: &Path, folder: &ProjectPath) -> io::Result<()> {
    ensure_no_link_above(root, folder)?;
    fs::remove_dir(folder.on_disk(root))
}

/// One that is there keeps its permissions.
pub fn make_folder(root: &Path, folder: &ProjectPath, permissions: Option<u32>) -> io::Result<()> {
    ensure_no_link_above(root, folder)?;
    let place = folder.on_disk(root);
    fs::create_dir(&place)?;
    permissions.map_or(Ok(()), |bits| disk::set_permissions(&place, bits))
}

fn ensure_no_link_above(root: &Path, path: &ProjectPath) -> io::Result<()> {
    if path.lies_behind_a_link(root) {
        return Err(io::Error::other("a folder above it is now a link"));
    }
    Ok(())
}
