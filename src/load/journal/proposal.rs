//! The calls of one reply, from the entries that showed them and the results that name them.

use std::collections::{HashMap, VecDeque};

use super::JournalEntry;
use crate::load::builder::{Input, Parameter};
use crate::load::dialects::old::{self, NativeCall};
use crate::syntax::json::Object;
use crate::trajectory::tools::{self, ToolKind};
use crate::trajectory::{Action, Call, Outcome};

const WRITE: &str = "write_to_file";
const REPLACE: &str = "replace_in_file";
const PATCH: &str = "apply_patch";
const FINISH: &str = "attempt_completion";

/// An entry's name for a tool, and the tool's own.
#[rustfmt::skip]
const TOOLS: [(&str, &str); 12] = [
    ("readFile", "read_file"), ("listFilesTopLevel", "list_files"), ("listFilesRecursive", "list_files"),
    ("listCodeDefinitionNames", "list_code_definition_names"), ("searchFiles", "search_files"),
    ("webFetch", "web_fetch"), ("webSearch", "web_search"), ("summarizeTask", "summarize_task"),
    ("useSkill", "use_skill"), ("newFileCreated", WRITE), ("editedExistingFile", WRITE), ("fileDeleted", PATCH),
];

/// A call as the user was shown it.
#[derive(Default)]
pub struct Proposal {
    tool: String,
    parameters: Vec<(&'static str, String)>,
    /// An edit's text, whose parameter depends on the tool.
    payload: Option<String>,
    /// The entry was still being written.
    is_partial: bool,
}

pub fn all_in(entries: &[&JournalEntry]) -> Vec<Proposal> {
    let mut all: Vec<Proposal> = Vec::new();
    for proposal in entries.iter().filter_map(|entry| Proposal::shown_by(entry)) {
        match all.last_mut() {
            // A completion may bring a command to show the result.
            Some(last) if last.tool == FINISH && proposal.tool == "execute_command" => {
                last.parameters.extend(proposal.parameters);
            }
            Some(last) if last.is_partial && last.family() == proposal.family() => *last = proposal,
            _ => all.push(proposal),
        }
    }
    all
}

/// Gives each proposal the tool that its result in `answer` names. A result with no entry is a call too.
pub fn matched(proposals: Vec<Proposal>, answer: &str, joint: &str) -> Vec<Proposal> {
    let waiting: Vec<&str> = proposals
        .iter()
        .flat_map(Proposal::possible_tools)
        .collect();
    let results = old::results_in(answer, joint, &waiting);

    let mut unanswered: HashMap<String, VecDeque<usize>> = HashMap::new();
    for (index, proposal) in proposals.iter().enumerate() {
        unanswered
            .entry(proposal.family().into())
            .or_default()
            .push_back(index);
    }
    let mut proposals: Vec<Option<Proposal>> = proposals.into_iter().map(Some).collect();
    let mut calls = Vec::new();
    for (at, (tool, subject)) in results.iter().enumerate() {
        let named = Proposal::named(tool, subject);
        let shown = unanswered
            .get_mut(named.family())
            .and_then(VecDeque::pop_front);
        match shown.and_then(|index| proposals[index].take()) {
            Some(shown) => calls.push(Proposal {
                tool: named.tool,
                ..shown
            }),
            None if at > 0 && results[at - 1] == results[at] => {}
            None => calls.push(named),
        }
    }
    // A patch has an entry for each of its files.
    let has_patch = calls.iter().any(|call| call.tool == PATCH);
    calls.extend(
        proposals
            .into_iter()
            .flatten()
            .filter(|it| !(has_patch && it.is_edit())),
    );
    calls
}

impl Proposal {
    fn shown_by(entry: &JournalEntry) -> Option<Self> {
        let text = || entry.text();
        let member = |key| Object::parse(&text()).string(key);
        let (tool, key, value) = match &*entry.kind {
            "tool" => return Self::of_tool(&Object::parse(&text()), entry.is_partial()),
            "command" => (
                "execute_command",
                "command",
                text().trim_end_matches("REQ_APP").into(),
            ),
            "completion_result" if !text().is_empty() => (
                FINISH,
                "result",
                text().trim_end_matches("HAS_CHANGES").into(),
            ),
            "followup" => (
                "ask_followup_question",
                "question",
                member("question").unwrap_or_else(text),
            ),
            "plan_mode_respond" | "plan_mode_response" => (
                &*entry.kind,
                "response",
                member("response").unwrap_or_else(text),
            ),
            "use_mcp_server" if member("uri").is_some() => {
                ("access_mcp_resource", "arguments", text())
            }
            "use_mcp_server" => ("use_mcp_tool", "arguments", text()),
            "browser_action" | "browser_action_launch" => ("browser_action", "action", text()),
            "new_task" | "condense" | "report_bug" | "load_mcp_documentation" | "use_subagents" => {
                (&*entry.kind, "context", text())
            }
            _ => return None,
        };
        Some(Self {
            tool: tool.into(),
            parameters: vec![(key, value)],
            payload: None,
            is_partial: entry.is_partial(),
        })
    }

    fn of_tool(shown: &Object, is_partial: bool) -> Option<Self> {
        let name = shown.string("tool")?;
        let known = TOOLS.iter().find(|(shown_as, _)| *shown_as == name);
        let keys = [
            ("path", "path"),
            ("regex", "regex"),
            ("readLineStart", "start_line"),
            ("readLineEnd", "end_line"),
        ];
        let parameter = |(key, name)| Some((name, shown.get(key)?.plain()));
        let mut proposal = Self {
            tool: known.map_or(name, |(_, tool)| (*tool).into()),
            parameters: keys.into_iter().filter_map(parameter).collect(),
            payload: None,
            is_partial,
        };
        if proposal.is_edit() && !is_partial {
            proposal.payload = shown.string("content");
        }
        // This stands only if no result names the tool.
        match proposal
            .payload
            .as_deref()
            .and_then(|text| text.lines().next())
        {
            Some(line) if line.ends_with(" SEARCH") => proposal.tool = REPLACE.into(),
            Some(line) if line.starts_with("*** ") || line == "%%bash" => {
                proposal.tool = PATCH.into()
            }
            _ => {}
        }
        Some(proposal)
    }

    /// All that a result's header tells.
    fn named(tool: &str, subject: &Option<String>) -> Self {
        let key = match tools::kind(tool) {
            Some(ToolKind::Run) => "command",
            Some(ToolKind::Converse) => "question",
            _ => "path",
        };
        Self {
            tool: tool.into(),
            parameters: subject
                .iter()
                .map(|subject| (key, subject.clone()))
                .collect(),
            ..Self::default()
        }
    }

    fn is_edit(&self) -> bool {
        matches!(tools::kind(&self.tool), Some(ToolKind::Edit(_)))
    }

    fn possible_tools(&self) -> Vec<&str> {
        if self.is_edit() {
            vec![WRITE, REPLACE, PATCH, "new_rule"]
        } else {
            vec![&self.tool]
        }
    }

    /// Entries do not tell the editing tools apart.
    fn family(&self) -> &str {
        if self.is_edit() { WRITE } else { &self.tool }
    }

    /// The parameter that holds an edit's text, if the entry has all of it.
    fn payload(&self) -> Option<(&'static str, &str)> {
        let text = self.payload.as_deref()?;
        match &*self.tool {
            PATCH => text.contains("*** Begin Patch").then_some(("input", text)),
            REPLACE => Some(("diff", text)),
            _ => Some(("content", text)),
        }
    }

    pub fn call<'log>(&self) -> NativeCall<'static, 'log> {
        let given = self
            .parameters
            .iter()
            .map(|(name, value)| (*name, value.as_str()));
        let parameter = |(name, value): (_, &str)| Parameter::new(name, value.to_owned().into());
        NativeCall {
            id: None,
            name: self.tool.clone().into(),
            input: Input::Named(given.chain(self.payload()).map(parameter).collect()),
        }
    }

    /// What the entry lacks is no fault of the model's.
    pub fn note_gaps(&self, call: &mut Call) {
        if self.is_partial {
            // A result overrules this.
            call.outcome = Outcome::Interrupted;
        }
        if let (Action::Edit(edit), None) = (&mut call.action, self.payload()) {
            let path = self.parameters.iter().find(|(name, _)| *name == "path");
            edit.unrecorded(path.map(|(_, path)| path.as_str()));
        }
    }
}
