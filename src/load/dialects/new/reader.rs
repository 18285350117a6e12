//! Messages as the new engine writes them: native calls, paired with their results by id.

use std::collections::BTreeSet;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use jiff::Timestamp;

use super::prompt::{self, LEGACY_WARNING, Speaker};
use super::{provider, result};
use crate::knowledge::tools::ToolKind;
use crate::load::builder::{Builder, mentions, stops};
use crate::load::messages::{Message, Piece, Role, ToolResult, ToolUse};
use crate::syntax::json::{Cursor, Flaw, Json, Object};
use crate::syntax::pattern;
use crate::trajectory::{
    Action, Call, Change, ChangeKind, CommandEnd, Ending, File, Listing, LogText, MISTAKE_LIMIT,
    Outcome, Read, StopReason, Trajectory, Voice,
};

/// The user may lower the limit on mistakes. After a single one, a stop cannot be told from Ctrl-C.
const LOWEST_MISTAKE_LIMIT: usize = 2;
/// Cline stops a run at the last of this many identical calls.
const LOOP_LIMIT: usize = 5;

/// What Cline last knew of the run.
#[derive(Clone, Copy, PartialEq)]
pub enum RunStatus {
    Running,
    Cancelled,
    AwaitsApproval,
    /// Its process died, and Cline noted that later.
    Killed,
    ProviderFailed,
    /// Completed, failed or idle, which the messages tell apart better.
    AtRest,
}

/// Whether anyone was there to answer a question.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Attendance {
    #[default]
    Attended,
    Unattended,
}

#[derive(Default)]
pub struct SessionReader<'log> {
    attendance: Attendance,
    /// Each call's id and index. Ids can repeat, and the earliest such call is answered first.
    unanswered: BTreeSet<(&'log str, usize)>,
    /// How the run ends if no further message comes. Absent before the model's first.
    ending: Option<Ending>,
    /// How many replies in a row, before the latest, had all their calls rejected.
    mistakes_before: usize,
    /// Whether that is so for the latest, once it has a result.
    is_mistake: Option<bool>,
}

impl<'log> SessionReader<'log> {
    pub fn new(attendance: Attendance) -> Self {
        Self {
            attendance,
            ..Self::default()
        }
    }

    pub fn read(&mut self, builder: &mut Builder<'log>, message: Message<'log>) {
        let metadata = message.metadata();
        if message.role() == Some(Role::Assistant) {
            return self.read_assistant(builder, message, &metadata);
        }
        let is_marked = metadata.scalar("userRunSpan") == Some(0)
            || metadata.string("displayRole").as_deref() == Some("system");
        builder.run.session.abridged |=
            metadata.string("kind").as_deref() == Some("compaction_summary");
        let time = message.time();
        for piece in message.content.0 {
            match piece {
                Piece::Result(result) => self.read_result(builder, result, time),
                Piece::Text(text) => self.read_words(builder, &text, is_marked, time),
                Piece::Image => {
                    builder.add_user_words("", time);
                    builder.note_image();
                }
                Piece::File(path, text) => {
                    let (file, content) = (File::new(path), Some(Listing::bare(text)));
                    builder.add_user_words("", time);
                    builder.attach([Read { file, content }]);
                }
                Piece::Thought(_) | Piece::Call(_) | Piece::Item(_) => {}
            }
        }
    }

    fn read_assistant(
        &mut self,
        builder: &mut Builder<'log>,
        message: Message<'log>,
        metadata: &Object<'log>,
    ) {
        let time = message.time();
        builder.add_thoughts(message.content.thoughts());
        let (prose, calls) = message.content.text_and_calls();
        let prose = prose.read().into_owned();
        if metadata.string("displayRole").as_deref() == Some("error") {
            builder.note_time(time);
            self.ending = Some(stops::provider_error(&prose));
            return;
        }
        if let Some(model) = message.model_info.get("id").and_then(Json::text) {
            builder.use_model(&model);
        }
        let id = message
            .id
            .map(|id| FixedState::default().hash_one((id.raw(), time)));
        builder.request(id, time, result::usage(&message.metrics));
        for activity in listed(metadata, "modelToolActivities") {
            provider::add_activity(builder, &activity.object());
        }
        let (first, unparsed) = (
            builder.run.calls.len(),
            unparsed_arguments(metadata, &calls),
        );
        self.read_reply(builder, prose, calls);
        for (position, arguments) in unparsed {
            read_unparsed_edit(&mut builder.run.calls[first + position], &arguments);
        }
    }

    /// The reply to the latest request.
    pub fn read_reply(
        &mut self,
        builder: &mut Builder<'log>,
        prose: String,
        calls: Vec<ToolUse<'log>>,
    ) {
        self.mistakes_before = self.mistakes();
        self.is_mistake = None;
        let (voice, ending) = match calls.is_empty() {
            true => (Voice::LastReply, Ending::Completed),
            false => (Voice::Aside, Ending::Unfinished),
        };
        self.ending = Some(ending);
        if !prose.is_empty() {
            builder.add_remark(voice, prose);
        }
        for ToolUse { id, name, input } in calls {
            let index = builder.call(name, input);
            self.unanswered.insert((id.unwrap_or_default(), index));
        }
    }

    /// Cline sent the model back to work, so its reply closed nothing.
    pub fn send_back(&mut self, builder: &mut Builder) {
        let last = builder.run.remarks.last_mut();
        if let Some(remark) = last.filter(|it| it.voice == Voice::LastReply)
            && self.ending == Some(Ending::Completed)
        {
            remark.voice = Voice::Reply;
            self.ending = Some(Ending::Unfinished);
        }
    }

    fn read_words(
        &mut self,
        builder: &mut Builder<'log>,
        source: &LogText<'log>,
        is_marked: bool,
        time: Option<Timestamp>,
    ) {
        let text = source.read();
        // The old engine's messages should have come first.
        builder.run.session.abridged |=
            text.starts_with(LEGACY_WARNING) && builder.run.requests.is_empty();
        match prompt::speaker(&text, is_marked) {
            Speaker::Reminder => self.send_back(builder),
            Speaker::Guard(words) => {
                let turn = builder.run.turns.len().saturating_sub(1);
                builder.run.guard_messages.push((turn, words.into()));
                self.send_back(builder);
            }
            Speaker::News => builder.note_time(time),
            Speaker::User { words, mode } => {
                builder.mode = mode.unwrap_or(builder.mode);
                builder.add_user_words(words, time);
                builder.attach(mentions::attachments(
                    &text,
                    source,
                    prompt::attachments_start(&text),
                ));
                self.ending = self.ending.take().map(|_| Ending::Unfinished);
                (self.mistakes_before, self.is_mistake) = (0, None);
            }
        }
    }

    pub fn read_result(
        &mut self,
        builder: &mut Builder<'log>,
        result: ToolResult<'log>,
        time: Option<Timestamp>,
    ) {
        let id = result.id.unwrap_or_default();
        let Some(&(_, index)) = self.unanswered.range((id, 0)..(id, usize::MAX)).next() else {
            return;
        };
        self.unanswered.remove(&(id, index));
        self.is_mistake = Some(self.is_mistake != Some(false) && result.is_error == Some(true));
        let call = &mut builder.run.calls[index];
        let request = &mut builder.run.requests[call.request];
        request.was_rejected = self.is_mistake == Some(true);
        request.answered_at = time;
        let words = result::apply(call, result, builder.mode);
        if call.kind == Some(ToolKind::Finish) && call.outcome == Outcome::Ok {
            self.ending = Some(Ending::Completed);
        }
        // With nobody there, Cline answers a question with the model's own first option.
        let is_clines = |words: &str| {
            self.attendance == Attendance::Unattended
                && call
                    .arguments
                    .values("options")
                    .first()
                    .is_some_and(|first| first == words)
        };
        match words {
            Some(words) if !is_clines(&words) => builder.add_user_words(&words, time),
            _ => builder.note_time(time),
        }
    }

    fn mistakes(&self) -> usize {
        if self.is_mistake == Some(true) {
            self.mistakes_before + 1
        } else {
            0
        }
    }

    /// A call with no result may be running, or have been cut short, unless the status says otherwise.
    pub fn mark_calls_not_started(&self, run: &mut Trajectory, status: RunStatus) {
        let first_of_last_reply = run.requests.last().map_or(0, |it| it.calls.start);
        for &(_, index) in &self.unanswered {
            let is_latest = index >= first_of_last_reply;
            let never_started = match status {
                // Cline asks about all the calls of a reply before it runs any.
                RunStatus::AwaitsApproval if is_latest => true,
                RunStatus::Running if is_latest => false,
                RunStatus::Killed => false,
                // The extension stores a result even for a call that the user breaks off, but none after a hook's cancel.
                _ => run.session.is_from_extension(),
            };
            if never_started {
                run.calls[index].outcome = Outcome::NotStarted;
            }
            run.session.awaits_approval |= is_latest && status == RunStatus::AwaitsApproval;
        }
    }

    /// Cline stores no reason for a stop, so it is told from the status and the last messages.
    pub fn ending(&self, run: &Trajectory, status: Option<RunStatus>) -> Ending {
        let last = run.calls.last();
        let is_answered = self.has_answered_the_last_reply(run);
        let reason = match (self.ending.clone(), status) {
            (Some(stopped @ Ending::Aborted(_)), _) => return stopped,
            (None, Some(RunStatus::Running | RunStatus::AwaitsApproval)) => return Ending::Running,
            (None, _) => return Ending::NoReply,
            (Some(Ending::Completed), Some(RunStatus::Cancelled)) => StopReason::Cancelled,
            (Some(Ending::Completed), _) => return Ending::Completed,
            (_, None | Some(RunStatus::Cancelled)) if ends_in_a_loop(&run.calls) => {
                StopReason::Loop
            }
            (_, Some(RunStatus::Cancelled)) if self.mistakes() >= LOWEST_MISTAKE_LIMIT => {
                StopReason::MistakeLimit
            }
            (_, None) if self.mistakes() >= MISTAKE_LIMIT => StopReason::MistakeLimit,
            (_, None) if last.is_some_and(was_aborted) => StopReason::Cancelled,
            (_, Some(RunStatus::Cancelled)) => StopReason::Cancelled,
            _ if !is_answered && last.and_then(|it| it.kind) == Some(ToolKind::Converse) => {
                return Ending::Waiting;
            }
            (_, Some(RunStatus::Running | RunStatus::AwaitsApproval)) => return Ending::Running,
            _ if !is_answered && last.is_some_and(|it| it.outcome == Outcome::NotStarted) => {
                StopReason::Cancelled
            }
            (_, Some(RunStatus::ProviderFailed)) if is_answered && self.mistakes() == 0 => {
                StopReason::Provider
            }
            (_, None) if self.is_mistake.is_some() && is_answered => return Ending::Unknown,
            _ => return Ending::Unfinished,
        };
        Ending::aborted(reason)
    }

    fn has_answered_the_last_reply(&self, run: &Trajectory) -> bool {
        let first = run.requests.last().map_or(0, |request| request.calls.start);
        self.unanswered.iter().all(|&(_, index)| index < first)
    }
}

fn listed<'log>(metadata: &Object<'log>, key: &str) -> Vec<Json<'log>> {
    metadata.get(key).and_then(Json::list).unwrap_or_default()
}

/// The arguments that Cline could not parse, each with its call's position in the reply.
fn unparsed_arguments<'log>(metadata: &Object<'log>, calls: &[ToolUse]) -> Vec<(usize, String)> {
    let with_id = |call: Json<'log>| {
        let arguments = call.get("input")?.get("rawInputText")?;
        Some((call.get("toolCallId")?.raw(), arguments))
    };
    let invalid = listed(metadata, "invalidToolCalls").into_iter();
    let by_id: HashMap<&str, Json> = invalid.filter_map(with_id).collect();
    let of = |(position, call): (usize, &ToolUse)| Some((position, by_id.get(call.id?)?.string()?));
    calls.iter().enumerate().filter_map(of).collect()
}

/// What can be told from arguments that Cline could not parse.
fn read_unparsed_edit(call: &mut Call, arguments: &str) {
    let Action::Edit(edit) = &mut call.action else {
        return;
    };
    let parsed = Cursor::read_all(arguments, Cursor::value);
    if arguments.starts_with('{') && parsed.is_err_and(|flaw| flaw == Flaw::CutOff) {
        edit.cut_off("the arguments' closing brace");
    }
    let path = pattern!(r#"^\{\s*"path"\s*:\s*("(?:[^"\\]|\\.)+")"#).captures(arguments);
    if let Some(path) = path.and_then(|found| Json::parse(&found[1])?.string()) {
        edit.changes = vec![Change::new(File::new(path), ChangeKind::Update, Vec::new())];
    }
}

fn ends_in_a_loop(calls: &[Call]) -> bool {
    calls
        .last_chunk::<LOOP_LIMIT>()
        .is_some_and(|[earlier @ .., last]| {
            last.outcome == Outcome::Unknown
                && earlier
                    .iter()
                    .all(|call| call.fingerprint == last.fingerprint)
        })
}

fn was_aborted(call: &Call) -> bool {
    call.commands().any(|command| matches!(&command.end, CommandEnd::Stopped(why) if why.raw().ends_with("aborted")))
}
