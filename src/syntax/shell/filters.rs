//! Steps that search or cut an output, and what they leave of it.

use super::{Role, Step};
use crate::syntax::prose::mentions_any;

const DEFAULT_LINES: usize = 10;

impl Step {
    /// Whether it passes on only what it picks or counts, so that silence after it proves nothing.
    pub fn picks_lines(&self) -> bool {
        self.is(Role::Searches) || self.is(Role::PicksLines)
    }

    /// Whether it keeps the lines that tell of a pass, and not those that tell of a failure.
    pub fn picks_good_news(&self) -> bool {
        let seeks = |words: &[&str]| self.operands().any(|it| mentions_any(it, words));
        let seeks_failures = seeks(&["fail", "error"]);
        self.is(Role::Searches)
            && match self.has_short_flag('v') {
                true => seeks_failures,
                false => seeks(&["ok", "pass", "success"]) && !seeks_failures,
            }
    }

    /// How many lines it keeps, if it keeps only the first.
    pub fn keeps_the_first(&self) -> Option<usize> {
        self.lines_kept("head", "-first")
    }

    pub fn keeps_the_last(&self) -> Option<usize> {
        self.lines_kept("tail", "-last")
    }

    fn lines_kept(&self, program: &str, in_powershell: &str) -> Option<usize> {
        if self.program != program
            && !(self.is_any(&["select", "select-object"]) && self.has_arg(in_powershell))
        {
            return None;
        }
        // A limit in bytes may have cut any output.
        if self.has_short_flag('c') {
            return Some(0);
        }
        let mut args = self.args.iter();
        let limit = args.find_map(|arg| arg.trim_start_matches(['-', 'n']).parse().ok());
        Some(limit.unwrap_or(DEFAULT_LINES))
    }
}
