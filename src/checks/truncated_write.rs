use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::facts::Moment;
use crate::privacy::Phrase;
use crate::trajectory::{EditTool, TextEnd};

pub static CHECK: Check = Check {
    name: "truncated_write",
    catches: "Half a file, saved as if it were whole",
    logs: Logs::Extension,
    measures: "An accepted `write_to_file` whose text ran out before `</content>`. Cline saved the fragment and \
               reported success.",
    limit: "Any later change to the file silences it, and it cannot see a repair made outside the run.",
    advice: "Write a long file in parts of at most 200 lines, and afterwards read its end to see that it is whole.",
    fix: "have Cline write the rest of the file, in parts",
    usual: Severity::Problem,
    reach: Reach::Rules,
    objection: Objection::AtSubmit,
    method: Method::Detector(detect),
};

fn detect(run: &Run) -> Vec<Finding> {
    run.log
        .accepted_edits()
        .filter(|(_, edit)| {
            edit.tool == EditTool::WholeFile && edit.text_end != TextEnd::Whole && !edit.amended
        })
        .filter_map(|(index, edit)| Some((index, edit.changes.first()?)))
        .filter(|(index, change)| {
            !run.facts
                .is_changed_after(Moment::after(*index), change.file.id)
        })
        .filter_map(|(index, change)| {
            let text = change.whole_text()?;
            let what = format!(
                "a write was cut off at line {} and saved",
                text.lines().count()
            );
            let ending = Phrase::from("it ends ") + Phrase::ending(text);
            Some(
                Finding::problem(what)
                    .shown_by(ending)
                    .at(index)
                    .in_file(&change.file)
                    .restorable(),
            )
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;

    const CUT: &str = "<write_to_file><path>a.lua</path><content>\nlocal a\nlocal b = {";
    const SAVED: &str =
        "[write_to_file for 'a.lua'] Result:\nThe content was successfully saved to a.lua.";

    #[test]
    fn quotes_where_the_file_ends() {
        Story::new()
            .classic(CUT, SAVED)
            .edit("b.lua", "1", "2")
            .tidied()
            .fires(&CHECK, "line 2 and saved: it ends 'local a\\nlocal b = {'");
    }

    #[test]
    fn is_silent_once_a_wildcard_has_removed_the_file() {
        let then = |command| Story::new().classic(CUT, SAVED).run(command, 0, "");
        then("rm *.lua").is_silent(&CHECK);
        then("rm */*.lua").fires(&CHECK, "saved");
    }

    #[test]
    fn is_silent_on_a_whole_unsaved_or_revisited_file() {
        Story::new()
            .create("a.lua", "local b = {")
            .is_silent(&CHECK);
        Story::new()
            .classic(&format!("{CUT}}}</content>"), SAVED)
            .is_silent(&CHECK);
        Story::new()
            .classic(
                CUT,
                "[write_to_file] Result:\nThe user denied this operation.",
            )
            .is_silent(&CHECK);
        Story::new()
            .classic(CUT, SAVED)
            .edit("./a.lua", "{", "{}")
            .is_silent(&CHECK);
        Story::new()
            .classic(CUT, SAVED)
            .run("echo } >> a.lua", 0, "")
            .is_silent(&CHECK);
    }
}
