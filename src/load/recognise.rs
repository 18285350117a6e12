//! Which form a log has, told by its content alone.

use anyhow::{Result, bail, ensure};

use super::containers::{export, stream};
use super::journal::JournalEntry;
use super::messages::OPENING_CHARS;
use super::refusal::EXPECTED;
use crate::syntax::json::{Cursor, Object};
use crate::syntax::text::head;
use crate::trajectory::Form;

pub fn form(text: &str) -> Result<Form> {
    let text = text.trim_start();
    ensure!(
        !text.trim_end_matches('\0').is_empty(),
        "the file is empty; if Cline is still starting, try again"
    );
    let opening = head(text, OPENING_CHARS);
    ensure!(
        !opening
            .get(..14)
            .is_some_and(|start| start.eq_ignore_ascii_case("<!DOCTYPE html")),
        "this is a web page, as `cline history export` writes, and lacks what the checks need; give the session's id, \
         or its folder in ~/.cline/data/sessions"
    );
    let items = text.strip_prefix('[').map(str::trim_start);
    if let Some(items) = items.filter(|items| items.is_empty() || items.starts_with(['{', ']'])) {
        // A session's `messages` may be saved without what is around them.
        let is_sdks = opening.contains("\"<user_input mode=") && !opening.contains("\"<task>");
        return Ok(match first_value(items) {
            Some((first, _)) if JournalEntry::is_one(&first) => Form::Ui,
            _ if is_sdks => Form::Messages,
            _ => Form::Task,
        });
    }
    // A job's output may start with a short line of JSON too.
    let is_object = text.starts_with('{');
    let ends_early = |text| first_value(text).is_some_and(|(_, rest)| !rest.trim().is_empty());
    if is_object && opening.contains("\"messages\"") && !ends_early(opening) {
        return Ok(Form::Messages);
    }
    let export = export::start(text);
    Ok(
        match (stream::start(&text[..export.unwrap_or(text.len())]), export) {
            (Some(_), _) => Form::Stream,
            (None, Some(_)) => Form::Export,
            _ if is_object && !ends_early(text) => Form::Messages,
            _ => bail!("not a Cline log; {EXPECTED}"),
        },
    )
}

/// The object that starts the text, and what follows it.
fn first_value(text: &str) -> Option<(Object<'_>, &str)> {
    let mut cursor = Cursor::new(text);
    Some((cursor.object().ok()?, cursor.rest().trim_end_matches('\0')))
}
