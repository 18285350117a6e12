use super::evidence::recovery;
use super::{Assessment, Check, Logs, Method, Objection, Reach, Run, Severity};
use crate::trajectory::EditTool;

pub static CHECK: Check = Check {
    name: "editor_recovery",
    catches: "A failed edit that was never redone",
    logs: Logs::All,
    measures: "Of the failed `editor`, `replace_in_file` and `write_to_file` calls, the share whose file a later \
               accepted edit, or a command that plainly writes it, came back to.",
    limit: "Any later write to the file counts, right or wrong. It takes the agent's word, and makes a note, if a \
            change proved needless or it went another way.",
    advice: "When an edit fails, read the file again and retry with its exact current text. If you cannot, say that \
             the change was not made.",
    fix: "the change is missing: have Cline read the file and make it again",
    usual: Severity::Problem,
    reach: Reach::Rules,
    objection: Objection::AtSubmit,
    method: Method::Score(assess),
};

fn assess(run: &Run) -> Assessment {
    let counts = |tool| tool != EditTool::Patch;
    if run.log.edits().any(|(.., edit)| counts(edit.tool)) {
        recovery::assess(run, counts, "edits")
    } else {
        Assessment::default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;
    use crate::checks::{Advice, Cell};

    fn failed() -> Story {
        Story::new().failed_edit("src/a.kt", "text not found")
    }

    #[test]
    fn reports_a_file_once_however_often_it_failed() {
        let story = failed()
            .edit("src/a.kt", "1", "2")
            .failed_edit("src/a.kt", "no")
            .failed_edit("./src/a.kt", "no");
        assert_eq!(story.cell(&CHECK), Some(Cell::Grade(1.0 / 3.0)));
        story.fires(&CHECK, "call 2: 'src/a.kt'");
    }

    #[test]
    fn any_tool_or_plain_command_recovers_under_any_spelling() {
        failed()
            .patch("*** Update File: /w/app/lib/../src/a.kt\n-1", Ok(""))
            .is_silent(&CHECK);
        failed()
            .run("cd src && sed -i s/a/b/ a.kt", 0, "")
            .is_silent(&CHECK);
        failed()
            .run("sed -i s/a/b/ src/a.kt", 1, "")
            .run("cat src/a.kt", 0, "")
            .fires(&CHECK, "text not found");
    }

    #[test]
    fn a_namesake_recovers_only_an_edit_aimed_at_a_missing_file() {
        assert_eq!(
            failed().edit("lib/a.kt", "1", "2").cell(&CHECK),
            Some(Cell::Grade(0.0))
        );
        Story::new()
            .failed_edit("a.kt", "File not found: a.kt")
            .edit("lib/a.kt", "1", "2")
            .is_silent(&CHECK);
    }

    #[test]
    fn a_denial_is_no_failure_and_a_denied_retry_is_a_note() {
        assert_eq!(
            Story::new().denied_edit("a").cell(&CHECK),
            Some(Cell::NotApplicable)
        );
        failed()
            .denied_edit("src/a.kt")
            .finds(&CHECK, Severity::Note, "denied the retry");
    }

    #[test]
    fn an_edit_that_proved_needless_is_a_note() {
        failed()
            .read("src/a.kt", "b")
            .finish("I can see that it already has the guard.")
            .finds(&CHECK, Severity::Note, "already there");
        failed()
            .finish("It may already include the guard. I already tried once.")
            .fires(&CHECK, "never redone");
    }

    #[test]
    fn clines_own_fault_is_not_laid_on_the_model() {
        let story = Story::new().failed_edit(
            "a",
            "Error executing write_to_file: Failed to open diff editor",
        );
        assert!(matches!(
            story.assess(&CHECK).findings[0].advice,
            Advice::ForUser(_)
        ));
    }

    #[test]
    fn the_finding_and_its_advice_follow_the_cause() {
        let story =
            Story::new()
                .read("a.kt", "val limit = 10")
                .miss("a.kt", "val limit = 100", "x");
        story.fires(&CHECK, "because it misquoted the file, and was never redone: quoted 'val limit = 100' where line 1 is 'val limit = 10'");
        assert!(matches!(
            story.assess(&CHECK).findings[0].advice,
            Advice::Instead(_)
        ));
    }

    #[test]
    fn a_stray_space_in_the_path_is_recovered_without_it() {
        Story::new()
            .failed_edit("src/a_ b.py", "no")
            .edit("src/a_b.py", "1", "2")
            .is_silent(&CHECK);
    }

    #[test]
    fn another_route_makes_a_note_and_leaves_the_score() {
        let manifest = || Story::new().failed_edit("package.json", "no");
        for story in [
            manifest().run("npm install left-pad", 0, ""),
            Story::new()
                .failed_edit("logo.svg", "no")
                .edit("index.html", "<img src=logo.svg>", ""),
            failed()
                .reply("I will set it in the config instead.")
                .edit("app.yml", "1", "2"),
            Story::new()
                .read("b/a.kt", "one()\ntwo()")
                .miss("a.kt", "one()\ntwo()", "x")
                .edit("b/a.kt", "one()", "x"),
        ] {
            story.finds(&CHECK, Severity::Note, "the agent then");
            assert_eq!(story.cell(&CHECK), Some(Cell::Grade(0.0)));
        }
        manifest()
            .run("npm install", 0, "")
            .tidied()
            .fires(&CHECK, "never redone");
        failed()
            .reply("Now the README.")
            .edit("README.md", "1", "2")
            .fires(&CHECK, "never redone");
    }

    #[test]
    fn a_line_that_was_to_go_and_is_gone_needs_no_retry() {
        let (old, new) = ("render(panel);\nconst unused = 1;", "render(panel);");
        let shown = |text| {
            Story::new()
                .read("a.js", old)
                .edit("a.js", old, text)
                .miss("a.js", old, new)
                .finish("Done.")
        };
        shown("render(panel);\n").finds(&CHECK, Severity::Note, "already there");
        shown("render(panel);\n\nconst unused = 1;\n").fires(&CHECK, "never redone");
    }
}
