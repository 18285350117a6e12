//! A path from the top of the project, as git spells it: with forward slashes, in any encoding.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use bstr::{BString, ByteSlice, ByteVec};

/// The empty path is the top itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProjectPath(BString);

impl ProjectPath {
    /// `None` if it leads out of the project, or into git's own folder.
    pub fn new(path: impl AsRef<[u8]>) -> Option<Self> {
        let path = path.as_ref();
        let path = path.strip_suffix(b"/").unwrap_or(path);
        let is_plain = path.to_path_lossy().components().all(|it| match it {
            Component::Normal(name) => !name.eq_ignore_ascii_case(".git"),
            _ => false,
        });
        is_plain.then(|| Self(path.into()))
    }

    /// `None` if `path` does not lie below `root`.
    pub fn below(root: &Path, path: &Path) -> Option<Self> {
        let names = path.strip_prefix(root).ok()?.components();
        let names = names.map(|it| Vec::from_os_str_lossy(it.as_os_str()));
        Self::new(bstr::join("/", names))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// For showing, and for comparing with a log's paths.
    pub fn text(&self) -> Cow<'_, str> {
        self.0.to_str_lossy()
    }

    pub fn has_name(&self, name: &str) -> bool {
        self.0.rsplit_str("/").next() == Some(name.as_bytes())
    }

    pub fn on_disk(&self, root: &Path) -> PathBuf {
        root.join(self.0.to_path_lossy())
    }

    /// Whether a folder above it is a link, through which a read or a write would go somewhere else.
    pub fn lies_behind_a_link(&self, root: &Path) -> bool {
        self.folders().any(|it| it.on_disk(root).is_symlink())
    }

    pub fn join(&self, below: &Self) -> Self {
        if self.0.is_empty() {
            return below.clone();
        }
        Self(bstr::join("/", [&self.0, &below.0]).into())
    }

    /// What this adds to `folder`, if it is that folder or lies in it.
    pub fn within(&self, folder: &Self) -> Option<Self> {
        let rest = self.0.strip_prefix(folder.bytes())?;
        if folder.0.is_empty() || rest.is_empty() {
            return Some(Self(rest.into()));
        }
        Some(Self(rest.strip_prefix(b"/")?.into()))
    }

    pub fn is_in(&self, folder: &Self) -> bool {
        self.within(folder).is_some()
    }

    /// The folders that hold it, nearest first, without the top.
    pub fn folders(&self) -> impl Iterator<Item = Self> {
        self.0.rfind_iter("/").map(|end| Self(self.0[..end].into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_that_leaves_the_working_files_is_refused() {
        for path in [
            "../a",
            "/etc/passwd",
            "a/../../b",
            ".git/config",
            "a/.GIT/x",
        ] {
            assert_eq!(ProjectPath::new(path), None, "{path}");
        }
    }

    #[test]
    fn a_folder_holds_only_what_lies_below_it() {
        let [folder, inside, beside] =
            ["db/", "db/a", "dbx"].map(|it| ProjectPath::new(it).unwrap());
        assert!(inside.is_in(&folder) && folder.is_in(&folder) && !beside.is_in(&folder));
        assert!(beside.is_in(&ProjectPath::default()));
    }
}
