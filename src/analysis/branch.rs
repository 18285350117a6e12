//! All that a branch has gained, with the runs that made it, and one verdict on the whole.

use super::contribution::Contribution;
use super::verdict::Reason;
use super::{ChangedFile, Report, Unreadable};
use crate::change::{FileChange, GitDiff};
use crate::facts::ChangeStatus;
use crate::policy::Verdict;
use crate::privacy::{Phrase, Untrusted};
use crate::syntax::{file_kind, lines};
use crate::workspace::Logged;

pub struct Branch {
    /// Absent if no branch is checked out.
    pub name: Option<Untrusted>,
    pub base: Untrusted,
    pub commits: Vec<Logged>,
    pub changes: Vec<BranchChange>,
    /// Oldest first.
    pub runs: Vec<Report>,
    /// The sessions that were going when the branch changed, and gave no report.
    pub unreadable: Vec<Unreadable>,
    /// The weightiest first, each with the position of its run if it has one.
    pub reasons: Vec<(Option<usize>, Reason)>,
}

#[derive(serde::Serialize)]
pub struct BranchChange {
    #[serde(flatten)]
    pub file: ChangedFile,
    /// Positions among the branch's runs.
    pub runs: Vec<usize>,
    /// Whether it has a change that no session accounts for.
    pub by_hand: bool,
    /// Whether nothing tells if those runs changed it, or someone else.
    pub in_doubt: bool,
}

impl Branch {
    /// `runs` are oldest first, and each has a part in the diff.
    pub fn new(
        diff: GitDiff,
        base: &str,
        runs: Vec<(Report, Contribution)>,
        unreadable: Vec<Unreadable>,
    ) -> Self {
        let mut reasons = Vec::new();
        for (position, (report, part)) in runs.iter().enumerate() {
            let is_surely_in = part.files.iter().any(|it| !part.in_doubt.contains(it));
            for mut reason in report.reasons() {
                if !is_surely_in {
                    reason.verdict = Verdict::Look;
                }
                reasons.push((Some(position), reason));
            }
        }
        reasons.extend(untested(&diff, &runs).map(|it| (None, it)));
        if !unreadable.is_empty() {
            reasons.push((None, Reason::look("a session's log cannot be read", None)));
        }
        // Of equal weight, the latest is the one to act on.
        reasons.sort_by_key(|(run, it)| std::cmp::Reverse((it.verdict, *run)));
        Self {
            name: diff.branch().map(Untrusted::from),
            base: Untrusted::new(base),
            changes: changes(&diff, &runs),
            commits: diff.commits,
            runs: runs.into_iter().map(|(report, _)| report).collect(),
            unreadable,
            reasons,
        }
    }

    pub fn verdict(&self) -> Verdict {
        self.reasons
            .first()
            .map_or(Verdict::Clear, |(_, it)| it.verdict)
    }
}

/// The code that came after the last pass of the whole suite, unless the report on that run names it.
fn untested(diff: &GitDiff, runs: &[(Report, Contribution)]) -> Option<Reason> {
    let last_pass = runs
        .iter()
        .rfind(|(report, _)| report.work.passing_suite().is_some());
    let mut code: Vec<&FileChange> = Vec::from_iter(&diff.files);
    code.retain(|it| file_kind::is_source(&it.path.text()));
    let words = match last_pass {
        Some((_, part)) if part.saw_this_checkout => return None,
        Some((_, part)) => {
            code.retain(|file| {
                diff.workspace
                    .last_change(&file.path)
                    .is_none_or(|it| it > part.ended)
            });
            "code has changed since the whole suite last passed: "
        }
        None => "no session passed the whole suite, and code changed: ",
    };
    if code.is_empty() {
        return None;
    }
    let paths = code.iter().map(|it| Phrase::path(&it.path.text()));
    let words = Phrase::from(words) + Phrase::first_few(paths, 1, " ");
    Some(Reason::look(words, None))
}

fn changes(diff: &GitDiff, runs: &[(Report, Contribution)]) -> Vec<BranchChange> {
    let mut all = Vec::new();
    for (at, file) in diff.files.iter().enumerate() {
        let authors: Vec<usize> = (0..runs.len())
            .filter(|&run| runs[run].1.files.binary_search(&at).is_ok())
            .collect();
        let by_hand = match authors.last() {
            Some(&last) => runs[last].1.rewritten.contains(&file.path),
            None => true,
        };
        let texts = file.before.lossy_text().zip(file.after.lossy_text());
        let counts = texts.map(|(old, new)| lines::changed(&old, &new));
        let path = file.path.text();
        all.push(BranchChange {
            file: ChangedFile {
                path: Untrusted::new(&path),
                status: if file.before.is_missing() {
                    ChangeStatus::Added
                } else if file.after.is_missing() {
                    ChangeStatus::Deleted
                } else {
                    ChangeStatus::Changed
                },
                moved_from: None,
                added: counts.map(|(added, _)| added),
                removed: counts.map(|(_, removed)| removed),
                edits: authors.iter().map(|&it| edits(&runs[it].0, &path)).sum(),
                is_code: file_kind::is_source(&path),
                came_and_went: false,
            },
            in_doubt: !authors.is_empty()
                && authors.iter().all(|&it| runs[it].1.in_doubt.contains(&at)),
            runs: authors,
            by_hand,
        });
    }
    all
}

fn edits(report: &Report, path: &str) -> usize {
    let mut changes = report.work.changes.iter();
    let change = changes.find(|it| it.path.raw() == path);
    change.map_or(0, |it| it.edits)
}
