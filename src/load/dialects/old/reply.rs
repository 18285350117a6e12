//! How a reply of the old engine ends, and what that means for its calls.

use crate::knowledge::tools::ToolKind;
use crate::syntax::xml_calls::XmlCall;
use crate::trajectory::{Action, Call, EditTool, Ending, Outcome};

const INTERRUPTION: &str = "\n\n[Response interrupted by ";

/// Who stopped a reply.
#[derive(Clone, Copy, PartialEq)]
pub enum Interruption {
    /// Cline, because the first call had its result.
    Result,
    Provider,
    User,
}

/// The text before a closing `[Response interrupted by …]`, and by whom.
pub fn split_interruption(text: &str) -> (&str, Option<Interruption>) {
    if !text.trim_end().ends_with(']') {
        return (text, None);
    }
    let alone = text
        .strip_prefix(INTERRUPTION.trim_start())
        .map(|by| ("", by));
    let split = text.rsplit_once(INTERRUPTION).or(alone);
    let Some((before, by)) = split.filter(|(_, by)| !by.trim_end().contains('\n')) else {
        return (text, None);
    };
    let by = match by {
        _ if by.starts_with("a tool use result") => Interruption::Result,
        _ if by.starts_with("API Error") => Interruption::Provider,
        _ => Interruption::User,
    };
    (before, Some(by))
}

pub fn note_how_it_ends(call: &mut Call, written: &XmlCall, interruption: Option<Interruption>) {
    // The notice about a result comes after a call that ran.
    if interruption.is_some_and(|by| !written.closed || by != Interruption::Result) {
        call.outcome = Outcome::Interrupted;
    }
    let Action::Edit(edit) = &mut call.action else {
        return;
    };
    let payload = match edit.tool {
        EditTool::WholeFile => "content",
        EditTool::SearchReplace => "diff",
        _ => "input",
    };
    let is_whole =
        written.parameters.contains_key(payload) && written.open_parameter != Some(payload);
    match interruption {
        _ if written.closed || is_whole => {}
        Some(_) => edit.broken_off(),
        None => edit.cut_off(&format!("</{payload}>")),
    }
}

/// How a run ends that stops on a reply with these calls.
pub fn ending_on(calls: &[Call]) -> Ending {
    let whole = || {
        calls
            .iter()
            .filter(|call| call.outcome != Outcome::Interrupted)
    };
    let asks = |call: &Call| {
        matches!(
            call.kind,
            Some(ToolKind::Converse | ToolKind::Propose | ToolKind::ProposeToCompact)
        )
    };
    if whole().any(|call| call.kind == Some(ToolKind::Finish)) {
        Ending::Completed
    } else if whole().next().is_some_and(asks) {
        Ending::Waiting
    } else {
        Ending::Unfinished
    }
}
