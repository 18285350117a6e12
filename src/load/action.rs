//! From a tool's name and input, in any shape that Cline accepts, to what the call set out to do.

use std::borrow::Cow;

use serde_json::value::RawValue;

use super::edit;
use crate::syntax::json::{Json, Object};
use crate::syntax::shell::{self, Step};
use crate::trajectory::tools::{self, Kind};
use crate::trajectory::{Action, Arguments, Call, Command, Exit, File, Outcome, Read};

pub fn call<'log>(
    tool: Cow<'log, str>,
    json: Cow<'log, RawValue>,
    time_ms: Option<i64>,
) -> Call<'log> {
    let input = Json(&json);
    let members = input.object();
    let action = match tools::kind(&tool) {
        Some(Kind::Read) => Action::Read(entries(
            input,
            &members,
            &["files", "paths", "file_paths"],
            read_entry,
        )),
        Some(Kind::Run) => Action::Run(entries(input, &members, &["commands"], command_entry)),
        Some(Kind::Edit(tool)) => Action::Edit(edit::read(tool, &members)),
        // A classic completion may bring a command to show the result.
        Some(Kind::Finish) => {
            command_entry(input).map_or(Action::Inert, |command| Action::Run(vec![command]))
        }
        Some(Kind::Converse | Kind::Inert) => Action::Inert,
        Some(Kind::Delegate) => Action::Delegate,
        Some(Kind::External) | None => Action::External,
    };
    let fingerprint = Arguments::fingerprint(&tool, input, &members);
    let arguments = Arguments::new(json, fingerprint);
    Call {
        tool,
        arguments,
        action,
        outcome: Outcome::Unknown,
        error: None,
        response: Vec::new(),
        time_ms,
    }
}

/// One entry or a list of them: under one of `keys`, bare, or encoded as JSON once more.
fn entries<T>(
    input: Json,
    members: &Object,
    keys: &[&str],
    entry: fn(Json) -> Option<T>,
) -> Vec<T> {
    let given = members.first_of(keys).unwrap_or(input);
    let text = given.text();
    let list = given
        .list()
        .or_else(|| Json::parse(text.as_deref()?)?.list());
    let mut entries: Vec<T> = list
        .unwrap_or_else(|| vec![given])
        .into_iter()
        .filter_map(entry)
        .collect();
    entries.shrink_to_fit();
    entries
}

fn read_entry<'log>(entry: Json) -> Option<Read<'log>> {
    let path = entry
        .object()
        .first_of(&["path", "file_path", "filePath", "absolutePath"])
        .unwrap_or(entry);
    Some(Read {
        file: File::new(path.text()?),
        content: None,
    })
}

fn command_entry<'log>(entry: Json) -> Option<Command<'log>> {
    let members = entry.object();
    let mut line = members
        .first_of(&["command", "cmd"])
        .unwrap_or(entry)
        .string()?;
    for arg in members
        .get("args")
        .and_then(Json::list)
        .into_iter()
        .flatten()
        .filter_map(Json::text)
    {
        let is_plain = !arg.is_empty()
            && arg
                .chars()
                .all(|c| c.is_alphanumeric() || "-_./=:,@+".contains(c));
        line += &if is_plain {
            format!(" {arg}")
        } else {
            format!(" '{}'", arg.replace('\'', r"'\''"))
        };
    }
    let steps = shell::parse(&line);
    let files = |of: fn(&Step) -> Vec<String>| steps.iter().flat_map(of).map(File::new).collect();
    let (writes, discards) = (files(Step::written), files(Step::discarded));
    Some(Command {
        line,
        steps,
        writes,
        discards,
        exit: Exit::Unanswered,
        output: None,
    })
}
