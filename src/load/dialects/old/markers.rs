//! The words with which the classic engine starts a result. They count only there, because files quote them.

use crate::syntax::text::starts_with_any;

/// How an export starts: today, and up to 1.1.
pub const TASK_OPENINGS: [&str; 2] = ["**User:**\n\n<task>", "**User:**\n\nTask: \""];

pub const NO_TOOL_USED: &str = "[ERROR] You did not use a tool";

pub const AMENDED: [&str; 2] = [
    "The user made the following updates to your content:",
    "The user accepted but made the following changes",
];
const SAVED: [&str; 5] = [
    "The content was successfully saved to ",
    "Successfully applied patch",
    "Changes applied to ",
    "New file created and content written to ",
    "New file written to ",
];
pub const DENIED: &str = "The user denied this ";
pub const FAILED: &str = "The tool execution failed with the following error:";
/// Failures up to 1.5, which had no wrapper.
pub const BARE_ERRORS: [&str; 4] = [
    "Error: Missing ",
    "Error writing file:",
    "Error reading file:",
    "Error executing command:",
];
pub const INTERRUPTED: &str = "Task was interrupted before this tool call could be completed.";
pub const NO_RESULT: [&str; 2] = ["(tool did not return anything)", "result missing"];
pub const COMPLETION_ANSWERED: [&str; 2] =
    ["The user has provided feedback", "The user is not pleased"];

pub const COMMAND_SUCCEEDED: &str = "Command executed successfully";
pub const COMMAND_FAILED: [&str; 2] = [
    "Command failed with exit code",
    "Command terminated by signal",
];
pub const COMMAND_UNFINISHED: [&str; 6] = [
    "Command is still running",
    "Command is running in the background",
    "Command timed out after",
    "Command execution timed out after",
    "Command cancelled.",
    "Command was cancelled by the user.",
];

const SKIP_NOTICES: [(&str, &str); 4] = [
    ("Tool [", "not executed"),
    (
        "Tool was interrupted and not executed",
        "rejecting a previous tool",
    ),
    ("Skipping tool ", "rejecting a previous tool"),
    ("Skipping tool execution", "user rejection"),
];

pub fn says_saved(body: &str) -> bool {
    starts_with_any(body, &SAVED) || starts_with_any(body, &AMENDED)
}

/// Whether the rest of a result gives an error, or may give the user's reason for a refusal.
pub fn tells_of_trouble(opening: &str) -> bool {
    let opening = opening.trim_start();
    starts_with_any(opening, &[DENIED, FAILED]) || starts_with_any(opening, &BARE_ERRORS)
}

pub fn is_skip_notice(text: &str) -> bool {
    let fits = |(start, words): &(&str, &str)| text.starts_with(start) && text.contains(words);
    SKIP_NOTICES.iter().any(fits)
}

/// For results that came with images or feedback, which have no header.
pub fn starts_like_a_result(text: &str) -> bool {
    let others = [
        DENIED,
        FAILED,
        INTERRUPTED,
        "Command executed",
        "The browser action has been",
        "Successfully read image",
        "<answer>",
    ];
    let groups = [&COMMAND_FAILED[..], &COMMAND_UNFINISHED, &others];
    says_saved(text) || groups.iter().any(|markers| starts_with_any(text, markers))
}
