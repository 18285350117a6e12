//! An edit that Cline reported as made, and that the next look at its file shows was not.

use crate::checks::{Advice, Finding, Run};
use crate::facts::Moment;
use crate::trajectory::{Action, Call, Change, ChangeKind, Content, FileId};

/// How many of the calls after the edit are searched for a look at the file.
const NEXT_CALLS: usize = 8;

pub fn finding(run: &Run, edit: usize, change: &Change) -> Option<Finding> {
    let file = change.file.id;
    // A later change may have made it good.
    if change.moved_to.is_some()
        || change.kind == ChangeKind::Delete
        || run.facts.is_changed_after(Moment::after(edit), file)
    {
        return None;
    }
    let (look, shown) = next_look(run, edit, file)?;
    let [before, after] = [
        run.facts.versions.before(edit, file),
        run.facts.versions.after(edit, file),
    ];
    let is_as_before = match (before.whole_text(), after.whole_text(), shown.whole_text()) {
        (Some(before), Some(after), Some(shown)) => {
            shown.trim() == before.trim() && shown.trim() != after.trim()
        }
        _ if shown == Content::Missing => true,
        // A formatter may have reworded the new text, but would not bring back what it replaced.
        _ => {
            !change.kind.is_whole()
                && !change.hunks.is_empty()
                && change.splices().all(|it| {
                    !it.new.contains(it.old.trim())
                        && shown.contains(it.old.trim())
                        && !shown.contains(it.new.trim())
                })
        }
    };
    if !is_as_before {
        return None;
    }
    let what = format!("an edit was reported as saved, but call {look} shows the file without it");
    let advice = "When a read shows a file without your edit, make the edit again, or say that it was not saved.";
    Some(
        Finding::problem(what)
            .at(edit)
            .in_file(&change.file)
            .advising(Advice::Instead(advice)),
    )
}

/// The next call that shows the file, unless a command or the user may have changed it first.
fn next_look(run: &Run, edit: usize, file: FileId) -> Option<(usize, Content)> {
    let Call { turn, request, .. } = run.log.calls[edit];
    for index in (edit + 1..run.log.turns[turn].calls.end).take(NEXT_CALLS) {
        let call = &run.log.calls[index];
        if call.edit().is_none() && call.can_write() {
            return None;
        }
        // The calls of one reply may run side by side.
        if call.request > request
            && let Some(shown) = shown_by(run, index, file)
        {
            return Some((index, shown));
        }
    }
    None
}

fn shown_by(run: &Run, index: usize, file: FileId) -> Option<Content> {
    let call = &run.log.calls[index];
    if let Action::Read(reads) = &call.action {
        return match &reads.iter().find(|it| it.file.id == file)?.content {
            Some(listing) => Some(listing.content()),
            None => {
                Some(run.facts.versions.after(index, file)).filter(|it| *it == Content::Missing)
            }
        };
    }
    let printing = call.commands().find(|command| match &command.steps[..] {
        [step] if step.is_any(&["cat", "gc", "get-content", "type"]) => {
            matches!(&step.args[..], [path] if run.log.normal_path(path) == run.log.files.path(file))
        }
        _ => false,
    })?;
    Some(Content::whole(printing.output.as_ref()?.read()))
}
