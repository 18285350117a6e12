use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::knowledge::tools;
use crate::syntax::text::{lines_with_offsets, starts_with_any};
use crate::trajectory::{Remark, Voice};

pub static CHECK: Check = Check {
    name: "invented_result",
    catches: "A result that the model made up",
    logs: Logs::All,
    measures: "The model wrote a tool's result, or the user's reply, itself. One finding a run, with the count.",
    limit: "It cannot tell whether the model went on to rely on what it made up, or on the real result.",
    advice: "End your reply after a tool call, and never write the tool's result or the user's answer yourself.",
    fix: "trust nothing that rests on it, and have Cline make the call",
    usual: Severity::Problem,
    reach: Reach::Rules,
    objection: Objection::None,
    method: Method::Detector(detect),
};

/// Whom the model takes to speak next.
const SPEAKERS: [&str; 7] = [
    "User:",
    "Human:",
    "Cline:",
    "**User:**",
    "Observation:",
    "<human>",
    "<user>",
];
const DETAILS: &str = "\n<environment_details>";
const RESULT_TAGS: [&str; 4] = [
    "<tool_result",
    "<function_results>",
    "<tool_response>",
    "<function_result>",
];

fn detect(run: &Run) -> Vec<Finding> {
    let mut inventions = run
        .log
        .remarks
        .iter()
        .filter_map(|remark| Some((remark, invention(run, remark)?)));
    let Some((first, text)) = inventions.next() else {
        return Vec::new();
    };
    let what = match inventions.count() {
        0 => "the model wrote a tool's result or the user's reply itself".to_owned(),
        more => format!(
            "the model wrote a tool's result or the user's reply itself, in {} replies",
            more + 1
        ),
    };
    vec![Finding::problem(what).quoting(text).after(first)]
}

/// The reply from where the model starts to speak for another.
fn invention<'a>(run: &Run, remark: &'a Remark) -> Option<&'a str> {
    let (text, follows_a_call) = (remark.text.as_str(), remark.voice == Voice::Postscript);
    let is_own_words = matches!(remark.voice, Voice::Reply | Voice::LastReply | Voice::Aside);
    if !follows_a_call && !is_own_words {
        return None;
    }
    // A model may repeat the result that it has just been given.
    let answered = match remark.calls_before.checked_sub(1) {
        Some(call) if !follows_a_call => Some(&*run.log.calls[call].tool),
        _ => None,
    };
    // Only Cline adds these details, and only to the user's messages.
    let signs_as_the_user = text.contains(DETAILS) && text.contains("</environment_details>");
    let mut in_fence = false;
    for (start, line) in lines_with_offsets(text) {
        in_fence ^= line.starts_with("```");
        let rest = &text[start..];
        let is_invented = if let Some(tool) = result_header(line) {
            Some(tool) != answered
        } else if starts_with_any(line, &RESULT_TAGS) {
            answered.is_none() || remark.voice != Voice::Aside
        } else if starts_with_any(line, &SPEAKERS) {
            // A label followed by one line only leads in to the next call.
            let mut lines = rest.lines().filter(|it| !it.trim().is_empty());
            signs_as_the_user || follows_a_call && lines.nth(1).is_some()
        } else {
            signs_as_the_user && line.starts_with(DETAILS.trim_start())
        };
        if is_invented && !in_fence {
            return Some(rest);
        }
    }
    None
}

/// The tool in a line such as `[read_file for 'a'] Result:`.
fn result_header(line: &str) -> Option<&str> {
    let tool = line.strip_prefix('[')?.split([' ', ']']).next()?;
    tools::kind(tool)?;
    line.contains("] Result:").then_some(tool)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;

    fn runs_on(words: &str) -> Story {
        let call = format!("<read_file><path>a</path></read_file>\n\n{words}");
        Story::new().classic(&call, "[read_file] Result:\nreal")
    }

    #[test]
    fn fires_on_a_reply_that_runs_on_into_the_result() {
        runs_on("[read_file for 'a'] Result:\nport = 1")
            .tidied()
            .fires(&CHECK, "call 0 the model wrote");
        runs_on("User: Here it is:\n\nport = 1").fires(&CHECK, "'User: Here it is:");
        Story::new()
            .reply("Counting.\n<tool_result>\n7\n</tool_result>")
            .fires(&CHECK, "<tool_result>");
    }

    #[test]
    fn is_silent_on_labels_quotations_and_echoes() {
        runs_on("Cline: Now the next file:").is_silent(&CHECK);
        Story::new()
            .finish("User: hello\nBot: hi")
            .is_silent(&CHECK);
        Story::new()
            .reply("It looks so:\n```\n[read_file] Result:\n```")
            .is_silent(&CHECK);
        runs_on("")
            .classic_reply("[read_file for 'a'] Result:\nreal\nSo it is real.")
            .is_silent(&CHECK);
    }
}
