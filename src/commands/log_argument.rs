//! What a LOG argument stands for: a file, a folder, a manifest, a session's id, or standard input.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::eval;
use crate::load::{self, Log};
use crate::privacy::{Phrase, escape, quote, shown};
use crate::sessions::{self, Machine};

#[derive(Debug, PartialEq)]
pub enum NotFound {
    File,
    /// It can only be a session's id, and is not that of one.
    Session,
    OneSession,
}

impl std::fmt::Display for NotFound {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::File => {
                "no such file or session; run `clinescope` alone to pick from your sessions"
            }
            Self::Session => {
                "no session on this machine has that id; give the path of its log or folder"
            }
            Self::OneSession => "give more of the id",
        })
    }
}

pub fn open(log: &Path) -> Result<Log> {
    if log == Path::new("-") {
        return Log::from_reader("standard input", std::io::stdin().lock());
    }
    Log::open(&locate(log)?)
}

/// The file or folder that a LOG argument stands for.
pub fn locate(log: &Path) -> Result<PathBuf> {
    if log.exists() {
        return Ok(log.into());
    }
    let id = log.to_str().filter(|id| *id == load::name_of(log));
    if let Some(path) = id.map(stored_session).transpose()?.flatten() {
        return Ok(path);
    }
    let is_an_id = id.is_some_and(|id| load::time_in_id(id).is_some() && !id.contains('.'));
    let missing = if is_an_id {
        NotFound::Session
    } else {
        NotFound::File
    };
    Err(anyhow::Error::msg(missing).context(shown(log)))
}

/// The session with this id, or the only one whose id starts so.
fn stored_session(id: &str) -> Result<Option<PathBuf>> {
    let machine = Machine::current();
    let roots = machine.roots();
    if let Some(path) = sessions::with_id(&roots, id) {
        return Ok(Some(path));
    }
    let mut found = sessions::with_id_starting(&roots, id);
    if found.len() > 1 {
        let ids = Phrase::first_few(found.iter().map(|found| Phrase::name(&found.id)), 4, ", ");
        return Err(
            anyhow::Error::msg(NotFound::OneSession).context(format!("{} starts {ids}", quote(id)))
        );
    }
    let of_a_trial = || load::time_in_id(id).and_then(|_| eval::find_trial(id, &machine));
    Ok(found.pop().map(|found| found.path).or_else(of_a_trial))
}

/// No shell on Windows expands wildcards. A pattern that fits nothing is left, to be refused as a log.
pub fn with_wildcards_expanded(words: &[PathBuf]) -> Vec<PathBuf> {
    let mut all = Vec::new();
    for word in words {
        let before = all.len();
        if let Some(pattern) = word.to_str().filter(|it| it.contains(['*', '?']))
            && !word.exists()
            && let Ok(found) = glob::glob(pattern)
        {
            // What cannot be read is kept, so that a gate does not pass without it.
            all.extend(found.map(|it| it.unwrap_or_else(|error| error.path().into())));
        }
        if all.len() == before {
            all.push(word.clone());
        }
    }
    all
}

/// A folder stands for every log below it. One that holds none is left to be refused as a log.
pub fn with_folders_opened(logs: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
    let mut all = Vec::new();
    for log in with_wildcards_expanded(&logs) {
        let (found, mut errors) = match log.is_dir() {
            true => sessions::below(std::slice::from_ref(&log)),
            false => Default::default(),
        };
        if let Some(error) = errors.pop() {
            bail!(
                "not every log below {} can be read: {}",
                shown(&log),
                escape(&error.to_string())
            );
        }
        if found.is_empty() {
            all.push(log);
        }
        all.extend(found.into_iter().map(|found| found.path));
    }
    Ok(all)
}
