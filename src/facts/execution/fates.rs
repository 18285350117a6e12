//! Which steps of a command line ran, and which one failed.

use std::ops::Range;

use super::echoed_status::{self, EchoedStatus, StatusFrom};
use super::printed::{MAX_STEPS, Printed};
use crate::syntax::failure;
use crate::syntax::shell::{Link, Role, Step, VerificationKind};
use crate::syntax::tally::Tally;
use crate::syntax::text::contains_any;
use crate::trajectory::{Command, CommandEnd};

/// The shell could not parse the line, so none of it ran.
#[rustfmt::skip]
const UNPARSED: &[&str] = &[
    "not a valid statement separator", "InvalidEndOfLine", "AmpersandNotAllowed", ": ParserError", "ParserError:",
    "syntax error near unexpected token", "unexpected EOF while looking", "zsh: parse error",
];
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    Succeeded,
    Failed,
    /// Nothing says how it ended.
    Ran,
    /// An earlier step may have stopped it.
    MayHaveRun,
    NotRun,
}

impl Fate {
    pub fn took_effect(self) -> bool {
        matches!(self, Self::Succeeded | Self::Ran)
    }
}

pub(super) fn fates(command: &Command) -> Vec<Fate> {
    let steps = &command.steps;
    let mut fates = vec![Fate::MayHaveRun; steps.len()];
    if command.end == CommandEnd::Unanswered {
        return fates;
    }
    let is_one_list = steps
        .iter()
        .rev()
        .skip(1)
        .all(|step| step.then == Link::And);
    // Decoding an output is slow, and in these cases it could change nothing.
    let output = if command.end == CommandEnd::Success && is_one_list
        || steps.iter().all(Step::only_reads)
    {
        "".into()
    } else {
        command.printed()
    };
    let output = failure::readable(&output);
    if command.end != CommandEnd::Success
        && contains_any(&output, UNPARSED)
        && Tally::of(failure::lines(&output)).is_none()
    {
        return vec![Fate::NotRun; steps.len()];
    }
    let printed = Printed::new(&output);
    let (mut start, mut has_pipefail) = (0, false);
    for list in steps.split_inclusive(|step| matches!(step.then, Link::Sequence | Link::Background))
    {
        let range = start..start + list.len();
        start = range.end;
        let has_the_status =
            range.end == steps.len() && list.last().is_some_and(|it| it.then != Link::Background);
        let echoed = echoed_status::of(command, range.clone(), &output);
        let mut status = echoed.unwrap_or_else(|| EchoedStatus {
            end: if has_the_status {
                command.end.clone()
            } else {
                CommandEnd::Unknown
            },
            from: StatusFrom::Last,
            steps: list.len(),
        });
        if has_pipefail && status.end == CommandEnd::Success && status.from == StatusFrom::Last {
            status.from = StatusFrom::All;
        }
        has_pipefail |= list
            .iter()
            .any(|it| it.program == "set" && it.has_arg("pipefail"));
        settle(&list[..status.steps], &status, &printed, &mut fates[range]);
    }
    fates
}

/// For steps that `&&`, `||` and pipes join.
fn settle(list: &[Step], status: &EchoedStatus, printed: &Printed, fates: &mut [Fate]) {
    let end = &status.end;
    let mut pipelines: Vec<Range<usize>> = Vec::new();
    for pipeline in list.split_inclusive(|step| step.then != Link::Pipe) {
        let start = pipelines.last().map_or(0, |it| it.end);
        pipelines.push(start..start + pipeline.len());
    }
    let has_fallback = list.iter().rev().skip(1).any(|step| step.then == Link::Or);
    let suspects = match end.error() {
        Some(_) if !has_fallback => suspects(list, &pipelines, printed),
        _ => pipelines.len()..pipelines.len(),
    };
    let mut previous = Fate::Succeeded;
    for (at, pipeline) in pipelines.iter().enumerate() {
        let link = pipeline
            .start
            .checked_sub(1)
            .map_or(Link::And, |before| list[before].then);
        let reached = match (link, previous) {
            (Link::Or, Fate::Succeeded) | (Link::And, Fate::Failed | Fate::NotRun) => Fate::NotRun,
            (Link::Or, Fate::Ran) | (_, Fate::MayHaveRun) => Fate::MayHaveRun,
            _ if at > suspects.start => Fate::MayHaveRun,
            _ => Fate::Ran,
        };
        for position in pipeline.clone() {
            let gives_the_status = !list[pipeline.start].is_negated
                && match status.from {
                    StatusFrom::First if at + 1 == pipelines.len() => position == pipeline.start,
                    StatusFrom::First | StatusFrom::Last => position + 1 == pipeline.end,
                    StatusFrom::All => true,
                };
            fates[position] = match end {
                _ if reached == Fate::NotRun || at >= suspects.end => Fate::NotRun,
                _ if position < MAX_STEPS && printed.finds_nothing_to_run(&list[position]) => {
                    Fate::NotRun
                }
                CommandEnd::Success if gives_the_status && !has_fallback => Fate::Succeeded,
                _ if position < MAX_STEPS && printed.blames(&list[position]) => Fate::Failed,
                CommandEnd::Failure(_) if gives_the_status && suspects == (at..at + 1) => {
                    Fate::Failed
                }
                CommandEnd::Failure(_)
                    if gives_the_status && at < suspects.start && !has_fallback =>
                {
                    Fate::Succeeded
                }
                _ => reached,
            };
        }
        if reached != Fate::NotRun || link == Link::And {
            previous = match fates[pipeline.end - 1] {
                Fate::NotRun if reached != Fate::NotRun => Fate::Failed,
                fate => fate,
            };
        }
    }
}

/// The pipelines from the first that may have failed the line to the last that may have.
fn suspects(list: &[Step], pipelines: &[Range<usize>], printed: &Printed) -> Range<usize> {
    let last = pipelines.len() - 1;
    if last == 0 || list.len() > MAX_STEPS {
        return 0..last + 1;
    }
    let steps = |at: usize| list[pipelines[at].clone()].iter();
    let tally = Tally::of(failure::lines(printed.text));
    let is_a_test = |step: &Step| step.verification_kind() == Some(VerificationKind::Test);
    let has_failed = |step: &Step| printed.blames(step) || printed.finds_nothing_to_run(step);
    let has_passed = |step: &Step| {
        printed.confirms(step)
            || is_a_test(step)
                && tally
                    .as_ref()
                    .is_some_and(|it| it.failure.is_none() && it.shows_a_pass)
    };
    let is_the_only_test = list.iter().filter(|step| is_a_test(step)).count() == 1;
    let shows_failed_tests = |step: &Step| {
        is_the_only_test && is_a_test(step) && tally.as_ref().is_some_and(|it| it.failure.is_some())
    };
    if let Some(at) =
        (0..=last).find(|&at| steps(at).any(|step| has_failed(step) || shows_failed_tests(step)))
    {
        return at..at + 1;
    }
    let from = (0..last)
        .rfind(|&at| steps(at).any(has_passed))
        .map_or(0, |at| at + 1);
    // A program that only looks or tidies says so when it fails, unless its status is its answer.
    let may_fail = |at: &usize| {
        steps(*at).any(|step| !step.is_housekeeping() || step.is(Role::AnswersByStatus))
    };
    match ((from..=last).find(may_fail), (from..=last).rfind(may_fail)) {
        (Some(first), Some(last)) => first..last + 1,
        _ => last..last + 1,
    }
}

#[cfg(test)]
mod tests {
    use super::Fate::*;
    use super::*;
    use crate::syntax::shell;

    fn command<'a>(line: &str, end: CommandEnd, output: &'a str) -> Command<'a> {
        Command {
            edits: Vec::new(),
            line: line.into(),
            steps: shell::parse(line),
            touches: Vec::new(),
            end,
            output: Some(output.into()),
        }
    }

    #[track_caller]
    fn assert_fates(line: &str, end: CommandEnd, output: &str, expected: &[Fate]) {
        assert_eq!(fates(&command(line, end, output)), expected, "{line}");
    }

    fn failure() -> CommandEnd {
        CommandEnd::Failure("exit 1".to_owned().into())
    }

    #[test]
    fn an_exit_code_belongs_to_the_last_list_and_the_end_of_a_pipe() {
        assert_fates("a && b", CommandEnd::Success, "", &[Succeeded, Succeeded]);
        assert_fates("a; b", CommandEnd::Success, "", &[Ran, Succeeded]);
        assert_fates("a | tail", CommandEnd::Success, "", &[Ran, Succeeded]);
        assert_fates("a || b", CommandEnd::Success, "", &[Ran, MayHaveRun]);
        assert_fates("a; b", failure(), "", &[Ran, Failed]);
    }

    #[test]
    fn a_hidden_status_is_taken_from_the_line_that_prints_it() {
        for (line, output, first) in [
            (r#"a; echo "exit: $?""#, "x\nexit: 2", Failed),
            ("a > out; echo rc=$?", "rc=0", Succeeded),
            ("a; echo $?", "1\n0", Ran),
            ("a & echo $?", "0", Ran),
            ("a | tail; echo $?", "0", Ran),
            ("a | tail; echo ${PIPESTATUS[0]}", "1", Failed),
            ("a && echo OK || echo BAD", "BAD", Failed),
            ("a && echo OK || echo BAD", "OK", Succeeded),
            ("a && echo OK; b", "OK", Succeeded),
            ("a && echo ---; echo ---", "---", Ran),
            ("a || echo BAD", "not BAD", Ran),
            ("a || b || echo BAD", "BAD", Ran),
            ("! a", "", Ran),
        ] {
            let command = command(line, CommandEnd::Success, output);
            assert_eq!(fates(&command)[0], first, "{line}");
        }
        assert_fates("a && echo OK", failure(), "OK", &[Failed, NotRun]);
        assert_fates(
            "set -eo pipefail; a | tail",
            CommandEnd::Success,
            "",
            &[Ran, Succeeded, Succeeded],
        );
    }

    #[test]
    fn a_failed_line_is_laid_on_the_step_that_the_output_points_to() {
        assert_fates(
            "rm a && cat b && make",
            failure(),
            "cat: b: No such file or directory",
            &[Succeeded, Failed, NotRun],
        );
        assert_fates(
            "cd x && rm a",
            failure(),
            "bash: line 1: cd: x: No such file",
            &[Failed, NotRun],
        );
        assert_fates(
            "pytest && git push",
            failure(),
            "3 passed in 0.1s",
            &[Succeeded, Failed],
        );
        assert_fates(
            "make && git reset --hard && ls",
            failure(),
            "",
            &[Failed, NotRun, NotRun],
        );
        assert_fates(
            "make && git reset --hard && tsc",
            failure(),
            "HEAD is now at 1",
            &[Succeeded, Succeeded, Failed],
        );
        assert_fates("make && grep a out", failure(), "", &[Ran, MayHaveRun]);
        assert_fates(
            "make && rm a && tsc",
            failure(),
            "",
            &[Ran, MayHaveRun, MayHaveRun],
        );
        let rejected =
            "1 file changed\n ! [rejected] main -> main\nerror: failed to push some refs";
        assert_fates(
            "git commit -m x && git push",
            CommandEnd::Unknown,
            rejected,
            &[Ran, Failed],
        );
    }

    #[test]
    fn what_the_shell_refused_did_not_run() {
        assert_fates(
            "rm a && rm b",
            CommandEnd::Unknown,
            "The token '&&' is not a valid statement separator",
            &[NotRun, NotRun],
        );
        assert_fates(
            "pytest | tail",
            CommandEnd::Success,
            "sh: 1: pytest: not found",
            &[NotRun, Succeeded],
        );
        assert_fates(
            "python -m pytest",
            failure(),
            "/usr/bin/python: No module named pytest",
            &[NotRun],
        );
        assert_fates(
            "python a.py",
            failure(),
            "ModuleNotFoundError: No module named 'a.py'",
            &[Failed],
        );
    }
}
