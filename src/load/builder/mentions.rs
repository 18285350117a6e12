//! What an `@` mention adds to a text: the attached files below it, and a pointer to them in its place.
//!
//! Some versions of Cline also do that to a file that was read, in which `@/x` is an import and no mention.

use std::borrow::Cow;
use std::ops::Range;

use crate::syntax::text;
use crate::trajectory::{File, Listing, LogText, Read};

pub const FILE: &str = "<file_content path=\"";
const FILE_END: &str = "\n</file_content>";
const FOLDER: &str = "<folder_content path=\"";
pub const POINTER: &str = "' (see below for ";

/// The files that are attached from `from` on. `source` is where the log keeps `text`.
pub fn attachments<'log>(text: &str, source: &LogText<'log>, from: usize) -> Vec<Read<'log>> {
    let read = |(path, at): (&str, Range<usize>)| Read {
        file: File::new(path),
        content: (!text[at.clone()].starts_with("Error fetching content"))
            .then(|| Listing::bare(source.slice(at))),
    };
    attached(text, from).map(read).collect()
}

fn attached(text: &str, mut from: usize) -> impl Iterator<Item = (&str, Range<usize>)> {
    std::iter::from_fn(move || {
        let path_start = from + text::find(&text[from..], FILE)? + FILE.len();
        let (path, rest) = text[path_start..].split_once("\">\n")?;
        let start = text.len() - rest.len();
        from = start + text::find(rest, FILE_END)?;
        Some((path, start..from))
    })
}

/// A result as it was before Cline took parts of it for mentions.
pub fn undone(text: &str) -> Cow<'_, str> {
    let Some(pointer) = text::find(text, POINTER) else {
        return text.into();
    };
    let mut blocks = Vec::new();
    for (opener, kind) in [(FILE, "file"), (FOLDER, "folder")] {
        for at in memchr::memmem::find_iter(text.as_bytes(), &format!("\n\n{opener}")).take(1000) {
            let path = text[at + 2 + opener.len()..]
                .split_once("\">\n")
                .map_or("", |(path, _)| path);
            let expanded = format!("'{path}{POINTER}{kind} content)");
            if at > pointer && text::find(&text[..at], &expanded).is_some() {
                blocks.push((at, expanded, format!("@/{path}")));
            }
        }
    }
    let Some(end) = blocks.iter().map(|(at, ..)| *at).min() else {
        return text.into();
    };
    let restore = |text: String, (_, expanded, mention): &(usize, String, String)| {
        text.replace(expanded, mention)
    };
    blocks.iter().fold(text[..end].to_owned(), restore).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_import_that_was_taken_for_a_mention_is_put_back() {
        let shown = "import a from ''lib/a';' (see below for file content)\nrun()\n\n\
                     <file_content path=\"lib/a';\">\nError fetching content\n</file_content>";
        assert_eq!(undone(shown), "import a from '@/lib/a';\nrun()");
        let quoted = "print(\"'a' (see below for file content)\")";
        assert_eq!(undone(quoted), quoted);
    }
}
