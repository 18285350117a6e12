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
/// Uncached input costs several times as much, so less of a rise is none.
const DEARER: f64 = 1.5;

fn detect(run: &Run) -> Vec<Finding> {
    let reads_cache = |request: &Request| request.usage.reads_the_cache();
    let is_counted = |request: &&Request| {
        request.usage.cache_read_tokens.is_some() && request.usage.prompt_tokens() > Some(0)
    };
    let requests: Vec<&Request> = run.log.requests.iter().filter(is_counted).collect();
    let stretches: Vec<&[&Request]> = requests
        .chunk_by(|a, b| reads_cache(a) == reads_cache(b) && a.model == b.model)
        .collect();
    let losses = stretches
        .windows(2)
        .filter(|pair| reads_cache(pair[0][0]) && pair[0][0].model == pair[1][0].model);
    losses
        .filter_map(|pair| loss(pair[0], pair[1]))
        .take(1)
        .collect()
}

fn loss(cached: &[&Request], uncached: &[&Request]) -> Option<Finding> {
    let follows_soon = |pair: &&[&Request]| {
        pair[0]
            .time
            .zip(pair[1].time)
            .is_none_or(|(a, b)| b.duration_since(a) < CACHE_LIFE)
    };
    let is_long = |pair: &&[&Request]| pair[1].usage.prompt_tokens() >= Some(MIN_PROMPT_TOKENS);
    let needless = uncached
        .windows(2)
        .filter(follows_soon)
        .filter(is_long)
        .count()
        + 1;
    let sum =
        |requests: &[&Request]| -> Usage { requests.iter().map(|request| request.usage).sum() };
    let rate = |usage: Usage| Some(usage.cost? / usage.prompt_tokens()? as f64);
    let (before, after) = (sum(cached), sum(uncached));
    let stayed_cheap = rate(before)
        .zip(rate(after))
        .is_some_and(|(before, after)| after <= DEARER * before);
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
