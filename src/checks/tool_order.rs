use super::{Check, Expectation, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::privacy::Phrase;
use crate::trajectory::Outcome;

pub static CHECK: Check = Check {
    name: "tool_order",
    catches: "Tools first used out of order",
    logs: Logs::Expecting(Expectation::Order),
    measures: "The first uses of the tools that `in_order` or `--in-order` names came in another order. The first \
               tool named must come before the others; any other may be left out.",
    limit: "It compares names only, and does not ask whether the calls were about the same file.",
    advice: "Use the tools in the order that the project's policy, .clinescope.toml, gives.",
    fix: "check that the steps that were skipped still get done",
    usual: Severity::Problem,
    reach: Reach::Report,
    objection: Objection::None,
    method: Method::Detector(detect),
};

fn detect(run: &Run) -> Vec<Finding> {
    // What Cline dropped may have held a first use.
    if run.log.session.abridged {
        return Vec::new();
    }
    let order = &run.expected.in_order;
    let firsts: Vec<Option<usize>> = order.iter().map(|tool| first_use(run, tool)).collect();
    let mut findings = Vec::new();
    for (place, first) in firsts.iter().enumerate() {
        if let Some(call) = *first
            && let Some(skipped) =
                (0..place).find(|&it| firsts[it].map_or(it == 0, |first| first > call))
        {
            let tools =
                Phrase::name(&order[place]) + " came before any " + Phrase::name(&order[skipped]);
            let finding = Finding::problem("tools were used out of order");
            findings.push(finding.shown_by(tools).at(call));
        }
    }
    findings
}

fn first_use(run: &Run, tool: &str) -> Option<usize> {
    run.log.calls.iter().position(|call| {
        call.tool == tool
            && !matches!(
                call.outcome,
                Outcome::Denied | Outcome::Skipped | Outcome::NotStarted
            )
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;

    fn ordered(tools: &[&str]) -> Story {
        let call = |tool| serde_json::json!({"role": "assistant", "content": [{"type": "tool_use", "name": tool}]});
        let mut story = Story::new().sdk(tools.iter().map(call).collect());
        story.expected.in_order = ["a", "b", "c"].map(String::from).into();
        story
    }

    #[test]
    fn only_first_uses_count_and_only_the_first_tool_is_needed() {
        ordered(&["a", "b", "a", "c", "b"]).is_silent(&CHECK);
        ordered(&["a", "c"]).is_silent(&CHECK);
        ordered(&["a", "c", "b"]).fires(&CHECK, "c came before any b");
        ordered(&["b"]).fires(&CHECK, "b came before any a");
    }
}
