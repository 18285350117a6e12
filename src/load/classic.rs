//! Messages as the extension's classic engine writes them: calls mostly as XML, results as text.

use std::borrow::Cow;
use std::collections::HashSet;

use super::classic_pairing::{Answer, Waiting};
use super::classic_result;
use super::message::{Message, Piece};
use super::sdk;
use super::transcript::{Draft, LEGACY_WARNING};
use crate::syntax::json::Json;
use crate::syntax::xml_calls::{self, XmlCall};
use crate::trajectory::tools::{self, Kind};
use crate::trajectory::{Action, ChangeKind, Mode, Outcome, Voice};

const INTERRUPTION: &str = "\n\n[Response interrupted by ";
const EMPTY_REPLY: &str = "Failure: I did not provide a response.";
const USER_TAGS: [&str; 4] = ["task", "feedback", "answer", "user_message"];
/// Blocks that show that the user acted, even without words.
const USER_ACTS: [&str; 2] = ["[TASK RESUMPTION]", "[The user has switched to"];

#[derive(Default)]
pub struct Classic<'log> {
    waiting: Waiting<'log>,
    /// Files that the task's listing or an attachment shows to exist.
    existing: HashSet<String>,
    pub is_roo: bool,
    /// Whether the SDK engine has taken over.
    pub handed_over: bool,
}

impl<'log> Classic<'log> {
    pub fn read_assistant(&mut self, draft: &mut Draft<'log>, message: Message<'log>) {
        let (text, native) = message.content.text_and_calls(draft.log);
        let (text, interruption) = split_interruption(&text);
        let scan = xml_calls::scan(text, |name| native.is_empty() && tools::is_classic(name));
        let made_calls = !scan.calls.is_empty() || !native.is_empty();
        if !scan.prose.trim().is_empty() && scan.prose != EMPTY_REPLY {
            // What was broken off is no whole reply.
            draft.say(
                if made_calls || interruption.is_some() {
                    Voice::Aside
                } else {
                    Voice::Reply
                },
                scan.prose,
            );
        }
        self.waiting = Waiting::default();
        for call in &scan.calls {
            let index = self.add_xml_call(draft, call);
            // The notice about a tool result comes after a whole call, which ran.
            if interruption.is_some_and(|by| !call.closed || !by.starts_with("a tool use result")) {
                draft.run.calls[index].outcome = Outcome::Interrupted;
            }
        }
        for block in native {
            let tool = block.name.and_then(Json::text).unwrap_or_default();
            let index = draft.call(tool, block.input.map(|input| Cow::Borrowed(input.0)));
            self.wait_for(draft, index, block.id.map(Json::raw));
            if interruption.is_some() {
                draft.run.calls[index].outcome = Outcome::Interrupted;
            }
        }
    }

    fn add_xml_call(&mut self, draft: &mut Draft<'log>, call: &XmlCall) -> usize {
        let input = serde_json::value::to_raw_value(&call.parameters)
            .ok()
            .map(Cow::Owned);
        let index = draft.call(call.tool.to_owned().into(), input);
        if let (Action::Edit(edit), Some(parameter)) =
            (&mut draft.run.calls[index].action, call.open_parameter)
        {
            edit.left_open(parameter);
        }
        self.wait_for(draft, index, None);
        index
    }

    fn wait_for(&mut self, draft: &mut Draft, index: usize, id: Option<&'log str>) {
        self.waiting.add(index, &draft.run.calls[index].tool, id);
        if let Action::Edit(edit) = &mut draft.run.calls[index].action {
            for change in edit
                .changes
                .iter_mut()
                .filter(|change| change.kind == ChangeKind::Write)
            {
                if self.existing.contains(&change.file.spelling) {
                    change.kind = ChangeKind::Overwrite;
                }
            }
        }
    }

    pub fn read_user(&mut self, draft: &mut Draft<'log>, message: Message<'log>) {
        let mut answers = Vec::new();
        let mut pieces = message.content.pieces(draft.log).peekable();
        while let Some(piece) = pieces.next() {
            match piece {
                Piece::Result(block) => answers.extend(Answer::native(*block, draft.log)),
                Piece::Text(block) => {
                    let text = block.read();
                    let next_text = || match pieces.next_if(|piece| matches!(piece, Piece::Text(_)))
                    {
                        Some(Piece::Text(body)) => Some(body),
                        _ => None,
                    };
                    match Answer::starting_at(&block, &text, next_text) {
                        Some(answer) => answers.push(answer),
                        None => self.read_other_block(draft, &text),
                    }
                }
                Piece::Image => {
                    if let Some(answer) = answers.last_mut() {
                        answer.has_image = true;
                    }
                }
                _ => {}
            }
        }
        for (index, answer) in self.waiting.pair(answers) {
            let call = &mut draft.run.calls[index];
            let body = answer.body.read();
            classic_result::apply(call, &answer, &body);
            // Only these results can hold the user's words; a file that was read may merely look so.
            let may_speak = matches!(
                tools::kind(&call.tool),
                Some(Kind::Finish | Kind::Converse | Kind::Run)
            );
            if may_speak || call.outcome == Outcome::Denied {
                self.read_user_words(draft, &body);
            }
        }
    }

    fn read_other_block(&mut self, draft: &mut Draft, text: &str) {
        if text.starts_with(LEGACY_WARNING) {
            self.handed_over = true;
        } else if let Some((mode, words)) =
            sdk::user_input(text).filter(|_| draft.run.session.abridged)
        {
            (self.handed_over, draft.mode) = (true, mode);
            draft.say(Voice::User, words.to_owned());
        } else if !text.starts_with("<hook_context") {
            // The user may have pasted such a section from elsewhere, but Cline's own is a block, or ends one.
            let is_clines = |(words, rest): &(&str, &str)| {
                words.is_empty() || rest.trim_end().ends_with("</environment_details>")
            };
            let (words, environment) = text
                .rsplit_once("<environment_details>")
                .filter(is_clines)
                .unwrap_or((text, ""));
            self.read_environment(draft, environment);
            if !self.read_user_words(draft, words)
                && draft.run.turns.is_empty()
                && !words.trim().is_empty()
            {
                draft.say(Voice::User, words.to_owned());
            }
        }
    }

    /// Whether the text shows the user taking a turn.
    fn read_user_words(&mut self, draft: &mut Draft, text: &str) -> bool {
        let tagged = USER_TAGS.iter().find_map(|tag| {
            text.split_once(&format!("<{tag}>"))?
                .1
                .split_once(&format!("</{tag}>"))
        });
        let Some((words, attachments)) = tagged.or(USER_ACTS
            .iter()
            .any(|start| text.starts_with(start))
            .then_some(("", "")))
        else {
            return false;
        };
        let attached = attachments
            .split("<file_content path=\"")
            .skip(1)
            .filter_map(|rest| rest.split_once('"'));
        self.existing
            .extend(attached.map(|(path, _)| path.to_owned()));
        draft.say(Voice::User, words.trim().to_owned());
        true
    }

    fn read_environment(&mut self, draft: &mut Draft, details: &str) {
        if let Some((_, mode)) = details.rsplit_once("# Current Mode") {
            let mode = mode.trim_start();
            self.is_roo |= mode.starts_with("<slug>");
            draft.mode = if mode.starts_with("PLAN MODE") {
                Mode::Plan
            } else {
                Mode::Act
            };
        }
        let listing = details
            .split_once("# Current Working Directory (")
            .and_then(|(_, rest)| rest.split_once(") Files"));
        if let Some((workspace, files)) = listing {
            if !workspace.starts_with("Primary: ") {
                draft
                    .run
                    .session
                    .workspace
                    .get_or_insert_with(|| workspace.to_owned());
            }
            self.existing.extend(
                files
                    .lines()
                    .skip(1)
                    .take_while(|line| !line.is_empty())
                    .map(str::to_owned),
            );
        }
    }
}

/// The text before a closing `[Response interrupted by …]`, and by what.
fn split_interruption(text: &str) -> (&str, Option<&str>) {
    match text.rsplit_once(INTERRUPTION).or(text
        .strip_prefix(INTERRUPTION.trim_start())
        .map(|by| ("", by)))
    {
        Some((before, by)) if by.trim_end().ends_with(']') && !by.trim_end().contains('\n') => {
            (before, Some(by))
        }
        _ => (text, None),
    }
}
