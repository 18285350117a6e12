//! A command that ran, with the fate of each step and the files that it touched.

mod echoed_status;
mod fates;
mod printed;

pub use fates::Fate;

use self::fates::fates;
use self::printed::MAX_STEPS;
use super::{Actor, Moment};
use crate::syntax::failure;
use crate::syntax::path::file_name;
use crate::syntax::shell::{Step, Touch};
use crate::trajectory::{Command, Touched};

/// A command that ran, or may be running.
pub struct Execution<'a> {
    pub command: &'a Command<'a>,
    pub moment: Moment,
    pub actor: Actor,
    fates: Vec<Fate>,
}

impl<'a> Execution<'a> {
    pub(super) fn new(command: &'a Command<'a>, moment: Moment, actor: Actor) -> Self {
        Self {
            command,
            moment,
            actor,
            fates: fates(command),
        }
    }

    pub fn steps(&self) -> impl DoubleEndedIterator<Item = (&'a Step, Fate)> + ExactSizeIterator {
        self.command.steps.iter().zip(self.fates.iter().copied())
    }

    pub fn fate(&self, step: usize) -> Fate {
        self.fates[step]
    }

    pub fn moment_of(&self, step: usize) -> Moment {
        self.moment.later_by(step)
    }

    /// The touches that took effect or may have, each with its step's fate.
    pub fn touches(&self) -> impl Iterator<Item = (&'a Touched, Fate)> {
        self.command.touches.iter().filter_map(|touched| {
            let step = &self.command.steps[touched.step];
            match self.fates[touched.step] {
                Fate::NotRun => None,
                // The shell empties the target of a redirection before the program starts.
                Fate::Failed
                    if touched.how == Touch::Written
                        && !step.redirects.is_empty()
                        && step.verification_kind().is_some() =>
                {
                    Some((touched, Fate::Ran))
                }
                Fate::Failed if self.failed_on_another_file(touched) => Some((touched, Fate::Ran)),
                Fate::Failed => None,
                fate => Some((touched, fate)),
            }
        })
    }

    /// `rm a b` removes `a` even if there is no `b`.
    fn failed_on_another_file(&self, touched: &Touched) -> bool {
        let all = self.command.steps[touched.step].touches();
        if touched.how != Touch::Removed || !(2..=MAX_STEPS).contains(&all.len()) {
            return false;
        }
        let output = self.command.printed();
        let output = failure::readable(&output);
        !output.contains(file_name(&touched.file.spelling))
            && all.iter().any(|(path, _)| output.contains(file_name(path)))
    }
}
