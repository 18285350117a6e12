use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::knowledge::tools;
use crate::speech::{self, Act};
use crate::syntax::text::{head, tail};
use crate::syntax::{prose, written_call};
use crate::trajectory::{Mode, Remark, Voice};

pub static CHECK: Check = Check {
    name: "call_as_text",
    catches: "A call written as text, so nothing ran",
    logs: Logs::All,
    measures: "The model wrote a tool call into its reply (as JSON, XML, its vendor's tokens or a bare patch), so \
               nothing ran. A note if it went on to make real calls.",
    limit: "An example that nobody asked for, and that is not introduced as one, looks the same.",
    advice: "Call tools through the tool interface. A call or a patch written in your reply does nothing.",
    fix: "nothing was done: tell Cline to make the call, or use a model that can call tools",
    usual: Severity::Problem,
    reach: Reach::Rules,
    objection: Objection::None,
    method: Method::Detector(detect),
};

/// How much of a request, and of the words before a call, is searched for a sign that it is only an example.
const CONTEXT_CHARS: usize = 2000;

fn detect(run: &Run) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    let mut last_reported = None;
    for remark in &run.log.remarks {
        // Several tries with no call between are one finding.
        let stands_alone = matches!(remark.voice, Voice::Reply | Voice::LastReply);
        // Beside a real call, only a closed element is a call that Cline did not know.
        let is_an_element = remark.voice == Voice::Aside
            && remark.text.trim_end().ends_with('>')
            && remark.text.contains("</");
        if !stands_alone && !is_an_element || last_reported == Some(remark.calls_before) {
            continue;
        }
        let Some(call) = written(remark) else {
            continue;
        };
        if wants_an_example(run, remark.turn) {
            continue;
        }
        let went_on = run.log.calls[remark.calls_before..]
            .iter()
            .take(2)
            .any(|call| call.kind != Some(tools::ToolKind::Finish));
        let severity = if went_on {
            Severity::Note
        } else {
            Severity::Problem
        };
        let finding = Finding::new(severity, "a tool call was written as text, and did not run");
        findings.push(finding.quoting(call).after(remark));
        last_reported = Some(remark.calls_before);
    }
    findings
}

/// The reply from where the call starts.
pub(super) fn written(remark: &Remark) -> Option<&str> {
    let text = remark.text.as_str();
    let mut start = written_call::call_in(text, |name| tools::kind(name).is_some());
    // In plan mode a patch is the plan.
    if start.is_none() && remark.mode != Mode::Plan {
        start = written_call::patch_in(text);
    }
    let (lead_in, call) = text.split_at(start?);
    let is_inline_code = lead_in
        .lines()
        .last()
        .is_some_and(|line| !line.contains("```") && line.matches('`').count() % 2 == 1);
    let last_words = lead_in
        .trim_end()
        .lines()
        .rfind(|line| !line.starts_with("```"))
        .unwrap_or_default();
    if is_inline_code || speech::read(tail(last_words, CONTEXT_CHARS)).does(Act::Example) {
        return None;
    }
    Some(call)
}

/// The names of notations are the same in every language.
fn wants_an_example(run: &Run, turn: usize) -> bool {
    let notations = [
        "json", "xml", "patch", "diff", "call", "payload", "dsml", "markup",
    ];
    run.said.prompt(turn).does(Act::Example)
        && prose::mentions_any(head(run.log.turns[turn].words(), CONTEXT_CHARS), &notations)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::checks::story::Story;

    const JSON: &str = "```json\n{\"tool\": \"open_file\", \"parameters\": {\"path\": \"a\"}}\n```";

    #[test]
    fn fires_on_each_way_of_writing_a_call() {
        for reply in [
            JSON,
            "Now: {\"type\": \"function\", \"name\": \"editor\", \"arguments\": {}} and then we are done.",
            "<tool_call>\n<function=read>\n</tool_call>",
            "[TOOL_CALLS]read{}",
            r#"{"arguments": {"files": []}, "name": "read_files"}"#,
            r#"{"tool": "editor", "path": "a"}"#,
            "<edit_file>\n<path>a</path>\n</edit_file>",
            "Here goes.\n*** Begin Patch\n*** Delete File: a\n*** End Patch",
        ] {
            Story::new()
                .reply(reply)
                .reply(reply)
                .fires(&CHECK, "written as text");
        }
    }

    #[test]
    fn is_a_note_if_real_calls_followed() {
        Story::new()
            .reply(JSON)
            .read("a", "x")
            .finds(&CHECK, Severity::Note, "open_file");
    }

    #[test]
    fn classic_xml_is_text_only_where_cline_does_not_read_it() {
        let call = "<read_file><path>a</path></read_file>";
        Story::new().classic(call, "").is_silent(&CHECK);
        Story::new()
            .sdk(json!([{"role": "assistant", "content": call}]))
            .fires(&CHECK, "<read_file>");
    }

    #[test]
    fn is_silent_on_examples_and_other_json() {
        Story::asked("Give me the JSON that opens a file.")
            .reply(JSON)
            .is_silent(&CHECK);
        for reply in [
            &format!("You can invoke it so:\n{JSON}"),
            &format!("The client sends\n{JSON}\nand waits."),
            r#"{"name": "launch", "args": ["-v"]}"#,
            r#"{"name": "editor", "version": "1.0.0"}"#,
            r#"{"name": "get_weather", "parameters": {"type": "object"}}"#,
            "Qwen wraps calls in `<tool_call>{…}` tags.",
        ] {
            Story::new().reply(reply).is_silent(&CHECK);
        }
    }

    #[test]
    fn json_between_tags_that_name_a_tool() {
        for tool in [
            "read_files",
            "editor",
            "search_codebase",
            "apply_patch",
            "fetch_web_content",
        ] {
            let reply = format!("Next:\n<{tool}>\n{{\n  \"a\": 1}}\n</{tool}>");
            Story::new()
                .sdk(json!([{"role": "assistant", "content": reply}]))
                .fires(&CHECK, tool);
        }
        Story::new()
            .reply("<user_data>{\"a\": 1}</user_data>")
            .is_silent(&CHECK);
    }

    #[test]
    fn an_unknown_tool_that_got_a_result_was_called() {
        for (tool, parameter, header) in [
            ("open_preview", "path", " for 'a'"),
            ("search_docs", "query", ""),
            ("run_notebook", "file", " for 'a.ipynb'"),
            ("db_query", "input", ""),
            ("save_memory", "content", ""),
        ] {
            let call = format!("Let me see.\n<{tool}>\n<{parameter}>a</{parameter}>\n</{tool}>");
            let answered = Story::new().classic(&call, &format!("[{tool}{header}] Result:\nfine"));
            answered.is_silent(&CHECK);
            assert_eq!(
                answered.in_each_format(|run| run.log.calls[0].tool.to_string()),
                [tool]
            );
            Story::new()
                .classic(
                    &call,
                    "[ERROR] You did not use a tool in your previous response!",
                )
                .fires(&CHECK, tool);
        }
    }
}
