//! What a path in a command stands for on this disk.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::syntax::wildcards::Wildcards;
use crate::syntax::{file_kind, path};

/// The run is waiting, so a larger tree is searched only in part.
pub(super) const MAX_ENTRIES: usize = 20_000;

/// The files, folders and links that a shell would hand to the command.
pub fn entries_at(folder: &Path, home: &Path, spelling: &str) -> Vec<PathBuf> {
    let Some((start, rest)) = start_of(folder, home, spelling) else {
        return Vec::new();
    };
    let (mut found, mut is_a_search) = (vec![start], false);
    for name in rest.split('/') {
        is_a_search |= name == "**";
        let below = found.iter().flat_map(|it| named(it, name, is_a_search));
        found = below.take(MAX_ENTRIES).collect();
    }
    found.retain(|it| it.symlink_metadata().is_ok());
    found
}

/// The same, with all files in place of each folder.
pub fn files_at(folder: &Path, home: &Path, spelling: &str) -> Vec<PathBuf> {
    let entries = entries_at(folder, home, spelling);
    let all = entries.iter().flat_map(|it| outside_git(it));
    all.take(MAX_ENTRIES)
        .filter(|it| !it.file_type().is_dir())
        .map(walkdir::DirEntry::into_path)
        .collect()
}

/// The one name of an entry. A link is itself, unless a slash follows it.
pub fn real(entry: &Path) -> Option<PathBuf> {
    if entry.is_symlink() {
        let folder = dunce::canonicalize(entry.parent()?).ok()?;
        return Some(folder.join(entry.file_name()?));
    }
    dunce::canonicalize(entry).ok()
}

/// The folder that the path starts from, and the rest of it with forward slashes.
fn start_of(folder: &Path, home: &Path, spelling: &str) -> Option<(PathBuf, String)> {
    let mut slashed = spelling.replace('\\', "/");
    if slashed.is_empty() {
        return None;
    }
    if !path::is_absolute(&slashed) {
        return Some((folder.into(), slashed));
    }
    if cfg!(windows) {
        if !path::is_local(&slashed) {
            return None;
        }
        slashed = path::normalise(&slashed, path::Style::Windows);
    }
    let (root, rest) = slashed.split_once('/').unwrap_or((&slashed, ""));
    let start = match root {
        "~" => home.into(),
        _ => folder.join(format!("{root}/")),
    };
    Some((start, rest.into()))
}

/// What one part of a path stands for in a folder. A shell's star passes over hidden names, and a search does not.
fn named(folder: &Path, name: &str, is_a_search: bool) -> Vec<PathBuf> {
    if name == "**" {
        let all = outside_git(folder).take(MAX_ENTRIES);
        let folders = all.filter(|it| it.file_type().is_dir() || it.depth() == 0);
        return folders.map(walkdir::DirEntry::into_path).collect();
    }
    let as_written = folder.join(name);
    // `app/[id]` is a name before it is a pattern.
    if !name.contains(['*', '?', '[']) || as_written.exists() {
        return vec![as_written];
    }
    let pattern = name.replace("[^", "[!").parse::<Wildcards>();
    let (Ok(pattern), Ok(entries)) = (pattern, folder.read_dir()) else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for entry in entries.flatten().take(MAX_ENTRIES) {
        let own_name = entry.file_name().to_string_lossy().into_owned();
        let is_hidden = own_name.starts_with('.') && !name.starts_with('.') && !is_a_search;
        if !is_hidden && pattern.covers(&own_name) {
            found.push(entry.path());
        }
    }
    found
}

fn outside_git(place: &Path) -> impl Iterator<Item = walkdir::DirEntry> + use<> {
    // `node_modules` alone may use up the limit, so it comes last.
    let entries = WalkDir::new(place)
        .sort_by_key(|it| file_kind::is_generated(&it.file_name().to_string_lossy()))
        .into_iter();
    entries
        .filter_entry(|it| it.file_name() != ".git")
        .flatten()
}
