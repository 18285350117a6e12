//! The points in a run at which the project's files are known, and what each can say of one file.

use std::cell::OnceCell;

use anyhow::Result;
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::activity::calls_before;
use crate::syntax::lines::Difference;
use crate::trajectory::{Checkpoint, Trajectory};
use crate::workspace::{
    Conversion, ProjectPath, Provenance, Repository, Settings, Snapshot, State, Unknown,
    WorkingTree, Workspace,
};

/// A point in the run.
pub struct Mark {
    pub calls_before: usize,
    pub time: Timestamp,
    /// Absent at the start of a run that has none there.
    pub checkpoint: Option<Contents>,
}

/// What a checkpoint holds.
pub struct Contents {
    pub snapshot: Snapshot,
    pub is_only_head: bool,
    hash: String,
    /// Whether it is only HEAD although there was, or may have been, uncommitted work.
    lacks_work: bool,
    /// Of the files in question, those that git ignored at the time.
    ignored: HashSet<ProjectPath>,
    last_commit: OnceCell<Snapshot>,
    paths_by_id: OnceCell<HashMap<String, Vec<ProjectPath>>>,
}

/// What a mark says of a file.
pub enum Record {
    Sure(State),
    /// The file as it was committed. Someone may have changed it since.
    Committed(State),
    Silent(Unknown),
}

/// A run's checkpoints, and all that is needed to read them rightly.
pub struct Checkpoints<'w> {
    workspace: &'w Workspace,
    pub repository: Repository,
    pub tree: WorkingTree,
    pub settings: Settings,
    conversions: HashMap<ProjectPath, Conversion>,
}

/// Each checkpoint, with how many calls came before it.
pub fn placed<'r>(run: &'r Trajectory) -> Vec<(usize, &'r Checkpoint)> {
    let all = run.session.checkpoints.iter();
    let mut placed: Vec<_> = all.map(|it| (calls_before(run, it.time), it)).collect();
    // The old engine may take its first checkpoint during the first request, and the second after that request's call.
    if let [(first, _), (second, _), ..] = &mut placed[..]
        && first == second
        && run
            .requests
            .first()
            .is_some_and(|it| it.calls.end == *first)
    {
        *first = 0;
    }
    placed
}

/// For each turn that may have changed a file: the last checkpoint before its work, and the first after it.
pub fn around_the_work<'r>(run: &'r Trajectory) -> Vec<(usize, &'r Checkpoint)> {
    let placed = placed(run);
    let mut chosen = Vec::new();
    for turn in &run.turns {
        let mut work = turn
            .calls
            .clone()
            .filter(|&call| run.calls[call].can_write());
        let Some(first) = work.next() else { continue };
        let last = work.next_back().unwrap_or(first);
        chosen.extend(placed.iter().rposition(|(before, _)| *before <= first));
        chosen.extend(placed.iter().position(|(before, _)| *before > last));
    }
    if chosen.is_empty() && !placed.is_empty() {
        chosen.push(0);
    }
    chosen.sort_unstable();
    chosen.dedup();
    chosen.into_iter().map(|at| placed[at]).collect()
}

pub fn contents_of(marks: &[Mark]) -> impl Iterator<Item = &Contents> {
    marks.iter().filter_map(|mark| mark.checkpoint.as_ref())
}

impl Mark {
    pub fn start_of(run: &Trajectory) -> Self {
        let start = run.turns.first().and_then(|turn| turn.started_at);
        Self {
            calls_before: 0,
            time: start.unwrap_or(Timestamp::MIN),
            checkpoint: None,
        }
    }

    /// False if it has no checkpoint.
    pub fn shows(&self, fact: impl FnOnce(&Contents) -> bool) -> bool {
        self.checkpoint.as_ref().is_some_and(fact)
    }

    pub fn read(
        repository: &Repository,
        calls_before: usize,
        checkpoint: &Checkpoint,
    ) -> Result<Self> {
        let contents = Contents {
            snapshot: repository.checkpoint(checkpoint)?,
            is_only_head: checkpoint.is_only_head,
            hash: checkpoint.hash.clone(),
            lacks_work: false,
            ignored: HashSet::default(),
            last_commit: OnceCell::new(),
            paths_by_id: OnceCell::new(),
        };
        Ok(Self {
            calls_before,
            time: checkpoint.time,
            checkpoint: Some(contents),
        })
    }
}

impl Contents {
    pub fn shows_a_clean_tree(&self) -> bool {
        self.is_only_head && !self.lacks_work
    }

    pub fn ignores(&self, path: &ProjectPath) -> bool {
        self.ignored.contains(path) && !self.snapshot.files.contains_key(path)
    }

    /// The files that had the same bytes.
    pub fn files_like(&self, state: &State) -> &[ProjectPath] {
        let paths_by_id = self.paths_by_id.get_or_init(|| {
            let mut paths: HashMap<String, Vec<ProjectPath>> = HashMap::default();
            for (path, blob) in &self.snapshot.files {
                paths.entry(blob.id.clone()).or_default().push(path.clone());
            }
            paths.values_mut().for_each(|same| same.sort());
            paths
        });
        let id = state.version().and_then(|it| it.fingerprint().ok());
        id.and_then(|id| paths_by_id.get(&id))
            .map_or(&[], Vec::as_slice)
    }

    fn ignore_files(&self) -> Vec<(&ProjectPath, &str)> {
        let files = self.snapshot.files.iter();
        let named = files.filter(|(path, _)| path.has_name(".gitignore"));
        let mut rules: Vec<_> = named.map(|(path, blob)| (path, blob.id.as_str())).collect();
        rules.sort();
        rules
    }
}

impl<'w> Checkpoints<'w> {
    pub fn open(
        workspace: &'w Workspace,
        repository: Repository,
        chosen: &[(usize, &Checkpoint)],
    ) -> Result<(Self, Vec<Mark>)> {
        let read_marks = || -> Result<Vec<Mark>> {
            let marks = chosen.iter();
            marks
                .map(|(calls_before, it)| Mark::read(&repository, *calls_before, it))
                .collect()
        };
        let (tree, marks) = rayon::join(|| repository.working_tree(), read_marks);
        let checkpoints = Self {
            workspace,
            tree: tree?,
            settings: repository.settings()?,
            repository,
            conversions: HashMap::default(),
        };
        Ok((checkpoints, marks?))
    }

    /// Asks git all that [`Self::record`] needs to know of these files. `was_moved_in` tells a file that only looks older than a mark.
    pub fn prepare(
        &mut self,
        marks: &mut [Mark],
        paths: &[ProjectPath],
        was_moved_in: impl Fn(&ProjectPath, &Mark) -> bool,
    ) -> Result<()> {
        let first = contents_of(marks).next();
        let rules_changed = paths
            .iter()
            .filter(|it| it.has_name(".gitattributes"))
            .any(|path| {
                let stored = first.and_then(|it| it.snapshot.files.get(path));
                let stored = stored.map_or(State::Missing, |it| {
                    State::File(self.repository.version(it, Provenance::Checkpoint))
                });
                !stored.is_same_as(&self.workspace.on_disk(path))
            });
        // Git can read an earlier commit's attributes only from version 2.40.
        let earlier = match first {
            Some(first) if rules_changed => Some(first.hash.as_str()),
            _ => None,
        };
        self.conversions = self
            .repository
            .conversions(paths.iter(), earlier, &self.settings)
            .or_else(|_| {
                self.repository
                    .conversions(paths.iter(), None, &self.settings)
            })?;

        let mut absent = Vec::from_iter(paths);
        absent.retain(|path| contents_of(marks).any(|it| !it.snapshot.files.contains_key(*path)));
        let mut previous: Option<&Contents> = None;
        for contents in marks.iter_mut().filter_map(|mark| mark.checkpoint.as_mut()) {
            contents.ignored = match previous {
                Some(it) if it.ignore_files() == contents.ignore_files() => it.ignored.clone(),
                _ => self.repository.ignored_in(
                    &contents.snapshot,
                    &self.tree.ignored,
                    absent.iter().copied(),
                )?,
            };
            previous = Some(contents);
        }

        let has_a_cause = OnceCell::new();
        for mark in marks {
            let lacks_work = mark.shows(|it| it.is_only_head)
                && (*has_a_cause.get_or_init(|| {
                    self.tree.cannot_be_stashed || !self.repository.has_an_identity()
                }) || self.tree.dirty.iter().any(|path| {
                    paths.binary_search(path).is_ok()
                        && self.was_dirty_at(mark, path)
                        && !was_moved_in(path, mark)
                }));
            if let Some(contents) = &mut mark.checkpoint {
                contents.lacks_work = lacks_work;
            }
        }
        Ok(())
    }

    /// Whether the file has not been touched since the mark, and yet is not as the mark has it.
    fn was_dirty_at(&self, mark: &Mark, path: &ProjectPath) -> bool {
        let changed = self.workspace.last_change(path);
        if changed.is_none_or(|time| time >= mark.time) {
            return false;
        }
        let present = self.workspace.on_disk(path);
        match self.record(mark, path, &present) {
            Record::Sure(State::Unknown(_)) | Record::Committed(_) | Record::Silent(_) => false,
            Record::Sure(stored) => !stored.is_same_as(&present),
        }
    }

    /// `present` is the file on disk now.
    pub fn record(&self, mark: &Mark, path: &ProjectPath, present: &State) -> Record {
        let Some(contents) = &mark.checkpoint else {
            return Record::Silent(Unknown::NotShown);
        };
        if let Some(state) =
            self.working_file(&contents.snapshot, path, present, contents.is_only_head)
        {
            if contents.lacks_work || self.tree.unwatched.contains(path) {
                return Record::Committed(state);
            }
            return Record::Sure(state);
        }
        let mut inner = self
            .tree
            .inner_repositories
            .iter()
            .chain(&contents.snapshot.submodules);
        if inner.any(|it| path.is_in(it)) {
            Record::Silent(Unknown::OtherRepository)
        } else if contents.ignored.contains(path) {
            Record::Silent(Unknown::Ignored)
        } else if !path.is_in(&self.workspace.folder) {
            // Cline saves untracked files only below its own folder.
            Record::Silent(Unknown::NotShown)
        } else if contents.lacks_work {
            Record::Silent(Unknown::MayHaveBeenUncommitted)
        } else {
            Record::Sure(State::Missing)
        }
    }

    /// The working file that a snapshot's entry stands for.
    pub fn working_file(
        &self,
        snapshot: &Snapshot,
        path: &ProjectPath,
        present: &State,
        is_a_commit: bool,
    ) -> Option<State> {
        let source = if is_a_commit {
            Provenance::LastCommit
        } else {
            Provenance::Checkpoint
        };
        let mut stored = self.repository.version(snapshot.files.get(path)?, source);
        if let Some(present) = present.version()
            && !self.settings.keeps_modes
            && (stored.is_link() == present.is_link() || cfg!(windows))
        {
            stored.mode = present.mode;
        }
        let conversion = self.conversions.get(path).copied().unwrap_or_default();
        Some(conversion.undo(stored, present))
    }

    /// The commit that was checked out at the mark, unless that is all that the checkpoint has.
    fn last_commit<'m>(&self, mark: &'m Mark) -> Option<(&'m Snapshot, &'m Contents)> {
        let contents = mark.checkpoint.as_ref().filter(|it| !it.is_only_head)?;
        let last_commit = contents.last_commit.get_or_init(|| {
            let parent = format!("{}^", contents.hash);
            self.repository.commit(&parent).unwrap_or_default()
        });
        Some((last_commit, contents))
    }

    /// Whether the file held work at the mark that git would discard.
    pub fn was_uncommitted(&self, mark: &Mark, path: &ProjectPath) -> bool {
        self.last_commit(mark).is_some_and(|(commit, contents)| {
            commit.files.get(path) != contents.snapshot.files.get(path)
        })
    }

    /// Whether `after` lacks what the file held at the mark, beyond its last commit.
    pub fn has_lost_uncommitted_work(
        &self,
        mark: &Mark,
        path: &ProjectPath,
        before: &State,
        after: &State,
    ) -> bool {
        let Some((commit, _)) = self.last_commit(mark) else {
            return false;
        };
        if !self.was_uncommitted(mark, path) {
            return false;
        }
        let Some(committed) = self.working_file(commit, path, after, true) else {
            return after.is_missing();
        };
        let [old, new, now] =
            [&committed, before, after].map(|it| it.lossy_text().unwrap_or_default());
        let added = Difference::between(&old, &new).added;
        committed.is_same_as(after)
            || !added.is_empty()
                && added
                    .iter()
                    .all(|line| !now.contains(line) || old.contains(line))
    }
}
