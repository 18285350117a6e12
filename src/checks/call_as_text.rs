use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::syntax::pattern;
use crate::syntax::text::head;
use crate::trajectory::{Mode, Remark, Voice, tools};

pub static CHECK: Check = Check {
    name: "call_as_text",
    catches: "A call written as text, so nothing ran",
    logs: Logs::All,
    measures: "The model wrote a tool call into its reply (as JSON, XML, its vendor's tokens or a bare patch), so \
               nothing ran. A note if it went on to make real calls.",
    limit: "An example that nobody asked for, and that is not introduced as one, looks the same.",
    advice: "Call tools through the tool interface. A call or a patch written in your reply does nothing.",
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
    for remark in &run.remarks {
        // Several tries with no call between are one finding.
        if !matches!(remark.voice, Voice::Reply | Voice::LastReply)
            || last_reported == Some(remark.calls_before)
        {
            continue;
        }
        let request = head(run.turns[remark.turn].words(), CONTEXT_CHARS);
        let Some(call) = written_call(remark).filter(|_| !wants_an_example(request)) else {
            continue;
        };
        let went_on = remark.calls_before < run.calls.len();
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
fn written_call(remark: &Remark) -> Option<&str> {
    let text = remark.text.as_str();
    // Most replies hold none of these, and are spared the patterns.
    if !["<", "\":", "\" :", "[TOOL_", "*** ", " SEARCH"]
        .iter()
        .any(|sign| text.contains(sign))
    {
        return None;
    }
    let start = vendor_tokens(text).or_else(|| json_call(text)).or_else(|| xml_call(text)).or_else(|| {
        // In plan mode a patch is the plan.
        let patch =
            pattern!(r"(?m)^(?:\*\*\* Begin Patch\r?\n\*\*\* (?:Add|Update|Delete) File: |(?:<{7}|-{7}) SEARCH\r?$)");
        Some(patch.find(text).filter(|_| remark.mode != Mode::Plan)?.start())
    })?;
    let (lead_in, call) = text.split_at(start);
    let introduces_example = pattern!(
        r"(?i)\b(?:examples?|e\.g|for instance|looks? like|like (?:this|so)|such as|usage|sample|payload",
        r"|you (?:can|could|would|may)|I (?:applied|used|ran|sent|made)|was applied|expects|accepts|returns?:)",
    );
    let is_inline_code = lead_in
        .lines()
        .last()
        .is_some_and(|line| !line.contains("```") && line.matches('`').count() % 2 == 1);
    let last_words = lead_in
        .trim_end()
        .lines()
        .rfind(|line| line.contains(' '))
        .unwrap_or_default();
    (!is_inline_code && !introduces_example.is_match(head(last_words, CONTEXT_CHARS)))
        .then_some(call)
}

fn vendor_tokens(text: &str) -> Option<usize> {
    let tokens = pattern!(
        r"<[|｜](?:DSML[|｜]|tool[_▁ ]?calls?|python_tag)|\[TOOL_(?:CALLS|REQUEST)\]|<\|channel\|>\w+ to=",
        r"|<(?:\w+:)?(?:tool_call|function_calls?|tool_use|tool_code)>\s*[\w{<\[]|<(?:\w+:)?invoke name=|<function=\w",
    );
    Some(tokens.find(text)?.start())
}

fn json_call(text: &str) -> Option<usize> {
    const INPUT: &str = r#""(?:arguments|parameters|input|args|tool_input)"\s*:\s*"?\{\s*"#;
    let named = pattern!(
        r#"(?:\{\s*)?"(name|tool|tool_name|function)"\s*:\s*"([\w.-]+)"(\s*,\s*"#,
        INPUT,
        ")?"
    );
    let input = pattern!(INPUT).find(text);
    let defines_a_tool = input
        .is_some_and(|input| pattern!(r#"^"type"\s*:\s*"object""#).is_match(&text[input.end()..]));
    let call = named.captures_iter(text).find(|found| match found.get(3) {
        Some(_) => is_meant_to_run(&found[2], text, &['}', ']']),
        // A package may be named "editor" too.
        None => {
            tools::kind(&found[2]).is_some() && (input.is_some() || found[1].starts_with("tool"))
        }
    });
    Some(call.filter(|_| !defines_a_tool)?.get(0)?.start())
}

fn xml_call(text: &str) -> Option<usize> {
    let call = pattern!(
        r"<([a-z]+(?:_[a-z]+)+|editor|bash)>\s*",
        r"<(?:path|files?|file_path|commands?|input|diff|content|query|queries|old_text|new_text|summary|result)>",
    );
    let found = call.captures(text)?;
    is_meant_to_run(&found[1], text, &['>']).then_some(found.get(0)?.start())
}

/// An unknown name may belong to the user's own data, unless the reply stops there to await a result.
fn is_meant_to_run(name: &str, reply: &str, closers: &[char]) -> bool {
    tools::kind(name).is_some()
        || reply
            .trim_end()
            .trim_end_matches('`')
            .trim_end()
            .ends_with(closers)
}

fn wants_an_example(request: &str) -> bool {
    let asks = pattern!(
        r"(?i)\b(?:(?:an?|one|some|for) (?:\w+ )?(?:examples?|samples?)\b|looks? like\?",
        r"|(?:what|how)\b.{0,80}\b(?:look|syntax|format|schema|calls?)\b",
        r"|(?:do not|don['’]t|without) (?:actually )?(?:apply|execut|call|run(?:ning)? (?:it|any))",
        r"|(?:show|print|give|write out|output|draft)\b.{0,40}\b(?:patch|diff|call|json|xml|payload)\b)",
    );
    asks.is_match(request)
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
}
