//! Puts the run's real change into its trajectory, as edits, so that every check sees it as it sees the editor's.

use similar::DiffOp;

use super::with_its_subagents;
use crate::change::{Basis, CommandChange, FileChange, RunChange};
use crate::checks::{self, Assessment, Check, Expectations, Method, Run};
use crate::sessions::Machine;
use crate::syntax::hunk::Hunk;
use crate::syntax::lines;
use crate::trajectory::{
    Action, Change, ChangeKind, Edit, EditTool, File, Listing, OnDisk, Read, TextEnd, Trajectory,
};
use crate::workspace::{ProjectPath, State, Workspace};

/// In bytes. Past these, a file is known to have changed, and its lines are not read.
const MAX_FILE: u64 = 2 << 20;
const MAX_ALL_FILES: u64 = 64 << 20;
const CONTEXT: usize = 3;

/// The scores rest on the log alone, so they are taken before the workspace's change goes in.
pub type Scores = Vec<(&'static Check, Assessment)>;

/// Does nothing unless git has the run's checkpoint.
pub fn look_and_take_in(
    lead: &mut Trajectory,
    workspace: &Workspace,
    machine: &Machine,
    expected: &Expectations,
) -> Scores {
    let run = with_its_subagents(lead, expected.clone());
    let change = RunChange::in_workspace(&run.facts, workspace, machine, 0..lead.calls.len(), &[]);
    let scores = scores(&run);
    drop(run);
    take_in(lead, workspace, &change);
    scores
}

pub fn scores(run: &Run) -> Scores {
    let scores = checks::ALL
        .iter()
        .filter(|it| matches!(it.method, Method::Score(_)));
    scores.map(|&check| (check, check.assess(run))).collect()
}

pub fn take_in(lead: &mut Trajectory, workspace: &Workspace, change: &RunChange) {
    if matches!(change.basis, Basis::Log(_)) {
        return;
    }
    let in_doubt = change.files.iter().filter(|it| it.is_in_doubt());
    let on_disk = OnDisk {
        changed: change.outside.iter().map(File::new).collect(),
        in_doubt: in_doubt.map(|it| workspace.spelling_of(&it.path)).collect(),
        changed_since: change
            .changed_since
            .iter()
            .map(|it| workspace.spelling_of(it))
            .collect(),
        commits: change.commits.clone(),
        started_clean: change.started_clean,
        ..OnDisk::default()
    };
    let mut writer = Writer {
        lead,
        workspace,
        on_disk,
        bytes_left: MAX_ALL_FILES,
    };
    for file in change.by_the_run() {
        writer.add(file, change);
    }
    let mut on_disk = writer.on_disk;
    on_disk.found.sort_by_key(|(call, _)| *call);
    on_disk.edits.sort_by_key(|(call, _)| *call);
    lead.on_disk = Some(on_disk);
    lead.identify_files();
}

struct Writer<'w, 'log> {
    lead: &'w mut Trajectory<'log>,
    workspace: &'w Workspace,
    on_disk: OnDisk<'log>,
    bytes_left: u64,
}

impl<'log> Writer<'_, 'log> {
    fn add(&mut self, file: &FileChange, change: &RunChange) {
        let discarded = file
            .discarded_by
            .iter()
            .map(|&call| (call, self.workspace.spelling_of(&file.path)));
        self.on_disk.discarded.extend(discarded);
        let is_in_the_log = self.workspace.file_in_log(self.lead, &file.path).is_some();
        // A move is one change, under the file's new name.
        if change.was_moved_away(&file.path) {
            return;
        }
        if (file.is_ignored || file.is_a_new_cache()) && !is_in_the_log {
            return;
        }
        let source = file.moved_from.as_ref().and_then(|it| change.file(it));
        let first = source.unwrap_or(file);
        self.on_disk.changed.push(self.file(&file.path));
        if let Some((&call, read)) = first
            .calls
            .first()
            .zip(self.read(&first.path, &first.before))
        {
            self.on_disk.found.push((call, read));
        }
        if !file.is_entangled() {
            let left = self.read(&file.path, &file.after);
            self.on_disk.left.extend(left);
        }
        for (position, by_command) in file.by_commands.iter().enumerate() {
            self.add_edit(
                &file.path,
                by_command,
                if position == 0 { source } else { None },
            );
        }
    }

    fn file(&self, path: &ProjectPath) -> File {
        File::new(self.workspace.spelling_of(path))
    }

    fn text(&mut self, state: &State) -> Option<String> {
        let size = state
            .version()?
            .size()
            .ok()
            .filter(|size| *size <= MAX_FILE)?;
        self.bytes_left = self.bytes_left.checked_sub(size)?;
        state.lossy_text()
    }

    /// A read with no content says that the file is not there.
    fn read(&mut self, path: &ProjectPath, state: &State) -> Option<Read<'log>> {
        let content = match state {
            State::Missing => None,
            _ => Some(Listing::bare(self.text(state)?.into())),
        };
        Some(Read {
            file: self.file(path),
            content,
        })
    }

    /// `source` is the file that was moved here.
    fn add_edit(&mut self, path: &ProjectPath, made: &CommandChange, source: Option<&FileChange>) {
        let id = self.workspace.file_in_log(self.lead, path);
        let before = source.map_or(&made.before, |it| &it.before);
        let (old, new) = (self.text(before), self.text(&made.after));
        let is_moved_in_the_log = id.is_some_and(|id| self.lead.is_moved_here(id));
        let command = match &mut self.lead.calls[made.call].action {
            Action::Run(commands) => made
                .step
                .and_then(|(command, step)| Some((commands.get_mut(command)?, step))),
            _ => None,
        };
        let is_rewritten = command.as_ref().is_some_and(|(command, _)| {
            let mut heredocs = command.edits.iter().flat_map(|(_, edit)| &edit.changes);
            heredocs.any(|it| Some(it.file.id) == id && it.kind.is_whole())
        });
        let (kind, hunks) = match (&old, &new) {
            _ if made.after.is_missing() => (ChangeKind::Delete, Vec::new()),
            (Some(old), Some(new)) if !is_rewritten => (ChangeKind::Update, hunks(old, new)),
            (_, new) => {
                let kind = if before.is_missing() {
                    ChangeKind::Create
                } else {
                    ChangeKind::Overwrite
                };
                (
                    kind,
                    new.iter()
                        .map(|it| Hunk::new(String::new(), it.clone()))
                        .collect(),
                )
            }
        };
        let is_unread = new.is_none() && kind != ChangeKind::Delete;
        let mut change = Change::new(File::new(self.workspace.spelling_of(path)), kind, hunks);
        change.before = old.map(|text| Listing::bare(text.into()).into());
        change.after = new.map(|text| Listing::bare(text.into()).into());
        if let Some(source) = source
            && !is_moved_in_the_log
        {
            let old_name = File::new(self.workspace.spelling_of(&source.path));
            change.moved_to = Some(std::mem::replace(&mut change.file, old_name));
        }
        let mut edit = Edit::new(EditTool::Observed, vec![change]);
        if is_unread {
            edit.text_end = TextEnd::Unrecorded;
        }
        match command {
            Some((command, step)) => {
                command.edits.retain(|(_, it)| {
                    it.tool != EditTool::Heredoc || it.files().all(|file| Some(file.id) != id)
                });
                command.edits.push((step, edit));
            }
            None => self.on_disk.edits.push((made.call, edit)),
        }
    }
}

/// As an editor would be given them: each change with the lines around it.
fn hunks(old: &str, new: &str) -> Vec<Hunk> {
    let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    let groups = similar::group_diff_ops(lines::diff(&old, &new), CONTEXT);
    let side = |lines: &[&str], group: &[DiffOp], range: fn(&DiffOp) -> std::ops::Range<usize>| {
        group
            .iter()
            .flat_map(|op| &lines[range(op)])
            .flat_map(|line| [line, "\n"])
            .collect()
    };
    groups
        .iter()
        .map(|group| {
            Hunk::new(
                side(&old, group, DiffOp::old_range),
                side(&new, group, DiffOp::new_range),
            )
        })
        .collect()
}
