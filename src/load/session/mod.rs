//! `<id>.messages.json`: what the CLI and the extension's SDK engine store.

mod dialect;
mod manifest;
mod result;
mod takeover;

use anyhow::Result;

pub use dialect::SessionReader;
pub use manifest::{RunStatus, workspace_in_manifest};
pub use result::usage;

use super::builder::Builder;
use super::locate;
use super::messages::{Message, relay};
use super::source::Source;
use super::task::TaskReader;
use crate::privacy::Untrusted;
use crate::syntax::json::Object;
use crate::trajectory::{Ending, Form};

pub fn read<'log>(source: &Source<'log>) -> Result<Builder<'log>> {
    let mut builder = Builder::default();
    // A classic task that the SDK engine took over starts with its old messages, less any that were dropped.
    let mut legacy = None;
    let mut is_first = true;
    let mut reader = SessionReader::default();
    let document = relay::each_message(source, |message: Message| {
        if std::mem::take(&mut is_first) && takeover::starts_as_a_task(&message, source.text) {
            legacy = Some(TaskReader::default());
            builder.run.session.abridged = true;
        }
        legacy.take_if(|_| takeover::takes_over(&message));
        match &mut legacy {
            Some(task) => task.read(&mut builder, message.into()),
            None => reader.read(&mut builder, message),
        }
    })?;

    let (header, session) = (&document.header, &mut builder.run.session);
    let origin = header.object("origin");
    let id = header.string("sessionId");
    session.id = id
        .unwrap_or_else(|| locate::id_from_path(source.path))
        .into();
    session.form = Form::Messages;
    session.source = origin.string("source").map(Untrusted::from);
    session.lead = origin.string("parentThreadId").map(Untrusted::from);
    session.workspace = session
        .workspace
        .take()
        .or_else(|| workspace_in_prompt(header));
    let status = manifest::add_facts(source, &mut builder.run);
    builder.run.ending = match legacy {
        _ if document.cut_off => Ending::CutOff,
        Some(task) => task.ending(),
        None => reader.ending(&builder.run, status),
    };
    Ok(builder)
}

fn workspace_in_prompt(header: &Object) -> Option<Untrusted> {
    let prompt = header.get("system_prompt")?.text()?;
    let (_, environment) = prompt.split_once("<env>")?;
    let (_, rest) = environment.split_once("Working Directory: ")?;
    Some(Untrusted::new(rest.lines().next()?.trim()))
}
