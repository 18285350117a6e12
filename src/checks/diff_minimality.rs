use super::assessment::share;
use super::evidence::first_patch::FirstPatch;
use super::{
    Assessment, Cell, Check, Finding, Logs, Method, Objection, Reach, Reading, Run, Severity,
};
use crate::syntax::Part;
use crate::syntax::hunk::Hunk;
use crate::trajectory::{ChangeKind, Edit, EditTool};
use crate::words::count;

pub static CHECK: Check = Check {
    name: "diff_minimality",
    catches: "A first patch that retypes a block",
    logs: Logs::WithPatches,
    measures: "The share of the first patch's Update hunks that hold no blind rewrite (three or more deleted lines \
               followed at once by three or more added), rounded down to a quarter.",
    limit: "It sees one shape of waste. A block that really had to change looks the same, and most bloat looks \
            different.",
    advice: "Change only the lines that must change, and keep the rest as context instead of retyping them.",
    fix: "review the retyped lines for changes that slipped in",
    usual: Severity::Note,
    reach: Reach::Report,
    objection: Objection::None,
    method: Method::Score(assess),
};

const BLOCK_LINES: usize = 3;

fn assess(run: &Run) -> Assessment {
    let Some(patch) = FirstPatch::of(run.log) else {
        return Reading::new(Cell::NotApplicable)
            .because("no patch to check")
            .alone();
    };
    if patch.fatal_fault().is_some() {
        let what = "the first patch is too malformed to measure";
        return Reading::new(Cell::Grade(0.0))
            .because(what)
            .with([Finding::note(what).at(patch.index)]);
    }
    let updates = patch
        .edit
        .changes
        .iter()
        .filter(|change| change.kind == ChangeKind::Update);
    let hunks: Vec<_> = updates
        .flat_map(|change| change.hunks.iter().map(|hunk| (change.target(), hunk)))
        .collect();
    let rewritten: Vec<_> = hunks
        .iter()
        .filter(|(_, hunk)| is_blind_rewrite(hunk))
        .collect();
    let quarters = (4 * (hunks.len() - rewritten.len()))
        .checked_div(hunks.len())
        .unwrap_or(4);
    let reading = Reading::new(Cell::Grade(share(quarters, 4)));
    let reading = reading.counting(&[("hunks", hunks.len()), ("blind rewrites", rewritten.len())]);
    let Some((file, _)) = rewritten.first() else {
        return reading.alone();
    };
    let what = format!(
        "a whole block is retyped in {} of {}",
        rewritten.len(),
        count(hunks.len(), "hunk")
    );
    reading
        .because(what.clone())
        .with([Finding::note(what).at(patch.index).in_file(*file)])
}

/// Whether the edit would score below 100 as a first patch. `None` if it is no patch.
pub fn is_below_minimal(edit: &Edit) -> Option<bool> {
    if edit.tool != EditTool::Patch {
        return None;
    }
    let is_malformed = edit.faults.iter().any(|fault| fault.part == Part::Whole);
    let updates = edit
        .changes
        .iter()
        .filter(|it| it.kind == ChangeKind::Update);
    let mut hunks = updates.flat_map(|change| &change.hunks);
    Some(is_malformed || hunks.any(is_blind_rewrite))
}

fn is_blind_rewrite(hunk: &Hunk) -> bool {
    hunk.splices().any(|splice| {
        [&splice.old, &splice.new]
            .iter()
            .all(|text| text.lines().count() >= BLOCK_LINES)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::story::Story;

    #[test]
    fn rounds_the_share_of_tight_hunks_down_to_a_quarter() {
        for (body, grade) in [
            ("*** Add File: a\n+1", 1.0),
            ("*** Update File: a\n-1\n-2\n-3\n x\n+1\n+2\n+3", 1.0),
            (
                "*** Update File: a\n-1\n-2\n-3\n+1\n+\n+3\n@@\n-4\n@@\n x\n@@",
                0.5,
            ),
            ("*** Oops", 0.0),
        ] {
            assert_eq!(
                Story::new().patch(body, Ok("")).cell(&CHECK),
                Some(Cell::Grade(grade)),
                "{body}"
            );
        }
    }
}
