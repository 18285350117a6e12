//! How much of a step's output the log shows.

use crate::syntax::path::file_name;
use crate::syntax::shell::{Link, Step};
use crate::trajectory::Command;

/// Cline prints what went to standard error, and so passed by the filters, after this line.
const STANDARD_ERROR: &str = "[stderr]";

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum View {
    Whole,
    /// The start was cut off.
    End,
    /// Only lines that a search picked.
    Picked,
    /// The end was cut off, the search was for good news only, or it all went into a file.
    Blind,
}

impl View {
    pub fn of(command: &Command, at: usize, output: &str) -> Self {
        let filtered = output.split(STANDARD_ERROR).next().unwrap_or_default();
        let has_a_blank_line = filtered.len() < output.len();
        let lines = filtered
            .lines()
            .count()
            .saturating_sub(usize::from(has_a_blank_line));
        let steps = &command.steps;
        let first = if steps[at].redirects.is_empty() || steps[at].then == Link::Pipe {
            at
        } else if let Some(later) = steps[at + 1..]
            .iter()
            .position(|it| shows_the_log(it, &steps[at]))
        {
            at + 1 + later
        } else {
            return Self::Blind;
        };
        let length = steps[first..]
            .iter()
            .take_while(|it| it.then == Link::Pipe)
            .count();
        let filters = steps[first..]
            .iter()
            .take(length + 1)
            .skip(usize::from(first == at));
        filters
            .map(|it| Self::through(it, lines))
            .max()
            .unwrap_or(Self::Whole)
    }

    /// An output that is shorter than a filter's limit is whole.
    fn through(filter: &Step, lines: usize) -> Self {
        if filter.picks_good_news() || filter.keeps_the_first().is_some_and(|kept| lines >= kept) {
            Self::Blind
        } else if filter.picks_lines() {
            Self::Picked
        } else if filter.keeps_the_last().is_some_and(|kept| lines >= kept) {
            Self::End
        } else {
            Self::Whole
        }
    }
}

fn shows_the_log(step: &Step, writer: &Step) -> bool {
    let mut logs = writer.redirects.iter().map(|it| file_name(it));
    step.only_reads() && logs.any(|log| step.operands().any(|it| file_name(it) == log))
}
