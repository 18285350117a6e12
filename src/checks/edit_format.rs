use super::assessment::{describe, share};
use super::{
    Assessment, Cell, Check, Finding, Logs, Method, Objection, Reach, Reading, Run, Severity,
};
use crate::privacy::Phrase;
use crate::trajectory::{Call, Edit, Outcome, TextEnd};

pub static CHECK: Check = Check {
    name: "edit_format",
    catches: "An edit that was malformed or cut off",
    logs: Logs::All,
    measures: "The share of all edit calls whose text was well formed: patch grammar, SEARCH/REPLACE grammar, a \
               closed `write_to_file`, and `editor` arguments that Cline takes. Interrupted, skipped and denied \
               calls are left out.",
    limit: "It judges form alone, and a malformed call that was retried cost only one request.",
    advice: "Follow the edit tool's format exactly, and split a large change into several small, complete calls.",
    fix: "if it recurs, use a model that keeps to the edit format",
    usual: Severity::Note,
    reach: Reach::Report,
    objection: Objection::None,
    method: Method::Score(assess),
};

fn can_be_judged(call: &Call, edit: &Edit) -> bool {
    (edit.text_end != TextEnd::Unrecorded || !edit.faults.is_empty())
        && matches!(
            call.outcome,
            Outcome::Ok | Outcome::Failed | Outcome::Unknown
        )
}

fn assess(run: &Run) -> Assessment {
    if run.log.edits().next().is_none() {
        return Assessment::default();
    }
    let judged: Vec<_> = run
        .log
        .edits()
        .filter(|(_, call, edit)| can_be_judged(call, edit))
        .collect();
    let edits = judged.len();
    if edits == 0 {
        return Reading::new(Cell::NotApplicable)
            .because("every edit was interrupted, skipped, denied or not recorded")
            .alone();
    }
    let findings: Vec<Finding> = judged
        .into_iter()
        .filter_map(|(index, _, edit)| {
            let finding =
                Finding::note("an edit is malformed").shown_by(describe(edit.faults.first()?));
            Some(finding.at(index).in_file(edit.files().next()))
        })
        .collect();
    let sound = edits - findings.len();
    let reading = Reading::new(Cell::Grade(share(sound, edits)))
        .counting(&[("edits", edits), ("well formed", sound)]);
    if findings.is_empty() {
        return reading.alone();
    }
    let reasons = findings
        .iter()
        .map(|finding| finding.place() + ", " + finding.evidence.clone());
    let detail = Phrase::from(format!("{sound}/{edits} edits well formed; "))
        + Phrase::first_few(reasons, 3, "; ");
    reading.because(detail).with(findings)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::checks::Severity::Note;
    use crate::checks::story::Story;

    #[test]
    fn covers_every_edit_and_gives_the_line() {
        let story = Story::new()
            .failed_edit("a", "no match")
            .denied_edit("a")
            .patch("*** Add File: b\n+1\n2", Err("no"));
        assert_eq!(story.cell(&CHECK), Some(Cell::Grade(0.5)));
        story.finds(&CHECK, Note, "line 4: every line of an added file");
    }

    #[test]
    fn holds_editor_arguments_to_clines_schema() {
        let editor = |input| {
            Story::new().sdk(
                json!([{"role": "assistant", "content": [{"type": "tool_use", "name": "editor", "input": input}]}]),
            )
        };
        editor(json!({"path": "a", "new_text": "😀".repeat(3001)})).finds(&CHECK, Note, "6000");
        editor(json!({"path": "a", "new_text": "", "insert_line": "top"})).finds(
            &CHECK,
            Note,
            "insert_line",
        );
        editor(json!({"file": "a", "new_text": ""})).finds(&CHECK, Note, "'path'");
        editor(json!({"path": "a", "new_text": "é".repeat(6000), "old_text": null, "insert_line": "2"}))
            .is_silent(&CHECK);
    }

    #[test]
    fn clines_verdict_outranks_the_search_replace_grammar() {
        let call = "<replace_in_file><path>a</path><diff>------- SEARCH\n=======\nx\n+++++++ REPLACE</diff></replace_in_file>";
        Story::new()
            .classic(call, "")
            .finds(&CHECK, Note, "line 2: the SEARCH text is empty");
        Story::new()
            .classic(
                call,
                "[replace_in_file] Result:\nThe content was successfully saved to a",
            )
            .is_silent(&CHECK);
    }

    #[test]
    fn an_unclosed_write_is_malformed_unless_it_was_interrupted() {
        let call = "<write_to_file><path>a</path><content>half";
        Story::new()
            .classic(call, "")
            .finds(&CHECK, Note, "</content>");
        Story::new()
            .classic(&format!("{call}\n\n[Response interrupted by user]"), "")
            .is_silent(&CHECK);
    }
}
