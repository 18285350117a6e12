//! A message to paste to Cline now. Its words are ours, and only the names of files come from the log.

use super::report::View;
use crate::analysis::Reported;
use crate::checks::{self, Severity, Topic};
use crate::privacy::plain_path;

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
    (!sections.is_empty()).then(|| sections.join("\n"))
}

/// Only a file that needs mending is to be read: another may be huge, or hold a secret.
fn fault(found: &Reported, advice: &str, view: &View) -> String {
    let file = found.finding.file.as_ref().map(|it| plain_path(it.raw()));
    let reading = match found.finding.topic {
        _ if file.is_none() => "",
        _ if found.check == checks::HUGE_RESULT => " Do not read it whole again.",
        Topic::Damage | Topic::FailedEdit => " Read it as it is on disk now.",
        Topic::Claim | Topic::Words | Topic::Other => "",
    };
    // A name that needs quotes is not put into a prompt.
    let restore = view.restore_command(found).filter(|it| !it.contains('\''));
    let restore =
        restore.map(|it| format!(" `{it}` writes its earlier version beside it, as `.restored`."));
    let place = file.map_or("Earlier,".into(), |file| format!("`{file}`:"));
    let (what, mend) = (
        found.finding.to_the_agent(),
        found.check.mend().unwrap_or(advice),
    );
    format!(
        "- {place} {what}.{reading} {mend}{}\n",
        restore.unwrap_or_default()
    )
}
