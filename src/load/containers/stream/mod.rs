//! The lines that `cline --json` prints, among whatever else a job printed.

mod agent;
mod events;
mod lines;
mod say_ask;

use anyhow::Result;

use crate::load::builder::Builder;
use crate::load::journal::JournalEntry;
use crate::load::locate;
use crate::load::source::Source;
use crate::syntax::json::Object;
use crate::trajectory::Form;

/// The two generations of the CLI have no line in common but `error`, which any program may print.
#[derive(Clone, Copy)]
enum Dialect {
    /// CLI 3.
    Events,
    /// CLI 1 and 2.
    SayAsk,
}

/// Where the first line that only Cline prints is.
pub fn start(text: &str) -> Option<usize> {
    first_mark(text).map(|(at, _)| at)
}

fn first_mark(text: &str) -> Option<(usize, Dialect)> {
    lines::objects(text).find_map(|(at, line)| Some((at, dialect_of(&line)?)))
}

fn dialect_of(line: &Object) -> Option<Dialect> {
    match &*line.get("type")?.text()? {
        "agent_event" | "hook_event" | "run_result" => Some(Dialect::Events),
        "task_started" if line.get("taskId").is_some() => Some(Dialect::SayAsk),
        _ => JournalEntry::is_one(line).then_some(Dialect::SayAsk),
    }
}

pub fn read<'log>(source: &Source<'log>) -> Result<Builder<'log>> {
    let lines = lines::objects(source.text).map(|(_, line)| line);
    let mut builder = match first_mark(source.text) {
        Some((_, Dialect::SayAsk)) => say_ask::read(lines)?,
        _ => events::read(lines),
    };
    let session = &mut builder.run.session;
    session.form = Form::Stream;
    session.damaged_lines = lines::damaged(source.text);
    session.abridged = session.damaged_lines > 0;
    if session.id.raw().is_empty() {
        session.id = locate::id_from_path(source.path).into();
        session.is_anonymous = true;
    }
    Ok(builder)
}
