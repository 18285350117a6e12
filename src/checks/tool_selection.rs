use super::evidence::expectation;
use super::{
    Assessment, Cell, Check, Expectation, Logs, Method, Objection, Reach, Reading, Run, Severity,
};

pub static CHECK: Check = Check {
    name: "tool_selection",
    catches: "An expected tool never called",
    logs: Logs::Expecting(Expectation::Tools),
    measures: "The share of the `--expected` tool names that the run called.",
    limit: "It compares names only: a call that failed counts, and another tool may have done the job.",
    advice: "Do the work by calling the tools, and do not finish until you have used each one that the task needs.",
    fix: "check that the work was done, or name other tools with --expected",
    usual: Severity::Problem,
    reach: Reach::Report,
    objection: Objection::None,
    method: Method::Score(assess),
};

fn assess(run: &Run) -> Assessment {
    let expected = &run.expected.tools;
    if expected.is_empty() {
        return Reading::new(Cell::NotAsked)
            .because("name tools with --expected to score this")
            .alone();
    }
    let missing = expected
        .iter()
        .filter(|&name| run.log.calls.iter().all(|call| call.tool != *name));
    let missing: Vec<String> = missing.cloned().collect();
    expectation::assess(expected.len(), &missing, "expected tools were never called")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;

    #[test]
    fn scores_the_share_that_was_called_even_in_vain() {
        let mut story = Story::new().patch("*** Delete File: a", Err("no"));
        assert_eq!(story.cell(&CHECK), Some(Cell::NotAsked));
        story.expected.tools = ["apply_patch", "skills"].map(String::from).into();
        assert_eq!(story.cell(&CHECK), Some(Cell::Share(0.5)));
        story.fires(&CHECK, "never called: skills");
    }
}
