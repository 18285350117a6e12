//! Native calls as an export writes them: `[Tool Use: name]`, then `Key: value` for each parameter.

use std::ops::Range;

use crate::knowledge::tools;
use crate::load::builder::{Input, Parameter};
use crate::load::dialects::old::NativeCall;
use crate::syntax::text::lines_with_offsets;

const THINKING: &str = "[Unexpected content type]\n";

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
    // Values run over many lines, so a line starts another only if it names one of the tool's unused parameters.
    let mut unused = vec![tools::CHECKLIST];
    unused.extend(tools::named(tool).map_or(&[][..], |it| it.parameters));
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
