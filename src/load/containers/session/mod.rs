//! `<id>.messages.json`: what the new engine stores.

mod manifest;
mod takeover;

use anyhow::Result;

pub use manifest::workspace_in_manifest;

use crate::load::builder::Builder;
use crate::load::dialects::new::SessionReader;
use crate::load::dialects::old::TaskReader;
use crate::load::locate;
use crate::load::messages::{Message, document};
use crate::load::source::Source;
use crate::privacy::Untrusted;
use crate::syntax::json::Object;
use crate::trajectory::{Ending, Form};

pub fn read<'log>(source: &Source<'log>) -> Result<Builder<'log>> {
    let text = manifest::beside(source, ".json");
    let manifest = text.as_deref().map(Object::parse);
    let mut builder = Builder::default();
    let mut reader = SessionReader::new(
        manifest
            .as_ref()
            .map(manifest::attendance)
            .unwrap_or_default(),
    );
    // A task that the new engine took over starts with its old messages, less any that were dropped.
    let (mut old, mut is_first) = (None, true);
    let document = document::read(source, |message: Message| {
        if std::mem::take(&mut is_first) && takeover::starts_as_a_task(&message, source.text) {
            old = Some(TaskReader::default());
            builder.run.session.abridged = !takeover::opens_the_task(&message);
        } else if old.is_some() && takeover::takes_over(&message) {
            old = None;
        }
        match &mut old {
            Some(task) => takeover::read_migrated(task, &mut builder, message),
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
    session.compactions = usize::from(manifest::beside(source, ".compaction.json").is_some());
    let status = manifest.and_then(|it| manifest::add_facts(&it, &mut builder.run));
    if let Some(status) = status {
        reader.mark_calls_not_started(&mut builder.run, status);
    }
    builder.run.ending = match old {
        _ if document.cut_off => Ending::CutOff,
        Some(task) => task.ending(&mut builder),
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
