//! The digests of finished sessions, kept between two calls of `history`. Whatever is wrong with the file, it counts as empty.

use std::hash::{BuildHasher, Hash};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use foldhash::quality::FixedState;
use indexmap::IndexMap;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};

use super::Report;
use super::digest::Digest;
use crate::disk::{self, Access};
use crate::load;
use crate::policy::Policy;
use crate::sessions::{Found, Machine};
use crate::trajectory::Ending;
use crate::workspace::clock;

/// The number is the format's version.
const FILE: &str = "history-1.txt";
const MAX_BYTES: usize = 16 << 20;
/// A file that is written twice within one tick of its clock shows only the first.
const SETTLED: SignedDuration = SignedDuration::from_secs(2);

/// Stands for all that a digest depends on.
#[derive(Clone, Copy)]
pub struct Key(u64);

pub struct DigestCache {
    path: PathBuf,
    /// Each key's digest as JSON, the newest first.
    stored: IndexMap<u64, String>,
    added: Mutex<Vec<(u64, String)>>,
    /// Of this program, whose checks may differ from another build's, and of the local time zone.
    setting: u64,
}

impl DigestCache {
    pub fn open(machine: &Machine) -> Self {
        let path = machine.cache_dir().join(FILE);
        let text = load::read_text(&path).unwrap_or_default();
        let program = std::env::current_exe().ok();
        let now = ZonedDateTime::now();
        Self {
            stored: text.lines().filter_map(entry).collect(),
            path,
            added: Mutex::default(),
            setting: hash((
                env!("CARGO_PKG_VERSION"),
                program.as_deref().map(stamp),
                now.time_zone().iana_name(),
                now.offset().seconds(),
            )),
        }
    }

    /// `None` while the session's files are too new to be told from their next version.
    pub fn key(&self, found: &Found, policy: &Policy) -> Option<Key> {
        let mut files = load::files_of(&found.path);
        // A sub-agent's log may come to lie beside it.
        files.extend(found.path.parent().map(Path::to_owned));
        let stamps = Vec::from_iter(files.iter().map(|it| stamp(it)));
        let newest = stamps.iter().filter_map(|(_, changed)| *changed).max()?;
        if Timestamp::now().duration_since(newest) < SETTLED {
            return None;
        }
        // A waiver expires with the day.
        let project = policy.expected.project.as_ref().map(|it| {
            let text = it.policy_file.as_ref().map(std::fs::read);
            (
                &it.root,
                text.and_then(Result::ok),
                ZonedDateTime::now().date(),
            )
        });
        let place = std::path::absolute(&found.path).ok()?;
        let listed = load::listed_facts(&place);
        Some(Key(hash((self.setting, place, stamps, project, listed))))
    }

    pub fn get(&self, Key(key): Key) -> Option<Digest> {
        serde_json::from_str(self.stored.get(&key)?).ok()
    }

    /// Passes over a run whose report depends on the clock, or on other sessions' files.
    pub fn add(&self, Key(key): Key, report: &Report, digest: &Digest) {
        let stands_alone = report.subagents.is_empty() && report.gaps.is_empty();
        if stands_alone
            && report.ending != Ending::Running
            && !digest.holds_a_secret()
            && let Ok(json) = serde_json::to_string(digest)
        {
            let mut added = self.added.lock().unwrap_or_else(PoisonError::into_inner);
            added.push((key, json));
        }
    }

    /// The oldest entries give way. A cache that cannot be written costs only time.
    pub fn save(self) {
        let added = self.added.into_inner().unwrap_or_default();
        if added.is_empty() {
            return;
        }
        let mut text = String::new();
        for (key, json) in added.into_iter().chain(self.stored) {
            if text.len() + json.len() < MAX_BYTES {
                text += &format!("{key} {} {json}\n", hash((key, &*json)));
            }
        }
        let folder = self.path.parent().unwrap_or(&self.path);
        let written = disk::create_private_folder(folder)
            .and_then(|()| disk::put(&self.path, text.as_bytes(), Access::Owner));
        if let Err(error) = written {
            log::debug!("{} was not written: {error}", self.path.display());
        }
    }
}

/// A line is `KEY CHECKSUM JSON`.
fn entry(line: &str) -> Option<(u64, String)> {
    let (key, rest) = line.split_once(' ')?;
    let (checksum, json) = rest.split_once(' ')?;
    let key = key.parse().ok()?;
    (checksum.parse() == Ok(hash((key, json)))).then(|| (key, json.into()))
}

/// A file's size, and when it last changed in any way.
fn stamp(path: &Path) -> (Option<u64>, Option<Timestamp>) {
    let real = dunce::canonicalize(path).unwrap_or_default();
    (
        real.metadata().ok().map(|it| it.len()),
        clock::last_change(&real),
    )
}

fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}
