mod unsaved;

use super::evidence::damage;
use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::facts::{Moment, Save};
use crate::syntax::definitions;
use crate::trajectory::{ChangeKind, Edit, File, FileId, Mishap};
use std::collections::BTreeMap;

pub static CHECK: Check = Check {
    name: "misapplied_edit",
    catches: "An edit that Cline applied wrongly",
    logs: Logs::All,
    measures: "Cline reported success, but dropped a second patch in one call, placed a hunk by similarity, moved a \
               file onto itself (which deletes it), or made a new file from a replacement; the next read shows the \
               file without the edit; or an edit left a function or a class defined twice. A note for edits that changed \
               nothing.",
    limit: "A hunk placed by similarity may have landed in the right place. A later change to the file silences most \
            of it.",
    advice: "Before an edit, confirm the file's path and read its current text. Send one Begin/End pair a patch, and \
             read the result afterwards.",
    fix: "look at the file, and have Cline redo the edit in the right place",
    usual: Severity::Problem,
    reach: Reach::MidRun(
        "Read what is there now, undo any harm, and make the change that you meant.",
    ),
    objection: Objection::None,
    method: Method::Detector(detect),
};

/// Each costs a search of the file.
const MAX_NAMES: usize = 32;

fn detect(run: &Run) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, edit) in run.log.accepted_edits().filter(|(_, edit)| !edit.amended) {
        let is_left_so = |file: &&File| !run.facts.is_changed_after(Moment::after(index), file.id);
        let self_moves = edit.changes.iter().filter(|change| {
            change
                .moved_to
                .as_ref()
                .is_some_and(|to| to.id == change.file.id)
        });
        let deleted = self_moves.map(|change| &change.file).find(is_left_so);
        if let Some(file) = deleted {
            let finding = Finding::problem("a patch moved a file onto itself, which deletes it");
            findings.push(finding.in_file(file).at(index));
        }
        findings.extend(
            edit.changes
                .iter()
                .filter_map(|it| unsaved::finding(run, index, it)),
        );
        findings.extend(mishap(edit, is_left_so).map(|it| it.at(index)));
    }
    let saves = run.facts.unamended_saves();
    findings.extend(changed_nothing(saves.filter(|save| save.changed_nothing())));
    findings.extend(damage::first_left_in_each_file(run, |save| {
        doubled(run, save)
    }));
    findings.sort_by_key(|it| it.call);
    findings
}

/// One finding a file, with the count.
fn changed_nothing<'s, 'a: 's>(
    saves: impl Iterator<Item = &'s Save<'a>>,
) -> impl Iterator<Item = Finding> {
    let mut by_file: BTreeMap<FileId, (&Save, usize)> = BTreeMap::new();
    for save in saves {
        by_file.entry(save.file().id).or_insert((save, 0)).1 += 1;
    }
    by_file.into_values().map(|(first, times)| {
        let what = match times {
            1 => "an edit was accepted but changed nothing".into(),
            _ => format!("{times} edits were accepted but changed nothing"),
        };
        Finding::note(what).at(first.call()).in_file(first.file())
    })
}

fn doubled<'s>(run: &Run, save: &'s Save) -> Option<(Finding, &'s str)> {
    if !save.existed() {
        return None;
    }
    let (path, difference) = (save.path(), save.difference());
    let added = difference
        .added
        .iter()
        .filter_map(|line| Some((definitions::unique_name(line, path)?, *line)));
    let end = run.facts.at_the_end(save.file().id);
    for (name, line) in added.take(MAX_NAMES) {
        let at_the_top = end
            .whole_text()?
            .lines()
            .filter(|it| !it.starts_with([' ', '\t']));
        let times = at_the_top
            .filter(|it| definitions::unique_name(it, path) == Some(name))
            .count();
        let was_replaced = difference
            .removed
            .iter()
            .any(|it| definitions::unique_name(it, path) == Some(name));
        if times > 1 && !was_replaced && !end.contains("overload") {
            return Some((
                Finding::problem("an edit left something defined twice"),
                line,
            ));
        }
    }
    None
}

fn mishap(edit: &Edit, is_left_so: impl Fn(&&File) -> bool + Copy) -> Option<Finding> {
    let (finding, file) = match edit.mishap.as_ref()? {
        Mishap::Dropped(files) => (
            Finding::problem("Cline dropped all that came after the patch's first End line"),
            Some(files.iter().find(is_left_so)?),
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
            if !files.iter().all(is_left_so) {
                return None;
            }
            (finding, files.first().copied())
        }
        Mishap::CreatedFromReplacement => {
            let finding = Finding::problem(
                "the file did not exist, so Cline created it from the replacement text alone",
            );
            (finding, Some(edit.files().find(is_left_so)?))
        }
        Mishap::ChangedNothing => return None,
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

    #[test]
    fn a_rewrite_with_the_same_text_and_a_doubled_definition() {
        let read = || Story::new().read("a.py", "def f():\n    return 1");
        read().overwrite("a.py", "def f():\n    return 1").finds(
            &CHECK,
            Severity::Note,
            "changed nothing",
        );
        read()
            .edit(
                "a.py",
                "    return 1",
                "    return 1\ndef f():\n    return 2",
            )
            .fires(&CHECK, "defined twice: 'def f():'");
        read()
            .edit(
                "a.py",
                "    return 1",
                "    return 1\nclass B:\n    def f():\n        pass",
            )
            .is_silent(&CHECK);
    }

    #[test]
    fn an_edit_that_the_next_look_shows_never_happened() {
        const OLD: &str = "port: 80\nhost: a";
        let read = || Story::new().read("a.yml", OLD);
        let edited = || read().edit("a.yml", "port: 80", "port: 443");
        for story in [
            edited().read("b.yml", "x").read("a.yml", OLD),
            edited().run("cat ./a.yml", 0, OLD),
            read().overwrite("a.yml", "port: 443").read("a.yml", OLD),
            read()
                .patch("*** Update File: a.yml\n host: a\n+tls: on", Ok(""))
                .read("a.yml", OLD),
            Story::new()
                .edit("a.yml", "port: 80", "port: 443")
                .read("a.yml", OLD),
        ] {
            story.fires(&CHECK, "shows the file without it");
        }
        for story in [
            edited().read("a.yml", "port: 443\nhost: a"),
            edited().read("a.yml", "port:   443\nhost: a"),
            edited().run("./reset.sh", 0, "").read("a.yml", OLD),
            edited()
                .finish("Done.")
                .user("I took that back.")
                .read("a.yml", OLD),
            edited()
                .read("a.yml", OLD)
                .edit("a.yml", "port: 80", "port: 443"),
        ] {
            story.is_silent(&CHECK);
        }
    }
}
