use super::{
    Assessment, Cell, ChangeOnDisk, Check, Expectation, Finding, Logs, Method, Objection, Reach,
    Reading, Run, Severity, Status,
};
use crate::facts::{Moment, Scope, Verification, VerificationResult};
use crate::privacy::Phrase;
use crate::syntax::file_kind;
use crate::syntax::shell::Step;
use crate::trajectory::{CommandEnd, Outcome};

pub static CHECK: Check = Check {
    name: "test_cmd",
    catches: "Your tests not run, or failing, at the end",
    logs: Logs::Expecting(Expectation::TestCommand),
    measures: "Whether the `--test-cmd` command really ran after the last change to code, by an edit, a command or a \
               sub-agent, and how the last such run ended. Its output outranks a recorded success.",
    limit: "It matches text, and sees what a script changes only in the workspace. Passing tests do not prove \
            the change right.",
    advice: "After your last edit, run the tests, read the result, and fix what fails before you finish.",
    fix: "have Cline run the tests, and mend what fails",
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
    let changed = last_change(run).max(last_change_on_disk(run, text));
    let runs_it = |it: &&Verification| {
        it.command()
            .is_some_and(|command| command.step_that_runs(text).is_some())
    };
    let tests = run
        .facts
        .verifications_in(changed.unwrap_or_default(), Moment::END)
        .iter()
        .rev()
        .filter(runs_it);
    let standing = &run.facts.standing;
    let mut failures = standing
        .failures
        .iter()
        .map(|it| &run.facts.verifications[it.at]);
    let whole = tests.clone().find(|it| it.scope != Some(Scope::Part));
    let last = tests
        .clone()
        .next()
        .map(|last| failures.find(runs_it).or(whole).unwrap_or(last));
    let Some(last_edit) = changed.map(|it| it.call) else {
        return status(Status::NotApplicable)
            .because("no edit to test")
            .alone();
    };
    let Some(test) = last else {
        let finding = Finding::problem("the test command did not run after the last edit")
            .quoting(text)
            .at(last_edit);
        return status(Status::NotRun)
            .because(format!(
                "no such command after the last edit, call {last_edit}"
            ))
            .with([finding]);
    };
    let (success, verdict) = verdict(test);
    let finding = (success == Some(false)).then(|| {
        Finding::problem("the test command failed")
            .shown_by(verdict.clone())
            .at(test.moment.call)
    });
    let reading =
        status(Status::Ran { success }).because(Phrase::from("after the last edit; ") + verdict);
    reading
        .counting(&[("last edit", last_edit), ("test call", test.moment.call)])
        .with(finding)
}

/// The last change that may bear on code, or else the last edit of anything. An edit with no result may have been saved.
fn last_change(run: &Run) -> Option<Moment> {
    let to_code = run.facts.last_possible_change(Moment::END);
    let last = to_code.or_else(|| run.facts.revisions.iter().rfind(|it| it.is_an_edit()));
    let unanswered = run
        .log
        .edits()
        .rfind(|(_, call, _)| call.outcome != Outcome::Ok && call.outcome.may_have_run());
    last.map(|it| it.moment)
        .max(unanswered.map(|(call, ..)| Moment::after(call)))
}

/// A change that only the disk shows came after all of its call, unless that call ends in the tests.
fn last_change_on_disk(run: &Run, test_cmd: &str) -> Option<Moment> {
    let is_source = |it: &&ChangeOnDisk| {
        file_kind::is_source(&it.spelling) && !run.log.is_scratch(&it.spelling)
    };
    let to_code = run.disk_changes.all().iter().filter(is_source);
    let ends_in_the_tests = |call: usize| {
        run.log.calls[call]
            .commands()
            .next_back()
            .is_some_and(|command| {
                command
                    .step_that_runs(test_cmd)
                    .is_some_and(|step| command.steps[step + 1..].iter().all(Step::only_reads))
            })
    };
    let has_no_trace = |it: &ChangeOnDisk| {
        let file = run.log.file_spelled(&it.spelling);
        let last = file.and_then(|file| run.facts.revisions_of(file).next_back());
        last.is_none_or(|last| {
            last.moment.call < it.call && run.log.calls[it.call].edit().is_none()
        })
    };
    let call = to_code
        .filter(|it| has_no_trace(it) && run.log.calls[it.call].may_have_changed_files())
        .map(|it| it.call)
        .max()?;
    Some(if ends_in_the_tests(call) {
        Moment::opening(call)
    } else {
        Moment::after(call)
    })
}

fn verdict(test: &Verification) -> (Option<bool>, Phrase) {
    let end = test.command().map_or(&CommandEnd::Unknown, |it| &it.end);
    let cline = Phrase::from(if *end == CommandEnd::Success {
        "Cline: success"
    } else {
        "Cline: no verdict"
    });
    match (end.error(), &test.verdict) {
        (_, VerificationResult::Passed) if test.scope == Some(Scope::Part) => {
            (None, cline + ", but only some of the tests ran")
        }
        (Some(_), VerificationResult::Passed) => (
            Some(true),
            "the tests passed, and a later step failed".into(),
        ),
        (Some(error), _) => (
            Some(false),
            Phrase::from("Cline: ") + Phrase::quote(error.raw()),
        ),
        (None, VerificationResult::Failed(failure)) => {
            let shown = if failure.summary.is_some() {
                ", but the output shows failed tests: "
            } else {
                ", but the output shows a failure: "
            };
            (
                Some(false),
                cline + shown + Phrase::quote(failure.evidence(test.failed)),
            )
        }
        (None, VerificationResult::Passed) if *end == CommandEnd::Success => (Some(true), cline),
        (None, VerificationResult::Passed) => {
            (Some(true), cline + "; the output shows that they passed")
        }
        (None, VerificationResult::NothingRan) => (None, cline + ", but no test ran"),
        (None, VerificationResult::Unclear) if *end == CommandEnd::Success => {
            (None, cline + ", but nothing shows that tests passed")
        }
        (None, VerificationResult::Unclear) => (None, cline),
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
            ["ok  \ta\t0.1s", "FAIL\ta\t0.1s", "hm"].map(after),
            [Some(true), Some(false), None].map(ran)
        );
        assert_eq!(edited().classic(call, "").cell(&CHECK), ran(None));
    }

    #[test]
    fn another_task_of_the_same_program_does_not_stand_in() {
        let status = |line| edited().run(line, 0, "").cell(&CHECK);
        assert_eq!(status("go test; go vet"), ran(None));
        assert_eq!(status("go test; make check"), ran(None));
        assert_eq!(
            status("go vet # go test"),
            Some(Cell::Status(Status::NotRun))
        );
    }

    #[test]
    fn a_command_that_brings_in_unnamed_files_calls_for_another_run() {
        let after = |line| edited().run("go test", 0, "").run(line, 0, "");
        for line in [
            "git checkout main",
            "tar -xf new.tar",
            "unzip -o a.zip",
            "ls | xargs sed -i s/a/b/",
        ] {
            after(line).fires(&CHECK, "did not run");
        }
        for line in [
            "git checkout -b fix",
            "tar -xf a.tar -C /tmp/a",
            "unzip -l a.zip",
            "ls | xargs sed -n 1p",
        ] {
            after(line).is_silent(&CHECK);
        }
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
