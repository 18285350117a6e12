//! The stream of CLI 1 and 2: the entries of a journal, each printed once.

use anyhow::Result;

use crate::load::builder::{Builder, stops};
use crate::load::journal::{self, Journal, JournalEntry};
use crate::syntax::json::Object;
use crate::trajectory::{Ending, StopReason};

pub fn read<'log>(lines: impl Iterator<Item = Object<'log>>) -> Result<Builder<'log>> {
    let mut builder = Builder::default();
    let mut entries = Vec::new();
    for line in lines {
        if JournalEntry::is_one(&line) {
            entries.push(JournalEntry::new(line));
        } else if line.string("type").as_deref() == Some("task_started") {
            builder.run.session.id = line.string("taskId").unwrap_or_default().into();
        }
    }
    let by_calls = journal::read_entries(&mut builder, &entries, &[])?;
    let last = entries.iter().rfind(|entry| !entry.is_aftermath());
    let error = last
        .filter(|entry| entry.kind == "error")
        .map(JournalEntry::text);
    builder.run.ending = match (Journal(entries).ending(by_calls), error) {
        (end @ (Ending::Completed | Ending::Waiting | Ending::Aborted(_)), _) => end,
        (_, Some(error)) if error.contains("consecutive mistakes") => {
            Ending::aborted(StopReason::MistakeLimit)
        }
        (_, Some(error)) => stops::provider_error(&error),
        (_, None) => Ending::CutOff,
    };
    Ok(builder)
}
