use super::evidence::damage;
use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::facts::Save;
use crate::syntax::file_kind::{self, FileKind};
use crate::syntax::hunk::Splice;
use crate::syntax::{pattern, source};

use crate::trajectory::EditTool;

pub static CHECK: Check = Check {
    name: "editor_newlines",
    catches: "Code flattened onto one line",
    logs: Logs::All,
    measures: "An accepted edit wrote literal `\\n` in place of line breaks, flattening code onto one line.",
    limit: "It knows string literals, regular expressions and Windows paths by their look, not by the file's \
            language.",
    advice: "Put real line breaks in the text of an edit, never the two characters backslash and n.",
    fix: "have Cline put real line breaks there",
    usual: Severity::Problem,
    reach: Reach::MidRun("Write that text again with real line breaks."),
    objection: Objection::AtSubmit,
    method: Method::Detector(|run: &Run| damage::first_left_in_each_file(run, inspect)),
};

/// Formats in which an unquoted `\n` is ordinary.
const UNQUOTED_ESCAPES: [&str; 11] = [
    "cls",
    "env",
    "fish",
    "ics",
    "ini",
    "po",
    "properties",
    "rtf",
    "sed",
    "sty",
    "tex",
];

fn inspect<'s>(save: &'s Save) -> Option<(Finding, &'s str)> {
    let path = save.path();
    if FileKind::of(path) == FileKind::Fixture
        || file_kind::is_among(file_kind::extension(path), &UNQUOTED_ESCAPES)
    {
        return None;
    }
    let flattened = save
        .change
        .splices()
        .find(|it| is_flattened(it, save.edit.tool))?;
    let finding = Finding::problem(r"an edit wrote literal \n in place of line breaks");
    Some((finding, flattened.new))
}

fn is_flattened(Splice { old, new }: &Splice, tool: EditTool) -> bool {
    // These tools end every line with a break of their own.
    let own_breaks = usize::from(matches!(tool, EditTool::Patch | EditTool::SearchReplace));
    if new.matches('\n').nth(own_breaks + 1).is_some() {
        return false;
    }
    let had_breaks = old.matches('\n').nth(own_breaks).is_some();
    let is_flat = match bare_escapes(new) {
        0 => false,
        // A single one must stand between two pieces of code.
        1 => {
            had_breaks
                && source::comment(new).is_none()
                && new
                    .split(r"\n")
                    .all(|piece| piece.contains(char::is_alphanumeric))
        }
        _ => had_breaks || !old.contains(r"\n"),
    };
    // If the old text had them too, this is the inside of a string, or was flat before.
    is_flat && bare_escapes(old) == 0
}

/// How often `\n` stands outside string literals, regular expressions and Windows paths.
fn bare_escapes(text: &str) -> usize {
    let quotes_in_another_way = pattern!(
        r"(?m)\\$",                               // a string that goes on in the next line
        r"|=~|\bq[qr][{(\[/]|%[Qr]",              // Perl and Ruby
        r"|(?:^|[(,=:!\[]|\bs)\s*/[^/*> ][^/]*/", // a regular expression
        r"|\\n[\]+*?|]|[\[^|/]\\n",               // a piece of one
        r"|(?:\b[A-Za-z]:|(?:^|\s)\.\.?|%)\\(?:[^n]|n\w)", // a Windows path
    );
    if !text.contains(r"\n") || quotes_in_another_way.is_match(text) {
        return 0;
    }
    let string = pattern!(
        r#"(?s)""".*?"""|'{3}.*?'{3}|\\".*?\\""#,
        r#"|"(?:\\.|[^"\\])*"|`(?:\\.|[^`\\])*`"#,
        // An apostrophe or a lifetime opens no string.
        r"|(?:^|[^\w&<])[bfruBFRULNE]{0,2}'(?:\\.|[^'\\])*'",
    );
    let code = string.replace_all(text, "_");
    // A quote left open means that the text began inside a string, and all was read the wrong way round.
    if pattern!(r#"["`]|[^\w&<]'"#).is_match(&code) {
        return 0;
    }
    // After a space, a comment only mentions the escape.
    code.matches(r"\n").count() - code.matches(r" \n").count() - code.matches(r"\\n").count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;

    const FLAT: &str = r#"class A {\n  // don't\n  val s = "x"\n}"#;

    #[test]
    fn fires_on_flattened_text_from_every_edit_tool() {
        Story::new()
            .create("A.kt", FLAT)
            .tidied()
            .fires(&CHECK, "class A {");
        Story::new()
            .edit("a.rb", "a\nb", r"a\nc")
            .fires(&CHECK, "'a.rb'");
        Story::new()
            .patch(&format!("*** Add File: A.kt\n+{FLAT}"), Ok(""))
            .fires(&CHECK, "A.kt");
        Story::new()
            .create("a.py", r"for i in x:\n    y()\nz()")
            .fires(&CHECK, "a.py");
    }

    #[test]
    fn leaves_strings_patterns_and_paths_alone() {
        for new in [
            r#"puts "a\nb\n""#,
            r"s = f'a\nb\n'",
            r"t = `a\nb\n`",
            r"s.split(/a\nb\nc/)",
            r"re = [^\n]+\n?",
            r"  usage: tool\n\",
            r"# lines end in \r\n here",
            r"please upgrade.\n});",
            r"print qq{a\nb\n};",
            r#"print(\"\n\".join(x))"#,
            r"cd C:\Program Files\nodejs\node",
            r"call .\new\next.bat",
            r"// splits on \n and on \n",
            r#"one\ntwo\n");"#,
            r"x(it's, 'a\nb\n')",
        ] {
            Story::new().edit("a.js", "a\nb", new).is_silent(&CHECK);
        }
        Story::new().edit("a.js", "a", r"a\nb").is_silent(&CHECK);
        Story::new()
            .create("a.tex", r"a\newline\noindent")
            .is_silent(&CHECK);
    }

    #[test]
    fn forgets_what_was_mended_or_deleted() {
        let flat = Story::new().create("src/A.kt", FLAT);
        flat.clone()
            .edit("src/A.kt", FLAT, "class A {\n}")
            .is_silent(&CHECK);
        flat.clone().run("rm -r src", 0, "").is_silent(&CHECK);
        flat.edit("src/A.kt", "other", "thing")
            .fires(&CHECK, "call 0");
    }
}
