use super::{Check, Expectation, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::privacy::Phrase;
use crate::trajectory::Outcome;

const INSTRUCTION: &str = "Do not call it again; do the work without it, or say that you cannot.";

pub static CHECK: Check = Check {
    name: "forbidden_tool",
    catches: "A call of a forbidden tool",
    logs: Logs::Expecting(Expectation::Forbidden),
    measures: "A call of a tool that `forbidden` or `--forbidden` names. A call that was refused does not count.",
    limit: "It compares names only: the extension's tools have other names than the CLI's, and a command may \
            do what the tool would have done.",
    advice: "Call no tool that the project's policy, .clinescope.toml, forbids.",
    fix: "look at what the call did, or allow the tool in .clinescope.toml",
    usual: Severity::Problem,
    reach: Reach::MidRun(INSTRUCTION),
    objection: Objection::Always(INSTRUCTION),
    method: Method::Detector(detect),
};

fn detect(run: &Run) -> Vec<Finding> {
    let calls = run.log.calls.iter().enumerate();
    calls
        .filter(|(_, call)| run.expected.forbidden.contains(&*call.tool))
        .filter(|(_, call)| {
            !matches!(
                call.outcome,
                Outcome::Denied | Outcome::Skipped | Outcome::NotStarted
            )
        })
        .map(|(index, call)| {
            let finding = Finding::problem("a call used a forbidden tool");
            finding.shown_by(Phrase::name(&call.tool)).at(index)
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;

    fn forbidding_edits(mut story: Story) -> Story {
        story.expected.forbidden = ["editor", "replace_in_file"].map(String::from).into();
        story
    }

    #[test]
    fn a_call_counts_even_if_it_failed_but_not_if_it_was_refused() {
        let story = || Story::new().read("a.py", "x");
        forbidding_edits(story().miss("a.py", "y", "z")).fires(&CHECK, "call 1");
        forbidding_edits(story().denied_edit("a.py")).is_silent(&CHECK);
    }
}
