//! The Markdown that the extension's "Export" button wrote: a task's history, flattened with no escaping.

mod messages;
mod native;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use crate::load::builder::{Builder, timestamp};
use crate::load::dialects::old::{TASK_OPENINGS, TaskReader, header_tool};
use crate::load::locate::{self, name_of};
use crate::load::messages::Role;
use crate::load::source::Source;
use crate::syntax::text::{self, find, head, starts_with_any};
use crate::trajectory::{Engine, Form, LogText, Usage};

const USER: &str = "**User:**";
const ASSISTANT: &str = "**Assistant:**";
const BLOCK_JOINT: &str = "\n";

/// Where an export's first role line is. People put notes above it, and other programs' chats have the same lines.
pub fn start(text: &str) -> Option<usize> {
    let user = find(text, USER)?;
    if opens_a_task(&text[user..]) {
        return Some(user);
    }
    // Its beginning was cut off.
    let starts_a_line = |&at: &usize| at == 0 || text[..at].ends_with('\n');
    let first = [Some(user), find(text, ASSISTANT)]
        .into_iter()
        .flatten()
        .filter(starts_a_line)
        .min()?;
    (find(text, "\n<environment_details>").is_some() && has_a_result(text)).then_some(first)
}

fn opens_a_task(text: &str) -> bool {
    let lines: Vec<&str> = head(text, 60).lines().map(str::trim_end).collect();
    starts_with_any(&lines.join("\n"), &TASK_OPENINGS)
}

fn has_a_result(text: &str) -> bool {
    text::lines(text)
        .any(|line| line.trim_end().ends_with("] Result:") && header_tool(line).is_some())
}

/// Undoes what an editor added to the end of every line, as the first role line shows: a CR, or spaces.
pub fn as_written(text: String) -> String {
    let role_line = start(&text)
        .and_then(|at| text[at..].split('\n').next())
        .unwrap_or_default();
    let added = &role_line[role_line.trim_end().len()..];
    if added.is_empty() {
        return text;
    }
    let lines = text.split('\n').map(|line| {
        line.strip_suffix(added)
            .or(line.strip_suffix('\r'))
            .unwrap_or(line)
    });
    lines.collect::<Vec<_>>().join("\n")
}

pub fn read<'log>(source: &Source<'log>) -> Result<Builder<'log>> {
    let (mut builder, mut reader) = (Builder::default(), TaskReader::default());
    let (above, rest) = source.text.split_at(start(source.text).unwrap_or(0));
    let is_abridged = !opens_a_task(rest);
    let (first, body) = match (rest.strip_prefix(USER), rest.strip_prefix(ASSISTANT)) {
        (Some(_), _) if is_abridged && above.contains("</") => (Role::Assistant, source.text),
        (Some(body), _) => (Role::User, body),
        (_, body) => (Role::Assistant, body.unwrap_or(rest)),
    };
    for (role, text) in messages::split(body.trim_start_matches('\n'), first) {
        match role {
            Role::User => reader.read_flat(&mut builder, text.into(), BLOCK_JOINT, None),
            Role::Assistant => {
                builder.request(None, reader.clock(), Usage::default());
                let (prose, calls) = native::split(text);
                reader.read_reply(&mut builder, &LogText::from(prose), calls);
            }
        }
    }
    reader.ensure_not_roo()?;
    // A task may quote an export, and get no reply.
    let quotes_one = find(&rest[1..], TASK_OPENINGS[0]).is_some();
    ensure!(
        !builder.run.calls.is_empty() || quotes_one || !has_a_result(rest),
        "this export has results but no calls; its separators or the agent's messages were removed, so export the task again"
    );
    builder.run.ending = reader.ending(&mut builder);
    let session = &mut builder.run.session;
    session.id = locate::id_from_path(source.path).into();
    (session.form, session.engine) = (Form::Export, Engine::Old);
    (session.is_anonymous, session.abridged) = (true, is_abridged);
    if builder
        .run
        .turns
        .iter()
        .all(|turn| turn.started_at.is_none())
    {
        session.started_at = time_in_name(name_of(source.path));
    }
    Ok(builder)
}

/// `cline_task_mar-5-2025_3-04-05-pm.md` has the task's last activity. Its time zone is unknown.
fn time_in_name(name: &str) -> Option<Timestamp> {
    let (_, written) = name.split_once("_task_")?;
    let end = written.find("-am").or(written.find("-pm"))? + "-am".len();
    let time = DateTime::strptime("%b-%d-%Y_%I-%M-%S-%p", &written[..end]).ok()?;
    timestamp(Offset::UTC.to_timestamp(time).ok()?.as_millisecond())
}
