//! When a file last changed, and what the run was doing then.

use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use crate::trajectory::{Call, Ending, Trajectory};

/// A file system may round its times.
const SLACK: SignedDuration = SignedDuration::from_secs(1);

/// The kernel stamps a file from a coarse clock, which lags by up to this.
const TICK: SignedDuration = SignedDuration::from_millis(16);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Timing {
    Before,
    /// With the call that was under way.
    InTheRun(usize),
    /// After the run, or while it waited for its user.
    Later,
}

pub struct Clock {
    /// The start and the end of each turn that made a call.
    turns: Vec<(Timestamp, Timestamp)>,
    calls: Vec<Option<Timestamp>>,
    may_have_written: Vec<bool>,
}

impl Clock {
    /// `None` if the log has no times.
    pub fn of(run: &Trajectory) -> Option<Self> {
        let working = run.turns.iter().filter(|turn| !turn.calls.is_empty());
        let mut turns = working
            .map(|turn| turn.started_at.zip(turn.ended_at))
            .collect::<Option<Vec<_>>>()?;
        // A command may have gone on after the last message, and so may a teammate.
        let last_sign = match run.ending {
            Ending::Completed | Ending::Waiting => None,
            Ending::Running => Some(Timestamp::now()),
            _ => last_change(&run.session.path),
        };
        if let Some((_, end)) = turns.last_mut() {
            let others = run
                .subagents
                .iter()
                .filter_map(|agent| agent.session.ended_at);
            *end = others.chain(last_sign).fold(*end, Timestamp::max);
        }
        Some(Self {
            turns,
            calls: (0..run.calls.len()).map(|call| run.time_of(call)).collect(),
            may_have_written: run.calls.iter().map(Call::may_have_changed_files).collect(),
        })
    }

    pub fn calls_before(&self, time: Timestamp) -> usize {
        self.calls.partition_point(|it| *it <= Some(time))
    }

    pub fn timing(&self, time: Timestamp) -> Timing {
        match self.turns[..self.turns.partition_point(|(start, _)| *start <= time)].last() {
            None if self.turns.is_empty() => Timing::Later,
            None => Timing::Before,
            Some((_, end)) if time.duration_since(*end) > SLACK => Timing::Later,
            Some(_) => Timing::InTheRun(self.writer_at(time)),
        }
    }

    /// The calls of one reply share a time, so this is the last of those under way that can write.
    fn writer_at(&self, time: Timestamp) -> usize {
        let last = self.calls_before(time).saturating_sub(1);
        let first = self.calls.partition_point(|it| *it < self.calls[last]);
        let mut under_way = first..self.calls_before(time + TICK);
        under_way
            .rfind(|&call| self.may_have_written[call])
            .unwrap_or(last)
    }
}

/// On Unix this takes in the time of the last change to the file's record, which a move updates and no program can set back.
pub fn last_change(path: &Path) -> Option<Timestamp> {
    let facts = path.symlink_metadata().ok()?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        Timestamp::new(facts.ctime(), facts.ctime_nsec() as i32).ok()
    }
    #[cfg(not(unix))]
    facts
        .modified()
        .ok()?
        .max(facts.created().ok()?)
        .try_into()
        .ok()
}

/// A file went no later than the folder that was left changed.
pub fn gone_by(path: &Path) -> Option<Timestamp> {
    path.ancestors().skip(1).find_map(last_change)
}

pub fn birth(path: &Path) -> Option<Timestamp> {
    path.symlink_metadata()
        .ok()?
        .created()
        .ok()?
        .try_into()
        .ok()
}
