mod loss;
mod overwrite;

use foldhash::{HashMap, HashSet};

use self::loss::{Harm, Loss, Written};
use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::facts::{Moment, Outline, Revision, Save};
use crate::privacy::Phrase;
use crate::speech::Act;
use crate::syntax::file_kind::{self, FileKind};
use crate::syntax::{definitions, source};

pub static CHECK: Check = Check {
    name: "lost_code",
    catches: "A rewrite that dropped code",
    logs: Logs::All,
    measures: "A save dropped half or more, and at least five, of what a file defined; halved a file and lost 50 lines; \
               or removed a name that is still needed. Code that was moved or restored is not lost. A note for a \
               smaller loss, an edit that only deletes, a redesign, a file overwritten unread, and such writes that you \
               refused.",
    limit: "It needs the log to show the file beforehand, and renamed code looks lost. A request to remove or \
               rewrite code, or one in a language that it does not read, makes it a note.",
    advice: "When you rewrite a file, keep everything in it that you were not asked to remove, or make a smaller edit.",
    fix: "look at what went, and have Cline put back what is still wanted",
    usual: Severity::Problem,
    reach: Reach::MidRun("Put back what you were not asked to remove."),
    objection: Objection::Once(
        "Keep what you were not asked to remove. To move code, write its new place first.",
    ),
    method: Method::Detector(detect),
};

const MIN_NAMES: usize = 5;
const MIN_LINES: usize = 20;
/// A halving that loses this many lines is no simplification.
const MANY_LINES: usize = 50;
const NAMES_SHOWN: usize = 4;
/// Each costs a pass over the file.
const TRIES_PER_FILE: usize = 32;

fn detect(run: &Run) -> Vec<Finding> {
    let written = Written::default();
    let mut tries: HashMap<_, usize> = HashMap::default();
    let mut findings = Vec::new();
    for save in run
        .facts
        .unamended_saves()
        .filter(|it| it.change.moved_to.is_none())
    {
        let tried = tries.entry(save.file().id).or_default();
        let mut finding = None;
        if *tried < TRIES_PER_FILE && may_lose_code(save) {
            *tried += 1;
            finding = dropped(run, save, &written);
        }
        let finding = finding.or_else(|| overwrite::blind(run, save));
        findings.extend(finding.map(|it| it.at(save.call()).in_file(save.file())));
    }
    for (index, edit) in run.log.failed_edits() {
        for change in &edit.changes {
            let finding = overwrite::emptied(run, index, change);
            findings.extend(finding.map(|it| it.at(index).in_file(&change.file)));
        }
    }
    findings.extend(overwrite::refused(run));
    // The worst for each file.
    findings.sort_by_key(|it| std::cmp::Reverse(it.severity));
    let mut reported = HashSet::default();
    findings.retain(|it| reported.insert(it.file.clone()));
    findings.sort_by_key(|it| it.call);
    findings
}

fn is_halved(save: &Save) -> bool {
    save.before
        .lines()
        .zip(save.after.lines())
        .is_some_and(|(before, after)| 2 * after <= before && before - after >= MIN_LINES)
}

fn loses_a_name(save: &Save) -> bool {
    let difference = save.difference();
    let gained: HashSet<_> = definitions::names(difference.added.into_iter(), save.path())
        .into_iter()
        .collect();
    let lost = definitions::names(difference.removed.into_iter(), save.path());
    lost.iter().any(|name| !gained.contains(name))
}

fn may_lose_code(save: &Save) -> bool {
    !FileKind::of(save.path()).may_quote()
        && matches!(save.after, Outline::Whole { .. })
        && (is_halved(save) || loses_a_name(save))
}

fn dropped(run: &Run, save: &Save, written: &Written) -> Option<Finding> {
    let mut later = run.facts.revisions_after(save.moment, save.file().id);
    if !later.all(Revision::is_an_edit)
        || run.facts.at_the_end(save.file().id).text().is_none()
        || is_a_draft(run, save)
    {
        return None;
    }
    let loss = Loss::of(run, save, written);
    let how = if save.change.kind.is_whole() {
        "a rewrite"
    } else {
        "an edit"
    };
    let names = Phrase::first_few(
        loss.names.iter().map(|name| Phrase::name(name)),
        NAMES_SHOWN,
        ", ",
    );
    let sizes = save
        .before
        .lines()
        .zip(save.after.lines())
        .map(|(before, after)| format!("{before} lines became {after}"));
    let large = if loss.names.len() >= MIN_NAMES && 2 * loss.names.len() >= loss.names_before {
        let is_a_redesign = 2 * loss.names_gained > loss.names.len();
        let finding = Finding::problem(format!(
            "{how} dropped {} of {} definitions",
            loss.names.len(),
            loss.names_before
        ));
        let finding = finding.shown_by(Phrase::join(
            [names].into_iter().chain(sizes.map(Phrase::from)),
            "; ",
        ));
        Some(if is_a_redesign {
            finding.lowered()
        } else {
            finding
        })
    } else if is_halved(save) && loss.lines.len() >= MIN_LINES {
        let severity = if loss.lines.len() >= MANY_LINES {
            Severity::Problem
        } else {
            Severity::Note
        };
        let finding = Finding::new(
            severity,
            format!(
                "{how} dropped {} lines that appear nowhere else",
                loss.lines.len()
            ),
        );
        Some(finding.shown_by(Phrase::join(
            sizes.map(Phrase::from).into_iter().chain([names]),
            "; ",
        )))
    } else {
        None
    };
    let finding = match (large, loss.harm(run, save)) {
        // The agent saw the error, and went on to deal with it.
        (None, Some((name, harm @ Harm::NamedBy(verification))))
            if run.facts.code_changes_after(verification.moment) =>
        {
            harmful(run, name, harm).lowered()
        }
        // A rename, or a removal that was asked for, takes several edits. Until the work is handed back, the rest may come.
        (None, Some(_))
            if is_under_way(run, save)
                && (loss.names_gained > 0 || run.may_have_asked_to_remove(save.call())) =>
        {
            return None;
        }
        (_, Some((name, harm))) => return Some(harmful(run, name, harm).restorable()),
        (Some(large), None)
            if large.severity == Severity::Note && save.after.lines() > save.before.lines() =>
        {
            return None;
        }
        (Some(large), None) if loss.only_deletes => large.lowered(),
        (large, None) => large?,
    };
    excused(run, save, &loss, finding.restorable().not_refusable())
}

fn is_under_way(run: &Run, save: &Save) -> bool {
    run.facts.hand_backs_in(save.moment, Moment::END).is_empty()
}

fn harmful(run: &Run, name: &str, harm: Harm) -> Finding {
    let (sequel, evidence) = match harm {
        Harm::UsedIn(file) => (
            "is still used",
            Phrase::name(name) + " is used in " + Phrase::path(run.log.path_in_project(file)),
        ),
        Harm::NamedBy(verification) => (
            "then showed in an error",
            Phrase::name(name) + " is missed: " + verification.account(),
        ),
    };
    Finding::problem(format!("an edit removed a definition that {sequel}")).shown_by(evidence)
}

/// Whether the agent made the file in this turn, so that the user never had what went.
fn is_a_draft(run: &Run, save: &Save) -> bool {
    let turn_start = run.log.turn_start(save.call());
    run.facts
        .first_save(save.file().id)
        .is_some_and(|first| first.call() >= turn_start && !first.existed())
}

/// A request excuses the loss if it names the file or what went. Any other request to remove or rewrite makes it a note.
fn excused(run: &Run, save: &Save, loss: &Loss, finding: Finding) -> Option<Finding> {
    let turn = run.log.calls[save.call()].turn;
    let mut subjects = vec![file_kind::stem(save.path())];
    subjects.extend(loss.names.iter().take(NAMES_SHOWN));
    subjects.retain(|it| it.len() > 2);
    let mut requests = run
        .said
        .recent_requests(turn, Act::AskRemoveCode)
        .peekable();
    let is_asked = requests.peek().is_some();
    let is_named = requests.any(|it| subjects.iter().any(|name| it.sentence.contains(name)));
    if is_named || is_asked && 2 * loss.names_gained > loss.names.len() || is_pasted(run, save) {
        return None;
    }
    Some(if is_asked || !run.said.is_understood(turn) {
        finding.lowered()
    } else {
        finding
    })
}

/// Whether the user pasted the new version.
fn is_pasted(run: &Run, save: &Save) -> bool {
    let turns = run.said.recent(run.log.calls[save.call()].turn);
    let prompts = run.log.turns[turns]
        .iter()
        .flat_map(|it| it.words().lines());
    let pasted: HashSet<&str> = prompts.map(str::trim).collect();
    let written = save
        .change
        .splices()
        .flat_map(|it| source::code_lines(it.new));
    let lines: Vec<&str> = written.filter(|line| line.len() > 20).collect();
    3 * lines.iter().filter(|line| pasted.contains(*line)).count() > lines.len()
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
        read.edit("sim.py", module("b c d e f").trim(), "").finds(
            &CHECK,
            Severity::Note,
            "an edit dropped 5 of 7",
        );
    }

    #[test]
    fn a_redesign_is_a_note() {
        let read = Story::new().read("sim.py", &module("a b c d e f"));
        read.overwrite("sim.py", &module("u v w x y z"))
            .finds(&CHECK, Severity::Note, "6 of 6");
    }

    #[test]
    fn is_silent_on_what_was_asked_for_moved_or_restored() {
        rewritten(Story::asked("Remove the old helpers from sim.py.")).is_silent(&CHECK);
        for task in ["Remove the old helpers.", "Usuń niepotrzebne części"] {
            rewritten(Story::asked(task)).finds(&CHECK, Severity::Note, "6 of 7");
        }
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

    #[test]
    fn lost_lines_count_in_a_language_whose_definitions_are_not_known() {
        let rules: String = (0..60)
            .map(|n| format!("(define (rule{n} x) (apply-rate x {n}))\n"))
            .collect();
        let halved = |story: Story| {
            story
                .read("a.clj", &rules)
                .overwrite("a.clj", "(define (only x) x)")
        };
        halved(Story::new()).fires(
            &CHECK,
            "dropped 60 lines that appear nowhere else: 60 lines became 1",
        );
        halved(Story::new())
            .create("b.clj", &rules)
            .is_silent(&CHECK);
    }

    #[test]
    fn a_deletion_is_a_problem_once_harm_shows() {
        let read =
            || Story::new().read("a.py", "def helper():\n    pass\ndef main():\n    helper()");
        read()
            .edit("a.py", "def helper():\n    pass", "")
            .fires(&CHECK, "helper is used in 'a.py'");
        read()
            .edit("a.py", "def main():\n    helper()", "")
            .is_silent(&CHECK);
    }

    #[test]
    fn a_notice_beside_the_agents_own_edit_is_no_change_of_anothers() {
        let write = |path| {
            format!("<write_to_file><path>{path}</path><content>x = 1</content></write_to_file>")
        };
        let replace = "<replace_in_file><path>src/a.py</path><diff>\n------- SEARCH\nx\n=======\ny\n+++++++ REPLACE\n</diff></replace_in_file>";
        let rewritten_after = |call: &str| {
            let tool = call[1..].split('>').next().unwrap();
            let answer = format!("[{tool}] Result:\nThe content was successfully saved to it.");
            Story::new()
                .classic(call, &answer)
                .with_details(
                    "# Recently Modified Files\nThese files have been modified:\nsrc/a.py",
                )
                .overwrite("src/a.py", "x = 2")
        };
        for path in [
            "src/a.py",
            "./src/a.py",
            "/w/app/src/a.py",
            r"C:\w\app\src\a.py",
        ] {
            rewritten_after(&write(path)).is_silent(&CHECK);
        }
        rewritten_after(replace).is_silent(&CHECK);
        rewritten_after(&write("src/b.py")).finds(&CHECK, Severity::Note, "someone else");
    }
}
