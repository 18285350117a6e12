//! From results to text, JSON, Markdown and JUnit. Nothing here scores or prints.
//!
//! Text always carries its colours; the stream that prints it strips them where they are unwanted.

pub mod compare;
pub mod eval;
pub mod explain;
pub mod gate;
pub mod history;
pub mod json;
mod junit;
pub mod page;
pub mod picker;
pub mod report;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use owo_colors::Style;

use crate::checks::{Cell, Severity};
use crate::trajectory::Usage;
use crate::words::{Untrusted, dollars};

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

fn cell_style(cell: Cell) -> Style {
    use crate::checks::Status::*;
    match (cell, cell.value()) {
        (_, Some(1.0))
        | (
            Cell::Status(
                Applied
                | Ran {
                    success: Some(true),
                },
            ),
            _,
        ) => GOOD,
        (_, Some(_))
        | (
            Cell::Status(
                Rejected
                | NotRun
                | Ran {
                    success: Some(false),
                },
            ),
            _,
        ) => BAD,
        _ => DIM,
    }
}

/// `75/100 FAIL`, for a table.
fn cell_with_verdict(cell: Cell) -> String {
    match cell.verdict().filter(|_| cell.value().is_some()) {
        Some(verdict) => format!("{} {verdict}", cell.text()),
        None => cell.text(),
    }
}

fn tokens(usage: Usage) -> String {
    match usage.tokens() {
        None => UNKNOWN.into(),
        Some(n @ ..1000) => n.to_string(),
        Some(n @ ..999_950) => format!("{:.1}k", n as f64 / 1e3),
        Some(n) => format!("{:.1}M", n as f64 / 1e6),
    }
}

fn cost(usage: Usage) -> String {
    usage.cost.map_or(UNKNOWN.into(), dollars)
}

/// A name from a log, or the mark for an unknown one.
fn name(text: Option<&Untrusted>, width: usize) -> String {
    text.map_or(UNKNOWN.into(), |text| text.shortened(width))
}

fn local_time(time: Timestamp, zone: &TimeZone) -> String {
    zone.to_datetime(time)
        .strftime("%Y-%m-%d %H:%M")
        .to_string()
}
