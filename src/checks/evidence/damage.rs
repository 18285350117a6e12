//! Damage that an accepted edit wrote into a file, and that nothing later took out.

use std::borrow::Cow;
use std::collections::HashMap;

use crate::checks::{Finding, Run};
use crate::syntax::{Splice, source};
use crate::trajectory::{Action, Change, ChangeKind, Edit, File, FileId, LogText, Outcome};

/// Enough to find one that lasts, while each later edit costs a fixed amount of work.
const MAX_OPEN_PER_FILE: usize = 8;
/// How many later splices are remembered on top of a file's last whole text.
const MAX_KNOWN_SPLICES: usize = 32;

pub struct Damage {
    pub finding: Finding,
    /// The text by which a later edit shows that it deals with this damage.
    pub mark: String,
}

/// One accepted change, as a detector sees it.
pub struct Written<'a> {
    pub index: usize,
    pub edit: &'a Edit,
    pub change: &'a Change,
    pub before: &'a Known<'a>,
}

/// What the log has shown of a file so far.
#[derive(Default)]
pub struct Known<'a> {
    whole: Option<LogText<'a>>,
    since: Vec<&'a Splice>,
}

/// Whether replacing `old` with `new` mends the damage with this mark. A whole-file write has no `old`.
pub type Mends = fn(mark: &str, old: Option<&str>, new: &str) -> bool;

/// Mended when the marked text is replaced, whole or in part.
pub fn mark_removed(mark: &str, old: Option<&str>, new: &str) -> bool {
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
    #[derive(Default)]
    struct State<'a> {
        known: Known<'a>,
        open: Vec<(usize, &'a File, Damage)>,
    }
    let mut files: HashMap<FileId, State> = HashMap::new();
    for (index, call) in run.calls.iter().enumerate() {
        match &call.action {
            Action::Read(reads) => {
                for read in reads.iter().filter(|read| read.content.is_some()) {
                    let whole = read.content.as_ref().map(LogText::borrowed);
                    files.entry(read.file.id).or_default().known = Known {
                        whole,
                        since: Vec::new(),
                    };
                }
            }
            Action::Edit(edit) if call.outcome == Outcome::Ok => {
                for change in &edit.changes {
                    if edit.amended
                        || change.kind == ChangeKind::Delete
                        || change.moved_to.is_some()
                    {
                        files.remove(&change.file.id);
                    }
                    if edit.amended {
                        continue;
                    }
                    let state = files.entry(change.target().id).or_default();
                    let is_whole = change.kind != ChangeKind::Update;
                    for Splice { old, new } in change.splices() {
                        state.open.retain(|(.., damage)| {
                            !mends(&damage.mark, (!is_whole).then_some(old), new)
                        });
                    }
                    if state.open.len() < MAX_OPEN_PER_FILE {
                        let damage = inspect(&Written {
                            index,
                            edit,
                            change,
                            before: &state.known,
                        });
                        state
                            .open
                            .extend(damage.map(|damage| (index, change.target(), damage)));
                    }
                    state.known.learn(change);
                }
            }
            _ => {}
        }
    }
    let first_lasting = |state: State| {
        let unseen = |index, file| run.aftermath().changed_unseen_after(index, file);
        let (index, file, damage) = state
            .open
            .into_iter()
            .find(|&(index, file, _)| !unseen(index, file))?;
        Some(damage.finding.at(index).in_file(file))
    };
    let mut findings: Vec<Finding> = files.into_values().filter_map(first_lasting).collect();
    findings.sort_by(|a, b| (a.call, &a.file).cmp(&(b.call, &b.file)));
    findings
}

impl Written<'_> {
    pub fn path(&self) -> &str {
        &self.change.target().spelling
    }

    /// Whether `text` was in the file before this change.
    pub fn was_there(&self, text: &str) -> bool {
        self.change
            .splices()
            .any(|splice| splice.old.contains(text))
            || self
                .before
                .since
                .iter()
                .any(|splice| splice.new.contains(text))
            || self
                .before
                .whole
                .as_ref()
                .is_some_and(|whole| whole.read().contains(text))
    }

    /// The text that `splice` replaced. For a whole-file write that is known only from a fresh read or write.
    pub fn replaced<'s>(&self, splice: &'s Splice) -> Option<Cow<'s, str>> {
        match self.change.kind {
            ChangeKind::Write | ChangeKind::Overwrite => {
                let whole = self
                    .before
                    .whole
                    .as_ref()
                    .filter(|_| self.before.since.is_empty())?
                    .read();
                let lines = whole
                    .lines()
                    .map(|line| source::numbered(line).map_or(line, |(_, text)| text));
                Some(lines.collect::<Vec<_>>().join("\n").into())
            }
            _ => Some(splice.old.as_str().into()),
        }
    }

    /// Whether the log shows that the file existed before this change.
    pub fn existed(&self) -> bool {
        match self.change.kind {
            ChangeKind::Create => false,
            ChangeKind::Write => self.before.whole.is_some() || !self.before.since.is_empty(),
            ChangeKind::Overwrite | ChangeKind::Update | ChangeKind::Delete => true,
        }
    }
}

impl<'a> Known<'a> {
    fn learn(&mut self, change: &'a Change) {
        if change.kind == ChangeKind::Update {
            let room = MAX_KNOWN_SPLICES - self.since.len();
            self.since.extend(change.splices().take(room));
        } else {
            let whole = change
                .splices()
                .next()
                .map(|splice| LogText::Plain(splice.new.as_str().into()));
            *self = Self {
                whole,
                since: Vec::new(),
            };
        }
    }
}
