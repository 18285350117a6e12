//! What a model says about an edit.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum JudgeVerdict {
    #[serde(rename = "WASTEFUL")]
    Wasteful,
    #[serde(rename = "NOT-WASTEFUL")]
    NotWasteful,
}

/// The model's answer to one question. Its texts are masked and escaped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub verdict: Option<JudgeVerdict>,
    /// The model's reason, or why there is no verdict.
    pub reason: String,
}

impl Answer {
    pub(super) fn none(reason: impl Into<String>) -> Self {
        Self {
            verdict: None,
            reason: reason.into(),
        }
    }
}
