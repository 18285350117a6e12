//! Cline's tools, a row each.

use std::collections::BTreeSet;

pub struct Tool {
    pub name: &'static str,
    pub family: Family,
    pub kind: ToolKind,
    /// The tags that it takes, besides `task_progress`. The first holds its main argument. Only the old engine writes tags.
    pub parameters: &'static [&'static str],
    /// What `ui_messages.json` calls it, where that is not its name.
    pub shown_as: &'static [&'static str],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    /// The CLI's, and those of the extension's new engine.
    Sdk,
    /// The old engine's, which may be written as XML.
    Classic,
    /// Likewise, and only in old logs.
    Retired,
    /// Run by the model's provider, as `claude-code` does.
    Provider,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ToolKind {
    Read,
    Edit(EditTool),
    Run,
    Finish,
    /// Its result is the user's answer.
    Converse,
    /// It asks the user to agree to something, and changes no file.
    Propose,
    /// It shortens what the model is sent.
    Compact,
    /// Likewise, if the user agrees.
    ProposeToCompact,
    Delegate(Delegation),
    Browser,
    Mcp,
    /// It changes nothing.
    Inert,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EditTool {
    Patch,
    Editor,
    SearchReplace,
    WholeFile,
    /// No tool, but a command whose line holds the text.
    Heredoc,
    /// No tool, but a change that the workspace shows a command to have made.
    Observed,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Delegation {
    /// The other agent writes a log of its own for this call.
    Logged,
    Unlogged,
}

use Delegation::{Logged, Unlogged};
use EditTool::{Editor, Patch, SearchReplace, WholeFile};
use Family::{Classic, Provider, Retired, Sdk};
use ToolKind::*;

const fn tool(family: Family, name: &'static str, kind: ToolKind) -> Tool {
    Tool {
        name,
        family,
        kind,
        parameters: &[],
        shown_as: &[],
    }
}

const fn classic(
    name: &'static str,
    kind: ToolKind,
    parameters: &'static [&'static str],
    shown_as: &'static [&'static str],
) -> Tool {
    Tool {
        name,
        family: Classic,
        kind,
        parameters,
        shown_as,
    }
}

/// A name that ends in `_` stands for all that start so.
#[rustfmt::skip]
pub const TOOLS: &[Tool] = &[
    tool(Sdk, "read_files", Read),
    tool(Sdk, "editor", Edit(Editor)),
    tool(Sdk, "run_commands", Run),
    tool(Sdk, "submit_and_exit", Finish),
    tool(Sdk, "ask_question", Converse),
    tool(Sdk, "fetch_web_content", Inert),
    tool(Sdk, "search_codebase", Inert),
    tool(Sdk, "skills", Inert),
    tool(Sdk, "switch_to_act_mode", Inert),
    tool(Sdk, "spawn_agent", Delegate(Logged)),
    tool(Sdk, "team_run_task", Delegate(Logged)),
    // Each file in `.cline/agents` gives one.
    tool(Sdk, "subagent_", Delegate(Logged)),
    tool(Sdk, "team_attach_outcome_fragment", Delegate(Unlogged)),
    tool(Sdk, "team_await_runs", Delegate(Unlogged)),
    tool(Sdk, "team_broadcast", Delegate(Unlogged)),
    tool(Sdk, "team_cancel_run", Delegate(Unlogged)),
    tool(Sdk, "team_cleanup", Delegate(Unlogged)),
    tool(Sdk, "team_create_outcome", Delegate(Unlogged)),
    tool(Sdk, "team_finalize_outcome", Delegate(Unlogged)),
    tool(Sdk, "team_list_outcomes", Delegate(Unlogged)),
    tool(Sdk, "team_list_runs", Delegate(Unlogged)),
    tool(Sdk, "team_mission_log", Delegate(Unlogged)),
    tool(Sdk, "team_read_mailbox", Delegate(Unlogged)),
    tool(Sdk, "team_review_outcome_fragment", Delegate(Unlogged)),
    tool(Sdk, "team_send_message", Delegate(Unlogged)),
    tool(Sdk, "team_shutdown_teammate", Delegate(Unlogged)),
    tool(Sdk, "team_spawn_teammate", Delegate(Unlogged)),
    tool(Sdk, "team_status", Delegate(Unlogged)),
    tool(Sdk, "team_task", Delegate(Unlogged)),
    tool(Sdk, "ux_verifier", Delegate(Unlogged)),

    classic("read_file", Read, &["path", "start_line", "end_line"], &["readFile"]),
    classic("write_to_file", Edit(WholeFile), &["path", "absolutePath", "content"], &["newFileCreated", "editedExistingFile"]),
    classic("new_rule", Edit(WholeFile), &["path", "absolutePath", "content"], &[]),
    classic("replace_in_file", Edit(SearchReplace), &["path", "absolutePath", "diff"], &[]),
    classic("apply_patch", Edit(Patch), &["input"], &["fileDeleted"]),
    classic("execute_command", Run, &["command", "requires_approval", "timeout"], &["command"]),
    classic("attempt_completion", Finish, &["result", "command"], &["completion_result"]),
    classic("ask_followup_question", Converse, &["question", "options"], &["followup"]),
    classic("plan_mode_respond", Converse, &["response", "needs_more_exploration", "options"], &[]),
    classic("act_mode_respond", Inert, &["response", "needs_more_exploration", "options"], &[]),
    classic("new_task", Propose, &["context"], &[]),
    classic("report_bug", Propose, &["title", "what_happened", "steps_to_reproduce", "api_request_output", "additional_context"], &[]),
    classic("condense", ProposeToCompact, &["context"], &[]),
    classic("summarize_task", Compact, &["context"], &["summarizeTask"]),
    classic("use_subagents", Delegate(Unlogged), &["prompt_1", "prompt_2", "prompt_3", "prompt_4", "prompt_5"], &[]),
    classic("use_mcp_tool", Mcp, &["arguments", "server_name", "tool_name"], &["use_mcp_server"]),
    classic("browser_action", Browser, &["action", "url", "coordinate", "text"], &["browser_action_launch"]),
    classic("access_mcp_resource", Inert, &["uri", "server_name"], &[]),
    classic("load_mcp_documentation", Inert, &[], &[]),
    classic("focus_chain", Inert, &[], &[]),
    classic("generate_explanation", Inert, &["title", "from_ref", "to_ref"], &[]),
    classic("list_code_definition_names", Inert, &["path"], &["listCodeDefinitionNames"]),
    classic("list_files", Inert, &["path", "recursive"], &["listFilesTopLevel", "listFilesRecursive"]),
    classic("search_files", Inert, &["path", "regex", "file_pattern", "filePattern"], &["searchFiles"]),
    classic("use_skill", Inert, &["skill_name"], &["useSkill"]),
    classic("web_fetch", Inert, &["url", "prompt"], &["webFetch"]),
    classic("web_search", Inert, &["query", "allowed_domains", "blocked_domains"], &["webSearch"]),

    Tool { family: Retired, ..classic("plan_mode_response", Converse, &["response", "options"], &[]) },
    Tool { family: Retired, ..classic("inspect_site", Inert, &["url"], &[]) },
    Tool { family: Retired, ..classic("list_files_recursive", Inert, &["path"], &[]) },
    Tool { family: Retired, ..classic("list_files_top_level", Inert, &["path"], &[]) },
    Tool { family: Retired, ..classic("view_source_code_definitions_top_level", Inert, &["path"], &[]) },

    tool(Provider, "Read", Read),
    tool(Provider, "Edit", Edit(Editor)),
    tool(Provider, "Write", Edit(WholeFile)),
    tool(Provider, "Bash", Run),
    tool(Provider, "Glob", Inert),
    tool(Provider, "Grep", Inert),
    tool(Provider, "LS", Inert),
    tool(Provider, "TodoWrite", Inert),
    tool(Provider, "WebFetch", Inert),
    tool(Provider, "WebSearch", Inert),
    tool(Provider, "image_generation", Inert),
    tool(Provider, "web_search", Inert),
];

/// The tag that any call may have: the agent's checklist.
pub const CHECKLIST: &str = "task_progress";

impl Tool {
    fn answers_to(&self, name: &str) -> bool {
        // Cline joins an MCP server's name to its tool's with `__`.
        self.name == name
            || self.name.ends_with('_') && name.starts_with(self.name) && !name.contains("__")
    }
}

/// `None` for an MCP server's tool or an invented one.
pub fn named(name: &str) -> Option<&'static Tool> {
    TOOLS
        .iter()
        .find(|it| it.family != Provider && it.answers_to(name))
}

pub fn kind(name: &str) -> Option<ToolKind> {
    Some(named(name)?.kind)
}

pub fn kind_at_a_provider(name: &str) -> Option<ToolKind> {
    Some(
        TOOLS
            .iter()
            .find(|it| it.family == Provider && it.name == name)?
            .kind,
    )
}

/// The tool that an entry of `ui_messages.json` stands for.
pub fn shown_as(name: &str) -> Option<&'static Tool> {
    let mut all = TOOLS
        .iter()
        .filter(|it| matches!(it.family, Classic | Retired));
    all.find(|it| it.name == name || it.shown_as.contains(&name))
}

pub fn is_classic(name: &str) -> bool {
    named(name).is_some_and(|it| matches!(it.family, Classic | Retired))
}

/// The old engine's native name for an MCP server's tool has this in it.
pub fn is_mcp(name: &str) -> bool {
    kind(name) == Some(Mcp) || name.contains("0mcp0")
}

/// Whether any tool takes this tag. Cline's scan does not ask which.
pub fn is_a_parameter(tag: &str) -> bool {
    tag == CHECKLIST || TOOLS.iter().any(|it| it.parameters.contains(&tag))
}

/// Today's tools, sorted.
pub fn names() -> BTreeSet<&'static str> {
    let current = TOOLS.iter().filter(|it| matches!(it.family, Sdk | Classic));
    current
        .map(|it| it.name)
        .filter(|it| !it.ends_with('_'))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::xml_calls;

    #[test]
    fn each_row_is_found_by_each_of_its_names() {
        for row in TOOLS {
            let found = match row.family {
                Provider => kind_at_a_provider(row.name),
                _ => kind(row.name),
            };
            assert_eq!(found, Some(row.kind), "{}", row.name);
            for name in row.shown_as {
                assert_eq!(shown_as(name).map(|it| it.name), Some(row.name));
            }
        }
        assert_eq!(kind("subagent_reviewer"), Some(Delegate(Logged)));
        assert_eq!(kind("subagent_server__status"), None);
    }

    #[test]
    fn a_call_of_each_classic_tool_is_read_with_all_its_parameters() {
        for row in TOOLS.iter().filter(|it| is_classic(it.name)) {
            let tags: String = row
                .parameters
                .iter()
                .map(|it| format!("<{it}>x</{it}>"))
                .collect();
            let sample = format!("<{0}>{tags}</{0}>", row.name);
            let scan = xml_calls::scan(&sample, is_classic);
            assert_eq!(
                scan.calls[0].parameters.len(),
                row.parameters.len(),
                "{sample}"
            );
        }
    }
}
