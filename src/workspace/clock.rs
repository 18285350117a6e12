//! The times that the file system keeps of a file.

use std::path::Path;

use jiff::Timestamp;

/// On Unix this is the last change to the file's record, which a move updates and no program can set back.
pub fn last_change(path: &Path) -> Option<Timestamp> {
    let facts = path.symlink_metadata().ok()?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        Timestamp::new(facts.ctime(), facts.ctime_nsec() as i32).ok()
    }
    #[cfg(not(unix))]
    last_write(path).max(facts.created().ok()?.try_into().ok())
}

/// A move leaves this as it was, even to another disk.
pub fn last_write(path: &Path) -> Option<Timestamp> {
    let facts = path.symlink_metadata().ok()?;
    facts.modified().ok()?.try_into().ok()
}

/// Not every file system keeps it.
pub fn birth(path: &Path) -> Option<Timestamp> {
    let facts = path.symlink_metadata().ok()?;
    facts.created().ok()?.try_into().ok()
}

/// The same as [`last_change`] for a file that is there. One that has gone went no later than the last change to the nearest folder that is left.
pub fn changed_or_gone_by(path: &Path) -> Option<Timestamp> {
    path.ancestors().find_map(last_change)
}

/// When a folder was moved or renamed, if nothing in it has come or gone since. That changes no time of the files in it.
pub fn last_move(folder: &Path) -> Option<Timestamp> {
    last_change(folder).filter(|changed| Some(*changed) > last_write(folder))
}
