//! One tool call: what it asked for, and what came of it.

use std::borrow::Cow;

use super::{Command, CommandEnd, Edit, File, Listing, LogText, TextEnd};
use crate::knowledge::tools::{CHECKLIST, Delegation, ToolKind};
use crate::privacy::Untrusted;
use crate::syntax::json::Json;
use crate::syntax::shell::{Step, Touch, VerificationKind};
use crate::syntax::text;

/// How the guard's reason for a refusal starts. Stored logs hold it, so it must stay.
pub const GUARD_REFUSAL: &str = "clinescope refused this";

/// How a message starts with which the guard sends a turn back. Likewise.
pub const GUARD_MESSAGE: &str = "[clinescope]";

pub struct Call<'log> {
    pub tool: Cow<'log, str>,
    /// `None` for an MCP server's tool or an invented one.
    pub kind: Option<ToolKind>,
    pub arguments: Arguments<'log>,
    /// Equal for calls that ask for the same thing, whatever their key order or to-do list.
    pub fingerprint: u64,
    pub action: Action<'log>,
    pub outcome: Outcome,
    /// Cline's reason, for a call that failed or was denied.
    pub error: Option<Untrusted>,
    /// The result's text, a piece an item.
    pub response: Vec<LogText<'log>>,
    /// Whether the result held more than its text shows: an image, or output that was not captured.
    pub is_opaque: bool,
    pub request: usize,
    pub turn: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr, serde::Serialize)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[serde(into = "&str")]
pub enum Outcome {
    Ok,
    Failed,
    /// Refused by the user, a plugin, plan mode or a missing approval: no failure of the agent.
    Denied,
    Skipped,
    /// Broken off, so that its text may be incomplete through no fault of the model.
    #[strum(serialize = "unknown")]
    Interrupted,
    /// It waits for the user's approval, or a hook ended the turn before it ran.
    #[strum(serialize = "unknown")]
    NotStarted,
    Unknown,
}

pub enum Action<'log> {
    Read(Vec<Read<'log>>),
    Edit(Edit<'log>),
    Run(Vec<Command<'log>>),
    /// Handed work to another agent.
    Delegate(Delegation),
    /// An MCP server or an unknown tool, which may have done anything.
    External,
    /// Searched, asked, answered or finished, and changed nothing.
    Inert,
}

pub struct Read<'log> {
    pub file: File,
    /// Present if the read succeeded.
    pub content: Option<Listing<'log>>,
}

/// A call's input as the model wrote it.
pub enum Arguments<'log> {
    Json(Json<'log>),
    /// Each parameter's name and text.
    Tags(Vec<(String, LogText<'log>)>),
}

impl<'log> Call<'log> {
    pub fn edit(&self) -> Option<&Edit<'log>> {
        match &self.action {
            Action::Edit(edit) => Some(edit),
            _ => None,
        }
    }

    /// Whether the model's reply ran out inside an edit.
    pub fn is_cut_off(&self) -> bool {
        self.edit().is_some_and(|it| it.text_end == TextEnd::CutOff)
    }

    pub fn is_unanswered(&self) -> bool {
        matches!(self.outcome, Outcome::NotStarted | Outcome::Unknown) && self.response.is_empty()
    }

    /// The guard's reason, if it refused the call.
    pub fn guard_refusal(&self) -> Option<&str> {
        let reason = self.error.as_ref()?.raw();
        reason.starts_with(GUARD_REFUSAL).then_some(reason)
    }

    pub fn accepted_edit(&self) -> Option<&Edit<'log>> {
        if self.outcome != Outcome::Ok {
            return None;
        }
        self.edit()
    }

    /// The commands of this call that ran, or may be running.
    pub fn commands(&self) -> impl DoubleEndedIterator<Item = &Command<'log>> {
        // A completion's command waits for the user's click.
        let may_be_running =
            || self.outcome == Outcome::Unknown && self.kind == Some(ToolKind::Run);
        let ran =
            move |command: &&Command| command.end != CommandEnd::Unanswered || may_be_running();
        self.commands_asked_for().iter().filter(ran)
    }

    /// Refused ones too.
    pub fn commands_asked_for(&self) -> &[Command<'log>] {
        match &self.action {
            Action::Run(commands) => commands,
            _ => &[],
        }
    }

    pub fn may_have_changed_files(&self) -> bool {
        let leaves_files = |step: &Step| {
            step.only_reads()
                || step.verification_kind() == Some(VerificationKind::Test)
                    && step.touches().is_empty()
        };
        match self.action {
            Action::Edit(_) | Action::External => self.outcome.may_have_run(),
            Action::Delegate(_) => true,
            _ => !self
                .commands()
                .flat_map(|command| &command.steps)
                .all(leaves_files),
        }
    }

    /// Like [`Self::may_have_changed_files`], but a test run counts too, since it may write snapshots.
    pub fn can_write(&self) -> bool {
        let mut steps = self.commands().flat_map(|command| &command.steps);
        self.may_have_changed_files() || steps.any(|step| !step.only_reads())
    }

    /// The files that the call names.
    pub fn files(&self) -> Vec<&File> {
        match &self.action {
            Action::Read(reads) => reads.iter().map(|read| &read.file).collect(),
            Action::Edit(edit) => edit.files().collect(),
            Action::Run(commands) => {
                let touches = commands.iter().flat_map(|run| &run.touches);
                touches
                    .filter(|it| matches!(it.how, Touch::Written | Touch::MovedHere))
                    .map(|it| &it.file)
                    .collect()
            }
            Action::Delegate(_) | Action::External | Action::Inert => Vec::new(),
        }
    }

    pub(super) fn for_each_file(&mut self, visit: impl FnMut(&mut File)) {
        match &mut self.action {
            Action::Read(reads) => reads.iter_mut().map(|read| &mut read.file).for_each(visit),
            Action::Edit(edit) => edit.files_mut().for_each(visit),
            Action::Run(commands) => {
                let files = commands.iter_mut().flat_map(|command| {
                    let edited = command
                        .edits
                        .iter_mut()
                        .flat_map(|(_, edit)| edit.files_mut());
                    command
                        .touches
                        .iter_mut()
                        .map(|it| &mut it.file)
                        .chain(edited)
                });
                files.for_each(visit);
            }
            Action::Delegate(_) | Action::External | Action::Inert => {}
        }
    }
}

impl Outcome {
    /// Whether the call can have taken effect.
    pub fn may_have_run(self) -> bool {
        matches!(self, Self::Ok | Self::Unknown | Self::Interrupted)
    }
}

impl Arguments<'_> {
    /// All of it, as JSON or as a line for each parameter.
    pub fn text(&self) -> String {
        match self {
            Self::Json(input) => input.raw().to_owned(),
            Self::Tags(tags) => tags
                .iter()
                .map(|(name, text)| format!("{name}: {}\n", text.read()))
                .collect(),
        }
    }

    /// The list of steps that the model may send with any call.
    pub fn checklist(&self) -> Option<String> {
        match self {
            Self::Json(input) if text::find(input.raw(), CHECKLIST).is_none() => None,
            _ => self.values(CHECKLIST).pop(),
        }
    }

    /// What the input holds under `key`, at its top or in its lists: each string as its text, all else as JSON.
    pub fn values(&self, key: &str) -> Vec<String> {
        let input = match self {
            Self::Json(input) => *input,
            Self::Tags(tags) => {
                let named = tags.iter().filter(|(name, _)| name == key);
                return named.map(|(_, text)| text.read().into()).collect();
            }
        };
        let members = input.object().0.into_iter().map(|(_, value)| value);
        let entries = members.chain([input]).flat_map(Json::items);
        let found = entries.filter_map(|entry| entry.get(key));
        let with_items = found.flat_map(|value| value.list().into_iter().flatten().chain([value]));
        with_items.map(Json::plain).collect()
    }
}
