//! Writing files so that a reader, a crash or a full disk finds the old one or the new one, and never half of one.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// Who may use a new file, as far as the user's umask allows.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Owner = 0o600,
    OwnersProgram = 0o700,
    Usual = 0o666,
    Program = 0o777,
}

/// Fails if something is there already.
pub fn create(path: &Path, bytes: &[u8], access: Access) -> io::Result<()> {
    create_with(path, access, |file| file.write_all(bytes))
}

/// Likewise, for a file that is not held whole.
pub fn create_with<E: From<io::Error>>(
    path: &Path,
    access: Access,
    write: impl FnOnce(&mut File) -> Result<(), E>,
) -> Result<(), E> {
    let mut file = written_beside(path, b"", access)?;
    write(file.as_file_mut())?;
    file.persist_noclobber(path).map_err(io::Error::from)?;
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

/// Makes the folder, and those above it that are missing, for its owner alone.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Opens a file that must not be there yet.
pub fn open_new(path: &Path, access: Access) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, access as u32);
    #[cfg(not(unix))]
    let _ = access;
    options.write(true).create_new(true).open(path)
}

/// Unix's bits. Other systems have none.
pub fn permissions(path: &Path) -> Option<u32> {
    #[cfg(unix)]
    return Some(std::os::unix::fs::MetadataExt::mode(&path.metadata().ok()?) & 0o7777);
    #[cfg(not(unix))]
    return path.metadata().ok().and(None);
}

#[cfg(unix)]
pub fn set_permissions(path: &Path, bits: u32) -> io::Result<()> {
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(bits))
}

#[cfg(not(unix))]
pub fn set_permissions(_: &Path, _: u32) -> io::Result<()> {
    Ok(())
}

#[cfg(unix)]
pub fn link(target: &Path, place: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, place)
}

#[cfg(windows)]
pub fn link(target: &Path, place: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_file(target, place)
}

/// Whether only its owner may read it.
pub fn is_private(path: &Path) -> bool {
    permissions(path).is_some_and(|bits| bits & 0o044 == 0)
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
