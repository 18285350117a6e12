//! The part of a file's change that commands made, set apart from the edits before and after them.

use super::activity::Writer;
use super::log_view::{LogView, state_of};
use super::reach::{self, Tie};
use crate::facts::Revision;
use crate::syntax::path::file_name;
use crate::trajectory::{Call, ChangeKind, Content};
use crate::workspace::{ProjectPath, State, Unknown};

/// Only the last of several commands can be told from a file's time, so it stands for them all.
#[derive(Clone)]
pub struct CommandChange {
    pub call: usize,
    /// The command in that call, and the step in that command.
    pub step: Option<(usize, usize)>,
    pub before: State,
    pub after: State,
}

/// `writers` are the calls that can have written the file, up to the last that did.
pub fn of(
    log: &LogView,
    path: &ProjectPath,
    writers: &[Writer],
    before: &State,
    after: &State,
) -> Option<CommandChange> {
    let mut commands = writers.iter().filter(|it| it.tie != Tie::Edits);
    let last = commands.clone().next_back()?.call;
    let first = commands
        .find(|it| it.tie >= Tie::Script)
        .map_or(last, |it| it.call);
    let earlier = LogView {
        calls: log.calls.start..first,
        ..*log
    };
    let later = LogView {
        calls: last + 1..log.calls.end,
        ..*log
    };
    let before = match earlier.revisions().next() {
        Some(_) => state_of(&earlier.left_from(before), before)
            .unwrap_or(State::Unknown(Unknown::NotShown)),
        None => before.clone(),
    };
    let after = without_edits(&later, after)?;
    if before.is_same_as(&after) {
        return None;
    }
    let step = step_that_wrote(&log.run.log.calls[last], path);
    Some(CommandChange {
        call: last,
        step,
        before,
        after,
    })
}

/// The file before these calls edited it. `None` if one of them replaced all of it.
fn without_edits(log: &LogView, edited: &State) -> Option<State> {
    let edits: Vec<_> = log.revisions().filter_map(Revision::change).collect();
    if edits
        .iter()
        .any(|it| it.kind.is_whole() || it.kind == ChangeKind::Delete)
    {
        return None;
    }
    if edits.is_empty() {
        return Some(edited.clone());
    }
    let Some(text) = edited.text() else {
        return Some(edited.clone());
    };
    let mut text = Content::whole(String::from_utf8_lossy(&text))
        .text()?
        .to_owned();
    let hunks = edits.iter().rev().flat_map(|it| &it.hunks);
    for hunk in hunks.filter(|it| !it.new.is_empty()) {
        text = text.replacen(&hunk.new, &hunk.old, 1);
    }
    state_of(&Content::whole(text), edited)
}

/// The last step that names the file, or else the last of those that are likeliest to write.
fn step_that_wrote(call: &Call, path: &ProjectPath) -> Option<(usize, usize)> {
    let path = path.text();
    let mut best = None;
    for (command, it) in call.commands_asked_for().iter().enumerate() {
        for (position, step) in it.steps.iter().enumerate() {
            let places = reach::places(step);
            let names_it = places
                .iter()
                .any(|(place, _)| file_name(place) == file_name(&path));
            let may_cover_it = places.iter().any(|(place, _)| {
                place.contains(['*', '?', '['])
                    || place.ends_with('.')
                    || path.split('/').any(|it| it == file_name(place))
            });
            let tie = if names_it || may_cover_it {
                Some(Tie::Script)
            } else {
                reach::beyond_its_places(step)
            };
            // A script after the step that names the file is more often a run of it than a second writer.
            best = best.max(Some((names_it, tie, command, position)));
        }
    }
    best.map(|(_, _, command, step)| (command, step))
}
