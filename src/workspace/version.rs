//! One version of a file, which is read only when it is needed, and never held if it is binary or large.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use bstr::{ByteSlice, ByteVec};
use sha2::Digest;

use super::ProjectPath;
use super::blobs::Blobs;
use crate::disk::{self, Access};
use crate::privacy::secrets;

/// In bytes.
const MAX_TEXT: u64 = 64 << 20;
/// As in git, a file is binary if this many bytes at its start hold a zero.
const BINARY_PROBE: u64 = 8000;
const SHA256_DIGITS: usize = 64;

/// What was at a path.
#[derive(Clone)]
pub enum State {
    Missing,
    File(Version),
    Unknown(Unknown),
}

/// Why a file's text is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unknown {
    Ignored,
    /// In a submodule, or in a repository inside the project.
    OtherRepository,
    /// Git holds it encrypted, re-encoded or as a pointer.
    Filtered,
    /// The checkpoint has the file as it was committed, and may lack later work.
    MayHaveBeenUncommitted,
    /// No checkpoint covers it, and the log does not show all of it.
    NotShown,
    Unreadable,
}

#[derive(Clone)]
pub struct Version {
    pub mode: Mode,
    pub source: Provenance,
    data: Data,
}

/// Where a version came from, which tells how far its bytes can be trusted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Provenance {
    Disk,
    Checkpoint,
    /// A checkpoint that is only the last commit.
    LastCommit,
    /// Git changes this file's line endings as it stores them, so they are inferred.
    Converted,
    /// The log keeps lines, and not their endings.
    Log,
    /// One change was taken out of a file that holds others.
    Merge,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Plain,
    Executable,
    Link,
}

#[derive(Clone)]
enum Data {
    Blob(Arc<Blobs>, String),
    Disk(Arc<DiskFile>),
    Bytes(Arc<[u8]>),
}

struct DiskFile {
    path: PathBuf,
    size: u64,
    sha1: OnceLock<String>,
}

impl State {
    pub fn of_bytes(bytes: Vec<u8>, mode: Mode, source: Provenance) -> Self {
        Self::File(Version::of_bytes(bytes, mode, source))
    }

    /// What lies behind a link to a folder is not at this path, and neither is a folder.
    pub fn on_disk(root: &Path, path: &ProjectPath) -> Self {
        let place = path.on_disk(root);
        let facts = match place.symlink_metadata() {
            Ok(facts) => facts,
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                return Self::Unknown(Unknown::Unreadable);
            }
            Err(_) => return Self::Missing,
        };
        if facts.is_dir() || path.lies_behind_a_link(root) || is_spelled_otherwise(&place) {
            return Self::Missing;
        }
        if let Ok(target) = place.read_link() {
            let target = Vec::from_path_lossy(&target).into_owned();
            return Self::of_bytes(target, Mode::Link, Provenance::Disk);
        }
        if !facts.is_file() {
            return Self::Unknown(Unknown::Unreadable);
        }
        Self::File(Version {
            mode: mode_of(&facts),
            source: Provenance::Disk,
            data: Data::Disk(Arc::new(DiskFile {
                path: place,
                size: facts.len(),
                sha1: OnceLock::new(),
            })),
        })
    }

    pub fn version(&self) -> Option<&Version> {
        match self {
            Self::File(version) => Some(version),
            Self::Missing | Self::Unknown(_) => None,
        }
    }

    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Missing)
    }

    /// `None` unless it is a file of text that can be read.
    pub fn text(&self) -> Option<Vec<u8>> {
        self.version()?.text().ok()?
    }

    /// Likewise as a string, which is empty if there is no file.
    pub fn lossy_text(&self) -> Option<String> {
        if self.is_missing() {
            return Some(String::new());
        }
        Some(self.text()?.into_string_lossy())
    }

    /// What is not known is the same as nothing else.
    pub fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Missing, Self::Missing) => true,
            (Self::File(ours), Self::File(theirs)) => {
                ours.mode == theirs.mode && ours.has_the_bytes_of(theirs)
            }
            _ => false,
        }
    }
}

impl Version {
    pub(super) fn of_blob(blobs: Arc<Blobs>, id: String, mode: Mode, source: Provenance) -> Self {
        let data = Data::Blob(blobs, id);
        Self { mode, source, data }
    }

    pub fn of_bytes(bytes: Vec<u8>, mode: Mode, source: Provenance) -> Self {
        let data = Data::Bytes(bytes.into());
        Self { mode, source, data }
    }

    /// A log keeps lines and not their endings, so those are taken from another version of the file.
    pub fn of_lines(text: &str, model: &State) -> Self {
        let model_text = model.text().filter(|it| !it.is_empty());
        let mut bytes = text.as_bytes().to_vec();
        let wants_final_newline = model_text.as_ref().is_none_or(|it| it.ends_with(b"\n"));
        if !wants_final_newline {
            bytes.pop_if(|last| *last == b'\n');
        } else if !text.is_empty() && !text.ends_with('\n') {
            bytes.push(b'\n');
        }
        if let Some(model_text) = &model_text {
            if has_crlf(model_text) {
                bytes = with_crlf(&bytes);
            }
            const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
            if model_text.starts_with(BYTE_ORDER_MARK) && !bytes.starts_with(BYTE_ORDER_MARK) {
                bytes.insert_str(0, BYTE_ORDER_MARK);
            }
        }
        let mode = model.version().map_or(Mode::Plain, |it| it.mode);
        Self::of_bytes(bytes, mode, Provenance::Log)
    }

    pub fn is_link(&self) -> bool {
        self.mode == Mode::Link
    }

    /// Who may use a copy of it. Git keeps no permissions, so one that has gone counts as private if the caller says that
    /// it may be, or it was uncommitted and holds a secret.
    pub fn access(&self, present: &Path, may_be_private: bool) -> Access {
        let is_private = if present.is_file() {
            disk::is_private(present)
        } else {
            may_be_private || self.source != Provenance::LastCommit && self.holds_a_secret()
        };
        match (self.mode == Mode::Executable, is_private) {
            (true, true) => Access::OwnersProgram,
            (true, false) => Access::Program,
            (false, true) => Access::Owner,
            (false, false) => Access::Usual,
        }
    }

    fn holds_a_secret(&self) -> bool {
        let text = self.text().ok().flatten().unwrap_or_default();
        !secrets::find(&text.to_str_lossy()).is_empty()
    }

    pub fn size(&self) -> Result<u64> {
        match &self.data {
            Data::Blob(blobs, id) => blobs.size(id),
            Data::Disk(file) => Ok(file.size),
            Data::Bytes(bytes) => Ok(bytes.len() as u64),
        }
    }

    fn read<T>(&self, read: impl FnOnce(&mut dyn Read) -> io::Result<T>) -> Result<T> {
        match &self.data {
            Data::Blob(blobs, id) => blobs.read(id, read),
            Data::Disk(file) => Ok(read(&mut File::open(&file.path)?)?),
            Data::Bytes(bytes) => Ok(read(&mut &bytes[..])?),
        }
    }

    pub fn copy_to(&self, writer: &mut impl Write) -> Result<u64> {
        self.read(|content| io::copy(content, writer))
    }

    /// `None` if it is binary, or too large to hold.
    pub fn text(&self) -> Result<Option<Vec<u8>>> {
        if self.size()? > MAX_TEXT {
            return Ok(None);
        }
        self.read(|content| {
            let mut bytes = Vec::new();
            content.take(BINARY_PROBE).read_to_end(&mut bytes)?;
            if bytes.contains(&0) {
                return Ok(None);
            }
            content.read_to_end(&mut bytes)?;
            Ok(Some(bytes))
        })
    }

    pub fn has_the_bytes_of(&self, other: &Self) -> bool {
        if let (Data::Blob(_, ours), Data::Blob(_, theirs)) = (&self.data, &other.data)
            && ours.len() == theirs.len()
        {
            return ours == theirs;
        }
        let compare = || -> Result<bool> {
            if self.size()? != other.size()? {
                return Ok(false);
            }
            Ok(self.fingerprint()? == other.fingerprint()?)
        };
        compare().unwrap_or(false)
    }

    /// Whether a blob with these bytes is this file, given that git may have changed its line endings.
    pub fn is_stored_as(&self, blob: Vec<u8>) -> bool {
        match self.text() {
            Ok(Some(text)) => text == blob || text.replace("\r\n", "\n") == blob,
            _ => self.has_the_bytes_of(&Self::of_bytes(blob, self.mode, self.source)),
        }
    }

    /// Equal for equal bytes. It is the id that git gives them, so a blob need not be read for it.
    pub fn fingerprint(&self) -> Result<String> {
        match &self.data {
            Data::Blob(_, id) if id.len() != SHA256_DIGITS => Ok(id.clone()),
            Data::Disk(file) => match file.sha1.get() {
                Some(known) => Ok(known.clone()),
                None => {
                    let sha1 = self.hash()?;
                    Ok(file.sha1.get_or_init(|| sha1).clone())
                }
            },
            Data::Blob(..) | Data::Bytes(_) => self.hash(),
        }
    }

    fn hash(&self) -> Result<String> {
        let mut hasher = Hasher(sha1::Sha1::new_with_prefix(format!(
            "blob {}\0",
            self.size()?
        )));
        self.copy_to(&mut hasher)?;
        let digest = hasher.0.finalize();
        Ok(digest.iter().map(|byte| format!("{byte:02x}")).collect())
    }
}

struct Hasher(sha1::Sha1);

impl Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.update(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Whether its first line ends so.
pub(super) fn has_crlf(text: &[u8]) -> bool {
    let first_line = text.lines_with_terminator().next();
    first_line.is_some_and(|line| line.ends_with(b"\r\n"))
}

/// Like git, it leaves a text alone that already has a carriage return.
pub(super) fn with_crlf(text: &[u8]) -> Vec<u8> {
    if text.contains(&b'\r') {
        return text.to_vec();
    }
    text.replace("\n", "\r\n")
}

/// Where case does not count, `a.py` still opens after it was renamed to `A.py`.
fn is_spelled_otherwise(place: &Path) -> bool {
    if cfg!(target_os = "linux") {
        return false;
    }
    let Ok(real) = dunce::canonicalize(place) else {
        return false;
    };
    real != place && real.as_os_str().eq_ignore_ascii_case(place)
}

#[cfg(unix)]
fn mode_of(facts: &std::fs::Metadata) -> Mode {
    match std::os::unix::fs::MetadataExt::mode(facts) & 0o100 {
        0 => Mode::Plain,
        _ => Mode::Executable,
    }
}

#[cfg(not(unix))]
fn mode_of(_: &std::fs::Metadata) -> Mode {
    Mode::Plain
}

impl Mode {
    pub fn in_git(self) -> &'static str {
        match self {
            Self::Plain => "100644",
            Self::Executable => "100755",
            Self::Link => "120000",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn file(bytes: &[u8]) -> State {
        State::of_bytes(bytes.into(), Mode::Plain, Provenance::Disk)
    }

    #[test]
    fn the_fingerprint_is_the_id_that_git_gives() {
        let id = file(b"hello\n").version().unwrap().fingerprint().unwrap();
        assert_eq!(id, "ce013625030ba8dba906f756967f9e9ca394464a");
    }

    #[test]
    fn lines_from_a_log_take_the_endings_of_the_file() {
        let lines = |model: &[u8]| Version::of_lines("a\nb\n", &file(model)).text().unwrap();
        assert_eq!(lines(b"x\r\ny").unwrap(), b"a\r\nb");
        assert_eq!(lines(b"\xef\xbb\xbfx\n").unwrap(), b"\xef\xbb\xbfa\nb\n");
    }
}
