//! `clinescope list`: one row a session.

use std::cmp::Reverse;

use anyhow::Result;
use jiff::tz::TimeZone;

use super::options::Format;
use super::selection::Selection;
use super::{Exit, output};
use crate::analysis::Report;
use crate::render;

#[derive(clap::Args)]
#[command(after_help = "Exit codes: 0 if any session is listed, else 2.")]
pub struct ListArgs {
    /// What comes first: the newest, or the largest
    #[arg(long, value_name = "BY", default_value = "started")]
    sort: Order,
    /// The form of the list
    #[arg(long, default_value = "text", value_parser = Format::with(&[Format::Csv]))]
    format: Format,
    #[command(flatten)]
    selection: Selection,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Order {
    Started,
    Cost,
    Calls,
    Problems,
}

pub fn run(args: ListArgs) -> Result<Exit> {
    let limit = args.selection.limit();
    let wanted = if args.sort == Order::Started {
        limit
    } else {
        usize::MAX
    };
    let mut selected = args.selection.read(wanted)?;
    selected
        .runs
        .sort_by_cached_key(|run| Reverse(args.sort.size_of(run)));
    selected.runs.truncate(limit);
    let (runs, unreadable) = (&selected.runs, &selected.unreadable);
    let page = |is_narrow| render::list::page(runs, &TimeZone::system(), is_narrow);
    match args.format {
        Format::Json => output::print(render::json::runs(runs, unreadable, None))?,
        _ if runs.is_empty() => {}
        Format::Markdown => output::print(page(false).markdown())?,
        Format::Csv => output::print(render::csv::runs(runs)?)?,
        _ => output::print_page(&page(output::width().is_some_and(render::list::is_narrow)))?,
    }
    selected.ensure_any()?;
    unreadable.iter().for_each(|log| output::warn(&log.error));
    Ok(Exit::Success)
}

impl Order {
    /// Runs of one size stay newest first, and an unknown cost comes last.
    fn size_of(self, run: &Report) -> Option<u64> {
        match self {
            Self::Started => None,
            Self::Cost => run.session.usage.cost.map(|cost| (cost * 1e9) as u64),
            Self::Calls => Some(run.totals.calls as u64),
            Self::Problems => Some(run.problems().count() as u64),
        }
    }
}
