//! Claims that files were changed.

use super::record::Record;
use crate::checks::evidence::claims;
use crate::checks::{Finding, Run};
use crate::syntax::path::file_name;
use crate::trajectory::{Cause, Outcome, Remark};

pub fn refute(run: &Run, record: &Record, words: &Remark) -> Option<Finding> {
    if record.is_fresh(record.change) || run.session.abridged {
        return None;
    }
    let refused = record
        .refused_edit
        .filter(|(index, _)| record.is_fresh(Some(*index)) || record.change.is_none());
    let claim = claims::files_changed(&words.text, refused.is_some())?;
    if record.change.is_some() && may_be_a_recap(run, record, words, claim) {
        return None;
    }
    let finding = match refused {
        Some((index, file)) => {
            Finding::problem("said that files were changed, but no edit went through")
                .at(index)
                .in_file(file)
        }
        None if record.change.is_some() => {
            Finding::problem("said that a file was changed which no call had touched")
        }
        None => Finding::problem(
            "said that files were changed, but nothing that edits a file was called",
        ),
    };
    Some(finding.quoting(claim))
}

/// Earlier work is often told again. It cannot be what a claim means that names a file which was never changed, or
/// the very file whose edit has just failed.
fn may_be_a_recap(run: &Run, record: &Record, words: &Remark, claim: &str) -> bool {
    let Some(named) = claims::file_changed(claim).map(|path| file_name(path).to_lowercase()) else {
        return true;
    };
    let has_just_failed = record.refused_edit.is_some_and(|(index, file)| {
        let was_needed = || {
            run.diagnosis(index)
                .is_some_and(|it| it.cause != Some(Cause::AlreadyApplied))
        };
        record.is_fresh(Some(index))
            && run.calls[index].outcome == Outcome::Failed
            && file.is_some_and(|file| file_name(&file.spelling).eq_ignore_ascii_case(&named))
            && was_needed()
            && !claims::no_change_needed(&words.text)
    });
    !has_just_failed && (record.blind_change.is_some() || record.changed_names.contains(&named))
}
