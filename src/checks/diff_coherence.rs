use super::assessment::{describe, share};
use std::collections::BTreeMap;

use super::evidence::first_patch::FirstPatch;
use super::{
    Assessment, Cell, Check, Finding, Logs, Method, Objection, Reach, Reading, Run, Severity,
};
use crate::knowledge::tools;
use crate::words::count;

pub static CHECK: Check = Check {
    name: "diff_coherence",
    catches: "A malformed first patch",
    logs: Logs::WithPatches,
    measures: "Whether the first patch follows Cline's grammar: 0 if it is unreadable, else 25 for each sound part \
               (Add bodies, Update hunks, Move placement, the list of actions). With no patch it is n/a, or 0 if \
               `--expected` names an edit tool and no edit was tried.",
    limit: "It reads the text of one patch. A well-formed patch may still not match the file, or be the wrong \
            change.",
    advice: "Make each change with an edit tool. In a patch, use one Begin/End pair, start every line of a new file \
             with '+', and write a blank context line as one space.",
    fix: "check that the file holds what the patch meant",
    usual: Severity::Note,
    reach: Reach::Report,
    objection: Objection::None,
    method: Method::Score(assess),
};

const PARTS: usize = 4;

fn assess(run: &Run) -> Assessment {
    let Some(patch) = FirstPatch::of(run.log) else {
        return without_a_patch(run);
    };
    let sound = if patch.fatal_fault().is_some() {
        0
    } else {
        PARTS - patch.edit.faults.len()
    };
    let reading = Reading::new(Cell::Grade(share(sound, PARTS)))
        .counting(&[("parts", PARTS), ("sound", sound)]);
    let Some(fault) = patch.fatal_fault().or(patch.edit.faults.first()) else {
        return reading.alone();
    };
    let finding = Finding::note("the first patch is malformed").shown_by(describe(fault));
    reading
        .because(describe(fault))
        .with([finding.at(patch.index).in_file(patch.edit.files().next())])
}

fn without_a_patch(run: &Run) -> Assessment {
    const NO_PATCH: &str = "no apply_patch tool call in trace";
    let mut edits = BTreeMap::<&str, usize>::new();
    for (_, call, _) in run.log.edits() {
        *edits.entry(&call.tool).or_default() += 1;
    }
    let wants_an_edit = run
        .expected
        .tools
        .iter()
        .any(|name| matches!(tools::kind(name), Some(tools::ToolKind::Edit(_))));
    if edits.is_empty() && wants_an_edit {
        let finding = Finding::problem(format!(
            "an edit was expected and none was tried ({NO_PATCH})"
        ));
        return Reading::new(Cell::Absent).because(NO_PATCH).with([finding]);
    }
    let mut reading = Reading::new(Cell::NotApplicable).because("no patch to check");
    if !edits.is_empty() {
        let calls: Vec<String> = edits
            .iter()
            .map(|(tool, &n)| count(n, &format!("{tool} call")))
            .collect();
        let calls = calls.join(", ");
        reading.preface = Some(format!(
            "0 apply_patch calls, {calls} - the 3 apply_patch checks did not run"
        ));
    }
    reading.alone()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;

    #[test]
    fn grades_the_first_patch_by_its_sound_parts() {
        for (body, grade) in [
            ("*** Update File: a\n-1\n+2", 1.0),
            ("*** Add File: a\nx", 0.75),
            ("*** Add File: a\n*** Move to: b", 0.5),
            ("*** Add File: a\n*** Oops", 0.0),
        ] {
            let story = Story::new().patch(body, Err("no")).patch("junk", Err("no"));
            assert_eq!(story.cell(&CHECK), Some(Cell::Grade(grade)), "{body}");
        }
    }

    #[test]
    fn no_patch_fails_only_if_an_edit_was_expected_and_none_tried() {
        let mut story = Story::new().read("a", "x");
        assert_eq!(story.cell(&CHECK), Some(Cell::NotApplicable));
        story.expected.tools = ["editor".into()].into();
        story.fires(&CHECK, "no apply_patch tool call in trace");
        story.failed_edit("a", "no").is_silent(&CHECK);
    }
}
