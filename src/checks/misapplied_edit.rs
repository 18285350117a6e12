use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::trajectory::{ChangeKind, Edit, File, Mishap};

pub static CHECK: Check = Check {
    name: "misapplied_edit",
    catches: "An edit that Cline applied wrongly",
    logs: Logs::All,
    measures: "Cline reported success, but dropped a second patch in one call, placed a hunk by similarity, moved a \
               file onto itself (which deletes it), or made a new file from a replacement. An edit that changed \
               nothing is a note.",
    limit: "A hunk placed by similarity may have landed in the right place. Any later change to the file silences \
            it.",
    advice: "Before an edit, confirm the file's path and read its current text. Send one Begin/End pair a patch, and \
             read the result afterwards.",
    usual: Severity::Problem,
    reach: Reach::MidRun(
        "Read what is there now, undo any harm, and make the change that you meant.",
    ),
    objection: Objection::None,
    method: Method::Detector(detect),
};

fn detect(run: &Run) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, edit) in run.accepted_edits().filter(|(_, edit)| !edit.amended) {
        let stands = |file: &&File| !run.aftermath().touched_after(index, file);
        let self_moves = edit.changes.iter().filter(|change| {
            change
                .moved_to
                .as_ref()
                .is_some_and(|to| to.id == change.file.id)
        });
        let deleted = self_moves.map(|change| &change.file).find(stands);
        let deletion = deleted.map(|file| {
            Finding::problem("a patch moved a file onto itself, which deletes it").in_file(file)
        });
        findings.extend(
            deletion
                .into_iter()
                .chain(mishap(edit, stands))
                .map(|finding| finding.at(index)),
        );
    }
    findings
}

fn mishap(edit: &Edit, stands: impl Fn(&&File) -> bool + Copy) -> Option<Finding> {
    let (finding, file) = match edit.mishap.as_ref()? {
        Mishap::Dropped(files) => (
            Finding::problem("Cline dropped all that came after the patch's first End line"),
            Some(files.iter().find(stands)?),
        ),
        Mishap::MatchedBySimilarity => {
            // Cline does not say in which file, so a return to any of them may have been the repair.
            let updates = edit
                .changes
                .iter()
                .filter(|change| change.kind == ChangeKind::Update);
            let files: Vec<&File> = updates.map(|change| change.target()).collect();
            let finding = Finding::problem(
                "Cline applied a hunk to lines that only resemble its context (fuzz 1000)",
            );
            (
                files.iter().all(stands).then_some(finding)?,
                files.first().copied(),
            )
        }
        Mishap::CreatedFromReplacement => {
            let finding = Finding::problem(
                "the file did not exist, so Cline created it from the replacement text alone",
            );
            (finding, Some(edit.files().find(stands)?))
        }
        Mishap::ChangedNothing => {
            let finding = Finding::note("an edit was accepted but changed nothing");
            (
                edit.files().all(|file| stands(&file)).then_some(finding)?,
                edit.files().next(),
            )
        }
    };
    Some(finding.in_file(file))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::checks::story::Story;

    const HUNK: &str = "@@\n-1\n+2\n";

    fn fuzzed(hunks: usize, factor: u32) -> Story {
        let body = format!("*** Update File: a.ex\n{}", HUNK.repeat(hunks));
        Story::new().patch(
            body.trim_end(),
            Ok(&format!(
                "a.ex\nNote: Patch applied with fuzz factor {factor}"
            )),
        )
    }

    #[test]
    fn only_a_match_by_similarity_counts_as_fuzz() {
        for factor in [1000, 1101, 11_000] {
            fuzzed(2, factor).tidied().fires(&CHECK, "resemble");
        }
        for (hunks, factor) in [(1, 1), (1, 100), (1, 10_000), (10, 1000)] {
            fuzzed(hunks, factor).is_silent(&CHECK);
        }
        fuzzed(1, 1000).edit("a.ex", "2", "3").is_silent(&CHECK);
    }

    #[test]
    fn a_dropped_envelope_stands_until_its_file_is_written() {
        let story = Story::new().patch(
            "*** Delete File: a\n*** End Patch\n*** Begin Patch\n*** Add File: b\n+1",
            Ok(""),
        );
        story.fires(&CHECK, "'b'");
        story.create("b", "1").is_silent(&CHECK);
    }

    #[test]
    fn a_move_onto_itself_under_any_spelling() {
        Story::new()
            .patch("*** Update File: a\n*** Move to: ./a\n-1", Ok(""))
            .fires(&CHECK, "onto itself");
        Story::new()
            .patch("*** Update File: a\n*** Move to: b", Ok(""))
            .is_silent(&CHECK);
    }

    #[test]
    fn a_replacement_that_created_its_file() {
        let call = json!({"type": "tool_use", "name": "editor", "input": {"path": "a", "old_text": "1", "new_text": "2"}});
        let result = json!({"type": "tool_result", "content": r#"{"result": "File created successfully at: a", "success": true}"#});
        let story =
            Story::new().sdk(json!([{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]));
        story.fires(&CHECK, "did not exist");
        story.run("rm a", 0, "").is_silent(&CHECK);
    }

    #[test]
    fn no_change_is_a_note_but_a_new_blank_line_is_a_change() {
        Story::new()
            .edit("a", "1", "1")
            .finds(&CHECK, Severity::Note, "changed nothing");
        Story::new()
            .patch("*** Update File: a\n x\n+", Ok(""))
            .is_silent(&CHECK);
    }
}
