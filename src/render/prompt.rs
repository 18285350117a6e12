//! A message to paste to Cline now. Its words are ours, and only the names of files come from the log.

use super::report::View;
use crate::analysis::Reported;
use crate::checks::{self, Severity, Topic};
use crate::privacy::shorten_start;
use crate::syntax::text::fence_for;

const MAX_POINTS: usize = 20;

/// `None` if there is nothing that the agent could do.
pub fn message(view: &View) -> Option<String> {
    let (mut faults, mut habits) = (Vec::new(), Vec::new());
    for found in &view.report.findings {
        let Some(advice) = found.advice() else {
            continue;
        };
        let (list, point) = match found.finding.severity {
            Severity::Problem => (&mut faults, fault(found, advice, view)),
            Severity::Note => (&mut habits, format!("- {advice}\n")),
        };
        if list.len() < MAX_POINTS && !list.contains(&point) {
            list.push(point);
        }
    }
    let sections = [
        (
            "A review of this task's log found these faults. Mend each.",
            faults,
        ),
        ("From here on:", habits),
    ];
    let sections = sections.iter().filter(|(_, points)| !points.is_empty());
    let sections: Vec<String> = sections
        .map(|(lead, points)| format!("{lead}\n{}", points.concat()))
        .collect();
    Some(sections.join("\n")).filter(|it| !it.is_empty())
}

/// Only a file that needs mending is to be read: another may be huge, or hold a secret.
fn fault(found: &Reported, advice: &str, view: &View) -> String {
    let reading = match found.finding.topic {
        _ if found.finding.file.is_none() => "",
        _ if found.check == checks::HUGE_RESULT => " Do not read it whole again.",
        Topic::Damage | Topic::FailedEdit => " Read it as it is on disk now.",
        Topic::Claim | Topic::Words | Topic::Other => "",
    };
    let restore = view.restore_command(found).map(|it| as_code(&it));
    let restore = restore.map(|it| format!(" {it} writes a copy of its earlier version."));
    let (what, mend) = (what_and_where(found), found.check.mend().unwrap_or(advice));
    format!("- {what}{reading} {mend}{}\n", restore.unwrap_or_default())
}

/// A sentence for the agent.
pub fn what_and_where(Reported { finding, .. }: &Reported) -> String {
    match &finding.file {
        Some(file) => format!("{}: {}.", path_as_code(file.raw()), finding.to_the_agent()),
        None => format!("Earlier, {}.", finding.to_the_agent()),
    }
}

/// A file's real name, set off as code so that it does not read as an instruction.
pub fn path_as_code(path: &str) -> String {
    const MAX_CHARS: usize = 200;
    as_code(&shorten_start(&path.replace('\\', "/"), MAX_CHARS))
}

fn as_code(text: &str) -> String {
    let fence = fence_for(text, 1);
    let padding = if text.contains('`') { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}
