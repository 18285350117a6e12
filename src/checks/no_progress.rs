use indexmap::IndexMap;

use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::facts::{Moment, ReportedBy, Verification, VerificationResult};
use crate::privacy::Phrase;
use crate::speech::Complaint;
use crate::syntax::failure::{closes_a_failed_job, without_numbers};
use crate::syntax::shell::VerificationKind;
use crate::syntax::text::contains_any;

pub static CHECK: Check = Check {
    name: "no_progress",
    catches: "Fix after fix, with the same failure",
    logs: Logs::All,
    measures: "One failure showed three times or more, with changes between: in a test, a build or a run, in the \
               editor, or in what the user reported. It says how that ended, and what the stretch \
               cost.",
    limit: "It compares the last error and the number of failed tests, so progress behind an unchanged error is not \
               seen.",
    advice: "If two fixes leave the same error, stop editing and find its cause first, or say that you are stuck.",
    fix: "stop it, and give it the cause or a smaller step",
    usual: Severity::Note,
    reach: Reach::Rules,
    objection: Objection::None,
    method: Method::Detector(detect),
};

const MIN_TIMES: usize = 3;
/// With more calls between two showings, the agent was at other work.
const MAX_GAP: usize = 15;

/// One failure that keeps showing.
struct Streak {
    /// What showed it, in the plural.
    noun: &'static str,
    evidence: String,
    first: Moment,
    last: Moment,
    times: usize,
}

/// The streaks that are open, by what tells their failure from another.
#[derive(Default)]
struct Streaks {
    /// In the order of the log, so that of several that run side by side the first is told.
    open: IndexMap<(String, Option<u32>), Streak>,
    ended: Vec<Streak>,
}

fn detect(run: &Run) -> Vec<Finding> {
    let mut streaks: Vec<Streak> = [in_verifications(run), in_complaints(run)]
        .into_iter()
        .flat_map(Streaks::long_enough)
        .collect();
    streaks.sort_by_key(|it| (it.first, it.last));
    // One failure may show in several ways at once.
    streaks.dedup_by(|later, earlier| later.first <= earlier.last);
    streaks.iter().map(|streak| finding(run, streak)).collect()
}

fn in_verifications(run: &Run) -> Streaks {
    let mut streaks = Streaks::default();
    for verification in &run.facts.verifications {
        match (verification.signature(), verification.failure()) {
            _ if verification.is_the_editors() => {
                for (file, message) in errors_in_the_edited_file(run, verification) {
                    streaks.see(
                        run,
                        (format!("{file}: {}", without_numbers(message)), None),
                        verification.moment,
                        noun(verification),
                        message,
                    );
                }
            }
            // Such a line, like a traceback's header, is the same whatever went wrong.
            (Some((_, None)), Some(failure))
                if failure.error.as_deref().is_some_and(closes_a_failed_job) => {}
            (Some(signature), Some(failure)) => streaks.see(
                run,
                signature,
                verification.moment,
                noun(verification),
                failure
                    .error
                    .as_ref()
                    .or(failure.summary.as_ref())
                    .map_or("", |it| it),
            ),
            _ if verification.verdict == VerificationResult::Passed
                && verification.kind == VerificationKind::Test =>
            {
                streaks.end_all()
            }
            _ => {}
        }
    }
    streaks
}

/// The editor also lists the errors of files that the agent has not yet come to.
fn errors_in_the_edited_file<'a>(
    run: &Run,
    verification: &Verification<'a>,
) -> Vec<(&'a str, &'a str)> {
    let ReportedBy::Editor(errors) = verification.source else {
        return Vec::new();
    };
    let saves = run.facts.saves_in(verification.moment, verification.moment);
    let own = errors
        .iter()
        .filter(|error| saves.iter().all(|save| save.file().id == error.file.id));
    // A missing set-up, or a file that is yet to be written, causes these.
    let own = own.filter(|error| {
        !contains_any(
            error.message.raw(),
            &[
                "Cannot find module",
                "could not be resolved",
                "Unable to import",
            ],
        )
    });
    own.map(|error| (&*error.file.spelling, error.message.raw()))
        .collect()
}

fn noun(verification: &Verification) -> &'static str {
    match verification.source {
        ReportedBy::Editor(_) => "reports of the editor's",
        ReportedBy::User => "reports of the user's",
        ReportedBy::Command(..) | ReportedBy::Watcher(_) | ReportedBy::Browser => "runs",
    }
}

/// Attempts in a row that each drew a complaint. One must say that the fault is the same.
fn in_complaints(run: &Run) -> Streaks {
    let worked: Vec<usize> = (1..run.log.turns.len())
        .filter(|&turn| {
            run.log.turns[turn - 1]
                .calls
                .clone()
                .any(|call| run.log.calls[call].accepted_edit().is_some())
        })
        .collect();
    let in_a_row = worked
        .split(|&turn| run.said.complaint(turn).is_none())
        .filter_map(|turns| {
            let insistent = turns
                .iter()
                .find(|&&turn| run.said.complaint(turn) == Some(Complaint::Insistence))?;
            let moment = |turn: usize| Moment::after(run.log.turns[turn].calls.start - 1);
            Some(Streak {
                noun: "reports of the user's",
                evidence: run.log.turns[*insistent].words().to_owned(),
                first: moment(turns[0]),
                last: moment(*turns.last()?),
                times: turns.len(),
            })
        });
    Streaks {
        ended: in_a_row.collect(),
        ..Streaks::default()
    }
}

impl Streaks {
    fn see(
        &mut self,
        run: &Run,
        signature: (String, Option<u32>),
        moment: Moment,
        noun: &'static str,
        evidence: &str,
    ) {
        match self.open.get_mut(&signature) {
            Some(streak) if moment.call <= streak.last.call + MAX_GAP => {
                streak.times += usize::from(
                    run.facts
                        .last_change_to_code(moment)
                        .is_some_and(|it| it.moment > streak.last),
                );
                streak.last = moment;
            }
            _ => {
                let fresh = Streak {
                    noun,
                    evidence: evidence.to_owned(),
                    first: moment,
                    last: moment,
                    times: 1,
                };
                self.ended.extend(self.open.insert(signature, fresh));
            }
        }
    }

    fn end_all(&mut self) {
        self.ended.extend(self.open.drain(..).map(|(_, it)| it));
    }

    fn long_enough(self) -> impl Iterator<Item = Streak> {
        self.ended
            .into_iter()
            .chain(self.open.into_values())
            .filter(|it| it.times >= MIN_TIMES)
    }
}

fn finding(run: &Run, streak: &Streak) -> Finding {
    let [first, last] = [streak.first, streak.last].map(|it| it.latest_call().unwrap_or(0));
    let next = run
        .facts
        .verifications_in(streak.last, Moment::END)
        .iter()
        .take(MAX_GAP)
        .find(|it| {
            it.moment > streak.last
                && !it.is_the_editors()
                && it.verdict != VerificationResult::Unclear
        });
    let sequel = match next.map(|it| (&it.verdict, it.call())) {
        Some((VerificationResult::Passed, Some(call))) => format!("; call {call} then passed"),
        Some((VerificationResult::Failed(_), Some(call))) => {
            format!("; call {call} then failed in another way")
        }
        _ => String::new(),
    };
    let what = format!(
        "{} {} with edits between ended in the same failure",
        streak.times, streak.noun
    );
    Finding::note(what)
        .shown_by(Phrase::quote(&streak.evidence) + sequel)
        .at(first)
        .through(last)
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
    fn fires_on_the_third_like_failure() {
        let same = |n| format!("KeyError: 'rate'\n1 failed in 0.{n}s");
        let words =
            "calls 1-25 5 runs with edits between ended in the same failure: 'KeyError: 'rate''";
        tried(5, same).finds(&CHECK, Severity::Note, words);
        tried(2, same).is_silent(&CHECK);
    }

    #[test]
    fn of_errors_that_last_equally_long_it_quotes_the_first() {
        let errors: String = ('a'..='z')
            .rev()
            .map(|name| format!("\n- [ts Error] Line 1: No name {name}."))
            .collect();
        let again = |story: Story, n: usize| {
            story.classic(
                &format!(
                    "<write_to_file><path>a.ts</path><content>f({n})</content></write_to_file>"
                ),
                &format!(
                    "[write_to_file] Result:\nThe content was successfully saved to a.ts.\n\n\
                     New problems detected after saving the file:\na.ts{errors}"
                ),
            )
        };
        (0..3)
            .fold(Story::new(), again)
            .finds(&CHECK, Severity::Note, "'No name z.'");
    }

    #[test]
    fn is_silent_while_the_failure_changes() {
        tried(6, |n| format!("KeyError: 'rate'\n{} failed in 1s", 9 - n)).is_silent(&CHECK);
        tried(6, |n| format!("KeyError: '{}'", "a".repeat(n))).is_silent(&CHECK);
    }

    #[test]
    fn hears_the_same_fault_in_the_users_reports() {
        let again = |story: Story, n: usize| {
            story
                .edit("a.js", "x", &n.to_string())
                .finish("Fixed.")
                .user("It still doesn't work.")
        };
        (0..3)
            .fold(Story::new(), again)
            .finds(&CHECK, Severity::Note, "3 reports of the user's");
        (0..2).fold(Story::new(), again).is_silent(&CHECK);
    }

    #[test]
    fn a_line_that_any_failure_prints_does_not_make_two_the_same() {
        for (line, output) in [
            (
                "python3 a.py",
                "Traceback (most recent call last):\n  File \"a.py\", line 1",
            ),
            ("npm run build", "npm ERR! code 1"),
            ("./gradlew build", "BUILD FAILED in 3s"),
            ("make", "make: *** [all] Error 2"),
            ("cargo build", "error: could not compile `a`"),
        ] {
            let again = |story: Story, n: usize| {
                story.edit("a.py", "x", &n.to_string()).run(line, 1, output)
            };
            (0..4).fold(Story::new(), again).is_silent(&CHECK);
        }
    }
}
