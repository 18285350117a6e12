use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use super::evidence::permission;
use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::privacy::Phrase;
use crate::syntax::path::file_name;
use crate::syntax::{definitions, pattern, source};
use crate::trajectory::{Change, Content, FileId, Outcome, TextEnd};

pub static CHECK: Check = Check {
    name: "lost_code",
    catches: "A rewrite that dropped half of a file",
    logs: Logs::All,
    measures: "A write or an edit dropped half or more, and at least five, of the functions, types, tests, keys or \
               style rules that a file defined, unasked, and they were not moved or restored; or a failed edit left \
               the file empty. A note if about as much new code took their place.",
    limit: "It needs the log to show the file beforehand, and knows a request to remove or rewrite code in English \
            only. Renamed code looks lost.",
    advice: "When you rewrite a file, keep everything in it that you were not asked to remove, or make a smaller edit.",
    usual: Severity::Problem,
    reach: Reach::MidRun("Put back what you were not asked to remove."),
    objection: Objection::Once(
        "Keep what you were not asked to remove. To move code, write its new place first.",
    ),
    method: Method::Detector(detect),
};

const MIN_LOST: usize = 5;
/// Code that was written to another file this few calls earlier was moved there.
const MOVE_CALLS: usize = 25;
const NAMES_SHOWN: usize = 4;

/// The calls that wrote each name's definition, and the files that they wrote it to.
type Writes<'a> = HashMap<&'a str, Vec<(usize, FileId)>>;

fn detect(run: &Run) -> Vec<Finding> {
    let writes = OnceCell::new();
    let mut reported = HashSet::new();
    let mut findings = Vec::new();
    for (index, call, edit) in run.edits() {
        for change in edit
            .changes
            .iter()
            .filter(|change| !reported.contains(&change.file.id))
            .collect::<Vec<_>>()
        {
            let finding = match call.outcome {
                Outcome::Ok if !edit.amended => dropped(run, index, change, &writes),
                Outcome::Failed => emptied(run, index, change),
                _ => None,
            };
            let finding =
                finding.filter(|_| !run.aftermath().changed_unseen_after(index, &change.file));
            reported.extend(finding.is_some().then_some(change.file.id));
            findings.extend(finding.map(|finding| finding.at(index).in_file(&change.file)));
        }
    }
    findings
}

fn dropped<'a>(
    run: &Run<'a>,
    index: usize,
    change: &Change,
    writes: &OnceCell<Writes<'a>>,
) -> Option<Finding> {
    let path = &change.file.spelling;
    let defined_in = |text| definitions::names(text, path);
    let replaced: Vec<&str> = change
        .splices()
        .flat_map(|splice| defined_in(splice.old))
        .collect();
    if !change.kind.is_whole() && replaced.len() < MIN_LOST || change.moved_to.is_some() {
        return None;
    }
    let history = run.history();
    let (before, after) = (
        history.before(index, change.file.id),
        history.after(index, change.file.id),
    );
    let after = after.whole_text().filter(|text| history.affords(text))?;
    let kept: HashSet<&str> = defined_in(after).into_iter().collect();
    let had = match before.whole_text() {
        Some(text) => history.affords(text).then(|| defined_in(text))?,
        None => replaced
            .iter()
            .chain(&kept)
            .copied()
            .collect::<HashSet<_>>()
            .into_iter()
            .collect(),
    };
    let is_much = |lost: &[&str]| lost.len() >= MIN_LOST && 2 * lost.len() >= had.len();
    let mut lost = if before.whole_text().is_some() {
        had.clone()
    } else {
        replaced
    };
    lost.retain(|name| !kept.contains(name));
    let gained = (kept.len() + lost.len()).saturating_sub(had.len());
    if !is_much(&lost) || is_a_draft(run, index, change) || was_asked(run, index, path, after) {
        return None;
    }
    let (writes, imports) = (writes.get_or_init(|| all_writes(run)), imports(after));
    let lives_on = |name: &&str| {
        let places = writes
            .get(name)
            .into_iter()
            .flatten()
            .rev()
            .take(MOVE_CALLS);
        let mut recent = places.take_while(|(call, _)| call + MOVE_CALLS >= index);
        recent.any(|&(call, file)| call > index || file != change.file.id) || imports.contains(name)
    };
    let at_the_end = history.after(run.calls.len(), change.file.id);
    let restored: HashSet<&str> = defined_in(at_the_end.text().unwrap_or_default())
        .into_iter()
        .collect();
    lost.retain(|name| !lives_on(name) && !restored.contains(name));
    let severity = if 2 * gained > lost.len() {
        Severity::Note
    } else {
        Severity::Problem
    };
    let how = if change.kind.is_whole() {
        "a rewrite"
    } else {
        "an edit"
    };
    let what = format!("{how} dropped {} of {} definitions", lost.len(), had.len());
    let names = Phrase::first_few(
        lost.iter().map(|name| Phrase::name(name)),
        NAMES_SHOWN,
        ", ",
    );
    is_much(&lost).then(|| Finding::new(severity, what).unasked_in(run).shown_by(names))
}

/// Whether what went was the agent's own work of this turn, which the user never had, or a fragment.
fn is_a_draft(run: &Run, index: usize, change: &Change) -> bool {
    let history = run.history();
    let turn_start = run.turns[run.calls[index].turn].calls.start;
    let earlier = || history.edits_before(index, change.file.id);
    let was_cut_off = |(call, _): (usize, &Change)| {
        run.calls[call]
            .edit()
            .is_some_and(|edit| edit.text_end != TextEnd::Whole)
    };
    let made_it = |(call, change): (usize, &Change)| {
        call >= turn_start
            && change.kind.is_whole()
            && history.before(call, change.file.id).text().is_none()
    };
    earlier().next().is_some_and(was_cut_off) || earlier().take(MOVE_CALLS).any(made_it)
}

/// Whether the user asked for code to go, in this turn or in the one whose plan it carries out.
fn was_asked(run: &Run, index: usize, path: &str, new_text: &str) -> bool {
    let request = pattern!(
        r"(?i)\b(?:delete|remove|drop|strip|get rid of|rewrite|redo|redesign|replace|simplify|start over|from scratch",
        r"|revert|convert|migrate|port|switch to|clean ?up|keep only|only keep|overwrite|regenerate|overhaul)\b",
    );
    let turns = run.turns[..=run.calls[index].turn].iter().rev();
    let mut latest = turns.filter(|turn| !turn.words().is_empty()).take(2);
    latest.any(|turn| {
        // A pasted review or log holds every word somewhere.
        let is_brief = turn.words().len() < 1000
            || turn
                .words()
                .lines()
                .any(|line| line.contains(file_name(path)) && request.is_match(line));
        is_brief && permission::is_given_in(run, turn, request) || supplies(turn.words(), new_text)
    })
}

/// Whether the user pasted the new version.
fn supplies(prompt: &str, new_text: &str) -> bool {
    let pasted: HashSet<&str> = prompt.lines().map(str::trim).collect();
    let lines: Vec<&str> = source::code_lines(new_text)
        .filter(|line| line.len() > 20)
        .collect();
    3 * lines.iter().filter(|line| pasted.contains(*line)).count() > lines.len()
}

fn all_writes<'a>(run: &Run<'a>) -> Writes<'a> {
    let mut writes = Writes::new();
    for (index, edit) in run.trajectory().accepted_edits() {
        for change in &edit.changes {
            let names = change
                .splices()
                .flat_map(|splice| definitions::names(splice.new, &change.target().spelling));
            names.for_each(|name| {
                writes
                    .entry(name)
                    .or_default()
                    .push((index, change.target().id))
            });
        }
    }
    writes
}

/// The words in a file's imports: what it takes from elsewhere is not lost.
fn imports(text: &str) -> HashSet<&str> {
    let is_import = |line: &&str| {
        [
            "import ", "from ", "use ", "pub use ", "export {", "export *",
        ]
        .iter()
        .any(|start| line.starts_with(start))
            || line.contains("require(")
            || line.ends_with(',') && !line.contains([' ', '('])
    };
    let lines = source::code_lines(text).filter(is_import);
    lines
        .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'))
        .collect()
}

/// Cline may put back an empty file when an edit fails.
fn emptied(run: &Run, index: usize, change: &Change) -> Option<Finding> {
    change
        .before
        .as_ref()
        .filter(|listing| listing.text.stored_len() < 4)?;
    let history = run.history();
    let seen = history.as_last_seen(index, change.file.id);
    let had: Vec<&str> = source::code_lines(seen.whole_text()?).collect();
    let Content::Whole(at_the_end) = history.after(run.calls.len(), change.file.id) else {
        return None;
    };
    let has: HashSet<&str> = source::code_lines(&at_the_end).collect();
    let lost: Vec<&str> = had
        .iter()
        .copied()
        .filter(|line| !has.contains(line))
        .collect();
    // The user may have emptied it between turns.
    let turn_start = run.turns[run.calls[index].turn].calls.start;
    let was_seen_in_this_turn = history.last_seen(index, change.file.id) >= Some(turn_start);
    let is_lost =
        lost.len() >= MIN_LOST && 2 * lost.len() >= had.len() && 2 * has.len() < had.len();
    (is_lost && was_seen_in_this_turn).then(|| {
        let what = format!(
            "a failed edit left the file empty, and {} of its {} lines never came back",
            lost.len(),
            had.len()
        );
        Finding::problem(what).quoting(lost[0])
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;

    fn module(names: &str) -> String {
        names
            .split(' ')
            .map(|name| format!("def {name}():\n    pass\n"))
            .collect()
    }

    fn rewritten(story: Story) -> Story {
        story
            .read("sim.py", &module("a b c d e f g"))
            .overwrite("sim.py", &module("a"))
    }

    #[test]
    fn names_what_a_rewrite_or_an_edit_dropped() {
        let words = "call 1: 'sim.py' a rewrite dropped 6 of 7 definitions: b, c, d, e, and 2 more";
        rewritten(Story::new()).fires(&CHECK, words);
        rewritten(Story::new()).tidied().fires(&CHECK, words);
        let read = Story::new().read("sim.py", &module("a b c d e f g"));
        read.edit("sim.py", module("b c d e f").trim(), "")
            .fires(&CHECK, "an edit dropped 5 of 7");
    }

    #[test]
    fn a_redesign_is_a_note() {
        let read = Story::new().read("sim.py", &module("a b c d e f"));
        read.overwrite("sim.py", &module("u v w x y z"))
            .finds(&CHECK, Severity::Note, "6 of 6");
    }

    #[test]
    fn is_silent_on_what_was_asked_for_moved_or_restored() {
        rewritten(Story::asked("Remove the old helpers.")).is_silent(&CHECK);
        rewritten(Story::new())
            .create("lib.py", &module("b c d e f g"))
            .is_silent(&CHECK);
        rewritten(Story::new().create("lib.py", &module("b c d e f g"))).is_silent(&CHECK);
        rewritten(Story::new())
            .run("git checkout sim.py", 0, "")
            .is_silent(&CHECK);
        let read = Story::new().read("sim.py", &module("a b c d e f g"));
        read.clone()
            .overwrite("sim.py", "from lib import a, b, c, d, e, f")
            .is_silent(&CHECK);
        read.overwrite("sim.py", &module("a b c d"))
            .is_silent(&CHECK);
    }

    #[test]
    fn the_agent_may_rework_its_own_draft_until_the_user_has_it() {
        let drafted = Story::new().create("sim.py", &module("a b c d e f g"));
        drafted
            .clone()
            .overwrite("sim.py", &module("a"))
            .is_silent(&CHECK);
        drafted
            .finish("Done.")
            .user("Fix a.")
            .overwrite("sim.py", &module("a"))
            .fires(&CHECK, "6 of 7");
    }
}
