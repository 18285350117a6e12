//! How a run ended, and what stopped it.

use crate::privacy::Untrusted;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Ending {
    /// The agent handed back its work.
    Completed,
    /// The agent asked something, or offered a plan.
    Waiting,
    Running,
    /// The log stops in mid-work.
    Unfinished,
    /// The log stops before any reply.
    NoReply,
    /// The file stops in mid-write.
    CutOff,
    Aborted(Stop),
    /// A log with no manifest that stops on an answered call: an excerpt looks just so.
    #[default]
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stop {
    pub reason: StopReason,
    /// The provider's words.
    pub message: Option<Untrusted>,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr, serde::Serialize)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[serde(into = "&str")]
pub enum StopReason {
    ContextOverflow,
    SignIn,
    Billing,
    RateLimit,
    /// Any other error of the provider's.
    Provider,
    /// The model's replies kept being cut off.
    OutputLimit,
    /// The model answered with nothing, again and again.
    EmptyReplies,
    MistakeLimit,
    Loop,
    /// By the user, a hook or a timeout, which look alike.
    Cancelled,
}

impl Ending {
    pub fn aborted(reason: StopReason) -> Self {
        let message = None;
        Self::Aborted(Stop { reason, message })
    }

    pub fn stop_reason(&self) -> Option<StopReason> {
        match self {
            Self::Aborted(stop) => Some(stop.reason),
            _ => None,
        }
    }

    /// Whether the log shows that the work was not seen through.
    pub fn is_unfinished(&self) -> bool {
        !matches!(self, Self::Completed | Self::Waiting | Self::Unknown)
    }

    pub fn name(&self) -> Option<&'static str> {
        Some(match self {
            Self::Completed => "completed",
            Self::Waiting => "waiting",
            Self::Running => "running",
            Self::Unfinished | Self::NoReply | Self::CutOff => "unfinished",
            Self::Aborted(_) => "aborted",
            Self::Unknown => return None,
        })
    }
}

impl StopReason {
    /// Whether the provider ended the run, whatever the model did.
    pub fn is_providers(self) -> bool {
        matches!(
            self,
            Self::SignIn | Self::Billing | Self::RateLimit | Self::Provider
        )
    }
}
