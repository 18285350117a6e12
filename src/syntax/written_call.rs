//! Tool calls in the text of a reply: as JSON, as XML, in a vendor's tokens, or as a bare patch.

use super::{pattern, text};

type IsATool = fn(&str) -> bool;

/// Where the first starts.
pub fn call_in(text: &str, is_a_tool: IsATool) -> Option<usize> {
    vendor_tokens(text)
        .or_else(|| json_call(text, is_a_tool))
        .or_else(|| xml_call(text, is_a_tool))
}

/// Each `<` and `[`. A pattern is far quicker tried there than everywhere.
fn openings(text: &str) -> impl Iterator<Item = usize> {
    memchr::memchr2_iter(b'<', b'[', text.as_bytes())
}

pub fn patch_in(text: &str) -> Option<usize> {
    let patch = pattern!(
        r"^(?:\*\*\* Begin Patch\r?\n\*\*\* (?:Add|Update|Delete) File: |(?:<{7}|-{7}) SEARCH\r?(?:\n|$))"
    );
    let mut lines = text::lines_with_offsets(text);
    let (at, _) = lines
        .find(|(at, line)| line.starts_with(['*', '<', '-']) && patch.is_match(&text[*at..]))?;
    Some(at)
}

fn vendor_tokens(text: &str) -> Option<usize> {
    let tokens = pattern!(
        r"^(?:<[|｜]{1,2}(?:DSML[|｜]|tool[_▁ ]?calls?|python_tag)|\[TOOL_(?:CALLS|REQUEST)\]|<\|channel\|>\w+ to=",
        r"|<(?:\w+:)?(?:tool_call|function_calls?|tool_use|tool_code)>\s*[\w{<\[]|<(?:\w+:)?invoke name=|<function=\w)",
    );
    openings(text).find(|&at| tokens.is_match(&text[at..]))
}

fn json_call(text: &str, is_a_tool: IsATool) -> Option<usize> {
    // Most replies hold no JSON, and the patterns are slow.
    if !text.contains('{') {
        return None;
    }
    const INPUT: &str = r#""(?:arguments|parameters|input|args|tool_input)"\s*:\s*"?\{\s*"#;
    let named = pattern!(
        r#"(?:\{\s*)?"(name|tool|tool_name|function)"\s*:\s*"([\w.-]+)"(\s*,\s*"#,
        INPUT,
        ")?"
    );
    let input = pattern!(INPUT).find(text);
    let defines_a_tool = input
        .is_some_and(|input| pattern!(r#"^"type"\s*:\s*"object""#).is_match(&text[input.end()..]));
    let call = named.captures_iter(text).find(|found| match found.get(3) {
        Some(_) => is_a_tool(&found[2]) || awaits_a_result(text, &['}', ']']),
        // A package may be named "editor" too.
        None => is_a_tool(&found[2]) && (input.is_some() || found[1].starts_with("tool")),
    });
    if defines_a_tool {
        return None;
    }
    Some(call?.get(0)?.start())
}

fn xml_call(text: &str, is_a_tool: IsATool) -> Option<usize> {
    let call = pattern!(
        r"^<([a-z]+(?:_[a-z]+)+|editor|bash)>\s*",
        r"(?:<(?:path|files?|file_path|commands?|input|diff|content|query|queries|old_text|new_text|summary|result)>",
        r#"|(\{\s*"))"#,
    );
    let (at, found) = openings(text).find_map(|at| Some((at, call.captures(&text[at..])?)))?;
    if is_a_tool(&found[1]) || found.get(2).is_none() && awaits_a_result(text, &['>']) {
        return Some(at);
    }
    None
}

/// An unknown name may belong to the user's own data, unless the reply stops there to await a result.
fn awaits_a_result(reply: &str, closers: &[char]) -> bool {
    reply
        .trim_end()
        .trim_end_matches('`')
        .trim_end()
        .ends_with(closers)
}
