//! The list of sessions to pick from, 80 columns wide.

use jiff::tz::TimeZone;

use super::page::Align::{Left, Right};
use super::page::{Page, Span};
use super::{DIM, UNKNOWN, local_time};
use crate::sessions::Found;
use crate::syntax::path::file_name;
use crate::trajectory::Session;
use crate::words::{Untrusted, count, shorten};

/// `shown` are the newest of `total` sessions, each with its facts if its log could be read.
pub fn page(shown: &[(&Found, Option<Session>)], total: usize, zone: &TimeZone) -> Page {
    let row = |(position, (found, session)): (usize, &(&Found, Option<Session>))| {
        let text = |fact: fn(&Session) -> Option<&str>, width| {
            shorten(session.as_ref().and_then(fact).unwrap_or(UNKNOWN), width)
        };
        vec![
            (position + 1).into(),
            Span(local_time(found.modified, zone), DIM),
            text(|session| session.source.as_ref().map(Untrusted::raw), 8).into(),
            text(|session| session.workspace().map(file_name), 12).into(),
            if session.is_some() {
                text(|session| session.title.as_ref().map(Untrusted::raw), 32).into()
            } else {
                Span("(unreadable)".into(), DIM)
            },
        ]
    };
    let mut page = Page::default();
    page.heading(format!("{}, newest first", count(total, "Cline session")));
    page.table(
        &[
            ("#", Right),
            ("last active", Left),
            ("source", Left),
            ("workspace", Left),
            ("task", Left),
        ],
        shown.iter().enumerate().map(row),
    );
    if total > shown.len() {
        page.line(Span(
            format!("{} older; --all lists them", total - shown.len()),
            DIM,
        ));
    }
    page
}
