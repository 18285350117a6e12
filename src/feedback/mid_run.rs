//! The note that the running agent gets straight after a damaging edit.

use std::path::Path;

use crate::checks::{self, Expectations, Reach, Run};
use crate::load::HookPayload;
use crate::syntax::path::file_name;
use crate::syntax::{secrets, text::head};
use crate::trajectory::{Edit, Outcome};

const MAX_FINDINGS: usize = 3;

pub fn note(payload: &HookPayload) -> Option<String> {
    let log = payload.edit()?.ok()?;
    let workspace = payload.workspace();
    let mut trajectory = log.trajectory(workspace).ok()?;
    let call = trajectory.calls.first_mut()?;
    // The extension's SDK engine passes every result as "[object Object]", so only the disk can tell.
    if call.outcome == Outcome::Unknown
        && is_on_disk(call.edit()?, Path::new(workspace.unwrap_or(".")))
    {
        call.outcome = Outcome::Ok;
    }

    let expected = Expectations::default();
    let run = Run::new(&trajectory, &expected);
    let mut sentences = Vec::new();
    for check in checks::ALL {
        let Reach::MidRun(mend) = check.reach else {
            continue;
        };
        for finding in check.assess(&run).findings {
            let place = finding
                .file
                .as_ref()
                .map(|file| format!("in {}, ", plain_name(file.raw())))
                .unwrap_or_default();
            sentences.push(format!("clinescope: {place}{}. {mend}", finding.what));
        }
    }
    sentences.truncate(MAX_FINDINGS);
    (!sentences.is_empty()).then(|| sentences.join("\n"))
}

fn is_on_disk(edit: &Edit, workspace: &Path) -> bool {
    edit.changes.iter().all(|change| {
        let path = workspace.join(&change.target().spelling);
        let text = path
            .is_file()
            .then(|| std::fs::read_to_string(path).ok())
            .flatten();
        text.map(|text| text.replace("\r\n", "\n"))
            .is_some_and(|text| {
                change
                    .splices()
                    .all(|splice| text.contains(splice.new.trim()))
            })
    })
}

/// The file's name is all that the note takes from the log, and it must not read as markup or as a sentence.
fn plain_name(path: &str) -> String {
    head(&secrets::mask(file_name(path)), 80)
        .replace(|c: char| !c.is_alphanumeric() && !"._-+".contains(c), "_")
}
