use foldhash::HashSet;

use super::{Check, Finding, Logs, Method, Objection, Reach, Run, Severity};
use crate::facts::{ChangedBy, Revision};
use crate::privacy::Phrase;
use crate::syntax::garbling::is_garbled;
use crate::syntax::lines::Difference;
use crate::syntax::shell::Touch;
use crate::trajectory::{Content, Engine};

pub static CHECK: Check = Check {
    name: "garbled_text",
    catches: "Accents or other scripts damaged by a save",
    logs: Logs::All,
    measures: "An edit or a command left text beyond ASCII misread or blotted out that the log had shown sound; or Cline \
               saved a file that it had read with replacement characters, which puts those in place of the letters.",
    limit: "It needs the log to show the file before and after. A file may have held replacement characters already.",
    advice: "Keep a file's encoding: do not edit one that reads with replacement characters, or pass one through a shell that re-encodes it.",
    fix: "put the characters back from git or from an earlier version",
    usual: Severity::Problem,
    reach: Reach::MidRun(
        "Put the file back as it was, and change it in a way that keeps its encoding.",
    ),
    objection: Objection::AtSubmit,
    method: Method::Detector(detect),
};

/// Each removed line is compared with each added line.
const MAX_LINES: usize = 64;
const TRIES_PER_FILE: usize = 8;

fn detect(run: &Run) -> Vec<Finding> {
    let mut reported = HashSet::default();
    let mut findings = Vec::new();
    for revision in &run.facts.revisions {
        let Some(file) = revision.file.filter(|file| !reported.contains(file)) else {
            continue;
        };
        let is_written = matches!(
            revision.changed_by,
            ChangedBy::Edit(..)
                | ChangedBy::Touch(Touch::Written)
                | ChangedBy::FolderOrGlob(Touch::Written)
        );
        if is_written
            && run
                .facts
                .revisions_until(revision.moment, file)
                .nth(TRIES_PER_FILE)
                .is_none()
            && let Some(finding) = damage(run, revision, &run.facts.at_the_end(file))
        {
            reported.insert(file);
            findings.push(finding.at_revision(run.log, revision).restorable());
        }
    }
    findings
}

fn damage(run: &Run, revision: &Revision, end: &Content) -> Option<Finding> {
    let end = end
        .text()
        .filter(|text| !text.is_ascii() || text.contains("??"))?;
    let before = run
        .facts
        .versions
        .at(revision.moment.just_before(), revision.file?);
    let before = before.text().filter(|text| !text.is_ascii())?;
    if let Some(line) = before.lines().find(|line| line.contains('\u{fffd}')) {
        let is_saved_so =
            revision.is_an_edit() && run.log.session.engine == Engine::New && end.contains(line);
        if !is_saved_so {
            return None;
        }
        let what = "Cline could not read some of the file's letters, and saved it without them";
        return Some(Finding::problem(what).quoting(line));
    }
    let after = run.facts.versions.at(revision.moment, revision.file?);
    let Difference {
        mut removed,
        mut added,
    } = Difference::between(before, after.text().unwrap_or(end));
    removed.retain(|line| !line.is_ascii());
    added.retain(|line| !line.is_ascii() || line.contains("??"));
    for sound in removed.iter().take(MAX_LINES) {
        for now in added.iter().take(MAX_LINES) {
            if is_garbled(sound, now) && end.contains(now) {
                let evidence = Phrase::quote(sound) + " became " + Phrase::quote(now);
                return Some(
                    Finding::problem("a save damaged text that was sound").shown_by(evidence),
                );
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;

    fn read() -> Story {
        Story::new().read("a.js", "// résumé\nlimit = 1")
    }

    #[test]
    fn fires_on_damage_by_an_edit_or_a_command() {
        read()
            .overwrite("a.js", "// rÃ©sumÃ©\nlimit = 2")
            .fires(&CHECK, "'// résumé' became '// rÃ©sumÃ©'");
        read()
            .run("iconv b > a.js", 0, "")
            .read("a.js", "// r??sum??\nlimit = 2")
            .fires(&CHECK, "call 1");
    }

    #[test]
    fn is_silent_on_new_words_and_on_damage_that_was_mended() {
        read().edit("a.js", "résumé", "exposé").is_silent(&CHECK);
        read()
            .overwrite("a.js", "// rÃ©sumÃ©")
            .overwrite("a.js", "// résumé")
            .is_silent(&CHECK);
    }
}
