//! What the user saw of a classic task, with no history beside it: `ui_messages.json`, or the lines of CLI 1 and 2.
//!
//! The entries between two requests show the calls, and the text of the next request holds their results.

mod proposal;

use anyhow::{Result, bail, ensure};

use self::proposal::Proposal;
use super::builder::{Builder, stops};
use super::locate::{self, JOURNAL_FILE, name_of};
use super::source::Source;
use super::task::{self, Journal, JournalEntry, ModelUse, TaskReader};
use crate::syntax::json::Cursor;
use crate::syntax::json::Object;
use crate::syntax::text::{find, rfind};
use crate::trajectory::{Ending, Form, StopReason};

const BLOCK_JOINT: &str = "\n\n";
/// A request is shown at once, with this in place of the editor's state.
const PENDING: &str = "\n\nLoading...";

pub fn read<'log>(source: &Source<'log>) -> Result<Builder<'log>> {
    let text = source.text.trim_end_matches('\0');
    let flaw = Cursor::read_all(text, Cursor::value).err();
    if let Some(flaw) = flaw.as_ref().and_then(|it| it.in_syntax_of(text)) {
        bail!("not valid JSON ({flaw})");
    }
    let is_cut_off = flaw.is_some();
    let mut builder = Builder::default();
    let session = &mut builder.run.session;
    session.id = locate::id_from_path(source.path).into();
    session.form = Form::Ui;
    session.is_anonymous = name_of(source.path) != JOURNAL_FILE;
    let models = match session.is_anonymous {
        true => Vec::new(),
        false => task::add_facts(source, session),
    };
    let journal = Journal::parse(text);
    let by_calls = read_entries(&mut builder, &journal.0, &models)?;
    builder.run.ending = if is_cut_off {
        Ending::CutOff
    } else {
        journal.ending(by_calls)
    };
    Ok(builder)
}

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
        builder.hear(&entries[0].text(), entries[0].time);
    }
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

        task::add_request(builder, &span[0], models);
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
            builder.tick(entry.time);
        }
        for entry in span[1..].iter().filter(|entry| entry.is_other_spending()) {
            task::add_request(builder, entry, models);
        }
    }
    reader.ensure_not_roo()?;
    let last = entries.iter().rfind(|entry| entry.is_request());
    Ok(match (reader.ending(), last.and_then(cancellation)) {
        (Ending::Unfinished | Ending::NoReply, Some(stop)) => stop,
        (ending, _) => ending,
    })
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
    let added = request.strip_prefix(before).filter(|_| !before.is_empty());
    added
        .filter(|added| find(added, "[TASK RESUMPTION]").is_some())
        .unwrap_or(request)
}
