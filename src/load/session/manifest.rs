//! The manifest beside a `messages.json`.

use std::path::Path;

use super::result;
use crate::load::builder::{cost, parse_time, title};
use crate::load::locate::{MESSAGES_SUFFIX, name_of};
use crate::load::source::Source;
use crate::load::text;
use crate::privacy::Untrusted;
use crate::syntax::json::Object;
use crate::trajectory::{Trajectory, Usage};

/// What Cline last knew of the run.
#[derive(Clone, Copy, PartialEq)]
pub enum RunStatus {
    Running,
    Cancelled,
    /// Completed, failed or idle, which the messages tell apart better.
    AtRest,
}

pub fn workspace_in_manifest(log: &Path) -> Option<Untrusted> {
    let stem = name_of(log).strip_suffix(MESSAGES_SUFFIX)?;
    let path = log.with_file_name(format!("{stem}.json"));
    let text = path.is_file().then(|| text::read_json(&path))?.ok()?;
    workspace(&Object::parse(&text))
}

fn workspace(manifest: &Object) -> Option<Untrusted> {
    Some(
        manifest
            .string("cwd")
            .or(manifest.string("workspace_root"))?
            .into(),
    )
}

/// `None` if there is no manifest, or it has no status.
pub fn add_facts(source: &Source, run: &mut Trajectory) -> Option<RunStatus> {
    let stem = name_of(source.path).strip_suffix(MESSAGES_SUFFIX)?;
    let text = source.beside(&format!("{stem}.json"))?;
    let manifest = Object::parse(&text);
    let metadata = manifest.object("metadata");
    let fact = |key| manifest.string(key).map(Untrusted::from);

    let session = &mut run.session;
    session.source = fact("source").or(session.source.take());
    session.workspace = workspace(&manifest).or(session.workspace.take());
    session.model = fact("model");
    session.started_at = manifest
        .string("started_at")
        .and_then(|time| parse_time(&time));
    // Cline's own title is the prompt cut short, perhaps in the middle of a secret.
    let task = run.turns.first().and_then(|turn| title(turn.words()));
    session.title = metadata
        .string("title")
        .and_then(|text| title(&text))
        .filter(|title| {
            let start = title.raw().trim_end_matches(['.', '…']);
            task.is_none_or(|task| !task.raw().starts_with(start))
        });
    session.usage = Usage {
        // A model with no price is stored as free.
        cost: cost(metadata.scalar("totalCost")).filter(|&cost| cost > 0.0),
        ..result::usage(&metadata.object("usage"))
    };
    if metadata.get("fork").is_some() {
        // What a fork copied was paid for by the session that it came from.
        let requests = run.requests.iter_mut();
        for request in requests.filter(|it| it.time.is_some() && it.time < session.started_at) {
            request.usage = Usage::default();
        }
    }

    let status = manifest.string("status")?;
    run.session.is_open = Some(matches!(&*status, "running" | "pending" | "idle"));
    run.session.process = manifest.scalar("pid");
    Some(match &*status {
        "running" | "pending" => RunStatus::Running,
        "cancelled" => RunStatus::Cancelled,
        _ => RunStatus::AtRest,
    })
}
