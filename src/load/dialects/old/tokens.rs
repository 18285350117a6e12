//! Tokens and cost as the extension counts them, which differs by provider.

use crate::load::builder::cost;
use crate::syntax::json::Object;
use crate::trajectory::Usage;

/// The providers whose input count includes the cached tokens.
#[rustfmt::skip]
const INCLUSIVE: &[&str] = &[
    "openai", "openai-codex", "litellm", "lmstudio", "xai", "qwen", "zai", "fireworks", "doubao", "requesty", "oca",
    "hicap",
];

/// The figures of a request, or of a task in the list of tasks.
pub fn usage(figures: &Object, cost_key: &str, provider: Option<&str>) -> Usage {
    let usage = Usage {
        input_tokens: figures.scalar("tokensIn"),
        cache_tokens: None,
        cache_read_tokens: figures.scalar("cacheReads"),
        cache_write_tokens: figures.scalar("cacheWrites"),
        output_tokens: figures.scalar("tokensOut"),
        cost: cost(figures.scalar(cost_key)),
    };
    let cache_tokens = cached_apart(
        provider,
        usage.input_tokens,
        usage.cache_read_tokens,
        usage.through_cache(),
    );
    Usage {
        cache_tokens,
        ..usage
    }
}

/// How many of the `cached` tokens the `input` count leaves out. One that is below the `read` ones holds none.
fn cached_apart(
    provider: Option<&str>,
    input: Option<u64>,
    read: Option<u64>,
    cached: Option<u64>,
) -> Option<u64> {
    let are_included = provider.is_some_and(|name| INCLUSIVE.contains(&name)) && input >= read;
    cached.map(|cached| if are_included { 0 } else { cached })
}

/// The figures that later versions keep with a reply.
pub fn of_a_reply(metrics: &Object, provider: Option<String>) -> Usage {
    let tokens = metrics.object("tokens");
    let (input_tokens, cached) = (tokens.scalar("prompt"), tokens.scalar("cached"));
    Usage {
        input_tokens,
        // Reads and writes are not told apart here.
        cache_tokens: cached_apart(provider.as_deref(), input_tokens, cached, cached),
        output_tokens: tokens.scalar("completion"),
        cost: cost(metrics.scalar("cost")),
        ..Usage::default()
    }
}
