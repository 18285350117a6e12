//! Native calls as an export writes them: `[Tool Use: name]`, then `Key: value` for each parameter.

use std::ops::Range;

use crate::load::builder::{Input, Parameter};
use crate::load::dialects::old::NativeCall;
use crate::syntax::text::lines_with_offsets;

const THINKING: &str = "[Unexpected content type]\n";
/// Any call may have it.
const PROGRESS: &str = "task_progress";

/// Values run over many lines, so a line starts another only if it names one of the tool's unused parameters.
#[rustfmt::skip]
fn parameters_of(tool: &str) -> &'static [&'static str] {
    match tool {
        "write_to_file" | "new_rule" => &["path", "absolutePath", "content"],
        "replace_in_file" => &["path", "absolutePath", "diff"],
        "apply_patch" => &["input"],
        "execute_command" => &["command", "requires_approval", "timeout"],
        "attempt_completion" => &["result", "command"],
        "ask_followup_question" => &["question", "options"],
        "plan_mode_respond" | "act_mode_respond" => &["response", "needs_more_exploration", "options"],
        _ => &[
            "action", "arguments", "context", "coordinate", "end_line", "filePattern", "file_pattern", "path", "prompt",
            "query", "recursive", "regex", "server_name", "start_line", "text", "tool_name", "uri", "url",
        ],
    }
}

/// A reply's text, and the native calls that follow it.
pub fn split(reply: &str) -> (&str, Vec<NativeCall<'_, '_>>) {
    let reply = reply.trim_start_matches(THINKING);
    let tool_in = |(at, line)| {
        let name = str::strip_prefix(line, "[Tool Use: ")?
            .trim_end()
            .strip_suffix(']')?;
        (!name.contains(' ')).then_some((at, name))
    };
    let starts: Vec<(usize, &str)> = lines_with_offsets(reply).filter_map(tool_in).collect();
    let ends = starts
        .iter()
        .skip(1)
        .map(|(at, _)| at - 1)
        .chain([reply.len()]);
    let call = |(&(start, name), end): (&(usize, _), usize)| {
        let (_, input) = reply[start..end].split_once('\n').unwrap_or_default();
        NativeCall {
            id: None,
            input: Input::Named(parameters(name, input)),
            name: name.into(),
        }
    };
    let prose = &reply[..starts.first().map_or(reply.len(), |(at, _)| *at)];
    (prose, starts.iter().zip(ends).map(call).collect())
}

fn parameters<'log>(tool: &str, input: &'log str) -> Vec<Parameter<'log, 'log>> {
    let mut unused = [parameters_of(tool), &[PROGRESS]].concat();
    let mut values: Vec<(&str, Range<usize>)> = Vec::new();
    for (at, line) in lines_with_offsets(input) {
        let Some(position) = unused.iter().position(|name| is_key_of(line, name)) else {
            continue;
        };
        if let Some((_, before)) = values.last_mut() {
            before.end = (at - 1).max(before.start);
        }
        let name = unused.swap_remove(position);
        values.push((name, at + name.len() + ": ".len()..input.len()));
    }
    if values.is_empty() && !input.is_empty() {
        // An MCP server's tool has keys of its own, and two of its calls must still differ.
        values.push(("arguments", 0..input.len()));
    }
    let parameter = |(name, at): (_, Range<usize>)| Parameter::new(name, input[at].into());
    values.into_iter().map(parameter).collect()
}

/// The first letter of a key is raised.
fn is_key_of(line: &str, name: &str) -> bool {
    let raised = name.as_bytes()[0].to_ascii_uppercase();
    line.as_bytes().first() == Some(&raised)
        && line[1..]
            .strip_prefix(&name[1..])
            .is_some_and(|rest| rest.starts_with(": "))
}
