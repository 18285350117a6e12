use super::evidence::first_patch::FirstPatch;
use super::evidence::recovery;
use super::{Assessment, Cell, Check, Logs, Method, Objection, Reach, Reading, Run, Severity};
use crate::trajectory::EditTool;

pub static CHECK: Check = Check {
    name: "apply_recovery",
    catches: "A failed patch that was never redone",
    logs: Logs::WithPatches,
    measures: "Of the files in patches that failed, the share that a later accepted edit, or a command that plainly \
               writes the file, came back to.",
    limit: "Any later write to the file counts, right or wrong, and a fix by a script or in another file does not.",
    advice: "When apply_patch fails, read the file again and send a corrected patch. If you cannot, say that the \
             change was not made.",
    fix: "the change is missing: have Cline read the file and make it again",
    usual: Severity::Problem,
    reach: Reach::Rules,
    objection: Objection::AtSubmit,
    method: Method::Score(assess),
};

fn assess(run: &Run) -> Assessment {
    match FirstPatch::of(run.log) {
        Some(_) => recovery::assess(run, |tool| tool == EditTool::Patch, "patches"),
        None => Reading::new(Cell::NotApplicable)
            .because("no patch to recover")
            .alone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;

    #[test]
    fn counts_each_file_of_a_failed_patch_even_a_malformed_one() {
        let story = Story::new()
            .patch(
                "*** Add File: a.rs\nbad\n*** Update File: b.rs\n-1",
                Err("no"),
            )
            .edit("a.rs", "1", "2");
        assert_eq!(story.cell(&CHECK), Some(Cell::Grade(0.5)));
        story.fires(&CHECK, "call 0: 'b.rs'");
    }

    #[test]
    fn a_moved_file_counts_under_its_new_name() {
        let story = Story::new().patch("*** Update File: a.rs\n*** Move to: b.rs\n-1", Err("no"));
        story.fires(&CHECK, "'b.rs'");
        story.create("b.rs", "x").is_silent(&CHECK);
    }

    #[test]
    fn a_failure_that_names_no_file_is_recovered_by_any_edit() {
        let story = Story::new().edit("a.rs", "1", "2").patch("junk", Err("no"));
        story.fires(&CHECK, "call 1");
        story.edit("z.rs", "1", "2").is_silent(&CHECK);
    }
}
