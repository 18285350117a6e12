//! Cline's tools, in both families.

use super::EditTool;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ToolKind {
    Read,
    Edit(EditTool),
    Run,
    Finish,
    /// Its result is the user's answer.
    Converse,
    Delegate(Delegation),
    External,
    Inert,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Delegation {
    /// The other agent writes a log of its own for this call.
    Logged,
    Unlogged,
}

use Delegation::{Logged, Unlogged};
use EditTool::{Editor, Patch, SearchReplace, WholeFile};
use ToolKind::{Converse, Delegate, Edit, External, Finish, Inert, Read, Run};

type ToolsOfAKind = (ToolKind, &'static [&'static str]);

/// The CLI's, and those of the extension's SDK engine.
#[rustfmt::skip]
const SDK: &[ToolsOfAKind] = &[
    (Read, &["read_files"]),
    (Edit(Editor), &["editor"]),
    (Edit(Patch), &["apply_patch"]),
    (Run, &["run_commands"]),
    (Finish, &["submit_and_exit"]),
    (Converse, &["ask_question"]),
    (Inert, &["fetch_web_content", "search_codebase", "skills", "switch_to_act_mode"]),
    (Delegate(Logged), &["spawn_agent", "team_run_task"]),
    (Delegate(Unlogged), &[
        "ux_verifier", "team_attach_outcome_fragment", "team_await_runs", "team_broadcast",
        "team_cancel_run", "team_cleanup", "team_create_outcome", "team_finalize_outcome", "team_list_outcomes",
        "team_list_runs", "team_mission_log", "team_read_mailbox", "team_review_outcome_fragment",
        "team_send_message", "team_shutdown_teammate", "team_spawn_teammate", "team_status", "team_task",
    ]),
];

/// The classic extension's, which may be written as XML.
#[rustfmt::skip]
const CLASSIC: &[ToolsOfAKind] = &[
    (Read, &["read_file"]),
    (Edit(SearchReplace), &["replace_in_file"]),
    (Edit(WholeFile), &["write_to_file", "new_rule"]),
    (Edit(Patch), &["apply_patch"]),
    (Run, &["execute_command"]),
    (Finish, &["attempt_completion"]),
    (Converse, &["ask_followup_question", "plan_mode_respond"]),
    (Delegate(Unlogged), &["use_subagents"]),
    (External, &["use_mcp_tool", "browser_action"]),
    (Inert, &[
        "access_mcp_resource", "act_mode_respond", "condense", "focus_chain", "generate_explanation",
        "list_code_definition_names", "list_files", "load_mcp_documentation", "new_task", "report_bug",
        "search_files", "summarize_task", "use_skill", "web_fetch", "web_search",
    ]),
];

/// Only in old logs.
#[rustfmt::skip]
const RETIRED: &[ToolsOfAKind] = &[
    (Converse, &["plan_mode_response"]),
    (Inert, &[
        "inspect_site", "list_files_recursive", "list_files_top_level", "view_source_code_definitions_top_level",
    ]),
];

/// Those that the `claude-code` provider runs by itself, and two that any provider may.
#[rustfmt::skip]
const OF_PROVIDERS: &[ToolsOfAKind] = &[
    (Read, &["Read"]),
    (Edit(Editor), &["Edit"]),
    (Edit(WholeFile), &["Write"]),
    (Run, &["Bash"]),
    (Inert, &["Glob", "Grep", "LS", "TodoWrite", "WebFetch", "WebSearch", "image_generation", "web_search"]),
];

pub fn kind_at_a_provider(name: &str) -> Option<ToolKind> {
    kind_among(OF_PROVIDERS, name)
}

/// `None` for an MCP server's tool or an invented one.
pub fn kind(name: &str) -> Option<ToolKind> {
    // Each file in `.cline/agents` gives one.
    if name.starts_with("subagent_") && !name.contains("__") {
        return Some(Delegate(Logged));
    }
    [SDK, CLASSIC, RETIRED]
        .into_iter()
        .find_map(|groups| kind_among(groups, name))
}

pub fn is_classic(name: &str) -> bool {
    kind_among(CLASSIC, name)
        .or_else(|| kind_among(RETIRED, name))
        .is_some()
}

/// Today's tools, sorted.
pub fn names() -> std::collections::BTreeSet<&'static str> {
    let groups = SDK.iter().chain(CLASSIC);
    groups
        .flat_map(|(_, names)| names.iter().copied())
        .collect()
}

fn kind_among(groups: &[ToolsOfAKind], name: &str) -> Option<ToolKind> {
    let (kind, _) = groups.iter().find(|(_, names)| names.contains(&name))?;
    Some(*kind)
}
