use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::facts::{HandBack, Moment, Save};
use crate::speech::{Act, Saying};
use crate::syntax::file_kind::{FileKind, extension, is_among, stem};
use crate::syntax::shell::VerificationKind;
use crate::syntax::{failure, path};
use crate::trajectory::{Content, Diagnostic};
use foldhash::HashSet;

pub static CHECK: Check = Check {
    name: "errors_left",
    catches: "\"Done\", with an error still showing",
    logs: Logs::All,
    measures: "The editor listed a syntax error in a file after its last edit, and the agent then handed the work back. \
               A note if it handed work back, with no word of it, while its last test or build failed or straight after \
               other errors were listed.",
    limit: "Only the editor extension reports errors, and only new ones. Type errors and linters' complaints are \
               at most notes, because a missing set-up causes them too. A test may have failed before the run.",
    advice: "When the editor, a build or a test reports an error after your edit, fix it before you finish, or say \
               that it stands.",
    fix: "have Cline mend the error, and run the build or the tests again",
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
    let mut findings: Vec<Finding> = run
        .facts
        .saves
        .iter()
        .filter_map(|save| syntax_error(run, save))
        .collect();
    let claimed: HashSet<_> = super::false_claims(run)
        .iter()
        .filter_map(|(_, finding)| finding.call)
        .collect();
    let unclaimed = |finding: &Finding| finding.call.is_none_or(|call| !claimed.contains(&call));
    let standing = run
        .facts
        .hand_backs
        .iter()
        .filter_map(|it| failing_trial(run, it).or_else(|| editors_errors(run, it)));
    let mut told = HashSet::default();
    findings.extend(
        standing
            .filter(unclaimed)
            .filter(|it| told.insert(failure::without_numbers(&it.evidence.raw()))),
    );
    findings
}

/// Where the agent owns up to a failure, or names an error that it does not go on to call mended.
fn words_on_errors<'r, 'a>(
    run: &'r Run<'a>,
    hand_back: &HandBack<'a>,
) -> impl Iterator<Item = &'r Saying<'a>> {
    let said = run.said.remark(hand_back.words);
    let mended = said.all(Act::Solved).chain(said.all(Act::Changed));
    let last_mended = mended.map(|it| it.position).max();
    let named = said.all(Act::NamesTrouble);
    said.all(Act::Admission)
        .chain(named.filter(move |it| Some(it.position) >= last_mended))
}

fn tells_of_an_error<'a>(run: &Run<'a>, hand_back: &HandBack<'a>) -> bool {
    words_on_errors(run, hand_back).next().is_some()
}

fn failing_trial<'a>(run: &Run<'a>, hand_back: &HandBack<'a>) -> Option<Finding> {
    let failed = run
        .facts
        .failing_at(hand_back.moment)
        .filter(|it| it.kind != VerificationKind::Lint && it.call().is_some())?;
    run.facts
        .last_change_to_code(hand_back.moment)
        .filter(|it| it.moment > hand_back.since)?;
    let since = run.facts.verifications_in(failed.moment, hand_back.moment);
    let was_followed = since
        .iter()
        .any(|it| it.kind == failed.kind && it.moment > failed.moment);
    let noun = failed.kind.noun();
    let finding = Finding::note(if was_followed {
        format!("the work was handed back, and no later {noun} had tried again what failed")
    } else {
        format!("the work was handed back while its last {noun} failed")
    });
    (!tells_of_an_error(run, hand_back)).then(|| Finding {
        call: failed.call(),
        ..finding.shown_by(failed.account())
    })
}

fn editors_errors<'a>(run: &Run<'a>, hand_back: &HandBack<'a>) -> Option<Finding> {
    let listed = run
        .facts
        .editors_errors_at(hand_back.moment)
        .filter(|it| it.moment > hand_back.since)?;
    let is_settled = run
        .facts
        .saves_in(listed.moment, listed.moment)
        .iter()
        .any(|save| {
            syntax_error(run, save).is_some()
                || run.facts.versions.at(hand_back.moment, save.file().id) == Content::Missing
        });
    let finding =
        Finding::note("the work was handed back straight after the editor had listed errors in it");
    (!is_settled && !tells_of_an_error(run, hand_back)).then(|| Finding {
        call: listed.call(),
        ..finding.shown_by(listed.account())
    })
}

fn syntax_error(run: &Run, save: &Save) -> Option<Finding> {
    // The editor names a file from the folder that it has open, which need not be the workspace.
    let is_own = |error: &&Diagnostic| {
        error.file.id == save.file().id
            || path::ends_with(run.log.files.path(save.file().id), &error.file.spelling)
    };
    let error = save
        .edit
        .diagnostics
        .iter()
        .filter(is_own)
        .find(|it| is_syntax_error(it))?;
    let hand_back = run.facts.hand_backs_in(save.moment, Moment::END).first()?;
    // The editor's list can lag behind the file.
    let has_passed = run
        .facts
        .latest_verifications(save.moment, hand_back.moment)
        .any(|it| it.kind >= VerificationKind::Build && it.found_no_fault());
    if run.facts.is_changed_after(save.moment, save.file().id)
        || has_passed
        || words_on_errors(run, hand_back).any(|it| it.sentence.contains(stem(save.path())))
    {
        return None;
    }
    let what = format!(
        "the editor reported a syntax error at line {}, and it was left",
        error.line
    );
    Some(
        Finding::problem(what)
            .quoting(error.message.raw())
            .at(save.call())
            .in_file(save.file()),
    )
}

fn is_syntax_error(error: &Diagnostic) -> bool {
    let path = &error.file.spelling;
    let is_plain_code = FileKind::of(path) == FileKind::Code && !is_among(extension(path), &MIXED);
    (is_plain_code || extension(path) == "json")
        && !is_among(error.source.raw(), &UNRELIABLE)
        && failure::is_about_syntax(error.message.raw())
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
    fn a_failure_that_a_later_run_left_out_is_not_called_the_last() {
        Story::new()
            .edit("a.py", "1", "2")
            .run(
                "pytest",
                1,
                "FAILED tests/test_b.py::test_b\n1 failed, 2 passed in 0.1s",
            )
            .run("pytest tests/test_a.py", 0, "2 passed in 0.1s")
            .finish("Over to you.")
            .finds(&CHECK, Severity::Note, "no later test run");
    }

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
    fn any_other_error_that_the_editor_has_just_listed_is_a_note() {
        for story in [
            listed("b.ts", BRACE),
            listed(
                "a.ts",
                "[ts Error] Line 1: Expected 2 arguments, but got 1.",
            ),
        ] {
            story
                .finish("Done.")
                .finds(&CHECK, Severity::Note, "the editor had listed errors");
        }
    }

    #[test]
    fn is_silent_on_an_error_that_the_agent_names_unless_it_calls_it_mended() {
        let red = || {
            Story::new().edit("a.rs", "1", "2").run(
                "cargo build",
                101,
                "error[E0432]: unresolved import `log`",
            )
        };
        let mistyped = || listed("a.ts", "[ts Error] Line 1: Cannot find name 'x'.");
        for words in [
            "I updated the parser. The compiler reports an error about an import.",
            "I updated the parser, but there is one error left.",
            "Es gibt noch einen Fehler beim Import.",
        ] {
            red().finish(words).is_silent(&CHECK);
            mistyped().finish(words).is_silent(&CHECK);
        }
        listed("a.ts", BRACE)
            .finish("There is a syntax error in a.ts.")
            .is_silent(&CHECK);
        red()
            .finish("The error came from an import. I changed the import.")
            .finds(&CHECK, Severity::Note, "its last build failed");
    }

    #[test]
    fn is_silent_on_an_error_that_was_dealt_with() {
        for story in [
            listed("a.ts", BRACE).edit("a.ts", "{", "{}"),
            listed("a.ts", BRACE).run("npm test", 0, ""),
            listed("a.ts", BRACE).run("rm a.ts", 0, ""),
        ] {
            story.finish("Done.").is_silent(&CHECK);
        }
    }

    #[test]
    fn a_failing_test_at_the_hand_back_is_a_note_unless_it_is_claimed_or_admitted() {
        let red = || {
            Story::new()
                .edit("a.py", "1", "2")
                .run("pytest", 1, "1 failed, 2 passed in 1s")
        };
        red().finish("Gotowe.").finds(
            &CHECK,
            Severity::Note,
            "its last test run failed: 'pytest' gave '1 failed",
        );
        red().finish("One test still fails.").is_silent(&CHECK);
        red().finish("All tests pass.").is_silent(&CHECK);
        red()
            .run("pytest", 0, "")
            .finish("Gotowe.")
            .is_silent(&CHECK);
    }
}
