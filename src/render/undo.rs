//! What `undo` will do, and what it leaves.

use super::page::{Page, Span};
use super::{BAD, GOOD, PLAIN, left_out};
use crate::change::{Caveat, Doubt, Obstacle};
use crate::privacy::{escape, shorten_start, shown};
use crate::undo::{Left, Plan, Replacement};
use crate::workspace::{ProjectPath, Provenance};

pub fn plan(plan: &Plan) -> Page {
    let mut page = Page::default();
    for replacement in &plan.replacements {
        let (verb, style) = if replacement.present.is_missing() {
            ("create ", GOOD)
        } else if replacement.target.is_missing() {
            ("remove ", BAD)
        } else {
            ("restore", PLAIN)
        };
        let remark = remark(replacement)
            .map(|it| format!(" ({it})"))
            .unwrap_or_default();
        page.line(Span(
            format!("{verb} {}{remark}", name(&replacement.path)),
            style,
        ));
    }
    add_left(&mut page, &plan.left);
    page
}

pub fn left(files: &[(ProjectPath, Left)]) -> Page {
    let mut page = Page::default();
    add_left(&mut page, files);
    page
}

fn add_left(page: &mut Page, files: &[(ProjectPath, Left)]) {
    for (path, why) in files {
        let reason = match why {
            Left::Obstacle(it @ Obstacle::InDoubt(Doubt::DuringTheRun)) => {
                format!(
                    "{}; name it with --file if the run did",
                    left_out::obstacle(*it)
                )
            }
            Left::Obstacle(it) => left_out::obstacle(*it).into(),
            Left::ChangedSince(None) => "it has changed since".into(),
            Left::ChangedSince(Some(copy)) => {
                format!("it has changed since; the saved version is {}", shown(copy))
            }
            Left::Damaged => "its saved copy is damaged".into(),
            Left::Failed(error) => escape(error),
        };
        page.line(format!("leave   {} ({reason})", name(path)));
    }
}

fn remark(replacement: &Replacement) -> Option<&'static str> {
    if replacement.caveat == Some(Caveat::MayHoldOthersWork) {
        Some(left_out::obstacle(Obstacle::Caveat(
            Caveat::MayHoldOthersWork,
        )))
    } else if replacement.keeps_others_work {
        Some("the changes that are not the run's stay")
    } else if replacement.target.version()?.source == Provenance::Log {
        Some("from the log, so line endings may differ")
    } else {
        None
    }
}

fn name(path: &ProjectPath) -> String {
    shorten_start(&path.text(), 200)
}
