//! Text that an accepted edit should not have written, and that is still there.

use foldhash::HashMap;

use crate::checks::{Finding, Run};
use crate::facts::Save;

/// Each costs a search of the file.
const TRIES_PER_FILE: usize = 32;

/// One finding a file. `inspect` gives it, with the text at fault.
pub fn first_left_in_each_file<'r, 'a>(
    run: &'r Run<'a>,
    inspect: impl Fn(&'r Save<'a>) -> Option<(Finding, &'r str)>,
) -> Vec<Finding> {
    let mut tries: HashMap<_, usize> = HashMap::default();
    let mut findings = Vec::new();
    for save in run.facts.unamended_saves() {
        let tried = tries.entry(save.file().id).or_default();
        if *tried < TRIES_PER_FILE
            && let Some((finding, text)) = inspect(save)
        {
            *tried += 1;
            if run.facts.still_holds(save, text) {
                findings.push(finding.quoting(text).at(save.call()).in_file(save.file()));
                *tried = TRIES_PER_FILE;
            }
        }
    }
    findings
}
