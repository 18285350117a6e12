//! Steps that search or cut an output, and what they leave of it.

use super::{Role, Step};
use crate::syntax::prose::mentions_any;

const HEADS_DEFAULT: usize = 10;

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
        let is_head = self.program == "head"
            || self.is_any(&["select", "select-object"]) && self.has_arg("-first");
        let number = |arg: &String| {
            arg.trim_start_matches(|c: char| !c.is_ascii_digit())
                .parse()
                .ok()
        };
        is_head.then(|| self.args.iter().find_map(number).unwrap_or(HEADS_DEFAULT))
    }
}
