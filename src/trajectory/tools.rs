//! Cline's tools, in both families.

use super::EditTool;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Read,
    Edit(EditTool),
    Run,
    Finish,
    /// Its result is the user's answer.
    Converse,
    Delegate,
    External,
    Inert,
}

use EditTool::{Editor, Patch, SearchReplace, WholeFile};
use Kind::{Converse, Delegate, Edit, External, Finish, Inert, Read, Run};

type Group = (Kind, &'static [&'static str]);

/// The CLI's, and those of the extension's SDK engine.
#[rustfmt::skip]
const SDK: &[Group] = &[
    (Read, &["read_files"]),
    (Edit(Editor), &["editor"]),
    (Edit(Patch), &["apply_patch"]),
    (Run, &["run_commands"]),
    (Finish, &["submit_and_exit"]),
    (Converse, &["ask_question"]),
    (Inert, &["fetch_web_content", "search_codebase", "skills"]),
    (Delegate, &[
        "spawn_agent", "ux_verifier", "team_attach_outcome_fragment", "team_await_runs", "team_broadcast",
        "team_cancel_run", "team_cleanup", "team_create_outcome", "team_finalize_outcome", "team_list_outcomes",
        "team_list_runs", "team_mission_log", "team_read_mailbox", "team_review_outcome_fragment", "team_run_task",
        "team_send_message", "team_shutdown_teammate", "team_spawn_teammate", "team_status", "team_task",
    ]),
];

/// The classic extension's, which may be written as XML.
#[rustfmt::skip]
const CLASSIC: &[Group] = &[
    (Read, &["read_file"]),
    (Edit(SearchReplace), &["replace_in_file"]),
    (Edit(WholeFile), &["write_to_file", "new_rule"]),
    (Edit(Patch), &["apply_patch"]),
    (Run, &["execute_command"]),
    (Finish, &["attempt_completion"]),
    (Converse, &["ask_followup_question", "plan_mode_respond", RETIRED]),
    (Delegate, &["use_subagents"]),
    (External, &["use_mcp_tool", "browser_action"]),
    (Inert, &[
        "access_mcp_resource", "act_mode_respond", "condense", "focus_chain", "generate_explanation",
        "list_code_definition_names", "list_files", "load_mcp_documentation", "new_task", "report_bug",
        "search_files", "summarize_task", "use_skill", "web_fetch", "web_search",
    ]),
];

/// Only in logs from before 3.8.4.
const RETIRED: &str = "plan_mode_response";

/// `None` for an MCP server's tool or an invented one.
pub fn kind(name: &str) -> Option<Kind> {
    SDK.iter()
        .chain(CLASSIC)
        .find(|(_, names)| names.contains(&name))
        .map(|(kind, _)| *kind)
}

pub fn is_classic(name: &str) -> bool {
    CLASSIC.iter().any(|(_, names)| names.contains(&name))
}

/// Today's tools, sorted.
pub fn names() -> std::collections::BTreeSet<&'static str> {
    SDK.iter()
        .chain(CLASSIC)
        .flat_map(|(_, names)| names.iter().copied())
        .filter(|&name| name != RETIRED)
        .collect()
}
