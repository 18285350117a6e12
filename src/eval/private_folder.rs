//! A temporary folder that only this user can open: for a trial's copy of the provider's key, or `share`'s of a log.

use std::path::Path;

use anyhow::Result;
use tempfile::TempDir;

use crate::disk::Lock;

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

/// Removes the folders of an `eval` or a `share` that was killed outright.
pub fn remove_abandoned() {
    let entries = std::env::temp_dir()
        .read_dir()
        .into_iter()
        .flatten()
        .flatten();
    for entry in entries {
        let (name, path) = (entry.file_name(), entry.path());
        let is_ours = name.to_string_lossy().starts_with(PREFIX)
            && entry.file_type().is_ok_and(|it| it.is_dir());
        // An empty one may be about to be locked, and holds no key.
        let is_used = || {
            path.read_dir()
                .is_ok_and(|mut files| files.next().is_some())
        };
        if is_ours && is_used() && !Lock::is_held_on(&path) {
            let _ = std::fs::remove_dir_all(&path);
        }
    }
}
