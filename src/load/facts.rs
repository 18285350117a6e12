//! Small facts that are read the same way wherever they turn up.

use jiff::Timestamp;

use crate::syntax::json::{Json, Object};
use crate::syntax::pattern;
use crate::trajectory::{Ending, Usage};
use crate::words::head;

const TITLE_CHARS: usize = 200;

pub fn usage(metrics: Json) -> Usage {
    let metrics = metrics.object();
    let tokens = metrics.object("tokens");
    Usage {
        input_tokens: metrics.scalar("inputTokens").or(tokens.scalar("prompt")),
        output_tokens: metrics
            .scalar("outputTokens")
            .or(tokens.scalar("completion")),
        cost: metrics.scalar("cost"),
        ..Usage::default()
    }
}

pub fn provider_error(message: &str) -> Ending {
    if message.contains("maximum output token limit") {
        return Ending::OutputLimit;
    }
    // Gateways answer with whole HTML pages.
    let text =
        pattern!(r"(?s)<head>.*?</head>|<[!/a-zA-Z][^<>]*>").replace_all(head(message, 4000), " ");
    Ending::ProviderError(on_one_line(&text))
}

/// The opening words of a task, on one line.
pub fn title(task: &str) -> Option<String> {
    Some(on_one_line(head(task.trim_start(), TITLE_CHARS))).filter(|title| !title.is_empty())
}

fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Cline's ids start with the time in milliseconds.
pub fn time_in_id(id: &str) -> Option<Timestamp> {
    timestamp(
        id.split('_')
            .next()
            .filter(|digits| digits.len() == 13)?
            .parse()
            .ok()?,
    )
}

/// Only a time that a Cline run can have had, which keeps calendar sums on it in range.
pub fn timestamp(ms: i64) -> Option<Timestamp> {
    Timestamp::from_millisecond(ms)
        .ok()
        .filter(|_| (1_000_000_000_000..10_000_000_000_000).contains(&ms))
}

pub fn workspace_in_prompt(header: &Object) -> Option<String> {
    let prompt = header.get("system_prompt")?.text()?;
    let (_, rest) = prompt
        .split_once("<env>")?
        .1
        .split_once("Working Directory: ")?;
    Some(rest.lines().next()?.trim().to_owned())
}

pub fn first_line(error: &str) -> String {
    head(error.trim_start().lines().next().unwrap_or_default(), 500).to_owned()
}
