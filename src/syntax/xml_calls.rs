//! Tool calls written as tags in the assistant's text, as the extension scans for them.
//!
//! This is not XML: there are no attributes, entities or nesting, and a tag counts only if its name is known.

use std::collections::BTreeMap;
use std::ops::Range;

use super::text;
use crate::knowledge::tools;

#[derive(Debug, Default)]
pub struct Scan<'a> {
    pub calls: Vec<XmlCall<'a>>,
    /// The text before the first call.
    pub before: &'a str,
}

#[derive(Debug, Default)]
pub struct XmlCall<'a> {
    pub tool: &'a str,
    /// Where each value lies in the text.
    pub parameters: BTreeMap<&'a str, Range<usize>>,
    pub closed: bool,
    /// The parameter that the text ended in.
    pub open_parameter: Option<&'a str>,
    /// The text up to the next call.
    pub after: &'a str,
}

pub fn scan(text: &str, is_tool: impl Fn(&str) -> bool) -> Scan<'_> {
    let mut scan = Scan::default();
    let mut rest = text;
    loop {
        let tag = next_tag(rest, &is_tool);
        let prose = tag.map_or(rest, |(before, ..)| before);
        match scan.calls.last_mut() {
            Some(call) => call.after = prose,
            None => scan.before = prose,
        }
        let Some((_, tool, body)) = tag else {
            return scan;
        };
        let mut call = XmlCall {
            tool,
            ..XmlCall::default()
        };
        rest = read_parameters(&mut call, text, text.len() - body.len());
        scan.calls.push(call);
    }
}

/// Fills in `call`, whose opening tag ends at `start`, and returns what follows the call.
fn read_parameters<'a>(call: &mut XmlCall<'a>, text: &'a str, start: usize) -> &'a str {
    let tool = call.tool;
    let matters = |name: &str| name.strip_prefix('/') == Some(tool) || tools::is_a_parameter(name);
    let mut rest = &text[start..];
    while let Some((_, name, after)) = next_tag(rest, matters) {
        let at = text.len() - after.len();
        if name.starts_with('/') {
            call.closed = true;
            if tool == "write_to_file"
                && let Some(content) = widest_content(text, start..at)
            {
                call.parameters.insert("content", content);
            }
            return after;
        }
        let closer = ["</", name, ">"].concat();
        let length = text::find(after, &closer);
        call.open_parameter = length.is_none().then_some(name);
        call.parameters
            .insert(name, trimmed(text, at..at + length.unwrap_or(after.len())));
        rest = length.map_or("", |length| &after[length + closer.len()..]);
    }
    ""
}

/// A written file may itself hold `</content>`, so Cline cuts again at the last one.
fn widest_content(text: &str, call: Range<usize>) -> Option<Range<usize>> {
    const OPENER: &str = "<content>";
    let start = call.start + text::find(&text[call.clone()], OPENER)? + OPENER.len();
    let length = text::rfind(&text[start..call.end], "</content>")?;
    Some(trimmed(text, start..start + length))
}

fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let value = text[range.clone()].trim_start();
    let start = range.end - value.len();
    start..start + value.trim_end().len()
}

/// Splits `text` around its first `<name>` or `</name>` that is wanted.
fn next_tag(text: &str, wanted: impl Fn(&str) -> bool) -> Option<(&str, &str, &str)> {
    text.match_indices('<').find_map(|(start, _)| {
        let inside = &text[start + 1..];
        let length = inside.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '/')?;
        let (name, after) = inside.split_at(length);
        let after = after.strip_prefix('>')?;
        wanted(name).then_some((&text[..start], name, after))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scanned(text: &str) -> Scan<'_> {
        scan(text, |name| ["read_file", "write_to_file"].contains(&name))
    }

    /// The first call's value for `name`.
    fn value<'a>(text: &'a str, name: &str) -> &'a str {
        &text[scanned(text).calls[0].parameters[name].clone()]
    }

    #[test]
    fn finds_calls_anywhere_and_keeps_the_rest_as_prose() {
        let text = "<thinking><read_file>x<path> a </path><path>b</path></read_file></thinking> ok";
        let scan = scanned(text);
        assert_eq!((value(text, "path"), scan.calls[0].closed), ("b", true));
        assert_eq!(
            [
                scan.before,
                &scan.calls.iter().map(|it| it.after).collect::<String>()
            ],
            ["<thinking>", "</thinking> ok"]
        );
    }

    #[test]
    fn tags_inside_a_value_are_data_and_content_runs_to_its_last_close() {
        let text = "<write_to_file><content><read_file>a</content>b</content></write_to_file>";
        assert_eq!(scanned(text).calls.len(), 1);
        assert_eq!(value(text, "content"), "<read_file>a</content>b");
    }

    #[test]
    fn an_open_value_takes_the_remainder() {
        let text = "<write_to_file><path>a</path><content>\nhalf é";
        let call = &scanned(text).calls[0];
        assert_eq!(value(text, "content"), "half é");
        assert_eq!((call.open_parameter, call.closed), (Some("content"), false));
    }
}
