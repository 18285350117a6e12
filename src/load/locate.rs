//! Which file is the log, given a folder or one of the files beside it.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::refusal::EXPECTED;
use super::text;
use crate::syntax::json::Object;

pub const TASK_FILE: &str = "api_conversation_history.json";
pub const MESSAGES_SUFFIX: &str = ".messages.json";
pub const JOURNAL_FILE: &str = "ui_messages.json";
/// Those with which people save a run under a name of their own.
const EXTENSIONS: [&str; 7] = ["json", "jsonl", "ndjson", "md", "markdown", "log", "txt"];
const TASK_SIDE_FILES: [&str; 3] = [JOURNAL_FILE, "claude_messages.json", "task_metadata.json"];

pub fn log_at(path: &Path, holds_a_run: fn(&Path) -> bool) -> Result<PathBuf> {
    if path.is_dir() {
        return match log_in_folder(path) {
            Some(log) => Ok(log),
            None => only_lead_in(path, holds_a_run),
        };
    }
    if is_log_name(path) {
        return Ok(path.into());
    }
    let name = name_of(path);
    let sibling = if TASK_SIDE_FILES.contains(&name) {
        path.with_file_name(TASK_FILE)
    } else {
        path.with_extension(&MESSAGES_SUFFIX[1..])
    };
    let is_manifest =
        || text::read_json(path).is_ok_and(|text| Object::parse(&text).get("session_id").is_some());
    Ok(
        if sibling.is_file() && (TASK_SIDE_FILES.contains(&name) || is_manifest()) {
            sibling
        } else {
            path.into()
        },
    )
}

pub fn missing_log_of(manifest: &Path) -> Option<PathBuf> {
    let id = name_of(manifest)
        .strip_suffix(".json")
        .filter(|id| super::time_in_id(id).is_some() && !id.contains('.'))?;
    let log = manifest.with_file_name(format!("{id}{MESSAGES_SUFFIX}"));
    let is_a_manifest = || {
        text::read_json(manifest).is_ok_and(|text| Object::parse(&text).get("session_id").is_some())
    };
    (!log.exists() && manifest.is_file() && is_a_manifest()).then_some(log)
}

/// A log, and the files beside it that a reader looks at.
pub fn files_of(log: &Path) -> Vec<PathBuf> {
    let manifest = name_of(log)
        .strip_suffix(MESSAGES_SUFFIX)
        .map(|stem| format!("{stem}.json"));
    let of_a_task = TASK_SIDE_FILES
        .into_iter()
        .filter(|_| [TASK_FILE, JOURNAL_FILE].contains(&name_of(log)));
    let beside = manifest
        .as_deref()
        .into_iter()
        .chain(of_a_task)
        .map(|name| log.with_file_name(name));
    [log.into()].into_iter().chain(beside).collect()
}

/// The log in a folder that Cline laid out.
pub fn log_in_folder(folder: &Path) -> Option<PathBuf> {
    logs_in_folder(folder).find(|path| path.is_file())
}

/// The names that it may have.
pub fn logs_in_folder(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let session = format!("{}{MESSAGES_SUFFIX}", name_of(folder));
    [session, TASK_FILE.to_owned()]
        .into_iter()
        .map(|name| folder.join(name))
}

/// The log in a session folder that was renamed, or a folder that holds one session folder.
fn only_lead_in(folder: &Path, holds_a_run: fn(&Path) -> bool) -> Result<PathBuf> {
    let entries = entries(folder);
    let mut logs: Vec<PathBuf> = entries
        .iter()
        .filter(|path| is_log_name(path) && !is_subagent_name(path) && path.is_file())
        .cloned()
        .collect();
    logs.extend(entries.iter().filter_map(|path| log_in_folder(path)));
    if logs.is_empty() {
        let journals = entries.iter().map(|folder| folder.join(JOURNAL_FILE));
        logs.extend(
            journals
                .chain(entries.clone())
                .filter(|path| holds_a_run(path)),
        );
    }
    if logs.len() > 1 {
        bail!(
            "this folder holds {} logs; name one, or sum them up with `clinescope history FOLDER`",
            logs.len()
        );
    }
    logs.pop()
        .with_context(|| format!("no Cline log in this folder; {EXPECTED}"))
}

/// Whether the name is one that Cline gives the log of a sub-agent or a teammate.
pub fn is_subagent_name(path: &Path) -> bool {
    let name = name_of(path);
    name.starts_with("agent_") || name.contains("__")
}

/// The id that a log's place gives it: its task folder's name, or its own.
pub fn id_from_path(log: &Path) -> String {
    let name = name_of(log);
    let folder = [TASK_FILE, JOURNAL_FILE]
        .contains(&name)
        .then(|| std::path::absolute(log).ok())
        .flatten();
    let folder = folder.as_deref().and_then(Path::parent).map(name_of);
    folder
        .or(name.strip_suffix(MESSAGES_SUFFIX))
        .or(name
            .rsplit_once('.')
            .filter(|(_, extension)| EXTENSIONS.contains(extension))
            .map(|(stem, _)| stem))
        .unwrap_or(name)
        .to_owned()
}

pub fn name_of(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}

pub fn is_log_name(path: &Path) -> bool {
    name_of(path).ends_with(MESSAGES_SUFFIX) || name_of(path) == TASK_FILE
}

pub fn may_be_a_log(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    let is_side_file =
        TASK_SIDE_FILES.contains(&name_of(path)) && path.with_file_name(TASK_FILE).is_file();
    let is_named_so = EXTENSIONS
        .iter()
        .any(|it| extension.eq_ignore_ascii_case(it));
    !is_side_file && path.is_file() && (is_named_so || starts_like_a_stream(path))
}

/// What a job printed may be saved under any name.
fn starts_like_a_stream(path: &Path) -> bool {
    let mut start = Vec::new();
    let read =
        std::fs::File::open(path).and_then(|file| file.take(64 << 10).read_to_end(&mut start));
    start.retain(|&byte| byte != 0 && byte != b' ');
    read.is_ok()
        && [&br#""type":"agent_event""#[..], br#""type":"say""#]
            .iter()
            .any(|sign| memchr::memmem::find(&start, sign).is_some())
}

pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    paths
}

/// The log that a file of labels names: from that file's folder, the current one, or one above the file.
pub fn named_in(labels: &Path, log: &Path) -> PathBuf {
    let beside = labels.with_file_name(log);
    let whole = std::path::absolute(labels).unwrap_or_default();
    let above = whole.ancestors().skip(2).map(|folder| folder.join(log));
    let mut places = [beside.clone(), log.into()].into_iter().chain(above);
    places.find(|path| path.exists()).unwrap_or(beside)
}
