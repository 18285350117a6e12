//! A classic message, understood as far as it can be by itself. In a long log, the parser's thread does this.

use jiff::Timestamp;

use super::pairing::UserMessage;
use crate::load::builder::cost;
use crate::load::messages::{Message, Role, ToolUse};
use crate::syntax::json::Object;
use crate::trajectory::{LogText, Usage};

pub struct TaskMessage<'log> {
    pub(super) time: Option<Timestamp>,
    pub(super) said: Said<'log>,
}

pub(super) enum Said<'log> {
    ByUser(UserMessage<'log>),
    ByModel {
        model: Option<String>,
        usage: Usage,
        text: LogText<'log>,
        calls: Vec<ToolUse<'log>>,
    },
}

impl<'log> From<Message<'log>> for TaskMessage<'log> {
    fn from(message: Message<'log>) -> Self {
        let time = message.time();
        let said = if message.role() == Some(Role::User) {
            Said::ByUser(UserMessage::new(message.content.0))
        } else {
            let (text, calls) = message.content.text_and_calls();
            Said::ByModel {
                model: message.model_info.string("modelId"),
                usage: usage(&message.metrics, message.model_info.string("providerId")),
                text,
                calls,
            }
        };
        Self { time, said }
    }
}

fn usage(metrics: &Object, provider: Option<String>) -> Usage {
    let tokens = metrics.object("tokens");
    let (input_tokens, cached) = (tokens.scalar("prompt"), tokens.scalar("cached"));
    Usage {
        input_tokens,
        // Reads and writes are not told apart here.
        cache_tokens: super::tokens::cached_apart(
            provider.as_deref(),
            input_tokens,
            cached,
            cached,
        ),
        output_tokens: tokens.scalar("completion"),
        cost: cost(metrics.scalar("cost")),
        ..Usage::default()
    }
}
