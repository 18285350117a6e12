//! Damage that an accepted edit wrote into a file, and that nothing later took out.

use foldhash::HashMap;

use crate::checks::{Finding, Run};
use crate::syntax::hunk::Splice;
use crate::syntax::text::head;
use crate::trajectory::{Change, ChangeKind, Content, Edit, File, FileId};

/// Enough to find one that lasts, while each later edit costs a fixed amount of work.
const MAX_OPEN_PER_FILE: usize = 8;
const MARK_CHARS: usize = 200;

pub struct Damage {
    pub finding: Finding,
    /// The text by which a later edit shows that it deals with this damage.
    pub mark: String,
    /// Whether the damage is that the mark is in the file, rather than that it has gone.
    pub was_added: bool,
}

impl Damage {
    pub fn added(finding: Finding, text: &str) -> Self {
        let mark = head(text.trim(), MARK_CHARS).to_owned();
        Self {
            finding: finding.quoting(text),
            mark,
            was_added: true,
        }
    }

    pub fn removed(finding: Finding, text: &str) -> Self {
        Self {
            was_added: false,
            ..Self::added(finding, text)
        }
    }
}

/// One accepted change, as a detector sees it.
pub struct Written<'a, 'run> {
    run: &'run Run<'a>,
    pub index: usize,
    pub edit: &'a Edit<'a>,
    pub change: &'a Change<'a>,
}

/// Whether replacing `old` with `new` mends the damage. A whole-file write has no `old`.
pub type Mends = fn(&Damage, old: Option<&str>, new: &str) -> bool;

/// Mended when the marked text is replaced, whole or in part.
pub fn mark_removed(damage: &Damage, old: Option<&str>, new: &str) -> bool {
    let mark = damage.mark.as_str();
    let covers =
        |old: &str| old.contains(mark) || old.trim().len() > 3 && mark.contains(old.trim());
    old.is_none_or(covers) && !new.contains(mark)
}

/// The first lasting damage in each file.
pub fn lasting(
    run: &Run,
    inspect: impl Fn(&Written) -> Option<Damage>,
    mends: Mends,
) -> Vec<Finding> {
    let mut files: HashMap<FileId, Vec<(usize, &File, Damage)>> = HashMap::default();
    for (index, edit) in run.trajectory().accepted_edits() {
        for change in &edit.changes {
            if edit.amended || change.kind == ChangeKind::Delete || change.moved_to.is_some() {
                files.remove(&change.file.id);
            }
            if edit.amended {
                continue;
            }
            let open = files.entry(change.target().id).or_default();
            for Splice { old, new } in change.splices() {
                let old = (!change.kind.is_whole()).then_some(old);
                open.retain(|(.., damage)| !mends(damage, old, new));
            }
            if open.len() < MAX_OPEN_PER_FILE {
                let damage = inspect(&Written {
                    run,
                    index,
                    edit,
                    change,
                });
                open.extend(damage.map(|damage| (index, change.target(), damage)));
            }
        }
    }
    let first_lasting = |open: Vec<(usize, &File, Damage)>| {
        let stands = |(index, file, damage): &(usize, &File, Damage)| {
            let is_gone = || {
                let at_the_end = run.history().after(run.calls.len(), file.id);
                damage.was_added
                    && at_the_end.whole_text().is_some()
                    && !at_the_end.contains(damage.mark.lines().next().unwrap_or_default())
            };
            !run.aftermath().changed_unseen_after(*index, file) && !is_gone()
        };
        let (index, file, damage) = open.into_iter().find(stands)?;
        Some(damage.finding.at(index).in_file(file))
    };
    let mut findings: Vec<Finding> = files.into_values().filter_map(first_lasting).collect();
    findings.sort_by(|a, b| (a.call, &a.file).cmp(&(b.call, &b.file)));
    findings
}

impl Written<'_, '_> {
    pub fn path(&self) -> &str {
        &self.change.target().spelling
    }

    fn before(&self) -> Content {
        self.run.history().before(self.index, self.change.file.id)
    }

    /// Whether `text` was in the file before this change, or may have been.
    pub fn was_there(&self, text: &str) -> bool {
        let before = self.before();
        before == Content::Untracked
            || !self
                .run
                .history()
                .affords_scan(before.text().unwrap_or_default())
            || before.contains(text)
            || self.change.hunks.iter().any(|hunk| hunk.old.contains(text))
    }

    /// The text that `splice` replaced. For a whole-file write, that takes a file that is wholly known.
    pub fn replaced(&self, splice: Splice) -> Option<String> {
        if self.change.kind.is_whole() {
            return self.before().whole_text().map(str::to_owned);
        }
        Some(splice.old.to_owned())
    }

    /// Whether the log shows that the file existed before this change.
    pub fn existed(&self) -> bool {
        match self.change.kind {
            ChangeKind::Create | ChangeKind::Write => self.before().text().is_some(),
            _ => true,
        }
    }
}
