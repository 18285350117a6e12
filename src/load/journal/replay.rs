//! Reads a task from its journal alone.
//!
//! The entries between two requests show the calls, and the text of the next request holds their results.

use anyhow::{Result, ensure};

use super::proposal::{self, Proposal};
use super::side_files::ModelUse;
use super::{JournalEntry, merge};
use crate::load::builder::{Builder, stops};
use crate::load::dialects::old::TaskReader;
use crate::syntax::json::Object;
use crate::syntax::text::{find, rfind};
use crate::trajectory::{Ending, Engine, StopReason};

const BLOCK_JOINT: &str = "\n\n";
/// A request is shown at once, with this in place of the editor's state.
const PENDING: &str = "\n\nLoading...";

/// Returns how the run ended, as far as its last calls tell.
pub fn read_entries(
    builder: &mut Builder,
    entries: &[JournalEntry],
    models: &[ModelUse],
) -> Result<Ending> {
    ensure!(
        !entries.is_empty(),
        "the log is empty: it holds no Cline message"
    );
    let mut reader = TaskReader::default();
    let spans = entries.chunk_by(|_, next| !next.is_request());
    let mut spans = spans.filter(|span| span[0].is_request()).peekable();
    let mut message = spans
        .peek()
        .map(|span| request_text(&span[0]))
        .unwrap_or_default();
    if find(&message, "<task>").is_none() && matches!(&*entries[0].kind, "task" | "text") {
        builder.add_user_words(&entries[0].text(), entries[0].time);
    }
    builder.run.session.engine = Engine::Old;
    builder.run.session.started_at = entries[0].time;
    let mut sent = message.clone();
    while let Some(span) = spans.next() {
        reader.read_flat(builder, message.into(), BLOCK_JOINT, span[0].time);
        let next = spans
            .peek()
            .map(|span| request_text(&span[0]))
            .unwrap_or_default();
        message = without_resent(&next, &sent).to_owned();
        sent = next;

        merge::add_request(builder, &span[0], models);
        let shown: Vec<&JournalEntry> = span[1..]
            .iter()
            .take_while(|it| !it.ends_the_reply())
            .collect();
        let prose = shown.iter().filter(|entry| entry.kind == "text");
        let prose = prose
            .map(|entry| entry.text())
            .collect::<Vec<_>>()
            .join("\n");
        let calls = proposal::matched(proposal::all_in(&shown), &message, BLOCK_JOINT);
        if !calls.is_empty() || !prose.trim().is_empty() {
            let first = builder.run.calls.len();
            reader.read_reply(
                builder,
                &prose.into(),
                calls.iter().map(Proposal::call).collect(),
            );
            let made = builder.run.calls[first..].iter_mut();
            calls
                .iter()
                .zip(made)
                .for_each(|(proposal, call)| proposal.note_gaps(call));
        }
        for entry in shown.iter().filter(|entry| !entry.is_aftermath()) {
            builder.note_time(entry.time);
        }
        for entry in span[1..].iter().filter(|entry| entry.is_other_spending()) {
            merge::add_request(builder, entry, models);
        }
    }
    reader.ensure_not_roo()?;
    let last = entries.iter().rfind(|entry| entry.is_request());
    Ok(
        match (reader.ending(builder), last.and_then(cancellation)) {
            (Ending::Unfinished | Ending::NoReply, Some(stop)) => stop,
            (ending, _) => ending,
        },
    )
}

/// Why a request's reply was broken off, if it was.
fn cancellation(request: &JournalEntry) -> Option<Ending> {
    let text = request.text();
    let facts = Object::parse(&text);
    Some(match &*facts.string("cancelReason")? {
        "user_cancelled" => Ending::aborted(StopReason::Cancelled),
        _ => stops::provider_error(&facts.string("streamingFailedMessage").unwrap_or_default()),
    })
}

fn request_text(request: &JournalEntry) -> String {
    let mut text = Object::parse(&request.text())
        .string("request")
        .unwrap_or_default();
    text.truncate(text.strip_suffix(PENDING).map_or(text.len(), str::len));
    text
}

/// When a task is resumed before the model replied, its last message is sent again, with more at the end.
fn without_resent<'a>(request: &'a str, before: &str) -> &'a str {
    let before = &before[..rfind(before, "<environment_details>").unwrap_or(before.len())];
    if before.is_empty() {
        return request;
    }
    let added = request.strip_prefix(before);
    added
        .filter(|added| find(added, "[TASK RESUMPTION]").is_some())
        .unwrap_or(request)
}
