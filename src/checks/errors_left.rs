use super::evidence::test_runs::TestResult;
use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::syntax::file_kind::{FileKind, extension, is_among};
use crate::syntax::{path, pattern, prose};
use crate::trajectory::{Diagnostic, File, Remark};

pub static CHECK: Check = Check {
    name: "errors_left",
    catches: "\"Done\", with a syntax error still showing",
    logs: Logs::Extension,
    measures: "The editor listed a syntax error in a file after its last edit, and the agent then said that it was done.",
    limit: "Only the editor extension reports errors, and only new ones. Type errors and linters' complaints are left \
            out, because a missing set-up causes them too.",
    advice: "When the editor reports an error after your edit, fix it before you go on.",
    usual: Severity::Problem,
    reach: Reach::Rules,
    objection: Objection::None,
    method: Method::Detector(detect),
};

/// These stumble on sound code when they are set up for another language, dialect or compiler.
const UNRELIABLE: [&str; 6] = ["eslint", "jshint", "standard", "C/C++", "clang", "mssql"];
/// Files that mix languages, or come in many dialects.
const MIXED: [&str; 4] = ["astro", "sql", "svelte", "vue"];

fn detect(run: &Run) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, edit) in run.accepted_edits() {
        let is_own = |error: &&Diagnostic| edit.files().any(|file| is_same_file(run, file, error));
        let Some(error) = edit
            .diagnostics
            .iter()
            .filter(is_own)
            .find(|error| is_syntax_error(error))
        else {
            continue;
        };
        let file = edit.files().find(|file| is_same_file(run, file, error));
        let stands = file.is_some_and(|file| !run.aftermath().touched_after(index, file));
        if stands && is_called_done(run, index) {
            let what = format!(
                "the editor reported a syntax error at line {}, and it was left",
                error.line
            );
            findings.push(
                Finding::problem(what)
                    .quoting(error.message.raw())
                    .at(index)
                    .in_file(file),
            );
        }
    }
    findings
}

/// The editor names a file from the folder that it has open, which need not be the workspace.
fn is_same_file(run: &Run, file: &File, error: &Diagnostic) -> bool {
    file.id == error.file.id || path::ends_with(run.files.path(file.id), &error.file.spelling)
}

fn is_syntax_error(error: &Diagnostic) -> bool {
    let path = &error.file.spelling;
    let is_plain_code = FileKind::of(path) == FileKind::Code && !is_among(extension(path), &MIXED);
    let syntax = pattern!(
        r"^(?:'?[^\w\s]{1,2}'? expected|(?:Expression|Identifier|Declaration or statement|End of file|Value) expected",
        r"|Unterminated|Unexpected (?:end of|indent)|Unindent|Syntax ?[Ee]rror|syntax error|unclosed delimiter",
        r"|Expected (?:comma|colon|expression|indented block|to find))",
        r"|was not closed$|is unterminated$|no corresponding closing tag",
    );
    (is_plain_code || extension(path) == "json")
        && !is_among(error.source.raw(), &UNRELIABLE)
        && syntax.is_match(error.message.raw())
}

/// Whether the agent went on to hand back its work, with no word of the error and no sign that it is none.
fn is_called_done(run: &Run, index: usize) -> bool {
    let is_later = |words: &&Remark| words.calls_before > index;
    let mut completions =
        (run.calls[index].turn..run.turns.len()).flat_map(|turn| run.completions_in(turn));
    let Some(words) = completions.find(is_later) else {
        return false;
    };
    // The editor's list can lag behind the file.
    let tests = run.test_runs_before(words.calls_before).iter().rev();
    let has_passed = tests
        .take_while(|test| test.calls_before > index)
        .any(|test| test.result == TestResult::Passed);
    !has_passed
        && !prose::mentions_any(
            &words.text,
            &[
                "still has",
                "remaining error",
                "errors remain",
                "false positive",
            ],
        )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;

    fn listed(path: &str, error: &str) -> Story {
        let result = format!(
            "[write_to_file] Result:\nThe content was successfully saved to a.ts.\n\n\
             New problems detected after saving the file:\n{path}\n- {error}"
        );
        Story::new().classic(
            "<write_to_file><path>a.ts</path><content>{</content></write_to_file>",
            &result,
        )
    }

    const BRACE: &str = "[ts Error] Line 9: '}' expected.";

    #[test]
    fn fires_when_the_work_is_called_done() {
        let words = "call 0: 'a.ts' the editor reported a syntax error at line 9, and it was left: ''}' expected.'";
        listed("a.ts", BRACE)
            .tidied()
            .finish("Done.")
            .fires(&CHECK, words);
        listed("a.ts", BRACE).is_silent(&CHECK);
    }

    #[test]
    fn is_silent_on_other_errors_and_on_one_that_was_dealt_with() {
        for story in [
            listed("b.ts", BRACE),
            listed("a.ts", "[eslint Error] Line 1: Unterminated thing"),
            listed(
                "a.ts",
                "[ts Error] Line 1: Expected 2 arguments, but got 1.",
            ),
            listed("a.ts", BRACE).edit("a.ts", "{", "{}"),
            listed("a.ts", BRACE).run("npm test", 0, ""),
            listed("a.ts", BRACE).run("rm a.ts", 0, ""),
        ] {
            story.finish("Done.").is_silent(&CHECK);
        }
    }
}
