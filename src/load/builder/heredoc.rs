//! `cat > FILE <<EOF` and its like, read as the edits that they are.

use crate::syntax::hunk::Hunk;
use crate::syntax::shell::{Step, Touch};
use crate::trajectory::{Change, ChangeKind, Edit, EditTool, File};

/// `None` unless the step puts just its heredoc into just one file.
pub fn edit<'log>(step: &Step) -> Option<Edit<'log>> {
    let heredoc = step.heredoc.as_ref().filter(|it| it.is_literal)?;
    let appends = match &*step.program {
        "cat" if step.operands().next().is_none() => step.appends,
        "tee" => step.has_short_flag('a') || step.has_arg("--append"),
        _ => return None,
    };
    let [(path, Touch::Written)] = step.touches() else {
        return None;
    };
    let (kind, text) = if appends {
        (
            ChangeKind::Insert(u32::MAX),
            heredoc.text.strip_suffix('\n')?,
        )
    } else {
        (ChangeKind::Write, heredoc.text.as_str())
    };
    let change = Change::new(
        File::new(path),
        kind,
        vec![Hunk::new(String::new(), text.into())],
    );
    Some(Edit::new(EditTool::Heredoc, vec![change]))
}
