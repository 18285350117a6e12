use super::evidence::damage;
use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::facts::Save;
use crate::syntax::file_kind::{self, FileKind};
use crate::syntax::search_replace::{self, Marker};
use crate::syntax::text::lines;
use crate::syntax::{patch, source};
use crate::trajectory::ChangeKind;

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

/// Each line of old code costs a search of the new text.
const MAX_COMPARED: usize = 16;

fn inspect<'s>(save: &'s Save) -> Option<(Finding, &'s str)> {
    let (what, line) = save.change.splices().find_map(|splice| {
        let (what, line) = marker(splice.new).or_else(|| line_numbers(splice.new))?;
        let above = splice.new.split(line).next().unwrap_or_default();
        let was_quoting = marker(splice.old).is_some() || line_numbers(splice.old).is_some();
        // A piece from the middle of a test may be the inside of a string, unless it replaced code that it repeats.
        let may_be_a_fixture = file_kind::is_test(save.path())
            && save.change.kind == ChangeKind::Update
            && !source::code_lines(splice.old)
                .take(MAX_COMPARED)
                .any(|old| splice.new.contains(old));
        (!was_quoting && !may_be_a_fixture && !source::ends_inside_literal(above))
            .then_some((what, line))
    })?;
    (!FileKind::of(save.path()).may_quote() && save.adds(line))
        .then(|| (Finding::problem(what), line))
}

fn marker(text: &str) -> Option<(&'static str, &str)> {
    let is_marker = |line: &&str| {
        line.starts_with(['-', '<', '+', '>', '*'])
            && (search_replace::marker(line.trim_end())
                .is_some_and(|marker| marker != Marker::Separator)
                || [patch::BEGIN, patch::END].contains(&line.trim_end())
                || patch::header(line).is_some())
    };
    Some((
        "an edit wrote its own markers into the file",
        lines(text).find(is_marker)?,
    ))
}

/// Text that is mostly consecutive numbered lines. An error message that a test expects has only a few.
fn line_numbers(text: &str) -> Option<(&'static str, &str)> {
    if !text.contains(" | ") {
        return None;
    }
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
    (in_sequence > 0 && 2 * (in_sequence + 1) > text.lines().count() && !is_match_arms).then(|| {
        (
            "an edit wrote a read's line numbers into the file",
            numbered[0].1,
        )
    })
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
