//! All that is known of a run in its workspace: its calls, its checkpoints, the disk, and the sessions beside it.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use jiff::{SignedDuration, Timestamp};
use walkdir::WalkDir;

use super::activity::{Activity, Writer};
use super::delta::Delta;
use super::marks::{self, Checkpoints, Mark, Record, contents_of};
use super::other_sessions::OtherSessions;
use super::stretch::Stretch;
use super::{Author, Basis, Caveat};
use crate::facts::Ledger;
use crate::sessions::Machine;
use crate::syntax::{file_kind, path};
use crate::trajectory::{Checkpoint, FileId};
use crate::workspace::{
    NoCheckpoint, ProjectPath, Snapshot, State, Unknown, Workspace, clock,
    files_of_inner_repository,
};

/// Ignored folders may be huge, so no more of their files are looked at than this.
const MAX_IGNORED_FILES: usize = 5_000;

/// Nobody saves this many files by hand within [`BURST`].
const FILES_IN_A_BURST: usize = 3;
const BURST: SignedDuration = SignedDuration::from_millis(250);

pub struct Evidence<'r, 'a> {
    pub run: &'r Ledger<'a>,
    pub workspace: &'r Workspace,
    machine: &'r Machine,
    pub activity: Activity,
    pub basis: Basis,
    pub checkpoints: Option<Checkpoints<'r>>,
    /// Oldest first, and never empty.
    pub marks: Vec<Mark>,
    /// The files that the log changes.
    named: HashMap<ProjectPath, FileId>,
    /// The files in question, sorted.
    paths: Vec<ProjectPath>,
    change_times: OnceCell<Vec<Timestamp>>,
    other_sessions: OnceCell<OtherSessions>,
    commits: OnceCell<Vec<(String, Timestamp)>>,
    commit_contents: RefCell<HashMap<String, Snapshot>>,
}

/// Where a file's present text came from.
#[derive(Default)]
pub struct Arrival {
    pub moved_from: Option<ProjectPath>,
    /// It came from a place that no checkpoint covers, and may be there no more.
    pub may_be_the_only_copy: bool,
}

impl<'r, 'a> Evidence<'r, 'a> {
    /// With the checkpoints in `chosen`, each with the number of calls before it. Call [`Self::ask_about`] next.
    pub fn new(
        run: &'r Ledger<'a>,
        workspace: &'r Workspace,
        machine: &'r Machine,
        chosen: &[(usize, &Checkpoint)],
    ) -> Self {
        let mut named = HashMap::default();
        for revision in &run.revisions {
            let Some(file) = revision.file else { continue };
            let spelling = run.log.files.spelling(file);
            let is_a_file = !spelling.contains(['*', '?', '$'])
                && !file_kind::is_generated(run.log.path_in_project(file));
            if (is_a_file || revision.is_an_edit())
                && let Some(path) = workspace.path_of(spelling)
            {
                named.insert(path, file);
            }
        }
        let mut evidence = Self {
            run,
            workspace,
            machine,
            activity: Activity::of(run.log, workspace, &HashSet::default()),
            basis: Basis::Checkpoint,
            checkpoints: None,
            marks: Vec::new(),
            named,
            paths: Vec::new(),
            change_times: OnceCell::new(),
            other_sessions: OnceCell::new(),
            commits: OnceCell::new(),
            commit_contents: RefCell::default(),
        };
        if let Err(why) = evidence.open(chosen) {
            evidence.do_without_checkpoints(why);
        }
        evidence
    }

    fn open(&mut self, chosen: &[(usize, &Checkpoint)]) -> Result<(), NoCheckpoint> {
        let repository = self
            .workspace
            .repository(self.run.log.session.engine, self.machine)?;
        let (calls_before, first) = chosen.first().ok_or(NoCheckpoint::NoneTaken)?;
        let (checkpoints, marks) = Checkpoints::open(self.workspace, repository, chosen)?;
        (self.checkpoints, self.marks) = (Some(checkpoints), marks);
        if self.run.first_work.is_some_and(|call| call < *calls_before) {
            self.marks.insert(0, Mark::start_of(self.run.log));
            self.basis = Basis::Log(NoCheckpoint::NoneTaken);
        } else if first.is_only_head {
            self.basis = Basis::LastCommit;
        }
        Ok(())
    }

    fn do_without_checkpoints(&mut self, why: NoCheckpoint) {
        self.basis = Basis::Log(why);
        self.checkpoints = None;
        self.marks = vec![Mark::start_of(self.run.log)];
    }

    /// Makes these the files in question.
    pub fn ask_about(&mut self, paths: BTreeSet<ProjectPath>) {
        self.paths = paths.into_iter().collect();
        let Some(mut checkpoints) = self.checkpoints.take() else {
            return;
        };
        let mut marks = std::mem::take(&mut self.marks);
        match checkpoints.prepare(&mut marks, &self.paths, |path, mark| {
            self.was_moved_in(path, mark)
        }) {
            Ok(()) => (self.checkpoints, self.marks) = (Some(checkpoints), marks),
            Err(error) => self.do_without_checkpoints(error.into()),
        }
    }

    /// Every file that may have changed since the first mark.
    pub fn candidates(&self) -> BTreeSet<ProjectPath> {
        let root = &self.workspace.root;
        let files = self.named.keys().filter(|it| !it.on_disk(root).is_dir());
        let mut paths: BTreeSet<ProjectPath> = files.cloned().collect();
        let Some(Checkpoints { tree, .. }) = &self.checkpoints else {
            return paths;
        };
        let earlier = contents_of(&self.marks).map(|it| &it.snapshot);
        let snapshots: Vec<&Snapshot> = earlier.chain([&tree.index]).collect();
        for pair in snapshots.windows(2) {
            paths.extend(pair[0].differences(pair[1]).cloned());
            let gone = pair[0]
                .submodules
                .iter()
                .filter(|it| !it.on_disk(root).exists());
            paths.extend(gone.cloned());
        }
        paths.extend(tree.dirty.iter().cloned());

        // Git says nothing of these, so only their times tell.
        let inner = tree
            .inner_repositories
            .iter()
            .flat_map(|it| files_of_inner_repository(root, it));
        let mut unseen: Vec<ProjectPath> = inner.chain(tree.unwatched.iter().cloned()).collect();
        if self.activity.has_a_script() {
            unseen.extend(self.ignored_files(&tree.ignored));
        }
        unseen.retain(|path| self.is_newer_than_the_start(path));
        paths.extend(unseen);
        paths
    }

    fn is_newer_than_the_start(&self, path: &ProjectPath) -> bool {
        let changed = self.workspace.last_change(path);
        changed.is_some_and(|time| time >= self.marks[0].time)
    }

    /// Less what tools generate.
    fn ignored_files(&self, ignored: &[ProjectPath]) -> impl Iterator<Item = ProjectPath> {
        let root = &self.workspace.root;
        let walks = ignored.iter().flat_map(move |place| {
            let walk = WalkDir::new(place.on_disk(root))
                .follow_root_links(false)
                .into_iter();
            walk.filter_entry(|it| {
                !file_kind::is_likely_made_again(&it.file_name().to_string_lossy())
            })
            .take(MAX_IGNORED_FILES)
        });
        let files = walks.flatten().filter(|entry| !entry.file_type().is_dir());
        files.filter_map(move |entry| ProjectPath::below(root, entry.path()))
    }

    /// Each file's changes, oldest first. An ignored file counts only if the run changed it, or it is `watched`.
    pub fn histories(&self, watched: &[ProjectPath]) -> BTreeMap<ProjectPath, Vec<Delta>> {
        let watched: HashSet<&ProjectPath> = watched.iter().collect();
        let mut histories = BTreeMap::new();
        for path in &self.paths {
            let mut deltas = self.history(path);
            if !watched.contains(&path) && !self.named.contains_key(path) && self.is_ignored(path) {
                deltas.retain(|it| it.author == Author::Run);
            }
            if !deltas.is_empty() {
                histories.insert(path.clone(), deltas);
            }
        }
        histories
    }

    fn history(&self, path: &ProjectPath) -> Vec<Delta> {
        let present = self.workspace.on_disk(path);
        let blob_at = |mark: &'_ Mark| {
            mark.checkpoint
                .as_ref()
                .map(|it| it.snapshot.files.get(path).cloned())
        };
        let (mut from, mut deltas) = (&self.marks[0], Vec::new());
        for to in &self.marks[1..] {
            // A mark that is not sure of the file is passed over.
            let Record::Sure(after) = self.record(to, path, &present) else {
                continue;
            };
            if blob_at(from) != blob_at(to) {
                let record = self.record(from, path, &present);
                let stretch = Stretch::new(self, path, (from, record), (Some(to), after));
                deltas.extend(stretch.iter().flat_map(Stretch::deltas));
            }
            from = to;
        }
        let record = self.record(from, path, &present);
        let stretch = Stretch::new(self, path, (from, record), (None, present));
        deltas.extend(stretch.iter().flat_map(Stretch::deltas));
        deltas
    }

    pub fn record(&self, mark: &Mark, path: &ProjectPath, present: &State) -> Record {
        match &self.checkpoints {
            Some(checkpoints) => checkpoints.record(mark, path, present),
            None => Record::Silent(Unknown::NotShown),
        }
    }

    pub fn is_ignored(&self, path: &ProjectPath) -> bool {
        let first = contents_of(&self.marks).next();
        first.is_some_and(|it| it.ignores(path))
    }

    pub fn is_unwatched(&self, path: &ProjectPath) -> bool {
        self.checkpoints
            .as_ref()
            .is_some_and(|it| it.tree.unwatched.contains(path))
    }

    pub fn was_uncommitted(&self, mark: &Mark, path: &ProjectPath) -> bool {
        self.checkpoints
            .as_ref()
            .is_some_and(|it| it.was_uncommitted(mark, path))
    }

    pub fn file_in_log(&self, path: &ProjectPath) -> Option<FileId> {
        let named = self.named.get(path).copied();
        named.or_else(|| self.workspace.file_in_log(self.run.log, path))
    }

    pub fn other_sessions(&self) -> &OtherSessions {
        self.other_sessions
            .get_or_init(|| OtherSessions::beside(self.run.log, self.workspace, self.machine))
    }

    /// Whether the file was written after the run's last call began, and is not as the run left it.
    pub fn has_changed_since_the_run(&self, path: &ProjectPath, deltas: &[Delta]) -> bool {
        let changed = clock::changed_or_gone_by(&path.on_disk(&self.workspace.root));
        let calls = 0..self.run.log.calls.len();
        let last_call = calls.last().and_then(|it| self.run.log.time_of(it));
        let is_as_left = |last: &Delta| {
            last.author == Author::Run
                && last.caveat != Some(Caveat::Entangled)
                && last.after.is_same_as(&self.workspace.on_disk(path))
        };
        changed > last_call && !deltas.last().is_some_and(is_as_left)
    }

    pub fn was_going_at(&self, time: Timestamp) -> bool {
        let mut turns = self.run.log.turns.iter();
        turns.any(|turn| turn.started_at <= Some(time) && Some(time) <= turn.ended_at)
    }

    /// Whether several files changed at about this time, as only a program changes them.
    pub fn is_in_a_burst(&self, time: Timestamp) -> bool {
        let times = self.change_times.get_or_init(|| {
            let paths = self.paths.iter();
            let mut times = Vec::from_iter(paths.filter_map(|it| self.workspace.last_change(it)));
            times.sort_unstable();
            times
        });
        let first = times.partition_point(|it| time.duration_since(*it) > BURST);
        let end = times.partition_point(|it| it.duration_since(time) <= BURST);
        end - first >= FILES_IN_A_BURST
    }

    pub fn folder_moved_since(&self, path: &ProjectPath, mark: &Mark) -> Option<Timestamp> {
        let moves = path
            .folders()
            .filter_map(|it| clock::last_move(&it.on_disk(&self.workspace.root)));
        moves.filter(|time| *time >= mark.time).max()
    }

    /// Whether a file that has not been touched since the mark came here later, with its folder.
    pub fn was_moved_in(&self, path: &ProjectPath, mark: &Mark) -> bool {
        self.folder_moved_since(path, mark).is_some()
            || self
                .activity
                .source_of(path)
                .is_some_and(|source| !source.exists())
            || self
                .renamed_from(mark, &self.workspace.on_disk(path))
                .is_some()
    }

    /// A file of the checkpoint that had these bytes, and has gone.
    fn renamed_from(&self, mark: &Mark, state: &State) -> Option<ProjectPath> {
        const MOST_TRIED: usize = 16;
        let mut alike = mark
            .checkpoint
            .as_ref()?
            .files_like(state)
            .iter()
            .take(MOST_TRIED);
        alike
            .find(|it| self.workspace.on_disk(it).is_missing())
            .cloned()
    }

    pub fn arrival(
        &self,
        path: &ProjectPath,
        mark: &Mark,
        before: &State,
        after: &State,
    ) -> Arrival {
        if after.is_missing() {
            return Arrival::default();
        }
        let root = &self.workspace.root;
        let source = self.activity.source_of(path);
        let in_project = source.as_ref().and_then(|it| ProjectPath::below(root, it));

        if source
            .as_ref()
            .is_some_and(|it| it.symlink_metadata().is_ok())
        {
            return Arrival::default();
        }
        if let Some(from) = &in_project
            && mark.shows(|it| it.snapshot.files.contains_key(from))
        {
            return Arrival {
                moved_from: before.is_missing().then(|| from.clone()),
                may_be_the_only_copy: false,
            };
        }
        let place = path.on_disk(root);
        let is_old = |time: Option<Timestamp>| time.is_some_and(|it| it < mark.time);
        let has_old_text = is_old(clock::last_write(&place))
            || before.is_missing() && is_old(clock::birth(&place));
        let came_from_out_of_sight = match (&in_project, &source) {
            (Some(from), _) => {
                self.named.contains_key(from)
                    && !matches!(self.record(mark, from, &State::Missing), Record::Sure(_))
            }
            (None, Some(outside)) => !path::is_temporary(&outside.to_string_lossy()),
            (None, None) => false,
        };
        if !has_old_text && !came_from_out_of_sight {
            return Arrival::default();
        }
        let has_a_saved_twin = mark.shows(|it| !it.files_like(after).is_empty());
        let is_only_a_new_mode = before
            .version()
            .zip(after.version())
            .is_some_and(|(old, new)| old.has_the_bytes_of(new));
        Arrival {
            moved_from: if before.is_missing() {
                self.renamed_from(mark, after)
            } else {
                None
            },
            may_be_the_only_copy: !has_a_saved_twin && !is_only_a_new_mode,
        }
    }

    /// The file in the last commit that was made while a call ran.
    pub fn as_committed_during(
        &self,
        call: &Writer,
        path: &ProjectPath,
        present: &State,
    ) -> Option<State> {
        let checkpoints = self.checkpoints.as_ref()?;
        let commits = self
            .commits
            .get_or_init(|| checkpoints.repository.commits_since(self.marks[0].time));
        let (hash, _) = commits
            .iter()
            .find(|(_, time)| call.may_have_made_a_commit_at(*time))?;
        let mut read = self.commit_contents.borrow_mut();
        let snapshot = read
            .entry(hash.clone())
            .or_insert_with(|| checkpoints.repository.commit(hash).unwrap_or_default());
        checkpoints.working_file(snapshot, path, present, true)
    }
}

/// The evidence on all that a run changed, and on the `watched` files too.
pub fn of_the_whole_run<'r, 'a>(
    run: &'r Ledger<'a>,
    workspace: &'r Workspace,
    machine: &'r Machine,
    watched: &[ProjectPath],
) -> Evidence<'r, 'a> {
    let mut evidence = Evidence::new(run, workspace, machine, &marks::around_the_work(run.log));
    let mut paths = evidence.candidates();
    let watched = watched.iter().cloned();
    paths.extend(watched.filter(|it| evidence.is_newer_than_the_start(it)));
    evidence.ask_about(paths);
    evidence
}
