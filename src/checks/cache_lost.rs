use jiff::SignedDuration;

use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::trajectory::{Request, Usage};
use crate::words::dollars;

pub static CHECK: Check = Check {
    name: "cache_lost",
    catches: "The prompt cache lost in mid-run",
    logs: Logs::WithTokens,
    measures: "A long run read the prompt cache, and then five or more requests in a row read none of it. It is silent if \
               their cost shows that they stayed cheap.",
    limit: "The log does not show why: a changed rule, tool or setting, or the provider. With no cost, a provider that \
            only stopped reporting its cache looks the same.",
    advice: "Leave rules files and MCP settings alone in the middle of a long task, since each change voids the prompt cache.",
    fix: "start a new task after you change a rule, a tool or a setting",
    usual: Severity::Note,
    reach: Reach::Rules,
    objection: Objection::None,
    method: Method::Detector(detect),
};

const MIN_REQUESTS: usize = 5;
/// Below this, a context costs little either way.
const MIN_PROMPT_TOKENS: u64 = 20_000;
/// A provider's cache expires after about this long.
const CACHE_LIFE: SignedDuration = SignedDuration::from_mins(5);
/// Uncached input costs several times as much, so a smaller rise means that the cache still worked.
const MIN_PRICE_RISE: f64 = 1.5;

fn detect(run: &Run) -> Vec<Finding> {
    let requests: Vec<&Request> = run
        .log
        .requests
        .iter()
        .filter(|it| it.usage.cache_read_tokens.is_some() && it.usage.prompt_tokens() > Some(0))
        .collect();
    // Each model has a cache of its own.
    for of_one_model in requests.chunk_by(|a, b| a.model == b.model) {
        let stretches: Vec<&[&Request]> = of_one_model
            .chunk_by(|a, b| a.usage.reads_the_cache() == b.usage.reads_the_cache())
            .collect();
        for pair in stretches.windows(2) {
            if pair[0][0].usage.reads_the_cache()
                && let Some(finding) = loss(pair[0], pair[1])
            {
                return vec![finding];
            }
        }
    }
    Vec::new()
}

/// Whether the second request is long, and came while a cache of the first would have been alive.
fn should_be_cached(first: &Request, second: &Request) -> bool {
    let times = first.time.zip(second.time);
    second.usage.prompt_tokens() >= Some(MIN_PROMPT_TOKENS)
        && times.is_none_or(|(a, b)| b.duration_since(a) < CACHE_LIFE)
}

fn cost_per_token(usage: Usage) -> Option<f64> {
    Some(usage.cost? / usage.prompt_tokens()? as f64)
}

fn loss(cached: &[&Request], uncached: &[&Request]) -> Option<Finding> {
    let pairs = uncached.windows(2);
    let needless = 1 + pairs.filter(|it| should_be_cached(it[0], it[1])).count();
    let before: Usage = cached.iter().map(|it| it.usage).sum();
    let after: Usage = uncached.iter().map(|it| it.usage).sum();
    let stayed_cheap = cost_per_token(before)
        .zip(cost_per_token(after))
        .is_some_and(|(before, after)| after <= MIN_PRICE_RISE * before);
    if needless < MIN_REQUESTS || stayed_cheap {
        return None;
    }
    let cost = after
        .cost
        .map(|cost| format!(", and cost {}", dollars(cost)))
        .unwrap_or_default();
    let finding = Finding::note(format!(
        "{} requests in a row read nothing from the prompt cache{cost}",
        uncached.len()
    ));
    let mut calls = uncached.iter().flat_map(|request| request.calls.clone());
    Some(Finding {
        call: calls.next(),
        last_call: calls.next_back(),
        turn: Some(uncached[0].turn),
        ..finding
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::checks::story::Story;

    /// Three cached requests at a cent each, then these.
    fn then(misses: u64, cost: f64, minutes_apart: u64) -> Story {
        let request = |n: u64| {
            let (read, cost) = if n < 3 { (50_000, 0.01) } else { (0, cost) };
            let metrics = json!({"inputTokens": 60_000, "cacheReadTokens": read, "cost": cost});
            let call = json!([{"type": "tool_use", "name": "skills"}]);
            json!({"role": "assistant", "content": call, "metrics": metrics, "ts": 1_790_000_000_000 + n * minutes_apart * 60_000})
        };
        Story::new()
            .sdk((0..3 + misses).map(request).collect::<Value>())
            .tidied()
    }

    #[test]
    fn says_what_the_uncached_stretch_cost() {
        let words =
            "calls 3-8 6 requests in a row read nothing from the prompt cache, and cost $1.20";
        then(6, 0.2, 1).finds(&CHECK, Severity::Note, words);
    }

    #[test]
    fn is_silent_on_a_short_gap_on_pauses_and_on_a_gap_in_reporting() {
        for story in [then(4, 0.2, 1), then(6, 0.2, 30), then(6, 0.011, 1)] {
            story.is_silent(&CHECK);
        }
    }
}
