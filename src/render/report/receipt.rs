//! What changed, what was checked, what else was done, what is open, and what it cost. Facts only.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::Length;
use crate::analysis::{ChangedFile, EffectSummary, Report, VerificationSummary, Work};
use crate::facts::{ChangeStatus, Checked, EffectKind, EffectOutcome, VerificationResult};
use crate::privacy::{Phrase, Untrusted, shorten, shorten_start};
use crate::render::page::{Detail, Entry, Item, Span};
use crate::render::{BAD, BOLD, GOOD, PLAIN, WARN, first_few, tokens_in_and_out};
use crate::syntax::shell::VerificationKind;
use crate::words::{count, dollars, times};

const FILES_NAMED: usize = 3;
const FILES_LISTED: usize = 50;
const COUNTS_SHOWN: usize = 6;

/// A line with nothing to say is left out.
pub fn items(report: &Report, length: Length) -> Vec<Item> {
    let work = &report.work;
    let plain = |parts: Vec<String>| (!parts.is_empty()).then(|| parts.join("; ").into());
    let lines: [(&str, Option<Span>); 6] = [
        ("changed", plain(changed(work, length))),
        ("checked", checked(work)),
        ("also", plain(also(report))),
        ("open", plain(open(work))),
        ("cost", plain(cost(report))),
        ("unseen", plain(unseen(report))),
    ];
    let item = |(name, text): (&str, Option<Span>)| {
        Some(Item::from(Entry::new(Span(name.into(), BOLD), text?)))
    };
    let mut items: Vec<Item> = lines.into_iter().filter_map(item).collect();
    if let (Length::Whole, Some(changed)) = (length, items.first_mut()) {
        changed.details = first_few(by_size(work).map(file_with_counts), FILES_LISTED)
            .into_iter()
            .map(|it| Detail::Text("", it.into()))
            .collect();
    }
    items
}

/// Code first.
fn by_size(work: &Work) -> impl ExactSizeIterator<Item = &ChangedFile> {
    let mut files: Vec<&ChangedFile> = work.changes.iter().collect();
    files.sort_by_key(|it| Reverse((it.is_code, it.added.unwrap_or(0) + it.removed.unwrap_or(0))));
    files.into_iter()
}

fn changed(work: &Work, length: Length) -> Vec<String> {
    let mut parts = Vec::new();
    if !work.changes.is_empty() {
        let sum = |side: fn(&ChangedFile) -> Option<usize>| {
            work.changes.iter().filter_map(side).sum::<usize>()
        };
        let (added, removed) = (sum(|it| it.added), sum(|it| it.removed));
        let lines = match work
            .changes
            .iter()
            .all(|it| it.added.and(it.removed).is_some())
        {
            _ if added + removed == 0 => String::new(),
            true => format!(", +{added} -{removed}"),
            false => format!(", at least +{added} -{removed}"),
        };
        let names = first_few(by_size(work).map(|it| file(it, 40)), FILES_NAMED);
        let files = count(work.changes.len(), "file");
        parts.push(match length {
            Length::Short => format!("{files}{lines}: {}", names.join(", ")),
            Length::Whole => format!("{files}{lines}"),
        });
    }
    if work.unnamed_changes > 0 {
        parts.push(format!(
            "{} may have changed files that the log does not name",
            count(work.unnamed_changes, "command")
        ));
    }
    parts
}

fn file(change: &ChangedFile, width: usize) -> String {
    // A cut falls between folders, where it can.
    let path = |path: &Untrusted| match shorten_start(path.raw(), width) {
        cut if cut.starts_with('…') => cut
            .find('/')
            .map_or(cut.clone(), |at| format!("…{}", &cut[at..])),
        whole => whole,
    };
    let remark = match (change.status, &change.moved_from) {
        (_, Some(from)) => format!(" (was {})", path(from)),
        (ChangeStatus::Added, _) => " (new)".into(),
        _ if change.came_and_went => " (made and deleted)".into(),
        (ChangeStatus::Deleted, _) => " (deleted)".into(),
        _ if change.edits > 2 => format!(" ({} edits)", change.edits),
        _ => String::new(),
    };
    path(&change.path) + &remark
}

fn file_with_counts(change: &ChangedFile) -> String {
    match change.added.zip(change.removed).filter(|it| *it != (0, 0)) {
        Some((added, removed)) => format!("{} +{added} -{removed}", file(change, 200)),
        None => file(change, 200),
    }
}

fn checked(work: &Work) -> Option<Span> {
    let mut trials = work.trials.iter().filter(|it| !it.is_the_editors);
    let Some(decisive) = work.decisive_verification() else {
        let change = work
            .last_change
            .map(|call| format!(" (call {call})"))
            .unwrap_or_default();
        let earlier = trials
            .clone()
            .rfind(|it| it.verdict != VerificationResult::Unclear)
            .or(trials.next_back());
        let earlier = earlier
            .map(|it| format!("; before it, {}", trial(it)))
            .unwrap_or_default();
        let text = match work.later_command {
            Some(call) => format!(
                "no known test or build ran after the last change to code{change}, though call {call} ran something{earlier}"
            ),
            None => format!("nothing ran after the last change to code{change}{earlier}"),
        };
        return (work.checked != Checked::NoCode).then_some(Span(text, WARN));
    };
    let mut parts = vec![match work.checked {
        Checked::NoCode => trial(decisive),
        _ => format!("{}, after the last change to code", trial(decisive)),
    }];
    match trials.clone().rfind(|it| it.kind == VerificationKind::Test) {
        Some(test) if test.is_partial && decisive.verdict != VerificationResult::Passed => {
            parts.push(format!("then only other tests ran, {}", trial(test)));
        }
        _ if decisive.kind == VerificationKind::Test => parts.extend(course_of_failures(trials)),
        Some(test) => parts.push(format!("the last test run: {}", trial(test))),
        None if work.checked != Checked::NoCode => parts.push("no test ran".into()),
        None => {}
    }
    let unsettled = work.unsettled_trial();
    let untold = unsettled
        .filter(|it| it.kind != VerificationKind::Test || decisive.kind == VerificationKind::Test);
    parts.extend(untold.map(|it| format!("the last {}: {}", it.kind.noun(), trial(it))));
    let style = match decisive.verdict {
        VerificationResult::Passed if unsettled.is_some() => WARN,
        VerificationResult::Passed if decisive.kind == VerificationKind::Test => GOOD,
        VerificationResult::Passed => PLAIN,
        VerificationResult::Failed(_) => BAD,
        VerificationResult::Unclear => WARN,
    };
    Some(Span(parts.join("; "), style))
}

/// `'npm test': 2 failed, 50 passed (call 58)`.
fn trial(trial: &VerificationSummary) -> String {
    let counts = [(trial.failed, "failed"), (trial.passed, "passed")].into_iter();
    let counts: Vec<String> = counts
        .filter_map(|(n, word)| Some(format!("{} {word}", n.filter(|&n| n > 0)?)))
        .collect();
    let result = match &trial.verdict {
        VerificationResult::Failed(failure) if trial.failed.unwrap_or(0) == 0 => {
            match failure.evidence(None) {
                "" => "failed".into(),
                why => format!("failed with '{}'", shorten(why, 70)),
            }
        }
        VerificationResult::Unclear => "no clear result".into(),
        _ if !counts.is_empty() => counts.join(", "),
        _ if trial.kind == VerificationKind::Run => "no error shown".into(),
        _ => "passed".into(),
    };
    format!(
        "{}: {result}{}",
        trial.subject,
        trial
            .call
            .map(|call| format!(" (call {call})"))
            .unwrap_or_default()
    )
}

/// `failures went 13, 11 (8 times), 2`.
fn course_of_failures<'a>(trials: impl Iterator<Item = &'a VerificationSummary>) -> Option<String> {
    let tests = trials.filter(|it| it.kind == VerificationKind::Test && !it.is_partial);
    let failures: Vec<u32> = tests
        .filter_map(|it| {
            it.failed
                .or((it.verdict == VerificationResult::Passed).then_some(0))
        })
        .collect();
    let step = |same: &[u32]| match same.len() {
        1 => same[0].to_string(),
        n => format!("{} ({})", same[0], times(n)),
    };
    let mut steps: Vec<String> = failures.chunk_by(|a, b| a == b).map(step).collect();
    if steps.len() > COUNTS_SHOWN {
        steps.splice(1..steps.len() + 2 - COUNTS_SHOWN, ["…".to_owned()]);
    }
    (failures.len() > 1 && failures.iter().any(|&n| n > 0))
        .then(|| format!("failures went {}", steps.join(", ")))
}

fn also(report: &Report) -> Vec<String> {
    use EffectKind::*;
    let of_kind = |kind| {
        report
            .work
            .effects
            .iter()
            .filter(|it| it.kind == kind)
            .collect::<Vec<_>>()
    };
    let mut parts: Vec<String> = [Commit, Push, Deploy, Install]
        .into_iter()
        .filter_map(|kind| effects(&of_kind(kind)))
        .collect();
    if !report.subagents.is_empty() {
        parts.push(format!(
            "started {}",
            count(report.subagents.len(), "sub-agent")
        ));
    }
    if report.totals.refused_by_guard > 0 {
        parts.push(format!(
            "{} refused by the guard",
            count(report.totals.refused_by_guard, "call")
        ));
    }
    parts
}

/// All are of one kind. It says that a thing was done only where the log shows that it worked.
fn effects(all: &[&EffectSummary]) -> Option<String> {
    let last = all.last()?;
    let worked: Vec<_> = all
        .iter()
        .filter(|it| it.outcome == EffectOutcome::Ok)
        .collect();
    let which = if all.len() > 1 { "the last" } else { "its" };
    let attempt = match (last.outcome, last.kind.into_str()) {
        (EffectOutcome::Ok, _) => None,
        (EffectOutcome::Failed, noun) => {
            Some(format!("{which} {noun} failed (call {})", last.call))
        }
        (EffectOutcome::Unknown, noun) => Some(format!(
            "{which} {noun} shows no result (call {})",
            last.call
        )),
    };
    let Some(latest) = worked.last() else {
        return attempt;
    };
    let often = if worked.len() > 1 {
        format!(" {}", times(worked.len()))
    } else {
        String::new()
    };
    let packages: BTreeSet<&Untrusted> = worked.iter().flat_map(|it| &it.objects).collect();
    let names = |all: &mut dyn ExactSizeIterator<Item = &Untrusted>, joint| {
        Phrase::first_few(all.map(|it| Phrase::name(it.raw())), 3, joint)
    };
    let done = match last.kind {
        EffectKind::Commit => format!("committed{often}"),
        EffectKind::Push if latest.objects.is_empty() => format!("pushed{often}"),
        EffectKind::Push => format!(
            "pushed{often} to {}",
            names(&mut latest.objects.iter(), " ")
        ),
        EffectKind::Deploy => format!("deployed{often}"),
        EffectKind::Install if packages.is_empty() => "installed the dependencies".into(),
        EffectKind::Install => format!("installed {}", names(&mut packages.into_iter(), ", ")),
    };
    Some(attempt.map_or(done.clone(), |attempt| format!("{done}, but {attempt}")))
}

fn open(work: &Work) -> Vec<String> {
    let steps = work.checklist.iter().map(|list| {
        let open = Phrase::first_few(list.open.iter().map(|step| Phrase::quote(step)), 2, ", ");
        format!(
            "{} of {} on its own checklist: {open}",
            list.open.len(),
            count(list.steps, "step")
        )
    });
    steps.collect()
}

fn cost(report: &Report) -> Vec<String> {
    let usage = report.session.usage;
    let input = usage.prompt_tokens().filter(|&it| it > 0);
    let input = input.map(|_| tokens_in_and_out(usage));
    let wasted = report.totals.waste.total().filter(|&cost| cost > 0.0);
    let wasted = wasted.map(|it| format!("{} on failed or repeated calls", dollars(it)));
    let cuts = report.session.compactions;
    let cuts = (cuts > 0).then(|| format!("Cline cut the context {}", times(cuts)));
    [input, wasted, cuts].into_iter().flatten().collect()
}

/// What the lines above may lack.
pub(super) fn unseen(report: &Report) -> Vec<String> {
    let reasons = [
        (
            report.session.abridged,
            "Cline dropped messages from the log",
        ),
        (report.is_cut_off(), "the log is cut off"),
        (
            !report.gaps.is_empty(),
            "part of the work could not be read",
        ),
    ];
    reasons
        .into_iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, reason)| reason.into())
        .collect()
}
