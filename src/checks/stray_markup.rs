use super::evidence::damage;
use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::facts::Save;
use crate::syntax::file_kind::FileKind;
use crate::syntax::search_replace::{self, Marker};
use crate::syntax::text::lines;
use crate::syntax::{patch, prose, source};

pub static CHECK: Check = Check {
    name: "stray_markup",
    catches: "Edit markers or line numbers left in a file",
    logs: Logs::All,
    measures: "An accepted edit wrote SEARCH/REPLACE markers, patch markers, a read's `12 | ` prefixes or \
               Cline's own tags, such as `</final_file_content>`, into a file.",
    limit: "It passes over fixtures, multi-line strings and most markup in prose, and an edit inside a long string can \
            look like code.",
    advice: "Write only the file's own text in an edit: no SEARCH/REPLACE or patch markers, and no line numbers from \
             a read.",
    fix: "have Cline take the markers out of the file",
    usual: Severity::Problem,
    reach: Reach::MidRun("Remove the markup, so that the file holds only its own text."),
    objection: Objection::AtSubmit,
    method: Method::Detector(|run: &Run| damage::first_left_in_each_file(run, inspect)),
};

const CLINES_TEXT: &str = "an edit wrote Cline's own markup into the file";
/// Tags of the conversation, into which a model runs on past the end of a file.
const CLINES_TAGS: &[&str] = &[
    "attempt_completion",
    "environment_details",
    "file_content",
    "final_file_content",
    "replace_in_file",
    "task_progress",
    "write_to_file",
];

fn inspect<'s>(save: &'s Save) -> Option<(Finding, &'s str)> {
    if FileKind::of(save.path()).may_quote() {
        // A document may quote any markup, but would hardly close a tag that it never opened.
        let line = unopened_tag(save.change.whole_text()?)?;
        if FileKind::of(save.path()) != FileKind::Prose || !save.adds(line) {
            return None;
        }
        return Some((Finding::problem(CLINES_TEXT), line));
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
    if let Some(line) = lines(text).find(|line| clines_tag(line).is_some()) {
        return Some((CLINES_TEXT, line));
    }
    Some((
        "an edit wrote a read's line numbers into the file",
        first_numbered_line(text)?,
    ))
}

/// The name of Cline's tag, if the line holds that alone, with no indent.
fn clines_tag(line: &str) -> Option<&str> {
    let inside = line.trim_end().strip_prefix('<')?.strip_suffix('>')?;
    let name = inside.trim_start_matches('/').split(" path=").next()?;
    CLINES_TAGS.iter().copied().find(|tag| *tag == name)
}

/// A line outside code fences that closes one of Cline's tags, which the text does not open.
fn unopened_tag(text: &str) -> Option<&str> {
    let unopened: Vec<&str> = CLINES_TAGS
        .iter()
        .copied()
        .filter(|tag| !text.contains(&format!("<{tag}")))
        .collect();
    prose::statements(text).find(|line| clines_tag(line).is_some_and(|tag| unopened.contains(&tag)))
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

    #[test]
    fn fires_on_clines_own_tags() {
        for (path, text) in [
            ("a.go", "package a\n</final_file_content>"),
            ("a.css", "a {}\n<environment_details>\n# Current Time"),
            (
                "a.json",
                "{}\n<task_progress>\n- [x] Write it\n</task_progress>",
            ),
            ("a.rb", "<file_content path=\"a.rb\">\nputs 1"),
            (
                "README.md",
                "# Shop\n\n</final_file_content>\n\nIMPORTANT: For any future changes",
            ),
        ] {
            Story::new()
                .create(path, text)
                .fires(&CHECK, "Cline's own markup");
        }
        Story::new()
            .create(
                "a.md",
                "It adds:\n<environment_details>\n</environment_details>",
            )
            .create("b.md", "It ends on\n```\n</final_file_content>\n```")
            .create("a.ts", "const p = `\n<environment_details>\n`;")
            .create("a.py", "END = '</final_file_content>'")
            .create(
                "a.xml",
                "<doc>\n  <file_content>\n  </file_content>\n</doc>",
            )
            .is_silent(&CHECK);
    }
}
