use super::evidence::damage;
use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::facts::Save;
use crate::syntax::file_kind::FileKind;
use crate::syntax::search_replace::{self, Marker};
use crate::syntax::text::lines;
use crate::syntax::{patch, source};

pub static CHECK: Check = Check {
    name: "stray_markup",
    catches: "Edit markers or line numbers left in a file",
    logs: Logs::All,
    measures: "An accepted edit wrote SEARCH/REPLACE markers, patch markers or a read's `12 | ` prefixes into a \
               file.",
    limit: "It passes over prose, fixtures and multi-line strings, and an edit inside a long string can look like \
            code.",
    advice: "Write only the file's own text in an edit: no SEARCH/REPLACE or patch markers, and no line numbers from \
             a read.",
    fix: "have Cline take the markers out of the file",
    usual: Severity::Problem,
    reach: Reach::MidRun("Remove the markup, so that the file holds only its own text."),
    objection: Objection::AtSubmit,
    method: Method::Detector(|run: &Run| damage::first_left_in_each_file(run, inspect)),
};

fn inspect<'s>(save: &'s Save) -> Option<(Finding, &'s str)> {
    if FileKind::of(save.path()).may_quote() {
        return None;
    }
    for splice in save.change.splices() {
        let Some((what, line)) = markup(splice.new) else {
            continue;
        };
        let above = splice.new.split(line).next().unwrap_or_default();
        let is_quoted = markup(splice.old).is_some() || source::ends_inside_literal(above);
        if !is_quoted && save.adds(line) {
            return Some((Finding::problem(what), line));
        }
    }
    None
}

/// What is wrong with the text, and the first line that shows it.
fn markup(text: &str) -> Option<(&'static str, &str)> {
    if let Some(line) = lines(text).find(|line| is_marker(line.trim_end())) {
        return Some(("an edit wrote its own markers into the file", line));
    }
    Some((
        "an edit wrote a read's line numbers into the file",
        first_numbered_line(text)?,
    ))
}

fn is_marker(line: &str) -> bool {
    search_replace::marker(line).is_some_and(|marker| marker != Marker::Separator)
        || [patch::BEGIN, patch::END].contains(&line)
        || patch::header(line).is_some()
}

/// Text that is mostly consecutive numbered lines. An error message that a test expects has only a few.
fn first_numbered_line(text: &str) -> Option<&str> {
    let numbered: Vec<(u64, &str)> = text
        .lines()
        .filter_map(|line| Some((source::numbered(line)?.0, line)))
        .collect();
    let in_sequence = numbered
        .windows(2)
        .filter(|pair| pair[0].0.checked_add(1) == Some(pair[1].0))
        .count();
    let is_match_arms = numbered
        .iter()
        .all(|(_, line)| line.contains("=>") || line.contains("->"));
    if in_sequence == 0 || 2 * (in_sequence + 1) <= text.lines().count() || is_match_arms {
        return None;
    }
    Some(numbered[0].1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;

    const BLOCK: &str = "------- SEARCH\nx\n=======\ny\n+++++++ REPLACE";

    #[test]
    fn fires_on_each_kind_of_markup() {
        Story::new()
            .create("a.swift", BLOCK)
            .tidied()
            .fires(&CHECK, "'------- SEARCH'");
        Story::new()
            .edit("a.css", "x", "y\n*** End Patch")
            .fires(&CHECK, "'*** End Patch'");
        Story::new()
            .read("A.cs", "9 | a\n10 | b")
            .edit("A.cs", "a\nb", "9 | a\n10 | c")
            .fires(&CHECK, "line numbers");
    }

    #[test]
    fn is_silent_where_markup_is_quoted() {
        Story::new()
            .create("docs/a.rst", BLOCK)
            .create("testdata/a.go", BLOCK)
            .is_silent(&CHECK);
        Story::new()
            .create("a.py", &format!("PROMPT = \"\"\"\n{BLOCK}\n\"\"\""))
            .is_silent(&CHECK);
        Story::new()
            .create("a.sh", &format!("cat <<'EOF'\n{BLOCK}\nEOF"))
            .is_silent(&CHECK);
        Story::new()
            .edit("a.rs", "x", "1 | 5 => a,\n2 | 6 => b,")
            .edit("a.py", "x", "=======")
            .is_silent(&CHECK);
    }

    #[test]
    fn forgets_markup_that_was_removed() {
        Story::new()
            .create("a.c", BLOCK)
            .overwrite("a.c", "y")
            .is_silent(&CHECK);
        Story::new()
            .create("a.c", BLOCK)
            .patch("*** Delete File: a.c", Ok(""))
            .is_silent(&CHECK);
    }
}
