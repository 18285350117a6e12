//! Each file's end state, and its net diff where the log shows both sides.

use maud::{Markup, html};

use super::conversation::{choice_of, lines};
use crate::analysis::transcript::TextKind;
use crate::checks::Run;
use crate::facts::{ChangeStatus, NetChange};
use crate::privacy::{Excerpt, Room, shorten_start};
use crate::trajectory::Content;

/// The files share about this many lines.
const LINES: usize = 20_000;
const MAX_FILES: usize = 1000;
const MAX_LINKS: usize = 40;

pub fn section(run: &Run, changes: &[NetChange]) -> Markup {
    let changed = changes.len();
    let room = Room {
        lines: (LINES / changed.max(1)).clamp(10, 600),
        line_chars: 300,
    };
    html! {
        section #files {
            h2 { "Files" }
            @if changed == 0 { p.muted { "The log shows no change to a file." } }
            @else { .card.files { @for change in changes.iter().take(MAX_FILES) { (file(run, change, room)) } } }
            @if changed > MAX_FILES { p.muted { (changed - MAX_FILES) " more are left out; " code { "clinescope diff --stat" } " lists all." } }
        }
    }
}

fn file(run: &Run, change: &NetChange, room: Room) -> Markup {
    let path = |file| shorten_start(run.log.path_in_project(file), 120);
    let [before, after] = [&change.before, &change.after]
        .map(|it| it.whole_text().or((*it == Content::Missing).then_some("")));
    let calls = &change.calls[change.calls.len().saturating_sub(MAX_LINKS)..];
    html! {
        details.file data-choice=(choice_of(change.file)) {
            summary.row {
                em class=(change.status.into_str()) { (change.status.into_str()) }
                span.paths { (path(change.file)) }
                @if let Some(added @ 1..) = change.added { small.good { "+" (added) } }
                @if let Some(removed @ 1..) = change.removed { small.bad { "−" (removed) } }
            }
            .inside {
                p {
                    @if let ChangeStatus::Moved { from } = change.status { "Was " code { (path(from)) } ". " }
                    @if change.came_and_went() { "The run made it and deleted it. " }
                    "Changed at"
                    @if calls.len() < change.calls.len() { " …" }
                    @for (at, call) in calls.iter().filter(|&&call| call < run.log.calls.len()).enumerate() { (if at > 0 { ", " } else { " " }) a href={ "#call-" (call) } { "call " (call) } }
                }
                @match before.zip(after) {
                    Some(("", "")) => {},
                    Some((before, after)) => (lines(&Excerpt::diff(before, after, Some(1), room), TextKind::Diff)),
                    None => p.muted { "The log does not show all of it, so there is no net diff. Its calls show each change." },
                }
            }
        }
    }
}
