//! An edit that failed and stayed open. Its diagnosis is costly, so every question tries a quick test first.

use std::cell::OnceCell;

use crate::checks::{Diagnosis, Run};
use crate::syntax::hunk::Hunk;
use crate::syntax::path::file_name;
use crate::trajectory::{Cause, Change, Edit, File, Probe};

pub struct FailedEdit<'r, 'a> {
    pub run: &'r Run<'a>,
    pub index: usize,
    pub edit: &'r Edit<'a>,
    diagnosis: OnceCell<Option<Diagnosis<'a>>>,
}

impl<'r, 'a> FailedEdit<'r, 'a> {
    pub fn new(run: &'r Run<'a>, index: usize, edit: &'r Edit<'a>) -> Self {
        Self {
            run,
            index,
            edit,
            diagnosis: OnceCell::new(),
        }
    }

    pub fn diagnosis(&self) -> Option<&Diagnosis<'a>> {
        self.diagnosis
            .get_or_init(|| self.run.diagnosis(self.index))
            .as_ref()
    }

    pub fn cause(&self) -> Option<Cause> {
        self.diagnosis()?.cause
    }

    pub fn only_change(&self) -> Option<&'r Change<'a>> {
        only(&self.edit.changes)
    }

    pub fn only_hunk(&self) -> Option<&'r Hunk> {
        only(&self.only_change()?.hunks)
    }

    /// Whether the edit, aimed at `file`, was meant for one of the `others`.
    pub fn was_meant_for(&self, mut others: impl Iterator<Item = &'r File>, file: &File) -> bool {
        let name_of = |file: &File| file_name(self.run.files.path(file.id));
        let probe = self.only_hunk().map(|hunk| Probe::of(&hunk.old));
        let holds_the_text = |other: &File| {
            let may_hold = |probe| self.run.history().may_hold(self.index, other.id, probe);
            let holder = || Some(self.diagnosis()?.found_in?.id);
            probe.as_ref().is_none_or(may_hold) && holder() == Some(other.id)
        };
        // Where the quoted text was, the file's namesake is what was meant. Elsewhere it may be other work.
        let is_a_namesake = |other: &File| {
            name_of(other) == name_of(file)
                && !COMMON_STEMS.contains(&stem(file))
                && self.diagnosis().is_some_and(Diagnosis::is_far_off)
        };
        others.any(|other| holds_the_text(other) || is_a_namesake(other))
    }
}

/// Names that a project has in every folder.
const COMMON_STEMS: [&str; 7] = [
    "index", "mod", "__init__", "page", "route", "layout", "README",
];

pub fn stem(file: &File) -> &str {
    let name = file_name(&file.spelling);
    name.split_once('.').map_or(name, |(stem, _)| stem)
}

fn only<T>(items: &[T]) -> Option<&T> {
    items.first().filter(|_| items.len() == 1)
}
