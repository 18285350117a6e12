//! Messages as the old engine writes them, one after another.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use jiff::Timestamp;

use super::environment::Environment;
use super::pairing::{Decoded, Response, UserMessage, Waiting};
use super::reply::{Interruption, ending_on, note_how_it_ends, split_interruption};
use super::{flat, markers, result, tokens, user};
use crate::knowledge::tools::{self, ToolKind};
use crate::load::builder::{Builder, Input, Parameter, stops};
use crate::load::messages::{Message, Role, ToolUse};
use crate::privacy::Untrusted;
use crate::syntax::text::starts_with_any;
use crate::syntax::{path, xml_calls};
use crate::trajectory::{
    Action, Call, ChangeKind, EditTool, Ending, File, LateOutput, LogText, Mode, Outcome, Remark,
    StopReason, Trajectory, Voice,
};

const EMPTY_REPLY: &str = "Failure: I did not provide a response.";
/// One empty reply is a hiccup.
const FATAL_EMPTY_REPLIES: usize = 2;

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
    /// How many replies in a row were empty.
    empty_replies: usize,
    /// An element of the last reply that may be a call of a tool that we do not know, and where it starts.
    unknown_element: Option<(String, usize)>,
    /// The latest call of each command line, for output that comes later.
    terminals: HashMap<String, usize>,
    pub layout: Layout,
}

/// Where the replies stand among the history's messages.
#[derive(Default)]
pub struct Layout {
    pub messages: usize,
    /// For each user message, the position that its reply has or would have.
    pub asked: Vec<usize>,
    /// The position of each reply. The nth is the trajectory's nth request.
    pub replies: Vec<usize>,
}

/// A call that was not written as XML.
pub struct NativeCall<'a, 'log> {
    pub id: Option<&'log str>,
    pub name: Cow<'log, str>,
    pub input: Input<'a, 'log>,
}

impl<'log> TaskReader<'log> {
    pub fn read(&mut self, builder: &mut Builder<'log>, message: Message<'log>) {
        let time = message.time();
        self.layout.messages += 1;
        if message.role() == Some(Role::User) {
            self.layout.asked.push(self.layout.messages);
            return self.read_user(builder, UserMessage::new(message.content.0), time);
        }
        self.layout.replies.push(self.layout.messages - 1);
        if let Some(name) = message.model_info.string("modelId") {
            builder.use_model(&name);
        }
        let usage = tokens::of_a_reply(&message.metrics, message.model_info.string("providerId"));
        builder.request(None, time.or(self.clock), usage);
        builder.add_thoughts(message.content.thoughts());
        let (text, calls) = message.content.text_and_calls();
        let native = |ToolUse { id, name, input }| NativeCall { id, name, input };
        self.read_reply(builder, &text, calls.into_iter().map(native).collect());
    }

    /// A user message whose blocks were joined with `joint`.
    pub fn read_flat(
        &mut self,
        builder: &mut Builder<'log>,
        text: LogText<'log>,
        joint: &str,
        time: Option<Timestamp>,
    ) {
        let mut waiting = std::mem::take(&mut self.waiting.tools);
        waiting.extend(self.unknown_element.iter().map(|(name, _)| name.clone()));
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
        let is_empty = !makes_calls && text.trim() == EMPTY_REPLY;
        self.empty_replies = if is_empty { self.empty_replies + 1 } else { 0 };
        // A provider's own error can be stored where the reply would be.
        let error = (interruption == Some(Interruption::Provider)).then(|| {
            let is_one_line = !makes_calls && !text.trim().contains('\n');
            stops::provider_error(if is_one_line { text } else { "" })
        });
        let error = error.map(|it| match it.stop_reason() {
            Some(StopReason::Provider) => stops::provider_error(""),
            _ => it,
        });
        let is_an_error = error
            .as_ref()
            .is_some_and(|it| it.stop_reason() != Some(StopReason::Provider));
        self.unknown_element = None;
        if !scan.before.trim().is_empty() && !is_empty && !is_an_error {
            // What was broken off is no whole reply.
            let voice = if makes_calls || interruption.is_some() {
                Voice::Aside
            } else {
                Voice::Reply
            };
            builder.add_remark(voice, scan.before.to_owned());
            if !makes_calls {
                self.unknown_element = last_element(scan.before);
            }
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
            if !call.after.trim().is_empty() {
                builder.add_remark(Voice::Postscript, call.after.to_owned());
            }
        }
        for NativeCall { id, name, input } in native {
            let index = builder.call(name, input);
            if interruption.is_some() {
                builder.run.calls[index].outcome = Outcome::Interrupted;
            }
            self.wait_for(builder, index, id);
        }
        self.ending = Some(match (ending_on(&builder.run.calls[first..]), error) {
            _ if interruption == Some(Interruption::User) => Ending::aborted(StopReason::Cancelled),
            _ if self.empty_replies >= FATAL_EMPTY_REPLIES => {
                Ending::aborted(StopReason::EmptyReplies)
            }
            (Ending::Unfinished, Some(error)) => error,
            (ending, _) => ending,
        });
    }

    /// A tool that we do not know got a result, so this Cline knows it, and the element in the reply was a call.
    fn take_for_a_call(&mut self, builder: &mut Builder<'log>, tool: String) {
        let Some(remark) = builder.run.remarks.last_mut() else {
            return;
        };
        let Some(start) = self
            .unknown_element
            .take_if(|(name, _)| *name == tool)
            .map(|(_, start)| start)
        else {
            return;
        };
        remark.text.truncate(start);
        remark.voice = Voice::Aside;
        let index = builder.call(tool.into(), Input::Named(Vec::new()));
        self.wait_for(builder, index, None);
    }

    fn wait_for(&mut self, builder: &mut Builder, index: usize, id: Option<&'log str>) {
        let call = &mut builder.run.calls[index];
        self.waiting.add(index, &call.tool, id);
        self.terminals.extend(
            call.commands_asked_for()
                .iter()
                .map(|it| (it.line.clone(), index)),
        );
        let Action::Edit(edit) = &mut call.action else {
            return;
        };
        for change in &mut edit.changes {
            if change.kind == ChangeKind::Write && self.existing.contains(&change.file.spelling) {
                (change.kind, change.was_listed) = (ChangeKind::Overwrite, true);
            }
        }
    }

    fn read_user(
        &mut self,
        builder: &mut Builder<'log>,
        message: UserMessage<'log>,
        time: Option<Timestamp>,
    ) {
        // An editor may trim an export to a last header with nothing below it.
        let is_blank = |text: &str| text.trim().is_empty();
        if message.answers.iter().all(|it| is_blank(&it.body.text))
            && message.blocks.iter().all(|it| is_blank(&it.text))
            && matches!(self.ending, Some(Ending::Waiting | Ending::Completed))
            && !message.has_image
        {
            return;
        }
        self.has_marks |= message.answers.iter().any(Response::has_header);
        let mut hearing = user::Hearing::new(time);
        for tool in message
            .answers
            .iter()
            .filter_map(Response::heading)
            .map(|(tool, _)| tool)
        {
            self.take_for_a_call(builder, tool);
        }
        for (index, answer) in self.waiting.pair(message.answers) {
            let Some(index) = index else {
                if starts_with_any(&answer.body.text, &markers::COMPLETION_ANSWERED) {
                    hearing.read(builder, &answer.body);
                }
                continue;
            };
            let call = &mut builder.run.calls[index];
            result::apply(call, &answer);
            if result::may_hold_users_words(call, &answer.body.text) {
                hearing.read(builder, &answer.body);
            }
            if result::defers(&answer.body.text) {
                builder.take_back_summary(index);
            }
        }
        for block in &message.blocks {
            let (words, details) = Environment::split(&block.text);
            if !words.starts_with("<hook_context") {
                let words = block.slice(0..words.len());
                hearing.read(builder, &words);
                if builder.run.turns.is_empty() && !is_blank(&words.text) {
                    builder.add_user_words(&words.text, time);
                }
            }
            if details.is_some() {
                self.read_environment(builder, block, words.len());
            }
        }
        self.has_marks |= hearing.has_heard;
        if hearing.has_heard {
            hand_back_plain_reply(builder, 1);
            if message.has_image {
                builder.note_image();
            }
        }
        builder.note_time(time.or(self.clock));
        self.ending = match self.ending.take() {
            // An accepted completion may get an empty answer.
            Some(Ending::Completed)
                if builder
                    .run
                    .completions_in(builder.run.turns.len() - 1)
                    .next()
                    .is_some() =>
            {
                Some(Ending::Completed)
            }
            // Nothing shows that the provider or the model has come back.
            Some(Ending::Aborted(stop)) if stop.reason != StopReason::Cancelled => {
                Some(Ending::Aborted(stop))
            }
            other => other.map(|_| Ending::Unfinished),
        };
    }

    /// The editor's state lies in `block`, from `start` on.
    fn read_environment(
        &mut self,
        builder: &mut Builder<'log>,
        block: &Decoded<'log>,
        start: usize,
    ) {
        let environment = Environment(&block.text[start..]);
        self.has_marks = true;
        self.is_roo |= environment.is_roos();
        self.clock = environment.time();
        builder.mode = environment.mode().unwrap_or(builder.mode);
        if let (Mode::Act, Some(request)) = (builder.mode, builder.run.requests.last_mut()) {
            // The user may have switched while a call waited for approval.
            request.mode = Mode::Act;
        }
        let calls_before = builder.run.calls.len();
        for (command, at) in environment.terminals() {
            builder.run.late_outputs.push(LateOutput {
                call: self.terminals.get(command).copied(),
                calls_before,
                text: block.source.slice(start + at.start..start + at.end),
            });
        }
        for path in environment.modified_files() {
            if !was_just_edited(&builder.run, path) {
                builder
                    .run
                    .changed_outside
                    .push((calls_before, File::new(path)));
            }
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

    /// How the run ends, now that no further message comes.
    pub fn ending(&self, builder: &mut Builder) -> Ending {
        match self.ending.clone() {
            Some(Ending::Unfinished)
                if self.empty_replies == 0 && hand_back_plain_reply(builder, 0) =>
            {
                Ending::Completed
            }
            ending => ending.unwrap_or(Ending::NoReply),
        }
    }

    pub fn ensure_not_roo(&self) -> Result<()> {
        ensure!(
            !self.is_roo,
            "this is a Roo Code log, whose tools differ; clinescope reads only Cline's"
        );
        Ok(())
    }

    /// Whether anything shows this to be Cline's, and not some other program's chat.
    pub fn has_clines_marks(&self, run: &Trajectory) -> bool {
        let is_telling = |call: &Call| {
            tools::is_classic(&call.tool)
                && matches!(
                    call.kind,
                    Some(
                        ToolKind::Finish
                            | ToolKind::Edit(EditTool::SearchReplace | EditTool::WholeFile)
                    )
                )
        };
        self.has_marks || run.calls.iter().any(is_telling)
    }
}

/// The name and the start of the last element in the text.
fn last_element(text: &str) -> Option<(String, usize)> {
    let (before, rest) = text.rsplit_once("</")?;
    let (name, _) = rest.split_once('>')?;
    Some((name.to_owned(), before.rfind(&format!("<{name}>"))?))
}

/// Cline's watcher often takes the agent's own save for someone else's, and says so beside its result.
fn was_just_edited(run: &Trajectory, path: &str) -> bool {
    let Some(request) = run.requests.last() else {
        return false;
    };
    let edits = run.calls[request.calls.clone()]
        .iter()
        .filter_map(Call::edit);
    edits
        .flat_map(|edit| edit.files())
        .any(|file| path::ends_with(&file.spelling, path) || path::ends_with(path, &file.spelling))
}

/// Cline answers any reply with no call by asking for one. If a turn ends there, the reply handed the work back,
/// unless it ends in a colon and so leads up to something. `turns_ago` is 0 for the current turn.
fn hand_back_plain_reply(builder: &mut Builder, turns_ago: usize) -> bool {
    let run = &mut builder.run;
    let ends_the_turn = |last: &&mut Remark| {
        last.voice == Voice::Reply
            && last.calls_before == run.calls.len()
            && last.turn + turns_ago + 1 == run.turns.len()
            && !last.text.trim_end().ends_with([':', '：'])
    };
    let last = run.remarks.last_mut().filter(ends_the_turn);
    last.map(|it| it.voice = Voice::LastReply).is_some()
}
