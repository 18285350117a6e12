use super::{Check, Expectation, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::words::{count, dollars};

pub static CHECK: Check = Check {
    name: "over_budget",
    catches: "Too many calls, or too much cost",
    logs: Logs::Expecting(Expectation::Budget),
    measures: "The run made more calls than `max_calls` or `--max-calls`, or cost more dollars than `max_cost` or \
               `--max-cost`. The cost includes that of sub-agents; the calls do not.",
    limit: "The cost is Cline's own estimate. Where a log records none, a limit on it is not verified.",
    advice: "Plan before you act, read only what the task needs, and stop when it is done.",
    fix: "see where it went, with `clinescope cost`",
    usual: Severity::Problem,
    reach: Reach::Report,
    objection: Objection::None,
    method: Method::Detector(|run| [calls(run), cost(run)].into_iter().flatten().collect()),
};

/// Sums of decimal fractions are not exact.
const SLACK: f64 = 1e-9;

fn calls(run: &Run) -> Option<Finding> {
    let limit = run
        .expected
        .max_calls
        .filter(|&limit| run.log.calls.len() > limit)?;
    let made = count(run.log.calls.len(), "call");
    Some(Finding::problem(format!("the run made {made}, past the limit of {limit}")).at(limit))
}

fn cost(run: &Run) -> Option<Finding> {
    let limit = run.expected.max_cost?;
    let total = run
        .log
        .session
        .usage
        .cost
        .filter(|&total| total > limit + SLACK)?;
    let mut spent = 0.0;
    let crossing = run.log.requests.iter().find(|request| {
        spent += request.usage.cost.unwrap_or(0.0);
        spent > limit + SLACK
    });
    let what = format!(
        "the run cost {}, past the limit of {}",
        dollars(total),
        dollars(limit)
    );
    Some(Finding {
        call: crossing.and_then(|request| request.calls.clone().next()),
        ..Finding::problem(what)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;

    fn limited(max_calls: usize, max_cost: f64) -> Story {
        let call = serde_json::json!([{"type": "tool_use", "name": "skills"}]);
        let reply =
            serde_json::json!({"role": "assistant", "content": call, "metrics": {"cost": 0.1}});
        let mut story = Story::new().sdk(vec![reply; 3].into());
        (story.expected.max_calls, story.expected.max_cost) = (Some(max_calls), Some(max_cost));
        story
    }

    #[test]
    fn a_limit_may_be_reached_but_not_passed() {
        limited(3, 0.3).is_silent(&CHECK);
        limited(2, 0.3).fires(&CHECK, "call 2 the run made 3 calls, past the limit of 2");
        limited(3, 0.15).fires(&CHECK, "call 1 the run cost $0.30, past the limit of $0.15");
    }
}
