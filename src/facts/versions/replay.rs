//! How an edit moves on what is known of a file.

use crate::syntax::text;
use crate::trajectory::{Change, ChangeKind, Content, Edit, with_lf};

/// In bytes, for one edit that replaces a text everywhere.
const MAX_GROWTH: usize = 1 << 20;

impl Content {
    /// What is known once Cline has accepted `change`.
    pub(in crate::facts) fn changed_by(self, edit: &Edit, change: &Change) -> Self {
        if let Some(text) = change.whole_text() {
            return Self::whole(text);
        }
        let written = || -> String {
            change
                .hunks
                .iter()
                .flat_map(|hunk| [&*hunk.new, "\n"])
                .collect()
        };
        match (&self, change.kind) {
            (_, ChangeKind::Delete) => Self::Missing,
            (Self::Untracked, _) => self,
            (Self::Whole(text), ChangeKind::Insert(line)) => {
                let mut starts = text::lines_with_offsets(text).map(|(start, _)| start);
                let at = starts.nth(line.saturating_sub(1) as usize);
                let (above, below) = text.split_at(at.unwrap_or(text.len()));
                let joint = if above.is_empty() || above.ends_with('\n') {
                    ""
                } else {
                    "\n"
                };
                Self::whole([above, joint, &written(), below].concat())
            }
            (Self::Whole(text), _) => match replayed(text, edit, change) {
                Some(text) => Self::whole(text),
                None => Self::part(format!("{text}\n{}", written())),
            },
            (Self::Part(text), _) => {
                let replayed = match change.kind {
                    ChangeKind::Update => replayed(text, edit, change),
                    _ => None,
                };
                Self::part(replayed.unwrap_or_else(|| format!("{text}\n{}", written())))
            }
            _ => Self::part(written()),
        }
    }
}

/// `None` if a hunk is not there word for word, in which case Cline's looser match cannot be followed.
fn replayed(text: &str, edit: &Edit, change: &Change) -> Option<String> {
    if let ([hunk], true) = (&change.hunks[..], edit.replaces_all) {
        let growth = text
            .matches(&hunk.old)
            .count()
            .saturating_mul(hunk.new.len());
        if hunk.old.is_empty() || growth > MAX_GROWTH || !text.contains(&hunk.old) {
            return None;
        }
        return Some(text.replace(&hunk.old, &hunk.new));
    }
    let added: usize = change.hunks.iter().map(|hunk| hunk.new.len()).sum();
    let (mut result, mut rest) = (String::with_capacity(text.len() + added), text);
    for hunk in &change.hunks {
        let old = with_lf(&*hunk.old);
        // A read drops the file's last line break.
        let is_at_end = || rest.ends_with(old.trim_end_matches('\n'));
        let at = match text::find(rest, &old).filter(|_| !old.is_empty()) {
            Some(at) => at,
            None if !old.is_empty() && is_at_end() => rest.len() - old.trim_end_matches('\n').len(),
            None => return None,
        };
        result.extend([&rest[..at], &hunk.new]);
        rest = rest.get(at + old.len()..).unwrap_or_default();
    }
    Some(result + rest)
}
