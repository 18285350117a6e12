//! Writing files so that a reader, a crash or a full disk finds the old one or the new one, and never half of one.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// Who may use a new file, as far as the user's umask allows.
#[derive(Clone, Copy)]
pub enum Access {
    Owner = 0o600,
    Usual = 0o666,
    Program = 0o777,
}

/// Fails if something is there already.
pub fn create(path: &Path, bytes: &[u8], access: Access) -> io::Result<()> {
    written_beside(path, bytes, access)?.persist_noclobber(path)?;
    Ok(())
}

/// Whatever is there, a link included, gives way to the new file.
pub fn put(path: &Path, bytes: &[u8], access: Access) -> io::Result<()> {
    written_beside(path, bytes, access)?.persist(path)?;
    Ok(())
}

/// For a file of the user's: it keeps its permissions, and a link to it stays a link.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let Ok(real) = path.canonicalize() else {
        return put(path, bytes, Access::Usual);
    };
    let file = written_beside(&real, bytes, Access::Owner)?;
    file.as_file()
        .set_permissions(real.metadata()?.permissions())?;
    file.as_file().sync_data()?;
    file.persist(real)?;
    Ok(())
}

/// Whether only its owner may read it.
pub fn is_private(path: &Path) -> bool {
    #[cfg(unix)]
    let is_private =
        |facts: std::fs::Metadata| std::os::unix::fs::MetadataExt::mode(&facts) & 0o044 == 0;
    #[cfg(not(unix))]
    let is_private = |_| false;
    path.metadata().is_ok_and(is_private)
}

fn written_beside(path: &Path, bytes: &[u8], access: Access) -> io::Result<NamedTempFile> {
    let folder = path
        .parent()
        .filter(|it| *it != Path::new(""))
        .unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(access as u32));
    #[cfg(not(unix))]
    let _ = access;
    let file = builder.prefix(".clinescope").tempfile_in(folder)?;
    file.as_file().write_all(bytes)?;
    Ok(file)
}

/// While it lives, no other clinescope holds the same one. The system frees it if the program dies.
pub struct Lock {
    _held: Option<File>,
}

impl Lock {
    /// Waits for its turn to change the files in a folder. A file system with no locks gives none.
    pub fn on(folder: &Path) -> Self {
        Self {
            _held: lockable(folder).ok().filter(|file| file.lock().is_ok()),
        }
    }

    pub fn is_held_on(folder: &Path) -> bool {
        lockable(folder).is_ok_and(|file| file.try_lock().is_err())
    }
}

/// The folder itself, which leaves nothing behind.
#[cfg(unix)]
fn lockable(folder: &Path) -> io::Result<File> {
    File::open(folder)
}

/// Windows cannot lock a folder, so a file that is named after it stands in.
#[cfg(not(unix))]
fn lockable(folder: &Path) -> io::Result<File> {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    let name = BuildHasherDefault::<DefaultHasher>::default().hash_one(folder.canonicalize()?);
    let path = std::env::temp_dir().join(format!("clinescope-{name:016x}.lock"));
    File::options()
        .create(true)
        .truncate(false)
        .write(true)
        .open(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_is_there_is_not_created_again() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a");
        create(&path, b"mine", Access::Usual).unwrap();
        assert!(create(&path, b"other", Access::Usual).is_err());
        assert_eq!(std::fs::read(path).unwrap(), b"mine");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    #[cfg(unix)]
    fn a_replaced_file_keeps_its_link_and_its_mode() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (real, link) = (folder.path().join("real"), folder.path().join("link"));
        put(&real, b"old", Access::Owner).unwrap();
        symlink(&real, &link).unwrap();
        replace(&link, b"new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(std::fs::read(&real).unwrap(), b"new");
        assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }

    #[test]
    fn a_lock_lasts_as_long_as_its_holder() {
        let folder = tempfile::tempdir().unwrap();
        let lock = Lock::on(folder.path());
        assert!(Lock::is_held_on(folder.path()));
        drop(lock);
        assert!(!Lock::is_held_on(folder.path()));
    }
}
