//! A file as it was before a run or a call, from whatever knows all of it.

use crate::facts::{Ledger, Means, Moment};
use crate::trajectory::FileId;
use crate::workspace::{Mode, Origin, Version, Workspace};

/// So many calls are tried for a version to offer instead.
const MAX_OFFERS: usize = 200;

pub struct Earlier {
    pub mode: Mode,
    pub bytes: Vec<u8>,
    pub witness: Witness,
}

pub enum Witness {
    Git(Origin),
    /// A checkpoint, and the log's edits since.
    Replay,
    /// With the call that last showed the file.
    Log(Option<usize>),
}

pub enum Lack {
    DidNotExist,
    NotKnownWhole,
}

/// A file, as git and as the log know it.
pub struct Target<'w> {
    pub in_git: Option<(&'w Workspace<'w, 'w>, String)>,
    pub in_log: Option<FileId>,
}

impl Target<'_> {
    pub fn before(&self, run: &Ledger, call: usize) -> Result<Earlier, Lack> {
        let stored = self.in_checkpoint(run, call);
        let (version, witness) = match &stored {
            Some(Stored {
                version: None,
                origin: Origin::Checkpoint,
                edits_since: None,
            }) if !self.is_ignored() => return Err(Lack::DidNotExist),
            Some(Stored {
                version: Some(version),
                origin,
                edits_since: None,
            }) if version.bytes.is_some() => (version.clone(), Witness::Git(*origin)),
            _ => {
                let model = stored
                    .as_ref()
                    .and_then(|it| it.version.clone())
                    .or_else(|| self.on_disk());
                let (text, witness) = self
                    .in_the_log(run, call)
                    .or_else(|| self.replayed(run, call, stored.as_ref()?))
                    .ok_or_else(|| self.lack(run, call))?;
                (Version::of_lines(&text, model.as_ref()), witness)
            }
        };
        Ok(Earlier {
            mode: version.mode,
            bytes: version.bytes.ok_or(Lack::NotKnownWhole)?,
            witness,
        })
    }

    /// The calls that changed the file, and before which the log knows all of it.
    pub fn offers(&self, run: &Ledger) -> Vec<usize> {
        let changes = self
            .in_log
            .into_iter()
            .flat_map(|file| run.revisions_until(Moment::END, file));
        let mut calls: Vec<usize> = changes.map(|it| it.moment.call).take(MAX_OFFERS).collect();
        calls.dedup();
        calls.retain(|&call| self.in_the_log(run, call).is_some());
        calls
    }

    /// `None` if a command may have changed the file since the checkpoint.
    fn in_checkpoint(&self, run: &Ledger, call: usize) -> Option<Stored> {
        let (workspace, path) = self.in_git.as_ref()?;
        let snapshot = workspace
            .as_found_by(call)
            .ok()
            .or_else(|| workspace.checkpoint_before(call))?;
        let between = run
            .calls
            .get(snapshot.calls_before..call)
            .unwrap_or_default();
        if between
            .iter()
            .any(|it| it.edit().is_none() && it.may_have_changed_files())
        {
            return None;
        }
        let taken = Moment::before(snapshot.calls_before);
        let edit = self
            .in_log
            .and_then(|file| run.revisions_after(taken, file).next());
        let stored = workspace.read(&snapshot, path);
        let version = workspace.corrected(&snapshot, path, stored.clone());
        // Where the log had to correct the last commit, the log is the witness.
        (version == stored).then(|| Stored {
            version,
            origin: snapshot.origin(),
            edits_since: edit.filter(|it| it.moment.call < call).map(|_| taken),
        })
    }

    fn in_the_log(&self, run: &Ledger, call: usize) -> Option<(String, Witness)> {
        let (content, shown_at) = run.known_version(call, self.in_log?)?;
        Some((content.whole_text()?.into(), Witness::Log(shown_at)))
    }

    fn replayed(&self, run: &Ledger, call: usize, stored: &Stored) -> Option<(String, Witness)> {
        let text = str::from_utf8(stored.version.as_ref()?.bytes.as_deref()?).ok()?;
        let content = run.versions.replayed_on(
            text,
            stored.edits_since?,
            Moment::opening(call),
            self.in_log?,
        );
        Some((content.whole_text()?.into(), Witness::Replay))
    }

    fn lack(&self, run: &Ledger, call: usize) -> Lack {
        let first = self
            .in_log
            .and_then(|file| run.revisions_until(Moment::END, file).next());
        let is_made_later = first.is_some_and(|it| {
            it.moment.call >= call && matches!(it.means, Means::Edit(_, change) if change.kind == crate::trajectory::ChangeKind::Create)
        });
        if is_made_later {
            Lack::DidNotExist
        } else {
            Lack::NotKnownWhole
        }
    }

    fn is_ignored(&self) -> bool {
        self.in_git
            .as_ref()
            .is_some_and(|(workspace, path)| workspace.ignores(path))
    }

    fn on_disk(&self) -> Option<Version> {
        let (workspace, path) = self.in_git.as_ref()?;
        Version::on_disk(&workspace.root().join(path))
    }
}

struct Stored {
    version: Option<Version>,
    origin: Origin,
    /// When the checkpoint was taken, if the file was edited between then and the call.
    edits_since: Option<Moment>,
}
