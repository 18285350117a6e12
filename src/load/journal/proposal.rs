//! The calls of one reply, from the entries that showed them and the results that name them.

use std::collections::{HashMap, VecDeque};

use super::JournalEntry;
use crate::knowledge::tools::{self, ToolKind};
use crate::load::builder::{Input, Parameter};
use crate::load::dialects::old::{self, NativeCall};
use crate::syntax::json::Object;
use crate::trajectory::{Action, Call, Outcome};

const WRITE: &str = "write_to_file";
const REPLACE: &str = "replace_in_file";
const PATCH: &str = "apply_patch";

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
            Some(last)
                if last.kind() == Some(ToolKind::Finish)
                    && proposal.kind() == Some(ToolKind::Run) =>
            {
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
        if entry.kind == "tool" {
            return Self::of_tool(&Object::parse(&entry.text()), entry.is_partial());
        }
        let mut tool = tools::shown_as(&entry.kind)?;
        let text = entry.text();
        let key = tool.parameters.first().unwrap_or(&"context");
        let value = match tool.kind {
            ToolKind::Run => text.trim_end_matches("REQ_APP").into(),
            ToolKind::Finish if text.is_empty() => return None,
            ToolKind::Finish => text.trim_end_matches("HAS_CHANGES").into(),
            ToolKind::Converse => Object::parse(&text).string(key).unwrap_or(text.clone()),
            ToolKind::Mcp if Object::parse(&text).string("uri").is_some() => {
                tool = tools::named("access_mcp_resource")?;
                text
            }
            _ => text,
        };
        Some(Self {
            tool: tool.name.into(),
            parameters: vec![(key, value)],
            payload: None,
            is_partial: entry.is_partial(),
        })
    }

    fn of_tool(shown: &Object, is_partial: bool) -> Option<Self> {
        let name = shown.string("tool")?;

        let keys = [
            ("path", "path"),
            ("regex", "regex"),
            ("readLineStart", "start_line"),
            ("readLineEnd", "end_line"),
        ];
        let parameter = |(key, name)| Some((name, shown.get(key)?.plain()));
        let mut proposal = Self {
            tool: tools::shown_as(&name).map_or(name, |it| it.name.into()),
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

    fn kind(&self) -> Option<ToolKind> {
        tools::kind(&self.tool)
    }

    fn is_edit(&self) -> bool {
        matches!(self.kind(), Some(ToolKind::Edit(_)))
    }

    fn possible_tools(&self) -> Vec<&str> {
        if self.is_edit() {
            let editors = tools::TOOLS
                .iter()
                .filter(|it| matches!(it.kind, ToolKind::Edit(_)) && tools::is_classic(it.name));
            editors.map(|it| it.name).collect()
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
