//! From a provider's error to the reason for which the run stopped.

use crate::syntax::json::Object;
use crate::syntax::text::{head, on_one_line};
use crate::syntax::{pattern, prose};
use crate::trajectory::{Ending, Stop, StopReason};

/// The first that fits counts: an empty balance often comes with the status of a rate limit.
#[rustfmt::skip]
const SIGNS: [(StopReason, &[&str], &[&str]); 5] = [
    (StopReason::OutputLimit, &[], &["maximum output token limit"]),
    (StopReason::ContextOverflow, &["413"], &[
        "context window", "context length", "context_length", "context limit", "context size", "maximum context",
        "prompt is too long", "input is too long", "input token count", "reduce the length", "request_too_large",
    ]),
    (StopReason::Billing, &["402"], &[
        "credit", "balance", "insufficient_quota", "insufficient funds", "payment required", "billing",
        "spend limit", "spending limit",
    ]),
    (StopReason::RateLimit, &["429"], &["rate limit", "rate_limit", "too many requests", "resource_exhausted", "quota"]),
    (StopReason::SignIn, &["401"], &[
        "unauthorized", "unauthenticated", "authentication", "sign in", "log in", "api key", "api_key", "api-key",
        "expired token", "token expired", "token has expired", "oauth token", "/login", "credentials",
    ]),
];

pub fn provider_error(error: &str) -> Ending {
    // Gateways answer with whole HTML pages.
    let markup = pattern!(r"(?s)<head>.*?</head>|<[!/a-zA-Z][^<>]*>");
    let text = on_one_line(&markup.replace_all(head(error, 4000), " "));
    let status =
        pattern!(r#"(?i)(?:^|\b(?:code|status|http|error)\W{1,4})([45]\d\d)\b"#).captures(&text);
    let fits = |(_, statuses, words): &&(_, &[&str], &[&str])| {
        status
            .as_ref()
            .is_some_and(|status| statuses.contains(&&status[1]))
            || prose::mentions_any(&text, words)
    };
    let reason = SIGNS
        .iter()
        .find(fits)
        .map_or(StopReason::Provider, |sign| sign.0);
    let message = innermost_message(&text).unwrap_or(text);
    Ending::Aborted(Stop {
        reason,
        message: (!message.is_empty()).then(|| message.into()),
    })
}

/// The words for people in an error that is, or ends in, JSON.
fn innermost_message(text: &str) -> Option<String> {
    let error = Object::parse(&text[text.find('{')?..]);
    let message = error
        .object("error")
        .string("message")
        .or_else(|| error.string("message"))?;
    Some(innermost_message(&message).unwrap_or(message))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_why_a_provider_refused() {
        for (error, reason) in [
            (
                "This model's maximum context length is 8192 tokens",
                "context_overflow",
            ),
            (
                "429 {\"error\": {\"code\": \"insufficient_quota\"}}",
                "billing",
            ),
            ("<p>Error code: 429</p>", "rate_limit"),
            ("Incorrect API key provided", "sign_in"),
            ("HTTP 401", "sign_in"),
            ("503 upstream had 401 workers", "provider"),
        ] {
            assert_eq!(
                provider_error(error).stop_reason().map(|it| it.into_str()),
                Some(reason),
                "{error}"
            );
        }
    }

    #[test]
    fn keeps_the_words_that_are_meant_for_people() {
        let ending = provider_error(r#"400 {"type": "error", "error": {"message": "Top up."}}"#);
        let Ending::Aborted(stop) = ending else {
            panic!("{ending:?}")
        };
        assert_eq!(stop.message.unwrap().raw(), "Top up.");
    }
}
