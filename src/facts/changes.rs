//! The net change to each file, over the run or a stretch of it.

use std::ops::Range;

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::{ChangedBy, Ledger, Moment, Revision};
use crate::syntax::file_kind;
use crate::syntax::lines::{self, Difference};
use crate::syntax::shell::Touch;
use crate::syntax::text;
use crate::trajectory::{Change, ChangeKind, Content, EditTool, FileId, TextEnd};

pub struct NetChange {
    pub file: FileId,
    pub status: ChangeStatus,
    /// Absent where the log cannot tell.
    pub added: Option<usize>,
    pub removed: Option<usize>,
    /// The calls that changed it.
    pub calls: Vec<usize>,
    pub edits: usize,
    /// The old engine's `write_to_file` does not always say whether it replaced a file.
    pub may_have_existed: bool,
    pub before: Content,
    pub after: Content,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr, serde::Serialize)]
#[strum(serialize_all = "snake_case", const_into_str)]
#[serde(into = "&str")]
pub enum ChangeStatus {
    Added,
    Changed,
    Deleted,
    Moved { from: FileId },
}

/// What happened to one file, under each of its names.
struct FileHistory<'l, 'a> {
    first_name: FileId,
    revisions: Vec<&'l Revision<'a>>,
}

impl<'a> Ledger<'a> {
    /// Of these calls, in the order in which the files were first changed.
    pub fn net_changes(&self, calls: Range<usize>) -> impl Iterator<Item = NetChange> {
        let end = if calls.end < self.log.calls.len() {
            Moment::before(calls.end)
        } else {
            Moment::END
        };
        let start = if calls.start > 0 {
            Moment::before(calls.start)
        } else {
            Moment::default()
        };
        let mut histories: IndexMap<FileId, FileHistory, RandomState> = IndexMap::default();
        let mut moving = None;
        let mut revisions = self.revisions_in(start, end).iter().peekable();
        while let Some(revision) = revisions.next() {
            let Some(file) = revision.file else { continue };
            let fresh = || FileHistory {
                first_name: file,
                revisions: Vec::new(),
            };
            let goes_to_the_next = match revision.changed_by {
                // Among other files, it is listed only if it was changed before.
                ChangedBy::FolderOrGlob(_) | ChangedBy::Touch(Touch::Restored)
                    if !histories.contains_key(&file) =>
                {
                    continue;
                }
                ChangedBy::FolderOrGlob(how) => {
                    let arrival = revisions.next_if(|next| {
                        how == Touch::MovedAway
                            && matches!(next.changed_by, ChangedBy::FolderOrGlob(Touch::MovedHere))
                    });
                    histories[&file].revisions.push(arrival.unwrap_or(revision));
                    if let Some(new_name) = arrival.and_then(|it| it.file) {
                        let moved = std::mem::replace(&mut histories[&file], fresh());
                        histories.insert(new_name, moved);
                    }
                    continue;
                }
                ChangedBy::Touch(how) => how == Touch::MovedAway,
                ChangedBy::Edit(_, change) => change.target().id != file,
                ChangedBy::Program => false,
            };
            if goes_to_the_next {
                let history = histories.get_mut(&file);
                moving = Some(history.map_or_else(fresh, |it| std::mem::replace(it, fresh())));
                continue;
            }
            let history = histories.entry(file).or_insert_with(fresh);
            if let Some(moved) = moving.take() {
                *history = moved;
            }
            history.revisions.push(revision);
        }
        let is_listed = |file: FileId, history: &FileHistory| {
            let by_an_edit = history
                .revisions
                .iter()
                .any(|it| matches!(it.changed_by, ChangedBy::Edit(edit, _) if edit.tool != EditTool::Heredoc));
            by_an_edit
                || self.log.is_in_project(file)
                    && !file_kind::is_generated(self.log.path_in_project(file))
        };
        histories.retain(|file, history| is_listed(*file, history));
        if let Some(on_disk) = &self.log.on_disk {
            let changed: HashSet<FileId> = on_disk.changed.iter().map(|it| it.id).collect();
            histories.retain(|file, _| changed.contains(file));
        }
        histories
            .into_iter()
            .filter_map(move |(file, history)| self.net_change(file, &history, end))
    }

    fn net_change(&self, file: FileId, history: &FileHistory, end: Moment) -> Option<NetChange> {
        let first = history.revisions.first()?;
        let before = self
            .versions
            .at(first.moment.just_before(), history.first_name);
        let after = match end {
            Moment::END => self.at_the_end(file),
            _ => self.versions.at(end, file),
        };
        let is_new = match first.changed_by {
            _ if before.text().is_some() => false,
            // A heredoc does not say whether it replaces a file.
            ChangedBy::Edit(edit, change) if edit.tool != EditTool::Heredoc => {
                change.kind.may_be_a_new_file()
            }
            _ => before == Content::Missing,
        };
        let status = match after {
            Content::Missing => ChangeStatus::Deleted,
            _ if is_new => ChangeStatus::Added,
            _ if history.first_name != file => ChangeStatus::Moved {
                from: history.first_name,
            },
            _ => ChangeStatus::Changed,
        };
        let may_have_existed = status == ChangeStatus::Added
            && first
                .change()
                .is_some_and(|it| it.kind == ChangeKind::Write);
        let before = if is_new { Content::Missing } else { before };
        let text_of = |content: &'_ Content| match content {
            Content::Missing => Some(Default::default()),
            Content::Whole(text) => Some(text.clone()),
            _ => None,
        };
        let counts = match text_of(&before).zip(text_of(&after)) {
            Some((old, new)) => Some(lines::changed(&old, &new)),
            None if status == ChangeStatus::Deleted => None,
            None => lines_in_hunks(history),
        };
        if status == ChangeStatus::Changed
            && counts == Some((0, 0))
            && before.whole_text().is_some()
        {
            return None;
        }
        let mut calls: Vec<usize> = history.revisions.iter().map(|it| it.moment.call).collect();
        calls.dedup();
        Some(NetChange {
            file,
            status,
            added: counts
                .map(|(added, _)| added)
                .or((status == ChangeStatus::Deleted).then_some(0)),
            removed: counts.map(|(_, removed)| removed).or(is_new.then_some(0)),
            edits: history
                .revisions
                .iter()
                .filter(|it| matches!(it.changed_by, ChangedBy::Edit(edit, _) if !edit.is_by_a_command())).count(),
            calls,
            may_have_existed,
            before,
            after,
        })
    }
}

/// Added and removed, if edits that show both sides are all that changed the file. Blank lines do not count here.
fn lines_in_hunks(history: &FileHistory) -> Option<(usize, usize)> {
    let shows_both_sides = |revision: &&Revision| match revision.changed_by {
        ChangedBy::Edit(edit, change) => {
            !change.kind.is_whole()
                && !edit.amended
                && !edit.replaces_all
                && edit.text_end != TextEnd::Unrecorded
        }
        ChangedBy::Touch(how) | ChangedBy::FolderOrGlob(how) => how == Touch::MovedHere,
        ChangedBy::Program => false,
    };
    if !history.revisions.iter().all(shows_both_sides) {
        return None;
    }
    let changes = history.revisions.iter().filter_map(|it| it.change());
    let splices = || changes.clone().flat_map(Change::splices);
    let difference = Difference::of_lines(
        splices().flat_map(|it| text::lines(it.old)),
        splices().flat_map(|it| text::lines(it.new)),
    );
    Some((difference.added.len(), difference.removed.len()))
}

impl NetChange {
    /// Whether the run both made the file and deleted it.
    pub fn came_and_went(&self) -> bool {
        self.status == ChangeStatus::Deleted && self.before == Content::Missing
    }
}
