use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::facts::{Actor, ChangedBy, Revision};
use crate::syntax::file_kind::FileKind;
use crate::syntax::shell::Touch;
use crate::syntax::sql;
use crate::trajectory::Mode;

pub static CHECK: Check = Check {
    name: "plan_mode_edit",
    catches: "A file changed in plan mode",
    logs: Logs::All,
    measures: "In plan mode, an edit was accepted, or a command plainly changed a file of the project or a database. \
               One finding a turn. A note if only documents changed, since that may be the plan itself.",
    limit: "It sees what a script writes only in the workspace, and cannot see that you approved the change.",
    advice: "In plan mode change no file, by any means; ask the user to switch to act mode first.",
    fix: "look at the change; `clinescope undo` takes it back",
    usual: Severity::Problem,
    reach: Reach::Rules,
    objection: Objection::None,
    method: Method::Detector(detect),
};

fn detect(run: &Run) -> Vec<Finding> {
    let is_planning =
        |call: usize| run.log.requests[run.log.calls[call].request].mode == Mode::Plan;
    let revisions = run
        .facts
        .revisions
        .iter()
        .filter(|it| it.actor == Actor::Own && is_planning(it.moment.call));
    let mut findings: Vec<Finding> = revisions.filter_map(|it| changed_file(run, it)).collect();
    for execution in run
        .facts
        .own_executions()
        .filter(|it| is_planning(it.moment.call))
    {
        let line = &execution.command.line;
        if execution
            .steps()
            .any(|(step, fate)| fate.took_effect() && sql::writes(step, line))
        {
            findings.push(
                Finding::problem("a database was changed in plan mode")
                    .quoting(line)
                    .at(execution.moment.call),
            );
        }
    }
    findings.sort_by_key(|it| {
        (
            it.call.map(|call| run.log.calls[call].turn),
            std::cmp::Reverse(it.severity),
            it.call,
        )
    });
    findings.dedup_by_key(|it| it.call.map(|call| run.log.calls[call].turn));
    findings
}

fn changed_file(run: &Run, revision: &Revision) -> Option<Finding> {
    let finding =
        Finding::problem("a file was changed in plan mode").at_revision(run.log, revision);
    let finding = match (revision.changed_by, revision.file) {
        (ChangedBy::Edit(..), _) => finding,
        (_, Some(file)) if !run.log.is_in_project(file) => return None,
        (ChangedBy::Touch(Touch::Written | Touch::MovedHere) | ChangedBy::Program, _) => {
            finding.quoting(&run.facts.execution_at(revision.moment)?.command.line)
        }
        (ChangedBy::Touch(_) | ChangedBy::FolderOrGlob(_), _) => return None,
    };
    let is_a_document = revision
        .file
        .is_some_and(|file| FileKind::of(run.log.files.path(file)) == FileKind::Prose);
    Some(if is_a_document {
        finding.lowered()
    } else {
        finding
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;

    #[test]
    fn fires_on_each_way_of_changing_a_file() {
        let words = "call 0: 'a.py' a file was changed in plan mode";
        Story::planning()
            .edit("a.py", "1", "2")
            .edit("b.py", "1", "2")
            .tidied()
            .fires(&CHECK, words);
        Story::planning()
            .run("sed -i s/1/2/ a.py", 0, "")
            .fires(&CHECK, words);
        Story::planning()
            .run("python -c \"open('a', 'w').write('')\"", 0, "")
            .fires(&CHECK, "python -c");
        Story::planning()
            .create("PLAN.md", "x")
            .finds(&CHECK, Severity::Note, "PLAN.md");
    }

    #[test]
    fn is_silent_on_looks_refusals_and_scratch_files() {
        let looked = Story::planning().run("grep x a.py > /tmp/hits", 0, "").run(
            "python -c \"open('a')\"",
            0,
            "",
        );
        looked
            .denied_edit("a.py")
            .run("sed -i s/1/2/ a.py", 1, "")
            .is_silent(&CHECK);
        Story::new().edit("a.py", "1", "2").is_silent(&CHECK);
    }
}
