//! Tool calls written as tags in the assistant's text, as the extension scans for them.
//!
//! This is not XML: there are no attributes, entities or nesting, and a tag counts only if its name is known.

use std::collections::BTreeMap;

#[rustfmt::skip]
const PARAMETERS: &[&str] = &[
    "absolutePath", "action", "additional_context", "allowed_domains", "api_request_output", "arguments",
    "blocked_domains", "command", "content", "context", "coordinate", "diff", "end_line", "file_pattern",
    "from_ref", "input", "needs_more_exploration", "options", "path", "prompt", "prompt_1", "prompt_2",
    "prompt_3", "prompt_4", "prompt_5", "query", "question", "recursive", "regex", "requires_approval",
    "response", "result", "server_name", "skill_name", "start_line", "steps_to_reproduce", "task_progress",
    "text", "timeout", "title", "to_ref", "tool_name", "uri", "url", "what_happened",
];

#[derive(Debug, Default)]
pub struct Scan<'a> {
    pub calls: Vec<XmlCall<'a>>,
    /// The text around the calls.
    pub prose: String,
}

#[derive(Debug, Default)]
pub struct XmlCall<'a> {
    pub tool: &'a str,
    pub parameters: BTreeMap<&'a str, &'a str>,
    pub closed: bool,
    /// The parameter that the text ended in.
    pub open_parameter: Option<&'a str>,
}

pub fn scan(text: &str, is_tool: impl Fn(&str) -> bool) -> Scan<'_> {
    let mut scan = Scan::default();
    let mut rest = text;
    while let Some((before, tool, after)) = next_tag(rest, &is_tool) {
        scan.prose.push_str(before);
        let mut call = XmlCall {
            tool,
            ..XmlCall::default()
        };
        rest = read_parameters(&mut call, after);
        scan.calls.push(call);
    }
    scan.prose.push_str(rest);
    scan
}

/// Fills in `call` from the text after its opening tag, and returns what follows the call.
fn read_parameters<'a>(call: &mut XmlCall<'a>, body: &'a str) -> &'a str {
    let tool = call.tool;
    let matters = |name: &str| name.strip_prefix('/') == Some(tool) || PARAMETERS.contains(&name);
    let mut rest = body;
    while let Some((_, name, after)) = next_tag(rest, matters) {
        if name.starts_with('/') {
            call.closed = true;
            if tool == "write_to_file" {
                recut_content(call, &body[..body.len() - after.len()]);
            }
            return after;
        }
        let (value, after) = after.split_once(&format!("</{name}>")).unwrap_or_else(|| {
            call.open_parameter = Some(name);
            (after, "")
        });
        call.parameters.insert(name, value.trim());
        rest = after;
    }
    ""
}

/// A written file may itself hold `</content>`, so Cline cuts again at the last one.
fn recut_content<'a>(call: &mut XmlCall<'a>, body: &'a str) {
    if let Some((content, _)) = body
        .split_once("<content>")
        .and_then(|(_, rest)| rest.rsplit_once("</content>"))
    {
        call.parameters.insert("content", content.trim());
    }
}

/// Splits `text` around its first `<name>` or `</name>` that is wanted.
fn next_tag(text: &str, wanted: impl Fn(&str) -> bool) -> Option<(&str, &str, &str)> {
    text.match_indices('<').find_map(|(start, _)| {
        let inside = &text[start + 1..];
        let length = inside.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '/')?;
        let (name, after) = inside.split_at(length);
        let after = after.strip_prefix('>').filter(|_| wanted(name))?;
        Some((&text[..start], name, after))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scanned(text: &str) -> Scan<'_> {
        scan(text, |name| ["read_file", "write_to_file"].contains(&name))
    }

    #[test]
    fn finds_calls_anywhere_and_keeps_the_rest_as_prose() {
        let scan = scanned(
            "<thinking><read_file>x<path> a </path><path>b</path></read_file></thinking> ok",
        );
        assert_eq!(
            (scan.calls[0].parameters["path"], scan.calls[0].closed),
            ("b", true)
        );
        assert_eq!(scan.prose, "<thinking></thinking> ok");
    }

    #[test]
    fn tags_inside_a_value_are_data_and_content_runs_to_its_last_close() {
        let scan =
            scanned("<write_to_file><content><read_file>a</content>b</content></write_to_file>");
        assert_eq!(scan.calls.len(), 1);
        assert_eq!(
            scan.calls[0].parameters["content"],
            "<read_file>a</content>b"
        );
    }

    #[test]
    fn an_open_value_takes_the_remainder() {
        let scan = scanned("<write_to_file><path>a</path><content>\nhalf é");
        let call = &scan.calls[0];
        assert_eq!(
            (call.parameters["content"], call.open_parameter, call.closed),
            ("half é", Some("content"), false)
        );
    }
}
