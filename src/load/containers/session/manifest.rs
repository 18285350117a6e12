//! The manifest beside a `messages.json`.

use std::path::Path;

use crate::load::builder::{cost, parse_time, timestamp, title};
use crate::load::dialects::new::{self, Attendance, RunStatus};
use crate::load::locate::{MESSAGES_SUFFIX, name_of};
use crate::load::source::Source;
use crate::load::text;
use crate::privacy::Untrusted;
use crate::syntax::json::{Json, Object};
use crate::trajectory::{Checkpoint, Request, Trajectory, Usage};

pub fn workspace_in_manifest(log: &Path) -> Option<Untrusted> {
    let stem = name_of(log).strip_suffix(MESSAGES_SUFFIX)?;
    let path = log.with_file_name(format!("{stem}.json"));
    if !path.is_file() {
        return None;
    }
    let text = text::read_json(&path).ok()?;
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

/// The file beside the log that has its name, with this ending.
pub fn beside(source: &Source, ending: &str) -> Option<String> {
    let stem = name_of(source.path).strip_suffix(MESSAGES_SUFFIX)?;
    source.beside(&format!("{stem}{ending}"))
}

pub fn attendance(manifest: &Object) -> Attendance {
    match manifest.scalar("interactive") {
        Some(false) => Attendance::Unattended,
        _ => Attendance::Attended,
    }
}

/// `None` if it has no status.
pub fn add_facts(manifest: &Object, run: &mut Trajectory) -> Option<RunStatus> {
    let metadata = manifest.object("metadata");
    let fact = |key| manifest.string(key).map(Untrusted::from);

    let session = &mut run.session;
    session.source = fact("source").or(session.source.take());
    session.workspace = workspace(manifest).or(session.workspace.take());
    session.model = fact("model");
    session.is_unattended = attendance(manifest) == Attendance::Unattended;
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
        ..new::usage(&metadata.object("usage"))
    };
    let checkpoint = |entry: Json| {
        let entry = entry.object();
        Checkpoint::new(
            entry.string("ref")?,
            timestamp(entry.scalar("createdAt")?)?,
            entry.string("kind").as_deref() != Some("stash"),
        )
    };
    let history = metadata
        .object("checkpoint")
        .get("history")
        .and_then(Json::list)
        .unwrap_or_default();
    session.checkpoints = history.into_iter().filter_map(checkpoint).collect();
    // `/undo` and `/fork` start a session with copies of another's messages.
    let is_older = |request: &&Request| {
        request.id.is_some() && request.time.is_some() && request.time < session.started_at
    };
    run.inherited = run.requests.iter().take_while(is_older).count();
    if metadata.get("fork").is_some() {
        // They were paid for by the session that they came from.
        run.requests[..run.inherited]
            .iter_mut()
            .for_each(|it| it.usage = Usage::default());
    }

    let status = manifest.string("status")?;
    run.session.is_open = Some(matches!(&*status, "running" | "pending" | "idle"));
    run.session.process = manifest.scalar("pid");
    // In the editor, a provider's error leaves no message.
    let is_in_the_editor = run.session.is_from_extension();
    Some(match &*status {
        "running" => RunStatus::Running,
        "pending" => RunStatus::AwaitsApproval,
        "cancelled" => RunStatus::Cancelled,
        _ if metadata.get("terminal_marker").is_some() => RunStatus::Killed,
        "failed" if is_in_the_editor => RunStatus::ProviderFailed,
        _ => RunStatus::AtRest,
    })
}
