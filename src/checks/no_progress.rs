use std::collections::HashMap;

use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::syntax::shell::Step;
use crate::syntax::text::tail;
use crate::syntax::{failure, test_run};
use crate::trajectory::{Command, CommandEnd};
use crate::words::dollars;

pub static CHECK: Check = Check {
    name: "no_progress",
    catches: "Fix after fix, with the same failure",
    logs: Logs::All,
    measures: "Five or more runs of one test, build or script, with edits between, ended in the same failure. It says what \
               that stretch cost.",
    limit: "It compares the first error and the number of failed tests, so progress behind an unchanged error is not seen.",
    advice: "If two fixes leave the same error, stop editing and find its cause first, or say that you are stuck.",
    usual: Severity::Note,
    reach: Reach::Rules,
    objection: Objection::None,
    method: Method::Detector(detect),
};

const MIN_RUNS: usize = 5;
/// With more calls between two runs, the agent was at other work.
const MAX_GAP: usize = 15;
/// Where there is no exit code, an error counts only in this much of the end of the output.
const ENDING_CHARS: usize = 800;

/// Runs of one program that keep failing alike.
struct Streak {
    failure: Failure,
    first: usize,
    last: usize,
    runs: usize,
}

struct Failure {
    line: String,
    /// Equal for failures that are the same.
    gist: String,
}

fn detect(run: &Run) -> Vec<Finding> {
    let mut streaks: HashMap<(&str, &str), Streak> = HashMap::new();
    let (mut ended, mut last_edit) = (Vec::new(), None);
    for (index, call) in run.calls.iter().enumerate() {
        last_edit = call.accepted_edit().map(|_| index).or(last_edit);
        for command in call.commands().filter(|command| command.output.is_some()) {
            let Some(step) = command.steps.iter().rfind(|step| exercises_code(step)) else {
                continue;
            };
            let program = (
                step.program.as_str(),
                step.operands().next().unwrap_or_default(),
            );
            match (failure(command), streaks.get_mut(&program)) {
                (Some(failure), Some(streak))
                    if failure.gist == streak.failure.gist && index <= streak.last + MAX_GAP =>
                {
                    streak.runs += usize::from(last_edit > Some(streak.last));
                    streak.last = index;
                }
                (Some(failure), _) => {
                    ended.extend(streaks.insert(
                        program,
                        Streak {
                            failure,
                            first: index,
                            last: index,
                            runs: 1,
                        },
                    ));
                }
                (None, _) => ended.extend(streaks.remove(&program)),
            }
            ended.pop_if(|streak| streak.runs < MIN_RUNS);
        }
    }
    ended.extend(
        streaks
            .into_values()
            .filter(|streak| streak.runs >= MIN_RUNS),
    );
    ended.sort_by_key(|streak| (streak.first, streak.last));
    ended.iter().map(|streak| finding(run, streak)).collect()
}

fn exercises_code(step: &Step) -> bool {
    step.may_try_the_code() && !step.shows_the_past() && !matches!(&*step.program, "curl" | "wget")
}

fn failure(command: &Command) -> Option<Failure> {
    let output = command.output.as_ref()?.read();
    let has_failed = command.end.error().is_some();
    let error = failure::error_line(if has_failed {
        &output
    } else {
        tail(&output, ENDING_CHARS)
    });
    let may_have_failed = error.is_some() || has_failed || output.contains("ail");
    let summary = may_have_failed.then(|| test_run::summary(&output))?;
    // A program may print errors and still do its job.
    if summary.failure.is_none() && (command.end == CommandEnd::Success || summary.some_passed) {
        return None;
    }
    // Whole numbers in a summary are counts. The others are times.
    let words = summary
        .failure
        .iter()
        .flat_map(|line| line.split([' ', ',']));
    let counts: Vec<&str> = words.filter(|word| word.parse::<u32>().is_ok()).collect();
    let gist = format!(
        "{} {counts:?}",
        failure::without_numbers(error.as_deref().unwrap_or_default())
    );
    Some(Failure {
        line: error.or(summary.failure.clone())?,
        gist,
    })
}

fn finding(run: &Run, streak: &Streak) -> Finding {
    let cost = run
        .cost_between(streak.first + 1, streak.last)
        .filter(|&cost| cost > 0.0);
    let cost = cost
        .map(|cost| format!(", at a cost of {}", dollars(cost)))
        .unwrap_or_default();
    let what = format!(
        "{} runs with edits between ended in the same failure{cost}",
        streak.runs
    );
    Finding::note(what)
        .quoting(&streak.failure.line)
        .at(streak.first)
        .through(streak.last)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;

    fn tried(times: usize, output: impl Fn(usize) -> String) -> Story {
        let again = |story: Story, n: usize| {
            story
                .edit("a.py", "x", &n.to_string())
                .run("pytest", 1, &output(n))
                .tidied()
        };
        (0..times).fold(Story::new(), again)
    }

    #[test]
    fn fires_on_the_fifth_like_failure() {
        let same = |n| format!("KeyError: 'rate'\n1 failed in 0.{n}s");
        let words =
            "calls 1-25 5 runs with edits between ended in the same failure: 'KeyError: 'rate''";
        tried(5, same).finds(&CHECK, Severity::Note, words);
        tried(4, same).is_silent(&CHECK);
    }

    #[test]
    fn is_silent_while_the_failure_changes() {
        tried(6, |n| format!("KeyError: 'rate'\n{} failed in 1s", 9 - n)).is_silent(&CHECK);
        tried(6, |n| format!("KeyError: '{}'", "a".repeat(n))).is_silent(&CHECK);
    }
}
