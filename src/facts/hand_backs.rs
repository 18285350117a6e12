//! The moments at which the agent gave the work back to its user.

use super::Moment;
use super::timeline::{Event, Timeline};
use crate::trajectory::{Call, Remark, Trajectory};

pub struct HandBack<'a> {
    pub words: &'a Remark,
    pub moment: Moment,
    /// The hand-back before this one, or the start of the run.
    pub since: Moment,
    /// The latest that the agent sent in this stretch.
    pub checklist: Option<Checklist>,
}

/// The agent's own list of steps.
pub struct Checklist {
    /// The call that carried it.
    pub call: usize,
    pub steps: usize,
    pub open: Vec<String>,
}

pub(super) fn all<'a>(run: &Trajectory, timeline: &Timeline<'a>) -> Vec<HandBack<'a>> {
    let mut all: Vec<HandBack> = Vec::new();
    for entry in &timeline.entries {
        if let Event::HandBack(words) = entry.event {
            let since = all.last().map(|it| it.moment).unwrap_or_default();
            let end = run.turns[words.turn].calls.end.min(words.calls_before + 1);
            let checklist = Checklist::latest(run, since.call..end);
            all.push(HandBack {
                words,
                moment: entry.moment,
                since,
                checklist,
            });
        }
    }
    all
}

impl Checklist {
    pub fn latest(run: &Trajectory, calls: std::ops::Range<usize>) -> Option<Self> {
        calls
            .rev()
            .find_map(|call| Self::sent_with(&run.calls[call], call))
    }

    fn sent_with(call: &Call, index: usize) -> Option<Self> {
        let text = call.arguments.checklist()?;
        let boxes = text.lines().filter_map(|line| {
            line.trim_start()
                .strip_prefix(['-', '*'])?
                .trim_start()
                .strip_prefix('[')?
                .split_once(']')
        });
        let open = boxes.clone().filter(|(tick, _)| tick.trim().is_empty());
        let open = open.map(|(_, step)| step.trim().to_owned()).collect();
        let steps = boxes.count();
        (steps > 0).then_some(Self {
            call: index,
            steps,
            open,
        })
    }
}
