//! The note that the running agent gets straight after a damaging edit.

use std::path::Path;

use crate::checks::{self, Expectations, Reach, Run};
use crate::load::{self, HookPayload};
use crate::syntax::path::file_name;
use crate::trajectory::{Action, Change, Listing, Outcome};
use crate::words::plain_path;

const MAX_FINDINGS: usize = 3;

pub fn note(payload: &HookPayload) -> Option<String> {
    let log = payload.edit()?.ok()?;
    let workspace = payload.workspace();
    let mut trajectory = log.trajectory(workspace).ok()?;
    let call = trajectory.calls.first_mut()?;
    let folder = Path::new(workspace.unwrap_or("."));
    let is_saved =
        |change: &Change| on_disk(change, folder).is_some_and(|text| holds(&text, change));
    // The extension's SDK engine passes every result as "[object Object]", so only the disk can tell.
    if call.outcome == Outcome::Unknown && call.edit()?.changes.iter().all(is_saved) {
        call.outcome = Outcome::Ok;
    }

    if let (Action::Edit(edit), Outcome::Ok) = (&mut call.action, call.outcome) {
        // The CLI's result does not show the file, and how much of it was lost depends on what is left.
        for change in edit
            .changes
            .iter_mut()
            .filter(|change| change.after.is_none())
        {
            let saved = on_disk(change, folder).filter(|text| holds(text, change));
            change.after = saved.map(|text| Listing::bare(text.into()).into());
        }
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
                .map(|file| format!("in {}, ", plain_path(file_name(file.raw()))))
                .unwrap_or_default();
            sentences.push(format!("clinescope: {place}{}. {mend}", finding.what));
        }
    }
    sentences.truncate(MAX_FINDINGS);
    (!sentences.is_empty()).then(|| sentences.join("\n"))
}

fn on_disk(change: &Change, workspace: &Path) -> Option<String> {
    let path = workspace.join(&change.target().spelling);
    let text = path.is_file().then(|| load::read_text(&path).ok())??;
    Some(text.replace("\r\n", "\n"))
}

fn holds(text: &str, change: &Change) -> bool {
    change
        .splices()
        .all(|splice| text.contains(splice.new.trim()))
}
