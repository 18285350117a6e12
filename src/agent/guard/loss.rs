//! What a call would destroy, in words for the agent and in marks by which a second attempt is known.

use crate::agent::own_file::checksum;
use crate::privacy::plain_path;
use crate::syntax::path::file_name;
use crate::words::count;
use crate::workspace::at_stake::{Unsaved, Work};

/// More files than this share one mark, since a log keeps only so much of a refusal.
const MAX_MARKS: usize = 12;
const MAX_NAMES: usize = 3;

#[derive(Default)]
pub struct Loss {
    pub takes_a_home: bool,
    pub takes_the_workspace: bool,
    pub empties_the_workspace: bool,
    /// Sorted, and each file once.
    pub work: Vec<Work>,
}

impl Loss {
    /// One for each piece of work, whatever command would destroy it.
    pub fn marks(&self) -> Vec<String> {
        let mut pieces: Vec<String> = self.work.iter().map(identity).collect();
        if pieces.len() > MAX_MARKS {
            pieces = vec![pieces.join("\n")];
        }
        if self.empties_the_workspace {
            pieces.push("the workspace".into());
        }
        pieces
            .iter()
            .map(|it| format!("{:08x}", checksum(it)))
            .collect()
    }

    /// "this discards uncommitted changes in 2 files (a.py, b.py)".
    pub fn in_words(&self) -> String {
        let (changed, other): (Vec<&Work>, _) =
            self.work.iter().partition(|it| it.kind.is_tracked());
        let (histories, files): (Vec<&Work>, _) = other
            .into_iter()
            .partition(|it| it.kind == Unsaved::History);
        let mut parts = Vec::new();
        if self.empties_the_workspace {
            parts.push("empties the workspace".to_owned());
        }
        if !histories.is_empty() {
            parts.push("removes a repository's history".to_owned());
        }
        if !changed.is_empty() {
            let (number, names) = (count(changed.len(), "file"), names(&changed));
            parts.push(format!(
                "discards uncommitted changes in {number} ({names})"
            ));
        }
        if !files.is_empty() {
            let (number, names) = (count(files.len(), "file"), names(&files));
            parts.push(format!(
                "deletes {number} that git has no copy of ({names})"
            ));
        }
        format!("this {}", parts.join(", and "))
    }
}

/// A tracked file that has grown since holds new work. Another may be a database that never rests.
fn identity(work: &Work) -> String {
    let size = match work.path.symlink_metadata() {
        Ok(file) if work.kind.is_tracked() => file.len(),
        _ => 0,
    };
    format!("{} {size}", work.path.display())
}

fn names(work: &[&Work]) -> String {
    let mut names = Vec::new();
    for piece in work.iter().take(MAX_NAMES) {
        names.push(plain_path(file_name(&piece.path.to_string_lossy())));
    }
    if work.len() > MAX_NAMES {
        names.push("...".into());
    }
    names.join(", ")
}
