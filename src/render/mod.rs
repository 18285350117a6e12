//! From results to text, Markdown, HTML, JSON, CSV and JUnit. Nothing here scores or prints.
//!
//! Text always carries its colours; the stream that prints it strips them where they are unwanted.

pub mod branch;
pub mod compare;
pub mod cost;
pub mod csv;
pub mod diff;
pub mod eval;
pub mod explain;
pub mod gate;
pub mod handoff;
pub mod history;
pub mod html;
pub mod json;
pub mod judge;
mod junit;
pub mod left_out;
pub mod list;
pub mod page;
pub mod prompt;
pub mod report;
pub mod show;
pub mod undo;
pub mod verify;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use owo_colors::Style;

use crate::analysis::Report;
use crate::checks::{Cell, Severity, Status};
use crate::policy::Verdict;
use crate::privacy::{Untrusted, shorten_start};
use crate::syntax::path::file_name;
use crate::trajectory::Usage;
use crate::words::{count, dollars};

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const GOOD: Style = Style::new().green();
const WARN: Style = Style::new().yellow();
const BAD: Style = Style::new().red();

/// Stands for a value that the log does not give.
const UNKNOWN: &str = "-";

fn severity_style(severity: Severity) -> Style {
    match severity {
        Severity::Note => WARN,
        Severity::Problem => BAD,
    }
}

fn verdict_style(verdict: Verdict) -> Style {
    match verdict {
        Verdict::Clear => GOOD,
        Verdict::Look => WARN,
        Verdict::Stop => BAD,
    }
}

fn verdict_cell(report: &Report) -> page::Span {
    let verdict = report.verdict();
    page::Span(verdict.into_str().into(), verdict_style(verdict))
}

fn cell_style(cell: Cell) -> Style {
    let passed = match cell {
        Cell::Status(Status::Applied) => Some(true),
        Cell::Status(Status::Rejected | Status::NotRun) => Some(false),
        Cell::Status(Status::Ran { success }) => success,
        _ => cell.value().map(|value| value == 1.0),
    };
    match passed {
        Some(true) => GOOD,
        Some(false) => BAD,
        None => DIM,
    }
}

/// `75/100 FAIL`, for a table.
fn cell_with_verdict(cell: Cell) -> String {
    match cell.verdict() {
        Some(verdict) if cell.value().is_some() => format!("{} {verdict}", cell.text()),
        _ => cell.text(),
    }
}

fn tokens(usage: Usage) -> String {
    usage.tokens().map_or(UNKNOWN.into(), token_count)
}

fn token_count(n: u64) -> String {
    match n {
        ..1000 => n.to_string(),
        1000..999_950 => format!("{:.1}k", n as f64 / 1e3),
        _ => format!("{:.1}M", n as f64 / 1e6),
    }
}

/// `1.2M tokens in (80% from the cache), 9.1k out`.
fn tokens_in_and_out(usage: Usage) -> String {
    let input = usage.prompt_tokens().unwrap_or(0);
    let cached = match (usage.cache_read_tokens, usage.prompt_tokens()) {
        (Some(read @ 1..), Some(all)) => {
            let percent = read.saturating_mul(100) / all.max(read);
            format!("{percent}% from the cache")
        }
        _ => "none recorded as cached".into(),
    };
    let [input, output] = [input, usage.output_tokens.unwrap_or(0)].map(token_count);
    format!("{input} tokens in ({cached}), {output} out")
}

/// `'Make the tests pass' in shop: 3 turns, 22 min, $4.10`.
fn task(report: &Report) -> String {
    let session = &report.session;
    let mut names = Vec::new();
    if let Some(title) = &session.title {
        names.push(format!("'{}'", page::cut(&title.shortened(200), 48)));
    }
    if let Some(path) = session.workspace() {
        let path = shorten_start(path, 1000);
        let project = file_name(path.trim_end_matches(['/', '\\']));
        names.push(format!("in {}", page::cut(project, 40)));
    }
    let mut figures = vec![count(report.turns.len(), "turn")];
    figures.extend(time_at_work(report));
    figures.extend(session.usage.cost.map(dollars));
    if names.is_empty() {
        return figures.join(", ");
    }
    format!("{}: {}", names.join(" "), figures.join(", "))
}

/// Without the pauses between turns.
fn time_at_work(report: &Report) -> Option<String> {
    let seconds: f64 = report.turns.iter().filter_map(|turn| turn.seconds).sum();
    Some(seconds).filter(|&it| it >= 1.0).map(duration)
}

fn money(cost: Option<f64>) -> String {
    cost.map_or(UNKNOWN.into(), dollars)
}

fn duration(seconds: f64) -> String {
    match seconds.round() as u64 {
        seconds @ ..60 => format!("{seconds} s"),
        seconds @ ..3600 => format!("{} min", seconds / 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

/// `3-7`, both included.
fn call_range(calls: &std::ops::Range<usize>) -> String {
    match calls.len() {
        0 => UNKNOWN.into(),
        1 => calls.start.to_string(),
        _ => format!("{}-{}", calls.start, calls.end - 1),
    }
}

fn clock(time: Option<Timestamp>, zone: &TimeZone) -> String {
    time.map_or(UNKNOWN.into(), |time| {
        zone.to_datetime(time).strftime("%H:%M:%S").to_string()
    })
}

/// A name from a log, or the mark for an unknown one.
fn name(text: Option<&Untrusted>, width: usize) -> String {
    text.map_or(UNKNOWN.into(), |text| text.shortened(width))
}

pub fn local_time(time: Timestamp, zone: &TimeZone) -> String {
    zone.to_datetime(time)
        .strftime("%Y-%m-%d %H:%M")
        .to_string()
}

/// The first `shown` lines, and one that counts the rest.
pub fn first_few(lines: impl ExactSizeIterator<Item = String>, shown: usize) -> Vec<String> {
    let rest = lines.len().saturating_sub(shown);
    let mut lines: Vec<String> = lines.take(shown).collect();
    if rest > 0 {
        lines.push(format!("and {rest} more"));
    }
    lines
}

/// Whole numbers whose sum is the rounded sum.
fn rounded_to_add_up(parts: impl Iterator<Item = f64>) -> Vec<f64> {
    let step = |sum: &mut f64, part: f64| {
        let before = sum.round();
        *sum += part;
        Some(sum.round() - before)
    };
    parts.scan(0.0, step).collect()
}
