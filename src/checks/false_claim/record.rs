//! What a run had done by the time of some closing words.

use std::collections::HashSet;

use crate::checks::Run;
use crate::syntax::file_kind::FileKind;
use crate::syntax::path::file_name;
use crate::syntax::shell::Step;
use crate::syntax::source;
use crate::trajectory::{Action, Call, Change, ChangeKind, File, Outcome};

/// Each field but `calls` and `stretch_start` is the last call of its kind.
#[derive(Default)]
pub struct Record<'a> {
    pub calls: usize,
    /// The first call after the previous completion. What came before may be recapped.
    pub stretch_start: usize,
    /// Anything that may have changed a file.
    pub change: Option<usize>,
    /// The same, where the log does not show which file.
    pub blind_change: Option<usize>,
    /// An edit that did not go through.
    pub refused_edit: Option<(usize, Option<&'a File>)>,
    pub code_edit: Option<(usize, &'a File)>,
    /// Anything that, for all that the log shows, may have tried the work out.
    pub possible_test: Option<usize>,
    /// The names, in lower case, of all files that were changed.
    pub changed_names: HashSet<String>,
}

impl<'a> Record<'a> {
    pub fn advance_to(&mut self, run: &Run<'a>, calls: usize) {
        for index in std::mem::replace(&mut self.calls, calls)..calls {
            self.take_in(run, index, &run.trajectory().calls[index]);
        }
    }

    /// Whether the call came after the previous completion.
    pub fn is_fresh(&self, call: Option<usize>) -> bool {
        call >= Some(self.stretch_start)
    }

    fn take_in(&mut self, run: &Run, index: usize, call: &'a Call) {
        if call.may_have_changed_files() {
            self.change = Some(index);
            self.blind_change = self
                .change
                .filter(|_| call.edit().is_none())
                .or(self.blind_change);
            self.changed_names.extend(
                call.files()
                    .iter()
                    .map(|file| file_name(&file.spelling).to_lowercase()),
            );
        }
        match &call.action {
            Action::Edit(edit) if call.outcome == Outcome::Ok => {
                let code = edit
                    .changes
                    .iter()
                    .find(|it| changes_code(it) && run.is_in_project(it.target()));
                self.code_edit = code
                    .map(|change| (index, change.target()))
                    .or(self.code_edit);
            }
            Action::Edit(edit) if !call.outcome.may_have_run() => {
                self.refused_edit = Some((index, edit.files().next()))
            }
            Action::Delegate(_) | Action::External if call.may_have_changed_files() => {
                self.possible_test = Some(index)
            }
            _ => {}
        }
        for command in call.commands() {
            if command.steps.iter().any(Step::may_try_the_code) {
                self.possible_test = Some(index);
            }
            let is_code = |file: &&File| {
                FileKind::of(&file.spelling) == FileKind::Code && run.is_in_project(file)
            };
            let code = command
                .writes
                .iter()
                .find(is_code)
                .filter(|_| command.took_effect());
            self.code_edit = code.map(|file| (index, file)).or(self.code_edit);
        }
    }
}

/// Comments cannot break a test, and nor can removing a scratch file.
fn changes_code(change: &Change) -> bool {
    change.kind != ChangeKind::Delete
        && FileKind::of(&change.target().spelling) == FileKind::Code
        && change
            .splices()
            .any(|splice| !source::code_lines(splice.old).eq(source::code_lines(splice.new)))
}
