//! The report on a branch. As Markdown it is a pull request's description, so it holds no cost, model or session's id.

use serde::Serialize;
use serde_json::{Value, json};

use super::json::{self, Each};
use super::page::Align::Left;
use super::page::{Field, Page, Span};
use super::report::{NO_CODE_CHANGED, Reader, checked, receipt, verdict_sentence, why_clear};
use super::{DIM, verdict_style};
use crate::analysis::Unreadable;
use crate::analysis::branch::{Branch, BranchChange};
use crate::policy::Verdict;
use crate::syntax::shell::quoted_path;
use crate::trajectory::total_cost;
use crate::words::{count, dollars};

/// The same rows make a field of a screen, or a table under a heading.
struct Section {
    label: &'static str,
    heading: &'static str,
    columns: &'static [&'static str],
    rows: Vec<Vec<Span>>,
}

pub fn page(branch: &Branch, reader: Reader) -> Page {
    let mut page = Page::default();
    let is_a_document = reader == Reader::Document;
    let name = match &branch.name {
        Some(name) => name.shortened(100),
        None => "HEAD".into(),
    };
    let (base, commits, sessions) = (
        branch.base.shortened(100),
        count(branch.commits.len(), "commit"),
        count(branch.runs.len(), "session"),
    );
    page.heading(match reader {
        Reader::Document => format!("{name}: {commits} since {base}"),
        _ => format!("clinescope report - branch '{name}' since {base} ({commits}, {sessions})"),
    });
    page.banner(verdict(branch));
    let mut fields = Vec::new();
    for mut section in sections(branch, reader) {
        let most = if reader == Reader::Terminal { 10 } else { 100 };
        let rest = section.rows.len().saturating_sub(most);
        section.rows.truncate(most);
        let more = format!("and {rest} more");
        if !is_a_document {
            if rest > 0 {
                section.rows.push(vec![Span(more, DIM)]);
            }
            fields.push(Field::new(section.label, section.rows));
        } else if !section.rows.is_empty() {
            page.heading(section.heading);
            let columns = Vec::from_iter(section.columns.iter().map(|it| (*it, Left)));
            page.table(&columns, section.rows);
            if rest > 0 {
                page.line(more);
            }
        }
    }
    if !is_a_document {
        let cost = total_cost(branch.runs.iter().map(|it| it.session.usage.cost));
        fields.push(Field::of_lines("cost", cost.map(dollars)));
        page.fields(fields);
        if let Some(command) = next_command(branch) {
            page.gap();
            page.command("next:", command);
        }
    }
    page
}

fn verdict(branch: &Branch) -> Span {
    let passed = branch
        .runs
        .iter()
        .rfind(|it| it.work.passing_suite().is_some());
    let why = match (branch.reasons.first(), passed) {
        (Some((_, reason)), _) => reason.words.to_string(),
        (None, _) if branch.changes.is_empty() => "nothing has changed".into(),
        (None, Some(report)) => why_clear(report),
        (None, None) => NO_CODE_CHANGED.into(),
    };
    let has_waivers = branch.runs.iter().any(|it| !it.accepted.is_empty());
    verdict_sentence(branch.verdict(), "Do not merge", &why, has_waivers)
}

fn sections(branch: &Branch, reader: Reader) -> [Section; 5] {
    let (mut asked, mut checks) = (Vec::new(), Vec::new());
    for (position, report) in branch.runs.iter().enumerate() {
        for request in receipt::asked(report, 300) {
            asked.push(vec![session(position), request.into()]);
        }
        for (result, command) in checked::at_the_end(&report.work) {
            checks.push(vec![session(position), result, command]);
        }
    }
    let commits = branch.commits.iter().map(|it| {
        let hash = Span(it.short_hash.clone(), DIM);
        vec![hash, receipt::gist(&it.subject, 200).into()]
    });
    let path_chars = if reader == Reader::Terminal { 40 } else { 300 };
    let changes = branch.changes.iter().map(|it| {
        let lines = receipt::lines(&[&it.file]);
        let status = it.file.status.into_str();
        vec![
            receipt::path(&it.file.path, path_chars).into(),
            match status {
                "changed" if !lines.is_empty() => lines.into(),
                _ => format!("{status} {lines}").trim_end().into(),
            },
            Span(authors(it), DIM),
        ]
    });
    let open = branch.reasons.iter().map(|(run, reason)| {
        let words = match run {
            Some(run) => format!("{}: {}", session(*run).0, reason.words),
            None => reason.words.to_string(),
        };
        vec![Span(words, verdict_style(reason.verdict))]
    });
    let section = |label, heading, columns, rows| Section {
        label,
        heading,
        columns,
        rows,
    };
    [
        section("asked", "What was asked", &["In", "Request"], asked),
        section(
            "commits",
            "Commits",
            &["Commit", "Subject"],
            commits.collect(),
        ),
        section(
            "changed",
            "What changed",
            &["File", "Lines", "By"],
            changes.collect(),
        ),
        section(
            "checked",
            "How it was checked",
            &["In", "Result", "Command"],
            checks,
        ),
        section("open", "What stands open", &["To look at"], open.collect()),
    ]
}

fn session(position: usize) -> Span {
    Span(format!("session {}", position + 1), DIM)
}

fn authors(change: &BranchChange) -> String {
    let mut all = Vec::from_iter(change.runs.iter().map(|&it| session(it).0));
    if change.by_hand || change.in_doubt {
        all.push("by hand".into());
    }
    all.join(if change.in_doubt { " or " } else { ", " })
}

/// The run behind a `stop`, else the experiment.
fn next_command(branch: &Branch) -> Option<String> {
    Some(match branch.reasons.first()? {
        (Some(run), reason) if reason.verdict == Verdict::Stop => {
            let id = branch.runs[*run].session.id.shortened(200);
            format!("clinescope {}", quoted_path(&id))
        }
        _ => format!(
            "clinescope verify --base {}",
            quoted_path(&branch.base.shortened(200))
        ),
    })
}

pub fn json(branch: &Branch) -> String {
    #[derive(Serialize)]
    struct BranchJson<'a, R> {
        verdict: Verdict,
        reasons: Vec<String>,
        base: String,
        commits: Vec<Value>,
        changes: &'a [BranchChange],
        runs: R,
        unreadable: &'a [Unreadable],
    }
    let reasons = branch.reasons.iter().map(|(_, it)| it.words.to_string());
    let commits = branch.commits.iter();
    json::document(BranchJson {
        verdict: branch.verdict(),
        reasons: reasons.collect(),
        base: branch.base.shortened(200),
        commits: commits
            .map(|it| json!({"hash": it.short_hash, "subject": it.subject.shortened(200)}))
            .collect(),
        changes: &branch.changes,
        runs: Each(&branch.runs, |_, it| json::nested(it)),
        unreadable: &branch.unreadable,
    })
}
