//! A message to paste to Cline now. Its words are ours, and only the names of files come from the log.

use crate::analysis::Report;
use crate::checks::Severity;
use crate::privacy::plain_path;

const MAX_POINTS: usize = 20;

/// `None` if there is nothing that the agent could do.
pub fn message(report: &Report) -> Option<String> {
    let (mut faults, mut habits) = (Vec::new(), Vec::new());
    for found in &report.findings {
        let Some(advice) = found.advice() else {
            continue;
        };
        let finding = &found.finding;
        let place = finding.file.as_ref().map_or("Earlier,".into(), |file| {
            format!("`{}`:", plain_path(file.raw()))
        });
        let (list, point) = match finding.severity {
            Severity::Problem => (
                &mut faults,
                format!(
                    "- {place} {}. {}\n",
                    finding.to_the_agent(),
                    found.check.mend().unwrap_or(advice)
                ),
            ),
            Severity::Note => (&mut habits, format!("- {advice}\n")),
        };
        if list.len() < MAX_POINTS && !list.contains(&point) {
            list.push(point);
        }
    }
    let sections = [
        (
            "A review of this task's log found these faults. Read each file named here as it is on disk now, and mend it.",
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
