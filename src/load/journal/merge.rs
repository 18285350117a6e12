//! Matches the requests in `ui_messages.json` with the replies in the history, for their times, tokens and costs.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;

use super::side_files::ModelUse;
use super::{Journal, JournalEntry, dropped};
use crate::load::builder::Builder;
use crate::load::dialects::old::Layout;
use crate::load::dialects::old::tokens::usage;
use crate::privacy::Untrusted;
use crate::syntax::hunk::before_diff;
use crate::syntax::json::{Json, Object};
use crate::syntax::text::{self, head};
use crate::trajectory::{Action, ChangeKind, Checkpoint, Listing, Request, Trajectory};

/// A history that lacks fewer requests than this is taken to be whole.
const FEW_REQUESTS: usize = 5;

/// From 3.1, a request's entry names the last message before the user's.
fn stated_position(entries: &&[JournalEntry]) -> Option<usize> {
    let last: i64 = entries[0].members.scalar("conversationHistoryIndex")?;
    usize::try_from(last.checked_add(2)?).ok()
}

/// Whether the history lacks more of the journal's requests than retries and restores explain.
fn is_abridged(layout: &Layout, requests: &[&[JournalEntry]]) -> bool {
    let held = layout.asked.len();
    if requests.len() < held + FEW_REQUESTS {
        return false;
    }
    // Up to 3.0 there were no restores, and a request that got its whole reply was not tried again.
    let with_a_reply = requests
        .iter()
        .filter(|it| stated_position(it).is_none() && got_a_reply(&it[0]));
    requests.len() >= held + held / 2 || with_a_reply.count() >= held + FEW_REQUESTS
}

fn got_a_reply(request: &JournalEntry) -> bool {
    let text = request.text_after_the_request();
    let facts = Object::parse(&text);
    facts.scalar::<u64>("tokensOut") > Some(0) && facts.get("cancelReason").is_none()
}

/// The position in the history of the reply to each of the journal's requests.
fn positions(
    layout: &Layout,
    requests: &[&[JournalEntry]],
    is_abridged: bool,
) -> Vec<Option<usize>> {
    if requests
        .last()
        .and_then(stated_position)
        .is_some_and(|at| at <= layout.messages + 1)
    {
        return requests.iter().map(stated_position).collect();
    }
    // Up to 3.0, Cline dropped the messages after the first, that one's reply included.
    let dropped = requests.len().saturating_sub(layout.asked.len());
    let first = if is_abridged { dropped } else { 0 };
    let by_order = |index: usize| match index {
        _ if index == first => layout.asked.first().copied(),
        _ if index <= dropped => None,
        _ => layout.asked.get(index - dropped).copied(),
    };
    (0..requests.len()).map(by_order).collect()
}

pub fn merge(run: &mut Trajectory, journal: &Journal, layout: &Layout, models: &[ModelUse]) {
    let spends = |entry: &JournalEntry| entry.is_request() || entry.is_other_spending();
    let spans = journal.0.chunk_by(|_, next| !next.is_request());
    let spans: Vec<&[JournalEntry]> = spans.filter(|entries| entries[0].is_request()).collect();
    run.session.abridged = is_abridged(layout, &spans);
    let positions = positions(layout, &spans, run.session.abridged);
    let first_held = positions.iter().position(Option::is_some).unwrap_or(0);
    let cuts = spans
        .iter()
        .filter_map(|span| span[0].members.get("conversationHistoryDeletedRange"));
    let mut cuts: Vec<&str> = cuts.map(Json::raw).collect();
    cuts.dedup();
    run.session.compactions = cuts.len().max(usize::from(first_held > 0));
    if first_held == 0
        && let Some(turn) = run.turns.first_mut()
    {
        turn.take_in(journal.0.first().and_then(|entry| entry.time));
    }

    let checkpoint = |entry: &JournalEntry| {
        Checkpoint::new(
            entry.members.string("lastCheckpointHash")?,
            entry.time?,
            false,
        )
    };
    run.session.checkpoints = journal.0.iter().filter_map(checkpoint).collect();

    // Backwards, because of the requests that claim one reply, the last is the one that got it.
    let mut replies = std::mem::take(&mut run.requests);
    let mut merged: Vec<Request> = Vec::new();
    let mut turn = run.turns.len().saturating_sub(1);
    for (entries, position) in spans.iter().zip(positions).rev() {
        let position_of_last =
            |replies: &[Request]| layout.replies[..replies.len()].last().copied();
        while position.is_some() && position_of_last(&replies) > position {
            merged.extend(replies.pop());
        }
        let has_a_reply = position.is_some() && position_of_last(&replies) == position;
        let reply = if has_a_reply { replies.pop() } else { None };
        turn = reply.as_ref().map_or(turn, |reply| reply.turn);
        let bare = Request {
            turn,
            ..Request::default()
        };
        for other in entries[1..].iter().rev().filter(|entry| spends(entry)) {
            merged.push(with_facts(bare.clone(), other, models));
        }
        if let Some(reply) = &reply {
            add_entries(run, reply, entries);
        }
        merged.push(with_facts(reply.unwrap_or(bare), &entries[0], models));
    }
    let before_any = journal.0.iter().take_while(|entry| !entry.is_request());
    replies.extend(
        before_any
            .filter(|entry| spends(entry))
            .map(|it| with_facts(Request::default(), it, models)),
    );
    replies.extend(merged.into_iter().rev());
    for (index, request) in replies.iter().enumerate() {
        run.calls[request.calls.clone()]
            .iter_mut()
            .for_each(|call| call.request = index);
    }
    run.requests = replies;
    if first_held > 0
        && let Some(span) = spans.get(first_held)
    {
        dropped::restore_turns(run, journal, span[0].time);
    }
}

/// Adds a request that only the journal tells of.
pub fn add_request(builder: &mut Builder, entry: &JournalEntry, models: &[ModelUse]) {
    let request = with_facts(Request::default(), entry, models);
    if let Some(model) = &request.model {
        builder.use_model(model.raw());
    }
    builder.request(None, request.time, request.usage);
    if let Some(added) = builder.run.requests.last_mut() {
        added.is_a_sum = request.is_a_sum;
    }
}

fn with_facts(request: Request, entry: &JournalEntry, models: &[ModelUse]) -> Request {
    let info = entry.members.object("modelInfo");
    let in_use = model_at(models, entry.time);
    let provider = info
        .string("providerId")
        .or(in_use.and_then(|it| it.provider.clone()));
    let model = info
        .string("modelId")
        .map(|name| Arc::new(Untrusted::from(name)));
    let usage = usage(
        &Object::parse(&entry.text_after_the_request()),
        "cost",
        provider.as_deref(),
    );
    Request {
        time: entry.time.or(request.time),
        model: model
            .or(request.model)
            .or(in_use.map(|it| it.model.clone())),
        usage: usage.or(request.usage),
        is_a_sum: entry.is_other_spending(),
        ..request
    }
}

/// The latest record before a time, or else the first.
fn model_at(models: &[ModelUse], time: Option<Timestamp>) -> Option<&ModelUse> {
    let earlier = models.partition_point(|it| it.since <= time);
    models.get(earlier.saturating_sub(1))
}

/// Takes in what the user saw of one reply: how long it took, whether a file was new, and in late 2024 what each write replaced.
fn add_entries(run: &mut Trajectory, reply: &Request, entries: &[JournalEntry]) {
    let work = entries.iter().take_while(|it| !it.ends_the_reply());
    let (mut diffs, mut creations, mut overwrites) = (HashMap::new(), 0, 0);
    for entry in work.filter(|entry| !entry.is_aftermath()) {
        run.turns[reply.turn].take_in(entry.time);
        let text = entry.members.get("text");
        if entry.kind == "tool"
            && text.is_some_and(|text| head(text.raw(), 40).contains("newFileCreated"))
        {
            creations += 1;
        } else if text.is_some_and(|text| head(text.raw(), 40).contains("editedExistingFile")) {
            overwrites += 1;
        }
        if text.is_some_and(|text| text::find(text.raw(), r#"diff\""#).is_some()) {
            let text = entry.text();
            let proposal = Object::parse(&text);
            diffs.extend(proposal.string("path").zip(proposal.string("diff")));
        }
    }
    for call in &mut run.calls[reply.calls.clone()] {
        let Action::Edit(edit) = &mut call.action else {
            continue;
        };
        for change in &mut edit.changes {
            match (change.kind, creations, overwrites) {
                (ChangeKind::Write, 1.., 0) => change.kind = ChangeKind::Create,
                (ChangeKind::Write, 0, 1..) => change.kind = ChangeKind::Overwrite,
                _ => {}
            }
            let Some(diff) = diffs.remove(&change.file.spelling.replace('\\', "/")) else {
                continue;
            };
            let diff = Some(diff).filter(|diff| diff.starts_with("@@ "));
            if let Some(before) = change
                .whole_text()
                .zip(diff)
                .and_then(|(new, diff)| before_diff(new, &diff))
            {
                change.kind = ChangeKind::Overwrite;
                change.before = Some(Listing::bare(before.into()).into());
            }
        }
    }
}
