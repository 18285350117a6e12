//! The project's files as a commit holds them, and as the disk does.

use std::collections::BTreeMap;
use std::path::Path;

use super::Origin;
use super::git::Git;

/// In bytes. A larger file is known to be there, and is not read.
const MAX_FILE: u64 = 64 << 20;
const LFS_POINTER: &[u8] = b"version https://git-lfs";

pub struct Snapshot {
    pub files: BTreeMap<String, Stored>,
    /// Whether it is only the last commit, and so lacks what was not committed.
    pub is_only_head: bool,
    /// How many of the run's calls came before it.
    pub calls_before: usize,
}

#[derive(Clone, PartialEq)]
pub struct Stored {
    mode: Mode,
    id: String,
    size: u64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Plain,
    Executable,
    Link,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Version {
    pub mode: Mode,
    /// Absent for a file that is too large, or that git holds only a pointer to.
    pub bytes: Option<Vec<u8>>,
}

impl Snapshot {
    /// `commit` is a hash, or `HEAD`.
    pub fn of(git: &Git, commit: &str, is_only_head: bool) -> Option<Self> {
        let tree = |name: &str| git.list(&["ls-tree", "-r", "-l", "-z", "--full-tree", name]);
        let mut entries = tree(commit)?;
        // A stash keeps the untracked files in a third parent.
        if !is_only_head {
            entries.extend(tree(&format!("{commit}^3")).into_iter().flatten());
        }
        Some(Self {
            files: entries.iter().filter_map(|it| parse_entry(it)).collect(),
            is_only_head,
            calls_before: 0,
        })
    }

    pub fn origin(&self) -> Origin {
        if self.is_only_head {
            Origin::LastCommit
        } else {
            Origin::Checkpoint
        }
    }

    /// Each of these files that it has, as a checkout would write it.
    pub fn read<'p>(
        &self,
        git: &Git,
        paths: impl IntoIterator<Item = &'p str>,
    ) -> BTreeMap<&'p str, Version> {
        let wanted: Vec<(&str, &Stored)> = paths
            .into_iter()
            .filter_map(|path| Some((path, self.files.get(path)?)))
            .collect();
        let ids: String = wanted
            .iter()
            .filter(|(_, it)| it.size <= MAX_FILE)
            .flat_map(|(_, it)| [&it.id, "\n"])
            .collect();
        if wanted.is_empty() {
            return BTreeMap::new();
        }
        let output = git.ask(&["cat-file", "--batch"], &ids).unwrap_or_default();
        let wants_crlf = git
            .ask(&["config", "--type=bool-or-str", "core.autocrlf"], "")
            .is_some_and(|it| it.starts_with(b"true"));
        let mut rest = &output[..];
        let mut next_blob = |size: usize| {
            let (header, after) = rest.split_at(memchr::memchr(b'\n', rest)? + 1);
            rest = after;
            let blob = after
                .get(..size)
                .filter(|_| !header.ends_with(b"missing\n"))?;
            rest = after.get(size + 1..)?;
            Some(blob).filter(|it| !it.starts_with(LFS_POINTER))
        };
        let version = |(path, stored): (&'p str, &Stored)| {
            let blob = (stored.size <= MAX_FILE)
                .then(|| next_blob(stored.size as usize))
                .flatten();
            let bytes = blob.map(|it| {
                if wants_crlf && stored.mode != Mode::Link {
                    with_crlf(it)
                } else {
                    it.to_vec()
                }
            });
            (
                path,
                Version {
                    mode: stored.mode,
                    bytes,
                },
            )
        };
        wanted.into_iter().map(version).collect()
    }
}

/// `100644 blob ID SIZE\tPATH`. A submodule is no file.
fn parse_entry(entry: &str) -> Option<(String, Stored)> {
    let (facts, path) = entry.split_once('\t')?;
    let [mode, "blob", id, size] = facts.split_whitespace().collect::<Vec<_>>()[..] else {
        return None;
    };
    let mode = match mode {
        "120000" => Mode::Link,
        "100755" => Mode::Executable,
        _ => Mode::Plain,
    };
    let is_inside = Path::new(path)
        .components()
        .all(|it| matches!(it, std::path::Component::Normal(_)));
    is_inside.then_some((
        path.into(),
        Stored {
            mode,
            id: id.into(),
            size: size.parse().ok()?,
        },
    ))
}

/// Git leaves a file alone that is binary or already has a carriage return.
fn with_crlf(blob: &[u8]) -> Vec<u8> {
    if memchr::memchr2(0, b'\r', blob).is_some() {
        return blob.to_vec();
    }
    blob.split(|&byte| byte == b'\n')
        .collect::<Vec<_>>()
        .join(&b"\r\n"[..])
}

impl Version {
    /// `None` unless it is a file or a link.
    pub fn on_disk(path: &Path) -> Option<Self> {
        let facts = path.symlink_metadata().ok()?;
        if facts.is_symlink() {
            let target = path
                .read_link()
                .ok()
                .map(|it| it.into_os_string().into_encoded_bytes());
            return Some(Self {
                mode: Mode::Link,
                bytes: target,
            });
        }
        let bytes = || std::fs::read(path).ok();
        facts.is_file().then(|| Self {
            mode: mode_of(&facts),
            bytes: (facts.len() <= MAX_FILE).then(bytes).flatten(),
        })
    }

    /// A log keeps lines and not their endings, so those are taken from another version of the file.
    pub fn of_lines(text: &str, model: Option<&Self>) -> Self {
        let of_model = model
            .and_then(|it| it.bytes.as_deref())
            .filter(|it| !it.is_empty());
        let mut bytes = text.as_bytes().to_vec();
        match (
            of_model.is_none_or(|it| it.ends_with(b"\n")),
            text.ends_with('\n'),
        ) {
            (true, false) if !text.is_empty() => bytes.push(b'\n'),
            (false, true) => drop(bytes.pop()),
            _ => {}
        }
        let has_crlf = of_model.is_some_and(|it| {
            it.split(|&byte| byte == b'\n')
                .next()
                .is_some_and(|line| line.ends_with(b"\r"))
        });
        Self {
            mode: model.map_or(Mode::Plain, |it| it.mode),
            bytes: Some(if has_crlf { with_crlf(&bytes) } else { bytes }),
        }
    }

    /// Whether git would see no change. It may store either line ending as LF.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let is_same_mode = self.mode == other.mode || cfg!(windows);
        let (Some(ours), Some(theirs)) = (&self.bytes, &other.bytes) else {
            return false;
        };
        is_same_mode && (ours == theirs || cfg!(windows) && with_crlf(ours) == with_crlf(theirs))
    }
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
