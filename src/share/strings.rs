//! Rewrites the texts of a log, and leaves all around them as it is.

use crate::syntax::json::Json;

/// Gets the name of the member that a text is the value of, if any, and the text. Returns what replaces it.
pub type Rewrite<'a> = dyn FnMut(&str, &str) -> String + 'a;

/// JSON inside a string is followed this deep.
const MAX_DEPTH: usize = 4;

/// It may be cut off, so it is scanned and not parsed.
pub fn in_json(json: &str, rewrite: &mut Rewrite) -> String {
    at_depth(json, 0, rewrite)
}

/// A line is JSON, or what another program printed.
pub fn in_lines(text: &str, rewrite: &mut Rewrite) -> String {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let mut copy = String::new();
    for stretch in lines.chunk_by(|a, b| !is_json(a) && !is_json(b)) {
        let stretch = stretch.concat();
        match stretch.find('"') {
            Some(at) if is_json(&stretch) => {
                let json = in_json(stretch[at..].trim_end(), rewrite);
                copy.extend([rewrite("", &stretch[..at]), json, "\n".into()]);
            }
            _ => copy += &rewrite("", &stretch),
        }
    }
    copy
}

fn is_json(line: &str) -> bool {
    line.contains("{\"") || line.trim_start().starts_with('"')
}

fn at_depth(json: &str, depth: usize, rewrite: &mut Rewrite) -> String {
    let (mut copy, mut rest, mut key) = (String::with_capacity(json.len()), json, String::new());
    while let Some(start) = rest.find('"') {
        copy += &rest[..start];
        let is_value = rest[..start].trim() == ":";
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<String>();
        let Some(Ok(text)) = values.next() else {
            // Half a string may hold half a secret, which nothing would recognise.
            return copy;
        };
        let literal;
        (literal, rest) = rest[start..].split_at(values.byte_offset());
        let is_nested =
            depth < MAX_DEPTH && text.starts_with(['{', '[']) && Json::parse(&text).is_some();
        let new = match is_nested {
            true => at_depth(&text, depth + 1, rewrite),
            false => rewrite(if is_value { &key } else { "" }, &text),
        };
        match new == text {
            true => copy += literal,
            false => copy += &serde_json::Value::from(new).to_string(),
        }
        key = text;
    }
    copy + rest
}
