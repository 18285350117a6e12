//! The walk through a run that follows its files: what each held, what changed it, and why an edit failed.

use std::collections::{BTreeMap, VecDeque};

use foldhash::{HashMap, HashSet};

use super::diagnosis::{self, Diagnosis, EditContext};
use super::execution::{Execution, Fate};
use super::retest::{self, NeedsRetest};
use super::save::Save;
use super::stashes::Stashes;
use super::timeline::{Entry, Event, Timeline};
use super::versions::{FileEvent, Versions};
use super::{Actor, Moment};
use crate::syntax::file_kind::{self, FileKind};
use crate::syntax::path;
use crate::syntax::shell::Touch;
use crate::syntax::text::contains_any;
use crate::syntax::wildcards::Wildcards;
use crate::trajectory::{
    Action, Call, Change, ChangeKind, Content, Edit, EditTool, FileId, Outcome, Read, TextEnd,
    Touched, Trajectory,
};

/// How many bytes of files may be gone through: this many...
const BASE_EFFORT: usize = 32 << 20;
/// ...and this many more for each byte of the log. Real logs need a fraction of it.
const EFFORT_PER_BYTE: usize = 8;
/// Copying a file is this much cheaper than going through it line by line.
const COPY_DISCOUNT: usize = 8;
/// A file up to this size is always followed, since the log's own size then bounds the work.
const SMALL_FILE: usize = 16 << 10;
const EFFORT_OF_A_MATCH: usize = 256;
/// The output of `git clean` is read once for each place that it is given.
const MAX_CLEANED_PLACES: usize = 32;

/// A change to the project.
pub struct Revision<'a> {
    pub moment: Moment,
    pub actor: Actor,
    /// Absent for a command that does not name what it changes. It may be a folder, or hold wildcards.
    pub file: Option<FileId>,
    pub changed_by: ChangedBy<'a>,
    pub needs_retest: NeedsRetest,
}

#[derive(Clone, Copy)]
pub enum ChangedBy<'a> {
    Edit(&'a Edit<'a>, &'a Change<'a>),
    /// A command named the file.
    Touch(Touch),
    /// A command named a folder that holds it, or a pattern that fits it.
    FolderOrGlob(Touch),
    Program,
}

impl<'a> Revision<'a> {
    /// What an edit did, if an edit made this revision.
    pub fn change(&self) -> Option<&'a Change<'a>> {
        match self.changed_by {
            ChangedBy::Edit(_, change) => Some(change),
            _ => None,
        }
    }

    pub fn is_an_edit(&self) -> bool {
        self.change().is_some()
    }

    pub fn is_to_an_existing_file(&self) -> bool {
        self.change().is_none_or(|it| !it.kind.may_be_a_new_file())
    }
}

#[derive(Default)]
pub(super) struct FileFacts<'a> {
    pub versions: Versions<'a>,
    pub revisions: Vec<Revision<'a>>,
    pub saves: Vec<Save<'a>>,
    pub unknown_scripts: Vec<Moment>,
    pub diagnoses: HashMap<usize, Diagnosis<'a>>,
}

struct FileTracker<'a, 's> {
    run: &'a Trajectory<'a>,
    facts: FileFacts<'a>,
    /// The files of which something is known, by path.
    known: BTreeMap<&'a str, FileId>,
    made: HashSet<FileId>,
    changed_outside: HashSet<FileId>,
    restored: HashSet<FileId>,
    /// Present if the workspace was looked at.
    changed_on_disk: Option<HashSet<FileId>>,
    /// For each file of which an edit fails, its latest edits, each with the text that it found.
    recent: HashMap<FileId, VecDeque<(&'a Change<'a>, Content)>>,
    stashes: &'s Stashes,
    effort_left: usize,
}

pub(super) fn follow<'a>(
    run: &'a Trajectory<'a>,
    timeline: &Timeline<'a>,
    stashes: &Stashes,
) -> FileFacts<'a> {
    let failed = run.failed_edits().flat_map(|(_, edit)| edit.files());
    let mut tracker = FileTracker {
        run,
        facts: FileFacts::default(),
        known: BTreeMap::new(),
        made: HashSet::default(),
        changed_outside: HashSet::default(),
        restored: HashSet::default(),
        changed_on_disk: run
            .on_disk
            .as_ref()
            .map(|it| it.changed.iter().map(|file| file.id).collect()),
        recent: failed.map(|file| (file.id, VecDeque::new())).collect(),
        stashes,
        effort_left: BASE_EFFORT + EFFORT_PER_BYTE * run.bytes,
    };
    for entry in &timeline.entries {
        match entry.event {
            Event::Prompt(turn) => tracker.record_reads(&turn.attachments, entry.moment),
            Event::ChangedOutside(file) => drop(tracker.changed_outside.insert(file.id)),
            // That is the file as the agent left it, before it was put back.
            Event::OnDisk(read) if tracker.restored.contains(&read.file.id) => {}
            Event::Restored(checkpoint) => tracker.restore(checkpoint, entry),
            Event::OnDisk(read) => {
                let event = read
                    .content
                    .as_ref()
                    .map_or(FileEvent::Became(Content::Missing), FileEvent::Shown);
                tracker.record(read.file.id, entry.moment, event);
            }
            Event::Observed(edit) => tracker.save_of_a_command(entry.moment, entry.actor, edit),
            Event::Call(call) => tracker.record_call(entry, call),
            Event::Command(at) => tracker.run_command(&timeline.executions[at]),
            Event::HandBack(_) | Event::Printed(_) => {}
        }
    }
    tracker.facts
}

impl<'a> FileTracker<'a, '_> {
    fn record(&mut self, file: FileId, moment: Moment, event: FileEvent<'a>) {
        let path = self.run.files.path(file);
        match event {
            FileEvent::Became(Content::Missing) => self.known.remove(path),
            _ => self.known.insert(path, file),
        };
        self.facts.versions.add(file, moment, event);
    }

    fn record_reads(&mut self, reads: &'a [Read<'a>], moment: Moment) {
        if self.stashes.hide_files(moment) {
            return;
        }
        for read in reads {
            if let Some(listing) = &read.content {
                self.changed_outside.remove(&read.file.id);
                self.record(read.file.id, moment, FileEvent::Shown(listing));
            }
        }
    }

    /// The file's text, unless there is no effort left to go through it.
    fn open(&mut self, file: FileId, moment: Moment, discount: usize) -> Content {
        let content = self.facts.versions.at(moment, file);
        let size = content.text().map_or(0, str::len);
        if size > SMALL_FILE && !self.spend(size / discount) {
            self.record(file, moment, FileEvent::Became(Content::Untracked));
            return Content::Untracked;
        }
        content
    }

    fn spend(&mut self, effort: usize) -> bool {
        let left = self.effort_left.checked_sub(effort);
        self.effort_left = left.unwrap_or(0);
        left.is_some()
    }

    fn record_call(&mut self, entry: &Entry, call: &'a Call<'a>) {
        let edit = match &call.action {
            Action::Read(reads)
                if reads.len() == 1
                    && call.error.as_ref().is_some_and(|it| {
                        contains_any(it.raw(), &["File not found", "ENOENT"])
                    }) =>
            {
                return self.record(
                    reads[0].file.id,
                    entry.moment,
                    FileEvent::Became(Content::Missing),
                );
            }
            Action::Read(reads) if entry.actor == Actor::Own => {
                return self.record_reads(reads, entry.moment);
            }
            Action::Edit(edit) => edit,
            _ => return,
        };
        let opening = match entry.actor {
            Actor::Own => Moment::opening(entry.moment.call),
            Actor::Other => entry.moment,
        };
        // The agent's view comes first, because versions are quickest to get in the order of the run.
        let is_a_failure = call.outcome == Outcome::Failed && entry.actor == Actor::Own;
        let mut views = Vec::new();
        for change in &edit.changes {
            let last_seen = is_a_failure.then(|| self.facts.versions.at(opening, change.file.id));
            if let Some(listing) = change.before.as_deref() {
                self.changed_outside.remove(&change.file.id);
                self.record(change.file.id, opening, FileEvent::Shown(listing));
            }
            if let Some(last_seen) = last_seen {
                views.push([last_seen, self.open(change.file.id, opening, 1)]);
            }
        }
        if is_a_failure {
            let context = EditContext {
                run: self.run,
                versions: &self.facts.versions,
                recent: &self.recent,
                views,
            };
            self.facts.diagnoses.insert(
                entry.moment.call,
                diagnosis::diagnose(&context, entry.moment.call, edit),
            );
        } else if call.outcome == Outcome::Ok {
            edit.changes
                .iter()
                .for_each(|change| self.save(entry.moment, entry.actor, edit, change));
        }
    }

    fn save(&mut self, moment: Moment, actor: Actor, edit: &'a Edit<'a>, change: &'a Change<'a>) {
        let (source, target) = (change.file.id, change.target().id);
        let discount = if change.kind.is_whole() {
            1
        } else {
            COPY_DISCOUNT
        };
        let before = self.open(source, moment, discount);
        if source != target {
            self.record(target, moment, FileEvent::Became(before.clone()));
        }
        let event = match change.after.as_deref() {
            Some(listing) => FileEvent::Shown(listing),
            None if edit.amended || edit.text_end == TextEnd::Unrecorded => {
                FileEvent::Became(Content::Unknown)
            }
            None if change.kind == ChangeKind::Delete => FileEvent::Became(Content::Missing),
            None => FileEvent::Changed(edit, change),
        };
        self.record(target, moment, event);
        if change.moved_to.is_some() {
            self.record(source, moment, FileEvent::Became(Content::Missing));
        }
        let after = self.facts.versions.at(moment, target);
        let mut save = Save::new(moment, edit, change, [&before, &after]);
        save.follows_anothers_change = self.changed_outside.remove(&source);

        let is_scratch_work = change.kind == ChangeKind::Delete && self.made.contains(&source);
        let needs_retest = if is_scratch_work {
            NeedsRetest::No
        } else {
            retest::after_a_save(self.run, &save, &before, &after)
        };
        if !save.existed() {
            self.made.insert(target);
        }
        let changed_by = ChangedBy::Edit(edit, change);
        for file in change.files() {
            self.facts.revisions.push(Revision {
                moment,
                actor,
                file: Some(file.id),
                changed_by,
                needs_retest,
            });
        }
        if let Some(recent) = self.recent.get_mut(&source) {
            recent.truncate(diagnosis::EARLIER_EDITS - 1);
            recent.push_front((change, before));
        }
        if actor == Actor::Own {
            self.facts.saves.push(save);
        }
    }

    fn save_of_a_command(&mut self, moment: Moment, actor: Actor, edit: &'a Edit<'a>) {
        for change in &edit.changes {
            if let Some(listing) = change.before.as_deref() {
                self.record(change.file.id, moment, FileEvent::Shown(listing));
            } else if change.kind == ChangeKind::Create {
                self.record(change.file.id, moment, FileEvent::Became(Content::Missing));
            }
            self.save(moment, actor, edit, change);
        }
    }

    /// Takes back each change since the checkpoint, in the files that it covers.
    fn restore(&mut self, checkpoint: Moment, entry: &Entry) {
        let first = self
            .facts
            .revisions
            .partition_point(|it| it.moment <= checkpoint);
        for at in first..self.facts.revisions.len() {
            let revision = &self.facts.revisions[at];
            let Some(file) = revision.file else { continue };
            if !is_in_checkpoints(self.run.path_in_project(file)) || !self.restored.insert(file) {
                continue;
            }
            let content = match revision.change() {
                Some(change) if change.kind == ChangeKind::Create => Content::Missing,
                _ => self.facts.versions.at(revision.moment.just_before(), file),
            };
            self.record(file, entry.moment, FileEvent::Became(content));
            self.facts.revisions.push(Revision {
                moment: entry.moment,
                actor: entry.actor,
                file: Some(file),
                changed_by: ChangedBy::Touch(Touch::Restored),
                needs_retest: retest::after_a_change_to(self.run, file),
            });
        }
    }

    /// Whether the workspace shows that the run left the file, or all in the folder, as it found it.
    fn is_unchanged(&self, file: FileId) -> bool {
        self.changed_on_disk
            .as_ref()
            .is_some_and(|changed| !changed.contains(&file))
    }

    fn run_command(&mut self, execution: &Execution<'a>) {
        let mut touches = execution.touches().peekable();
        let mut edits: HashMap<usize, Vec<&Edit>> = HashMap::default();
        for (step, edit) in &execution.command.edits {
            edits.entry(*step).or_default().push(edit);
        }
        for (at, (step, fate)) in execution.steps().enumerate() {
            let is_put_back = step.stashes() && self.stashes.hide_files(execution.moment_of(at));
            let (moment, actor) = (execution.moment_of(at), execution.actor);
            let mut edits = edits.remove(&at).unwrap_or_default();
            edits.retain(|edit| edit.tool == EditTool::Observed || fate.took_effect());
            let edited: HashSet<FileId> = edits
                .iter()
                .flat_map(|it| it.files())
                .map(|it| it.id)
                .collect();
            let mut carried = Content::Unknown;
            while let Some((touched, fate)) = touches.next_if(|(it, _)| it.step == at) {
                // An edit says all that the touch would, and more.
                let is_told_better =
                    touched.how == Touch::Written && edited.contains(&touched.file.id);
                if !is_put_back && !is_told_better {
                    self.touch(execution, touched, fate, &mut carried);
                }
            }
            for edit in edits {
                self.save_of_a_command(moment, actor, edit);
            }
            // In the workspace, what a program changed is among the edits.
            if self.changed_on_disk.is_some() || matches!(fate, Fate::NotRun | Fate::Failed) {
                continue;
            }
            match retest::after_a_program(self.run, &self.facts.versions, step, moment) {
                None => self.facts.unknown_scripts.push(moment),
                Some(NeedsRetest::No) => {}
                Some(needs_retest) => self.facts.revisions.push(Revision {
                    moment,
                    actor,
                    file: None,
                    changed_by: ChangedBy::Program,
                    needs_retest,
                }),
            }
        }
    }

    /// `carried` is the text of the file that is being moved.
    fn touch(
        &mut self,
        execution: &Execution<'a>,
        touched: &'a Touched,
        fate: Fate,
        carried: &mut Content,
    ) {
        let (moment, actor) = (execution.moment_of(touched.step), execution.actor);
        let (file, how) = (touched.file.id, touched.how);
        let is_sure = fate.took_effect();
        let arrived = match how {
            Touch::MovedAway => std::mem::replace(carried, self.open(file, moment, COPY_DISCOUNT)),
            _ => std::mem::take(carried),
        };
        let left = match how {
            Touch::Removed | Touch::MovedAway if is_sure => Content::Missing,
            _ => Content::Unknown,
        };
        // What a test prints into a file is no code.
        let is_output = execution.command.steps[touched.step]
            .verification_kind()
            .is_some()
            && FileKind::of(&touched.file.spelling) != FileKind::Code;
        let retest_for = |tracker: &Self, file, how| match how {
            _ if is_output || retest::after_a_change_to(tracker.run, file) == NeedsRetest::No => {
                NeedsRetest::No
            }
            Touch::Removed if tracker.made.contains(&file) || tracker.is_unchanged(file) => {
                NeedsRetest::No
            }
            _ if is_sure => NeedsRetest::Yes,
            _ => NeedsRetest::Maybe,
        };
        let mut covered = self.files_under(self.run.files.path(file));
        if how == Touch::MovedHere {
            // What the move has just brought is known.
            covered.retain(|&it| self.facts.versions.last_event(moment, it) != Some(moment));
        }
        let mut changes = Vec::new();
        // In the workspace, what became of each file is among the edits.
        if is_sure && self.changed_on_disk.is_none() {
            for &(from, to) in &touched.carries {
                if self.may_exist(from, moment) {
                    let content = self.open(from, moment, COPY_DISCOUNT);
                    changes.extend([
                        (from, how, Content::Missing),
                        (to, Touch::MovedHere, content),
                    ]);
                }
            }
            for file in self.cleaned_away(execution, touched) {
                changes.push((file, Touch::Removed, Content::Missing));
            }
        }
        let followed: HashSet<FileId> = changes.iter().map(|it| it.0).collect();
        let others = covered.iter().filter(|it| !followed.contains(it));
        changes.extend(others.map(|&file| (file, how, left.clone())));
        for (file, how, content) in changes {
            let needs_retest = retest_for(self, file, how);
            self.record(file, moment, FileEvent::Became(content));
            if !followed.contains(&file) {
                self.known.remove(self.run.files.path(file));
            }
            self.facts.revisions.push(Revision {
                moment,
                actor,
                file: Some(file),
                changed_by: ChangedBy::FolderOrGlob(how),
                needs_retest,
            });
        }
        let path = self.run.path_in_project(file);
        let may_be_a_folder = file_kind::extension(path).is_empty()
            && !file_kind::is_generated(path)
            && self.run.is_in_project(file);
        let needs_retest = match retest_for(self, file, how) {
            NeedsRetest::No
                if may_be_a_folder
                    && how != Touch::Written
                    && covered.is_empty()
                    && !self.made.contains(&file)
                    && self.changed_on_disk.is_none() =>
            {
                NeedsRetest::Maybe
            }
            needs_retest => needs_retest,
        };
        let content = if how == Touch::MovedHere && is_sure {
            arrived
        } else {
            left
        };
        self.record(file, moment, FileEvent::Became(content));
        self.facts.revisions.push(Revision {
            moment,
            actor,
            file: Some(file),
            changed_by: ChangedBy::Touch(how),
            needs_retest,
        });
    }

    fn may_exist(&self, file: FileId, moment: Moment) -> bool {
        let versions = &self.facts.versions;
        versions.last_event(moment, file).is_some() && versions.at(moment, file) != Content::Missing
    }

    /// `git clean` names each file and folder that it removes.
    fn cleaned_away(&mut self, execution: &Execution, touched: &Touched) -> Vec<FileId> {
        let step = &execution.command.steps[touched.step];
        if touched.how != Touch::Restored || step.touches().len() > MAX_CLEANED_PLACES {
            return Vec::new();
        }
        let Some(git) = step.git().filter(|it| it.program == "clean") else {
            return Vec::new();
        };
        let (run, output) = (self.run, execution.command.printed());
        let mut files = Vec::new();
        for name in output.lines().filter_map(|it| it.strip_prefix("Removing ")) {
            let place = run.normal_path(&path::join(&git.folder, name));
            files.extend(run.files.with_path(&place));
            if name.ends_with('/') && self.spend(run.files.iter().count()) {
                let folder = place + "/";
                let inside = run.files.iter().filter(|(_, it)| it.starts_with(&folder));
                files.extend(inside.map(|(file, _)| file));
            }
        }
        files.retain(|&it| self.may_exist(it, execution.moment_of(touched.step)));
        files
    }

    /// The known files in a folder, or those that a pattern fits.
    fn files_under(&mut self, place: &str) -> Vec<FileId> {
        let pattern = place.find(['*', '?']);
        let start = match pattern {
            Some(at) => place[..at].to_owned(),
            // With no workspace known, `.` is the empty path.
            None if place.is_empty() => String::new(),
            None => format!("{}/", place.trim_end_matches('/')),
        };
        let from = self
            .known
            .range(start.as_str()..)
            .map(|(path, file)| (*path, *file));
        let mut below: Vec<_> = from
            .take_while(|(path, _)| path.starts_with(&start))
            .collect();
        below.retain(|(path, _)| *path != place && (!start.is_empty() || !path::is_absolute(path)));
        // With no effort left a pattern is taken to fit all, which only makes more unknown.
        if pattern.is_some()
            && self.spend(below.len() * EFFORT_OF_A_MATCH)
            && let Ok(pattern) = place.parse::<Wildcards>()
        {
            below.retain(|(path, _)| pattern.covers(path));
        }
        below.into_iter().map(|(_, file)| file).collect()
    }
}

/// The old engine's checkpoints leave out some of a project's files, even if git tracks them.
fn is_in_checkpoints(path_in_project: &str) -> bool {
    let mut parts = path_in_project.split(['/', '\\']);
    !(path::is_absolute(path_in_project)
        || file_kind::is_generated(path_in_project)
        || parts.any(|it| ["..", "bin", "build", "vendor"].contains(&it) || it.contains(".env"))
        || ["lock", "csv"].contains(&file_kind::extension(path_in_project)))
}
