//! All that happened in a run, in one order.

use jiff::Timestamp;

use super::execution::Execution;
use crate::trajectory::{Action, Call, Edit, File, LateOutput, Read, Remark, Trajectory, Turn};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Moment {
    /// The call that is under way, or comes next.
    pub call: usize,
    phase: Phase,
    order: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    #[default]
    Before,
    /// Cline opens a file to edit it.
    Opening,
    Result,
}

pub(super) struct Entry<'a> {
    pub moment: Moment,
    pub actor: Actor,
    pub event: Event<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Actor {
    /// The agent whose ledger this is, or its user.
    Own,
    /// Its lead, or a sub-agent.
    Other,
}

pub(super) enum Event<'a> {
    Prompt(&'a Turn<'a>),
    HandBack(&'a Remark),
    Printed(&'a LateOutput<'a>),
    ChangedOutside(&'a File),
    /// The workspace shows what a file held here.
    OnDisk(&'a Read<'a>),
    /// The workspace shows a change by a call that is no command.
    Observed(&'a Edit<'a>),
    /// The user had Cline put the files back as they were at this moment.
    Restored(Moment),
    Call(&'a Call<'a>),
    /// The position of one of its commands among the executions.
    Command(usize),
}

/// A call of another agent in the same session.
#[derive(Clone, Copy)]
pub struct OthersCall<'a> {
    pub time: Option<Timestamp>,
    pub call: &'a Call<'a>,
}

#[derive(Default)]
pub(super) struct Timeline<'a> {
    pub entries: Vec<Entry<'a>>,
    pub executions: Vec<Execution<'a>>,
    next: u32,
}

impl Moment {
    pub const END: Self = Self::after(usize::MAX);

    /// When the agent decided on the call.
    pub const fn before(call: usize) -> Self {
        Self {
            call,
            phase: Phase::Before,
            order: u32::MAX,
        }
    }

    /// When Cline started on the call.
    pub const fn opening(call: usize) -> Self {
        Self {
            phase: Phase::Opening,
            ..Self::before(call)
        }
    }

    pub const fn after(call: usize) -> Self {
        Self {
            phase: Phase::Result,
            ..Self::before(call)
        }
    }

    /// The call that it is part of, or else the last before it.
    pub fn latest_call(self) -> Option<usize> {
        self.call
            .checked_sub(usize::from(self.phase == Phase::Before))
    }

    pub fn just_before(self) -> Self {
        match self.order.checked_sub(1) {
            Some(order) => Self { order, ..self },
            None => Self::default(),
        }
    }

    pub(super) fn later_by(self, steps: usize) -> Self {
        Self {
            order: self.order + steps as u32,
            ..self
        }
    }
}

impl<'a> Timeline<'a> {
    pub fn new(run: &'a Trajectory<'a>, others: &[OthersCall<'a>]) -> Self {
        let mut between: Vec<(usize, Event)> = Vec::new();
        between.extend(
            run.late_outputs
                .iter()
                .map(|it| (it.calls_before, Event::Printed(it))),
        );
        between.extend(
            run.changed_outside
                .iter()
                .map(|(at, file)| (*at, Event::ChangedOutside(file))),
        );
        for (index, turn) in run.turns.iter().enumerate() {
            between.push((turn.calls.start, Event::Prompt(turn)));
            between.extend(
                run.completions_in(index)
                    .map(|it| (it.calls_before, Event::HandBack(it))),
            );
        }
        between.sort_by_key(|(calls_before, _)| *calls_before);
        let mut between = between.into_iter().peekable();
        let mut others = placed(run, others).into_iter().peekable();

        let on_disk = run.on_disk.as_ref();
        let mut found = on_disk.iter().flat_map(|it| &it.found).peekable();
        let mut observed = on_disk.iter().flat_map(|it| &it.edits).peekable();

        let mut timeline = Self::default();
        for index in 0..=run.calls.len() {
            while let Some((_, event)) = between.next_if(|(at, _)| *at <= index) {
                timeline.push(index, Phase::Before, Actor::Own, event);
            }
            while let Some((_, read)) = found.next_if(|(at, _)| *at <= index) {
                timeline.push(index, Phase::Opening, Actor::Own, Event::OnDisk(read));
            }
            if let Some(call) = run.calls.get(index) {
                timeline.push_call(index, Actor::Own, call);
            }
            while let Some((_, edit)) = observed.next_if(|(at, _)| *at <= index) {
                timeline.push(index, Phase::Result, Actor::Own, Event::Observed(edit));
            }
            while let Some((_, call)) = others.next_if(|(at, _)| *at <= index) {
                timeline.push_call(index, Actor::Other, call);
            }
            if let Some(call) = run.files_restored_before
                && index + 1 == run.calls.len()
            {
                let event = Event::Restored(Moment::before(call));
                timeline.push(index, Phase::Result, Actor::Own, event);
            }
        }
        for read in on_disk.iter().flat_map(|it| &it.left) {
            timeline.push(
                run.calls.len(),
                Phase::Opening,
                Actor::Own,
                Event::OnDisk(read),
            );
        }
        timeline
    }

    fn push(&mut self, call: usize, phase: Phase, actor: Actor, event: Event<'a>) -> Moment {
        let moment = Moment {
            call,
            phase,
            order: self.next,
        };
        self.next += 1;
        self.entries.push(Entry {
            moment,
            actor,
            event,
        });
        moment
    }

    fn push_call(&mut self, index: usize, actor: Actor, call: &'a Call<'a>) {
        self.push(index, Phase::Result, actor, Event::Call(call));
        for command in call.commands() {
            let moment = self.push(
                index,
                Phase::Result,
                actor,
                Event::Command(self.executions.len()),
            );
            self.executions.push(Execution::new(command, moment, actor));
            self.next += command.steps.len() as u32;
        }
    }
}

/// Each with the last call of the run's own that came before it. With no time, that is its last delegation.
fn placed<'a>(run: &Trajectory, others: &[OthersCall<'a>]) -> Vec<(usize, &'a Call<'a>)> {
    if others.is_empty() {
        return Vec::new();
    }
    let times: Vec<_> = (0..run.calls.len()).map(|call| run.time_of(call)).collect();
    let delegation = run
        .calls
        .iter()
        .rposition(|call| matches!(call.action, Action::Delegate(_)));
    let place = |other: &OthersCall| match other.time {
        Some(_) if times.first().is_some_and(Option::is_some) => times
            .partition_point(|time| *time <= other.time)
            .checked_sub(1),
        _ => delegation.or(run.calls.len().checked_sub(1)),
    };
    let mut all: Vec<_> = others
        .iter()
        .filter_map(|other| Some((place(other)?, other)))
        .collect();
    all.sort_by_key(|(at, other)| (*at, other.time));
    all.into_iter()
        .map(|(at, other)| (at, other.call))
        .collect()
}
