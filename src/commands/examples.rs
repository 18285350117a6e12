//! The files of `examples/` that are built in, for `--demo` and for `corpus` with no manifest.

use std::path::Path;

use anyhow::{Context, Result};

use crate::load::Log;

pub const DEMO: &str = "logs/demo.messages.json";
pub const MANIFEST: &str = include_str!("../../examples/corpus.json");

macro_rules! built_in {
    ($($path:literal),+ $(,)?) => {
        &[$(($path, include_bytes!(concat!("../../examples/", $path)))),+]
    };
}

const LOGS: &[(&str, &[u8])] = built_in![
    "logs/1790000000000/api_conversation_history.json",
    "logs/clean.messages.json",
    "logs/demo.messages.json",
    "logs/edit-never-retried.messages.json",
    "logs/patch-never-retried.messages.json",
    "logs/placeholder.messages.json",
];

/// `log` is a file or a task's folder, as the manifest names it.
pub fn open(log: &Path) -> Result<Log> {
    let found = LOGS
        .iter()
        .find(|(path, _)| Path::new(path).starts_with(log));
    let (path, bytes) = found.context("this log is not built in")?;
    Log::from_reader(path, *bytes)
}
