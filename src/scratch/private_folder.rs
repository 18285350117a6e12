//! A temporary folder that only this user can open: for a copy of a provider's key, a log or a workspace.

use std::path::Path;

use anyhow::Result;
use tempfile::TempDir;

use crate::disk::{self, Lock};
use crate::load;
use crate::sessions::children;

const PREFIX: &str = "clinescope-trial-";

/// It is removed when it is dropped. It is locked until then, which tells it from one that was left behind.
pub struct PrivateFolder {
    folder: TempDir,
    _lock: Lock,
}

impl PrivateFolder {
    pub fn new() -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(PREFIX).tempdir()?;
        Ok(Self {
            _lock: Lock::on(folder.path()),
            folder,
        })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for PrivateFolder {
    /// A program may have left folders that cannot be written, as Go does, and nothing in those can be removed.
    fn drop(&mut self) {
        for entry in walkdir::WalkDir::new(self.path()).into_iter().flatten() {
            if entry.file_type().is_dir()
                && disk::permissions(entry.path()).is_some_and(|bits| bits & 0o700 != 0o700)
            {
                let _ = disk::set_permissions(entry.path(), 0o700);
            }
        }
    }
}

/// Removes the folders of a command that was killed outright.
pub fn remove_abandoned() {
    for path in children(&std::env::temp_dir()) {
        let is_ours = load::name_of(&path).starts_with(PREFIX) && !path.is_symlink();
        // An empty one may be about to be locked, and holds no key.
        if is_ours && children(&path).next().is_some() && !Lock::is_held_on(&path) {
            let _ = std::fs::remove_dir_all(&path);
        }
    }
}
