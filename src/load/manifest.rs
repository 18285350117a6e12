//! The manifest beside a `messages.json`. A missing or broken one costs only its facts.

use super::facts::{timestamp, title};
use super::{MESSAGES_SUFFIX, name_of, read_text};
use crate::syntax::json::Object;
use crate::trajectory::{Ending, Trajectory, Usage};

pub fn add_facts(run: &mut Trajectory) {
    let session = &mut run.session;
    let Some(stem) = name_of(&session.path).strip_suffix(MESSAGES_SUFFIX) else {
        return;
    };
    let Ok(text) = read_text(&session.path.with_file_name(format!("{stem}.json"))) else {
        return;
    };
    let manifest = Object::parse(&text);
    let metadata = manifest.object("metadata");
    let usage = metadata.object("usage");

    session.source = manifest.string("source").or(session.source.take());
    session.workspace = manifest
        .string("cwd")
        .or(manifest.string("workspace_root"))
        .or(session.workspace.take());
    session.title = metadata
        .string("title")
        .and_then(|text| title(&text))
        .or(session.title.take());
    session.model = session.model.take().or(manifest.string("model"));
    let started_at = manifest
        .string("started_at")
        .and_then(|time| time.parse::<jiff::Timestamp>().ok());
    session.started_at = started_at
        .and_then(|time| timestamp(time.as_millisecond()))
        .or(session.started_at);
    session.usage = session.usage.or(Usage {
        input_tokens: usage.scalar("inputTokens"),
        output_tokens: usage.scalar("outputTokens"),
        // A model with no price is stored as free.
        cost: metadata.scalar("totalCost").filter(|&cost| cost > 0.0),
        ..Usage::default()
    });

    run.ending = match (
        std::mem::take(&mut run.ending),
        manifest.string("status").as_deref(),
    ) {
        (Ending::Normal | Ending::Unfinished, Some("cancelled")) => Ending::Cancelled,
        // Only the status tells that Cline stopped the run there.
        (Ending::MistakeLimit, Some("running" | "completed" | "idle")) => Ending::Unfinished,
        (ending, _) => ending,
    };
}
