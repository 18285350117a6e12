use super::{Check, Expectation, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::privacy::Phrase;
use crate::trajectory::{Call, Outcome};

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
    let order = &run.expected.in_order;
    let first_use = |tool: &String| {
        let uses = |call: &Call| {
            call.tool == *tool && !matches!(call.outcome, Outcome::Denied | Outcome::Skipped)
        };
        run.log.calls.iter().position(uses)
    };
    let firsts: Vec<Option<usize>> = order.iter().map(first_use).collect();
    let too_early = |place: usize| {
        let call = firsts[place]?;
        let is_late = |&earlier: &usize| firsts[earlier].map_or(earlier == 0, |first| first > call);
        let skipped = (0..place).find(is_late)?;
        let tools =
            Phrase::name(&order[place]) + " came before any " + Phrase::name(&order[skipped]);
        Some(
            Finding::problem("tools were used out of order")
                .shown_by(tools)
                .at(call),
        )
    };
    // What Cline dropped may have held a first use.
    let places = (0..order.len()).filter(|_| !run.log.session.abridged);
    places.filter_map(too_early).collect()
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
