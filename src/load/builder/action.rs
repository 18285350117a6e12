//! From a tool's input, in any shape that Cline accepts, to what the call set out to do.

use super::{Input, edit, heredoc};
use crate::knowledge::tools::ToolKind;
use crate::syntax::json::Json;
use crate::syntax::shell::{self};
use crate::trajectory::{Action, Command, CommandEnd, File, Read, Touched};

const PATH_KEYS: [&str; 4] = ["path", "file_path", "filePath", "absolutePath"];

pub fn read<'log>(kind: Option<ToolKind>, input: &Input) -> Action<'log> {
    match kind {
        Some(ToolKind::Read) => Action::Read(reads(input)),
        Some(ToolKind::Run) => Action::Run(commands(input)),
        Some(ToolKind::Edit(tool)) => Action::Edit(edit::read(tool, input)),
        // A classic completion may bring a command to show the result.
        Some(ToolKind::Finish) if input.has("command") => Action::Run(commands(input)),

        Some(ToolKind::Delegate(delegation)) => Action::Delegate(delegation),
        Some(ToolKind::Browser | ToolKind::Mcp) | None => Action::External,
        Some(_) => Action::Inert,
    }
}

fn reads<'log>(input: &Input) -> Vec<Read<'log>> {
    let path_in = |entry: Json| {
        entry
            .object()
            .first_of(&PATH_KEYS)
            .unwrap_or(entry)
            .string()
    };
    let paths = entries(input, &["files", "paths", "file_paths"], path_in);
    let paths = paths.unwrap_or_else(|| {
        PATH_KEYS
            .iter()
            .filter_map(|key| input.string(key))
            .collect()
    });
    let read = |path| Read {
        file: File::new(path),
        content: None,
    };
    paths.into_iter().map(read).collect()
}

fn commands<'log>(input: &Input) -> Vec<Command<'log>> {
    let lines = entries(input, &["commands"], command_line);
    let lines = lines.unwrap_or_else(|| input.string("command").into_iter().collect());
    let mut commands: Vec<_> = lines.into_iter().map(command).collect();
    commands.shrink_to_fit();
    commands
}

/// One entry or a list of them: under one of `keys`, bare, or encoded as JSON once more. `None` for tags.
fn entries(
    input: &Input,
    keys: &[&str],
    entry: impl Fn(Json) -> Option<String>,
) -> Option<Vec<String>> {
    let Input::Json(whole, members) = input else {
        return None;
    };
    let given = members.first_of(keys).unwrap_or(*whole);
    let text = given.text();
    let encoded = text.as_deref().and_then(Json::parse).and_then(Json::list);
    let entries = encoded.unwrap_or_else(|| given.items());
    Some(entries.into_iter().filter_map(entry).collect())
}

fn command_line(entry: Json) -> Option<String> {
    let members = entry.object();
    let mut line = members
        .first_of(&["command", "cmd"])
        .unwrap_or(entry)
        .string()?;
    let args = members.get("args").and_then(Json::list).unwrap_or_default();
    for arg in args.into_iter().filter_map(Json::text) {
        line += &format!(" {}", shell::quoted(&arg));
    }
    Some(line)
}

fn command<'log>(line: String) -> Command<'log> {
    let steps = shell::parse(&line);
    let mut touches = Vec::new();
    for (step, it) in steps.iter().enumerate() {
        for (path, how) in it.touches().iter().cloned() {
            let file = File::new(path);
            touches.push(Touched {
                step,
                file,
                how,
                carries: Vec::new(),
            });
        }
    }
    Command {
        touches,
        edits: steps
            .iter()
            .enumerate()
            .filter_map(|(at, step)| Some((at, heredoc::edit(step)?)))
            .collect(),
        line,
        steps,
        end: CommandEnd::Unanswered,
        output: None,
    }
}
