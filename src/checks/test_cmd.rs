use super::evidence::test_runs::{self, TestResult};
use super::{
    Assessment, Cell, Check, Expectation, Finding, Logs, Method, Objection, Reach, Reading, Run,
    Severity, Status,
};
use crate::privacy::Phrase;
use crate::syntax::file_kind::FileKind;
use crate::syntax::shell::Step;
use crate::trajectory::{Call, Command, CommandEnd, File};

pub static CHECK: Check = Check {
    name: "test_cmd",
    catches: "Your tests not run, or failing, at the end",
    logs: Logs::Expecting(Expectation::TestCommand),
    measures: "Whether the `--test-cmd` command ran after the last edit or `sed -i`, and how the last such \
               command ended. A failing summary in its output outranks a recorded success.",
    limit: "It matches text, and any edit counts as the last, even to a README. Passing tests do not prove the \
            change right.",
    advice: "After your last edit, run the tests, read the result, and fix what fails before you finish.",
    usual: Severity::Problem,
    reach: Reach::Report,
    objection: Objection::AtSubmit,
    method: Method::Status(assess),
};

fn assess(run: &Run) -> Assessment {
    let Some(text) = run.expected.test_cmd.as_deref() else {
        return Assessment::default();
    };
    let status = |status| Reading::new(Cell::Status(status));
    let Some(last_edit) = run
        .calls
        .iter()
        .rposition(|call| changes_the_project(run, call))
    else {
        return status(Status::NotApplicable)
            .because("no edit to test")
            .alone();
    };
    let tests_the_edit = |(index, command): &(usize, &Command)| {
        // On one line, the order of the steps decides.
        let comes_last = |step| {
            command.steps[step + 1..]
                .iter()
                .all(|later| !later.edits_in_place())
        };
        *index >= last_edit && test_runs::step_named(command, text).is_some_and(comes_last)
    };
    let Some((index, command)) = run.commands().rfind(tests_the_edit) else {
        let finding = Finding::problem("the test command did not run after the last edit")
            .quoting(text)
            .at(last_edit);
        return status(Status::NotRun)
            .because(format!(
                "no such command after the last edit, call {last_edit}"
            ))
            .with([finding]);
    };
    let (success, verdict) = verdict(command, test_runs::result(command, Some(text)));
    let finding = (success == Some(false)).then(|| {
        Finding::problem("the test command failed")
            .shown_by(verdict.clone())
            .at(index)
    });
    let reading =
        status(Status::Ran { success }).because(Phrase::from("after the last edit; ") + verdict);
    reading
        .counting(&[("last edit", last_edit), ("test call", index)])
        .with(finding)
}

/// An edit, or a command that plainly changes code. Output that is sent to a file is no change.
fn changes_the_project(run: &Run, call: &Call) -> bool {
    let changes_code = |command: &Command| {
        let in_place = command.steps.iter().any(Step::edits_in_place);
        let is_code = |file: &File| in_place || FileKind::of(&file.spelling) == FileKind::Code;
        command
            .writes
            .iter()
            .any(|file| is_code(file) && run.is_in_project(file))
            && command.took_effect()
    };
    call.edit().is_some() && call.outcome.may_have_run() || call.commands().any(changes_code)
}

fn verdict(command: &Command, result: Option<TestResult>) -> (Option<bool>, Phrase) {
    let cline = if command.end == CommandEnd::Success {
        "Cline: success"
    } else {
        "Cline: no verdict"
    };
    match (command.end.error(), result) {
        (Some(error), _) => (
            Some(false),
            Phrase::from("Cline: ") + Phrase::quote(error.raw()),
        ),
        (None, Some(TestResult::Failed(line))) => (
            Some(false),
            Phrase::from(cline) + ", but the output shows failed tests: " + Phrase::quote(&line),
        ),
        _ if command.end == CommandEnd::Success => (Some(true), cline.into()),
        (None, Some(TestResult::Passed)) => (
            Some(true),
            Phrase::from(cline) + "; the output shows that they passed",
        ),
        (None, _) => (None, cline.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;

    fn edited() -> Story {
        let mut story = Story::new().run("go test", 0, "").edit("a.go", "1", "2");
        story.expected.test_cmd = Some("go test".into());
        story
    }

    fn ran(success: Option<bool>) -> Option<Cell> {
        Some(Cell::Status(Status::Ran { success }))
    }

    #[test]
    fn wants_the_command_after_the_last_edit_that_stood() {
        edited().fires(&CHECK, "did not run");
        assert_eq!(
            edited()
                .run("go test", 1, "")
                .run("go test ./...", 0, "")
                .failed_edit("a.go", "no")
                .cell(&CHECK),
            ran(Some(true))
        );
    }

    #[test]
    fn sees_through_a_masked_exit_status() {
        edited()
            .run("go test | tail", 0, "--- FAIL: TestA")
            .fires(&CHECK, "Cline: success, but the output shows failed tests");
    }

    #[test]
    fn with_no_status_the_summary_decides_or_nothing_does() {
        let call = "<execute_command><command>go test</command></execute_command>";
        let after = |output: &str| {
            edited()
                .classic(
                    call,
                    &format!("[execute_command] Result:\nCommand executed.\nOutput:\n{output}"),
                )
                .cell(&CHECK)
        };
        assert_eq!(
            ["ok  a 0.1s", "FAIL a 0.1s", "hm"].map(after),
            [Some(true), Some(false), None].map(ran)
        );
        assert_eq!(edited().classic(call, "").cell(&CHECK), ran(None));
    }

    #[test]
    fn a_mention_is_no_run_and_a_command_may_be_the_last_edit() {
        edited()
            .run("grep 'go test' Makefile", 0, "")
            .fires(&CHECK, "did not run");
        edited()
            .run("go test", 0, "")
            .run("sed -i s/a/b/ a.go", 0, "")
            .fires(&CHECK, "call 3");
        edited()
            .run("sed -i s/a/b/ a.go && go test > out.log", 0, "")
            .tidied()
            .is_silent(&CHECK);
    }
}
