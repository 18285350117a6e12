//! Messages as the classic engine writes them: calls mostly as XML, results as text.

use std::borrow::Cow;
use std::collections::HashSet;

use anyhow::{Result, ensure};
use jiff::Timestamp;

use super::environment::Environment;
use super::ledger::Layout;
use super::message::{Said, TaskMessage};
use super::pairing::{Response, UserMessage, Waiting};
use super::{flat, result, user};
use crate::load::builder::{Builder, Input, Parameter, stops};
use crate::load::messages::ToolUse;
use crate::privacy::Untrusted;
use crate::syntax::xml_calls::{self, XmlCall};
use crate::trajectory::tools::{self, ToolKind};
use crate::trajectory::{
    Action, Call, ChangeKind, EditTool, Ending, LogText, Mode, Outcome, StopReason, Trajectory,
    Voice,
};

const INTERRUPTION: &str = "\n\n[Response interrupted by ";
const EMPTY_REPLY: &str = "Failure: I did not provide a response.";
/// Tools that ask the user something, besides those whose answer is words.
const ASKING_TOOLS: [&str; 3] = ["new_task", "condense", "report_bug"];

#[derive(Default)]
pub struct TaskReader<'log> {
    waiting: Waiting<'log>,
    /// Files that the task's listing shows to exist.
    existing: HashSet<String>,
    /// How the run ends if no further message comes. Absent before the model's first.
    ending: Option<Ending>,
    /// The time that the latest user message gave.
    clock: Option<Timestamp>,
    is_roo: bool,
    has_marks: bool,
    pub(super) layout: Layout,
}

/// A call that was not written as XML.
pub struct NativeCall<'a, 'log> {
    pub id: Option<&'log str>,
    pub name: Cow<'log, str>,
    pub input: Input<'a, 'log>,
}

/// Who stopped a reply.
#[derive(Clone, Copy, PartialEq)]
enum Interruption {
    /// Cline, because the first call had its result.
    Result,
    Provider,
    User,
}

impl<'log> TaskReader<'log> {
    pub fn read(&mut self, builder: &mut Builder<'log>, message: TaskMessage<'log>) {
        match message.said {
            Said::ByUser(said) => {
                self.layout.add_user_message();
                self.read_user(builder, said, message.time);
            }
            Said::ByModel {
                model,
                usage,
                text,
                calls,
            } => {
                if let Some(name) = model {
                    builder.use_model(&name);
                }
                self.layout.add_reply();
                builder.request(None, message.time.or(self.clock), usage);
                let native = |ToolUse { id, name, input }| NativeCall { id, name, input };
                self.read_reply(builder, &text, calls.into_iter().map(native).collect());
            }
        }
    }

    /// A user message whose blocks were joined with `joint`.
    pub fn read_flat(
        &mut self,
        builder: &mut Builder<'log>,
        text: LogText<'log>,
        joint: &str,
        time: Option<Timestamp>,
    ) {
        let waiting = std::mem::take(&mut self.waiting.tools);
        let waiting: Vec<&str> = waiting.iter().map(String::as_str).collect();
        self.read_user(builder, flat::user_message(text, joint, &waiting), time);
    }

    pub fn clock(&self) -> Option<Timestamp> {
        self.clock
    }

    /// The reply to the latest request.
    pub fn read_reply(
        &mut self,
        builder: &mut Builder<'log>,
        reply: &LogText<'log>,
        native: Vec<NativeCall<'_, 'log>>,
    ) {
        let whole = reply.read();
        let (text, interruption) = split_interruption(&whole);
        let scan = xml_calls::scan(text, |name| native.is_empty() && tools::is_classic(name));
        let makes_calls = !scan.calls.is_empty() || !native.is_empty();
        if !scan.before.trim().is_empty() && scan.before != EMPTY_REPLY {
            // What was broken off is no whole reply.
            let voice = if makes_calls || interruption.is_some() {
                Voice::Aside
            } else {
                Voice::Reply
            };
            builder.say(voice, scan.before.to_owned());
        }
        self.waiting = Waiting::default();
        let first = builder.run.calls.len();
        for call in scan.calls {
            let values = call.parameters.iter().map(|(name, at)| Parameter {
                name,
                text: text[at.clone()].into(),
                stored: reply.slice(at.clone()),
            });
            let index = builder.call(call.tool.to_owned().into(), Input::Named(values.collect()));
            note_how_it_ends(&mut builder.run.calls[index], &call, interruption);
            self.wait_for(builder, index, None);
        }
        for NativeCall { id, name, input } in native {
            let index = builder.call(name, input);
            if interruption.is_some() {
                builder.run.calls[index].outcome = Outcome::Interrupted;
            }
            self.wait_for(builder, index, id);
        }
        if !scan.after.trim().is_empty() {
            builder.say(Voice::Postscript, scan.after);
        }
        self.ending = Some(match interruption {
            Some(Interruption::Provider) if text.trim().is_empty() => stops::provider_error(""),
            Some(Interruption::User) => Ending::aborted(StopReason::Cancelled),
            _ => ending_on(&builder.run.calls[first..]),
        });
    }

    fn wait_for(&mut self, builder: &mut Builder, index: usize, id: Option<&'log str>) {
        let call = &mut builder.run.calls[index];
        self.waiting.add(index, &call.tool, id);
        let Action::Edit(edit) = &mut call.action else {
            return;
        };
        for change in &mut edit.changes {
            if change.kind == ChangeKind::Write && self.existing.contains(&change.file.spelling) {
                change.kind = ChangeKind::Overwrite;
            }
        }
    }

    fn read_user(
        &mut self,
        builder: &mut Builder<'log>,
        UserMessage { answers, blocks }: UserMessage<'log>,
        time: Option<Timestamp>,
    ) {
        self.has_marks |= answers.iter().any(Response::has_header);
        for (index, answer) in self.waiting.pair(answers) {
            let call = &mut builder.run.calls[index];
            result::apply(call, &answer);
            if result::may_hold_users_words(call, &answer.body.text) {
                user::read(builder, &answer.body, time);
            }
            if result::defers(&answer.body.text) {
                builder.take_back_summary(index);
            }
        }
        for block in &blocks {
            let (words, details) = Environment::split(&block.text);
            if !words.starts_with("<hook_context") {
                let words = block.slice(0..words.len());
                self.has_marks |= user::read(builder, &words, time);
                if builder.run.turns.is_empty() && !words.text.trim().is_empty() {
                    builder.hear(&words.text, time);
                }
            }
            if let Some(details) = details {
                self.read_environment(builder, &Environment(details));
            }
        }
        builder.tick(time.or(self.clock));
        // An accepted completion may get an empty answer. After anything else, the agent has more to do.
        let last_turn = builder.run.turns.len() - 1;
        let is_accepted = self.ending == Some(Ending::Completed)
            && builder.run.completions_in(last_turn).next().is_some();
        if self.ending.is_some() && !is_accepted {
            self.ending = Some(Ending::Unfinished);
        }
    }

    fn read_environment(&mut self, builder: &mut Builder, environment: &Environment) {
        self.has_marks = true;
        self.is_roo |= environment.is_roos();
        self.clock = environment.time();
        builder.mode = environment.mode().unwrap_or(builder.mode);
        if let (Mode::Act, Some(request)) = (builder.mode, builder.run.requests.last_mut()) {
            // The user may have switched while a call waited for approval.
            request.mode = Mode::Act;
        }
        if let Some(call) = builder.run.calls.last_mut() {
            call.terminal_chars += environment.terminal_chars();
        }
        if let Some(workspace) = environment.workspace() {
            builder
                .run
                .session
                .workspace
                .get_or_insert_with(|| Untrusted::new(workspace));
        }
        self.existing.extend(environment.files().map(str::to_owned));
    }

    pub fn ending(&self) -> Ending {
        self.ending.clone().unwrap_or(Ending::NoReply)
    }

    pub fn ensure_not_roo(&self) -> Result<()> {
        ensure!(
            !self.is_roo,
            "this is a Roo Code log, whose tools differ; clinescope reads only Cline's"
        );
        Ok(())
    }

    /// Whether anything shows this to be Cline's, and not some other program's chat.
    pub(super) fn has_clines_marks(&self, run: &Trajectory) -> bool {
        let is_telling = |call: &Call| {
            tools::is_classic(&call.tool)
                && matches!(
                    call.kind(),
                    Some(
                        ToolKind::Finish
                            | ToolKind::Edit(EditTool::SearchReplace | EditTool::WholeFile)
                    )
                )
        };
        self.has_marks || run.calls.iter().any(is_telling)
    }
}

fn note_how_it_ends(call: &mut Call, written: &XmlCall, interruption: Option<Interruption>) {
    // The notice about a result comes after a call that ran.
    if interruption.is_some_and(|by| !written.closed || by != Interruption::Result) {
        call.outcome = Outcome::Interrupted;
    }
    let Action::Edit(edit) = &mut call.action else {
        return;
    };
    let payload = match edit.tool {
        EditTool::WholeFile => "content",
        EditTool::SearchReplace => "diff",
        EditTool::Patch | EditTool::Editor => "input",
    };
    let is_whole =
        written.parameters.contains_key(payload) && written.open_parameter != Some(payload);
    match interruption {
        _ if written.closed || is_whole => {}
        Some(_) => edit.broken_off(),
        None => edit.cut_off(&format!("</{payload}>")),
    }
}

/// How a run ends that stops on a reply with these calls.
fn ending_on(calls: &[Call]) -> Ending {
    let whole = || {
        calls
            .iter()
            .filter(|call| call.outcome != Outcome::Interrupted)
    };
    let asks = |call: &Call| {
        call.kind() == Some(ToolKind::Converse) || ASKING_TOOLS.contains(&&*call.tool)
    };
    if whole().any(|call| call.kind() == Some(ToolKind::Finish)) {
        Ending::Completed
    } else if whole().next().is_some_and(asks) {
        Ending::Waiting
    } else {
        Ending::Unfinished
    }
}

/// The text before a closing `[Response interrupted by …]`, and by whom.
fn split_interruption(text: &str) -> (&str, Option<Interruption>) {
    let ends_with_a_notice = text.trim_end().ends_with(']');
    let alone = || Some(("", text.strip_prefix(INTERRUPTION.trim_start())?));
    let split = ends_with_a_notice.then(|| text.rsplit_once(INTERRUPTION).or_else(alone));
    let Some((before, by)) = split
        .flatten()
        .filter(|(_, by)| !by.trim_end().contains('\n'))
    else {
        return (text, None);
    };
    let by = match by {
        _ if by.starts_with("a tool use result") => Interruption::Result,
        _ if by.starts_with("API Error") => Interruption::Provider,
        _ => Interruption::User,
    };
    (before, Some(by))
}
