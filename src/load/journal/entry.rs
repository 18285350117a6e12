//! `ui_messages.json`: what the user saw. Only it has the times, the costs, and the error that a task died of.

use std::borrow::Cow;

use jiff::{SignedDuration, Timestamp};

use crate::load::builder::{stops, timestamp};
use crate::syntax::json::{self, Json, Object};
use crate::syntax::text;
use crate::trajectory::{Ending, StopReason, Trajectory};

/// Entries that may follow the end of a task without the task having gone on.
#[rustfmt::skip]
const AFTERMATH: &[&str] = &[
    "api_req_retried", "resume_task", "resume_completed_task", "checkpoint_created",
    "hook", "hook_output", "hook_status", "hook_output_stream",
];
/// What the user is asked to approve.
#[rustfmt::skip]
const APPROVALS: &[&str] = &["tool", "command", "use_mcp_server", "use_subagents", "browser_action_launch"];
/// An unfinished task that wrote something this recently is taken to be alive.
const ALIVE: SignedDuration = SignedDuration::from_mins(5);

pub struct Journal<'a>(pub Vec<JournalEntry<'a>>);

pub struct JournalEntry<'a> {
    /// What it says or asks.
    pub kind: Cow<'a, str>,
    pub time: Option<Timestamp>,
    pub members: Object<'a>,
}

impl<'a> JournalEntry<'a> {
    pub fn is_one(members: &Object) -> bool {
        let kind = members.get("type").and_then(Json::text).unwrap_or_default();
        matches!(&*kind, "say" | "ask")
            && members.get(&kind).is_some()
            && members.get("ts").is_some()
    }

    pub fn new(members: Object<'a>) -> Self {
        Self {
            kind: members
                .first_of(&["say", "ask"])
                .and_then(Json::text)
                .unwrap_or_default(),
            time: members.scalar("ts").and_then(timestamp),
            members,
        }
    }

    /// For many kinds, this is JSON.
    pub fn text(&self) -> String {
        let mut text = self.members.string("text").unwrap_or_default();
        json::mend_half_emoji(&mut text);
        text
    }

    /// A request's entry holds all that was sent, and then the few figures that are wanted of it.
    pub fn text_after_the_request(&self) -> String {
        let stored = self.members.get("text").map_or("", Json::raw);
        // Within what was sent, a quotation mark has more backslashes.
        let figures = text::find(stored, r#"\",\"tokensIn\":"#)
            .filter(|_| stored.starts_with(r#""{\"request\":\""#));
        let rest = figures.map(|at| format!("\"{{{}", &stored[at + r#"\","#.len()..]));
        let decoded = rest.as_deref().and_then(Json::parse).and_then(Json::string);
        decoded.unwrap_or_else(|| self.text())
    }

    pub fn is_request(&self) -> bool {
        self.kind == "api_req_started"
    }

    /// Money spent on what the history does not hold: requests that a restore deleted, and sub-agents'.
    pub fn is_other_spending(&self) -> bool {
        matches!(&*self.kind, "deleted_api_reqs" | "subagent_usage")
    }

    /// Whether it was still being written.
    pub fn is_partial(&self) -> bool {
        self.members.scalar("partial") == Some(true)
    }

    /// Whether the user took over, perhaps much later.
    pub fn ends_the_reply(&self) -> bool {
        self.kind == "user_feedback" || self.kind.starts_with("resume_")
    }

    /// Whether it is no part of the agent's work, and may have come much later.
    pub fn is_aftermath(&self) -> bool {
        AFTERMATH.contains(&&*self.kind)
    }

    fn cancels_a_call(&self) -> bool {
        let text = self.text();
        let hook = Object::parse(&text);
        hook.string("status").as_deref() == Some("cancelled") && hook.get("toolName").is_some()
    }
}

impl<'a> Journal<'a> {
    /// A file that stops in mid-write gives its whole entries.
    pub fn parse(text: &'a str) -> Self {
        Self(
            json::objects_so_far(text)
                .into_iter()
                .map(JournalEntry::new)
                .collect(),
        )
    }

    pub fn awaits_approval(&self) -> bool {
        self.0.last().is_some_and(|last| {
            last.members.get("ask").is_some()
                && APPROVALS.contains(&&*last.kind)
                && !last.is_partial()
        })
    }

    /// How many calls came before the checkpoint to which the user put the files back, if later calls are still in the log.
    ///
    /// Cline takes its mark away at the next checkpoint, so the files went back after all the work.
    pub fn calls_before_restore(&self, run: &Trajectory) -> Option<usize> {
        let checkpoints = self.0.iter().filter(|it| it.kind == "checkpoint_created");
        let (position, restored) = checkpoints
            .enumerate()
            .find(|(_, it)| it.members.scalar("isCheckpointCheckedOut") == Some(true))?;
        // A restore ends in an offer to resume. After a request since, nothing says what it took back.
        let mut latest = self.0.iter().rev().take_while(|it| !it.is_request());
        if !latest.any(|it| it.kind.starts_with("resume_")) {
            return None;
        }
        // The first is taken before any call, though the first request may be under way.
        let kept = match position {
            0 => 0,
            _ => run
                .calls
                .partition_point(|it| run.requests[it.request].time <= restored.time),
        };
        Some(kept).filter(|&kept| kept < run.calls.len())
    }

    /// How the task ended, given how its history alone says that it did.
    pub fn ending(&self, by_history: Ending) -> Ending {
        let Some(at) = self.0.iter().rposition(|entry| !entry.is_aftermath()) else {
            return by_history;
        };
        let (last, aftermath) = (&self.0[at], &self.0[at + 1..]);
        let text = last.text();
        let retry = Object::parse(&text);
        let is_open = matches!(by_history, Ending::Unfinished | Ending::NoReply);
        let is_recent = last
            .time
            .is_some_and(|time| Timestamp::now().duration_since(time).abs() < ALIVE);
        let was_closed = aftermath
            .iter()
            .any(|entry| entry.kind.starts_with("resume_"));
        match &*last.kind {
            "api_req_failed" => stops::provider_error(&text),
            "error_retry" if retry.scalar("failed") == Some(true) => {
                stops::provider_error(&retry.string("errorMessage").unwrap_or_default())
            }
            "mistake_limit_reached" => Ending::aborted(StopReason::MistakeLimit),
            _ if is_open && aftermath.iter().any(JournalEntry::cancels_a_call) => {
                Ending::aborted(StopReason::Cancelled)
            }
            _ if is_open && is_recent && !was_closed => Ending::Running,
            _ => by_history,
        }
    }
}
