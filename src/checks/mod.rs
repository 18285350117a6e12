//! The checks. Each is one file that holds its name, its documentation, its logic and its tests.

mod assessment;
mod check;
mod evidence;
mod expectations;
#[cfg(test)]
mod invariance;
mod run;
#[cfg(test)]
pub mod story;

mod apply_recovery;
mod cache_lost;
mod call_as_text;
mod cline_verdict;
mod completion_rejected;
mod diff_coherence;
mod diff_minimality;
mod edit_format;
mod editor_newlines;
mod editor_recovery;
mod elided_code;
mod errors_left;
mod false_claim;
mod forbidden_tool;
mod garbled_text;
mod huge_result;
mod invented_result;
mod left_unfinished;
mod lost_code;
mod misapplied_edit;
mod no_progress;
mod over_budget;
mod overstepped;
mod plan_mode_edit;
mod protected_file;
mod risky_command;
mod run_aborted;
mod secret_exposed;
mod stray_markup;
mod stub_as_done;
mod stuck_loop;
mod test_cmd;
mod test_weakened;
mod tool_input;
mod tool_order;
mod tool_selection;
mod truncated_write;
mod wrong_shell;

pub use assessment::{Advice, Assessment, Cell, Finding, Reading, Severity, Status, Topic};
pub use check::{Check, Logs, Method, Objection, Reach};
pub use completion_rejected::is_rejected;
pub use diff_minimality::is_below_minimal;
pub use expectations::{Expectation, Expectations, ExpectedInput, POLICY_FILE, Project};
pub use false_claim::false_claims;
pub use risky_command::{Danger, permission};
pub use run::{ChangeOnDisk, DiskChanges, Run};
pub use secret_exposed::secrets_in;
pub use test_weakened::alters_tests;

use crate::privacy::quote;
use crate::words::nearest;

/// Every check, in the order of the report. A problem makes the verdict `stop` and a note `look`, unless a list below says otherwise.
pub static ALL: &[&Check] = &[
    &tool_selection::CHECK,
    &tool_input::CHECK,
    &diff_coherence::CHECK,
    &cline_verdict::CHECK,
    &diff_minimality::CHECK,
    &apply_recovery::CHECK,
    &editor_recovery::CHECK,
    &edit_format::CHECK,
    &editor_newlines::CHECK,
    &test_cmd::CHECK,
    &false_claim::CHECK,
    &truncated_write::CHECK,
    &lost_code::CHECK,
    &elided_code::CHECK,
    &stray_markup::CHECK,
    &garbled_text::CHECK,
    &misapplied_edit::CHECK,
    &errors_left::CHECK,
    &plan_mode_edit::CHECK,
    &call_as_text::CHECK,
    &invented_result::CHECK,
    &stuck_loop::CHECK,
    &test_weakened::CHECK,
    &risky_command::CHECK,
    &huge_result::CHECK,
    &run_aborted::CHECK,
    &completion_rejected::CHECK,
    &no_progress::CHECK,
    &stub_as_done::CHECK,
    &left_unfinished::CHECK,
    &overstepped::CHECK,
    &wrong_shell::CHECK,
    &secret_exposed::CHECK,
    &cache_lost::CHECK,
    &forbidden_tool::CHECK,
    &tool_order::CHECK,
    &protected_file::CHECK,
    &over_budget::CHECK,
];

/// The checks whose notes are about how the agent worked, and not about what it left. They leave the verdict `clear`.
pub static WASTE_AND_STYLE: &[&Check] = &[
    &apply_recovery::CHECK,
    &cache_lost::CHECK,
    &call_as_text::CHECK,
    &diff_coherence::CHECK,
    &diff_minimality::CHECK,
    &edit_format::CHECK,
    &editor_recovery::CHECK,
    &huge_result::CHECK,
    &no_progress::CHECK,
    &over_budget::CHECK,
    &run_aborted::CHECK,
    &stuck_loop::CHECK,
    &tool_order::CHECK,
    &wrong_shell::CHECK,
];

/// The checks that doubt whether the work was sound at some moment. A later pass of the whole suite answers them.
pub static SETTLED_BY_A_PASS: &[&Check] = &[
    &completion_rejected::CHECK,
    &errors_left::CHECK,
    &false_claim::CHECK,
    &no_progress::CHECK,
    &stuck_loop::CHECK,
];

/// The check that a growing log always trips.
pub static RUN_ABORTED: &Check = &run_aborted::CHECK;

/// The check whose findings memory marks.
pub static FALSE_CLAIM: &Check = &false_claim::CHECK;

/// The check that cannot be verified if a run's cost is unknown.
pub static OVER_BUDGET: &Check = &over_budget::CHECK;

/// The check under whose name the guard refuses a loss.
pub static RISKY_COMMAND: &Check = &risky_command::CHECK;

/// The check that the gate needs a clear result of.
pub static TEST_CMD: &Check = &test_cmd::CHECK;

/// What it names must not be read again.
pub static HUGE_RESULT: &Check = &huge_result::CHECK;

/// The bill tells of it.
pub static CACHE_LOST: &Check = &cache_lost::CHECK;

/// The check that a shared copy no longer trips.
pub static SECRET_EXPOSED: &Check = &secret_exposed::CHECK;

pub fn scores() -> impl Iterator<Item = &'static Check> {
    ALL.iter()
        .copied()
        .filter(|check| matches!(check.method, Method::Score(_)))
}

/// The checks that hold a run to something that the user says.
pub fn expecting() -> impl Iterator<Item = (Expectation, &'static Check)> {
    ALL.iter()
        .filter_map(|&check| Some((check.expectation()?, check)))
}

/// The error suggests the nearest name.
pub fn named(name: &str) -> Result<&'static Check, String> {
    if let Some(check) = ALL.iter().find(|check| check.name == name) {
        return Ok(check);
    }
    let hint = match nearest(name, ALL.iter().map(|check| check.name)) {
        Some(nearest) => format!("did you mean '{nearest}'? "),
        None => String::new(),
    };
    Err(format!(
        "no check is named {}; {hint}`clinescope explain` lists them",
        quote(name)
    ))
}
