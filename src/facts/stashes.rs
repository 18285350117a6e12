//! When the work was put away with `git stash`, to come back as it was.

use std::ops::Range;

use super::Moment;
use super::timeline::{Event, Timeline};

/// In the order of the run, and apart from each other.
pub struct Stashes(Vec<Stash>);

struct Stash {
    span: Range<Moment>,
    first_edit: Option<Moment>,
}

impl Stashes {
    pub(super) fn of(timeline: &Timeline) -> Self {
        let (mut all, mut since, mut first_edit) = (Vec::new(), None, None);
        for entry in &timeline.entries {
            let execution = match entry.event {
                Event::Command(at) => &timeline.executions[at],
                Event::Call(call) if call.accepted_edit().is_some() => {
                    first_edit.get_or_insert(entry.moment);
                    continue;
                }
                _ => continue,
            };
            let steps = execution.steps().enumerate();
            for (at, (step, _)) in steps.filter(|(_, (_, fate))| fate.took_effect()) {
                let moment = execution.moment_of(at);
                if step.stashes() {
                    (since, first_edit) = (Some(moment), None);
                } else if step.unstashes()
                    && let Some(since) = since.take()
                {
                    let span = since..moment;
                    all.push(Stash { span, first_edit });
                }
            }
        }
        Self(all)
    }

    pub fn hide_files(&self, moment: Moment) -> bool {
        self.at(moment).is_some()
    }

    /// After an edit there is new work to try.
    pub fn hide_all_work(&self, moment: Moment) -> bool {
        self.at(moment)
            .is_some_and(|stash| stash.first_edit.is_none_or(|edit| moment < edit))
    }

    fn at(&self, moment: Moment) -> Option<&Stash> {
        let next = self.0.partition_point(|it| it.span.end <= moment);
        self.0.get(next).filter(|it| it.span.contains(&moment))
    }
}
