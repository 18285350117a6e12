//! Picks Cline's events out of all that a job printed.

use crate::syntax::json::Object;
use crate::syntax::text::{find, lines_with_offsets};

/// The JSON objects of the text, each with its place: on one line, perhaps after a time stamp, or indented over several.
pub fn objects(text: &str) -> impl Iterator<Item = (usize, Object<'_>)> {
    let mut opened_at = None;
    lines_with_offsets(text).filter_map(move |(at, line)| {
        let (start, end) = match line.trim_end() {
            "{" => {
                opened_at = Some(at);
                return None;
            }
            "}" => (opened_at.take()?, at + 1),
            indented if opened_at.is_some() && indented.starts_with(' ') => return None,
            line => {
                opened_at = None;
                (at + line.find("{\"")?, at + line.rfind('}')? + 1)
            }
        };
        let object = Object::parse(text.get(start..end)?);
        object.get("type").is_some().then_some((start, object))
    })
}

/// How many of Cline's events are no whole JSON, as when two programs print at once. The last line may just be cut off.
pub fn damaged(text: &str) -> usize {
    let (whole, _) = text.trim_end().rsplit_once('\n').unwrap_or_default();
    let events = whole
        .lines()
        .filter(|line| find(line, r#""type":"agent_event""#).is_some());
    events.filter(|line| objects(line).next().is_none()).count()
}
