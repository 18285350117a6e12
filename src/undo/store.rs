//! The user's private folder of saved undos, of which the oldest go when there are too many.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::{Entry, Plan, Scope};
use crate::disk::{self, Lock};
use crate::privacy::shown;
use crate::sessions::children;

const MAX_ENTRIES: usize = 50;
const MAX_BYTES: u64 = 1 << 30;

/// Holds a folder for each entry, named by a number that counts up.
pub struct Store {
    folder: PathBuf,
}

impl Store {
    pub fn in_state_folder(state: &Path) -> Self {
        Self {
            folder: state.join("undo"),
        }
    }

    /// Hold it from saving to the last write, so that two undos never write at once.
    pub fn lock(&self) -> Result<Lock> {
        disk::create_private_folder(&self.folder)
            .with_context(|| format!("cannot make {}", shown(&self.folder)))?;
        Ok(Lock::on(&self.folder))
    }

    fn newest_first(&self) -> Vec<(u64, PathBuf)> {
        let numbered = children(&self.folder)
            .filter_map(|it| Some((it.file_name()?.to_str()?.parse().ok()?, it)));
        let mut all: Vec<(u64, PathBuf)> = numbered.collect();
        all.sort_by(|a, b| b.cmp(a));
        all
    }

    /// The newest entry that `fits`. One that cannot be read may be just that one, so it is an error.
    pub fn newest(&self, fits: impl Fn(&Entry) -> bool) -> Result<Option<Entry>> {
        for (_, folder) in self.newest_first() {
            if let Some(entry) = Entry::open(&folder)?.filter(&fits) {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }

    /// `started` is when the run began. On an error nothing is kept, and the project has not been touched.
    pub fn save(
        &self,
        root: &Path,
        scope: Scope,
        started: Option<Timestamp>,
        plan: &mut Plan,
    ) -> Result<Entry> {
        let number = self
            .newest_first()
            .first()
            .map_or(1, |(newest, _)| newest + 1);
        let folder = self.folder.join(number.to_string());
        disk::create_private_folder(&folder)?;
        let saved = Entry::save(folder.clone(), root, scope, started, plan);
        match saved {
            Ok(_) => self.drop_the_oldest(MAX_ENTRIES, MAX_BYTES),
            Err(_) => drop(fs::remove_dir_all(folder)),
        }
        saved
    }

    /// The newest stays, however large it is.
    pub(super) fn drop_the_oldest(&self, max_entries: usize, max_bytes: u64) {
        let (mut entries, mut bytes) = (0, 0);
        for (_, folder) in self.newest_first() {
            let is_unfinished = matches!(Entry::open(&folder), Ok(None));
            if !is_unfinished {
                entries += 1;
                bytes += children(&folder)
                    .filter_map(|it| it.metadata().ok())
                    .map(|it| it.len())
                    .sum::<u64>();
            }
            if is_unfinished || entries > 1 && (entries > max_entries || bytes > max_bytes) {
                let _ = fs::remove_dir_all(folder);
            }
        }
    }
}
