//! Turning the workspace's own path into the copy's, wherever it is written down.
//!
//! An editable install, a virtual environment's scripts, a CMake cache and PATH would all lead back to the original.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use bstr::{ByteSlice, ByteVec};

pub struct Redirect {
    /// The workspace by its real path, and by the link through which the user came to it.
    from: Vec<PathBuf>,
    to: PathBuf,
}

impl Redirect {
    pub fn new(root: &Path, copy: &Path) -> Self {
        let as_typed = std::env::var_os("PWD")
            .map(PathBuf::from)
            .unwrap_or_default();
        let alias = as_typed
            .ancestors()
            .find(|it| *it != root && dunce::canonicalize(it).is_ok_and(|real| real == root));
        Self {
            from: [root].into_iter().chain(alias).map(PathBuf::from).collect(),
            to: copy.into(),
        }
    }

    /// A path as short as `/app` may as well be a route or an import.
    pub fn is_unmistakable(&self) -> bool {
        self.from.iter().all(|it| it.components().count() > 2)
    }

    /// `None` if the text does not name the workspace.
    pub fn text(&self, text: &[u8]) -> Option<Vec<u8>> {
        let mut redirected: Option<Vec<u8>> = None;
        for from in &self.from {
            let current = redirected.as_deref().unwrap_or(text);
            redirected = replaced(
                current,
                &Vec::from_path_lossy(from),
                &Vec::from_path_lossy(&self.to),
            )
            .or(redirected);
        }
        redirected
    }

    pub fn word(&self, word: &OsStr) -> OsString {
        let redirected = self.text(&Vec::from_os_str_lossy(word));
        redirected.map_or(word.into(), Vec::into_os_string_lossy)
    }

    /// The like of a place in the workspace. `None` for any other place.
    pub fn place(&self, place: &Path) -> Option<PathBuf> {
        let inside = self
            .from
            .iter()
            .find_map(|from| place.strip_prefix(from).ok());
        inside.map(|rest| self.to.join(rest))
    }
}

/// Only where `from` is a whole path or the start of one. An option's letter may come before it, as in `-I/home`.
fn replaced(text: &[u8], from: &[u8], to: &[u8]) -> Option<Vec<u8>> {
    let is_in_a_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
    let (mut result, mut done) = (Vec::new(), 0);
    for at in text.find_iter(from) {
        let follows_an_option =
            matches!(&text[..at], [.., b'-', letter] if letter.is_ascii_alphabetic());
        let starts = follows_an_option || !text[..at].last().is_some_and(is_in_a_name);
        if starts && !text.get(at + from.len()).is_some_and(is_in_a_name) {
            result.extend([&text[done..at], to].concat());
            done = at + from.len();
        }
    }
    if done == 0 {
        return None;
    }
    result.extend(&text[done..]);
    Some(result)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_workspace_itself_is_redirected() {
        let redirected = |text: &str| {
            replaced(text.as_bytes(), b"/w/app", b"/c").map(|it| it.into_string_lossy())
        };
        assert_eq!(
            redirected("-I/w/app/src file:///w/app:/w/app2").unwrap(),
            "-I/c/src file:///c:/w/app2"
        );
        assert_eq!(redirected("/x/w/app /w/app.old"), None);
    }
}
