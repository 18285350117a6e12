//! What the result of a classic edit shows of the file, and of the editor's complaints.

use std::ops::Range;

use foldhash::HashMap;

use super::markers;
use super::pairing::Decoded;
use crate::privacy::Untrusted;
use crate::syntax::text::{self, starts_with_any};
use crate::trajectory::{Diagnostic, Edit, File, Listing};

const PATCH_AMENDED: &str = "\nThe user made edits to the file:";
const NEW_PROBLEMS: &str = "New problems detected after saving the file:";
const REVERTED: &str = "The file was reverted to its original state:";
/// What stands before a file's path, and after its text.
const SAVED_FILE: [&str; 2] = ["<final_file_content path=\"", "\n</final_file_content>"];
const REVERTED_FILE: [&str; 2] = ["<file_content path=\"", "\n</file_content>"];
/// More say nothing that the first do not.
const MAX_DIAGNOSTICS: usize = 100;

pub fn read_accepted<'log>(edit: &mut Edit<'log>, body: &Decoded<'log>) {
    let files = shown_files(&body.text, SAVED_FILE, 0, edit.changes.len());
    // Cline's own words are those around the files.
    let starts = [0].into_iter().chain(files.iter().map(|(_, at)| at.end));
    let ends = files
        .iter()
        .map(|(_, at)| at.start)
        .chain([body.text.len()]);
    let around: Vec<&str> = starts
        .zip(ends)
        .map(|(start, end)| &body.text[start..end])
        .collect();
    edit.amended = starts_with_any(&body.text, &markers::AMENDED)
        || around.iter().any(|words| words.contains(PATCH_AMENDED));
    edit.accepted(around[0]);
    edit.diagnostics = around
        .iter()
        .filter_map(|words| Some(&words[text::find(words, NEW_PROBLEMS)? + NEW_PROBLEMS.len()..]))
        .flat_map(diagnostics)
        .take(MAX_DIAGNOSTICS)
        .collect();

    let only = match edit.changes.len() {
        1 => files.first().map(|(_, at)| at),
        _ => None,
    };
    let by_path: HashMap<&str, &Range<usize>> =
        files.iter().map(|(path, at)| (*path, at)).collect();
    for change in &mut edit.changes {
        let at = only.or(by_path.get(change.target().spelling.as_str()).copied());
        change.after = at.map(|at| Listing::bare(body.source.slice(at.clone())).into());
    }
}

pub fn read_rejected<'log>(edit: &mut Edit<'log>, error: &str, body: &Decoded<'log>) {
    edit.rejected(error);
    let from = text::find(&body.text, REVERTED).unwrap_or(0);
    let shown = shown_files(&body.text, REVERTED_FILE, from, 1).pop();
    // That word is Cline's slip, and says nothing of the file.
    if let (Some((_, at)), [change]) = (shown, &mut edit.changes[..])
        && &body.text[at.clone()] != "undefined"
    {
        change.before = Some(Listing::bare(body.source.slice(at)).into());
    }
}

/// The path and the place of each of at most `count` files.
fn shown_files<'a>(
    body: &'a str,
    [opener, closer]: [&str; 2],
    mut from: usize,
    count: usize,
) -> Vec<(&'a str, Range<usize>)> {
    let next = || {
        let path_start = from + text::find(&body[from..], opener)? + opener.len();
        let (path, rest) = body[path_start..].split_once("\">\n")?;
        // A lone file may itself hold the closing tag.
        let length = if count == 1 {
            text::rfind(rest, closer)
        } else {
            text::find(rest, closer)
        };
        let start = body.len() - rest.len();
        from = start + length?;
        Some((path, start..from))
    };
    std::iter::from_fn(next).take(count).collect()
}

/// Each file's path, then a line such as `- [ts Error] Line 7: '}' expected.` for each of its errors.
pub fn diagnostics(listed: &str) -> impl Iterator<Item = Diagnostic> {
    let mut path = "";
    listed
        .lines()
        .filter_map(move |line| {
            let Some(entry) = line.strip_prefix("- [") else {
                // A message may run on over indented lines.
                if !line.starts_with([' ', '\t']) {
                    path = line;
                }
                return None;
            };
            let (label, rest) = entry.split_once("] Line ")?;
            let (number, message) = rest.split_once(": ")?;
            Some(Diagnostic {
                file: File::new(path),
                source: Untrusted::new(label.strip_suffix("Error")?.trim_end()),
                line: number.parse().ok()?,
                message: Untrusted::new(message),
            })
        })
        .take(MAX_DIAGNOSTICS)
}
