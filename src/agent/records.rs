//! What the hooks and `eval` remember between runs: small JSON files in the user's own state folder.
//!
//! Nothing depends on them, so one that is lost, broken or of another version counts as absent.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Scope;
use super::own_file::checksum;
use crate::disk::{self, Access, Lock};
use crate::load;
use crate::sessions::Machine;

const VERSION: u32 = 1;

/// The records of one scope.
pub struct Records(PathBuf);

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    record: T,
}

impl Records {
    pub fn of(scope: &Scope, machine: &Machine) -> Self {
        let name = scope.root().map_or("global".into(), key);
        Self(machine.state_dir().join(name))
    }

    pub fn note_run(&self, hook: &str) {
        self.write(hook, &Timestamp::now().as_second());
    }

    pub fn last_run(&self, hook: &str) -> Option<Timestamp> {
        Timestamp::from_second(self.read(hook)?).ok()
    }

    pub fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        let stored: Versioned<T> =
            serde_json::from_str(&load::read_text(&self.path(name)).ok()?).ok()?;
        if stored.version != VERSION {
            return None;
        }
        Some(stored.record)
    }

    pub fn write(&self, name: &str, record: &impl Serialize) {
        let version = VERSION;
        if let Ok(bytes) = serde_json::to_vec(&Versioned { version, record }) {
            let _ = disk::put(&self.path(name), &bytes, Access::Owner);
        }
    }

    /// To hold from reading a record to writing it back.
    pub fn lock(&self) -> Lock {
        let _ = std::fs::create_dir_all(&self.0);
        Lock::on(&self.0)
    }

    pub fn folder(&self) -> &Path {
        &self.0
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.join(format!("{name}.json"))
    }
}

/// A name for a path, the same through every link that leads there.
pub(super) fn key(path: &Path) -> String {
    let real = path.canonicalize().unwrap_or(path.into());
    format!("{:08x}", checksum(&real.to_string_lossy()))
}
