//! The Markdown that the extension's "Export" button wrote: a task's history, flattened with no escaping.

mod messages;
mod native;

use anyhow::Result;

use super::builder::Builder;
use super::locate;
use super::messages::Role;
use super::source::Source;
use super::task::{TASK_OPENINGS, TaskReader};
use crate::syntax::text::{find, starts_with_any};
use crate::trajectory::{Form, LogText, Usage};

const USER: &str = "**User:**";
const BLOCK_JOINT: &str = "\n";

/// Where an export starts. People put notes above it, and other programs' chats have the same role lines.
pub fn start(text: &str) -> Option<usize> {
    let at = find(text, USER)?;
    let opening = crate::syntax::text::head(&text[at..], 40).replace("\r\n", "\n");
    starts_with_any(&opening, &TASK_OPENINGS).then_some(at)
}

/// Undoes a conversion of the whole file to CRLF. In a file that was not converted, a CRLF is content.
pub fn with_line_ends_as_written(text: String) -> String {
    match start(&text) {
        Some(at) if text[at + USER.len()..].starts_with('\r') => text.replace("\r\n", "\n"),
        _ => text,
    }
}

pub fn read<'log>(source: &Source<'log>) -> Result<Builder<'log>> {
    let mut builder = Builder::default();
    let mut reader = TaskReader::default();
    let first = start(source.text).map_or(0, |at| at + USER.len());
    for (role, text) in messages::split(source.text[first..].trim_start_matches('\n')) {
        match role {
            Role::User => reader.read_flat(&mut builder, text.into(), BLOCK_JOINT, None),
            Role::Assistant => {
                builder.request(None, reader.clock(), Usage::default());
                let (prose, calls) = native::split(text);
                reader.read_reply(&mut builder, &LogText::from(prose), calls);
            }
        }
    }
    reader.ensure_not_roo()?;
    builder.run.session.id = locate::id_from_path(source.path).into();
    builder.run.session.is_anonymous = true;
    builder.run.session.form = Form::Export;
    builder.run.ending = reader.ending();
    Ok(builder)
}
