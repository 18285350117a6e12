//! What was asked and said, beside what changed, what was checked, what else was done, and what it cost.
//!
//! A new line is an entry in [`fields`], which the text, Markdown and HTML all draw. What it needs of the ledger goes into [`Work`].

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{Reader, View, checked, ending};
use crate::analysis::{Basis, ChangedFile, EffectSummary, Report, Work};
use crate::checks::RUN_ABORTED;
use crate::facts::{ChangeStatus, EffectKind, EffectOutcome};
use crate::privacy::{Phrase, Untrusted, masked, shorten, shorten_start};
use crate::render::page::{Field, Span, cut};
use crate::render::{DIM, WARN, first_few, time_at_work, token_count};
use crate::syntax::text::on_one_line;
use crate::trajectory::Ending;
use crate::words::{count, dollars, times};

/// How much the receipt shows of what may be long.
struct Room {
    files: usize,
    /// For a file's path, its lines and the remark on it.
    file_columns: usize,
    /// The agent's words get twice as many.
    request_chars: usize,
}

const SCREEN: Room = Room {
    files: 5,
    file_columns: 67,
    request_chars: 70,
};
const DOCUMENT: Room = Room {
    files: 50,
    file_columns: 300,
    request_chars: 300,
};

/// A field with nothing to say is left out.
pub fn fields(view: &View) -> Vec<Field> {
    let report = view.report;
    let room = if view.verbose || view.reader == Reader::Document {
        DOCUMENT
    } else {
        SCREEN
    };
    let said = report
        .claim
        .iter()
        .map(|it| gist(it, 2 * room.request_chars - 10));
    let ended = match &report.ending {
        _ if report.fired().contains(RUN_ABORTED.name) => None,
        Ending::Completed => None,
        other => ending(other),
    };
    vec![
        Field::of_lines("asked", asked(report, room.request_chars)),
        Field::of_lines("said", said),
        Field::new("changed", changed(&report.work, &room)),
        Field::new("checked", checked::rows(&report.work)),
        Field::of_lines("also", also(report)),
        Field::of_lines("open", open(&report.work)),
        Field::of_lines("ended", ended),
        Field::of_lines("cost", cost(report)),
        Field::of_lines("unseen", report.unseen()),
    ]
}

/// The start of a message on one line. It is masked first, since a secret may be known only by its line.
pub fn gist(words: &Untrusted, max_chars: usize) -> String {
    let safe = shorten(&on_one_line(&masked(words.raw())), max_chars);
    cut(&safe, max_chars).into()
}

/// The first request, and the last, which is the one that the agent's closing words answer.
pub fn asked(report: &Report, max_chars: usize) -> Vec<String> {
    let prompts = report.turns.iter().filter_map(|turn| turn.prompt.as_ref());
    let mut prompts = prompts.filter(|it| !it.raw().trim().is_empty());
    let first = prompts.next().or(report.session.title.as_ref());
    let mut rows = Vec::from_iter(first.map(|it| gist(it, max_chars)));
    let later: Vec<&Untrusted> = prompts.collect();
    if let Some(last) = later.last() {
        let lead = match later.len() {
            1 => "then: ".into(),
            n => format!("last of {} messages: ", n + 1),
        };
        let last = gist(last, max_chars - lead.len());
        rows.push(lead + &last);
    }
    rows
}

fn changed(work: &Work, room: &Room) -> Vec<Vec<Span>> {
    let mut files: Vec<&ChangedFile> = work.changes.iter().collect();
    files.sort_by_key(|it| Reverse((it.is_code, it.added.unwrap_or(0) + it.removed.unwrap_or(0))));
    let (shown, rest) = files.split_at(if files.len() > room.files {
        room.files - 1
    } else {
        files.len()
    });
    let widest_lines = shown
        .iter()
        .map(|it| lines(&[it]).len())
        .fold(lines(rest).len(), usize::max);
    let widest_remark = shown
        .iter()
        .map(|it| remark(it, work).chars().count())
        .fold(0, usize::max);
    let path_chars = room
        .file_columns
        .saturating_sub(widest_lines + widest_remark)
        .max(20);
    let mut rows = Vec::new();
    for file in shown {
        rows.push(vec![
            path(&file.path, path_chars).into(),
            lines(&[file]).into(),
            Span(remark(file, work), DIM),
        ]);
    }
    if !rest.is_empty() {
        rows.push(vec![
            format!("and {} more files", rest.len()).into(),
            lines(rest).into(),
        ]);
    }
    if work.unnamed_changes > 0 {
        let commands = count(work.unnamed_changes, "command");
        rows.push(vec![
            format!("{commands} may have changed files that the log does not name").into(),
        ]);
    }
    if rows.is_empty() && work.in_doubt.is_empty() {
        let nothing = match work.basis {
            Basis::Workspace => "no file that git can see",
            Basis::Log => "no file, as far as the log shows",
        };
        rows.push(vec![Span(nothing.into(), DIM)]);
    }
    let others = [
        ("by the run or by someone else", &work.in_doubt),
        (
            "by someone else, after the run",
            &work.changed_after_the_run,
        ),
    ];
    for (who, files) in others.into_iter().filter(|(_, files)| !files.is_empty()) {
        rows.push(vec![Span(format!("{who}: {}", paths(files)), WARN)]);
    }
    rows
}

fn paths(files: &[Untrusted]) -> String {
    first_few(files.iter().map(|it| path(it, 40)), 3).join(", ")
}

fn remark(file: &ChangedFile, work: &Work) -> String {
    match (file.status, &file.moved_from) {
        (_, Some(from)) => format!("was {}", path(from, 24)),
        (ChangeStatus::Added, _) => "new".into(),
        _ if file.came_and_went => "made, then deleted".into(),
        (ChangeStatus::Deleted, _) => "deleted".into(),
        _ if work.altered_tests.contains(&file.path) => "alters the tests".into(),
        _ if file.edits > 2 => format!("{} edits", file.edits),
        _ => String::new(),
    }
}

/// `+6 -2`, of which a zero or an unknown part is left out.
pub fn lines(files: &[&ChangedFile]) -> String {
    let added: usize = files.iter().filter_map(|it| it.added).sum();
    let removed: usize = files.iter().filter_map(|it| it.removed).sum();
    let is_known = files.iter().all(|it| it.added.and(it.removed).is_some());
    let least = if is_known { "" } else { "at least " };
    match (added, removed) {
        (0, 0) => String::new(),
        (_, 0) => format!("{least}+{added}"),
        (0, _) => format!("{least}-{removed}"),
        _ => format!("{least}+{added} -{removed}"),
    }
}

/// A cut falls between folders, where it can.
pub fn path(path: &Untrusted, max_chars: usize) -> String {
    let shown = shorten_start(path.raw(), max_chars);
    match shown.find('/') {
        Some(at) if shown.starts_with('…') => format!("…{}", &shown[at..]),
        _ => shown,
    }
}

fn also(report: &Report) -> Vec<String> {
    use EffectKind::*;
    let (effects, mut rows) = (&report.work.effects, Vec::new());
    for kind in [Commit, Push, Deploy, Install] {
        let all = effects.iter().filter(|it| it.kind == kind);
        rows.extend(done(&Vec::from_iter(
            all.clone().filter(|it| it.outcome == EffectOutcome::Ok),
        )));
        if let Some(last) = all.clone().next_back() {
            let what = format!("the {} at call {}", kind.into_str(), last.call);
            match last.outcome {
                EffectOutcome::Ok => {}
                EffectOutcome::Failed => rows.push(what + " failed"),
                EffectOutcome::Unknown => {
                    rows.push(format!("the log does not show whether {what} worked"))
                }
            }
        }
    }
    for commit in effects.iter().filter(|it| !it.users_files.is_empty()) {
        let (call, files) = (commit.call, paths(&commit.users_files));
        rows.push(format!(
            "the commit at call {call} took in your own work: {files}"
        ));
    }
    if !report.subagents.is_empty() {
        rows.push(format!(
            "started {}",
            count(report.subagents.len(), "sub-agent")
        ));
    }
    if report.totals.refused_by_guard > 0 {
        let calls = count(report.totals.refused_by_guard, "call");
        rows.push(format!("{calls} refused by the guard"));
    }
    rows
}

/// All are of one kind, and worked.
fn done(all: &[&EffectSummary]) -> Option<String> {
    let last = all.last()?;
    let often = match all.len() {
        1 => String::new(),
        n => format!(" {}", times(n)),
    };
    let objects = all.iter().flat_map(|it| &it.objects);
    let packages: BTreeSet<&Untrusted> = objects.filter(|it| it.raw() != ".").collect();
    Some(match last.kind {
        EffectKind::Commit => format!("committed{often}"),
        EffectKind::Push if last.objects.is_empty() => format!("pushed{often}"),
        EffectKind::Push => format!("pushed{often} to {}", names(last.objects.iter(), " ")),
        EffectKind::Deploy => format!("deployed{often}"),
        EffectKind::Install if packages.is_empty() => "installed the dependencies".into(),
        EffectKind::Install => format!("installed {}", names(packages.into_iter(), ", ")),
    })
}

fn names<'a>(all: impl ExactSizeIterator<Item = &'a Untrusted>, joint: &'static str) -> Phrase {
    Phrase::first_few(all.map(|it| Phrase::name(it.raw())), 3, joint)
}

fn open(work: &Work) -> Vec<String> {
    let Some(list) = &work.checklist else {
        return Vec::new();
    };
    let (open, steps) = (list.open.len(), count(list.steps, "step"));
    let mut rows = vec![format!(
        "{open} of the {steps} on the agent's own checklist:"
    )];
    rows.extend(first_few(list.open.iter().map(|it| shorten(it, 70)), 2));
    rows
}

fn cost(report: &Report) -> Vec<String> {
    let usage = report.session.usage;
    let wasted = report.totals.waste.total().unwrap_or(0.0);
    let spent = match (usage.cost, usage.tokens()) {
        (Some(cost), _) if wasted >= 0.005 => format!(
            "{} ({} of it on failed or repeated calls)",
            dollars(cost),
            dollars(wasted)
        ),
        (Some(cost), _) if cost > 0.0 => dollars(cost),
        (_, Some(tokens @ 1..)) => token_count(tokens) + " tokens",
        _ => "not recorded".into(),
    };
    let mut rows = Vec::new();
    match time_at_work(report) {
        Some(time) => rows.push(format!("{spent}; {time} at work")),
        None if usage.cost.is_some() || usage.tokens().is_some() => rows.push(spent),
        None => {}
    }
    if report.session.compactions > 0 {
        rows.push(format!(
            "Cline shortened the conversation {}",
            times(report.session.compactions)
        ));
    }
    rows
}
