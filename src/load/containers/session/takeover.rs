//! A task of the old engine that the new one took over.

use crate::load::builder::Builder;
use crate::load::dialects::new::{self, LEGACY_WARNING};
use crate::load::dialects::old::{TaskReader, header_tool};
use crate::load::messages::{Message, OPENING_CHARS, Piece, Role};
use crate::syntax::text::{find, first_line, head, starts_with_any};
use crate::trajectory::Call;

const DETAILS: &str = "<environment_details>";

/// Whether a session opens with the old engine's messages.
pub fn starts_as_a_task(first: &Message, session: &str) -> bool {
    let starts_a_string = |text: &str, words: &str| {
        let needle = format!("\"{words}");
        let mut places = memchr::memmem::find_iter(text.as_bytes(), &needle);
        places.any(|at| !text[..at].ends_with('\\'))
    };
    // Some migrations left no warning.
    let opens_as_one = || {
        starts_a_string(head(session, OPENING_CHARS), "<task>") && find(session, DETAILS).is_some()
    };
    !texts(first).any(|text| is_the_new_engines(&text))
        && (opens_as_one() || starts_a_string(session, LEGACY_WARNING))
}

pub fn opens_the_task(first: &Message) -> bool {
    texts(first).any(|text| text.contains("<task>"))
}

/// Whether this is the new engine's first message. The old one adds the editor's state to each.
pub fn takes_over(message: &Message) -> bool {
    let is_the_old_engines = |text: String| text.contains(DETAILS) || header_tool(&text).is_some();
    let has_a_result = || {
        message
            .content
            .0
            .iter()
            .any(|piece| matches!(piece, Piece::Result(_)))
    };
    message.role() == Some(Role::User)
        && (texts(message).any(|text| is_the_new_engines(&text))
            || !texts(message).any(is_the_old_engines) && !has_a_result())
}

/// Each such message bears the time of the migration, and the last reply the usage of the whole task.
pub fn read_migrated<'log>(
    task: &mut TaskReader<'log>,
    builder: &mut Builder<'log>,
    mut message: Message<'log>,
) {
    let whole_task = new::usage(&message.metrics);
    message.forget_time();
    // Cline drops messages from the third on. What then stands in its place answers a call that is gone.
    let is_third = task.layout.messages == 2;
    let has_a_stray_result =
        is_third && texts(&message).any(|text| is_stray_result(&text, &builder.run.calls));
    task.read(builder, message);
    if has_a_stray_result || is_third && builder.run.calls.iter().any(Call::is_unanswered) {
        builder.run.session.abridged = true;
    }
    if whole_task.tokens().is_some()
        && let Some(request) = builder.run.requests.last_mut()
    {
        (request.usage, request.is_a_sum) = (whole_task, true);
    }
}

/// Whether the text is a result, and its header names none of these calls.
fn is_stray_result(text: &str, calls: &[Call]) -> bool {
    let Some(tool) = header_tool(text) else {
        return false;
    };
    let subject = first_line(text).split('\'').nth(1).unwrap_or_default();
    !calls
        .iter()
        .any(|call| call.tool == tool && call.arguments.text().contains(subject))
}

fn is_the_new_engines(text: &str) -> bool {
    starts_with_any(
        text,
        &[LEGACY_WARNING, "<user_input mode=", "<mode_notice>"],
    )
}

fn texts(message: &Message) -> impl Iterator<Item = String> {
    message.content.0.iter().filter_map(|piece| match piece {
        Piece::Text(text) => Some(text.read().into_owned()),
        _ => None,
    })
}
